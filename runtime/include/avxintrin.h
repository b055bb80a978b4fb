/* AVX. tc has no ymm registers, so a vector of 32 bytes is worked on as two halves. This is for programs that take
   gcc's version number as a promise of these; it is no faster than SSE. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

#pragma GCC push_options
#pragma GCC target("avx")
__TC_EXTENSION(avx, "avx")

/* `k` is nothing for floats, `d` for doubles and `i` for integers. */
#define __TC_LOW(k, a) (((const __m128##k##_u *)&(a))[0])
#define __TC_HIGH(k, a) (((const __m128##k##_u *)&(a))[1])

#define __TC_WIDE_TYPE(k, element, narrow, wide, address) \
    typedef element __m256##k __attribute__((__vector_size__(32), __may_alias__)); \
    typedef __m256##k __m256##k##_u __attribute__((__aligned__(1))); \
    __TC_INTRINSIC __m256##k _mm256_setr_m128##k(__m128##k __low, __m128##k __high) { \
        __m256##k __a; \
        ((__m128##k *)&__a)[0] = __low, ((__m128##k *)&__a)[1] = __high; \
        return __a; \
    } \
    __TC_INTRINSIC __m256##k _mm256_set_m128##k(__m128##k __b, __m128##k __a) { return _mm256_setr_m128##k(__a, __b); } \
    __TC_ALIAS(__m128##k, _mm256_cast##wide##_##narrow, __m256##k, __TC_LOW(k, __a)) \
    __TC_ALIAS(__m256##k, _mm256_cast##narrow##_##wide, __m128##k, _mm256_setr_m128##k(__a, (__m128##k){0})) \
    __TC_ALIAS(__m256##k, _mm256_zext##narrow##_##wide, __m128##k, _mm256_cast##narrow##_##wide(__a)) \
    __TC_INTRINSIC __m256##k _mm256_loadu2_m128##k(const address *__high, const address *__low) { \
        return _mm256_setr_m128##k(*(const __m128##k##_u *)__low, *(const __m128##k##_u *)__high); \
    } \
    __TC_INTRINSIC void _mm256_storeu2_m128##k(address *__high, address *__low, __m256##k __a) { \
        *(__m128##k##_u *)__low = __TC_LOW(k, __a), *(__m128##k##_u *)__high = __TC_HIGH(k, __a); \
    }
__TC_WIDE_TYPE(, float, ps128, ps256, float)
__TC_WIDE_TYPE(d, double, pd128, pd256, double)
__TC_WIDE_TYPE(i, long long, si128, si256, __m128i_u)

typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef unsigned char __v32qu __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef unsigned short __v16hu __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef unsigned __v8su __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef unsigned long long __v4du __attribute__((__vector_size__(32)));

/* Definitions, from the intrinsic of the same name for 16 bytes. */
#define __TC_WIDE1(k, name) \
    __TC_ALIAS(__m256##k, _mm256_##name, __m256##k, \
        _mm256_setr_m128##k(_mm_##name(__TC_LOW(k, __a)), _mm_##name(__TC_HIGH(k, __a))))
#define __TC_WIDE2_AS(k, j, name, narrow) \
    __TC_INTRINSIC __m256##k name(__m256##k __a, __m256##j __b) { \
        return _mm256_setr_m128##k(narrow(__TC_LOW(k, __a), __TC_LOW(j, __b)), narrow(__TC_HIGH(k, __a), __TC_HIGH(j, __b))); \
    }
#define __TC_WIDE2(k, name) __TC_WIDE2_AS(k, k, _mm256_##name, _mm_##name)
#define __TC_WIDE3(k, name) \
    __TC_INTRINSIC __m256##k _mm256_##name(__m256##k __a, __m256##k __b, __m256##k __c) { \
        __m128##k __low = _mm_##name(__TC_LOW(k, __a), __TC_LOW(k, __b), __TC_LOW(k, __c)); \
        return _mm256_setr_m128##k(__low, _mm_##name(__TC_HIGH(k, __a), __TC_HIGH(k, __b), __TC_HIGH(k, __c))); \
    }
/* The high half of the result comes from the operand's bytes from `offset` on. */
#define __TC_WIDENING(k, j, name, offset) \
    __TC_ALIAS(__m256##k, _mm256_##name, __m128##j, \
        _mm256_setr_m128##k(_mm_##name(__a), _mm_##name((__m128##j)_mm_srli_si128(__a, offset))))
#define __TC_NARROWING(k, name) \
    __TC_ALIAS(__m128##k, _mm256_##name, __m256d, \
        (__m128##k)_mm_movelh_ps((__m128)_mm_##name(__TC_LOW(d, __a)), (__m128)_mm_##name(__TC_HIGH(d, __a))))
#define __TC_MASKED(k, element, name, instruction) \
    __TC_INTRINSIC __m128##k _mm_maskload_##name(const element *__p, __m128i __mask) { \
        return __TC_MAP(__m128##k, "=x", instruction " (%2), %1, %0", "x"(__mask), "r"(__p) : "memory"); \
    } \
    __TC_INTRINSIC void _mm_maskstore_##name(element *__p, __m128i __mask, __m128##k __a) { \
        __asm__(instruction " %2, %1, (%0)" : : "r"(__p), "x"(__mask), "x"(__a) : "memory"); \
    } \
    __TC_INTRINSIC __m256##k _mm256_maskload_##name(const element *__p, __m256i __mask) { \
        __m128##k __low = _mm_maskload_##name(__p, __TC_LOW(i, __mask)); \
        return _mm256_setr_m128##k(__low, _mm_maskload_##name(__p + 16 / sizeof *__p, __TC_HIGH(i, __mask))); \
    } \
    __TC_INTRINSIC void _mm256_maskstore_##name(element *__p, __m256i __mask, __m256##k __a) { \
        _mm_maskstore_##name(__p, __TC_LOW(i, __mask), __TC_LOW(k, __a)); \
        _mm_maskstore_##name(__p + 16 / sizeof *__p, __TC_HIGH(i, __mask), __TC_HIGH(k, __a)); \
    }
/* An instruction that has only a form with three operands. */
#define __TC_VEX(k, j, name, instruction) \
    __TC_INTRINSIC __m128##k _mm_##name(__m128##k __a, __m128##j __b) { \
        return __TC_MAP(__m128##k, "=x", instruction " %2, %1, %0", "x"(__a), "x"(__b)); \
    } \
    __TC_WIDE2_AS(k, j, _mm256_##name, _mm_##name)

/* Expressions with an immediate, whose bits for the high half start at `shift`. */
#define __TC_HALVES1(k, narrow, a, immediate, shift) \
    __extension__({ \
        __m256##k __x = (a); \
        _mm256_setr_m128##k(narrow(__TC_LOW(k, __x), immediate), narrow(__TC_HIGH(k, __x), (immediate) >> shift)); \
    })
#define __TC_HALVES2(k, narrow, a, b, immediate, shift) \
    __extension__({ \
        __m256##k __x = (a), __y = (b); \
        _mm256_setr_m128##k(narrow(__TC_LOW(k, __x), __TC_LOW(k, __y), immediate), \
            narrow(__TC_HIGH(k, __x), __TC_HIGH(k, __y), (immediate) >> shift)); \
    })

/* All that the three types do alike. */
#define __TC_WIDE_COMMON(k, address, narrow, wide) \
    __TC_INTRINSIC __m256##k _mm256_setzero_##wide(void) { return _mm256_setr_m128##k((__m128##k){0}, (__m128##k){0}); } \
    __TC_INTRINSIC __m256##k _mm256_undefined_##wide(void) { return _mm256_setzero_##wide(); } \
    __TC_ALIAS(__m256##k, _mm256_loadu_##wide, const address *, _mm256_setr_m128##k(__TC_LOW(k, *__a), __TC_HIGH(k, *__a))) \
    __TC_ALIAS(__m256##k, _mm256_load_##wide, const address *, _mm256_loadu_##wide(__a)) \
    __TC_STORE(_mm256_storeu_##wide, address, __m256##k, _mm256_storeu2_m128##k((void *)((char *)__p + 16), (void *)__p, __a)) \
    __TC_STORE(_mm256_store_##wide, address, __m256##k, _mm256_storeu_##wide(__p, __a)) \
    __TC_STORE(_mm256_stream_##wide, address, __m256##k, _mm256_storeu_##wide(__p, __a)) \
    __TC_INTRINSIC __m128##k _mm256_extractf128_##wide(__m256##k __a, int __half) { \
        if (__half & 1) return __TC_HIGH(k, __a); \
        return __TC_LOW(k, __a); \
    } \
    __TC_INTRINSIC __m256##k _mm256_insertf128_##wide(__m256##k __a, __m128##k __b, int __half) { \
        if (__half & 1) return _mm256_setr_m128##k(__TC_LOW(k, __a), __b); \
        return _mm256_setr_m128##k(__b, __TC_HIGH(k, __a)); \
    } \
    __TC_INTRINSIC __m128##k __tc_half_##wide(__m256##k __a, __m256##k __b, int __choice) { \
        if (__choice & 8) return (__m128##k){0}; \
        if (__choice & 2) return _mm256_extractf128_##wide(__b, __choice); \
        return _mm256_extractf128_##wide(__a, __choice); \
    } \
    __TC_INTRINSIC __m256##k _mm256_permute2f128_##wide(__m256##k __a, __m256##k __b, int __choices) { \
        return _mm256_setr_m128##k(__tc_half_##wide(__a, __b, __choices), __tc_half_##wide(__a, __b, __choices >> 4)); \
    } \
    __TC_WIDE_TEST(k, narrow, wide, z) __TC_WIDE_TEST(k, narrow, wide, c) \
    __TC_INTRINSIC int _mm256_testnzc_##wide(__m256##k __a, __m256##k __b) { \
        return !_mm256_testz_##wide(__a, __b) && !_mm256_testc_##wide(__a, __b); \
    }
#define __TC_WIDE_TEST(k, narrow, wide, flag) \
    __TC_INTRINSIC int _mm256_test##flag##_##wide(__m256##k __a, __m256##k __b) { \
        return _mm_test##flag##_##narrow(__TC_LOW(k, __a), __TC_LOW(k, __b)) \
            & _mm_test##flag##_##narrow(__TC_HIGH(k, __a), __TC_HIGH(k, __b)); \
    }
#define __TC_WIDE_FLOATS(k, element, p, s) \
    __TC_FLAG(_mm_testz_##p, __m128##k, "vtest" #p, __a, __b, "z") \
    __TC_FLAG(_mm_testc_##p, __m128##k, "vtest" #p, __a, __b, "c") \
    __TC_FLAG(_mm_testnzc_##p, __m128##k, "vtest" #p, __a, __b, "a") \
    __TC_WIDE_COMMON(k, element, p, p) \
    __TC_WIDE2(k, add_##p) __TC_WIDE2(k, sub_##p) __TC_WIDE2(k, mul_##p) __TC_WIDE2(k, div_##p) \
    __TC_WIDE2(k, min_##p) __TC_WIDE2(k, max_##p) __TC_WIDE2(k, addsub_##p) __TC_WIDE1(k, sqrt_##p) \
    __TC_WIDE2(k, and_##p) __TC_WIDE2(k, andnot_##p) __TC_WIDE2(k, or_##p) __TC_WIDE2(k, xor_##p) \
    __TC_WIDE2(k, hadd_##p) __TC_WIDE2(k, hsub_##p) __TC_WIDE2(k, unpacklo_##p) __TC_WIDE2(k, unpackhi_##p) \
    __TC_WIDE1(k, floor_##p) __TC_WIDE1(k, ceil_##p) __TC_WIDE3(k, blendv_##p) \
    __TC_VEX(k, i, permutevar_##p, "vpermil" #p) __TC_MASKED(k, element, p, "vmaskmov" #p) \
    __TC_ALIAS(__m256##k, _mm256_broadcast_##p, const __m128##k *, _mm256_setr_m128##k(*__a, *__a)) \
    __TC_ALIAS(__m256##k, _mm256_broadcast_##s, const element *, _mm256_setr_m128##k(_mm_load1_##p(__a), _mm_load1_##p(__a))) \
    __TC_ALIAS(int, _mm256_movemask_##p, __m256##k, \
        _mm_movemask_##p(__TC_LOW(k, __a)) | _mm_movemask_##p(__TC_HIGH(k, __a)) << 16 / sizeof(element))

__TC_WIDE_FLOATS(, float, ps, ss)
__TC_WIDE_FLOATS(d, double, pd, sd)
__TC_WIDE_COMMON(i, __m256i_u, si128, si256)
__TC_WIDE1(, rcp_ps) __TC_WIDE1(, rsqrt_ps) __TC_WIDE1(, movehdup_ps) __TC_WIDE1(, moveldup_ps)
__TC_WIDE1(d, movedup_pd)
__TC_WIDENING(d, , cvtps_pd, 8) __TC_WIDENING(d, i, cvtepi32_pd, 8)
__TC_NARROWING(, cvtpd_ps) __TC_NARROWING(i, cvtpd_epi32) __TC_NARROWING(i, cvttpd_epi32)

#define __TC_WIDE_CONVERSION(k, j, name) \
    __TC_ALIAS(__m256##k, _mm256_##name, __m256##j, \
        _mm256_setr_m128##k(_mm_##name(__TC_LOW(j, __a)), _mm_##name(__TC_HIGH(j, __a))))
__TC_WIDE_CONVERSION(, i, cvtepi32_ps) __TC_WIDE_CONVERSION(i, , cvtps_epi32) __TC_WIDE_CONVERSION(i, , cvttps_epi32)
__TC_ALIAS(__m256d, _mm256_castps_pd, __m256, (__m256d)__a)
__TC_ALIAS(__m256i, _mm256_castps_si256, __m256, (__m256i)__a)
__TC_ALIAS(__m256, _mm256_castpd_ps, __m256d, (__m256)__a)
__TC_ALIAS(__m256i, _mm256_castpd_si256, __m256d, (__m256i)__a)
__TC_ALIAS(__m256, _mm256_castsi256_ps, __m256i, (__m256)__a)
__TC_ALIAS(__m256d, _mm256_castsi256_pd, __m256i, (__m256d)__a)
__TC_ALIAS(float, _mm256_cvtss_f32, __m256, _mm_cvtss_f32(__TC_LOW(, __a)))
__TC_ALIAS(double, _mm256_cvtsd_f64, __m256d, _mm_cvtsd_f64(__TC_LOW(d, __a)))
__TC_ALIAS(int, _mm256_cvtsi256_si32, __m256i, _mm_cvtsi128_si32(__TC_LOW(i, __a)))

#define __TC_LANES(bits, type, vector) \
    __TC_INTRINSIC type _mm256_extract_epi##bits(__m256i __a, int __lane) { return ((vector)__a)[__lane % (256 / bits)]; } \
    __TC_INTRINSIC __m256i _mm256_insert_epi##bits(__m256i __a, type __value, int __lane) { \
        vector __lanes = (vector)__a; \
        __lanes[__lane % (256 / bits)] = __value; \
        return (__m256i)__lanes; \
    }
__TC_LANES(8, int, __v32qu) __TC_LANES(16, int, __v16hu) __TC_LANES(32, int, __v8si) __TC_LANES(64, long long, __v4di)

__TC_INTRINSIC __m256 _mm256_setr_ps(float __a, float __b, float __c, float __d, float __e, float __f, float __g,
    float __h) {
    return _mm256_setr_m128(_mm_set_ps(__d, __c, __b, __a), _mm_set_ps(__h, __g, __f, __e));
}
__TC_INTRINSIC __m256 _mm256_set_ps(float __h, float __g, float __f, float __e, float __d, float __c, float __b,
    float __a) {
    return _mm256_setr_ps(__a, __b, __c, __d, __e, __f, __g, __h);
}
__TC_ALIAS(__m256, _mm256_set1_ps, float, _mm256_setr_m128(_mm_set1_ps(__a), _mm_set1_ps(__a)))
__TC_INTRINSIC __m256d _mm256_setr_pd(double __a, double __b, double __c, double __d) {
    return _mm256_setr_m128d(_mm_set_pd(__b, __a), _mm_set_pd(__d, __c));
}
__TC_INTRINSIC __m256d _mm256_set_pd(double __d, double __c, double __b, double __a) {
    return _mm256_setr_pd(__a, __b, __c, __d);
}
__TC_ALIAS(__m256d, _mm256_set1_pd, double, _mm256_setr_m128d(_mm_set1_pd(__a), _mm_set1_pd(__a)))
__TC_INTRINSIC __m256i _mm256_setr_epi64x(long long __a, long long __b, long long __c, long long __d) {
    return _mm256_setr_m128i(_mm_set_epi64x(__b, __a), _mm_set_epi64x(__d, __c));
}
__TC_INTRINSIC __m256i _mm256_set_epi64x(long long __d, long long __c, long long __b, long long __a) {
    return _mm256_setr_epi64x(__a, __b, __c, __d);
}
__TC_ALIAS(__m256i, _mm256_set1_epi64x, long long, _mm256_setr_m128i(_mm_set1_epi64x(__a), _mm_set1_epi64x(__a)))
__TC_INTRINSIC __m256i _mm256_setr_epi32(int __a, int __b, int __c, int __d, int __e, int __f, int __g, int __h) {
    return _mm256_setr_m128i(_mm_set_epi32(__d, __c, __b, __a), _mm_set_epi32(__h, __g, __f, __e));
}
__TC_INTRINSIC __m256i _mm256_set_epi32(int __h, int __g, int __f, int __e, int __d, int __c, int __b, int __a) {
    return _mm256_setr_epi32(__a, __b, __c, __d, __e, __f, __g, __h);
}
__TC_ALIAS(__m256i, _mm256_set1_epi32, int, _mm256_setr_m128i(_mm_set1_epi32(__a), _mm_set1_epi32(__a)))
__TC_INTRINSIC __m256i _mm256_setr_epi16(short __a, short __b, short __c, short __d, short __e, short __f,
    short __g, short __h, short __i, short __j, short __k, short __l, short __m, short __n, short __o, short __p) {
    return _mm256_setr_m128i(_mm_set_epi16(__h, __g, __f, __e, __d, __c, __b, __a), _mm_set_epi16(__p, __o, __n, __m,
        __l, __k, __j, __i));
}
__TC_INTRINSIC __m256i _mm256_set_epi16(short __p, short __o, short __n, short __m, short __l, short __k, short __j,
    short __i, short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return _mm256_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p);
}
__TC_ALIAS(__m256i, _mm256_set1_epi16, short, _mm256_setr_m128i(_mm_set1_epi16(__a), _mm_set1_epi16(__a)))
__TC_INTRINSIC __m256i _mm256_setr_epi8(char __e0, char __e1, char __e2, char __e3, char __e4, char __e5, char __e6,
    char __e7, char __e8, char __e9, char __e10, char __e11, char __e12, char __e13, char __e14, char __e15,
    char __e16, char __e17, char __e18, char __e19, char __e20, char __e21, char __e22, char __e23, char __e24,
    char __e25, char __e26, char __e27, char __e28, char __e29, char __e30, char __e31) {
    return _mm256_setr_m128i(_mm_set_epi8(__e15, __e14, __e13, __e12, __e11, __e10, __e9, __e8, __e7, __e6, __e5, __e4,
        __e3, __e2, __e1, __e0), _mm_set_epi8(__e31, __e30, __e29, __e28, __e27, __e26, __e25, __e24, __e23, __e22,
        __e21, __e20, __e19, __e18, __e17, __e16));
}
__TC_INTRINSIC __m256i _mm256_set_epi8(char __e31, char __e30, char __e29, char __e28, char __e27, char __e26,
    char __e25, char __e24, char __e23, char __e22, char __e21, char __e20, char __e19, char __e18, char __e17,
    char __e16, char __e15, char __e14, char __e13, char __e12, char __e11, char __e10, char __e9, char __e8,
    char __e7, char __e6, char __e5, char __e4, char __e3, char __e2, char __e1, char __e0) {
    return _mm256_setr_epi8(__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12, __e13,
        __e14, __e15, __e16, __e17, __e18, __e19, __e20, __e21, __e22, __e23, __e24, __e25, __e26, __e27, __e28, __e29,
        __e30, __e31);
}
__TC_ALIAS(__m256i, _mm256_set1_epi8, char, _mm256_setr_m128i(_mm_set1_epi8(__a), _mm_set1_epi8(__a)))

__TC_INTRINSIC void _mm256_zeroupper(void) { __asm__ __volatile__("vzeroupper"); }
/* The compiler's own values may be in the low halves. */
#define _mm256_zeroall _mm256_zeroupper
#define _mm256_lddqu_si256 _mm256_loadu_si256
#define _mm_broadcast_ss _mm_load1_ps

#define __TC_COMPARE(type, instruction, a, b, predicate) \
    __TC_MAP(type, "=x", instruction " %3, %2, %1, %0", "x"((type)(a)), "x"((type)(b)), __TC_BYTE(predicate))
#define _mm_cmp_ps(a, b, predicate) __TC_WITH(avx, __TC_COMPARE(__m128, "vcmpps", a, b, predicate))
#define _mm_cmp_ss(a, b, predicate) __TC_WITH(avx, __TC_COMPARE(__m128, "vcmpss", a, b, predicate))
#define _mm_cmp_pd(a, b, predicate) __TC_WITH(avx, __TC_COMPARE(__m128d, "vcmppd", a, b, predicate))
#define _mm_cmp_sd(a, b, predicate) __TC_WITH(avx, __TC_COMPARE(__m128d, "vcmpsd", a, b, predicate))
#define _mm_permute_ps(a, order) __TC_WITH(avx, __TC_MAP_WITH(__m128, "vpermilps", a, order))
#define _mm256_permute_ps(a, order) __TC_HALVES1(, _mm_permute_ps, a, order, 0)
#define _mm256_round_ps(a, mode) __TC_HALVES1(, _mm_round_ps, a, mode, 0)
#define _mm256_cmp_ps(a, b, predicate) __TC_HALVES2(, _mm_cmp_ps, a, b, predicate, 0)
#define _mm256_shuffle_ps(a, b, order) __TC_HALVES2(, _mm_shuffle_ps, a, b, order, 0)
#define _mm256_blend_ps(a, b, control) __TC_HALVES2(, _mm_blend_ps, a, b, control, 4)
#define _mm_permute_pd(a, order) __TC_WITH(avx, __TC_MAP_WITH(__m128d, "vpermilpd", a, order))
#define _mm256_permute_pd(a, order) __TC_HALVES1(d, _mm_permute_pd, a, order, 2)
#define _mm256_round_pd(a, mode) __TC_HALVES1(d, _mm_round_pd, a, mode, 0)
#define _mm256_cmp_pd(a, b, predicate) __TC_HALVES2(d, _mm_cmp_pd, a, b, predicate, 0)
#define _mm256_shuffle_pd(a, b, order) __TC_HALVES2(d, _mm_shuffle_pd, a, b, order, 2)
#define _mm256_blend_pd(a, b, control) __TC_HALVES2(d, _mm_blend_pd, a, b, control, 2)
#define _mm256_dp_ps(a, b, control) __TC_HALVES2(, _mm_dp_ps, a, b, control, 0)

#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31

#pragma GCC pop_options

#endif
