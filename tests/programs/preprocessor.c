// flags: -DFROM_FLAG=3 -DBARE -DGONE -UGONE
#include "check.h"

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define JOIN(a, b) a##b
#define SELF SELF + 1
#define PING PONG
#define PONG PING
#define CALL(f) f(1)
#define TWICE(x) x x
#define LOG(format, ...) log(format, ##__VA_ARGS__)
#define NAMED(first, rest...) first(rest)
#define OPTIONAL(a, ...) a __VA_OPT__(: __VA_ARGS__)
#define EMPTY
#define HEADER <stddef.h>
#include HEADER

#if FROM_FLAG != 3 || BARE != 1 || defined GONE || !defined(EMPTY) || UNKNOWN
#error flags
#elif -1 < 0u || (2 || 1 / 0) != 1 || 'a' != 97 || 0x7fffffffffffffff + 0 < 0 || (1 ? -1 : 0u) < 0
#error arithmetic
#elif !__has_include(<stdio.h>) || __has_include("absent.h") || !__has_attribute(packed) || !__has_builtin(__builtin_clz)
#error operators
#endif

#if 0
#nonsense isn't read
#if 1 / 0
#endif
#endif

#define SAVED 1
#pragma push_macro("SAVED")
#undef SAVED
#pragma pop_macro("SAVED")

int main(void) <%
    int $dollar = 1, spli\
ced<:1:> = {2};
    CHECK($dollar + spliced[0] + SAVED == 4);
    CHECK(SAME_TEXT(TEXT(  a   "b\n"  '\''  ), "a \"b\\n\" '\\''"));
    CHECK(SAME_TEXT(EXPANDED(SELF PING PONG), "SELF + 1 PING PONG"));
    CHECK(SAME_TEXT(EXPANDED(JOIN(<, <=) JOIN(, x) JOIN(1, e) JOIN(,)), "<<= x 1e"));
    CHECK(SAME_TEXT(EXPANDED(CALL(TWICE) CALL(CALL) TWICE), "1 1 CALL(1) TWICE"));
    CHECK(SAME_TEXT(EXPANDED(LOG(a) LOG(a,b) NAMED(f,1,2)), "log(a) log(a,b) f(1,2)"));
    CHECK(SAME_TEXT(EXPANDED(OPTIONAL(a,b)), "a : b"));
    CHECK(__COUNTER__ + 1 == __COUNTER__);
#define QUOTED(...) #__VA_OPT__(a __VA_ARGS__)
#define GAPS(a, b) TEXT(x a+b [a##b] (a##y))
    CHECK(SAME_TEXT(QUOTED(), "") && SAME_TEXT(QUOTED(JOIN(1, 2), "3"), "a 12, \"3\""));
    CHECK(SAME_TEXT(GAPS(,), "x + [] (y)") && SAME_TEXT(EXPANDED(JOIN(<, :)), "<:"));
    CHECK(sizeof __TIMESTAMP__ == 25 && __TIMESTAMP__[13] == ':');
#line 500 "elsewhere.c"
    CHECK(__LINE__ == 500 && SAME_TEXT(__FILE__, "elsewhere.c") && SAME_TEXT(__func__, "main"));
%>
