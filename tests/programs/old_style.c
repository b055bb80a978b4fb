// flags: -std=gnu89
#include "check.h"

int narrowed(c, f, unnamed) register char c; float f; { return c + (int)f + unnamed; }
int prototyped(char, float);
int prototyped(c, f) char c; float f; { return c * f; }
static count;
extern inline replaced() { return 1; }
replaced() { return 2; }
inline emitted() { return 3; }

main() {
    CHECK(narrowed(0x101, 2.5, 4) == 7 && prototyped(2, 1.5) == 3);
    CHECK(later(1) == 2 && count == 0 && replaced() == 2 && emitted() == 3);
    CHECK(sqrt(4.0) == 2 && SAME_TEXT(strchr("abc", 'b'), "bc"));
    return 0;
}

later(x) { return x + 1; }
