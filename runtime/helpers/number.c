/* Unpacks and rounds the binary formats of IEEE 754, in the current rounding mode and with its exceptions. */
#include "number.h"

static const struct Layout {
    int precision;
    int exponent_bits;
    /* The bits below the exponent. Only the x87's format stores the leading one. */
    int stored_bits;
} LAYOUTS[] = {
    [BINARY16] = {11, 5, 10},
    [BINARY32] = {24, 8, 23},
    [BINARY64] = {53, 11, 52},
    [EXTENDED80] = {64, 15, 64},
    [BINARY128] = {113, 15, 112},
};

static const u64 TOP_BIT = 1ull << 63;
static const u64 QUIET_BIT = 1ull << 62;

/* All arithmetic on binary128 comes here, so that format gets its own copy of these, with its layout folded in. */
#define FOR_LAYOUT static inline __attribute__((always_inline))

FOR_LAYOUT void copy(void *to, const void *from, const struct Layout *layout) {
    int size = (layout->stored_bits + layout->exponent_bits + 1) / 8;
    if (size == sizeof(Bits)) {
        __builtin_memcpy(to, from, sizeof(Bits));
        return;
    }
    for (int index = 0; index < size; index++)
        ((u8 *)to)[index] = ((const u8 *)from)[index];
}

static inline Number normalised(Number number) {
    Bits bits = number.significand;
    if (is_zero(bits)) {
        number.kind = ZERO;
        return number;
    }
    int count = bits.high ? __builtin_clzll(bits.high) : 64 + __builtin_clzll(bits.low);
    return (Number){FINITE, number.is_negative, number.exponent - count, shift_left(bits, count)};
}

FOR_LAYOUT Number unpack(const struct Layout *layout, const void *value) {
    Bits bits = {0, 0};
    copy(&bits, value, layout);
    int top = (int)shift_right(bits, layout->stored_bits).low;
    int all_ones = (1 << layout->exponent_bits) - 1;
    int biased = top & all_ones;
    Number number = {FINITE, top > all_ones, (biased ? biased : 1) - all_ones / 2};
    number.significand = shift_left(bits, 128 - layout->precision);
    number.significand.high &= ~TOP_BIT;
    if (biased == all_ones) {
        number.kind = number.significand.high & QUIET_BIT ? QUIET_NAN : SIGNALLING_NAN;
        if (is_zero(number.significand))
            number.kind = INFINITE;
        return number;
    }
    /* Only a subnormal number lacks the leading one. */
    if (!biased)
        return normalised(number);
    number.significand.high |= TOP_BIT;
    return number;
}

Number __tc_unpack(Format format, const void *value) {
    return format == BINARY128 ? unpack(&LAYOUTS[BINARY128], value) : unpack(&LAYOUTS[format], value);
}

/* Whether a result that lies between two values takes the one further from zero, in the directed modes. */
static int is_directed_outward(int is_negative) { return rounding() == (is_negative ? DOWNWARD : UPWARD); }

/* The bits above the lowest `count`, rounded. */
FOR_LAYOUT Bits round_off(Number number, int count, int *exceptions) {
    Bits bits = shift_right_sticky(number.significand, count - 2);
    int rest = bits.low & 3;
    int is_odd = bits.low >> 2 & 1;
    /* `rest` is 2 at exactly half way, where the even neighbour wins. */
    int rounds_up = rounding() == TO_NEAREST ? rest + is_odd > 2 : rest && is_directed_outward(number.is_negative);
    *exceptions = rest ? INEXACT : 0;
    return plus(shift_right(bits, 2), (Bits){rounds_up, 0});
}

/* Whether a result underflows only if it would still be tiny when rounded to full precision. */
#ifdef __aarch64__
enum { IS_TINY_AFTER_ROUNDING = 0 };
#else
enum { IS_TINY_AFTER_ROUNDING = 1 };
#endif

