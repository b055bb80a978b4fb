/* Arithmetic on _BitInt of any width. A value is a row of words, lowest first. A `precision` is a width in bits, negated
   for a signed type. The spare bits of an operand may be anything, and those of a result are its extension. A result
   shares no memory with an operand. */
#include "number.h"

/* The psABI makes the size a multiple of this many words. */
enum { CHUNK_WORDS = _Alignof(_BitInt(65)) / sizeof(word) };

static int width_of(int precision) { return precision < 0 ? -precision : precision; }

/* The words that hold some of the value's bits. */
static int length_of(int precision) { return (width_of(precision) + WORD_BITS - 1) / WORD_BITS; }

static int is_negative(const word *value, int precision) {
    int top = -precision - 1;
    return precision < 0 && value[top / WORD_BITS] >> top % WORD_BITS & 1;
}

/* A word of the value, as if that went on for ever in both directions. */
static word word_at(const word *value, int precision, int index) {
    int bits_left = width_of(precision) - index * WORD_BITS;
    if (index < 0)
        return 0;
    if (bits_left >= WORD_BITS)
        return value[index];
    word extension = -(word)is_negative(value, precision);
    if (bits_left <= 0)
        return extension;
    word spare = (word)-1 << bits_left;
    return (value[index] & ~spare) | (extension & spare);
}

/* The same for the word that starts at any bit. */
static word word_from_bit(const word *value, int precision, int bit) {
    int shift = bit & (WORD_BITS - 1);
    int index = (bit - shift) / WORD_BITS;
    word low = word_at(value, precision, index);
    return shift ? low >> shift | word_at(value, precision, index + 1) << (WORD_BITS - shift) : low;
}

static void extend(word *result, int precision) {
    int length = length_of(precision);
    int whole_length = (length + CHUNK_WORDS - 1) / CHUNK_WORDS * CHUNK_WORDS;
    for (int index = length - 1; index < whole_length; index++)
        result[index] = word_at(result, precision, index);
}

/* Sets `result` to a + (b ^ flip) + (flip & 1), which is the difference if `flip` is all ones. It may be `a`. */
static void add_words(word *result, const word *a, const word *b, word flip, int length) {
    word carry = flip & 1;
    for (int index = 0; index < length; index++) {
        pair sum = (pair)a[index] + (b[index] ^ flip) + carry;
        result[index] = (word)sum;
        carry = high_word(sum);
    }
}

static void negate(word *value, int length) {
    word carry = 1;
    for (int index = 0; index < length; index++) {
        value[index] = ~value[index] + carry;
        carry &= value[index] == 0;
    }
}

/* Stores the absolute value, and returns how many words that needs. */
static int magnitude_of(word *result, const word *value, int precision) {
    int length = length_of(precision);
    for (int index = 0; index < length; index++)
        result[index] = word_at(value, precision, index);
    if (is_negative(value, precision))
        negate(result, length);
    while (length > 0 && result[length - 1] == 0)
        length--;
    return length;
}

static int leading_zeros(word value) { return __builtin_clzl(value); }

HELPER void __tc_bit_int_convert(word *result, int precision, const word *value, int own_precision) {
    for (int index = 0; index < length_of(precision); index++)
        result[index] = word_at(value, own_precision, index);
    extend(result, precision);
}

HELPER int __tc_bit_int_compare(const word *a, const word *b, int precision) {
    int signs = is_negative(b, precision) - is_negative(a, precision);
    for (int index = length_of(precision) - 1; signs == 0 && index >= 0; index--) {
        word left = word_at(a, precision, index);
        word right = word_at(b, precision, index);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return signs;
}

#define BITWISE(name, operator)                                                                  \
    HELPER void __tc_bit_int_##name(word *result, const word *a, const word *b, int precision) { \
        for (int index = 0; index < length_of(precision); index++)                               \
            result[index] = a[index] operator b[index];                                          \
        extend(result, precision);                                                               \
    }

BITWISE(and, &)
BITWISE(or, |)
BITWISE(xor, ^)

HELPER void __tc_bit_int_add(word *result, const word *a, const word *b, int precision) {
    add_words(result, a, b, 0, length_of(precision));
    extend(result, precision);
}

HELPER void __tc_bit_int_subtract(word *result, const word *a, const word *b, int precision) {
    add_words(result, a, b, -1, length_of(precision));
    extend(result, precision);
}

HELPER void __tc_bit_int_multiply(word *result, const word *a, const word *b, int precision) {
    int length = length_of(precision);
    for (int row = 0; row < length; row++) {
        word carry = 0;
        for (int column = 0; row + column < length; column++) {
            word earlier = row == 0 ? 0 : result[row + column];
            pair sum = (pair)a[row] * b[column] + earlier + carry;
            result[row + column] = (word)sum;
            carry = high_word(sum);
        }
    }
    extend(result, precision);
}

HELPER void __tc_bit_int_shift_right(word *result, const word *value, int count, int precision) {
    for (int index = 0; index < length_of(precision); index++)
        result[index] = word_from_bit(value, precision, index * WORD_BITS + count);
    extend(result, precision);
}

