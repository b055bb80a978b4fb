/* The vector types, and the shapes that intrinsics share. Each intrinsic is an operator on vectors, or an `asm` of the
   instruction that Intel's manual gives for it. One with an immediate operand is a macro, so that it works
   without optimisation. */
#ifndef _SSE_FORMS_H
#define _SSE_FORMS_H

#ifndef __x86_64__
#error "tc has vector intrinsics only for x86-64"
#endif

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef __m128 __m128_u __attribute__((__aligned__(1)));
typedef __m128d __m128d_u __attribute__((__aligned__(1)));
typedef __m128i __m128i_u __attribute__((__aligned__(1)));

typedef float __v4sf __attribute__((__vector_size__(16)));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef signed char __v16qs __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned __v4su __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));

#define __TC_INTRINSIC static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))

/* As in gcc, it is an error to call an intrinsic from a function that may not use its extension. One that is a macro
   calls an empty function for that. */
#define __TC_FOR(extension) __attribute__((__target__(extension)))
#define __TC_WITH(extension, value) (__tc_with_##extension(), value)
#define __TC_EXTENSION(extension, name) __TC_FOR(name) __TC_INTRINSIC void __tc_with_##extension(void) {}

/* An object of any type and alignment at an address. */
#define __TC_AT(type, address) (((struct __attribute__((__packed__, __may_alias__)) { type __it; } *)(address))->__it)

/* In place of a constraint: the memory that an operand points to. */
#define __TC_POINTEE(pointer) "m"(*(pointer))

/* Expressions. `to` and `from` are constraints. */
#define __TC_MAP(type, to, text, ...) \
    __extension__({ type __result; __asm__(text : to(__result) : __VA_ARGS__); __result; })
#define __TC_BYTE(immediate) "n"((immediate) & 255)
#define __TC_MAP_WITH(type, instruction, a, immediate) \
    __TC_MAP(type, "=x", instruction " %2, %1, %0", "x"((type)(a)), __TC_BYTE(immediate))
#define __TC_COMBINE_WITH(type, instruction, a, b, immediate) \
    __TC_MAP(type, "=x", instruction " %3, %2, %0", "0"((type)(a)), "x"((type)(b)), __TC_BYTE(immediate))

/* Definitions. */
#define __TC_CONVERT(result, to, name, operand, from, instruction) \
    __TC_INTRINSIC result name(operand __a) { return __TC_MAP(result, to, instruction " %1, %0", from(__a)); }
#define __TC_UNARY(type, name, instruction) __TC_CONVERT(type, "=x", name, type, "x", instruction)
#define __TC_MERGE(type, name, operand, from, instruction) \
    __TC_INTRINSIC type name(type __a, operand __b) { __asm__(instruction " %1, %0" : "+x"(__a) : from(__b)); return __a; }
#define __TC_BINARY(type, name, instruction) __TC_MERGE(type, name, type, "x", instruction)
#define __TC_ALIAS(type, name, operand, value) __TC_INTRINSIC type name(operand __a) { return value; }
#define __TC_ALIAS2(type, name, value) __TC_INTRINSIC type name(type __a, type __b) { return value; }
/* One that is an operator on `lanes`, which the optimiser sees through. */
#define __TC_OPERATOR(type, name, lanes, operator) __TC_ALIAS2(type, name, (type)((lanes)__a operator (lanes)__b))
#define __TC_STORE(name, element, type, statement) __TC_INTRINSIC void name(element *__p, type __a) { statement; }
#define __TC_FLAG(name, type, instruction, first, second, condition) \
    __TC_INTRINSIC int name(type __a, type __b) { \
        return __TC_MAP(int, "=@cc" condition, instruction " %2, %1", "x"(first), "x"(second)); \
    }

