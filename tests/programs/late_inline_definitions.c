// An optimised call reaches an inline definition that comes after it, since there may be no external one.
#include "check.h"

#define ONLY_INLINE extern inline __attribute__((gnu_inline))

int inner(int x);
ONLY_INLINE int outer(int x) { return inner(x) + 1; }
#ifdef __OPTIMIZE__
static int plain(int x) { return inner(x) + 2; }
#endif
ONLY_INLINE int inner(int x) { return x * 10; }

// A builtin still means the library's function.
ONLY_INLINE __SIZE_TYPE__ strspn(const char *text, const char *set) { return __builtin_strspn(text, set) + 100; }

int main(int count, char **arguments) {
#ifdef __OPTIMIZE__
    CHECK(outer(count) == 11);
    CHECK(plain(count) == 12);
#endif
    CHECK(__builtin_strspn(arguments[0], "#!") == 0);
}
