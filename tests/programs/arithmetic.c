#include <float.h>
#include <limits.h>
#include <stdint.h>
#include "check.h"

/* Each result is checked as the compiler folds it, and as the program computes it. */
#define BOTH(type, a, operator, b, expected) do { \
    static const __typeof__((type)(a) operator (b)) folded = (type)(a) operator (b); \
    volatile type left = (a); \
    CHECK(folded == (expected) && (left operator (b)) == (expected)); \
} while (0)
#define CONVERTS(from, value, to, expected) do { \
    volatile from source = (value); \
    CHECK((to)(from)(value) == (expected) && (to)source == (expected)); \
} while (0)

int main(void) {
    BOTH(int, -7, /, 2, -3);
    BOTH(int, -7, %, 2, -1);
    BOTH(int, -7, >>, 1, -4);
    BOTH(unsigned, -7, /, 2, 0x7ffffffc);
    BOTH(int, -1, <, 1u, 0);
    BOTH(long long, -1, <, 1u, 1);
    BOTH(unsigned char, 200, +, 100, 300);
    BOTH(unsigned short, 1, -, 2, -1);
    BOTH(long long, 1, <<, 40, 1099511627776);
    BOTH(unsigned long long, -1, /, 10, 1844674407370955161);
    BOTH(long long, -5000000000, %, 7, -2);
    BOTH(double, 1, /, 4, 0.25);
    BOTH(long double, 1, +, 0x1p-63L, 0x1.0000000000000002p0L);

    CONVERTS(int, 0x180, signed char, -128);
    CONVERTS(signed char, -1, unsigned short, 65535);
    CONVERTS(signed char, -1, unsigned long long, ULLONG_MAX);
    CONVERTS(unsigned, -1, long long, 4294967295);
    CONVERTS(int, 256, _Bool, 1);
    CONVERTS(double, 0.25, _Bool, 1);
    CONVERTS(double, -2.75, int, -2);
    CONVERTS(double, 3e9, unsigned, 3000000000);
    CONVERTS(float, 0x1p63f, unsigned long long, 1ULL << 63);
    CONVERTS(unsigned long long, -1, double, 0x1p64);
    CONVERTS(unsigned long long, -1, long double, 0xffffffffffffffffp0L);

    CHECK(HAS_TYPE(2147483648, int64_t) && HAS_TYPE(0x80000000, unsigned) && HAS_TYPE('a', int));
    CHECK(HAS_TYPE(+(char)1, int) && HAS_TYPE(1 << 1LL, int) && HAS_TYPE(1 ? 1u : 1LL, long long));
    CHECK(0b101 == 5 && 017 == 15 && '\377' == (char)-1 && L'\u20ac' == 0x20ac && sizeof u8"\u20ac" == 4);
    CHECK(DBL_EPSILON == 0x1p-52 && INT_MIN == -2147483648 && SIZE_MAX == (__SIZE_TYPE__)-1);

    unsigned char small = 250;
    _Bool flag = 1;
    int whole = 7;
    CHECK((small += 10) == 4 && small-- == 4 && small == 3);
    CHECK(flag++ && flag == 1 && --flag == 0 && --flag == 1);
    CHECK((whole *= 0.5) == 3 && (whole /= -2) == -1 && (whole ?: 9) == -1);
}
