// Jumps past so many cleanups and variable-length arrays that they share the code that runs them.
#include <stdlib.h>
#include <string.h>

static char trace[256];
static int length;

static void note(char *name) {
    volatile char scratch[64];
    for (int i = 0; i < 64; i++) scratch[i] = 0x55;
    trace[length++] = *name;
    *name = 0;
}

static void expect(int holds, const char *order) {
    trace[length] = 0;
    if (!holds || strcmp(trace, order)) abort();
    length = 0;
}

#define GUARD(name) char name __attribute__((cleanup(note))) = #name[0]
#define FIVE(a, b, c, d, e) GUARD(a); GUARD(b); GUARD(c); GUARD(d); GUARD(e)

static signed char narrow(int way) {
    FIVE(a, b, c, d, e);
    if (way == 0) return -e;
    GUARD(f);
    if (way == 1) return f;
    GUARD(g);
    return -1;
}

struct big { long cells[6]; };

static struct big aggregate(int way) {
    FIVE(a, b, c, d, e);
    if (way) {
        struct big inner = {{1, 2, 3, 4, 5, e}};
        return inner;
    }
    return (struct big) {{6, 5, 4, 3, 2, a}};
}

static long double real(int way) {
    FIVE(a, b, c, d, e);
    if (way) return 1.5L;
    return -a;
}

static int jumps(int way) {
    int rounds = 0;
    GUARD(a);
again:;
    {
        GUARD(b);
        for (int i = 0; i < 2; i++) {
            FIVE(c, d, e, f, g);
            rounds++;
            switch (way) {
            case 0: continue;
            case 1: goto middle;
            case 2: goto end;
            case 3: return 30;
            case 4: if (rounds == 1) goto again;
            }
            if (way == 5) break;
        }
        rounds += 100;
    middle:
        rounds += 10;
    }
end:
    return rounds;
}

static int in_expression(int way) {
    int sum = way + ({
        FIVE(a, b, c, d, e);
        if (way == 1) goto out;
        if (way == 2) return 20;
        7;
    });
    return sum;
out:
    return 10;
}

static int loop_of_expression(int sum) {
    for (;;) sum += ({ FIVE(a, b, c, d, e); if (sum > 1) break; 1; });
    return sum;
}

static int outer_labels(int way) {
    GUARD(a);
    {
        GUARD(b);
        {
            FIVE(c, d, e, f, g);
            GUARD(h);
            if (way == 0) goto third;
            if (way == 1) goto second;
            if (way == 2) goto first;
            if (way == 3) return 40;
            GUARD(i);
            if (way == 4) goto inside;
            way += 1000;
        }
    first:
        way += 100;
    second:
        way += 10;
    }
third:
    return way;
inside:
    return 50;
}

// Unless each `continue` frees the arrays, the stack overflows.
static int arrays(int size) {
    int sum = 0;
    for (int i = 0; i < 100000; i++) {
        volatile char a[size], b[size], c[size], d[size], e[size], f[size];
        a[0] = b[0] = c[0] = d[0] = e[0] = f[size - 1] = 1;
        sum += a[0];
        if (i < 99990) continue;
        if (i == 99995) break;
    }
    return sum;
}

int main(void) {
    expect(narrow(0) == -'e', "edcba");
    expect(narrow(1) == 'f', "fedcba");
    expect(narrow(2) == -1, "gfedcba");
    struct big first = aggregate(1);
    expect(first.cells[0] == 1 && first.cells[5] == 'e', "edcba");
    struct big second = aggregate(0);
    expect(second.cells[0] == 6 && second.cells[5] == 'a', "edcba");
    expect(real(1) == 1.5L, "edcba");
    expect(real(0) == -'a', "edcba");
    expect(jumps(0) == 112, "gfedcgfedcba");
    expect(jumps(1) == 11, "gfedcba");
    expect(jumps(2) == 1, "gfedcba");
    expect(jumps(3) == 30, "gfedcba");
    expect(jumps(4) == 113, "gfedcbgfedcgfedcba");
    expect(jumps(5) == 111, "gfedcba");
    expect(in_expression(0) == 7, "edcba");
    expect(in_expression(1) == 10, "edcba");
    expect(in_expression(2) == 20, "edcba");
    expect(loop_of_expression(1) == 2, "edcbaedcba");
    expect(outer_labels(0) == 0, "hgfedcba");
    expect(outer_labels(1) == 11, "hgfedcba");
    expect(outer_labels(2) == 112, "hgfedcba");
    expect(outer_labels(3) == 40, "hgfedcba");
    expect(outer_labels(4) == 50, "ihgfedcba");
    expect(outer_labels(5) == 1115, "ihgfedcba");
    expect(arrays(1000) == 99996, "");
    return 0;
}
