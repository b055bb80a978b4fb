/* Compresses a file at three qualities, less of it at the slowest, checks each round trip, and writes the results. */
#include <string.h>

#include "brotli/decode.h"
#include "brotli/encode.h"
#include "files.h"

static unsigned char plain[CAPACITY], packed[CAPACITY], unpacked[CAPACITY];

static void round_trip(int quality, size_t size) {
    size_t packed_size = CAPACITY;
    if (!BrotliEncoderCompress(quality, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, size, plain, &packed_size, packed)) exit(1);
    for (int i = 0; i < 3; i++) {
        size_t written = CAPACITY;
        if (BrotliDecoderDecompress(packed_size, packed, &written, unpacked) != BROTLI_DECODER_RESULT_SUCCESS) exit(1);
        if (written != size || memcmp(plain, unpacked, size) != 0) exit(1);
    }
    fwrite(packed, 1, packed_size, stdout);
}

int main(int argc, char **argv) {
    size_t size = read_argument(argc, argv, plain);
    round_trip(1, size);
    round_trip(6, size);
    round_trip(11, at_most(300000, size));
    return 0;
}
