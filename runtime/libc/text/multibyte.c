/* Converting between bytes and wide characters. */

#include "text.h"
#include <stdio.h>
#include <uchar.h>

/* In the C locale every byte must be a character. Those beyond ASCII become surrogates, which mean nothing else. */
enum { RAW_BYTES = 0xdc00, HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATES_END = 0xe000 };
enum { PLANE_SIZE = 0x10000, LAST_CHARACTER = 0x10ffff };

static wchar_t from_byte(unsigned char byte) { return byte < 0x80 ? byte : RAW_BYTES + byte; }
static int to_byte(wint_t c) {
    if (c < 0x80)
        return c;
    bool is_raw_byte = c - (RAW_BYTES + 0x80) < 0x80;
    return is_raw_byte ? (int)(c - RAW_BYTES) : EOF;
}
static bool is_surrogate(unsigned c) { return c >= HIGH_SURROGATES && c < SURROGATES_END; }

/* Whether any valid character starts with the bits that have been read. */
static bool can_be_valid(const mbstate_t *state) {
    static const unsigned SMALLEST[] = {[2] = 0x80, [3] = 0x800, [4] = PLANE_SIZE};
    unsigned least = state->__value << 6 * state->__missing;
    unsigned most = least + (1 << 6 * state->__missing) - 1;
    return most >= SMALLEST[state->__length] && least <= LAST_CHARACTER && !(is_surrogate(least) && is_surrogate(most));
}

size_t __decode_utf8(wchar_t *result, const char *bytes, size_t size, mbstate_t *state) {
    mbstate_t now = *state;
    *state = (mbstate_t){0};
    for (size_t used = 1; used <= size; used++) {
        unsigned char byte = bytes[used - 1];
        if (now.__missing > 0) {
            if (byte >> 6 != 2)
                return INVALID;
            now.__value = now.__value << 6 | (byte & 0x3f);
            now.__missing--;
        } else if (byte < 0x80) {
            *result = byte;
            return 1;
        } else if (byte < 0xc0 || byte >= 0xf8) {
            return INVALID;
        } else {
            int length = 2 + (byte >= 0xe0) + (byte >= 0xf0);
            now = (mbstate_t){byte & 0x7f >> length, length - 1, length};
        }
        if (!can_be_valid(&now))
            return INVALID;
        if (now.__missing == 0) {
            *result = now.__value;
            return used;
        }
    }
    *state = now;
    return INCOMPLETE;
}

size_t __encode_utf8(char *bytes, wchar_t character) {
    unsigned rest = character;
    if (rest > LAST_CHARACTER || is_surrogate(rest))
        return INVALID;
    size_t length = 1 + (rest >= 0x80) + (rest >= 0x800) + (rest >= PLANE_SIZE);
    for (size_t i = length - 1; i > 0; i--, rest >>= 6)
        bytes[i] = 0x80 | (rest & 0x3f);
    bytes[0] = length == 1 ? rest : 0xff00 >> length | rest;
    return length;
}

wchar_t __next_character(const char **at, const char *end) {
    wchar_t result;
    size_t length = **at & 0x80 && __is_utf8() ? __decode_utf8(&result, *at, end - *at, &(mbstate_t){0}) : INVALID;
    if (length >= INCOMPLETE)
        return from_byte(*(*at)++);
    *at += length;
    return result;
}

size_t mbrtowc(wchar_t *result, const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own;
    wchar_t character;
    if (!bytes) {
        result = NULL;
        bytes = "";
        size = 1;
    }
    size_t length = size == 0 ? INCOMPLETE : 1;
    if (__is_utf8())
        length = __decode_utf8(&character, bytes, size, state ? state : &own);
    else if (size > 0)
        character = from_byte(*bytes);
    if (length >= INCOMPLETE)
        return length == INVALID ? (size_t)fail(EILSEQ) : length;
    if (result)
        *result = character;
    return character ? length : 0;
}

size_t wcrtomb(char *bytes, wchar_t character, mbstate_t *state) {
    if (!bytes)
        return 1;
    size_t length = INVALID;
    if (__is_utf8()) {
        length = __encode_utf8(bytes, character);
    } else if (to_byte(character) != EOF) {
        *bytes = to_byte(character);
        length = 1;
    }
    return length == INVALID ? (size_t)fail(EILSEQ) : length;
}

size_t mbrlen(const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own;
    return mbrtowc(NULL, bytes, size, state ? state : &own);
}

