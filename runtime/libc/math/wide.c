/* The arithmetic of wide numbers, with the special cases of IEEE 754. */
#include "wide.h"

static int larger(int a, int b) { return a > b ? a : b; }

/* The 32 bits that start `offset` bits after the top of the first digit. Those outside the digits are zero. */
static u32 window(const u32 *digits, int count, int offset) {
    unsigned index = offset >> 5;
    u64 both = (u64)(index < count ? digits[index] : 0) << 32 | (index + 1 < count ? digits[index + 1] : 0);
    return both << (offset & 31) >> 32;
}

/* Whether any bit from `offset` on is set. Such bits leave a one in a result's last place, so that it rounds right. */
static int has_bits_from(const u32 *digits, int count, int offset) {
    for (offset = larger(offset, 0); offset < 32 * count; offset += 32)
        if (window(digits, count, offset))
            return 1;
    return 0;
}

u32 bits_at(const Wide *x, int offset) { return window(x->digits, x->size, offset); }

/* How many digits there are without the zeros at the end. */
static int length(const Wide *x) {
    int count = x->size;
    while (x->digits[count - 1] == 0)
        count--;
    return count;
}

Wide from_digits(int is_negative, int exponent, const u32 *digits, int count, int size) {
    int first = 0;
    while (first < count && digits[first] == 0)
        first++;
    if (first == count)
        return (Wide){ZERO, is_negative, size};
    int offset = 32 * first + __builtin_clz(digits[first]);
    Wide x = {FINITE, is_negative, size, exponent - offset};
    for (int index = 0; index < size; index++, offset += 32)
        x.digits[index] = window(digits, count, offset);
    x.digits[size - 1] |= has_bits_from(digits, count, offset);
    return x;
}

Wide integer(s64 number) {
    u64 magnitude = number < 0 ? -(u64)number : number;
    return from_digits(number < 0, 64, (u32[]){magnitude >> 32, magnitude}, 2, 2);
}

Wide constant(Constant which, int size) { return from_digits(0, 32, CONSTANT_DIGITS[which], 1 + MOST_DIGITS, size); }

Wide widened(Format format, const void *value) {
    Number number = __tc_unpack(format, value);
    Bits bits = number.significand;
    int exponent = number.kind == FINITE ? number.exponent + 1 : 0;
    return (Wide){number.kind, number.is_negative, format == BINARY128 ? 5 : 3, exponent,
                  {bits.high >> 32, bits.high, bits.low >> 32, bits.low}};
}

void narrow(Format format, void *value, Wide x) {
    const u32 *digits = x.digits;
    Bits bits = {(u64)digits[2] << 32 | digits[3], (u64)digits[0] << 32 | digits[1]};
    bits.low |= has_bits_from(digits, x.size, 128);
    __tc_pack(format, value, (Number){x.kind, x.is_negative, x.exponent - 1, bits});
    if (x.kind == FINITE && (x.exponent < FLT_MIN_EXP || x.exponent >= FLT_MAX_EXP)) {
        Wide rounded = widened(format, value);
        if (rounded.kind != FINITE || rounded.exponent < x.exponent - (x.exponent < 0))
            errno = ERANGE;
    }
}

Wide from_double(double x) { return widened(BINARY64, &x); }
Wide from_long_double(long double x) { return widened(LONG_DOUBLE, &x); }

double to_double(Wide x) {
    double value;
    narrow(BINARY64, &value, x);
    return value;
}

long double to_long_double(Wide x) {
    long double value;
    narrow(LONG_DOUBLE, &value, x);
    return value;
}

double slowly(Unary *function, double x) { return to_double(function(from_double(x))); }

double slowly_of_two(Wide function(Wide, Wide), double x, double y) {
    return to_double(function(from_double(x), from_double(y)));
}

Wide domain_error(void) {
    errno = EDOM;
    return (Wide){SIGNALLING_NAN, 0, 1};
}

