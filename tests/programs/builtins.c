#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include "check.h"

struct Pair { double d; char c[3]; };

static double sum(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double total = va_arg(copy, int);
    for (; *kinds; kinds++)
        total += *kinds == 'i' ? va_arg(list, int) : *kinds == 'l' ? va_arg(list, long double) : va_arg(list, struct Pair).d;
    va_end(copy);
    va_end(list);
    return total;
}

#define OVERFLOW(operation, a, b, type, flag, wrapped) do { \
    type result; \
    CHECK(__builtin_##operation##_overflow(a, b, &result) == flag && result == (type)(wrapped)); \
} while (0)

int main(void) {
    volatile unsigned bits = 0x00f0f000;
    _Static_assert(__builtin_clz(1) == 31 && __builtin_ffs(8) == 4 && __builtin_bswap16(0x1234) == 0x3412, "");
    CHECK(__builtin_clz(bits) == 8 && __builtin_ctz(bits) == 12 && __builtin_clzll(bits) == 40 && __builtin_ffs(bits) == 13);
    CHECK(__builtin_popcount(bits) == 8 && __builtin_parity(bits + 1) == 1 && __builtin_clrsb(-bits) == 7);
    CHECK(__builtin_bswap32(bits + 1) == 0x01f0f000 && __builtin_bswap64(bits) == 0x00f0f00000000000);

    _Static_assert(__builtin_add_overflow_p(INT_MAX, 1, 0) && !__builtin_add_overflow_p(INT_MAX, 1, 0u), "");
    _Static_assert(__builtin_mul_overflow_p(ULLONG_MAX, ULLONG_MAX, 0ull) && __builtin_sub_overflow_p(0, 1, 0u), "");
    int uses = 0;
    CHECK(__builtin_mul_overflow_p(bits, 256, uses++) && !__builtin_mul_overflow_p(bits, 256, 0u) && uses == 1);
    CHECK(__builtin_sub_overflow_p(bits, bits + 129ll, (signed char) 0) && !__builtin_add_overflow_p(bits, -1, 0));
    OVERFLOW(add, INT_MAX, 1, int, 1, INT_MIN);
    OVERFLOW(add, -1, 1u, unsigned char, 0, 0);
    OVERFLOW(add, ULLONG_MAX, -1, unsigned long long, 0, -2);
    OVERFLOW(sub, 0u, 1u, unsigned, 1, -1);
    OVERFLOW(sub, 0u, 1u, int, 0, -1);
    OVERFLOW(sub, LLONG_MIN, 1, long long, 1, LLONG_MAX);
    OVERFLOW(mul, LLONG_MIN, -1, long long, 1, LLONG_MIN);
    OVERFLOW(mul, LLONG_MIN, -1, unsigned long long, 0, LLONG_MIN);
    OVERFLOW(mul, -16, 8, signed char, 0, -128);
    OVERFLOW(mul, -5, 0, unsigned, 0, 0);
    OVERFLOW(umul, 1 << 16, 1 << 16, unsigned, 1, 0);

    volatile double zero = 0;
    CHECK(isnan(NAN) && isinf(-HUGE_VAL) && signbit(-zero) && !signbit(zero) && isless(zero, 1) && isunordered(NAN, zero));
    CHECK(__builtin_fpclassify(0, 1, 2, 3, 4, 0x1p-1030 + zero) == 3 && __builtin_isinf_sign(-1 / zero) == -1);
    CHECK(copysign(2, -zero) == -2 && fabsl(zero - 3) == 3 && __builtin_sqrtf(4 + zero) == 2);

    CHECK(__builtin_constant_p(2 * 3) && !__builtin_constant_p(bits) && __builtin_expect(bits++, 0) == 0x00f0f000);
    CHECK(__builtin_types_compatible_p(const int[], int[2]) && sizeof __builtin_choose_expr(0, 1, "ab") == 3);
    CHECK(offsetof(struct Pair, c[bits & 1]) == 9 && sum("ilp", 1, 2.0L, (struct Pair){4}) == 8);

    float real = 1;
    unsigned copy, *to = &copy;
    CHECK(memcpy(to++, &real, 4) == &copy && to == &copy + 1 && copy == 0x3f800000);
    CHECK(*(char *)memset(&copy, 0, 3) == 0 && copy == 0x3f000000);
}
