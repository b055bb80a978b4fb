/* Integers as text, and their arithmetic. */

#include "text/text.h"
#include <inttypes.h>

/* Moves past a prefix that gives the base or repeats it. */
static unsigned take_base(struct text *text, unsigned base) {
    bool is_hexadecimal = peek(text) == '0' && to_lower(peek_at(text, 1)) == 'x' && digit_value(peek_at(text, 2)) < 16;
    if (is_hexadecimal && (base == 0 || base == 16)) {
        skip(text, 2);
        return 16;
    }
    if (base)
        return base;
    return peek(text) == '0' ? 8 : 10;
}

/* For a type whose values go from `least` to `most`. `end` is null, or where to put a pointer to what is left. */
static uintmax_t parse(struct text text, void *end, unsigned base, intmax_t least, uintmax_t most) {
    const char *rest = text.at;
    uintmax_t value = 0;
    bool is_negative = __take_sign(&text);
    bool is_too_large = false;
    if (base == 1 || base > 36) {
        errno = EINVAL;
    } else {
        base = take_base(&text, base);
        for (;;) {
            unsigned digit = digit_value(peek(&text));
            if (digit >= base)
                break;
            is_too_large |= value > UINTMAX_MAX / 64 && value > (UINTMAX_MAX - digit) / base;
            value = value * base + digit;
            skip(&text, 1);
            rest = text.at;
        }
    }
    if (end)
        __builtin_memcpy(end, &rest, sizeof rest);
    uintmax_t limit = is_negative && least < 0 ? -(uintmax_t)least : most;
    if (!is_too_large && value <= limit)
        return is_negative ? -value : value;
    errno = ERANGE;
    return is_negative && least < 0 ? (uintmax_t)least : most;
}

#define PARSERS(Type, suffix, least, most) \
    Type strto##suffix(const char *text, char **end, int base) { return parse(narrow(text), end, base, least, most); } \
    Type wcsto##suffix(const wchar_t *text, wchar_t **end, int base) { \
        return parse(wide(text), end, base, least, most); \
    }

PARSERS(long, l, LONG_MIN, LONG_MAX)
PARSERS(long long, ll, LLONG_MIN, LLONG_MAX)
PARSERS(intmax_t, imax, INTMAX_MIN, INTMAX_MAX)
PARSERS(unsigned long, ul, 0, ULONG_MAX)
PARSERS(unsigned long long, ull, 0, ULLONG_MAX)
PARSERS(uintmax_t, umax, 0, UINTMAX_MAX)

int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }

char *__append_decimal(char *to, long long number) {
    char digits[20];
    char *first = digits + sizeof digits;
    unsigned long long rest = number < 0 ? -(unsigned long long)number : (unsigned long long)number;
    do
        *--first = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0)
        *to++ = '-';
    to = mempcpy(to, first, digits + sizeof digits - first);
    *to = 0;
    return to;
}

#define ARITHMETIC(Type, prefix) \
    Type prefix##abs(Type value) { return value < 0 ? -value : value; } \
    prefix##div_t prefix##div(Type a, Type b) { return (prefix##div_t){a / b, a % b}; }

ARITHMETIC(int, )
ARITHMETIC(long, l)
ARITHMETIC(long long, ll)
ARITHMETIC(intmax_t, imax)
