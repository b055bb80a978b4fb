// stdout: 3 2 1 | b a | 0 1 | r
#include <setjmp.h>
#include <stdio.h>
#include "check.h"

void never_defined(void);
static inline void never_used(void) { never_defined(); }

static int duff(int count) {
    int done = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { done++;
    case 2:      done++;
    case 1:      done++;
            } while (--rounds);
    }
    return done;
}

// Once the remainder is known to be small, neither way into the loop is left.
static int no_way_in(unsigned count) {
    int done = 0;
    unsigned rest = count & 3;
    if (rest > 7) goto first;
    if (rest > 5) goto second;
    return 9;
first:
    done++;
second:
    done++;
    if (--count) goto first;
    return done;
}

static int one_way_in(int count) {
    int done = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 63: do { done++;
    case 2:       done++;
    case 1:       done++;
             } while (--rounds);
    }
    return done;
}

static int ranges(unsigned value) {
    switch (value) {
    default: return 0;
    case 1 ... 3: return 1;
    case 0x7ffffffe ... 0x80000001: return 2;
    case -1: return 3;
    }
}

static int interpret(const char *code) {
    static const void *const absolute[] = {&&stop, &&add};
    static const int relative[] = {&&stop - &&stop, &&add - &&stop};
    int total = 0;
    goto *absolute[*code - '0'];
add:
    total++;
    goto *(&&stop + relative[*++code - '0']);
stop:
    return total;
}

static int enter_dead_code(int value) {
    if (value) goto inside;
    if (0) {
        while (0) {
inside:     return 1;
        }
    }
    return ({ __label__ again; int n = 0; again: if (++n < 5) goto again; n; });
}

static void show_number(int *number) { printf("%d ", *number); }
static void show_text(const char **text) { printf("%s", *text); }
#define ON_EXIT(name, text) const char *name __attribute__((cleanup(show_text))) = text

static int cleanups(void) {
    ON_EXIT(last, "r\n");
    {
        ON_EXIT(bar, "| ");
        int __attribute__((cleanup(show_number))) one = 1, two = 2, three = 3;
    }
    for (;;) {
        ON_EXIT(a, "a | ");
        ON_EXIT(b, "b ");
        break;
    }
    for (int round = 0;; round++) {
        int shown __attribute__((cleanup(show_number))) = round;
        if (round == 0) continue;
        goto out;
    }
out:
    return printf("| ");
}

static jmp_buf escape;
static _Noreturn void leave(int value) { longjmp(escape, value); }

int main(void) {
    if (0) never_defined();
    if (sizeof(int) == 1 && printf("no")) never_defined();
    switch (2) { case 1: never_defined(); case 2: break; }

    CHECK(duff(7) == 7 && duff(9) == 9 && interpret("1110") == 3);
    CHECK(no_way_in(6) == 9 && one_way_in(7) == 7 && one_way_in(9) == 0);
    CHECK(ranges(0) == 0 && ranges(3) == 1 && ranges(0x7fffffff) == 2 && ranges(0x80000001) == 2 && ranges(-1) == 3);
    CHECK(enter_dead_code(1) == 1 && enter_dead_code(0) == 5 && cleanups() == 2);

    volatile int rounds = 0;
    if (setjmp(escape) < 3) leave(++rounds);
    CHECK(rounds == 3);
}