Wide pole(int is_negative) {
    errno = ERANGE;
    __sfp_handle_exceptions(DIVISION_BY_ZERO);
    return (Wide){INFINITE, is_negative, 1};
}

/* Compares magnitudes: negative, zero or positive. */
static int order(const Wide *a, const Wide *b) {
    if (a->kind != FINITE || b->kind != FINITE)
        return a->kind - b->kind;
    if (a->exponent != b->exponent)
        return a->exponent - b->exponent;
    for (int index = 0; index < MOST_DIGITS; index++)
        if (a->digits[index] != b->digits[index])
            return a->digits[index] < b->digits[index] ? -1 : 1;
    return 0;
}

int compare(Wide a, Wide b) { return order(&a, &b); }

Wide add(Wide a, Wide b) {
    int size = larger(a.size, b.size);
    a.size = size;
    b.size = size;
    int is_difference = a.is_negative != b.is_negative;
    int ranking = order(&a, &b);
    const Wide *large = ranking < 0 ? &b : &a;
    const Wide *small = ranking < 0 ? &a : &b;
    if (ranking == 0 && is_difference && a.kind <= INFINITE)
        return a.kind == INFINITE ? domain_error() : (Wide){ZERO, 0, size};
    if (large->kind != FINITE || small->kind == ZERO)
        return *large;
    /* With one digit for the carry, and one to guard. */
    u32 sum[MOST_DIGITS + 2];
    int gap = large->exponent - small->exponent;
    s64 carry = 0;
    for (int index = size; index >= 0; index--) {
        s64 other = window(small->digits, size, 32 * index - gap);
        if (index == size)
            other |= has_bits_from(small->digits, size, 32 * (size + 1) - gap);
        else
            carry += large->digits[index];
        carry += is_difference ? -other : other;
        sum[index + 1] = carry;
        carry >>= 32;
    }
    sum[0] = carry;
    return from_digits(large->is_negative, large->exponent + 32, sum, size + 2, size);
}

Wide multiply(Wide a, Wide b) {
    int size = larger(a.size, b.size);
    int is_negative = a.is_negative != b.is_negative;
    if (!is_number(a) || !is_number(b))
        return a.kind < b.kind ? b : a;
    if (a.kind == INFINITE || b.kind == INFINITE)
        return a.kind == ZERO || b.kind == ZERO ? domain_error() : (Wide){INFINITE, is_negative, size};
    if (a.kind == ZERO || b.kind == ZERO)
        return (Wide){ZERO, is_negative, size};
    u32 product[2 * MOST_DIGITS] = {0};
    int rows = length(&a);
    int columns = length(&b);
    for (int row = rows - 1; row >= 0; row--) {
        u64 carry = 0;
        for (int column = columns - 1; column >= 0; column--) {
            carry += (u64)a.digits[row] * b.digits[column] + product[row + column + 1];
            product[row + column + 1] = carry;
            carry >>= 32;
        }
        product[row] = carry;
    }
    return from_digits(is_negative, a.exponent + b.exponent, product, rows + columns, size);
}

/* Adds `factor` times the divisor to the `count` + 1 digits of `rest`, and gives what is carried out of them. */
static int add_multiple(u32 *rest, const u32 *divisor, int count, u32 factor, int sign) {
    u64 product = 0;
    s64 carry = 0;
    for (int index = count; index >= 0; index--) {
        product = (product >> 32) + (index ? (u64)factor * divisor[index - 1] : 0);
        carry += rest[index] + sign * (s64)(u32)product;
        rest[index] = carry;
        carry >>= 32;
    }
    return carry;
}

