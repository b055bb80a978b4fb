/* printf's floating-point conversions. Every digit is exact, and the last is rounded in the current mode. */

#include "print.h"

/* `significand` times 2 to the power of `exponent`. */
struct binary {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool is_negative;
    uint32_t significand[4];
    int exponent;
};

/* The values of `count` digits, of which `point` come before the point. All beyond them, on either side, are zero,
 * unless `has_more` says that some further down are not. */
struct digits {
    char *each;
    int count;
    int point;
    bool has_more;
};

static bool bit_at(const uint32_t *words, int index) { return index >= 0 && words[index / 32] >> index % 32 & 1; }

static struct binary unpack(union floating value, struct format format) {
    /* The sign and the exponent share a word in every format. */
    int top = format.stored_bits / 32;
    int shift = format.stored_bits % 32;
    int leading = format.precision - 1;
    int all_ones = 2 * bias_of(format) + 1;
    int biased = value.words[top] >> shift & all_ones;
    struct binary number = {.is_negative = bit_at(value.words, format.stored_bits + format.exponent_bits),
                            .exponent = MAX(biased, 1) - bias_of(format) - leading};
    value.words[top] &= (1u << shift) - 1;
    value.words[leading / 32] &= ~((uint32_t)(biased == all_ones) << leading % 32);
    for (int i = 0; i <= top; i++) {
        number.significand[i] = value.words[i];
        if (biased == all_ones)
            number.kind = MAX(number.kind, value.words[i] ? NOT_A_NUMBER : INFINITE);
    }
    number.significand[leading / 32] |= (uint32_t)(biased != 0) << leading % 32;
    return number;
}

enum { GROUP_DIGITS = 9, GROUP = 1000000000 };

static void write_group(char *to, uint32_t group) {
    for (int i = GROUP_DIGITS - 1; i >= 0; i--, group /= 10)
        to[i] = group % 10;
}

static void drop_leading_zeros(struct digits *digits) {
    for (; digits->count > 0 && digits->each[0] == 0; digits->each++) {
        digits->count--;
        digits->point--;
    }
}

static int most_integer_digits(const struct binary *number) { return MAX(number->exponent, 0) / 3 + 36 + GROUP_DIGITS; }

/* Makes more than `wanted` digits, counted from the point or else from the first, if there are that many. Those of
 * the integer end at `middle`, and those of the fraction start there. */
static struct digits to_decimal(const struct binary *number, char *middle, int wanted, bool counts_from_point) {
    size_t fraction_limbs = (MAX(-number->exponent, 0) + 31) / 32;
    size_t lowest = 0;
    uint32_t limbs[abs(number->exponent) / 32 + 6];
    memcpy(memset(limbs, 0, sizeof limbs), number->significand, sizeof number->significand);
    struct big whole = {limbs, LENGTH(number->significand)};
    __big_shift_left(&whole, number->exponent + 32 * fraction_limbs);

    struct digits digits = {middle};
    struct big integer = {limbs + fraction_limbs, whole.count - MIN(whole.count, fraction_limbs)};
    big_trim(&integer);
    while (integer.count > 0) {
        digits.each -= GROUP_DIGITS;
        write_group(digits.each, __big_divide(&integer, GROUP));
        digits.point += GROUP_DIGITS;
    }
    digits.count = digits.point;
    drop_leading_zeros(&digits);
    for (;;) {
        while (lowest < fraction_limbs && limbs[lowest] == 0)
            lowest++;
        digits.has_more = lowest < fraction_limbs;
        if (!digits.has_more || digits.count - (counts_from_point ? digits.point : 0) > wanted)
            return digits;
        /* What a multiplication carries out of the fraction is its next digits. */
        limbs[fraction_limbs] = 0;
        __big_multiply_add(&(struct big){limbs + lowest, fraction_limbs - lowest}, GROUP, 0);
        digits.each = digits.count > 0 ? digits.each : middle;
        write_group(digits.each + digits.count, limbs[fraction_limbs]);
        digits.count += GROUP_DIGITS;
        drop_leading_zeros(&digits);
    }
}

/* The leading bit of the format is the one digit before the point. */
static struct digits to_hexadecimal(const struct binary *number, char *room, int precision) {
    struct digits digits = {room, 0, 1};
    for (int top = precision + 2; top >= 0; top -= 4) {
        room[digits.count] = 0;
        for (int bit = top; bit > top - 4; bit--)
            room[digits.count] = 2 * room[digits.count] + bit_at(number->significand, bit);
        digits.count++;
    }
    return digits;
}

/* Keeps the first `kept` digits, which may be fewer than none, and leaves no zeros at their end. */
static void round_digits(struct digits *digits, int kept, int base, bool is_negative) {
    while (digits->count > 0 && digits->each[digits->count - 1] == 0)
        digits->count--;
    if (kept >= digits->count && !digits->has_more)
        return;
    int next = kept >= 0 && kept < digits->count ? digits->each[kept] : 0;
    bool is_exactly_half = 2 * next == base && kept + 1 == digits->count && !digits->has_more;
    enum rest rest = 2 * next < base ? BELOW_HALF : ABOVE_HALF;
    if (is_exactly_half)
        rest = HALF;
    bool goes_up = __rounds_away(is_negative, kept > 0 && digits->each[kept - 1] % 2, rest);
    int count = MAX(kept, 0);
    while (count > 0 && digits->each[count - 1] == (goes_up ? base - 1 : 0))
        count--;
    if (goes_up && count == 0) {
        digits->each[count++] = 1;
        digits->point += 1 - MIN(kept, 0);
    } else if (goes_up) {
        digits->each[count - 1]++;
    }
    digits->count = count;
}

