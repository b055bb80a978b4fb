#include <alloca.h>
#include <stdint.h>
#include "check.h"

static int trace(int size, int matrix[size][size]) {
    int total = 0;
    for (int i = 0; i < size; i++) total += matrix[i][i];
    return total;
}

int main(void) {
    int size = 3;
    typedef int Row[size++];
    Row matrix[size - 1], *row = matrix;
    CHECK(size == 4 && sizeof(Row) == 3 * sizeof(int) && sizeof matrix == 9 * sizeof(int));
    for (int i = 0; i < 9; i++) ((int *)matrix)[i] = i;
    CHECK(trace(3, matrix) == 12 && (++row)[1][0] == 6 && &matrix[2] - row == 1);
    CHECK(sizeof(char[size *= 2]) == 8 && size == 8);

    /* Unless each round frees its array, this overflows the stack. */
    int rounds = 0;
again:
    {
        volatile char large[size << 16];
        large[0] = 1;
        if (++rounds < 100) goto again;
    }

    _Alignas(64) char aligned[size], fixed[1] __attribute__((aligned(128)));
    char *first = alloca(size), *second = alloca(size);
    CHECK((uintptr_t)aligned % 64 == 0 && (uintptr_t)fixed % 128 == 0 && first - second >= size);
}