HELPER void __tc_bit_int_shift_left(word *result, const word *value, int count, int precision) {
    __tc_bit_int_shift_right(result, value, -count, precision);
}

/* Subtracts `factor` times the divisor from `rest`, which has one more word. Returns whether that was too much. */
static int subtract_multiple(word *rest, const word *divisor, int length, word factor) {
    word borrow = 0;
    for (int index = 0; index <= length; index++) {
        pair product = (index < length ? (pair)divisor[index] * factor : 0) + borrow;
        borrow = high_word(product) + (rest[index] < (word)product);
        rest[index] -= (word)product;
    }
    return borrow != 0;
}

/* Long division, a word at a time (Knuth's algorithm D). `rest` has `length` + 1 words, and is left with the remainder.
   The divisor's top bit is set and a zero follows it, so that each guess is at most 2 too large. */
static void divide_words(word *quotient, word *rest, int length, const word *divisor, int divisor_length) {
    for (int index = length - divisor_length; index >= 0; index--) {
        word *window = rest + index;
        pair guess = make_pair(window[divisor_length], window[divisor_length - 1]) / divisor[divisor_length - 1];
        word digit = high_word(guess) ? -1 : (word)guess;
        int is_too_large = subtract_multiple(window, divisor, divisor_length, digit);
        while (is_too_large) {
            digit--;
            add_words(window, window, divisor, 0, divisor_length + 1);
            is_too_large = window[divisor_length] != 0;
        }
        quotient[index] = digit;
    }
}

/* Stores both in `length_of(precision)` words, without their extension. */
static void divide(word *quotient, word *remainder, const word *a, const word *b, int precision) {
    int length = length_of(precision);
    int whole = length * WORD_BITS;
    word rest[length + 1];
    word divisor[length + 1];
    magnitude_of(remainder, a, precision);
    int divisor_length = magnitude_of(quotient, b, precision);
    if (divisor_length == 0)
        __builtin_trap();
    int shift = leading_zeros(quotient[divisor_length - 1]);
    for (int index = 0; index <= length; index++) {
        rest[index] = word_from_bit(remainder, whole, index * WORD_BITS - shift);
        divisor[index] = word_from_bit(quotient, whole, index * WORD_BITS - shift);
    }
    for (int index = length - divisor_length + 1; index < length; index++)
        quotient[index] = 0;
    divide_words(quotient, rest, length, divisor, divisor_length);
    for (int index = 0; index < length; index++)
        remainder[index] = word_from_bit(rest, whole, index * WORD_BITS + shift);
    if (is_negative(a, precision) != is_negative(b, precision))
        negate(quotient, length);
    if (is_negative(a, precision))
        negate(remainder, length);
}

HELPER void __tc_bit_int_quotient(word *result, const word *a, const word *b, int precision) {
    word remainder[length_of(precision)];
    divide(result, remainder, a, b, precision);
    extend(result, precision);
}

HELPER void __tc_bit_int_remainder(word *result, const word *a, const word *b, int precision) {
    word quotient[length_of(precision)];
    divide(quotient, result, a, b, precision);
    extend(result, precision);
}

/* A floating type is given by the bytes that hold its value. */
static Format format_of(int size) {
    switch (size) {
    case 4: return BINARY32;
    case 8: return BINARY64;
    case 10: return EXTENDED80;
    default: return BINARY128;
    }
}

/* A significand as a row of words. */
typedef union { Bits bits; word words[sizeof(Bits) / sizeof(word)]; } Significand;

HELPER void __tc_bit_int_to_float(void *result, int size, const word *value, int precision) {
    word magnitude[length_of(precision)];
    int length = magnitude_of(magnitude, value, precision);
    int lowest = length ? length * WORD_BITS - leading_zeros(magnitude[length - 1]) - 128 : 0;
    Significand top;
    for (int index = 0; index < 128 / WORD_BITS; index++)
        top.words[index] = word_from_bit(magnitude, length * WORD_BITS, lowest + index * WORD_BITS);
    /* The lowest bit stands for all that do not fit. */
    for (int bit = lowest; bit > 0; bit -= WORD_BITS)
        top.words[0] |= word_from_bit(magnitude, length * WORD_BITS, bit - WORD_BITS) != 0;
    __tc_pack(format_of(size), result, (Number){FINITE, is_negative(value, precision), lowest + 127, top.bits});
}

/* C leaves a value that does not fit undefined. */
HELPER void __tc_bit_int_from_float(word *result, int precision, const void *value, int size) {
    Number number = __tc_unpack(format_of(size), value);
    Significand top = {number.kind == FINITE ? number.significand : (Bits){0, 0}};
    for (int index = 0; index < length_of(precision); index++)
        result[index] = word_from_bit(top.words, 128, index * WORD_BITS + 127 - number.exponent);
    if (number.is_negative)
        negate(result, length_of(precision));
    extend(result, precision);
}
