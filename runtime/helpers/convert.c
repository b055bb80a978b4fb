/* The conversions that involve binary128 or an integer of two registers. */
#include "number.h"

/* libgcc's names for the types: each has its C type and its format. */
typedef float sf;
typedef double df;
typedef long double xf;
typedef __float128 tf;
#define FORMAT_sf BINARY32
#define FORMAT_df BINARY64
#define FORMAT_xf EXTENDED80
#define FORMAT_tf BINARY128

static Bits negate_if(int condition, Bits bits) { return condition ? minus((Bits){0, 0}, bits) : bits; }

static Number from_integer(pair value, int is_negative) {
    pair magnitude = is_negative ? -value : value;
    return (Number){FINITE, is_negative, 127, {(u64)magnitude, (u64)(magnitude >> 32 >> 32)}};
}

/* Rounds toward zero. C leaves a value that does not fit undefined: it is invalid, and gives the nearest limit. */
static pair to_integer(Number number, int width, int is_signed) {
    if (number.kind == ZERO || (number.kind == FINITE && number.exponent < 0))
        return 0;
    Bits limit = shift_right((Bits){-1, -1}, 128 - width + is_signed), bits = limit;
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

#define PACKING(name, to, from, number)            \
    HELPER to name(from value) {                   \
        to result;                                 \
        __tc_pack(FORMAT_##to, &result, (number)); \
        return result;                             \
    }

#define WITH_QUAD(narrow)                                                            \
    PACKING(__extend##narrow##tf2, tf, narrow, __tc_unpack(FORMAT_##narrow, &value)) \
    PACKING(__trunctf##narrow##2, narrow, tf, __tc_unpack(BINARY128, &value))

#define WITH_INTEGER(mode, integer, real)                                              \
    PACKING(__float##mode##real, real, integer, from_integer(value, value < 0))        \
    PACKING(__floatun##mode##real, real, unsigned integer, from_integer(value, 0))     \
    HELPER integer __fix##real##mode(real value) {                                     \
        return to_integer(__tc_unpack(FORMAT_##real, &value), 8 * sizeof(integer), 1); \
    }                                                                                  \
    HELPER unsigned integer __fixuns##real##mode(real value) {                         \
        return to_integer(__tc_unpack(FORMAT_##real, &value), 8 * sizeof(integer), 0); \
    }

WITH_QUAD(sf)
WITH_QUAD(df)
WITH_QUAD(xf)
WITH_INTEGER(si, int, tf)
WITH_INTEGER(di, long long, tf)
#ifdef __SIZEOF_INT128__
WITH_INTEGER(ti, __int128, sf)
WITH_INTEGER(ti, __int128, df)
WITH_INTEGER(ti, __int128, xf)
WITH_INTEGER(ti, __int128, tf)
#else
WITH_INTEGER(di, long long, sf)
WITH_INTEGER(di, long long, df)
WITH_INTEGER(di, long long, xf)
#endif
