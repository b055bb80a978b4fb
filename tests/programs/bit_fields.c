#include <stddef.h>
#include <string.h>
#include "check.h"

struct Mixed { unsigned low : 3; int middle : 10; _Bool flag : 1; unsigned : 0; unsigned char tail : 4; };
struct __attribute__((packed)) Straddling { unsigned char first : 3; unsigned long long wide : 64; signed char last : 5; };
struct Wide { unsigned long long value : 40; };
#pragma pack(push, 2)
struct Packed { char c; int i; };
#pragma pack(pop)

static struct Mixed constant = {5, -2, 1, 9};

int main(void) {
    CHECK(sizeof(struct Mixed) == 8 && sizeof(struct Straddling) == 9 && offsetof(struct Packed, i) == 2);
    CHECK(memcmp(&constant, "\xf5\x3f\0\0\x09\0\0\0", 8) == 0);

    struct Mixed mixed = constant;
    CHECK(mixed.low == 5 && mixed.middle == -2 && mixed.low - 6 < 0);
    CHECK((mixed.low = 9) == 1 && (mixed.middle = 512) == -512 && (mixed.flag = 2) == 1);
    CHECK(mixed.low-- == 1 && --mixed.low == 7 && (mixed.tail += 8) == 1 && mixed.middle == -512);

    struct Straddling straddling = {.first = 7, .last = -1};
    straddling.wide = 0x8000000000000001;
    CHECK(memcmp(&straddling, "\x0f\0\0\0\0\0\0\0\xfc", 9) == 0);
    CHECK(straddling.wide == 0x8000000000000001 && straddling.last == -1);

    struct Wide wide = {0xffffffffff};
    CHECK(wide.value + 1 == 0 && wide.value + 1ULL == 1ULL << 40 && wide.value << 8 == 0xffffffff00 && -wide.value == 1);
}
