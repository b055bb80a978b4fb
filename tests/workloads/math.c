/* Prints the nanoseconds that a call of each math function takes. Build it with -O2 -fno-builtin. */
#include <math.h>
#include <stdio.h>
#include <time.h>

static double arguments[1024];
static volatile double sink;

#define MEASURE(count, call)                                           \
    do {                                                               \
        double best = INFINITY;                                        \
        for (int round = 0; round < 15; round++) {                     \
            clock_t start = clock();                                   \
            for (int index = 0; index < count; index++) {              \
                double x = arguments[index % 1024];                    \
                sink = call;                                           \
            }                                                          \
            best = fmin(best, (clock() - start) * 1e9 / CLOCKS_PER_SEC / count); \
        }                                                              \
        printf("%-16s %8.1f\n", #call, best);                          \
    } while (0)

int main(void) {
    for (unsigned index = 0, state = 1; index < 1024; index++, state = state * 1103515245 + 12345)
        arguments[index] = 0.01 + state * (20 / 0x1p32);
    MEASURE(200000, sqrt(x));
    MEASURE(200000, floor(x));
    MEASURE(200000, fmod(x, 0.037));
    MEASURE(200000, exp(x));
    MEASURE(200000, log(x));
    MEASURE(200000, pow(x, 1.7));
    MEASURE(200000, sin(x));
    MEASURE(200000, cos(x));
    MEASURE(50000, atan2(x, 3));
    MEASURE(50000, sinf(x));
    MEASURE(2000, expl(x));
    MEASURE(200, j0(x));
}
