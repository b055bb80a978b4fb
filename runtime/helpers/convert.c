/* The conversions that the machine lacks. */
#include "number.h"

static Bits negate_if(int condition, Bits bits) { return condition ? minus((Bits){0, 0}, bits) : bits; }

static Number from_integer(pair value, int is_negative) {
    pair magnitude = is_negative ? -value : value;
    return (Number){FINITE, is_negative, 127, {(u64)magnitude, (u64)(magnitude >> 32 >> 32)}};
}

/* Rounds toward zero. C leaves a value that does not fit undefined: it is invalid, and gives the nearest limit. */
static pair to_integer(Number number, int width, int is_signed) {
    if (number.kind == ZERO || (number.kind == FINITE && number.exponent < 0))
        return 0;
    Bits limit = shift_right((Bits){-1, -1}, 128 - width + is_signed);
    Bits bits = limit;
    if (number.is_negative)
        limit = is_signed ? plus(limit, (Bits){1, 0}) : (Bits){0, 0};
    int fits = number.kind == FINITE && number.exponent < 128;
    if (fits)
        bits = shift_right(number.significand, 127 - number.exponent);
    if (!fits || is_less(limit, bits)) {
        __sfp_handle_exceptions(INVALID);
        bits = limit;
    }
    bits = negate_if(number.is_negative, bits);
    return (pair)bits.high << 32 << 32 | bits.low;
}

#define WITH_INTEGER(mode, integer, real)                                              \
    PACKING(__float##mode##real, real, integer, from_integer(value, value < 0))        \
    PACKING(__floatun##mode##real, real, unsigned integer, from_integer(value, 0))     \
    HELPER integer __fix##real##mode(real value) {                                     \
        return to_integer(__tc_unpack(FORMAT_##real, &value), 8 * sizeof(integer), 1); \
    }                                                                                  \
    HELPER unsigned integer __fixuns##real##mode(real value) {                         \
        return to_integer(__tc_unpack(FORMAT_##real, &value), 8 * sizeof(integer), 0); \
    }

#ifdef __SIZEOF_INT128__
#define WITH_PAIR(real) WITH_INTEGER(ti, __int128, real)
#define WITH_WORDS(real) WITH_INTEGER(si, int, real) WITH_INTEGER(di, long long, real)
#else
#define WITH_PAIR(real) WITH_INTEGER(di, long long, real)
#define WITH_WORDS(real) WITH_INTEGER(si, int, real)
#endif

BETWEEN(sf, tf)
BETWEEN(df, tf)
WITH_WORDS(tf)
WITH_PAIR(tf)
WITH_PAIR(sf)
WITH_PAIR(df)
#ifdef X86
BETWEEN(xf, tf)
WITH_PAIR(xf)
#elif defined __riscv && __riscv_flen < 64
BETWEEN(sf, df)
WITH_WORDS(sf)
WITH_WORDS(df)
#endif
