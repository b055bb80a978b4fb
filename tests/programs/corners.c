// Rules of the language that few programs meet.
#include <fenv.h>
#include <math.h>

#include "check.h"

#define SHOW(...) #__VA_ARGS__
#define EXPANDED(...) SHOW(__VA_ARGS__)
#define LEFT(empty, ...) __VA_OPT__(one empty)##two
#define RIGHT(empty, ...) one##__VA_OPT__(empty two)
#define BOTH(empty, ...) one##__VA_OPT__(empty##empty)##two
#define JOINED(empty, ...) zero##__VA_OPT__(empty##one two##empty)##three

#define EARLY risky
#define risky 1
#undef risky
#pragma GCC poison risky

extern unsigned bad_size;
void never_defined(void);

static int command(unsigned code) {
    switch (code) {
    case 1:
        return ({
            switch (sizeof code) case 4: code++;
            code;
        });
    case sizeof(int) < 256 ? sizeof(int) : bad_size:
        if (0) never_defined();
        return 7;
    }
    return 0;
}

static int too_big(long long a, long long b) {
    struct {
        long long wide : 63;
        unsigned narrow : 3;
    } sample = {0};
    return __builtin_mul_overflow_p(a, b, sample.wide) + 2 * __builtin_add_overflow_p(a, b, sample.narrow);
}

struct pair {
    char tag;
    int value;
} [[gnu::packed]] pair;

volatile double not_a_number = NAN;

int main(int n, char **arguments) {
    CHECK(SAME_TEXT(EXPANDED(LEFT(, x)), "one two") && SAME_TEXT(EXPANDED(RIGHT(, x)), "one two"));
    CHECK(SAME_TEXT(EXPANDED(BOTH(, x)), "onetwo") && SAME_TEXT(EXPANDED(JOINED(, x)), "zeroone twothree"));
    int EARLY = 1;

    CHECK(command(1) == 2 && command(4) == 7);
    CHECK(too_big(3, 4) == 0 && too_big(4, 4) == 2 && too_big(1LL << 31, 1LL << 31) == 3);
    CHECK(too_big(-(1LL << 31), 1LL << 31) == 0);
    CHECK(sizeof pair == 8);
    _Static_assert(&pair && (_Bool) command && (_Bool) &n && &pair.value != (void *) &pair, "addresses are known");

    CHECK(HAS_TYPE(n ? "text" : (void *) 0, char *) && HAS_TYPE(n ? "text" : (void *) (void *) 0, void *));
    CHECK(HAS_TYPE(n ? "text" : (1 ? (void *) 0 : (void *) 0), void *));
    CHECK(!__builtin_types_compatible_p(int[4][n], int[2][n]) && __builtin_types_compatible_p(int[4][n], int[n][2]));

    int value = 1, seen = 5;
    CHECK(!__atomic_compare_exchange_n(&value, (void *) &seen, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && seen == 1);
    CHECK(__sync_fetch_and_add(&value, 1, seen) == 1 && __sync_bool_compare_and_swap(&value, 2, 3, seen, value));

    feclearexcept(FE_ALL_EXCEPT);
    not_a_number = sqrt(not_a_number);
    CHECK(!fetestexcept(FE_INVALID));
}
