/* strtod and its kin. Every result is correctly rounded, in the current mode. */

#include "exact.h"
#include "text/text.h"

/* Its value is `digits`, times 10 or for hexadecimal 2 to the power of `exponent`. */
struct numeral {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool is_negative;
    unsigned base;
    /* The significant digits, without zeros at either end. A point may lie among them. */
    struct text digits;
    size_t count;
    long long exponent;
};

static bool take_word(struct text *text, const char *word) {
    size_t length = 0;
    for (; word[length]; length++)
        if (to_lower(peek_at(text, length)) != word[length])
            return false;
    skip(text, length);
    return true;
}

/* `( letters, digits and underscores )`, if it is whole. */
static void skip_nan_payload(struct text *text) {
    struct text rest = *text;
    if (!take(&rest, '('))
        return;
    while (digit_value(peek(&rest)) < 36 || peek(&rest) == '_')
        skip(&rest, 1);
    if (take(&rest, ')'))
        *text = rest;
}

static bool starts_significand(const struct text *text, size_t index, unsigned base) {
    return digit_value(peek_at(text, index + (peek_at(text, index) == '.'))) < base;
}

/* Leaves the exponent in units of digits. */
static void read_significand(struct text *text, struct numeral *numeral) {
    size_t zeros = 0;
    for (bool is_after_point = false;; skip(text, 1)) {
        unsigned digit = digit_value(peek(text));
        if (peek(text) == '.' && !is_after_point) {
            is_after_point = true;
            continue;
        }
        if (digit >= numeral->base)
            break;
        numeral->exponent -= is_after_point;
        if (digit == 0) {
            zeros++;
        } else if (numeral->count == 0) {
            numeral->digits = *text;
            numeral->count = 1;
            zeros = 0;
        } else {
            numeral->count += zeros + 1;
            zeros = 0;
        }
    }
    numeral->exponent += zeros;
}

static long long read_exponent(struct text *text, int letter) {
    struct text rest = *text;
    if (!take(&rest, letter) && !take(&rest, letter - 'a' + 'A'))
        return 0;
    bool is_negative = !take(&rest, '+') && take(&rest, '-');
    long long value = 0;
    /* A letter with no digit after it is not part of the number. */
    while (is_digit(peek(&rest))) {
        value = MIN(value, LLONG_MAX / 100) * 10 + (peek(&rest) - '0');
        skip(&rest, 1);
        *text = rest;
    }
    return is_negative ? -value : value;
}

/* Without a numeral, the text stays where it is and the value is zero. */
static struct numeral read_numeral(struct text *text) {
    struct text rest = *text;
    struct numeral numeral = {.is_negative = __take_sign(&rest), .base = 10};
    if (starts_significand(&rest, 0, 10)) {
        if (peek(&rest) == '0' && to_lower(peek_at(&rest, 1)) == 'x' && starts_significand(&rest, 2, 16)) {
            numeral.base = 16;
            skip(&rest, 2);
        }
        read_significand(&rest, &numeral);
        if (numeral.base == 16)
            numeral.exponent *= 4;
        numeral.exponent += read_exponent(&rest, numeral.base == 16 ? 'p' : 'e');
    } else if (take_word(&rest, "infinity") || take_word(&rest, "inf")) {
        numeral.kind = INFINITE;
    } else if (take_word(&rest, "nan")) {
        numeral.kind = NOT_A_NUMBER;
        skip_nan_payload(&rest);
    } else {
        return (struct numeral){0};
    }
    *text = rest;
    return numeral;
}

/* The value of the next few digits. */
static uint64_t take_digits(struct numeral *numeral, size_t count) {
    uint64_t value = 0;
    for (; count > 0; count--, skip(&numeral->digits, 1)) {
        take(&numeral->digits, '.');
        value = value * numeral->base + digit_value(peek(&numeral->digits));
    }
    return value;
}

static uint32_t power(uint32_t base, size_t exponent) {
    uint32_t result = 1;
    while (exponent-- > 0)
        result *= base;
    return result;
}

static void set_bits(union floating *value, int lowest, uint32_t bits) {
    value->words[lowest / 32] |= bits << lowest % 32;
}

static union floating encode(struct format format, bool is_negative, int biased_exponent,
                             const struct big *significand) {
    union floating value = {0};
    memcpy(value.words, significand->limbs, significand->count * sizeof *value.words);
    value.words[format.stored_bits / 32] &= (1u << format.stored_bits % 32) - 1;
    set_bits(&value, format.stored_bits, is_negative << format.exponent_bits | biased_exponent);
    return value;
}

static union floating encode_special(struct format format, bool is_negative, bool is_nan) {
    uint32_t limbs[5] = {is_nan ? 3 : 2};
    struct big significand = {limbs, 1};
    __big_shift_left(&significand, format.precision - 2);
    return encode(format, is_negative, 2 * bias_of(format) + 1, &significand);
}

static union floating overflow(struct format format, bool is_negative) {
    errno = ERANGE;
    if (__rounds_away(is_negative, true, ABOVE_HALF))
        return encode_special(format, is_negative, false);
    struct big all_ones = {(uint32_t[]){-1, -1, -1, -1}, (format.precision + 31) / 32};
    return encode(format, is_negative, 2 * bias_of(format), &all_ones);
}

