// flags: -std=c23
// peer: none, since gcc 12 has no _BitInt. The values are Python's, and the layouts those of the psABIs.
#include <stdarg.h>

#include "check.h"

typedef _BitInt(100) s100;
typedef unsigned _BitInt(256) u256;
typedef _BitInt(300) s300;

#if defined __x86_64__ || __riscv_xlen == 32
static_assert(sizeof(_BitInt(65)) == 16 && sizeof(s300) == 40 && alignof(s300) == 8);
#elif defined __i386__
static_assert(sizeof(_BitInt(65)) == 12 && sizeof(s300) == 40 && alignof(s300) == 4);
#else
static_assert(sizeof(_BitInt(65)) == 16 && sizeof(s300) == 48 && alignof(s300) == 16);
#endif

#define A 0x9e3779b97f4a7c15f39cc0605cedc8341082276bf3a27251f86c6a11d0c18e95uwb
#define B 0x80000000000000000000000000000001ffffffffuwb

/* Holds for constants, and for values that are known only at run time. */
#define BOTH(type, left, operator, right, result)                  \
    do {                                                           \
        static_assert(((type)(left) operator(right)) == (result)); \
        volatile type value = left;                                \
        CHECK((value operator(right)) == (result));                \
    } while (0)

static s300 total(s100 first, ...) {
    va_list list;
    va_start(list, first);
    s100 second = va_arg(list, s100);
    return first + second + va_arg(list, s300);
}

constexpr u256 MODULUS = B;
static_assert(MODULUS % 16 == 15);

static struct { char tag; u256 value; } stored = {1, A};

int main(void) {
    BOTH(u256, A, +, A, 0x3c6ef372fe94f82be73980c0b9db906821044ed7e744e4a3f0d8d423a1831d2auwb);
    BOTH(u256, B, -, A, 0x61c8864680b583ea0c633fa0231237cbef7dd8940c5d8dae079395f02f3e716auwb);
    BOTH(u256, A, *, B, 0x5a2eb79b642539b3ae9f9752441686a3d6c2bd37fd3661d1a916b3182f3e716buwb);
    BOTH(u256, A, /, B, 0x13c6ef372fe94f82be73980c0uwb);
    BOTH(u256, A, %, B, 0x5cedc83197a4408732e7756d288e60bdb7fb0f55uwb);
    BOTH(u256, A, %, 1000000007, 663976216);
    BOTH(u256, A, <<, 67, 0x9ce60302e76e41a084113b5f9d13928fc363508e860c74a80000000000000000uwb);
    BOTH(s300, -(s300)A, /, B, -0x13c6ef372fe94f82be73980c0wb);
    BOTH(s300, -(s300)A, >>, 200, -44534042262981245wb);
    BOTH(s300, -1, <, B, 1);
    BOTH(u256, -1, >, B, 1);
    BOTH(s100, A, ^, -1, 320739569340091149987627299178wb);
    BOTH(s100, -1, *, -1208925819614629174706176wb, 1208925819614629174706176wb);

    volatile u256 large = stored.value;
    volatile double real = 0x1.3c6ef372fe950p+255;
    CHECK((double)large == real && (u256)real == 0x9e3779b97f4a8000000000000000000000000000000000000000000000000000uwb);
    CHECK((unsigned)large == 0xd0c18e95 && (_Bool)large && !(large - A) && "abc"[large >> 255] == 'b');
    CHECK(HAS_TYPE(large + 1LL, u256) && HAS_TYPE(large + (s300)1, s300) && HAS_TYPE(large ? large : 1.0f, float));

    s300 counter = -2;
    CHECK(counter++ == -2 && ++counter == 0 && (counter -= large) == -(s300)A && ~counter == A - 1);
    CHECK(total(-5, (s100)3, counter) == counter - 2);

    /* The spare bits may be anything. */
    union { s100 value; unsigned char bytes[sizeof(s100)]; } dirty = {7};
    dirty.bytes[12] |= 0xf0;
    CHECK(dirty.value == 7 && (s300)dirty.value == 7 && dirty.value / 2 == 3);
}
