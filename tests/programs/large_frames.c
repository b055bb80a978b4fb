/* Frames, offsets, blocks and jumps beyond the reach of short instructions. */
#include <stdarg.h>

#include "check.h"

struct big { long words[700]; char tail[3]; };
struct odd { char bytes[301]; };
struct __attribute__((aligned(8192))) page { int first; };

static struct big make(int seed) {
    struct big made = {0};
    made.words[0] = seed, made.words[699] = seed + 1, made.tail[2] = seed + 2;
    return made;
}

/* The arguments after the struct are far from both ends of the frame. */
__attribute__((noinline)) static double sum(struct big big, int count, ...) {
    volatile double padding[40000];
    va_list list;
    padding[0] = big.words[0] + big.words[350], padding[39999] = big.words[699] + big.tail[2];
    for (va_start(list, count); count--;) padding[0] += va_arg(list, double);
    return padding[0] + padding[39999];
}

__attribute__((noinline)) static long leaf(int index, double scale) {
    volatile long far[1000];
    volatile double farther[1000];
    far[index] = 5, far[999] = 6, farther[0] = scale, farther[999] = scale;
    return far[index] + far[999] + farther[0] * farther[999];
}

__attribute__((noinline)) static int grown(int length, struct odd *odd) {
    struct page page = {7};
    struct odd copies[length];
    copies[length - 1] = *odd;
    *odd = (struct odd){0};
    CHECK((unsigned long)&page % 8192 == 0 && sum(make(1), 1, 0.5) == 6.5);
    return copies[length - 1].bytes[300] + page.first;
}

#ifdef __tc__
/* gcc takes each line of a template for one instruction, and so cannot do this on RISC-V. */
__attribute__((noinline)) static int spans(int skips) {
    int total = 0;
again:
    if (skips) goto over;
    __asm__ volatile(".skip 1100000");
over:
    CHECK(skips);
    if (++total < 3) goto again;
    return total;
}
#endif

int main(void) {
    static struct odd odd = {.bytes[300] = 30};
    CHECK(sum(make(10), 10, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0) == 88);
    CHECK(leaf(3, 2) == 15 && grown(9, &odd) == 37 && odd.bytes[300] == 0);
#ifdef __tc__
    CHECK(spans(1) == 3);
#endif
    return 0;
}
