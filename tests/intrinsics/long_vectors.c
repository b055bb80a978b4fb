/* Each operator on vectors of 64 and 128 bytes gives what it does on their elements. */
#include <stdio.h>
#include <stdlib.h>

static unsigned long long state = 1;

static unsigned long long next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* `scalar` is in terms of the lanes x and y, at index i. */
#define CHECK(vector, scalar) { \
    __auto_type result = vector; \
    for (int i = 0; i < COUNT; i++) { \
        E x = a[i], y = b[i]; \
        if (result[i] != (__typeof__(result[i]))(scalar)) printf("%s: %s\n", __func__, #vector), exit(1); \
    } \
}

#define START(element, size) \
    typedef element E; \
    typedef E V __attribute__((vector_size(size))); \
    enum { COUNT = size / sizeof(E) }; \
    V a, b; \
    for (int i = 0; i < COUNT; i++) { \
        a[i] = (E)(int)(next() % 4000) - 2000; \
        b[i] = next() % 4 ? (E)(next() % 100) : a[i]; \
    }

#define ON_NUMBERS \
    CHECK(a + b, x + y) CHECK(a - b, x - y) CHECK(a * b, x * y) CHECK(-a, -x) CHECK(a + b[1], x + b[1]) \
    CHECK(a * 3, x * 3) CHECK(a < b, -(x < y)) CHECK(a == b, -(x == y)) \
    CHECK(({ V c = a; c[2] = b[COUNT - 1]; c[COUNT - 2] = b[0]; c; }), i == 2 ? b[COUNT - 1] : i == COUNT - 2 ? b[0] : x) \
    CHECK(((V){1, 2, b[3]}), i == 2 ? b[3] : i < 2 ? i + 1 : 0)

#define INTEGERS(name, element, size) \
    static void name(void) { \
        START(element, size) \
        ON_NUMBERS \
        CHECK(a & ~b, x & ~y) CHECK(a | b, x | y) CHECK(a ^ b, x ^ y) CHECK(a | ~(V){0}, -1) \
        CHECK(a >> 3, x >> 3) CHECK(b << (b[0] & 1), y * (1 << (b[0] & 1))) CHECK(a >> (b & 7), x >> (y & 7)) \
    }

#define FLOATS(name, element, size) \
    static void name(void) { \
        START(element, size) \
        ON_NUMBERS \
        CHECK(a / 4, x / 4) \
    }

INTEGERS(bytes, signed char, 64)
INTEGERS(shorts, short, 64)
INTEGERS(ints, int, 64)
INTEGERS(unsigneds, unsigned, 128)
INTEGERS(longs, long long, 64)
FLOATS(floats, float, 64)
FLOATS(doubles, double, 128)

#define SIXTEEN(element) element __attribute__((vector_size(16 * sizeof(element))))

static void moves(void) {
    START(int, 64)
    CHECK(__builtin_convertvector(a, SIXTEEN(float)), x)
    CHECK(__builtin_convertvector(a, SIXTEEN(double)), x)
    CHECK(__builtin_convertvector(a, SIXTEEN(signed char)), x)
    CHECK(__builtin_convertvector(__builtin_convertvector(a, SIXTEEN(short)), V), x)
    CHECK(__builtin_convertvector(__builtin_convertvector(a, SIXTEEN(long long)), V), x)
    CHECK(__builtin_shuffle(a, (V){15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}), a[15 - i])
    CHECK(__builtin_shuffle(a, b, (V){0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23}), i % 2 ? b[i / 2] : a[i / 2])
    union { V whole; int halves[2] __attribute__((vector_size(32))); } both = {a};
    both.halves[0] = both.halves[1] + 1;
    CHECK(both.whole, i < 8 ? a[i + 8] + 1 : x)
}

int main(void) {
    bytes();
    shorts();
    ints();
    unsigneds();
    longs();
    floats();
    doubles();
    moves();
}
