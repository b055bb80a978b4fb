#include <stddef.h>

#include "check.h"

#define MEMBERS(n) { char tag; short values[n]; unsigned char low : 3, high : 5; long total; char text[n][3]; int last; }
#define PACKED(n) { char text[n]; unsigned bit : 1; int value; } __attribute__((packed, aligned(4)))
#define CHOICE(n) { char text[n]; int number; }

struct fixed MEMBERS(5);
struct fixed_packed PACKED(5);
union fixed_choice CHOICE(5);

static void layout(int n) {
    struct variable MEMBERS(n);
    struct packed PACKED(n);
    union choice CHOICE(n);
    struct outer { char first; struct variable inner[2]; char after; };
    n = 100;
    CHECK(sizeof(struct variable) == sizeof(struct fixed) && sizeof(struct packed) == sizeof(struct fixed_packed));
    CHECK(sizeof(union choice) == sizeof(union fixed_choice));
    CHECK(offsetof(struct variable, total) == offsetof(struct fixed, total));
    CHECK(offsetof(struct variable, text[2][1]) == offsetof(struct fixed, text[2][1]));
    CHECK(offsetof(struct packed, value) == offsetof(struct fixed_packed, value));
    CHECK(offsetof(struct outer, after) == _Alignof(long) + 2 * sizeof(struct fixed));

    struct variable one, several[3];
    one.values[4] = 1, one.low = 2, one.high = 3, one.total = 4, one.last = 5;
    several[2] = several[1] = one;
    struct fixed seen;
    __builtin_memcpy(&seen, &several[2], sizeof seen);
    CHECK(seen.values[4] == 1 && seen.low == 2 && seen.high == 3 && seen.total == 4 && seen.last == 5);
}

int main(void) { layout(5); }
