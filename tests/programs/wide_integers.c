// targets: x86_64 riscv64 aarch64
#include "check.h"

typedef unsigned __int128 Wide;
#define WIDE(high, low) ((Wide)(high) << 64 | (low))

static const char *classify(__int128 value) {
    switch (value) {
    case -1: return "minus one";
    case WIDE(1, 0) ... WIDE(2, 0): return "large";
    default: return "other";
    }
}

int main(void) {
    volatile Wide a = WIDE(3, 5), b = -1UL;
    CHECK(a + b == WIDE(4, 4) && a - b == WIDE(2, 6) && b * b == WIDE(-2UL, 1));
    CHECK(a / b == 3 && a % b == 8 && a >> 65 == 1 && -(__int128)a >> 64 == -4);
    CHECK((double)a == 0x3p64 && (Wide)0x1p100 == WIDE(1UL << 36, 0) && (_Bool)(a - 5));
    CHECK(SAME_TEXT(classify(-1), "minus one") && SAME_TEXT(classify(WIDE(1, 9)), "large") && SAME_TEXT(classify(b), "other"));
}
