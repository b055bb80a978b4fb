/* AVX-512: F, VL, BW, DQ, CD, IFMA, VBMI, VBMI2, VNNI, BITALG and VPOPCNTDQ, and VAES, VPCLMULQDQ and GFNI on 64 bytes.

   Only types and constants are here. The compiler knows the functions by their names, once it has read the pragma at the end. */
#ifndef _AVX512INTRIN_H_INCLUDED
#define _AVX512INTRIN_H_INCLUDED

#include <avx2intrin.h>
#include <vaesintrin.h>

__TC_TYPES(512)

typedef unsigned char __mmask8;
typedef unsigned short __mmask16;
typedef unsigned int __mmask32;
typedef unsigned long long __mmask64;

/* gcc's names, which some programs use. */
typedef float __v16sf __attribute__((__vector_size__(64)));
typedef double __v8df __attribute__((__vector_size__(64)));
typedef char __v64qi __attribute__((__vector_size__(64)));
typedef __tc_u8_512 __v64qu;
typedef __tc_i16_512 __v32hi;
typedef __tc_u16_512 __v32hu;
typedef __tc_i32_512 __v16si;
typedef __tc_u32_512 __v16su;
typedef __tc_i64_512 __v8di;
typedef __tc_u64_512 __v8du;

#define _MM_CMPINT_EQ 0
#define _MM_CMPINT_LT 1
#define _MM_CMPINT_LE 2
#define _MM_CMPINT_UNUSED 3
#define _MM_CMPINT_NE 4
#define _MM_CMPINT_NLT 5
#define _MM_CMPINT_GE 5
#define _MM_CMPINT_NLE 6
#define _MM_CMPINT_GT 6

typedef enum { _MM_MANT_NORM_1_2, _MM_MANT_NORM_p5_2, _MM_MANT_NORM_p5_1, _MM_MANT_NORM_p75_1p5 } _MM_MANTISSA_NORM_ENUM;
typedef enum { _MM_MANT_SIGN_src, _MM_MANT_SIGN_zero, _MM_MANT_SIGN_nan } _MM_MANTISSA_SIGN_ENUM;
typedef enum { _MM_TERNLOG_A = 0xf0, _MM_TERNLOG_B = 0xcc, _MM_TERNLOG_C = 0xaa } _MM_TERNLOG_ENUM;

/* _MM_PERM_AAAA is 0, and _MM_PERM_DDDD is 255. Each letter names a lane. */
#define __TC_PERM1(start) start##A, start##B, start##C, start##D
#define __TC_PERM2(start) __TC_PERM1(start##A), __TC_PERM1(start##B), __TC_PERM1(start##C), __TC_PERM1(start##D)
#define __TC_PERM3(start) __TC_PERM2(start##A), __TC_PERM2(start##B), __TC_PERM2(start##C), __TC_PERM2(start##D)
typedef enum {
    __TC_PERM3(_MM_PERM_A), __TC_PERM3(_MM_PERM_B), __TC_PERM3(_MM_PERM_C), __TC_PERM3(_MM_PERM_D)
} _MM_PERM_ENUM;

#pragma GCC x86 "avx512intrin.h"

#endif
