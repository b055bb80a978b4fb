/* Large natural numbers, and rounding. */

#include "exact.h"

void __big_multiply_add(struct big *number, uint32_t factor, uint32_t addend) {
    for (size_t i = 0; i < number->count; i++) {
        uint64_t product = (uint64_t)number->limbs[i] * factor + addend;
        number->limbs[i] = product;
        addend = product >> 32;
    }
    if (addend)
        number->limbs[number->count++] = addend;
}

uint32_t __big_divide(struct big *number, uint32_t divisor) {
    uint32_t remainder = 0;
    for (size_t i = number->count; i-- > 0;) {
        uint64_t dividend = (uint64_t)remainder << 32 | number->limbs[i];
        number->limbs[i] = dividend / divisor;
        remainder = dividend - number->limbs[i] * divisor;
    }
    big_trim(number);
    return remainder;
}

void __big_shift_left(struct big *number, size_t bits) {
    if (number->count == 0)
        return;
    __big_multiply_add(number, 1u << bits % 32, 0);
    memmove(number->limbs + bits / 32, number->limbs, number->count * sizeof *number->limbs);
    memset(number->limbs, 0, bits / 32 * sizeof *number->limbs);
    number->count += bits / 32;
}

bool __big_shift_right(struct big *number, size_t bits) {
    size_t whole = MIN(bits / 32, number->count);
    uint32_t lost = 0;
    for (size_t i = 0; i < whole; i++)
        lost |= number->limbs[i];
    number->count -= whole;
    memmove(number->limbs, number->limbs + whole, number->count * sizeof *number->limbs);
    return (__big_divide(number, 1u << bits % 32) | lost) != 0;
}

/* Lets the processor round a sum of the same kind: from 2^23 on, the last place of a float is 1. */
bool __rounds_away(bool is_negative, bool is_odd, enum rest rest) {
    float sign = is_negative ? -1 : 1;
    volatile float kept = sign * (0x800000 + is_odd);
    volatile float sum = kept + sign * (int)rest / 4;
    return sum != kept;
}
