// flags: -std=c23
// peer: none, since gcc 12 has no _BitInt. The values are those of C23 6.3.1 and 6.4.4.2.
#include <limits.h>
#include <stdarg.h>

#include "check.h"

typedef _BitInt(7) s7;
typedef unsigned _BitInt(3) u3;
typedef unsigned _BitInt(32) u32;
typedef _BitInt(40) s40;
typedef unsigned _BitInt(40) u40;

static_assert(BITINT_MAXWIDTH >= 64 && sizeof(s7) == 1 && sizeof(_BitInt(17)) == 4 && sizeof(s40) == 8);
static_assert(HAS_TYPE(3wb, _BitInt(3)) && HAS_TYPE(3uwb, unsigned _BitInt(2)) && HAS_TYPE(0wb, _BitInt(2)));
static_assert(HAS_TYPE(-(s7) 1, s7) && HAS_TYPE((s7) 1 + (u3) 1, s7) && HAS_TYPE((s7) 1 + (char) 1, int));
static_assert(HAS_TYPE((s40) 1 + 1u, s40) && HAS_TYPE((s40) 1 + (u40) 1, u40) && HAS_TYPE((u32) 1 + 1, unsigned));
static_assert(HAS_TYPE((u3) 1 << 1LL, u3) && !HAS_TYPE((_BitInt(32)) 1, int) && HAS_TYPE(1 ? (u3) 1 : (s7) 1, s7));
static_assert((u3) 9 == 1 && (s7) 64 == -64 && (u3) 7 + (u3) 2 == 1 && ~(u3) 1 == 6 && (u40) -1 == 0xffffffffff);

__attribute__((noinline)) static u3 next(u3 value) { return ++value; }

static long long unnamed(int count, ...) {
    va_list list;
    va_start(list, count);
    s7 first = va_arg(list, s7);
    return first + va_arg(list, s40);
}

int main(void) {
    volatile u3 seven = 7;
    volatile u40 large = 0xffffffffff;
    CHECK(next(seven) == 0 && seven + seven == 6 && seven + 1 == 8 && -seven == 1 && (seven << 1) == 6);
    CHECK(large + (u40) 2 == 1 && large * large == 1 && (s40) large == -1 && (double) large == 0xffffffffff);
    CHECK(unnamed(2, (s7) -3, (s40) large) == -4 && (s7) (seven * 1.5) == 10);
    seven *= 3;
    CHECK(seven == 5);

    /* Only the low bits are the value. */
    union { unsigned char byte; u3 small; s7 negative; } shared = {0xf8};
    CHECK(!shared.small && shared.small == 0 && shared.negative == -8 && (bool) shared.small == false);
    switch (shared.small) { case 0: break; default: CHECK(false); }

    struct { s7 field : 4; } bits = {-2};
    u3 result;
    CHECK(bits.field * 2 == -4 && __builtin_add_overflow(4, 4, &result) && !__builtin_add_overflow(4, 3, &result));
}
