/* The engine of scanf and wscanf. A field is the longest input that could begin a match (C17 7.21.6.2). */

#include "scan.h"
#include <inttypes.h>

enum outcome { MATCHED, MISMATCHED, OUT_OF_INPUT };

/* `% [position$] [*] [width] [m] size letter` */
struct directive {
    /* Null if the value is not wanted. */
    void *object;
    bool allocates;
    bool has_wide_input;
    size_t width;
    enum size size;
    int letter;
    /* What follows the bracket of a set. */
    struct text set;
};

static int look(struct scanner *scanner) { return scanner->field_room > 0 ? scanner->peek(scanner) : EOF; }

static void advance(struct scanner *scanner) {
    scanner->skip(scanner);
    scanner->count++;
    scanner->field_room--;
}

static void skip_space(struct scanner *scanner, bool is_wide) {
    for (scanner->field_room = SIZE_MAX; is_white(look(scanner), is_wide);)
        advance(scanner);
}

/* Gathers a number for strtod and its kin. Most fit in `short_text`. */
struct numeral {
    struct scanner *scanner;
    char short_text[96];
    char *long_text;
    size_t length;
    size_t room;
    bool is_too_long;
};

static char *text_of(struct numeral *numeral) { return numeral->long_text ?: numeral->short_text; }

static bool keep(struct numeral *numeral) {
    if (numeral->length + 2 > sizeof numeral->short_text) {
        bool was_short = !numeral->long_text;
        numeral->is_too_long |= !RESERVE(numeral->long_text, numeral->room, numeral->length + 2);
        if (numeral->is_too_long)
            return false;
        if (was_short)
            memcpy(numeral->long_text, numeral->short_text, numeral->length);
    }
    text_of(numeral)[numeral->length++] = look(numeral->scanner);
    advance(numeral->scanner);
    return true;
}

/* Letters match in either case. */
static bool accept(struct numeral *numeral, int wanted) {
    return to_lower(look(numeral->scanner)) == wanted && keep(numeral);
}
static bool accept_sign(struct numeral *numeral) { return accept(numeral, '+') || accept(numeral, '-'); }

static bool accept_word(struct numeral *numeral, const char *word) {
    while (*word && accept(numeral, *word))
        word++;
    return !*word;
}

static bool accept_digits(struct numeral *numeral, unsigned base) {
    size_t start = numeral->length;
    while (digit_value(look(numeral->scanner)) < base && keep(numeral)) {}
    return numeral->length > start;
}

static void gather_integer(struct numeral *numeral, unsigned base) {
    accept_sign(numeral);
    if ((base == 0 || base == 16) && accept(numeral, '0')) {
        if (accept(numeral, 'x'))
            base = 16;
        else if (base == 0)
            base = 8;
    }
    accept_digits(numeral, base ?: 10);
}

static void gather_float(struct numeral *numeral) {
    accept_sign(numeral);
    if (accept(numeral, 'i')) {
        accept_word(numeral, "nfinity");
    } else if (accept(numeral, 'n')) {
        if (!accept_word(numeral, "an("))
            return;
        while (accept_digits(numeral, 36) || accept(numeral, '_')) {}
        accept(numeral, ')');
    } else {
        bool has_zero = accept(numeral, '0');
        unsigned base = has_zero && accept(numeral, 'x') ? 16 : 10;
        bool has_digits = accept_digits(numeral, base) || (has_zero && base == 10);
        has_digits |= accept(numeral, '.') && accept_digits(numeral, base);
        if (has_digits && accept(numeral, base == 16 ? 'p' : 'e')) {
            accept_sign(numeral);
            accept_digits(numeral, 10);
        }
    }
}

/* -1 for floating point, and 0 if the number's prefix decides. */
static int base_of(int letter) {
    switch (letter) {
    case 'd': case 'u': return 10;
    case 'x': case 'X': case 'p': return 16;
    case 'o': return 8;
    case 'i': return 0;
    default: return -1;
    }
}

