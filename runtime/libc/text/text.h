/* Reading strings of either width with one piece of code, and the locale's encoding. */
#pragma once

#include "libc.h"
#include <wchar.h>
#include <wctype.h>

struct text {
    const char *at;
    bool is_wide;
};

static inline struct text narrow(const char *string) { return (struct text){string, false}; }
static inline struct text wide(const wchar_t *string) { return (struct text){(const char *)string, true}; }

static inline int peek_at(const struct text *text, size_t index) {
    return text->is_wide ? ((const wchar_t *)text->at)[index] : ((const unsigned char *)text->at)[index];
}

static inline int peek(const struct text *text) { return peek_at(text, 0); }
static inline void skip(struct text *text, size_t count) {
    text->at += text->is_wide ? count * sizeof(wchar_t) : count;
}

/* Moves past the next character if it is this one. */
static inline bool take(struct text *text, int wanted) {
    if (peek(text) != wanted)
        return false;
    skip(text, 1);
    return true;
}

/* A wide character may be one of Unicode's spaces. */
static inline bool is_white(int character, bool is_wide) { return is_wide ? iswspace(character) : is_space(character); }

/* Moves past any white space and sign, and returns whether that was a minus. */
bool __take_sign(struct text *text);
/* Moves past any decimal digits. Returns their value, or -1 if that is beyond an int. */
int __take_count(struct text *text);

/* The size of the object that a conversion of printf or scanf refers to. */
enum size { SIZE_CHAR, SIZE_SHORT, SIZE_PLAIN, SIZE_LONG, SIZE_LONG_LONG };
enum size __take_size(struct text *format);
void __store_integer(void *object, enum size size, uintmax_t value);

/* Whether the current locale's text is UTF-8. If not, each byte is a character. */
bool __is_utf8(void);

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)

/* These are mbrtowc and wcrtomb for UTF-8, without errno. A null character has the length 1. */
size_t __decode_utf8(wchar_t *result, const char *bytes, size_t size, mbstate_t *state);
size_t __encode_utf8(char *bytes, wchar_t character);

/* For patterns: moves past one character. A byte that starts none stands for itself, as in the C locale. */
wchar_t __next_character(const char **at, const char *end);
