/* Copying, comparing and splitting strings, on top of the few functions that go by words or vectors. */

#include "libc.h"

size_t strnlen(const char *text, size_t most) {
    const char *end = memchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

void *mempcpy(void *to, const void *from, size_t size) {
    memcpy(to, from, size);
    return (char *)to + size;
}

void *memccpy(void *to, const void *from, int last, size_t size) {
    const char *found = memchr(from, last, size);
    char *end = mempcpy(to, from, found ? (size_t)(found + 1 - (const char *)from) : size);
    return found ? end : NULL;
}

char *stpcpy(char *to, const char *from) { return (char *)mempcpy(to, from, strlen(from) + 1) - 1; }

char *stpncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(mempcpy(to, from, length), 0, size - length);
    return to + length;
}

char *strcpy(char *to, const char *from) {
    memcpy(to, from, strlen(from) + 1);
    return to;
}

char *strncpy(char *to, const char *from, size_t size) {
    stpncpy(to, from, size);
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t most) {
    *(char *)mempcpy(to + strlen(to), from, strnlen(from, most)) = 0;
    return to;
}

size_t strlcpy(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (size > 0)
        *(char *)mempcpy(to, from, MIN(length, size - 1)) = 0;
    return length;
}

size_t strlcat(char *to, const char *from, size_t size) {
    size_t length = strnlen(to, size);
    return length + strlcpy(to + length, from, size - length);
}

char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = malloc(length + 1);
    if (copy)
        *(char *)mempcpy(copy, text, length) = 0;
    return copy;
}

char *strdup(const char *text) { return strndup(text, SIZE_MAX); }

int strncmp(const char *left, const char *right, size_t most) {
    for (const unsigned char *a = (const void *)left, *b = (const void *)right; most > 0; a++, b++, most--)
        if (*a != *b || !*a)
            return *a - *b;
    return 0;
}

int strncasecmp(const char *left, const char *right, size_t most) {
    for (const unsigned char *a = (const void *)left, *b = (const void *)right; most > 0; a++, b++, most--)
        if (to_lower(*a) != to_lower(*b) || !*a)
            return to_lower(*a) - to_lower(*b);
    return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, SIZE_MAX); }

/* Every locale sorts by bytes, which in UTF-8 is by code points. */
int strcoll(const char *left, const char *right) { return strcmp(left, right); }
size_t strxfrm(char *to, const char *from, size_t size) { return strlcpy(to, from, size); }

/* Runs of digits compare as numbers, or as fractions if they start with a zero: 000 00 01 010 09 0 1 9 10. */
int strverscmp(const char *left, const char *right) {
    const unsigned char *a = (const void *)left;
    const unsigned char *b = (const void *)right;
    size_t same = 0;
    size_t start;
    while (a[same] == b[same] && a[same])
        same++;
    for (start = same; start > 0 && is_digit(a[start - 1]);)
        start--;
    size_t more_in_a = strspn(left + same, "0123456789");
    size_t more_in_b = strspn(right + same, "0123456789");
    if (digit_value(a[start]) - 1 < 9 && digit_value(b[start]) - 1 < 9 && more_in_a != more_in_b)
        return more_in_a < more_in_b ? -1 : 1;
    bool follows_zeros = start < same && strspn(left + start, "0") >= same - start;
    if (follows_zeros && !more_in_a != !more_in_b)
        return more_in_a ? -1 : 1;
    return a[same] - b[same];
}

char *strchr(const char *text, int wanted) {
    char *found = strchrnul(text, wanted);
    return *found == (char)wanted ? found : NULL;
}

void *memrchr(const void *start, int wanted, size_t size) {
    for (const char *at = (const char *)start + size; at != start;)
        if (*--at == (char)wanted)
            return (void *)at;
    return NULL;
}

char *strrchr(const char *text, int wanted) { return memrchr(text, wanted, strlen(text) + 1); }

/* How many bytes at the start of `text` are in the set, or are not. The null character ends either run. */
static size_t span(const char *text, const char *members, bool wants_members) {
    bool is_member[UCHAR_MAX + 1] = {0};
    for (; *members; members++)
        is_member[(unsigned char)*members] = true;
    is_member[0] = !wants_members;
    const unsigned char *at = (const void *)text;
    while (is_member[*at] == wants_members)
        at++;
    return (const char *)at - text;
}

size_t strspn(const char *text, const char *members) { return span(text, members, true); }

size_t strcspn(const char *text, const char *members) {
    return members[0] && members[1] ? span(text, members, false) : (size_t)(strchrnul(text, members[0]) - text);
}

char *strpbrk(const char *text, const char *members) {
    text += strcspn(text, members);
    return *text ? (char *)text : NULL;
}

char *strsep(char **rest, const char *separators) {
    char *field = *rest;
    if (!field)
        return NULL;
    char *separator = strpbrk(field, separators);
    if (separator)
        *separator = 0;
    *rest = separator ? separator + 1 : NULL;
    return field;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    if (!text)
        text = *rest;
    if (!text)
        return NULL;
    text += strspn(text, separators);
    char *end = text + strcspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end)
        *end = 0;
    return end > text ? text : NULL;
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}

void explicit_bzero(void *start, size_t size) {
    memset(start, 0, size);
    __asm__ __volatile__("" : : "r"(start) : "memory");
}

/* Programs also swap in place. */
void swab(const void *from, void *to, ssize_t size) {
    for (ssize_t i = 1; i < size; i += 2) {
        char first = ((const char *)from)[i - 1];
        char second = ((const char *)from)[i];
        ((char *)to)[i - 1] = second;
        ((char *)to)[i] = first;
    }
}

int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *start, size_t size) { memset(start, 0, size); }
ALIAS(index, strchr);
ALIAS(rindex, strrchr);

int ffs(int bits) { return __builtin_ffs(bits); }
int ffsl(long bits) { return __builtin_ffsl(bits); }
int ffsll(long long bits) { return __builtin_ffsll(bits); }
