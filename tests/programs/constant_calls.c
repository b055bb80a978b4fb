// What gcc takes for constants beyond C's rules, and the tests that kernels need to see folded.
#include <math.h>
#include <string.h>

#include "check.h"

static const double root = sqrt(4.0), size = __builtin_fabs(-1.0), pi = 4 * atan(1), thousand = pow(10, 3);
static const float tone = powf(2, 1 / 12.0f);
static const long double third = cbrtl(27), whole = floorl(-2.5L);
static const long double wide_pi = acosl(-1), ln_2 = logl(expl(0) + 1);
static const long nearest = lround(2.5);
static const char *const rest = strchr("key=value", '=');
static const int order = strcmp("a", "b");

int table[2];
_Static_assert((_Bool)table, "it has an address");
_Static_assert(__builtin_strlen("four") == 4 && __builtin_memcmp("ab", "ac", 2) < 0, "literals are known");

void not_folded(void) __attribute__((error("not folded")));
#define FOLDS(...) ((__VA_ARGS__) ? (void)0 : not_folded())

struct link { struct link *next, **back; };
struct item { struct item *next, **back; int value; };

static void members(struct item *item) {
    FOLDS((char *)&item->back == (char *)&((struct link *)item)->back);
    FOLDS((void *)&item->back != (void *)&item->next);
}

#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
static const struct { int size; char name[8]; } rows[] = {{4, "four"}, {5, "five"}};
INLINE int is_known(const unsigned long *word) { return __builtin_constant_p(*word); }
INLINE int is_known_row(int index) { return __builtin_constant_p(rows[index].size); }

static void after_inlining(void) {
    unsigned long bits = 5;
    FOLDS(is_known(&bits) && is_known_row(1) && __builtin_constant_p("text"[1]));
    FOLDS((void *)&bits != (void *)table && (void *)&table[1] != (void *)rows && ((unsigned long)&table[1] & 3) == 0);
}
#endif

// The operand is never read, and the later read must not be moved up to it.
__attribute__((noinline)) static int guarded(const int *pointer) {
    if (__builtin_constant_p(*pointer))
        return -1;
    return pointer ? *pointer : 0;
}

int main(void) {
    CHECK(root == 2 && size == 1 && pi == (double)M_PI && thousand == 1000 && tone == 0x1.0f38fap+0f);
    CHECK(whole == -3 && third == 3 && nearest == 3 && SAME_TEXT(rest, "=value") && order < 0);
    CHECK(wide_pi == 3.14159265358979323846264338327950288L && ln_2 == 0.693147180559945309417232121458176568L);
    members(0);
    int *volatile null = 0;
    CHECK(guarded(null) == 0);
#ifdef __OPTIMIZE__
    after_inlining();
#endif
}
