// Stores through pointers that the optimiser follows to their objects, with and without restrict.
#include <stdint.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline))
#define CHECK(condition) \
    if (!(condition)) exit(__LINE__)

int first[8];
int second[8];

static void add(int *restrict to, int *restrict from) {
    *to += *from;
}

// Each call is a scope of its own, so the two pointers may change places.
OPAQUE int fibonacci(int *a, int *b, int rounds) {
    for (int i = 0; i < rounds; i++) {
        add(a, b);
        int *other = a;
        a = b;
        b = other;
    }
    return *b;
}

OPAQUE int before_and_after(int *p, int *q, int *same_as_p) {
    int before = *same_as_p;
    add(p, q);
    return *same_as_p - before;
}

OPAQUE int *identity(int *p) {
    return p;
}

OPAQUE int through_escape(int *restrict p) {
    int *same = identity(p);
    *p = 1;
    *same = 2;
    return *p;
}

OPAQUE int through_integer(uintptr_t distance) {
    second[0] = 1;
    *(int *)((uintptr_t)first + distance) = 2;
    return second[0];
}

OPAQUE int either_array(int which, int index) {
    int *array = first;
    for (int i = 0; i < which; i++) array = array == first ? second : first;
    second[index] = 1;
    array[index] = 2;
    return second[index];
}

OPAQUE double least(double a, double b) {
    return a < b ? a : b;
}

OPAQUE float greatest(float a, float b) {
    return a < b ? b : a;
}

int main(void) {
    int a = 1;
    int b = 1;
    CHECK(fibonacci(&a, &b, 8) == 55);
    CHECK(before_and_after(&a, &b, &a) == b);
    CHECK(through_escape(&a) == 2);
    CHECK(through_integer((uintptr_t)second - (uintptr_t)first) == 2);
    CHECK(either_array(1, 3) == 2 && either_array(2, 3) == 1);

    CHECK(least(1, 2) == 1 && least(__builtin_nan(""), 2) == 2 && __builtin_signbit(least(0.0, -0.0)));
    CHECK(greatest(1, 2) == 2 && greatest(1, __builtin_nanf("")) == 1 && __builtin_signbit(greatest(-0.0f, 0.0f)));
}
