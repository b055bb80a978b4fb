/* Converting between ASCII, Latin-1 and the encodings of Unicode. */

#include "text.h"
#include <iconv.h>

enum form { ASCII, LATIN_1, UTF_8, UCS_2, UTF_16, UTF_32 };

static const struct encoding {
    /* In lower case and without punctuation, each between spaces. */
    const char *names;
    enum form form;
    bool is_big_endian;
    bool has_mark;
} ENCODINGS[] = {
    {" ascii usascii ansix341968 ", ASCII},
    {" iso88591 latin1 ", LATIN_1},
    {" utf8 ", UTF_8},
    {" ucs2 ucs2le ", UCS_2},
    {" ucs2be ", UCS_2, .is_big_endian = true},
    {" utf16 ", UTF_16, .has_mark = true},
    {" utf16le ", UTF_16},
    {" utf16be ", UTF_16, .is_big_endian = true},
    {" utf32 ", UTF_32, .has_mark = true},
    {" utf32le ucs4le wchart ", UTF_32},
    {" utf32be ucs4be ucs4 ", UTF_32, .is_big_endian = true},
};

enum { BYTE_ORDER_MARK = 0xfeff };

/* The copies lose `has_mark` once the start of the text has passed. */
struct converter {
    const struct encoding *first_from;
    const struct encoding *first_to;
    struct encoding from;
    struct encoding to;
    /* For characters that the target lacks: the suffixes //TRANSLIT and //IGNORE. */
    bool substitutes;
    bool ignores;
};

static const struct encoding *find_encoding(const char *name) {
    char plain[24] = " ";
    char *end = plain + 1;
    if (!*name || *name == '/')
        name = __is_utf8() ? "utf8" : "ascii";
    for (; *name && *name != '/' && end < plain + sizeof plain - 2; name++)
        if (digit_value(*name) < 36)
            *end++ = to_lower(*name);
    *end = ' ';
    for (size_t i = 0; i < LENGTH(ENCODINGS); i++)
        if (strstr(ENCODINGS[i].names, plain))
            return &ENCODINGS[i];
    return NULL;
}

iconv_t iconv_open(const char *to_name, const char *from_name) {
    const struct encoding *from = find_encoding(from_name);
    const struct encoding *to = find_encoding(to_name);
    struct converter *converter = from && to ? malloc(sizeof *converter) : fail_null(EINVAL);
    if (!converter)
        return (iconv_t)-1;
    *converter =
        (struct converter){from, to, *from, *to, strcasestr(to_name, "/TRANSLIT"), strcasestr(to_name, "/IGNORE")};
    return converter;
}

int iconv_close(iconv_t converter) {
    free(converter);
    return 0;
}

static size_t unit_size(const struct encoding *encoding) {
    if (encoding->form == UTF_32)
        return 4;
    return encoding->form >= UCS_2 ? 2 : 1;
}

static unsigned read_unit(const struct encoding *encoding, const char *bytes) {
    unsigned unit = 0;
    for (size_t i = 0, size = unit_size(encoding); i < size; i++)
        unit = unit << 8 | (unsigned char)bytes[encoding->is_big_endian ? i : size - 1 - i];
    return unit;
}

static size_t write_unit(const struct encoding *encoding, char *bytes, unsigned unit) {
    size_t size = unit_size(encoding);
    for (size_t i = 0; i < size; i++)
        bytes[encoding->is_big_endian ? size - 1 - i : i] = unit >> 8 * i;
    return size;
}

static bool can_hold(const struct encoding *encoding, unsigned character) {
    static const unsigned LAST[] = {[ASCII] = 0x7f, 0xff, 0x10ffff, 0xffff, 0x10ffff, 0x10ffff};
    return character <= LAST[encoding->form] && character >> 11 != 0xd800 >> 11;
}

static size_t decode(const struct encoding *encoding, wchar_t *result, const char *bytes, size_t size) {
    if (encoding->form == UTF_8)
        return __decode_utf8(result, bytes, size, &(mbstate_t){0});
    if (size < unit_size(encoding))
        return INCOMPLETE;
    *result = read_unit(encoding, bytes);
    if (encoding->form != UTF_16 || *result >> 10 != 0xd800 >> 10)
        return can_hold(encoding, *result) ? unit_size(encoding) : INVALID;
    if (size < 4)
        return INCOMPLETE;
    unsigned low = read_unit(encoding, bytes + 2);
    *result = 0x10000 + ((*result & 0x3ff) << 10 | (low & 0x3ff));
    return low >> 10 == 0xdc00 >> 10 ? 4 : INVALID;
}

static size_t encode(const struct encoding *encoding, char *bytes, unsigned character) {
    if (encoding->form == UTF_8)
        return __encode_utf8(bytes, character);
    size_t size = encoding->has_mark ? write_unit(encoding, bytes, BYTE_ORDER_MARK) : 0;
    if (encoding->form == UTF_16 && character >= 0x10000) {
        size += write_unit(encoding, bytes + size, 0xd800 + ((character - 0x10000) >> 10));
        character = 0xdc00 + (character & 0x3ff);
    }
    return size + write_unit(encoding, bytes + size, character);
}

/* Learns the byte order from a mark at the start of the input, and skips that. */
static void take_mark(struct encoding *from, char **input, size_t *size) {
    if (!from->has_mark || *size < unit_size(from))
        return;
    from->has_mark = false;
    from->is_big_endian = read_unit(from, *input) != BYTE_ORDER_MARK;
    if (read_unit(from, *input) == BYTE_ORDER_MARK) {
        *input += unit_size(from);
        *size -= unit_size(from);
    } else {
        from->is_big_endian = false;
    }
}

size_t iconv(iconv_t handle, char **input, size_t *size, char **output, size_t *room) {
    struct converter *converter = handle;
    if (!input || !*input) {
        converter->from = *converter->first_from;
        converter->to = *converter->first_to;
        return 0;
    }
    size_t lost = 0;
    for (take_mark(&converter->from, input, size); *size > 0;) {
        wchar_t character;
        char bytes[8];
        size_t used = decode(&converter->from, &character, *input, *size);
        if (used >= INCOMPLETE)
            return fail(used == INVALID ? EILSEQ : EINVAL);
        bool fits = can_hold(&converter->to, character);
        if (!fits && !converter->substitutes && !converter->ignores)
            return fail(EILSEQ);
        size_t made = fits || converter->substitutes ? encode(&converter->to, bytes, fits ? character : '?') : 0;
        if (made > *room)
            return fail(E2BIG);
        *output = mempcpy(*output, bytes, made);
        *input += used;
        *size -= used;
        *room -= made;
        lost += !fits;
        converter->to.has_mark = false;
    }
    return lost;
}
