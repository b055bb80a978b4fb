/* The string functions for wide characters. */

#include "libc.h"
#include <wchar.h>
#include <wctype.h>

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) { return memcpy(to, from, count * sizeof *to); }
wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) { return memmove(to, from, count * sizeof *to); }

wchar_t *wmemset(wchar_t *to, wchar_t character, size_t count) {
    while (count > 0)
        to[--count] = character;
    return to;
}

wchar_t *wmemchr(const wchar_t *at, wchar_t wanted, size_t count) {
    for (; count > 0; at++, count--)
        if (*at == wanted)
            return (wchar_t *)at;
    return NULL;
}

size_t wcsnlen(const wchar_t *text, size_t most) {
    const wchar_t *end = wmemchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

size_t wcslen(const wchar_t *text) { return wcsnlen(text, SIZE_MAX); }

wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemcpy(to, from, wcslen(from) + 1); }
wchar_t *wcpcpy(wchar_t *to, const wchar_t *from) { return wcscpy(to, from) + wcslen(from); }

wchar_t *wcpncpy(wchar_t *to, const wchar_t *from, size_t count) {
    size_t length = wcsnlen(from, count);
    return wmemset(wmemcpy(to, from, length) + length, 0, count - length);
}

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t count) {
    wcpncpy(to, from, count);
    return to;
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t most) {
    size_t length = wcsnlen(from, most);
    wmemcpy(to + wcslen(to), from, length)[length] = 0;
    return to;
}

wchar_t *wcscat(wchar_t *to, const wchar_t *from) { return wcsncat(to, from, SIZE_MAX); }

wchar_t *wcsdup(const wchar_t *text) {
    wchar_t *copy = malloc((wcslen(text) + 1) * sizeof *copy);
    return copy ? wcscpy(copy, text) : NULL;
}

static int order(wchar_t a, wchar_t b) { return (a > b) - (a < b); }

int wmemcmp(const wchar_t *a, const wchar_t *b, size_t count) {
    for (; count > 0; a++, b++, count--)
        if (*a != *b)
            return order(*a, *b);
    return 0;
}

int wcsncmp(const wchar_t *a, const wchar_t *b, size_t most) {
    for (; most > 0; a++, b++, most--)
        if (*a != *b || !*a)
            return order(*a, *b);
    return 0;
}

int wcsncasecmp(const wchar_t *a, const wchar_t *b, size_t most) {
    for (; most > 0; a++, b++, most--)
        if (towlower(*a) != towlower(*b) || !*a)
            return order(towlower(*a), towlower(*b));
    return 0;
}

int wcscmp(const wchar_t *a, const wchar_t *b) { return wcsncmp(a, b, SIZE_MAX); }
int wcscasecmp(const wchar_t *a, const wchar_t *b) { return wcsncasecmp(a, b, SIZE_MAX); }
ALIAS(wcscoll, wcscmp);

size_t wcsxfrm(wchar_t *to, const wchar_t *from, size_t room) {
    size_t length = wcslen(from);
    if (length < room)
        wcscpy(to, from);
    return length;
}

wchar_t *wcschr(const wchar_t *text, wchar_t wanted) {
    while (*text && *text != wanted)
        text++;
    return *text == wanted ? (wchar_t *)text : NULL;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted) {
    for (size_t count = wcslen(text) + 1; count > 0;)
        if (text[--count] == wanted)
            return (wchar_t *)text + count;
    return NULL;
}

static size_t span(const wchar_t *text, const wchar_t *members, bool wants_members) {
    size_t length = 0;
    while (text[length] && (wcschr(members, text[length]) != NULL) == wants_members)
        length++;
    return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *members) { return span(text, members, true); }
size_t wcscspn(const wchar_t *text, const wchar_t *members) { return span(text, members, false); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *members) {
    text += wcscspn(text, members);
    return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcsstr(const wchar_t *haystack, const wchar_t *needle) {
    for (size_t length = wcslen(needle); wcsncmp(haystack, needle, length) != 0; haystack++)
        if (!*haystack)
            return NULL;
    return (wchar_t *)haystack;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest) {
    if (!text)
        text = *rest;
    if (!text)
        return NULL;
    text += wcsspn(text, separators);
    wchar_t *end = text + wcscspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end)
        *end = 0;
    return end > text ? text : NULL;
}