/* Leaves `precision` bits in *significand, and returns the biased exponent. */
FOR_LAYOUT int round_finite(const struct Layout *layout, Number number, Bits *significand, int *exceptions) {
    int all_ones = (1 << layout->exponent_bits) - 1;
    int biased = number.exponent + all_ones / 2;
    int spare = 128 - layout->precision;
    *significand = round_off(number, spare, exceptions);
    int carry = (int)shift_right(*significand, layout->precision).low;
    if (biased + (IS_TINY_AFTER_ROUNDING ? carry : 0) <= 0) {
        *significand = round_off(number, spare + 1 - biased, exceptions);
        /* A tiny result that is exact does not underflow. */
        if (*exceptions)
            *exceptions |= UNDERFLOW;
        return (int)shift_right(*significand, layout->precision - 1).low;
    }
    *significand = shift_right(*significand, carry);
    if (biased + carry < all_ones)
        return biased + carry;
    *exceptions = OVERFLOW | INEXACT;
    int is_infinite = rounding() == TO_NEAREST || is_directed_outward(number.is_negative);
    *significand = shift_right(is_infinite ? (Bits){0, TOP_BIT} : (Bits){-1, -1}, spare);
    return all_ones - !is_infinite;
}

FOR_LAYOUT void pack(const struct Layout *layout, void *value, Number number) {
    int biased = 0;
    int exceptions = number.kind == SIGNALLING_NAN ? INVALID : 0;
    Bits bits = {0, 0};
#ifdef __riscv
    /* Every operation gives the one canonical NaN. */
    if (is_nan(number))
        number = (Number){QUIET_NAN};
#endif
    if (number.kind == FINITE)
        number = normalised(number);
    if (number.kind == FINITE) {
        biased = round_finite(layout, number, &bits, &exceptions);
    } else if (number.kind != ZERO) {
        if (is_nan(number))
            bits = number.significand;
        bits.high |= is_nan(number) ? TOP_BIT | QUIET_BIT : TOP_BIT;
        bits = shift_right(bits, 128 - layout->precision);
        biased = (1 << layout->exponent_bits) - 1;
    }
    int unused = 128 - layout->stored_bits;
    Bits top = {number.is_negative << layout->exponent_bits | biased, 0};
    bits = plus(shift_right(shift_left(bits, unused), unused), shift_left(top, layout->stored_bits));
    copy(value, &bits, layout);
    if (exceptions)
        __sfp_handle_exceptions(exceptions);
}

void __tc_pack(Format format, void *value, Number number) {
    if (format == BINARY128)
        pack(&LAYOUTS[BINARY128], value, number);
    else
        pack(&LAYOUTS[format], value, number);
}

/* Raises floating-point exceptions. glibc's libm also calls this. */
HELPER void __sfp_handle_exceptions(int exceptions) {
#ifdef X86
    /* Real arithmetic makes traps work too. */
    static const struct { int exception; float dividend, divisor; } CAUSES[] = {
        {INVALID, 0, 0}, {DIVISION_BY_ZERO, 1, 0},
        {OVERFLOW, 1e30f, 1e-30f}, {UNDERFLOW, 1e-30f, 1e30f}, {INEXACT, 1, 3},
    };
    for (unsigned index = 0; index < sizeof CAUSES / sizeof *CAUSES; index++) {
        if (exceptions & CAUSES[index].exception) {
            volatile float value = CAUSES[index].dividend;
            value = value / CAUSES[index].divisor;
        }
    }
#elif defined __aarch64__
    word status;
    __asm__ __volatile__("mrs %0, fpsr" : "=r"(status));
    __asm__ __volatile__("msr fpsr, %0" : : "r"(status | exceptions));
#elif defined __riscv_flen
    __asm__ __volatile__("csrs fflags, %0" : : "r"(exceptions));
#endif
}

/* gcc calls this after a compound assignment to an atomic float. */
HELPER void __atomic_feraiseexcept(int exceptions) { __sfp_handle_exceptions(exceptions); }
