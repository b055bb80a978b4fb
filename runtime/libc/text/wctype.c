/* The classes, cases and widths of wide characters. They are Unicode's in every locale. */

#include "libc.h"
#include <ctype.h>
#include <wchar.h>
#include <wctype.h>

/* Every `stride`th character from `first` to `last` has its other case `distance` away. */
struct case_run {
    unsigned first;
    unsigned last;
    int stride;
    int distance;
};

#include "unicode.h"

/* A set is the sorted list of the characters at which membership changes. */
static bool is_among(wint_t c, const unsigned *changes, size_t count) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (changes[middle] <= c)
            low = middle + 1;
        else
            count = middle;
    }
    return low % 2;
}

#define IS_IN(c, set) is_among(c, set, LENGTH(set))

static wint_t change_case(wint_t c, const struct case_run *runs, size_t count) {
    for (size_t low = 0; low < count;) {
        const struct case_run *run = &runs[(low + count) / 2];
        if (c < run->first)
            count = run - runs;
        else if (c > run->last)
            low = run - runs + 1;
        else
            return (c - run->first) % run->stride == 0 ? c + run->distance : c;
    }
    return c;
}

wint_t towlower(wint_t c) { return c < 0x80 ? (wint_t)tolower(c) : change_case(c, TO_LOWER, LENGTH(TO_LOWER)); }
wint_t towupper(wint_t c) { return c < 0x80 ? (wint_t)toupper(c) : change_case(c, TO_UPPER, LENGTH(TO_UPPER)); }

int iswalnum(wint_t c) { return iswalpha(c) || is_digit(c); }
int iswalpha(wint_t c) { return c < 0x80 ? is_letter(c) : IS_IN(c, LETTERS); }
int iswblank(wint_t c) { return c == '\t' || (iswspace(c) && !iswcntrl(c)); }
int iswcntrl(wint_t c) { return c < ' ' || (c >= 0x7f && c < 0xa0) || c == 0x2028 || c == 0x2029; }
int iswdigit(wint_t c) { return is_digit(c); }
int iswgraph(wint_t c) { return iswprint(c) && !iswspace(c); }
int iswlower(wint_t c) { return towupper(c) != c || IS_IN(c, LONE_LOWER); }
int iswpunct(wint_t c) { return iswgraph(c) && !iswalnum(c); }
int iswspace(wint_t c) { return c < 0x80 ? is_space(c) : IS_IN(c, SPACES); }
int iswupper(wint_t c) { return towlower(c) != c || IS_IN(c, LONE_UPPER); }
int iswxdigit(wint_t c) { return digit_value(c) < 16; }

/* Unassigned characters count as printable, since a later Unicode may assign them. */
int iswprint(wint_t c) {
    bool is_reserved = (c >= 0xd800 && c < 0xe000) || (c >= 0xfdd0 && c < 0xfdf0) || (c & 0xfffe) == 0xfffe;
    return c <= 0x10ffff && !iswcntrl(c) && !is_reserved;
}

static const struct {
    const char *name;
    int (*has)(wint_t);
} CLASSES[] = {
    {"alnum", iswalnum}, {"alpha", iswalpha}, {"blank", iswblank}, {"cntrl", iswcntrl},
    {"digit", iswdigit}, {"graph", iswgraph}, {"lower", iswlower}, {"print", iswprint},
    {"punct", iswpunct}, {"space", iswspace}, {"upper", iswupper}, {"xdigit", iswxdigit},
};

wctype_t wctype(const char *name) {
    for (size_t i = 0; i < LENGTH(CLASSES); i++)
        if (strcmp(name, CLASSES[i].name) == 0)
            return i + 1;
    return 0;
}

int iswctype(wint_t c, wctype_t class) { return class > 0 && CLASSES[class - 1].has(c); }

enum { LOWERING = 1, RAISING };

wctrans_t wctrans(const char *name) {
    if (strcmp(name, "tolower") == 0)
        return LOWERING;
    return strcmp(name, "toupper") == 0 ? RAISING : 0;
}

wint_t towctrans(wint_t c, wctrans_t change) {
    if (change == LOWERING)
        return towlower(c);
    return change == RAISING ? towupper(c) : c;
}

int wcwidth(wchar_t c) {
    if (c >= ' ' && c <= '~')
        return 1;
    if (c == 0)
        return 0;
    if (!iswprint(c))
        return -1;
    if (IS_IN(c, ZERO_WIDTH))
        return 0;
    return IS_IN(c, DOUBLE_WIDTH) ? 2 : 1;
}

int wcswidth(const wchar_t *text, size_t most) {
    int total = 0;
    for (; most > 0 && *text; text++, most--) {
        int width = wcwidth(*text);
        if (width < 0)
            return -1;
        total += width;
    }
    return total;
}