/* Stores the value if all of the text is a number. */
static bool convert(const char *text, const struct directive *directive) {
    union {
        uintmax_t integer;
        float single;
        double twice;
        long double extended;
    } value;
    char *end;
    int base = base_of(directive->letter);
    int is_signed = directive->letter == 'd' || directive->letter == 'i';
    size_t size = 0;
    if (base >= 0) {
        value.integer = is_signed ? (uintmax_t)strtoimax(text, &end, base) : strtoumax(text, &end, base);
    } else if (directive->size == SIZE_LONG_LONG) {
        value.extended = strtold(text, &end);
        size = sizeof value.extended;
    } else if (directive->size == SIZE_LONG) {
        value.twice = strtod(text, &end);
        size = sizeof value.twice;
    } else {
        value.single = strtof(text, &end);
        size = sizeof value.single;
    }
    if (end == text || *end)
        return false;
    if (directive->object && base >= 0)
        __store_integer(directive->object, directive->letter == 'p' ? SIZE_LONG : directive->size, value.integer);
    else if (directive->object)
        memcpy(directive->object, &value, size);
    return true;
}

static enum outcome scan_number(struct scanner *scanner, const struct directive *directive) {
    struct numeral numeral = {scanner};
    int base = base_of(directive->letter);
    if (directive->letter == 'p' && accept(&numeral, '(')) {
        numeral.length = accept_word(&numeral, "nil)");
        numeral.short_text[0] = '0';
    } else if (base >= 0) {
        gather_integer(&numeral, base);
    } else {
        gather_float(&numeral);
    }
    text_of(&numeral)[numeral.length] = 0;
    bool is_valid = !numeral.is_too_long && convert(text_of(&numeral), directive);
    free(numeral.long_text);
    return is_valid ? MATCHED : MISMATCHED;
}

/* Moves to the closing bracket of a set, or to the end of the format. */
static bool is_in_set(struct text *set, int character) {
    bool is_negated = take(set, '^');
    bool is_found = false;
    for (bool is_first = true; peek(set) && (is_first || peek(set) != ']'); is_first = false) {
        bool is_range = peek_at(set, 1) == '-' && peek_at(set, 2) != ']' && peek_at(set, 2) >= peek(set);
        is_found |= character >= peek(set) && character <= peek_at(set, is_range ? 2 : 0);
        skip(set, is_range ? 3 : 1);
    }
    return is_found != is_negated;
}

static bool belongs(const struct directive *directive, int character) {
    struct text set = directive->set;
    if (character == EOF || directive->letter == 'c')
        return character != EOF;
    return directive->letter == 's' ? !is_white(character, directive->has_wide_input) : is_in_set(&set, character);
}

/* The array that receives characters: the program's, one that grows, or none. */
struct array {
    char *bytes;
    size_t size;
    size_t room;
};

static bool append(struct array *array, const void *bytes, size_t size) {
    if (!RESERVE(array->bytes, array->room, array->size + size))
        return false;
    if (array->bytes)
        memcpy(array->bytes + array->size, bytes, size);
    array->size += size;
    return true;
}

static bool append_character(struct array *array, const struct directive *directive, wchar_t character,
                             mbstate_t *state) {
    char bytes[MB_LEN_MAX] = {character};
    if (directive->size != SIZE_LONG) {
        size_t length = directive->has_wide_input ? wcrtomb(bytes, character, state) : 1;
        return length != INVALID && append(array, bytes, length);
    }
    size_t length = directive->has_wide_input ? 1 : mbrtowc(&character, bytes, 1, state);
    return length == INCOMPLETE || (length != INVALID && append(array, &character, sizeof character));
}

