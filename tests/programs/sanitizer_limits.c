// flags: -fsanitize=undefined -fno-sanitize-recover=all
// peer: none, since gcc's reports go to its own library
/* Each check of arithmetic fails exactly where C17 6.5.5 to 6.5.7 leave the result undefined, and gives the operands. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNCHECKED __attribute__((no_sanitize("undefined")))

static char report[300];

/* Replaces the runtime's. It returns, so that each fault can be seen. */
void __tc_undefined_behavior(char *message, int is_fatal) { snprintf(report, sizeof report, "%s", message); }

#ifdef __SIZEOF_INT128__
typedef __int128 widest;
typedef unsigned __int128 unsigned_widest;
#else
typedef long long widest;
typedef unsigned long long unsigned_widest;
#endif

UNCHECKED static char *decimal(widest value, char *end) {
    unsigned_widest rest = value < 0 ? -(unsigned_widest)value : value;
    *--end = 0;
    do
        *--end = '0' + rest % 10;
    while (rest /= 10);
    if (value < 0)
        *--end = '-';
    return end;
}

UNCHECKED static void expect(int is_undefined, widest left, const char *operator, widest right) {
    char first[50], second[50], operation[120];
    snprintf(operation, sizeof operation, "%s %s %s", decimal(left, first + 50), operator, decimal(right, second + 50));
    if (is_undefined ? !strstr(report, operation) : report[0]) {
        printf("%s: '%s'\n", operation, report);
        exit(1);
    }
    report[0] = 0;
}

/* The limits are compared by division, so that nothing here can overflow. */
UNCHECKED static int product_overflows(widest a, widest b, widest most) {
    widest least = -most - 1;
    if (a == 0 || b == 0)
        return 0;
    if (a > 0)
        return b > 0 ? a > most / b : b < least / a;
    return b > 0 ? a < least / b : a < most / b;
}

#define TEST(name, T)                                                                                                  \
    static void name(void) {                                                                                           \
        const int width = 8 * sizeof(T);                                                                               \
        const T most = (((T)1 << (width - 2)) - 1) * 2 + 1;                                                            \
        const T least = -most - 1;                                                                                     \
        const T root = (T)1 << (width / 2);                                                                            \
        const T values[] = {least, least + 1, least / 2, -root, -root / 2, -2, -1, 0, 1, 2, 3,                         \
                            root / 2, root - 1, root, most / 3, most / 2, most / 2 + 1, most - 1, most};               \
        const int count = sizeof values / sizeof *values;                                                              \
        volatile T sink;                                                                                               \
        for (int i = 0; i < count; i++) {                                                                              \
            T a = values[i];                                                                                           \
            for (int j = 0; j < count; j++) {                                                                          \
                T b = values[j];                                                                                       \
                sink = a + b;                                                                                          \
                expect(b > 0 ? a > most - b : a < least - b, a, "+", b);                                               \
                sink = a - b;                                                                                          \
                expect(b < 0 ? a > most + b : a < least + b, a, "-", b);                                               \
                sink = a * b;                                                                                          \
                expect(product_overflows(a, b, most), a, "*", b);                                                      \
                if (b != 0 && !(a == least && b == -1)) {                                                              \
                    sink = a / b + a % b * 0;                                                                          \
                    expect(0, a, "/", b);                                                                              \
                }                                                                                                      \
            }                                                                                                          \
            for (long long by = 0; by < width; by++) {                                                                 \
                sink = a << by;                                                                                        \
                expect(a < 0 || a > most >> by, a, "<<", by);                                                          \
            }                                                                                                          \
        }                                                                                                              \
    }

TEST(test_int, int)
TEST(test_long_long, long long)
TEST(test_widest, widest)

int main(void) {
    test_int();
    test_long_long();
    test_widest();

    /* A count that the program itself has cut to size is in range. */
    volatile long long wide = 1LL << 32 | 3;
    expect(0, 1 << (int)wide, "<<", 3);
    return 0;
}
