// A store is seen by later loads, however its address is spelled, and a load runs only where the program has it.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/time.h>

#include "check.h"

#define OPAQUE __attribute__((noinline))

// Each address is that of `b[3]`, for an `n` of 4.
#define SPELLING(name, address) \
    OPAQUE static int name(long n) { \
        char b[8], *end = b + 7; \
        long minus_one = -1, one = 1, zero = 0; \
        b[3] = 1; \
        *(char *) (address) = 2; \
        return b[3]; \
    }

SPELLING(negated, &end[-n])
SPELLING(subtracted, end - n)
SPELLING(from_zero, end + (zero - n))
SPELLING(multiplied, end + n * minus_one)
SPELLING(commuted, -n + end)
SPELLING(twice, end + -n + -n + n)
SPELLING(as_integer, -n + (uintptr_t) end * one)
SPELLING(cancelled, (uintptr_t) (b + 3) + n - n)
SPELLING(complemented, end + ~n + 1)

static sigjmp_buf escape;
static volatile int ticks;

static void leave(int number) {
    siglongjmp(escape, number);
}

// With a null pointer, the inner loop never ends and the load never runs.
OPAQUE static void serve(const int *value, int *restrict out) {
    for (;;) {
        while (!value) (void) ticks;
        int sum = *value;
        __asm__("" : "+r"(sum));
        if (sum == ticks) break;
    }
    *out = 1;
}

// The bits of `whole` are those of a signalling NaN, which the x87 would change.
union number {
    double real;
    uint64_t whole;
};

OPAQUE static double forward(union number *to, const union number *from, int is_real) {
    union number copy = *from;
    double result = is_real ? copy.real : 0;
    *to = copy;
    return result;
}

OPAQUE static uint32_t both_ways(const void *place, float *real) {
    *real = *(const float *) place + 0 * (float) ticks;
    float again = *(const float *) place;
    uint32_t bits;
    memcpy(&bits, place, sizeof bits);
    return again == 1 ? 0 : bits;
}

int main(void) {
    int (*spellings[])(long) = {negated, subtracted, from_zero, multiplied, commuted, twice, as_integer, cancelled, complemented};
    for (unsigned i = 0; i < COUNT(spellings); i++) CHECK(spellings[i](4) == 2);

    signal(SIGALRM, leave);
    int out = 0;
    if (!sigsetjmp(escape, 1)) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, 0);
        serve(0, &out);
    }

    union number from = {.whole = 0x7ff0000000000001}, to;
    forward(&to, &from, 0);
    CHECK(to.whole == from.whole);
    uint32_t signalling = 0x7f800001;
    float real;
    CHECK(both_ways(&signalling, &real) == signalling);
}
