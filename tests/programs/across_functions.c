// What the optimiser infers of callees, statics and recursion must not change what a program does.
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))
#define NOINLINE __attribute__((noinline))

static volatile int opaque = 1;

// Statics that no pointer from elsewhere reaches.
static int counter, table[4] = {1, 2, 3, 4}, other[4], never_written = 9;
static NOINLINE void bump(void) { counter++; }
static NOINLINE void bump_indirectly(void) { bump(); }
static NOINLINE void poke(int *place) { *place = 5; }
static NOINLINE void set_either(int which) { (which ? table : other)[opaque] = 7; }
static int compare(const void *a, const void *b) { return counter++, *(const int *)a - *(const int *)b; }

static void statics(void) {
    int local[2] = {2, 1};
    counter = 1;
    bump_indirectly();
    poke(local);
    CHECK(counter == 2 && local[0] == 5);
    qsort(local, 2, sizeof *local, compare);
    CHECK(counter > 2);
    table[1] = 0;
    set_either(opaque);
    CHECK(table[1] == 7 && other[1] == 0 && never_written == 9);
}

// Calls that only read.
struct wide { long parts[5]; };
static NOINLINE long last_part(struct wide wide) { return wide.parts[4]; }
static NOINLINE int peek(const int *place) { return *place; }
static jmp_buf escape;
static NOINLINE void leave(void) { longjmp(escape, 1); }

static void readers(void) {
    struct wide wide = {{0, 0, 0, 0, 1}};
    long before = last_part(wide);
    wide.parts[4] = 2;
    CHECK(before + last_part(wide) == 3);
    int number = 1, first = peek(&number);
    number = 2;
    CHECK(first + peek(&number) == 3);
    char text[4] = "abc";
    size_t length = strlen(text);
    text[opaque] = 0;
    CHECK(length + strlen(text) == 4);
    char word[8] = "abcdefg";
    int rounds = 0;
    for (size_t i = 0; i < strlen(word); i++) word[6 - i] = 0, rounds++;
    CHECK(rounds == 4);
    const int *nowhere = opaque ? 0 : &number;
    for (int i = opaque; i < 1; i++) rounds += peek(nowhere);
    CHECK(rounds == 4);
}

static NOINLINE void jumps(void) {
    if (!setjmp(escape)) {
        counter = 40;
        leave();
        counter = 41;
    }
    CHECK(counter == 40);
}

// Arguments that are constant or unused.
static NOINLINE int scale(signed char by, int unused, int x) { return by * x; }
static NOINLINE int pass_on(int by, int x) { return scale(by, x, x); }
static NOINLINE int swap_down(int a, int b, int n) { return n ? 2 * swap_down(b, a, n - 1) + 1 : a; }
static NOINLINE double ignored(int *place) { return ++*place * 0.5; }

static void arguments(void) {
    int calls = 0;
    CHECK(pass_on(0x1fe, opaque) == -2 && pass_on(0x1fe, 3) == -6);
    CHECK(swap_down(10, 20, opaque) == 41);
    for (int round = 0; round < 20; round++) ignored(&calls);
    CHECK(calls == 20 && opaque * 0.5 == 0.5);
}

// Recursion.
static unsigned factorial(unsigned n) { return n ? n * factorial(n - 1) : 1; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }
static int mixed(int n) { return !n ? 1 : n & 1 ? 3 + mixed(n - 1) : 2 * mixed(n - 1); }
static int alternate(int n) { return n ? n - alternate(n - 1) : 0; }
static int wraps(unsigned char n, int steps) { return n ? wraps(n + 64, steps + 1) : steps; }
static int chain(int n, const int *outer) { int own = n; return n ? chain(n - 1, &own) : *outer - own; }
static int late_read(int n) {
    if (!n) return counter = 100, 0;
    int inner = late_read(n - 1);
    return inner + counter;
}
// Its loop starts at the entry, whose block then holds nothing but the prologue.
static NOINLINE long restarts(int n, long a) {
    long kept = a * 3 + n, other = a * 5;
    if (n <= 0) return kept;
    return n & 1 ? (restarts(n - 1, 1) + kept) ^ other : restarts(n - 1, 2);
}
static void swap_stores(int *restrict a, int *restrict b, int n) {
    *a += *b;
    if (n) swap_stores(b, a, n - 1);
}

static void recursion(void) {
    CHECK(factorial(9 + opaque) == 3628800);
    CHECK(fibonacci(19 + opaque) == 6765);
    CHECK(ackermann(1 + opaque, 3) == 9);
    CHECK(mixed(3 + opaque) == 22);
    CHECK(alternate(4 + opaque) == 3);
    CHECK(wraps(64 * opaque, 0) == 3);
    CHECK(chain(2 + opaque, 0) == 1);
    counter = 0;
    CHECK(late_read(2 + opaque) == 300);
    CHECK(restarts(2 * opaque, opaque) == 0);
    int a = 1, b = 1;
    swap_stores(&a, &b, 4 + opaque);
    CHECK(a == 13 && b == 21);
}

int main(void) {
    statics();
    readers();
    jumps();
    arguments();
    recursion();
}
