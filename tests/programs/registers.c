#include "check.h"

#if defined __x86_64__
#define STACK "rsp"
#define SPARE "r13"
#define COUNT_DOWN "lea -1(%q1), %k0; test %k0, %k0; jz %l[zero]; js %l3"
#elif defined __i386__
#define STACK "esp"
#define COUNT_DOWN "lea -1(%1), %0; test %0, %0; jz %l[zero]; js %l3"
#elif defined __riscv
#define STACK "sp"
#define SPARE "s3"
#define COUNT_DOWN "addi %0, %1, -1; beqz %0, %l[zero]; bltz %0, %l3"
#else
#define STACK "sp"
#define SPARE "x21"
#define COUNT_DOWN "subs %w0, %w1, 1; b.eq %l[zero]; b.mi %l3"
#endif

register char *stack __asm__(STACK);

#ifdef SPARE
register long counter __asm__(SPARE);

__attribute__((noinline)) static long step(long a, long b, long c, long d, long e, long f) {
    counter += 2;
    if (a > 0) a = step(a - 1, b + 1, c + 2, d + 3, e + 4, f + 5);
    return a + b + c + d + e + f + counter++ * 0;
}
#endif

__attribute__((noinline)) static int outputs_of_goto(int value) {
    int less = 100;
    __asm__ goto(COUNT_DOWN : "=r"(less) : "r"(value) : "cc" : zero, negative);
    return less;
zero:
    return less + 1000;
negative:
    return less + 2000;
}

int main(void) {
    char local;
    __asm__ volatile("" : "+r"(stack));
    CHECK(&local - stack < 4096 && stack - &local < 4096);
#ifdef SPARE
    long callers = counter;
    CHECK((counter = 5) == 5 && step(2, 0, 0, 0, 0, 0) == 45 && counter == 14);
    counter = callers;
#endif
    CHECK(outputs_of_goto(5) == 4 && outputs_of_goto(1) == 1000 && outputs_of_goto(-1) == 1998);
}
