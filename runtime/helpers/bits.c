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

static int leading_zeros(word value) { return value ? __builtin_clzl(value) : WORD_BITS; }
static int trailing_zeros(word value) { return value ? __builtin_ctzl(value) : WORD_BITS; }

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

/* tc does all of these in line. */
HELPER u32 __bswapsi2(u32 value) { return __builtin_bswap32(value); }
HELPER u64 __bswapdi2(u64 value) { return __builtin_bswap64(value); }
HELPER pair PAIR(__ashl, 3)(pair value, int count) { return value << count; }
HELPER pair PAIR(__lshr, 3)(pair value, int count) { return value >> count; }
HELPER signed_pair PAIR(__ashr, 3)(signed_pair value, int count) { return value >> count; }
HELPER pair PAIR(__mul, 3)(pair left, pair right) { return left * right; }
