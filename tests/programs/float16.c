// targets: x86_64 aarch64
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <float.h>
#include <stdarg.h>

#include "check.h"

typedef struct { _Float16 a, b, c; } Three;
typedef struct { _Float16 half; short whole; } Mixed;

static unsigned bits_of(_Float16 value) { return (union { _Float16 value; unsigned short bits; }){value}.bits; }

static __attribute__((noinline)) Three rotated(Three three, Mixed mixed, int count, ...) {
    va_list list;
    va_start(list, count);
    _Float16 more = va_arg(list, _Float16);
    Three last = va_arg(list, Three);
    va_end(list);
    return (Three){three.c + more, three.a * mixed.half, last.c - mixed.whole};
}

static _Float16 table[] = {1.5f16, -2, 0.1, 1.0f16 / 4};

int main(void) {
    CHECK(sizeof(_Float16) == 2 && _Alignof(_Float16) == 2 && FLT16_MAX == 65504 && FLT16_MANT_DIG == 11);
    CHECK(bits_of(table[0]) == 0x3e00 && bits_of(table[1]) == 0xc000 && bits_of(table[2]) == 0x2e66 && table[3] == 0.25);
    volatile _Float16 one = 1, three = 3, zero = 0;
    CHECK(bits_of(one / three) == 0x3555 && bits_of(-zero) == 0x8000 && !zero && one < three && (int)three == 3);
    CHECK(HAS_TYPE(one + 1L, _Float16) && HAS_TYPE(one + 1.0f, float) && HAS_TYPE(zero ? one : 2, _Float16));

    // Rounded to a float first, this would fall on the tie below it.
    volatile double above_tie = 1 + 0x1p-11 + 0x1p-40;
    volatile long double too_large = 65520, least = 0x1p-24;
    CHECK(bits_of(above_tie) == 0x3c01 && bits_of(too_large) == 0x7c00 && bits_of(least) == 1);
    CHECK(__builtin_isinf(one / zero) && __builtin_isnan(zero / zero) && !__builtin_isnormal((_Float16)least));
    CHECK(__builtin_signbit(-one) && !__builtin_signbit(one));

    _Float16 sum = 2047;
    int whole = 1;
    CHECK(sum++ == 2047 && sum == 2048 && (sum += one) == 2048 && (whole *= three) == 3);

    Three result = rotated((Three){1, 2, 3}, (Mixed){0.5, 4}, 2, three, (Three){7, 8, 9});
    CHECK(result.a == 6 && result.b == 0.5 && result.c == 5);
}