Wide divide(Wide a, Wide b) {
    int size = larger(a.size, b.size);
    int is_negative = a.is_negative != b.is_negative;
    if (!is_number(a) || !is_number(b))
        return a.kind < b.kind ? b : a;
    if (a.kind == FINITE && b.kind == ZERO)
        return pole(is_negative);
    if (a.kind != FINITE || b.kind != FINITE)
        return a.kind == b.kind ? domain_error() : (Wide){a.kind > b.kind ? INFINITE : ZERO, is_negative, size};
    u32 rest[2 * MOST_DIGITS + 1] = {0};
    u32 quotient[MOST_DIGITS + 2];
    int count = length(&b);
    __builtin_memcpy(rest + 1, a.digits, sizeof a.digits);
    for (int index = 0; index <= size; index++) {
        /* The top digits give a guess that is at most two too large. */
        u64 guess = ((u64)rest[index] << 32 | rest[index + 1]) / b.digits[0];
        quotient[index] = guess >> 32 ? ~0u : guess;
        int sign = add_multiple(rest + index, b.digits, count, quotient[index], -1);
        while (sign < 0) {
            sign += add_multiple(rest + index, b.digits, count, 1, 1);
            quotient[index]--;
        }
    }
    quotient[size + 1] = has_bits_from(rest + size, count + 1, 0);
    return from_digits(is_negative, a.exponent - b.exponent + 32, quotient, size + 2, size);
}

Wide scaled(Wide x, u32 numerator, u32 denominator) {
    if (x.kind != FINITE)
        return x;
    u32 digits[MOST_DIGITS + 2] = {0};
    u64 carry = 0;
    u64 rest = 0;
    for (int index = x.size; index >= 0; index--) {
        if (index > 0)
            carry += (u64)x.digits[index - 1] * numerator;
        digits[index] = carry;
        carry >>= 32;
    }
    for (int index = 0; index < x.size + 2; index++) {
        rest = rest << 32 | digits[index];
        digits[index] = rest / denominator;
        rest -= (u64)digits[index] * denominator;
    }
    digits[x.size + 1] |= rest != 0;
    return from_digits(x.is_negative, x.exponent + 32, digits, x.size + 2, x.size);
}

Wide root(Wide x) {
    if (x.is_negative && is_number(x) && x.kind != ZERO)
        return domain_error();
    if (x.kind != FINITE)
        return x;
    u64 top = ((u64)x.digits[0] << 32 | x.digits[1]) >> (x.exponent & 1);
    u32 seed = 0;
    for (u32 bit = 1u << 31; bit; bit >>= 1)
        if ((u64)(seed | bit) * (seed | bit) <= top)
            seed |= bit;
    /* Each step of Newton's method doubles the number of bits that are right. */
    Wide y = from_digits(0, (x.exponent + 1) >> 1, &seed, 1, x.size);
    for (int bits = 31; bits < 32 * x.size; bits *= 2)
        y = shifted(add(y, divide(x, y)), -1);
    return y;
}

Wide snapped(Wide x) {
    if (x.kind == FINITE) {
        x = add(x, from_digits(x.is_negative, x.exponent - 32 * x.size + 32, &(u32){1 << 19}, 1, 1));
        x.digits[x.size - 1] &= ~0u << 20;
    }
    return x;
}

Wide fraction(Wide x, int *whole) {
    *whole = 0;
    if (x.kind != FINITE || x.exponent < 0)
        return x;
    u32 digits[MOST_DIGITS];
    for (int index = 0; index < x.size; index++)
        digits[index] = bits_at(&x, x.exponent + 32 * index);
    u32 rounds_out = digits[0] >> 31;
    u32 magnitude = bits_at(&x, x.exponent - 32) + rounds_out;
    *whole = x.is_negative ? -magnitude : magnitude;
    Wide rest = from_digits(x.is_negative, 0, digits, x.size, x.size);
    return rounds_out ? add(rest, integer(x.is_negative ? 1 : -1)) : rest;
}

Wide series(Wide term, Wide z, Ratio ratio, int most) {
    Wide sum = term;
    for (int k = 1; k < most && term.kind == FINITE && term.exponent > sum.exponent - 32 * z.size; k++) {
        int denominator = (ratio.b[0] * k + ratio.b[1]) * (ratio.c[0] * k + ratio.c[1]);
        term = scaled(multiply(term, z), ratio.a[0] * k + ratio.a[1], denominator);
        sum = add(sum, term);
    }
    return sum;
}
