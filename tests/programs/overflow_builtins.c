// Every operation on the edges of every mix of types. The digest is that of gcc's results.
// stdout: e037564ffacc8c36
#include "check.h"

static const volatile unsigned long long edges[] = {
    0, 1, 2, -1, -2, 127, 128, -129, 0xffff, 0x10000, 0x7fffffff, 0x80000000, -0x80000000ll, 0xffffffff, 0x100000000,
    0x7fffffffffffffff, 0x8000000000000000,
};
static unsigned long long digest;

static void note(int overflows, unsigned long long result) {
    digest = (digest ^ result ^ digest >> 29) * 0x9e3779b97f4a7c15 + overflows;
}

#define TRY(operation, A, B, R) { \
    R result; \
    int overflows = __builtin_##operation##_overflow((A) a, (B) b, &result); \
    note(overflows, result); \
}
#define OPERATIONS(A, B, R) TRY(add, A, B, R) TRY(sub, A, B, R) TRY(mul, A, B, R)
#define EACH_RESULT(A, B) OPERATIONS(A, B, signed char) OPERATIONS(A, B, int) OPERATIONS(A, B, unsigned) \
    OPERATIONS(A, B, long long) OPERATIONS(A, B, unsigned long long)
#define EACH_RIGHT(A) EACH_RESULT(A, int) EACH_RESULT(A, unsigned) EACH_RESULT(A, long long) EACH_RESULT(A, unsigned long long)

static void try_all(unsigned long long a, unsigned long long b) {
    EACH_RIGHT(unsigned char) EACH_RIGHT(int) EACH_RIGHT(unsigned) EACH_RIGHT(long long) EACH_RIGHT(unsigned long long)
}

int main(void) {
    for (unsigned i = 0; i < COUNT(edges); i++)
        for (unsigned j = 0; j < COUNT(edges); j++)
            try_all(edges[i], edges[j]);
    __builtin_printf("%llx\n", digest);
}