/* Puts `length` digits, starting at an index that may lie outside those that there are. */
static void put_digits(struct printer *printer, const struct digits *digits, int first, size_t length) {
    size_t before = MIN((size_t)MAX(-first, 0), length);
    size_t present = MIN((size_t)MAX(digits->count - MAX(first, 0), 0), length - before);
    __put_repeated(printer, '0', before);
    __put(printer, digits->each + MAX(first, 0), present);
    __put_repeated(printer, '0', length - before - present);
}

static void lay_out(struct printer *printer, const struct conversion *conversion, const char *prefix,
                    struct digits *digits, size_t fraction_length, const char *suffix) {
    for (int i = 0; i < digits->count; i++)
        digits->each[i] += digits->each[i] < 10 ? '0' : conversion->letter - 10;
    int integer_length = MAX(digits->point, 1);
    bool has_point = fraction_length > 0 || conversion->is_alternative;
    size_t padding =
        __open_field(printer, conversion, prefix, integer_length + has_point + fraction_length + strlen(suffix));
    put_digits(printer, digits, digits->point - integer_length, integer_length);
    __put(printer, ".", has_point);
    put_digits(printer, digits, digits->point, fraction_length);
    __put(printer, suffix, strlen(suffix));
    __put_repeated(printer, ' ', padding);
}

static void write_exponent(char *to, int letter, int exponent, bool has_two_digits) {
    *to++ = letter;
    *to++ = exponent < 0 ? '-' : '+';
    if (has_two_digits && abs(exponent) < 10)
        *to++ = '0';
    __append_decimal(to, abs(exponent));
}

static void print_hexadecimal(struct printer *printer, const struct conversion *conversion, char *prefix,
                              const struct binary *number, int precision) {
    char room[32];
    char suffix[sizeof "p-16384"];
    struct digits digits = to_hexadecimal(number, room, precision);
    bool is_exact = conversion->precision < 0 || conversion->precision > (int)sizeof room;
    round_digits(&digits, is_exact ? digits.count : 1 + conversion->precision, 16, number->is_negative);
    bool is_zero = !(number->significand[0] | number->significand[1] | number->significand[2] | number->significand[3]);
    write_exponent(suffix, conversion->letter + 'p' - 'a', is_zero ? 0 : number->exponent + precision - 1, false);
    /* Rounding may have moved the first digit of a subnormal number. */
    digits.point = 1;
    strcat(prefix, conversion->letter == 'a' ? "0x" : "0X");
    int fraction_length = conversion->precision < 0 ? MAX(digits.count - 1, 0) : conversion->precision;
    lay_out(printer, conversion, prefix, &digits, fraction_length, suffix);
}

static void print_decimal(struct printer *printer, const struct conversion *conversion, const char *prefix,
                          const struct binary *number) {
    /* No number has digits beyond this, so a greater precision only adds zeros. */
    enum { MOST_DIGITS = 1 << 15 };
    int style = to_lower(conversion->letter);
    int precision = conversion->precision < 0 ? 6 : conversion->precision;
    if (style == 'g')
        precision = MAX(precision, 1);
    int wanted = MIN(precision, MOST_DIGITS) + (style == 'e');
    int before = most_integer_digits(number);
    char room[before + MIN(MAX(-number->exponent, 0), wanted) + 3 * GROUP_DIGITS];
    char suffix[sizeof "e-4966"] = "";
    struct digits digits = to_decimal(number, room + before, wanted, style == 'f');
    round_digits(&digits, wanted + (style == 'f' ? digits.point : 0), 10, number->is_negative);
    digits.point = digits.count > 0 ? digits.point : 1;

    if (style == 'e' || (style == 'g' && (digits.point < -3 || digits.point > precision))) {
        write_exponent(suffix, conversion->letter == style ? 'e' : 'E', digits.point - 1, true);
        digits.point = 1;
    }
    size_t fraction_length = precision;
    if (style == 'g' && conversion->is_alternative)
        fraction_length -= digits.point;
    else if (style == 'g')
        fraction_length = MAX(digits.count - digits.point, 0);
    lay_out(printer, conversion, prefix, &digits, fraction_length, suffix);
}

void __print_float(struct printer *printer, struct conversion conversion, union floating value) {
    struct format format = conversion.size == SIZE_LONG_LONG ? LONG_DOUBLE_FORMAT : DOUBLE_FORMAT;
    struct binary number = unpack(value, format);
    char prefix[sizeof "-0x"] = {number.is_negative ? '-' : conversion.plus};
    if (number.kind != FINITE) {
        bool is_lower = to_lower(conversion.letter) == conversion.letter;
        conversion.pads_with_zeros = false;
        size_t padding = __open_field(printer, &conversion, prefix, 3);
        if (number.kind == INFINITE)
            __put(printer, is_lower ? "inf" : "INF", 3);
        else
            __put(printer, is_lower ? "nan" : "NAN", 3);
        __put_repeated(printer, ' ', padding);
    } else if (to_lower(conversion.letter) == 'a') {
        print_hexadecimal(printer, &conversion, prefix, &number, format.precision);
    } else {
        print_decimal(printer, &conversion, prefix, &number);
    }
}
