/* The engine of printf and wprintf: formats, arguments, integers and text. */

#include "print.h"

void __put(struct printer *printer, const char *bytes, size_t size) {
    printer->count += size;
    if (size > printer->room) {
        printer->spill(printer, bytes, size);
    } else if (size > 0) {
        memcpy(printer->at, bytes, size);
        printer->at += size;
        printer->room -= size;
    }
}

void __put_repeated(struct printer *printer, char byte, size_t count) {
    char run[256];
    for (size_t size; count > 0; count -= size) {
        size = MIN(count, sizeof run);
        __put(printer, memset(run, byte, size), size);
    }
}

size_t __open_field(struct printer *printer, const struct conversion *conversion, const char *prefix, size_t length) {
    size_t prefix_length = *prefix ? strlen(prefix) : 0;
    size_t total = prefix_length + length;
    size_t padding = (size_t)conversion->width > total ? conversion->width - total : 0;
    if (padding > 0 && !conversion->is_left && !conversion->pads_with_zeros)
        __put_repeated(printer, ' ', padding);
    if (prefix_length > 0)
        __put(printer, prefix, prefix_length);
    if (padding > 0 && !conversion->is_left && conversion->pads_with_zeros)
        __put_repeated(printer, '0', padding);
    return conversion->is_left ? padding : 0;
}

static void put_wide(struct printer *printer, wchar_t character) {
    printer->count++;
    printer->put_wide(printer, character);
}

static void fail_with(struct printer *printer, int error) {
    printer->has_failed = true;
    errno = error;
}

static void print_integer(struct printer *printer, struct conversion conversion, uintmax_t value) {
    static const char BITS[] = {8, 16, 32, LONG_BIT, 64};
    int letter = conversion.letter;
    int unused_bits = 64 - BITS[conversion.size];
    char digits[64];
    char *const end = digits + sizeof digits;
    char *first = end;
    char prefix[3] = "";
    if (letter == 'd' || letter == 'i') {
        intmax_t number = (intmax_t)(value << unused_bits) >> unused_bits;
        prefix[0] = number < 0 ? '-' : conversion.plus;
        value = number < 0 ? -(uintmax_t)number : (uintmax_t)number;
    } else {
        value = value << unused_bits >> unused_bits;
    }
    int bits_per_digit = 0;
    if (to_lower(letter) == 'x')
        bits_per_digit = 4;
    else if (letter == 'o')
        bits_per_digit = 3;
    else if (to_lower(letter) == 'b')
        bits_per_digit = 1;
    if (conversion.is_alternative && value != 0 && bits_per_digit != 0 && letter != 'o') {
        prefix[0] = '0';
        prefix[1] = letter;
    }
    if (bits_per_digit != 0) {
        for (; value != 0; value >>= bits_per_digit)
            *--first = (letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value & ((1 << bits_per_digit) - 1)];
    } else {
        for (; value > ULONG_MAX; value /= 10)
            *--first = '0' + value % 10;
        for (unsigned long word = value; word != 0; word /= 10)
            *--first = '0' + word % 10;
    }
    size_t count = end - first;
    size_t length = MAX(count, conversion.precision < 0 ? 1u : (unsigned)conversion.precision);
    length += letter == 'o' && conversion.is_alternative && length == count;
    conversion.pads_with_zeros &= conversion.precision < 0;
    size_t padding = __open_field(printer, &conversion, prefix, length);
    __put_repeated(printer, '0', length - count);
    __put(printer, first, count);
    __put_repeated(printer, ' ', padding);
}

/* Puts or only measures whole characters of a string, up to `most` units of output, and returns how many units. */
static size_t convert_string(struct printer *printer, struct text text, size_t most, bool only_measures) {
    size_t length = 0;
    for (size_t used;; skip(&text, used)) {
        if (length == most || peek(&text) == 0)
            return length;
        char bytes[MB_LEN_MAX];
        wchar_t character = peek(&text);
        used = text.is_wide ? 1 : mbrtowc(&character, text.at, MB_LEN_MAX, &(mbstate_t){0});
        size_t made = printer->put_wide ? 1 : wcrtomb(bytes, character, NULL);
        printer->has_failed |= used == INVALID || made == INVALID;
        if (printer->has_failed || made > most - length)
            return length;
        if (!only_measures && printer->put_wide)
            put_wide(printer, character);
        else if (!only_measures)
            __put(printer, bytes, made);
        length += made;
    }
}

