/* Floating point in software. Every format is unpacked into one form, and rounded only when it is packed again. */
#pragma once
#include "helper.h"

/* 128 bits, little-endian, also where the compiler has no such integer. */
typedef struct { u64 low, high; } Bits;

typedef enum { ZERO, FINITE, INFINITE, QUIET_NAN, SIGNALLING_NAN } Kind;

/* A FINITE one is significand * 2^(exponent - 127), with the top bit set. The lowest bit stands for all that were
   shifted out. A NaN keeps its payload below the top bit. */
typedef struct {
    Kind kind;
    int is_negative;
    int exponent;
    Bits significand;
} Number;

typedef enum { BINARY16, BINARY32, BINARY64, EXTENDED80, BINARY128 } Format;

/* libgcc's names for the types: each has its C type and its format. */
#ifdef __FLT16_MAX__
typedef _Float16 hf;
#endif
typedef float sf;
typedef double df;
#define FORMAT_hf BINARY16
#define FORMAT_sf BINARY32
#define FORMAT_df BINARY64
#define FORMAT_xf EXTENDED80
#define FORMAT_tf BINARY128

/* Exceptions have their bits in the machine's status register. */
#ifdef X86
typedef long double xf;
typedef __float128 tf;
enum { INVALID = 1, DIVISION_BY_ZERO = 4, OVERFLOW = 8, UNDERFLOW = 16, INEXACT = 32 };
#elif defined __aarch64__
typedef long double tf;
enum { INVALID = 1, DIVISION_BY_ZERO = 2, OVERFLOW = 4, UNDERFLOW = 8, INEXACT = 16 };
#else
typedef long double tf;
enum { INEXACT = 1, UNDERFLOW = 2, OVERFLOW = 4, DIVISION_BY_ZERO = 8, INVALID = 16 };
#endif

typedef enum { TO_NEAREST, DOWNWARD, UPWARD, TOWARD_ZERO } Rounding;

INTERNAL Number __tc_unpack(Format format, const void *value);
/* Normalises a FINITE number first, if its top bit is clear. */
INTERNAL void __tc_pack(Format format, void *value, Number number);
INTERNAL void __sfp_handle_exceptions(int exceptions);

static inline Rounding rounding(void) {
#if defined __x86_64__ && defined __linux__
    /* glibc's functions on _Float128 set only this mode, and not the x87's. */
    u32 control;
    __asm__ __volatile__("stmxcsr %0" : "=m"(control));
    return (Rounding)(control >> 13 & 3);
#elif defined X86
    u16 control;
    __asm__ __volatile__("fnstcw %0" : "=m"(control));
    return (Rounding)(control >> 10 & 3);
#elif defined __aarch64__
    word control;
    __asm__ __volatile__("mrs %0, fpcr" : "=r"(control));
    word mode = control >> 22 & 3;
    switch (mode) {
    case 1: return UPWARD;
    case 2: return DOWNWARD;
    default: return (Rounding)mode;
    }
#elif defined __riscv_flen
    word mode;
    __asm__ __volatile__("frrm %0" : "=r"(mode));
    switch (mode) {
    case 1: return TOWARD_ZERO;
    case 2: return DOWNWARD;
    case 3: return UPWARD;
    default: return TO_NEAREST;
    }
#else
    return TO_NEAREST;
#endif
}

static inline int is_nan(Number number) { return number.kind >= QUIET_NAN; }
static inline int is_zero(Bits bits) { return (bits.low | bits.high) == 0; }
static inline int is_less(Bits a, Bits b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
static inline Bits plus(Bits a, Bits b) { return (Bits){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)}; }
static inline Bits minus(Bits a, Bits b) { return (Bits){a.low - b.low, a.high - b.high - (a.low < b.low)}; }

/* These take any count that is not negative. */
static inline Bits shift_left(Bits bits, int count) {
    if (count >= 64)
        return (Bits){0, count < 128 ? bits.low << (count - 64) : 0};
    return count ? (Bits){bits.low << count, bits.high << count | bits.low >> (64 - count)} : bits;
}

static inline Bits shift_right(Bits bits, int count) {
    if (count >= 64)
        return (Bits){count < 128 ? bits.high >> (count - 64) : 0, 0};
    return count ? (Bits){bits.low >> count | bits.high << (64 - count), bits.high >> count} : bits;
}

/* Sets the lowest bit if any that was set is lost. */
static inline Bits shift_right_sticky(Bits bits, int count) {
    Bits result = shift_right(bits, count);
    result.low |= !is_zero(count < 128 ? shift_left(bits, 128 - count) : bits);
    return result;
}

/* A routine that converts to a floating type, and the two between a pair of such types. */
#define PACKING(name, to, from, number)            \
    HELPER to name(from value) {                   \
        to result;                                 \
        __tc_pack(FORMAT_##to, &result, (number)); \
        return result;                             \
    }

#define BETWEEN(narrow, wide)                                                              \
    PACKING(__extend##narrow##wide##2, wide, narrow, __tc_unpack(FORMAT_##narrow, &value)) \
    PACKING(__trunc##wide##narrow##2, narrow, wide, __tc_unpack(FORMAT_##wide, &value))
