// The interchange and extended types of C23's Annex H, as glibc's headers use them.
// targets: x86_64 i386 riscv64 aarch64
// flags: -D_GNU_SOURCE
// stdout: 1.4142135623730950488016887242 1.5
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define IS(value, type) _Generic(value, type: 1, default: 0)

_Static_assert(IS(1.0f32, _Float32) && !IS(1.0f32, float) && IS(0x1p3f64, _Float64) && IS(1e2f32x, _Float32x), "");
_Static_assert(IS(1.0f32 + 1.0f, _Float32) && IS(1.0f64 * 1.0, _Float64) && IS(1.0f32x - 1.0, double), "");
_Static_assert(IS(-1.0f64x, _Float64x) && IS(1.0f128 + 1.0L, _Float128) && sizeof(_Complex _Float32) == 8, "");

static double first(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    return __builtin_va_arg(list, _Float64);
}

int main(void) {
    char text[40];
    volatile _Float128 two = 2;
    strfromf128(text, sizeof text, "%.28f", sqrtf128(two));
    printf("%s %g\n", text, first(1, strtof64("1.5", 0)));
    return !(isinf(HUGE_VAL_F32) && isnan(SNANF64) && fpclassify(two) == FP_NORMAL && signbit(-two));
}