static void print_string(struct printer *printer, struct conversion conversion, struct text text) {
    size_t most = conversion.precision < 0 ? SIZE_MAX : (size_t)conversion.precision;
    if (!text.at)
        text = narrow(most < strlen("(null)") ? "" : "(null)");
    bool is_plain = !text.is_wide && !printer->put_wide;
    size_t length = is_plain ? strnlen(text.at, most) : convert_string(printer, text, most, true);
    conversion.pads_with_zeros = false;
    size_t padding = __open_field(printer, &conversion, "", length);
    if (is_plain)
        __put(printer, text.at, length);
    else
        convert_string(printer, text, most, false);
    __put_repeated(printer, ' ', padding);
}

static void print_character(struct printer *printer, struct conversion conversion, int value) {
    char bytes[MB_LEN_MAX] = {value};
    bool is_wide = conversion.size == SIZE_LONG;
    size_t length = is_wide && !printer->put_wide ? wcrtomb(bytes, value, NULL) : 1;
    if (printer->put_wide && !is_wide) {
        value = btowc((unsigned char)value);
        if ((wint_t)value == WEOF)
            length = INVALID;
    }
    if (length == INVALID)
        return fail_with(printer, EILSEQ);
    conversion.pads_with_zeros = false;
    size_t padding = __open_field(printer, &conversion, "", length);
    if (printer->put_wide)
        put_wide(printer, value);
    else
        __put(printer, bytes, length);
    __put_repeated(printer, ' ', padding);
}

enum type { NO_ARGUMENT, INT, LONG, LONG_LONG, DOUBLE, LONG_DOUBLE, UNKNOWN };

/* A pointer travels as a long. */
union argument {
    uintmax_t integer;
    union floating floating;
};

static enum type type_of(const struct conversion *conversion) {
    switch (conversion->letter) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
        if (conversion->size == SIZE_LONG_LONG)
            return LONG_LONG;
        return conversion->size == SIZE_LONG ? LONG : INT;
    case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
        return conversion->size == SIZE_LONG_LONG ? LONG_DOUBLE : DOUBLE;
    case 'c':
        return INT;
    case 's': case 'p': case 'n':
        return LONG;
    case '%': case 'm':
        return NO_ARGUMENT;
    default:
        return UNKNOWN;
    }
}

struct arguments {
    va_list rest;
    /* If the format names positions, a first pass over it notes their types, and then all values are read. */
    unsigned char *types;
    union argument *values;
};

/* A position counts from 1, and 0 means the next argument. */
static void fetch(struct arguments *arguments, int position, enum type type, union argument *value) {
    if (type == NO_ARGUMENT)
        return;
    if (arguments->values) {
        *value = arguments->values[position];
    } else if (arguments->types) {
        arguments->types[position] = type;
        value->integer = 0;
    } else if (type == INT) {
        value->integer = va_arg(arguments->rest, int);
    } else if (type == LONG) {
        value->integer = va_arg(arguments->rest, long);
    } else if (type == LONG_LONG) {
        value->integer = va_arg(arguments->rest, long long);
    } else if (type == DOUBLE) {
        value->floating.twice = va_arg(arguments->rest, double);
    } else {
        value->floating.extended = va_arg(arguments->rest, long double);
    }
}

/* `position$`, or else 0. */
static int take_position(struct text *format) {
    if (!is_digit(peek(format)))
        return 0;
    struct text rest = *format;
    int position = __take_count(&rest);
    if (position <= 0 || position > NL_ARGMAX || !take(&rest, '$'))
        return 0;
    *format = rest;
    return position;
}

static void take_flags(struct text *format, struct conversion *conversion) {
    for (;; skip(format, 1)) {
        switch (peek(format)) {
        case '-': conversion->is_left = true; break;
        case '#': conversion->is_alternative = true; break;
        case '0': conversion->pads_with_zeros = true; break;
        case '+': conversion->plus = '+'; break;
        case ' ': conversion->plus = conversion->plus ?: ' '; break;
        /* No locale groups digits. */
        case '\'': break;
        default: return;
        }
    }
}

