/* AVX. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

#pragma GCC push_options
#pragma GCC target("avx")

__TC_TYPES(256)

/* gcc's names, which some programs use. */
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef __tc_u8_256 __v32qu;
typedef __tc_i16_256 __v16hi;
typedef __tc_u16_256 __v16hu;
typedef __tc_i32_256 __v8si;
typedef __tc_u32_256 __v8su;
typedef __tc_i64_256 __v4di;
typedef __tc_u64_256 __v4du;

/* Between a vector and its halves. `k` is nothing for floats, `d` for doubles and `i` for integers. */
#define __TC_HALF(type, a, first) (type)__builtin_shufflevector((__v4di)a, (__v4di)a, first, first + 1)
#define __TC_HALVES(k, narrow, wide, suffix, address) \
    __TC_INTRINSIC __m256##k _mm256_setr_m128##k(__m128##k __low, __m128##k __high) { \
        return (__m256##k)__builtin_shufflevector((__v2di)__low, (__v2di)__high, 0, 1, 2, 3); \
    } \
    __TC_INTRINSIC __m256##k _mm256_set_m128##k(__m128##k __b, __m128##k __a) { return _mm256_setr_m128##k(__a, __b); } \
    __TC_ALIAS(__m128##k, _mm256_cast##wide##_##narrow, __m256##k, __TC_HALF(__m128##k, __a, 0)) \
    __TC_ALIAS(__m256##k, _mm256_cast##narrow##_##wide, __m128##k, _mm256_setr_m128##k(__a, __a)) \
    __TC_ALIAS(__m256##k, _mm256_zext##narrow##_##wide, __m128##k, _mm256_setr_m128##k(__a, (__m128##k){0})) \
    __TC_INTRINSIC __m256##k _mm256_loadu2_m128##k(const address *__high, const address *__low) { \
        return _mm256_setr_m128##k(*(const __m128##k##_u *)__low, *(const __m128##k##_u *)__high); \
    } \
    __TC_INTRINSIC void _mm256_storeu2_m128##k(address *__high, address *__low, __m256##k __a) { \
        *(__m128##k##_u *)__low = __TC_HALF(__m128##k, __a, 0); \
        *(__m128##k##_u *)__high = __TC_HALF(__m128##k, __a, 2); \
    } \
    __TC_INTRINSIC __m128##k _mm256_extractf128_##suffix(__m256##k __a, int __half) { \
        if (__half & 1) return __TC_HALF(__m128##k, __a, 2); \
        return __TC_HALF(__m128##k, __a, 0); \
    } \
    __TC_INTRINSIC __m256##k _mm256_insertf128_##suffix(__m256##k __a, __m128##k __b, int __half) { \
        if (__half & 1) return _mm256_setr_m128##k(__TC_HALF(__m128##k, __a, 0), __b); \
        return _mm256_setr_m128##k(__b, __TC_HALF(__m128##k, __a, 2)); \
    }
__TC_HALVES(, ps128, ps256, ps, float)
__TC_HALVES(d, pd128, pd256, pd, double)
__TC_HALVES(i, si128, si256, si256, __m128i_u)

/* Moves of the lanes whose masks are negative. The memory of the others need not exist. */
#define __TC_MASKED(mm, bits, type, element, name, instruction) \
    __TC_INTRINSIC type mm##_maskload_##name(const element *__p, __m##bits##i __mask) { \
        type __a; \
        __asm__(instruction " (%2), %1, %0" : "=x"(__a) : "x"(__mask), "r"(__p) : "memory"); \
        return __a; \
    } \
    __TC_INTRINSIC void mm##_maskstore_##name(element *__p, __m##bits##i __mask, type __a) { \
        __asm__(instruction " %2, %1, (%0)" : : "r"(__p), "x"(__mask), "x"(__a) : "memory"); \
    }

/* What AVX adds to floats of both sizes. `p` is ps or pd. */
#define __TC_AVX_FLOATS(mm, bits, type, element, p) \
    __TC_TESTS(mm, type, p, vtest##p) \
    __TC_MERGE(type, mm##_permutevar_##p, __m##bits##i, vpermil##p##_by_lanes) \
    __TC_MASKED(mm, bits, type, element, p, "vmaskmov" #p)
#define __TC_WIDE_FLOATS(k, element, p, s) \
    __TC_AVX_FLOATS(_mm, 128, __m128##k, element, p) \
    __TC_AVX_FLOATS(_mm256, 256, __m256##k, element, p) \
    __TC_PACKED_FLOATS(_mm256, 256, __m256##k, element, p) \
    __TC_SSE3_FLOATS(_mm256, __m256##k, p) \
    __TC_TERNARY(__m256##k, _mm256_blendv_##p, blendv##p) \
    __TC_ALIAS(__m256##k, _mm256_broadcast_##p, const __m128##k *, _mm256_loadu2_m128##k((const element *)__a, (const element *)__a)) \
    __TC_ALIAS(__m256##k, _mm256_broadcast_##s, const element *, _mm256_set1_##p(__TC_AT(const element, __a)))

__TC_INTRINSIC __m256 _mm256_setr_ps(
    float __a, float __b, float __c, float __d, float __e, float __f, float __g, float __h) {
    return (__m256){__a, __b, __c, __d, __e, __f, __g, __h};
}
__TC_INTRINSIC __m256 _mm256_set_ps(
    float __h, float __g, float __f, float __e, float __d, float __c, float __b, float __a) {
    return _mm256_setr_ps(__a, __b, __c, __d, __e, __f, __g, __h);
}
__TC_ALIAS(__m256, _mm256_set1_ps, float, _mm256_setr_ps(__a, __a, __a, __a, __a, __a, __a, __a))
__TC_INTRINSIC __m256d _mm256_setr_pd(double __a, double __b, double __c, double __d) {
    return (__m256d){__a, __b, __c, __d};
}
__TC_INTRINSIC __m256d _mm256_set_pd(double __d, double __c, double __b, double __a) {
    return _mm256_setr_pd(__a, __b, __c, __d);
}
__TC_ALIAS(__m256d, _mm256_set1_pd, double, _mm256_setr_pd(__a, __a, __a, __a))

__TC_WIDE_FLOATS(, float, ps, ss)
__TC_WIDE_FLOATS(d, double, pd, sd)
__TC_CASTS(_mm256, 256)
__TC_CONVERSIONS(_mm256, 256)
__TC_ALIAS(__m256d, _mm256_cvtps_pd, __m128, __builtin_convertvector(__a, __m256d))
__TC_ALIAS(__m256d, _mm256_cvtepi32_pd, __m128i, __builtin_convertvector((__v4si)__a, __m256d))
__TC_UNARY(__m256, _mm256_rcp_ps, rcpps)
__TC_UNARY(__m256, _mm256_rsqrt_ps, rsqrtps)
__TC_PICK(__m256, _mm256_unpacklo_ps, __m256, __TC_ZIP2(0, 8), __TC_ZIP2(4, 8))
__TC_PICK(__m256, _mm256_unpackhi_ps, __m256, __TC_ZIP2(2, 8), __TC_ZIP2(6, 8))
__TC_PICK(__m256d, _mm256_unpacklo_pd, __m256d, 0, 4, 2, 6)
__TC_PICK(__m256d, _mm256_unpackhi_pd, __m256d, 1, 5, 3, 7)
__TC_PICK1(__m256, _mm256_movehdup_ps, 1, 1, 3, 3, 5, 5, 7, 7)
__TC_PICK1(__m256, _mm256_moveldup_ps, 0, 0, 2, 2, 4, 4, 6, 6)
__TC_PICK1(__m256d, _mm256_movedup_pd, 0, 0, 2, 2)
__TC_ALIAS(__m128, _mm_broadcast_ss, const float *, _mm_load1_ps(__a))
__TC_ALIAS(float, _mm256_cvtss_f32, __m256, __a[0])
__TC_ALIAS(double, _mm256_cvtsd_f64, __m256d, __a[0])

__TC_MEMORY(_mm256, __m256i, si256, __m256i, __m256i_u, "movntdq")
__TC_ALIAS(__m256i, _mm256_lddqu_si256, const __m256i_u *, *__a)
__TC_TESTS(_mm256, __m256i, si256, ptest)
__TC_ALIAS(int, _mm256_cvtsi256_si32, __m256i, ((__v8si)__a)[0])
__TC_LANE_ACCESS(_mm256, __m256i, epi8, __v32qu, int)
__TC_LANE_ACCESS(_mm256, __m256i, epi16, __v16hu, int)
__TC_LANE_ACCESS(_mm256, __m256i, epi32, __v8si, int)
__TC_LANE_ACCESS(_mm256, __m256i, epi64, __v4di, long long)
__TC_REPEATED_INTEGERS(_mm256, 256, __m256i)

__TC_INTRINSIC __m256i _mm256_setr_epi64x(long long __a, long long __b, long long __c, long long __d) {
    return (__m256i){__a, __b, __c, __d};
}
__TC_INTRINSIC __m256i _mm256_set_epi64x(long long __d, long long __c, long long __b, long long __a) {
    return _mm256_setr_epi64x(__a, __b, __c, __d);
}
__TC_INTRINSIC __m256i _mm256_setr_epi32(int __a, int __b, int __c, int __d, int __e, int __f, int __g, int __h) {
    return (__m256i)(__v8si){__a, __b, __c, __d, __e, __f, __g, __h};
}
__TC_INTRINSIC __m256i _mm256_set_epi32(int __h, int __g, int __f, int __e, int __d, int __c, int __b, int __a) {
    return _mm256_setr_epi32(__a, __b, __c, __d, __e, __f, __g, __h);
}
__TC_INTRINSIC __m256i _mm256_setr_epi16(short __a, short __b, short __c, short __d, short __e, short __f,
    short __g, short __h, short __i, short __j, short __k, short __l, short __m, short __n, short __o, short __p) {
    return _mm256_setr_m128i(_mm_set_epi16(__h, __g, __f, __e, __d, __c, __b, __a), _mm_set_epi16(__p, __o, __n, __m,
        __l, __k, __j, __i));
}
__TC_INTRINSIC __m256i _mm256_set_epi16(short __p, short __o, short __n, short __m, short __l, short __k, short __j,
    short __i, short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return _mm256_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p);
}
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

/* The compiler's own values may be in any vector register. */
#define __TC_XMM0_TO_XMM7 "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7"
#ifdef __x86_64__
#define __TC_ALL_XMM __TC_XMM0_TO_XMM7, "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#else
#define __TC_ALL_XMM __TC_XMM0_TO_XMM7
#endif
__TC_INTRINSIC void _mm256_zeroupper(void) { __asm__ __volatile__("vzeroupper" : : : __TC_ALL_XMM); }
__TC_INTRINSIC void _mm256_zeroall(void) { __asm__ __volatile__("vzeroall" : : : __TC_ALL_XMM); }

#define _mm_cmp_ps(a, b, predicate) __TC_COMBINE(__m128, vcmpps, a, b, predicate)
#define _mm_cmp_ss(a, b, predicate) __TC_COMBINE(__m128, vcmpss, a, b, predicate)
#define _mm_cmp_pd(a, b, predicate) __TC_COMBINE(__m128d, vcmppd, a, b, predicate)
#define _mm_cmp_sd(a, b, predicate) __TC_COMBINE(__m128d, vcmpsd, a, b, predicate)
#define _mm256_permute2f128_si256(a, b, choices) __TC_COMBINE(__m256i, vperm2f128, a, b, choices)
#define _mm256_dp_ps(a, b, control) __TC_COMBINE(__m256, dpps, a, b, control)

#define _mm_permute_ps(a, order) __TC_MAP(__m128, vpermilps, a, order)
#define _mm256_permute_ps(a, order) __TC_MAP(__m256, vpermilps, a, order)
#define _mm256_permute2f128_ps(a, b, choices) __TC_COMBINE(__m256, vperm2f128, a, b, choices)
#define _mm256_shuffle_ps(a, b, order) __TC_COMBINE(__m256, shufps, a, b, order)
#define _mm256_blend_ps(a, b, control) __TC_COMBINE(__m256, blendps, a, b, control)
#define _mm256_cmp_ps(a, b, predicate) __TC_COMBINE(__m256, vcmpps, a, b, predicate)
#define _mm256_round_ps(a, mode) __TC_MAP(__m256, roundps, a, mode)
#define _mm256_floor_ps(a) _mm256_round_ps(a, _MM_FROUND_FLOOR)
#define _mm256_ceil_ps(a) _mm256_round_ps(a, _MM_FROUND_CEIL)

#define _mm_permute_pd(a, order) __TC_MAP(__m128d, vpermilpd, a, order)
#define _mm256_permute_pd(a, order) __TC_MAP(__m256d, vpermilpd, a, order)
#define _mm256_permute2f128_pd(a, b, choices) __TC_COMBINE(__m256d, vperm2f128, a, b, choices)
#define _mm256_shuffle_pd(a, b, order) __TC_COMBINE(__m256d, shufpd, a, b, order)
#define _mm256_blend_pd(a, b, control) __TC_COMBINE(__m256d, blendpd, a, b, control)
#define _mm256_cmp_pd(a, b, predicate) __TC_COMBINE(__m256d, vcmppd, a, b, predicate)
#define _mm256_round_pd(a, mode) __TC_MAP(__m256d, roundpd, a, mode)
#define _mm256_floor_pd(a) _mm256_round_pd(a, _MM_FROUND_FLOOR)
#define _mm256_ceil_pd(a) _mm256_round_pd(a, _MM_FROUND_CEIL)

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
