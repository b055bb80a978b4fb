/* What the benchmark's drivers share. */
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 16 << 20 };

/* Reads the file that the only argument names into a buffer of CAPACITY bytes, and returns its size. */
static inline size_t read_argument(int argc, char **argv, unsigned char *buffer) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) exit(2);
    size_t size = fread(buffer, 1, CAPACITY, file);
    fclose(file);
    return size;
}

static inline size_t at_most(size_t limit, size_t size) {
    return size < limit ? size : limit;
}
