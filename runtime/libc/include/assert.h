/* Diagnostics (C17 7.2). Each inclusion looks at NDEBUG anew. */

#include <features.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif

#if __STDC_VERSION__ >= 201112L && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif

__TC_NORETURN void __assert_fail(const char *, const char *, unsigned, const char *);
