/* The vector types, and the shapes that intrinsics share.

   An intrinsic is plain C on vectors where C can say it, and otherwise the builtin for the instruction that Intel's
   manual gives. One with an immediate operand is a macro, so that it works without optimisation. Only those that
   touch memory in ways of their own are `asm`.

   In these macros, `mm` is _mm or _mm256, and `bits` is 128 or 256. AVX-512 takes only its types from here. */
#ifndef _SSE_FORMS_H
#define _SSE_FORMS_H

#if !defined __x86_64__ && !defined __i386__
#error "these intrinsics are for x86"
#endif

/* Intel's types of one size, and one for each kind of lane, such as __tc_u8_128. */
#define __TC_TYPES(bits) \
    typedef float __m##bits __attribute__((__vector_size__(bits / 8), __may_alias__)); \
    typedef double __m##bits##d __attribute__((__vector_size__(bits / 8), __may_alias__)); \
    typedef long long __m##bits##i __attribute__((__vector_size__(bits / 8), __may_alias__)); \
    typedef __m##bits __m##bits##_u __attribute__((__aligned__(1))); \
    typedef __m##bits##d __m##bits##d_u __attribute__((__aligned__(1))); \
    typedef __m##bits##i __m##bits##i_u __attribute__((__aligned__(1))); \
    __TC_LANES(bits, 8, char) __TC_LANES(bits, 16, short) __TC_LANES(bits, 32, int) __TC_LANES(bits, 64, long long)
#define __TC_LANES(bits, width, integer) \
    typedef signed integer __tc_i##width##_##bits __attribute__((__vector_size__(bits / 8))); \
    typedef unsigned integer __tc_u##width##_##bits __attribute__((__vector_size__(bits / 8)));

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef __m64 __m64_u __attribute__((__aligned__(1)));
__TC_TYPES(128)

/* gcc's names, which some programs use. */
typedef float __v4sf __attribute__((__vector_size__(16)));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef __tc_i8_128 __v16qs;
typedef __tc_u8_128 __v16qu;
typedef __tc_i16_128 __v8hi;
typedef __tc_u16_128 __v8hu;
typedef __tc_i32_128 __v4si;
typedef __tc_u32_128 __v4su;
typedef __tc_i64_128 __v2di;
typedef __tc_u64_128 __v2du;

#define __TC_INTRINSIC static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))

/* As in gcc, it is an error to call an intrinsic from a function that may not use its extension. */
#define __TC_FOR(extension) __attribute__((__target__(extension)))

/* An object of any type and alignment at an address. */
#define __TC_AT(type, address) (((struct __attribute__((__packed__, __may_alias__)) { type __it; } *)(address))->__it)

/* Two fields of `width` bits as one. */
#define __TC_JOIN(width, low, high) (((unsigned)(low) & ((1U << width) - 1)) | (unsigned)(high) << width)

/* Definitions by a value or a statement, in which the operands are __a and __b, and an address is __p. */
#define __TC_ALIAS(type, name, operand, value) __TC_INTRINSIC type name(operand __a) { return value; }
#define __TC_ALIAS2(type, name, value) __TC_INTRINSIC type name(type __a, type __b) { return value; }
#define __TC_STORE(name, element, type, statement) __TC_INTRINSIC void name(element *__p, type __a) { statement; }

/* Definitions by what is done to `lanes`. */
#define __TC_OPERATOR(type, name, lanes, operator) __TC_ALIAS2(type, name, (type)((lanes)__a operator (lanes)__b))
#define __TC_AND_NOT(type, name, lanes) __TC_ALIAS2(type, name, (type)(~(lanes)__a & (lanes)__b))
#define __TC_PICK(type, name, lanes, ...) \
    __TC_ALIAS2(type, name, (type)__builtin_shufflevector((lanes)__a, (lanes)__b, __VA_ARGS__))