int mbsinit(const mbstate_t *state) { return !state || (state->__missing == 0 && state->__value == 0); }
wint_t btowc(int byte) { return byte == EOF || (byte & 0x80 && __is_utf8()) ? WEOF : (wint_t)from_byte(byte); }
int wctob(wint_t character) { return character >= 0x80 && __is_utf8() ? EOF : to_byte(character); }

int mbtowc(wchar_t *result, const char *bytes, size_t size) {
    size_t length = mbrtowc(result, bytes, size, &(mbstate_t){0});
    return length == INCOMPLETE ? fail(EILSEQ) : (int)length;
}

int mblen(const char *bytes, size_t size) { return mbtowc(NULL, bytes, size); }
int wctomb(char *bytes, wchar_t character) { return bytes ? (int)wcrtomb(bytes, character, NULL) : 0; }

/* Without a place for the result, these only count, and leave the source and the state as they are. */
size_t mbsnrtowcs(wchar_t *to, const char **from, size_t size, size_t room, mbstate_t *state) {
    static mbstate_t own;
    if (!state)
        state = &own;
    mbstate_t trial = *state;
    const char *at = *from;
    size_t count = 0;
    while (size > 0 && (!to || count < room)) {
        size_t length = mbrtowc(to ? to + count : NULL, at, size, to ? state : &trial);
        if (length == 0 || length >= INCOMPLETE) {
            if (length == 0)
                at = NULL;
            else if (length == INCOMPLETE)
                at += size;
            if (length == INVALID)
                count = INVALID;
            break;
        }
        at += length;
        size -= length;
        count++;
    }
    if (to)
        *from = at;
    return count;
}

size_t wcsnrtombs(char *to, const wchar_t **from, size_t count, size_t room, mbstate_t *state) {
    const wchar_t *counted = *from;
    const wchar_t **at = to ? from : &counted;
    size_t size = 0;
    for (; count > 0 && (!to || size < room); count--, ++*at) {
        char bytes[MB_LEN_MAX];
        size_t length = wcrtomb(bytes, **at, state);
        if (length == INVALID)
            return INVALID;
        if (to && length > room - size)
            break;
        if (to)
            memcpy(to + size, bytes, length);
        if (**at == 0) {
            *at = NULL;
            break;
        }
        size += length;
    }
    return size;
}

size_t mbsrtowcs(wchar_t *to, const char **from, size_t room, mbstate_t *state) {
    return mbsnrtowcs(to, from, SIZE_MAX, room, state);
}

size_t wcsrtombs(char *to, const wchar_t **from, size_t room, mbstate_t *state) {
    return wcsnrtombs(to, from, SIZE_MAX, room, state);
}

size_t mbstowcs(wchar_t *to, const char *from, size_t room) { return mbsrtowcs(to, &from, room, &(mbstate_t){0}); }
size_t wcstombs(char *to, const wchar_t *from, size_t room) { return wcsrtombs(to, &from, room, NULL); }

size_t mbrtoc32(char32_t *result, const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own;
    return mbrtowc((wchar_t *)result, bytes, size, state ? state : &own);
}

size_t c32rtomb(char *bytes, char32_t character, mbstate_t *state) { return wcrtomb(bytes, character, state); }

/* Between the halves of a pair of surrogates, the state holds one of them and misses no bytes. */
size_t mbrtoc16(char16_t *result, const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own;
    if (!state)
        state = &own;
    wchar_t unit = state->__value;
    size_t length = (size_t)-3;
    if (unit && state->__missing == 0) {
        state->__value = 0;
    } else {
        length = mbrtowc(&unit, bytes, size, state);
        if (length >= INCOMPLETE || !bytes)
            return length;
        if (unit >= PLANE_SIZE) {
            state->__value = LOW_SURROGATES + (unit & 0x3ff);
            unit = HIGH_SURROGATES + ((unit - PLANE_SIZE) >> 10);
        }
    }
    if (result && bytes)
        *result = unit;
    return length;
}

size_t c16rtomb(char *bytes, char16_t unit, mbstate_t *state) {
    static mbstate_t own;
    if (!state)
        state = &own;
    unsigned high = state->__value;
    state->__value = 0;
    if (bytes && high && unit >= LOW_SURROGATES && unit < SURROGATES_END)
        return wcrtomb(bytes, PLANE_SIZE + ((high & 0x3ff) << 10 | (unit & 0x3ff)), state);
    if (bytes && high)
        return fail(EILSEQ);
    if (!bytes || unit < HIGH_SURROGATES || unit >= LOW_SURROGATES)
        return wcrtomb(bytes, unit, state);
    state->__value = unit;
    return 0;
}