/* Reads what follows a percent sign, and its arguments. Returns 0 or an error. */
static int read_conversion(struct text *format, struct arguments *arguments, struct conversion *conversion,
                           union argument *value) {
    int position = take_position(format);
    *conversion = (struct conversion){.precision = -1};
    take_flags(format, conversion);
    if (take(format, '*')) {
        fetch(arguments, take_position(format), INT, value);
        conversion->is_left |= (int)value->integer < 0;
        conversion->width = (int)value->integer < 0 ? -(unsigned)value->integer : value->integer;
    } else {
        conversion->width = __take_count(format);
    }
    if (take(format, '.')) {
        if (take(format, '*')) {
            fetch(arguments, take_position(format), INT, value);
            conversion->precision = value->integer;
        } else {
            conversion->precision = __take_count(format);
            if (conversion->precision < 0)
                return EOVERFLOW;
        }
    }
    conversion->size = __take_size(format);
    conversion->letter = peek(format);
    if (conversion->letter == 'C' || conversion->letter == 'S') {
        conversion->letter = to_lower(conversion->letter);
        conversion->size = SIZE_LONG;
    }
    enum type type = type_of(conversion);
    if (type == UNKNOWN)
        return EINVAL;
    skip(format, 1);
    fetch(arguments, position, type, value);
    return conversion->width < 0 ? EOVERFLOW : 0;
}

static void convert(struct printer *printer, struct conversion *conversion, const union argument *value) {
    void *pointer = (void *)(uintptr_t)value->integer;
    switch (conversion->letter) {
    case '%':
        return __put(printer, "%", 1);
    case 'c':
        return print_character(printer, *conversion, value->integer);
    case 's':
        return print_string(printer, *conversion, (struct text){pointer, conversion->size == SIZE_LONG});
    case 'm':
        return print_string(printer, *conversion, narrow(strerror(errno)));
    case 'n':
        return __store_integer(pointer, conversion->size, printer->count);
    case 'p':
        if (!pointer) {
            conversion->precision = -1;
            return print_string(printer, *conversion, narrow("(nil)"));
        }
        conversion->letter = 'x';
        conversion->size = SIZE_LONG;
        conversion->is_alternative = true;
    }
    if (type_of(conversion) >= DOUBLE)
        __print_float(printer, *conversion, value->floating);
    else
        print_integer(printer, *conversion, value->integer);
}

/* Moves past the next percent sign, and puts what lies before it if there is a printer. */
static bool find_conversion(struct text *format, struct printer *printer) {
    if (format->is_wide) {
        for (; peek(format) && peek(format) != '%'; skip(format, 1))
            if (printer)
                put_wide(printer, peek(format));
    } else if (*format->at && *format->at != '%') {
        size_t length = strchrnul(format->at, '%') - format->at;
        if (printer)
            __put(printer, format->at, length);
        format->at += length;
    }
    return take(format, '%');
}

/* Reads all arguments, if the format names their positions. */
static bool load_positions(struct text format, struct arguments *arguments, union argument values[NL_ARGMAX + 1]) {
    unsigned char types[NL_ARGMAX + 1] = {0};
    struct conversion conversion;
    bool is_valid = true;
    arguments->types = types;
    while (is_valid && find_conversion(&format, NULL))
        is_valid = read_conversion(&format, arguments, &conversion, values) == 0;
    arguments->types = NULL;
    int count = NL_ARGMAX;
    while (count > 0 && types[count] == NO_ARGUMENT)
        count--;
    for (int position = 1; position <= count; position++)
        fetch(arguments, 0, types[position] ?: INT, &values[position]);
    arguments->values = values;
    return is_valid && types[0] == NO_ARGUMENT;
}

int __print(struct printer *printer, struct text format, va_list list) {
    union argument values[NL_ARGMAX + 1];
    union argument value;
    struct arguments arguments;
    arguments.types = NULL;
    arguments.values = NULL;
    va_copy(arguments.rest, list);
    for (struct text whole = format; !printer->has_failed && find_conversion(&format, printer);) {
        struct text after_percent = format;
        struct text ahead = format;
        struct conversion conversion;
        bool is_valid = arguments.values || !take_position(&ahead) || load_positions(whole, &arguments, values);
        int error = is_valid ? read_conversion(&format, &arguments, &conversion, &value) : EINVAL;
        /* As in glibc, a percent sign that starts no conversion stands for itself. */
        if (is_valid && error == EINVAL && peek(&format)) {
            __put(printer, "%", 1);
            format = after_percent;
        } else if (error || printer->count > INT_MAX) {
            fail_with(printer, error ?: EOVERFLOW);
        } else {
            convert(printer, &conversion, &value);
        }
    }
    va_end(arguments.rest);
    if (printer->has_failed)
        return -1;
    return printer->count > INT_MAX ? fail(EOVERFLOW) : (int)printer->count;
}
