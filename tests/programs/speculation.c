// A loop does nothing early, or in passing, that the program can tell from not doing it.
#include <fenv.h>
#include <stdint.h>
#include <sys/mman.h>

#define CHECK(condition) ((condition) ? (void) 0 : __builtin_trap())
#define OPAQUE __attribute__((noinline))

int marks[64], results[64];
volatile int zero;

OPAQUE void compare_in_no_round(float x, float y, int count) {
    for (int i = 0; i < count; i++) results[i] = marks[i] == 12345 ? (x < y) + marks[i] : 0;
}

OPAQUE void leave_before_comparing(float x, float y, int count) {
    for (int i = 0; i < count; i++) {
        if (marks[i] != 12345) break;
        if (x < y) results[i] = 1;
        else marks[i + 1] = 3;
    }
}

// The odd elements start a page, and what lies just before them cannot be read.
#define GAP (2 * 65536 / sizeof(int) - 1001)

OPAQUE int sum_across_gap(const int *cells, long count) {
    int sum = 0;
    for (long i = 0; i < count; i++) sum += cells[2 * i] * cells[2 * i + 1] + cells[2 * i + GAP];
    return sum;
}

// Each step goes through an integer, and so may lead from one object to another.
OPAQUE int step_between_objects(int count) {
    int first[4] = {0}, second[4] = {0};
    uintptr_t distance = (uintptr_t) second - (uintptr_t) first - sizeof(int);
    int *next = first, *last;
    do {
        last = next;
        next = (int *) ((uintptr_t) next + distance) + 1;
    } while (--count);
    second[0] = 7;
    *last = 9;
    return second[0];
}

int main(void) {
    float nan = __builtin_nanf("");
    feclearexcept(FE_ALL_EXCEPT);
    compare_in_no_round(nan, zero, 32 + zero);
    leave_before_comparing(nan, zero, 32 + zero);
    CHECK(!fetestexcept(FE_INVALID));

    char *pages = mmap(0, 3 * 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + 65536, 65536, PROT_NONE) == 0);
    int *odd = (int *) (pages + 2 * 65536);
    odd[0] = 5;
    CHECK(sum_across_gap(odd - GAP, 64 + zero) == 5);

    CHECK(step_between_objects(2 + zero) == 9);
    return 0;
}
