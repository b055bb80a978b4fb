/* Runs each case that `tests/neon.rs` has written, and prints a hash of all that it gives and stores. */
#include <stdio.h>
#include <string.h>

#include "neon_driver.h"

enum { ROUNDS = 24 };

Inputs in;
Bytes out;

static uint64_t state = 1;

static uint64_t next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* Small numbers serve as indices and counts, and those near a power of two make sums saturate. */
static uint64_t integer(int bits) {
    switch (next() % 5) {
    case 0: return next() % 70;
    case 1: return next() % 16 - 8;
    case 2: return (1ULL << (bits - 1)) - next() % 2;
    default: return next();
    }
}

/* There is one NaN, since compilers may swap the operands of a sum, and the first NaN wins. */
static double real(void) {
    static const double special[] = {0, -0.0, 0.5, -1.5, 2.5, 1, __builtin_inf(), -__builtin_inf(), 3e9, -1e19, 1e-40, __builtin_nan("")};
    if (next() % 4 == 0) return special[next() % (sizeof special / sizeof *special)];
    return (int64_t)next() / 0x1p55;
}

static void fill(Inputs *inputs) {
    for (int operand = 0; operand < OPERANDS; operand++) {
        for (int lane = 0; lane < 64; lane++) {
            inputs->int8[operand].int8[lane] = integer(8);
            inputs->int16[operand].int16[lane / 2] = integer(16);
            inputs->int32[operand].int32[lane / 4] = integer(32);
            inputs->int64[operand].int64[lane / 8] = integer(64);
            inputs->float32[operand].float32[lane / 4] = real();
            inputs->float64[operand].float64[lane / 8] = real();
        }
    }
}

int main(void) {
    static Inputs rounds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) fill(&rounds[round]);
    for (const Case *test = cases; test->name; test++) {
        uint64_t hash = 0;
        for (int round = 0; round < ROUNDS; round++) {
            in = rounds[round];
            memset(&out, 0x55, sizeof out);
            test->run();
            for (int word = 0; word < 8; word++) {
                hash = (hash ^ out.int64[word]) * 0x9e3779b97f4a7c15;
                hash ^= hash >> 29;
            }
        }
        printf("%s %016lx\n", test->name, hash);
    }
}
