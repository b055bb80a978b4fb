// What must hold however much the optimiser has learned.
#include <setjmp.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void) 0 : __builtin_trap())
#define OPAQUE __attribute__((noinline))

static inline __attribute__((always_inline)) int is_known(int value) { return __builtin_constant_p(value); }
void never_called(void) __attribute__((error("a dead call was kept")));

static inline __attribute__((always_inline)) int checked_half(int even) {
    if (__builtin_constant_p(even) && even % 2) never_called();
    return even / 2;
}

OPAQUE static int through_aliases(int *a, int *b, float *c) {
    *a = 1;
    *b = 2;
    *c = 0;
    return *a;
}

OPAQUE static void accumulate(int *sum, const int *values, int count) {
    for (int i = 0; i < count; i++) *sum += values[i];
}

// The load must not move in front of the loop, which never runs with a null pointer.
OPAQUE static int repeat(const int *value, int count) {
    int sum = 0;
    while (count-- > 0) sum += *value / (count + 1);
    return sum;
}

OPAQUE static long sum_down(const signed char *values, int first, unsigned last) {
    long sum = 0;
    for (int i = first; i >= -2; i--) sum = sum * 3 + values[i];
    for (unsigned i = last; i > 0xfffffffdu; i--) sum += i;
    return sum;
}

OPAQUE static unsigned rotate(unsigned value, unsigned count) {
    return (value << (count & 31) | value >> (-count & 31)) + (value << (count & 31) ^ value >> (-count & 31));
}

OPAQUE static int swap_in_loop(int a, int b, int rounds) {
    while (rounds--) {
        int old = a;
        a = b, b = old;
    }
    return a * 10 + b;
}

OPAQUE static int on_stack(int a, int b, int c, int d, int e, int f, int g, int h, signed char i, int j) {
    for (; j > 0; j--) h += swap_in_loop(a, b, j) + c * d + e * f + g + i;
    return h + j;
}

OPAQUE static int shift_text(char *text) {
    memmove(text + 1, text, 7);
    memset(text + 8, 'x', 3);
    return !memcmp(text, "aabcdefgxxx", 11) + 2 * !memcmp(text, "aabcdefgxxy", 11);
}

OPAQUE static unsigned high_word(double value) {
    union { double whole; unsigned words[2]; } parts = {value};
    return parts.words[1];
}

OPAQUE static int orders(int a, int b) {
#ifdef __OPTIMIZE__
    if ((a < b && a > b) || 0 << a != 0 || -1 >> b != -1) never_called();
#endif
    return (a < b && (unsigned) a > (unsigned) b) + 2 * (a <= b && a >= b);
}

static jmp_buf buffer;
OPAQUE static void leave(void) { longjmp(buffer, 1); }

OPAQUE static int twice(int kept) {
    volatile int changed = 1;
    if (setjmp(buffer)) return kept + changed;
    changed = 2;
    leave();
    return 0;
}

int main(int count, char **words) {
    int cell, values[] = {1, 2, 3};
    CHECK(!is_known(count) && checked_half(8) == 4);
    CHECK(through_aliases(&cell, &cell, &(float) {1}) == 2);
    CHECK(orders(2, 2) == 2 && orders(1, 2) == 0);
    accumulate(&values[1], values, 3);
    CHECK(values[1] == 9 && repeat(0, count - 1) == 0);
    CHECK(sum_down((signed char[]) {1, -2, 3, 4} + 2, 1, -1) == (long) (130 + 0xffffffffUL + 0xfffffffeUL));
    CHECK(rotate(0x80000001, 1) == 6 && rotate(5, 0) == 5);
    CHECK(swap_in_loop(1, 2, 3) == 21 && on_stack(1, 2, 3, 4, 5, 6, 7, 8, -9, 2) == 121);
    CHECK(shift_text((char[12]) {"abcdefgh"}) == 1 && high_word(-2) == 0xc0000000 && twice(40) == 42);
    return words == 0;
}