/* All that floats and doubles do alike. `p` is ps or pd, and `s` is ss or sd. */
#define __TC_ARITHMETIC(type, p, s, name) \
    __TC_BINARY(type, _mm_##name##_##p, #name #p) __TC_BINARY(type, _mm_##name##_##s, #name #s)
#define __TC_COMPARISON(type, p, s, name, predicate) \
    __TC_BINARY(type, _mm_cmp##name##_##p, "cmp" #p " $" #predicate ",") \
    __TC_BINARY(type, _mm_cmp##name##_##s, "cmp" #s " $" #predicate ",")
#define __TC_MIRRORED(type, p, s, name, other) \
    __TC_ALIAS2(type, _mm_cmp##name##_##p, _mm_cmp##other##_##p(__b, __a)) \
    __TC_ALIAS2(type, _mm_cmp##name##_##s, _mm_move_##s(__a, _mm_cmp##other##_##s(__b, __a)))
/* Only `neq` holds for a NaN. */
#define __TC_ORDER(type, s, name) \
    __TC_FLAG(_mm_##name##gt_##s, type, #name #s, __a, __b, "a") \
    __TC_FLAG(_mm_##name##ge_##s, type, #name #s, __a, __b, "ae") \
    __TC_FLAG(_mm_##name##lt_##s, type, #name #s, __b, __a, "a") \
    __TC_FLAG(_mm_##name##le_##s, type, #name #s, __b, __a, "ae") \
    __TC_INTRINSIC int _mm_##name##eq_##s(type __a, type __b) { \
        int __is_equal, __is_ordered; \
        __asm__(#name #s " %3, %2" : "=@cce"(__is_equal), "=@ccnp"(__is_ordered) : "x"(__a), "x"(__b)); \
        return __is_equal & __is_ordered; \
    } \
    __TC_INTRINSIC int _mm_##name##neq_##s(type __a, type __b) { return !_mm_##name##eq_##s(__a, __b); }
#define __TC_FLOATS(type, element, p, s) \
    __TC_ARITHMETIC(type, p, s, add) __TC_ARITHMETIC(type, p, s, sub) __TC_ARITHMETIC(type, p, s, mul) \
    __TC_ARITHMETIC(type, p, s, div) __TC_ARITHMETIC(type, p, s, min) __TC_ARITHMETIC(type, p, s, max) \
    __TC_UNARY(type, _mm_sqrt_##p, "sqrt" #p) \
    __TC_OPERATOR(type, _mm_and_##p, __v2du, &) __TC_BINARY(type, _mm_andnot_##p, "andn" #p) \
    __TC_OPERATOR(type, _mm_or_##p, __v2du, |) __TC_OPERATOR(type, _mm_xor_##p, __v2du, ^) \
    __TC_BINARY(type, _mm_unpacklo_##p, "unpckl" #p) __TC_BINARY(type, _mm_unpackhi_##p, "unpckh" #p) \
    __TC_BINARY(type, _mm_move_##s, "mov" #s) \
    __TC_COMPARISON(type, p, s, eq, 0) __TC_COMPARISON(type, p, s, lt, 1) __TC_COMPARISON(type, p, s, le, 2) \
    __TC_COMPARISON(type, p, s, unord, 3) __TC_COMPARISON(type, p, s, neq, 4) __TC_COMPARISON(type, p, s, nlt, 5) \
    __TC_COMPARISON(type, p, s, nle, 6) __TC_COMPARISON(type, p, s, ord, 7) \
    __TC_MIRRORED(type, p, s, gt, lt) __TC_MIRRORED(type, p, s, ge, le) \
    __TC_MIRRORED(type, p, s, ngt, nlt) __TC_MIRRORED(type, p, s, nge, nle) \
    __TC_ORDER(type, s, comi) __TC_ORDER(type, s, ucomi) \
    __TC_CONVERT(int, "=r", _mm_movemask_##p, type, "x", "movmsk" #p) \
    __TC_CONVERT(int, "=r", _mm_cvt##s##_si32, type, "x", "cvt" #s "2si") \
    __TC_CONVERT(int, "=r", _mm_cvtt##s##_si32, type, "x", "cvtt" #s "2si") \
    __TC_CONVERT(long long, "=r", _mm_cvt##s##_si64, type, "x", "cvt" #s "2si") \
    __TC_CONVERT(long long, "=r", _mm_cvtt##s##_si64, type, "x", "cvtt" #s "2si") \
    __TC_MERGE(type, _mm_cvtsi32_##s, int, "r", "cvtsi2" #s) \
    __TC_MERGE(type, _mm_cvtsi64_##s, long long, "r", "cvtsi2" #s) \
    __TC_INTRINSIC type _mm_setzero_##p(void) { return (type){0}; } \
    __TC_INTRINSIC type _mm_undefined_##p(void) { return (type){0}; } \
    __TC_ALIAS(type, _mm_load_##p, const element *, *(const type *)__a) \
    __TC_ALIAS(type, _mm_loadu_##p, const element *, *(const type##_u *)__a) \
    __TC_STORE(_mm_store_##p, element, type, *(type *)__p = __a) \
    __TC_STORE(_mm_storeu_##p, element, type, *(type##_u *)__p = __a) \
    __TC_STORE(_mm_stream_##p, element, type, __asm__("movnt" #p " %1, %0" : "=m"(*(type *)__p) : "x"(__a)))

/* A vector of two halves. Constant ones are left for the optimiser to join. */
__TC_INTRINSIC __m128i __tc_halves(long long __low, long long __high) {
    if (__builtin_constant_p(__low) && __builtin_constant_p(__high)) return (__m128i){__low, __high};
    __m128i __a = __TC_MAP(__m128i, "=x", "movq %1, %0", "r"(__low));
    __m128i __b = __TC_MAP(__m128i, "=x", "movq %1, %0", "r"(__high));
    return __TC_MAP(__m128i, "=x", "punpcklqdq %2, %0", "0"(__a), "x"(__b));
}

/* Two fields of `width` bits as one. */
#define __TC_JOIN(width, low, high) \
    (((unsigned long long)(low) & ((1ULL << width) - 1)) | (unsigned long long)(high) << width)

#endif
