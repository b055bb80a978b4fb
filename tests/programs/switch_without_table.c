// The search for a case leaves out the comparisons that earlier ones have decided.
// flags: -fno-jump-tables
#include <limits.h>

#define CASES(X) \
    X(LLONG_MIN, LLONG_MIN) X(LLONG_MIN + 1, LLONG_MIN + 2) X(-3, -3) X(-2, -2) X(-1, -1) X(0, 0) X(1, 4) X(5, 5) \
    X(7, 7) X(8, 8) X(9, 9) X(10, 12) X(14, 14) X(15, 15) X(LLONG_MAX - 2, LLONG_MAX - 1) X(LLONG_MAX, LLONG_MAX)

static volatile long long seen;

static int by_switch(long long value) {
    switch (value) {
#define CASE(low, high) case low ... high: seen = low; return 1;
        CASES(CASE)
    }
    return 0;
}

static int agrees(long long value) {
    int is_found = by_switch(value);
#define TEST(low, high) if (value >= low && value <= high) return is_found && seen == low;
    CASES(TEST)
    return !is_found;
}

int main(void) {
    for (int step = 0; step < 24; step++)
        if (!agrees(LLONG_MIN + step) || !agrees(step - 6) || !agrees(LLONG_MAX - step)) return 1;
    return 0;
}
