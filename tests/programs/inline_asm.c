// targets: x86_64 i386
#include "check.h"

__asm__(".macro double_it register\n add \\register, \\register\n .endm\n"
        ".data\n from_asm: .long 77\n .text");
extern int from_asm __attribute__((visibility("hidden")));

static int is_zero(int value) {
    __asm__ goto("test %0, %0; jz %l[zero]" : : "r"(value) : "cc" : zero);
    return 0;
zero:
    return 1;
}

int main(void) {
    int value = 5, other;
    __asm__("double_it %0" : "+r"(value));
    __asm__("mov %[a], %[out]; add %[b], %[out]" : [out] "=&r"(other) : [a] "rm"(value), [b] "i"(3));
    CHECK(value == 10 && other == 13 && from_asm == 77 && is_zero(0) && !is_zero(2));

    unsigned low, high;
    __asm__("mull %3" : "=a"(low), "=d"(high) : "0"(0x80000001), "r"(4));
    CHECK(low == 4 && high == 2);
    __asm__("add %2, %0; adc $0, %1" : "+r"((unsigned)low), "+r"((int)(unsigned)high) : "r"(-1));
    CHECK(low == 3 && high == 3);

    char bytes[4], *to = bytes;
    unsigned long count = sizeof bytes;
    __asm__("rep stosb" : "+D"(to), "+c"(count), "=m"(bytes) : "a"('x'));
    CHECK(bytes[3] == 'x' && to == bytes + 4 && count == 0);

    register int pinned __asm__("esi") = 6;
    signed char narrow;
    struct { unsigned field : 4; } fields;
    __asm__("mov %%esi, %%eax; neg %%eax" : "=a"(narrow) : "r"(pinned));
    __asm__("mov $0x1f, %k0" : "=r"(fields.field));
    CHECK(narrow == -6 && fields.field == 15);
}
