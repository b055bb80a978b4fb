/* Runs each case that `tests/avx512_intrinsics.rs` has written, and prints a hash of all that it gives and stores. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "avx512_driver.h"

enum { ROUNDS = 40 };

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
    case 1: return next() % 8 - 4;
    case 2: return (1ULL << (bits - 1)) - next() % 2;
    default: return next();
    }
}

/* The only NaN is the one that invalid operations give, since compilers may swap the operands of a sum. */
static double real(int round) {
    static const double special[] = {0, -0.0, 0.5, -1.5, 2.5, 1, __builtin_inf(), -__builtin_inf(), 3e9, -1e19, 1e-40, -__builtin_nan("")};
    /* Without any of those, reductions give numbers. */
    if (round % 2 && next() % 3 == 0) return special[next() % (sizeof special / sizeof *special)];
    return (int64_t)next() / 0x1p55;
}

static double number(int round) {
    double value = real(round);
    return value == value ? value : 3;
}

static uint64_t mask(void) {
    switch (next() % 8) {
    case 0: return 0;
    case 1: return -1;
    default: return next();
    }
}

static void fill(Inputs *in, int round) {
    for (int operand = 0; operand < OPERANDS; operand++) {
        in->mask[operand] = mask();
        for (int lane = 0; lane < 128; lane++) {
            in->int8[operand].bytes[lane] = integer(8);
            in->int16[operand].int16[lane / 2] = integer(16);
            in->int32[operand].int32[lane / 4] = integer(32);
            in->int64[operand].int64[lane / 8] = integer(64);
            in->float32[operand].float32[lane / 4] = real(round);
            in->float64[operand].float64[lane / 8] = real(round);
            in->number32[operand].float32[lane / 4] = number(round);
            in->number64[operand].float64[lane / 8] = number(round);
            in->index32.int32[lane / 4] = next() % 15 - 7;
            in->index64.int64[lane / 8] = next() % 15 - 7;
        }
    }
}

int main(void) {
    static Inputs rounds[ROUNDS];
    static Bytes out[MOST_CALLS];
    for (int round = 0; round < ROUNDS; round++) fill(&rounds[round], round);
    for (const Batch *batch = batches; batch->names; batch++) {
        uint64_t hashes[MOST_CALLS] = {0};
        for (int round = 0; round < ROUNDS && batch->is_supported(); round++) {
            memset(out, 0x55, sizeof out);
            batch->run(&rounds[round], out);
            for (int call = 0; call < MOST_CALLS; call++) {
                for (int word = 0; word < 16; word++) {
                    hashes[call] = (hashes[call] ^ out[call].int64[word]) * 0x9e3779b97f4a7c15;
                    hashes[call] ^= hashes[call] >> 29;
                }
            }
        }
        const char *name = batch->names;
        for (int call = 0; *name; call++) {
            int length = strcspn(name, " ");
            printf("%.*s %016llx\n", length, name, (unsigned long long)hashes[call]);
            name += length + 1;
        }
    }
}
