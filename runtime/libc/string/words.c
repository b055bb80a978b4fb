/* The busiest string functions, a word at a time. Every access is aligned, so none traps or reaches into a page that
 * the string does not touch. x86_64.S has quicker ones. */

#include "libc.h"

#ifndef __x86_64__
typedef unsigned long __attribute__((may_alias)) Word;

#define ONES ((Word)-1 / 255)

static inline bool has_zero_byte(Word word) { return ((word - ONES) & ~word & ONES << 7) != 0; }
static inline bool is_aligned(const void *address) { return (uintptr_t)address % sizeof(Word) == 0; }

/* Copies whole words to an aligned place, and returns how many bytes that were. */
static size_t copy_words_upward(Word *to, const char *from, size_t size) {
    size_t count = size / sizeof(Word);
    size_t shift = (uintptr_t)from % sizeof(Word) * 8;
    const Word *source = (const Word *)(from - shift / 8);
    if (shift == 0)
        for (size_t i = 0; i < count; i++)
            to[i] = source[i];
    else
        for (size_t i = 0; i < count; i++)
            to[i] = source[i] >> shift | source[i + 1] << (LONG_BIT - shift);
    return count * sizeof(Word);
}

static void copy_upward(char *to, const char *from, size_t size) {
    size_t done = 0;
    if (size >= 2 * sizeof(Word)) {
        for (; !is_aligned(to + done); done++)
            to[done] = from[done];
        done += copy_words_upward((Word *)(to + done), from + done, size - done);
    }
    for (; done < size; done++)
        to[done] = from[done];
}

static void copy_downward(char *to, const char *from, size_t size) {
    if (((uintptr_t)to - (uintptr_t)from) % sizeof(Word) == 0) {
        for (; size > 0 && !is_aligned(to + size); size--)
            to[size - 1] = from[size - 1];
        for (; size >= sizeof(Word); size -= sizeof(Word))
            ((Word *)(to + size))[-1] = ((const Word *)(from + size))[-1];
    }
    for (; size > 0; size--)
        to[size - 1] = from[size - 1];
}

void *memcpy(void *to, const void *from, size_t size) {
    copy_upward(to, from, size);
    return to;
}

void *memmove(void *to, const void *from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size)
        copy_upward(to, from, size);
    else
        copy_downward(to, from, size);
    return to;
}

void *memset(void *to, int byte, size_t size) {
    char *at = to;
    for (; size > 0 && !is_aligned(at); size--)
        *at++ = byte;
    for (Word bytes = ONES * (unsigned char)byte; size >= sizeof(Word); size -= sizeof(Word), at += sizeof(Word))
        *(Word *)at = bytes;
    for (; size > 0; size--)
        *at++ = byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left;
    const unsigned char *b = right;
    if (is_aligned(a) && is_aligned(b))
        for (; size >= sizeof(Word) && *(const Word *)a == *(const Word *)b; size -= sizeof(Word)) {
            a += sizeof(Word);
            b += sizeof(Word);
        }
    for (; size > 0; a++, b++, size--)
        if (*a != *b)
            return *a - *b;
    return 0;
}

int strcmp(const char *left, const char *right) {
    const unsigned char *a = (const void *)left;
    const unsigned char *b = (const void *)right;
    if (is_aligned(a) && is_aligned(b))
        while (*(const Word *)a == *(const Word *)b && !has_zero_byte(*(const Word *)a)) {
            a += sizeof(Word);
            b += sizeof(Word);
        }
    while (*a == *b && *a) {
        a++;
        b++;
    }
    return *a - *b;
}

size_t strlen(const char *text) {
    const char *at = text;
    for (; !is_aligned(at); at++)
        if (!*at)
            return at - text;
    while (!has_zero_byte(*(const Word *)at))
        at += sizeof(Word);
    while (*at)
        at++;
    return at - text;
}

char *strchrnul(const char *at, int wanted) {
    for (; !is_aligned(at); at++)
        if (!*at || *at == (char)wanted)
            return (char *)at;
    Word bytes = ONES * (unsigned char)wanted;
    while (!has_zero_byte(*(const Word *)at) && !has_zero_byte(*(const Word *)at ^ bytes))
        at += sizeof(Word);
    while (*at && *at != (char)wanted)
        at++;
    return (char *)at;
}

void *memchr(const void *start, int wanted, size_t size) {
    const char *at = start;
    for (; size > 0 && !is_aligned(at); at++, size--)
        if (*at == (char)wanted)
            return (void *)at;
    Word bytes = ONES * (unsigned char)wanted;
    for (; size >= sizeof(Word) && !has_zero_byte(*(const Word *)at ^ bytes); size -= sizeof(Word))
        at += sizeof(Word);
    for (; size > 0; at++, size--)
        if (*at == (char)wanted)
            return (void *)at;
    return NULL;
}
#endif
