// A NaN's payload may fill a _Float128, and on x86-64 its arithmetic follows the rounding mode of SSE.
#include "check.h"

int main(void) {
    union { _Float128 real; unsigned long long words[2]; } number = {__builtin_nanf128("0x7edcba9876543210123456789abc")};
    CHECK(number.words[1] == 0x7ffffedcba987654 && number.words[0] == 0x3210123456789abc);
    number.real = __builtin_nansf128("010");
    CHECK(number.words[1] == 0x7fff000000000000 && number.words[0] == 8);

#ifdef __x86_64__
    unsigned upward = 0x5f80;
    volatile _Float128 one = 1;
    volatile _Float128 tiny = 0x1p-200;
    __asm__ volatile("ldmxcsr %0" : : "m"(upward) : "memory");
    CHECK(one + tiny > one);
#endif
}
