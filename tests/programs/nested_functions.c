#include <stdarg.h>
#include <stdlib.h>

#include "check.h"

struct wide { long a, b, c; };

__attribute__((noinline)) static int apply(int (*function)(int), int value) { return function(value); }

static int variables(int n, struct wide given) {
    int total = 0, table[n];
    typedef char row[n + 1];
    void add(int value) { total += value; table[value] = sizeof(row); }
    struct wide scaled(long factor) { return (struct wide){given.a * factor, given.b * factor, n}; }
    int sum(int count, ...) {
        va_list list;
        va_start(list, count);
        while (count--) add(va_arg(list, int));
        va_end(list);
        return total;
    }
    int last(int grid[][n], int rows) { return grid[rows - 1][n - 1]; }
    int old(a, b) char b; { return a + b + n; }
    int grid[2][n];
    grid[1][n - 1] = 9;
    CHECK(sum(3, 0, 1, 2) == 3 && table[2] == 4 && scaled(2).b == 10 && scaled(1).c == 3);
    CHECK(last(grid, 2) == 9 && old(1, 2) == 6);
    return total;
}

static int levels(int a) {
    auto int odd(int);
    int even(int n) { return n ? odd(n - 1) : a; }
    int odd(int n) { return n ? even(n - 1) : -a; }
    int middle(int b) {
        int inner(int c) { return a++ * 100 + b * 10 + c + even(0) - a; }
        return apply(inner, 3);
    }
    CHECK(even(4) == 1 && apply(odd, 4) == -1);
    return middle(2) + a;
}

static void sorting(void) {
    int values[] = {3, 1, 2}, direction = -1, cleaned = 0;
    int compare(const void *a, const void *b) { return direction * (*(int *) a - *(int *) b); }
    qsort(values, 3, sizeof *values, compare);
    CHECK(values[0] == 3 && values[2] == 1);
    {
        void leave(int *value) { cleaned = *value; }
        __attribute__((cleanup(leave))) int guarded = 7;
    }
    int alone(int x) { return x + 1; }
    CHECK(cleaned == 7 && apply(alone, 1) == 2);
}

/* The array must survive each jump, and the stack must not grow with them. */
static int escapes(int n) {
    __label__ again, unused;
    int count = 0, array[n];
    array[n - 1] = 5;
    int dive(int depth) {
        char room[1000];
        room[depth] = depth;
        if (room[depth] == 0) goto again;
        return apply(dive, depth - 1) + 1;
    }
again:
    if (++count < 20000) dive(3);
    return count + array[n - 1];
}

static void *buffer[5];
__attribute__((noinline)) static void jump(void) { __builtin_longjmp(buffer, 1); }

__attribute__((noinline)) static int jumps(int a, double b) {
    volatile int passes = 0;
    if (__builtin_setjmp(buffer)) passes += 10;
    if (++passes < 20) jump();
    return passes + a + (int) b;
}

int main(int count, char **arguments) {
    CHECK(variables(3, (struct wide){4, 5, 6}) == 3);
    CHECK(levels(1) == 125);
    sorting();
    CHECK(escapes(100) == 20005);
    int before = count * 3, also = count * 5;
    CHECK(jumps(100, 200) == 323 && before + also == 8 * count);
}