static enum outcome scan_characters(struct scanner *scanner, const struct directive *directive) {
    bool grows = directive->allocates && directive->object;
    bool is_valid = true;
    struct array array = {grows ? NULL : directive->object, 0, grows ? 0 : SIZE_MAX};
    mbstate_t state = {0};
    while (is_valid && belongs(directive, look(scanner))) {
        is_valid = append_character(&array, directive, look(scanner), &state);
        /* The width counts whole characters. */
        scanner->field_room += !mbsinit(&state);
        advance(scanner);
    }
    is_valid &= mbsinit(&state);
    bool is_whole = directive->letter == 'c' ? scanner->field_room == 0 : array.size > 0;
    if (is_valid && is_whole && directive->letter != 'c')
        is_valid = append_character(&array, directive, 0, &state);
    if (grows && is_valid && is_whole)
        *(char **)directive->object = array.bytes;
    else if (grows)
        free(array.bytes);
    if (!is_valid)
        return OUT_OF_INPUT;
    return is_whole ? MATCHED : MISMATCHED;
}

static void *nth_pointer(va_list *arguments, int position) {
    va_list copy;
    void *pointer = NULL;
    va_copy(copy, *arguments);
    while (position-- > 0)
        pointer = va_arg(copy, void *);
    va_end(copy);
    return pointer;
}

static bool read_directive(struct text *format, va_list *arguments, struct directive *directive) {
    struct text rest = *format;
    int position = __take_count(&rest);
    if (position > 0 && take(&rest, '$'))
        *format = rest;
    else
        position = 0;
    bool is_wanted = !take(format, '*');
    *directive = (struct directive){.has_wide_input = format->is_wide, .width = __take_count(format)};
    directive->allocates = take(format, 'm');
    directive->size = __take_size(format);
    directive->letter = peek(format);
    if (directive->letter <= 0 || directive->letter > 'z' || !strchr("diouxXpnaAeEfFgGcCsS[", directive->letter))
        return false;
    if (directive->letter == 'C' || directive->letter == 'S') {
        directive->letter = to_lower(directive->letter);
        directive->size = SIZE_LONG;
    }
    if (is_wanted)
        directive->object = position ? nth_pointer(arguments, position) : va_arg(*arguments, void *);
    skip(format, 1);
    directive->set = *format;
    if (directive->letter != '[')
        return true;
    /* A search for what no set holds moves past the whole set. */
    is_in_set(format, EOF);
    return take(format, ']');
}

static enum outcome scan_field(struct scanner *scanner, const struct directive *directive) {
    int letter = directive->letter;
    if (letter == 'n') {
        if (directive->object)
            __store_integer(directive->object, directive->size, scanner->count);
        return MATCHED;
    }
    if (letter != 'c' && letter != '[')
        skip_space(scanner, directive->has_wide_input);
    size_t default_width = letter == 'c' ? 1 : SIZE_MAX / 2;
    scanner->field_room = directive->width ?: default_width;
    if (look(scanner) == EOF)
        return OUT_OF_INPUT;
    return letter == 'c' || letter == 's' || letter == '[' ? scan_characters(scanner, directive)
                                                           : scan_number(scanner, directive);
}

static enum outcome scan_literal(struct scanner *scanner, struct text *format) {
    if (take(format, '%'))
        skip_space(scanner, format->is_wide);
    scanner->field_room = 1;
    int character = look(scanner);
    if (!take(format, character))
        return character == EOF ? OUT_OF_INPUT : MISMATCHED;
    advance(scanner);
    return MATCHED;
}

int __scan(struct scanner *scanner, struct text format, va_list list) {
    va_list arguments;
    va_copy(arguments, list);
    enum outcome outcome = MATCHED;
    int assigned = 0;
    while (outcome == MATCHED && peek(&format)) {
        struct directive directive;
        if (is_white(peek(&format), format.is_wide)) {
            skip(&format, 1);
            skip_space(scanner, format.is_wide);
        } else if (peek(&format) != '%' || peek_at(&format, 1) == '%') {
            outcome = scan_literal(scanner, &format);
        } else {
            skip(&format, 1);
            outcome = read_directive(&format, &arguments, &directive) ? scan_field(scanner, &directive) : MISMATCHED;
            assigned += outcome == MATCHED && directive.object && directive.letter != 'n';
        }
    }
    va_end(arguments);
    return outcome == OUT_OF_INPUT && assigned == 0 ? EOF : assigned;
}
