/* Encodes a PPM picture at many qualities, now and then as a progressive JPEG, and decodes each.
 * Writes the JPEG files, and a checksum of the pixels of each. */
#include <stdint.h>
#include <string.h>

#include "files.h"
#include "jpeglib.h"

static unsigned char file[CAPACITY], decoded[CAPACITY];

static unsigned long encode(unsigned char *pixels, int width, int height, int quality, unsigned char **packed) {
    struct jpeg_compress_struct encoder;
    struct jpeg_error_mgr errors;
    unsigned long size = 0;
    encoder.err = jpeg_std_error(&errors);
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, packed, &size);
    encoder.image_width = width;
    encoder.image_height = height;
    encoder.input_components = 3;
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, quality, TRUE);
    if (quality % 4 == 0) jpeg_simple_progression(&encoder);
    jpeg_start_compress(&encoder, TRUE);
    while (encoder.next_scanline < encoder.image_height) {
        JSAMPROW row = pixels + 3 * width * encoder.next_scanline;
        jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    return size;
}

static void decode(const unsigned char *packed, unsigned long size) {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    decoder.err = jpeg_std_error(&errors);
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, packed, size);
    jpeg_read_header(&decoder, TRUE);
    jpeg_start_decompress(&decoder);
    while (decoder.output_scanline < decoder.output_height) {
        JSAMPROW row = decoded + 3 * decoder.output_width * decoder.output_scanline;
        jpeg_read_scanlines(&decoder, &row, 1);
    }
    jpeg_finish_decompress(&decoder);
    jpeg_destroy_decompress(&decoder);
}

static uint64_t checksum(const unsigned char *bytes, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i += sizeof sum) {
        uint64_t word;
        memcpy(&word, bytes + i, sizeof word);
        sum = sum * 31 + word;
    }
    return sum;
}

int main(int argc, char **argv) {
    size_t size = read_argument(argc, argv, file);
    int width, height;
    if (sscanf((char *)file, "P6 %d %d", &width, &height) != 2) return 2;
    size_t pixel_bytes = 3 * width * height;

    for (int quality = 50; quality <= 95; quality++) {
        unsigned char *packed = NULL;
        unsigned long packed_size = encode(file + size - pixel_bytes, width, height, quality, &packed);
        decode(packed, packed_size);
        fwrite(packed, 1, packed_size, stdout);
        printf("%llx\n", (unsigned long long)checksum(decoded, pixel_bytes));
        free(packed);
    }
    return 0;
}
