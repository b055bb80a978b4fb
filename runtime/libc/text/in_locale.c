/* The functions that take a locale. Locales differ only in their encoding, on which none of these depends. */

#include "libc.h"
#include <ctype.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#define UNARY(Result, name, Argument) \
    Result name##_l(Argument argument, locale_t locale) { return name(argument); }
#define BINARY(Result, name, First, Second) \
    Result name##_l(First a, Second b, locale_t locale) { return name(a, b); }
#define TERNARY(Result, name, First, Second) \
    Result name##_l(First a, Second b, size_t size, locale_t locale) { return name(a, b, size); }
#define CLASS(name) UNARY(int, is##name, int) UNARY(int, isw##name, wint_t)

CLASS(alnum)
CLASS(alpha)
CLASS(blank)
CLASS(cntrl)
CLASS(digit)
CLASS(graph)
CLASS(lower)
CLASS(print)
CLASS(punct)
CLASS(space)
CLASS(upper)
CLASS(xdigit)
UNARY(int, tolower, int)
UNARY(int, toupper, int)
UNARY(wint_t, towlower, wint_t)
UNARY(wint_t, towupper, wint_t)
UNARY(wctype_t, wctype, const char *)
UNARY(wctrans_t, wctrans, const char *)
UNARY(char *, strerror, int)
BINARY(int, iswctype, wint_t, wctype_t)
BINARY(wint_t, towctrans, wint_t, wctrans_t)
BINARY(int, strcoll, const char *, const char *)
BINARY(int, strcasecmp, const char *, const char *)
BINARY(int, wcscoll, const wchar_t *, const wchar_t *)
BINARY(int, wcscasecmp, const wchar_t *, const wchar_t *)
BINARY(float, strtof, const char *, char **)
BINARY(double, strtod, const char *, char **)
BINARY(long double, strtold, const char *, char **)
TERNARY(int, strncasecmp, const char *, const char *)
TERNARY(int, wcsncasecmp, const wchar_t *, const wchar_t *)
TERNARY(size_t, strxfrm, char *, const char *)
TERNARY(size_t, wcsxfrm, wchar_t *, const wchar_t *)

size_t strftime_l(char *to, size_t room, const char *format, const struct tm *time, locale_t locale) {
    return strftime(to, room, format, time);
}