/* Rounds `number` times 2 to the power of `exponent`, which has more bits than the format. With `is_more`, the true
 * value is a little larger than that. */
static union floating round_to(struct format format, bool is_negative, struct big *number, int exponent, bool is_more) {
    int leading = (int)big_bit_count(number) - 1 + exponent;
    int least = 1 - bias_of(format);
    int last_place = MAX(leading, least) - (format.precision - 1);
    is_more |= __big_shift_right(number, last_place - exponent - 1);
    enum rest rest = HALF * __big_shift_right(number, 1) + is_more;
    if (rest != NOTHING && __rounds_away(is_negative, number->count && number->limbs[0] & 1, rest))
        __big_multiply_add(number, 1, 1);
    if ((int)big_bit_count(number) > format.precision) {
        __big_shift_right(number, 1);
        last_place++;
    }
    bool is_normal = (int)big_bit_count(number) == format.precision;
    int biased_exponent = is_normal ? last_place + format.precision - 1 + bias_of(format) : 0;
    if (biased_exponent > 2 * bias_of(format))
        return overflow(format, is_negative);
    if (!is_normal && rest != NOTHING)
        errno = ERANGE;
    return encode(format, is_negative, biased_exponent, number);
}

static union floating convert_finite(struct format format, struct numeral numeral) {
    enum { DIGITS_AT_ONCE = 7, FIVES_AT_ONCE = 13 };
    bool is_decimal = numeral.base == 10;
    /* No number half-way between two of the format has more digits. Further digits only break a tie. */
    size_t count = MIN(numeral.count, (size_t)(bias_of(format) * 7 / 10 + format.precision + 10));
    bool is_more = count < numeral.count;
    long long exponent = numeral.exponent + (long long)(numeral.count - count) * (is_decimal ? 1 : 4);
    /* Beyond these bounds, the result is the same as at them. */
    int range = bias_of(format) + format.precision + 8;
    int reach = is_decimal ? range * 31 / 100 + 2 : range;
    exponent = MAX(MIN(exponent, reach), -reach - (long long)count * (is_decimal ? 1 : 4));

    /* A power of ten is one of five and one of two. A five has less than 7/3 bits. */
    int fives = is_decimal ? exponent : 0;
    int bits_of_fives = abs(fives) * 7 / 3 + 1;
    uint32_t limbs[(4 * count + bits_of_fives + format.precision) / 32 + 4];
    struct big number = {limbs, 0};
    while (count > 0) {
        size_t step = MIN(count, DIGITS_AT_ONCE);
        __big_multiply_add(&number, power(numeral.base, step), take_digits(&numeral, step));
        count -= step;
    }
    int missing_bits = format.precision + 2 + (fives < 0 ? bits_of_fives : 0) - (int)big_bit_count(&number);
    __big_shift_left(&number, MAX(missing_bits, 0));
    for (int left = abs(fives); left > 0; left -= FIVES_AT_ONCE) {
        uint32_t factor = power(5, MIN(left, FIVES_AT_ONCE));
        if (fives > 0)
            __big_multiply_add(&number, factor, 0);
        else
            is_more |= __big_divide(&number, factor) != 0;
    }
    return round_to(format, numeral.is_negative, &number, exponent - MAX(missing_bits, 0), is_more);
}

/* If the digits and the power of ten are both exact doubles, one operation rounds correctly. */
static bool is_simple_double(const struct numeral *numeral) {
    return FLT_EVAL_METHOD == 0 && numeral->base == 10 && numeral->count <= 15 && llabs(numeral->exponent) <= 22;
}

static double simple_double(struct numeral numeral) {
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int64_t digits = take_digits(&numeral, numeral.count);
    double value = numeral.is_negative ? -digits : digits;
    return numeral.exponent < 0 ? value / POWERS[-numeral.exponent] : value * POWERS[numeral.exponent];
}

/* `end` is null, or where to put a pointer to the first character that is left. */
static union floating parse(struct format format, struct text text, void *end) {
    struct numeral numeral = read_numeral(&text);
    if (end)
        memcpy(end, &text.at, sizeof text.at);
    if (numeral.kind != FINITE)
        return encode_special(format, numeral.is_negative, numeral.kind == NOT_A_NUMBER);
    if (numeral.count == 0)
        return encode(format, numeral.is_negative, 0, &(struct big){(uint32_t[]){0}, 0});
    if (format.precision == DBL_MANT_DIG && is_simple_double(&numeral))
        return (union floating){.twice = simple_double(numeral)};
    return convert_finite(format, numeral);
}

float strtof(const char *text, char **end) { return parse(FLOAT_FORMAT, narrow(text), end).single; }
double strtod(const char *text, char **end) { return parse(DOUBLE_FORMAT, narrow(text), end).twice; }
long double strtold(const char *text, char **end) { return parse(LONG_DOUBLE_FORMAT, narrow(text), end).extended; }
double atof(const char *text) { return strtod(text, NULL); }

float wcstof(const wchar_t *text, wchar_t **end) { return parse(FLOAT_FORMAT, wide(text), end).single; }
double wcstod(const wchar_t *text, wchar_t **end) { return parse(DOUBLE_FORMAT, wide(text), end).twice; }
long double wcstold(const wchar_t *text, wchar_t **end) { return parse(LONG_DOUBLE_FORMAT, wide(text), end).extended; }
