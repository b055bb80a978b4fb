/* Compresses the start of a file with a fast preset and with the default, checks each round trip, and writes the results. */
#include <string.h>

#include "files.h"
#include "lzma.h"

static unsigned char plain[CAPACITY], packed[CAPACITY], unpacked[CAPACITY];

static void round_trip(int preset, size_t size) {
    size_t packed_size = 0;
    if (lzma_easy_buffer_encode(preset, LZMA_CHECK_CRC64, NULL, plain, size, packed, &packed_size, CAPACITY) != LZMA_OK) exit(1);
    for (int i = 0; i < 2; i++) {
        uint64_t memory_limit = UINT64_MAX;
        size_t read = 0, written = 0;
        if (lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed, &read, packed_size, unpacked, &written, CAPACITY) != LZMA_OK) exit(1);
        if (written != size || memcmp(plain, unpacked, size) != 0) exit(1);
    }
    fwrite(packed, 1, packed_size, stdout);
}

int main(int argc, char **argv) {
    size_t size = read_argument(argc, argv, plain);
    round_trip(1, at_most(3000000, size));
    round_trip(6, at_most(1500000, size));
    return 0;
}