#define __TC_PICK1(type, name, ...) __TC_ALIAS(type, name, type, __builtin_shufflevector(__a, __a, __VA_ARGS__))
#define __TC_EXTREMES(mm, type, suffix, lanes) \
    __TC_ALIAS2(type, mm##_min_##suffix, (type)__builtin_lanes_min((lanes)__a, (lanes)__b)) \
    __TC_ALIAS2(type, mm##_max_##suffix, (type)__builtin_lanes_max((lanes)__a, (lanes)__b))
#define __TC_REPEAT(type, name, element, lanes) __TC_ALIAS(type, name, element, (type)((lanes){0} + __a))
#define __TC_REPLACE(type, name, operand, lanes, index, value) \
    __TC_INTRINSIC type name(type __a, operand __b) { \
        lanes __lanes = (lanes)__a; \
        __lanes[index] = value; \
        return (type)__lanes; \
    }

/* So many lanes of each of two vectors in turn, from the index `i` on. A vector has `n`. */
#define __TC_ZIP1(i, n) i, i + n
#define __TC_ZIP2(i, n) __TC_ZIP1(i, n), __TC_ZIP1(i + 1, n)
#define __TC_ZIP4(i, n) __TC_ZIP2(i, n), __TC_ZIP2(i + 2, n)
#define __TC_ZIP8(i, n) __TC_ZIP4(i, n), __TC_ZIP4(i + 4, n)

/* Definitions by an instruction. */
#define __TC_CONVERT(type, name, operand, instruction) __TC_ALIAS(type, name, operand, (type)__builtin_x86_##instruction(__a))
#define __TC_UNARY(type, name, instruction) __TC_ALIAS(type, name, type, __builtin_x86_##instruction(__a))
#define __TC_BINARY(type, name, instruction) __TC_ALIAS2(type, name, __builtin_x86_##instruction(__a, __b))
#define __TC_MERGE(type, name, operand, instruction) \
    __TC_INTRINSIC type name(type __a, operand __b) { return __builtin_x86_##instruction(__a, __b); }
#define __TC_TERNARY(type, name, instruction) \
    __TC_INTRINSIC type name(type __a, type __b, type __c) { return __builtin_x86_##instruction(__a, __b, __c); }
#define __TC_FLAG(name, type, instruction, first, second) \
    __TC_INTRINSIC int name(type __a, type __b) { return __builtin_x86_##instruction(first, second); }
#define __TC_TESTS(mm, type, suffix, instruction) \
    __TC_FLAG(mm##_testz_##suffix, type, instruction##_z, __a, __b) \
    __TC_FLAG(mm##_testc_##suffix, type, instruction##_c, __a, __b) \
    __TC_FLAG(mm##_testnzc_##suffix, type, instruction##_a, __a, __b)

/* Expressions with an immediate operand. */
#define __TC_MAP(type, instruction, a, immediate) __builtin_x86_##instruction((type)(a), immediate)
#define __TC_COMBINE(type, instruction, a, b, immediate) __builtin_x86_##instruction((type)(a), (type)(b), immediate)

/* All that vectors of any kind and size do alike. */
#define __TC_MEMORY(mm, type, suffix, aligned, unaligned, stream) \
    __TC_INTRINSIC type mm##_setzero_##suffix(void) { return (type){0}; } \
    __TC_INTRINSIC type mm##_undefined_##suffix(void) { return (type){0}; } \
    __TC_ALIAS(type, mm##_load_##suffix, const aligned *, *(const type *)__a) \
    __TC_ALIAS(type, mm##_loadu_##suffix, const unaligned *, *(const type##_u *)__a) \
    __TC_STORE(mm##_store_##suffix, aligned, type, *(type *)__p = __a) \
    __TC_STORE(mm##_storeu_##suffix, unaligned, type, *(type##_u *)__p = __a) \
    __TC_STORE(mm##_stream_##suffix, aligned, type, __asm__("%v" stream " %1, %0" : "=m"(*(type *)__p) : "x"(__a)))
#define __TC_BITWISE(mm, bits, type, suffix) \
    __TC_OPERATOR(type, mm##_and_##suffix, __tc_u64_##bits, &) \
    __TC_OPERATOR(type, mm##_or_##suffix, __tc_u64_##bits, |) \
    __TC_OPERATOR(type, mm##_xor_##suffix, __tc_u64_##bits, ^) \
    __TC_AND_NOT(type, mm##_andnot_##suffix, __tc_u64_##bits)
#define __TC_CASTS(mm, bits) \
    __TC_ALIAS(__m##bits##d, mm##_castps_pd, __m##bits, (__m##bits##d)__a) \
    __TC_ALIAS(__m##bits##i, mm##_castps_si##bits, __m##bits, (__m##bits##i)__a) \
    __TC_ALIAS(__m##bits, mm##_castpd_ps, __m##bits##d, (__m##bits)__a) \
    __TC_ALIAS(__m##bits##i, mm##_castpd_si##bits, __m##bits##d, (__m##bits##i)__a) \
    __TC_ALIAS(__m##bits, mm##_castsi##bits##_ps, __m##bits##i, (__m##bits)__a) \
    __TC_ALIAS(__m##bits##d, mm##_castsi##bits##_pd, __m##bits##i, (__m##bits##d)__a)

/* All that floats and doubles do alike in whole vectors. `p` is ps or pd. */
#define __TC_PACKED_FLOATS(mm, bits, type, element, p) \
    __TC_MEMORY(mm, type, p, element, element, "movnt" #p) \
    __TC_BITWISE(mm, bits, type, p) \
    __TC_ALIAS2(type, mm##_add_##p, __a + __b) \
    __TC_ALIAS2(type, mm##_sub_##p, __a - __b) \
    __TC_ALIAS2(type, mm##_mul_##p, __a * __b) \
    __TC_ALIAS2(type, mm##_div_##p, __a / __b) \
    __TC_EXTREMES(mm, type, p, type) \
    __TC_ALIAS(type, mm##_sqrt_##p, type, __builtin_lanes_sqrt(__a)) \
    __TC_CONVERT(int, mm##_movemask_##p, type, movmsk##p)

/* The same, for what only vectors of 16 bytes have. `s` is ss or sd. */
#define __TC_FLOATS(type, element, p, s) \
    __TC_PACKED_FLOATS(_mm, 128, type, element, p) \
    __TC_BINARY(type, _mm_add_##s, add##s) \
    __TC_BINARY(type, _mm_sub_##s, sub##s) \
    __TC_BINARY(type, _mm_mul_##s, mul##s) \
    __TC_BINARY(type, _mm_div_##s, div##s) \
    __TC_BINARY(type, _mm_min_##s, min##s) \
    __TC_BINARY(type, _mm_max_##s, max##s) \
    __TC_REPLACE(type, _mm_move_##s, type, type, 0, __b[0]) \
    __TC_ALIAS(type, _mm_set_##s, element, (type){__a}) \
    __TC_ALIAS(type, _mm_load_##s, const element *, (type){__TC_AT(const element, __a)}) \
    __TC_STORE(_mm_store_##s, element, type, __TC_AT(element, __p) = __a[0]) \
    __TC_COMPARISON(type, p, s, eq, 0) \
    __TC_COMPARISON(type, p, s, lt, 1) \
    __TC_COMPARISON(type, p, s, le, 2) \
    __TC_COMPARISON(type, p, s, unord, 3) \
    __TC_COMPARISON(type, p, s, neq, 4) \
    __TC_COMPARISON(type, p, s, nlt, 5) \
    __TC_COMPARISON(type, p, s, nle, 6) \
    __TC_COMPARISON(type, p, s, ord, 7) \
    __TC_MIRRORED(type, p, s, gt, lt) \
    __TC_MIRRORED(type, p, s, ge, le) \
    __TC_MIRRORED(type, p, s, ngt, nlt) \
    __TC_MIRRORED(type, p, s, nge, nle) \
    __TC_ORDER(type, s, comi) \
    __TC_ORDER(type, s, ucomi) \
    __TC_CONVERT(int, _mm_cvt##s##_si32, type, cvt##s##2si) \
    __TC_CONVERT(int, _mm_cvtt##s##_si32, type, cvtt##s##2si) \
    __TC_MERGE(type, _mm_cvtsi32_##s, int, cvtsi2##s) \
    __TC_FLOATS_64(type, s)
#ifdef __x86_64__
#define __TC_FLOATS_64(type, s) \
    __TC_CONVERT(long long, _mm_cvt##s##_si64, type, cvt##s##2si_64) \
    __TC_CONVERT(long long, _mm_cvtt##s##_si64, type, cvtt##s##2si_64) \
    __TC_MERGE(type, _mm_cvtsi64_##s, long long, cvtsi2##s##_64)
#else
#define __TC_FLOATS_64(type, s)
#endif
#define __TC_COMPARISON(type, p, s, name, predicate) \
    __TC_ALIAS2(type, _mm_cmp##name##_##p, __builtin_x86_cmp##p(__a, __b, predicate)) \
    __TC_ALIAS2(type, _mm_cmp##name##_##s, __builtin_x86_cmp##s(__a, __b, predicate))
#define __TC_MIRRORED(type, p, s, name, other) \
    __TC_ALIAS2(type, _mm_cmp##name##_##p, _mm_cmp##other##_##p(__b, __a)) \
    __TC_ALIAS2(type, _mm_cmp##name##_##s, _mm_move_##s(__a, _mm_cmp##other##_##s(__b, __a)))
/* Only `neq` holds for a NaN. */
#define __TC_ORDER(type, s, name) \
    __TC_FLAG(_mm_##name##gt_##s, type, name##s##_a, __a, __b) \
    __TC_FLAG(_mm_##name##ge_##s, type, name##s##_ae, __a, __b) \
    __TC_FLAG(_mm_##name##lt_##s, type, name##s##_a, __b, __a) \
    __TC_FLAG(_mm_##name##le_##s, type, name##s##_ae, __b, __a) \
    __TC_INTRINSIC int _mm_##name##eq_##s(type __a, type __b) { \
        return _mm_##name##ge_##s(__a, __b) & _mm_##name##le_##s(__a, __b); \
    } \
    __TC_INTRINSIC int _mm_##name##neq_##s(type __a, type __b) { return !_mm_##name##eq_##s(__a, __b); }

#endif
