// The outputs of an `asm goto` are valid at its labels too.
#include "check.h"

#if defined __x86_64__ || defined __i386__
#define CHOOSE "lea 10(%1), %0; cmp $1, %1; je %l[one]; ja %l3"
#elif defined __aarch64__
#define CHOOSE "add %0, %1, 10; cmp %1, 1; b.eq %l[one]; b.hi %l3"
#else
#define CHOOSE "addi %0, %1, 10; beqz %1, 2f; addi %0, %1, -1; bnez %0, 1f; addi %0, %1, 10; j %l[one]; 1: addi %0, %1, 10; j %l3; 2:"
#endif

__attribute__((noinline)) static long choose(long given, long *out) {
    long sum = -1;
    for (int round = 0; round < 2; round++) {
        __asm__ volatile goto(CHOOSE : "=&r"(*out) : "r"(given) : "cc" : one, more);
        sum += *out;
    }
    return sum;
one:
    __asm__ volatile goto(CHOOSE : "=&r"(sum) : "r"(2L) : "cc" : one, more);
    return 0;
more:
    return 100 * sum + *out;
}

int main(void) {
    long out = 0;
    CHECK(choose(0, &out) == 19 && choose(1, &out) == 1211 && choose(5, &out) == -85);
}
