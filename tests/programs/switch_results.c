// A switch whose cases only choose constants, which the optimiser turns into a table or a line.
// flags: -fno-pie -no-pie
#include <limits.h>

#include "check.h"

#define NOINLINE __attribute__((noinline))

NOINLINE static int returned(int key) {
    switch (key) {
    case -2: return 200;
    case -1: return -7;
    case 1 ... 3: return 30000;
    case 5: return 0;
    default: return 9;
    }
}

NOINLINE static long long linear(unsigned long long key) {
    switch (key) {
    case ULLONG_MAX - 2: return 10;
    case ULLONG_MAX - 1: return 7;
    case ULLONG_MAX: return 4;
    }
    return -1;
}

NOINLINE static double several(unsigned char key, int other, const char **name) {
    double scale = 0.5;
    unsigned number = other;
    *name = "none";
    const char *text = 0;
    switch (key) {
    case 'a': scale = 1.5, number = 255, text = "first"; break;
    case 'b': scale = -2, number = 0x80000000, text = "second"; break;
    case 'c': scale = 4, number = 3, text = "third" + 1; break;
    case 'd': scale = 8, number = 128; break;
    }
    if (text)
        *name = text;
    return scale * number;
}

// The gap cannot be filled, since the default is no constant.
NOINLINE static int with_gap(int key) {
    switch (key) {
    case 0: return 5;
    case 1: return 3;
    case 3: return 8;
    case 4: return 1;
    default: return key * 2;
    }
}

static int one(void) { return 1; }
static int two(void) { return 2; }
static int three(void) { return 3; }

NOINLINE static int (*function(int key))(void) {
    switch (key) {
    case 0: return two;
    case 1: return one;
    case 2: return three;
    case 3: return two;
    default: __builtin_unreachable();
    }
}

volatile int zero;

int main(void) {
    static const int results[] = {9, 200, -7, 9, 30000, 30000, 30000, 9, 0, 9};
    for (int key = -3; key <= 6; key++)
        CHECK(returned(key + zero) == results[key + 3]);
    CHECK(returned(INT_MIN) == 9 && returned(INT_MAX) == 9);
    CHECK(linear(-3) == 10 && linear(-1) == 4 && linear(-4) == -1 && linear(0) == -1 && linear(UINT_MAX) == -1);
    const char *name;
    CHECK(several('a', 2, &name) == 382.5 && SAME_TEXT(name, "first"));
    CHECK(several('b', 2, &name) == -4294967296.0 && several('c', 2, &name) == 12 && SAME_TEXT(name, "hird"));
    CHECK(several('d', 2, &name) == 1024 && several('e', 6, &name) == 3 && SAME_TEXT(name, "none"));
    CHECK(with_gap(2) == 4 && with_gap(3) == 8 && with_gap(5) == 10);
    CHECK(function(zero)() == 2 && function(zero + 1)() == 1 && function(zero + 2)() == 3);
}
