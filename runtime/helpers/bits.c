/* Bit counts, shifts and products that other compilers leave to a routine. */
#include "helper.h"

/* Adds up neighbouring fields of 1, 2 and 4 bits, and then all bytes in one multiplication. */
static int count_ones(word value) {
    const word ones = -1;
    value -= value >> 1 & ones / 3;
    value = (value & ones / 5) + (value >> 2 & ones / 5);
    value = (value + (value >> 4)) & ones / 17;
    return value * (ones / 255) >> (WORD_BITS - 8);
}

static int leading_zeros(word value) {
    for (int count = 1; count < WORD_BITS; count *= 2)
        value |= value >> count;
    return count_ones(~value);
}

static int trailing_zeros(word value) { return count_ones(~value & (value - 1)); }

static int pair_leading_zeros(pair value) {
    return high_word(value) ? leading_zeros(high_word(value)) : WORD_BITS + leading_zeros((word)value);
}

static int pair_trailing_zeros(pair value) {
    return (word)value ? trailing_zeros((word)value) : WORD_BITS + trailing_zeros(high_word(value));
}

HELPER int WORD(__popcount, 2)(word value) { return count_ones(value); }
HELPER int WORD(__parity, 2)(word value) { return count_ones(value) & 1; }
HELPER int WORD(__clz, 2)(word value) { return leading_zeros(value); }
HELPER int WORD(__ctz, 2)(word value) { return trailing_zeros(value); }
HELPER int WORD(__ffs, 2)(word value) { return value ? trailing_zeros(value) + 1 : 0; }
HELPER int WORD(__clrsb, 2)(long value) { return leading_zeros(value < 0 ? ~value : value) - 1; }

HELPER int PAIR(__popcount, 2)(pair value) { return count_ones(high_word(value)) + count_ones((word)value); }
HELPER int PAIR(__parity, 2)(pair value) { return count_ones(high_word(value) ^ (word)value) & 1; }
HELPER int PAIR(__clz, 2)(pair value) { return pair_leading_zeros(value); }
HELPER int PAIR(__ctz, 2)(pair value) { return pair_trailing_zeros(value); }
HELPER int PAIR(__ffs, 2)(pair value) { return value ? pair_trailing_zeros(value) + 1 : 0; }
HELPER int PAIR(__clrsb, 2)(signed_pair value) { return pair_leading_zeros(value < 0 ? ~value : value) - 1; }

static u32 swap_bytes(u32 value) {
    return value << 24 | (value & 0xff00) << 8 | (value >> 8 & 0xff00) | value >> 24;
}

HELPER int __bswapsi2(int value) { return swap_bytes(value); }
HELPER u64 __bswapdi2(u64 value) { return (u64)swap_bytes((u32)value) << 32 | swap_bytes(value >> 32); }

/* The number of bits in each byte, which glibc reads where the machine cannot count them. */
#define TIMES_4(value) value, value, value, value
#define TIMES_16(value) TIMES_4(value), TIMES_4(value), TIMES_4(value), TIMES_4(value)
#define TIMES_32(value) TIMES_16(value), TIMES_16(value)
HELPER const u8 __clz_tab[256] = {
    0, 1, 2, 2, TIMES_4(3), TIMES_4(4), TIMES_4(4), TIMES_16(5), TIMES_32(6), TIMES_32(7), TIMES_32(7),
    TIMES_32(8), TIMES_32(8), TIMES_32(8), TIMES_32(8),
};

/* tc does these in line. */
HELPER pair PAIR(__ashl, 3)(pair value, int count) { return value << count; }
HELPER pair PAIR(__lshr, 3)(pair value, int count) { return value >> count; }
HELPER signed_pair PAIR(__ashr, 3)(signed_pair value, int count) { return value >> count; }
#if !defined __riscv || defined __riscv_mul
HELPER pair PAIR(__mul, 3)(pair left, pair right) { return left * right; }
#endif
