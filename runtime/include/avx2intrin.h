/* AVX2 and FMA, by halves as in avxintrin.h. */
#ifndef _AVX2INTRIN_H_INCLUDED
#define _AVX2INTRIN_H_INCLUDED

#include <avxintrin.h>

#pragma GCC push_options
#pragma GCC target("avx2")
__TC_EXTENSION(avx2, "avx2")

__TC_WIDE2(i, add_epi8) __TC_WIDE2(i, add_epi16) __TC_WIDE2(i, add_epi32) __TC_WIDE2(i, add_epi64)
__TC_WIDE2(i, sub_epi8) __TC_WIDE2(i, sub_epi16) __TC_WIDE2(i, sub_epi32) __TC_WIDE2(i, sub_epi64)
__TC_WIDE2(i, cmpeq_epi8) __TC_WIDE2(i, cmpeq_epi16) __TC_WIDE2(i, cmpeq_epi32) __TC_WIDE2(i, cmpeq_epi64)
__TC_WIDE2(i, cmpgt_epi8) __TC_WIDE2(i, cmpgt_epi16) __TC_WIDE2(i, cmpgt_epi32) __TC_WIDE2(i, cmpgt_epi64)
__TC_WIDE2(i, unpacklo_epi8) __TC_WIDE2(i, unpacklo_epi16) __TC_WIDE2(i, unpacklo_epi32) __TC_WIDE2(i, unpacklo_epi64)
__TC_WIDE2(i, unpackhi_epi8) __TC_WIDE2(i, unpackhi_epi16) __TC_WIDE2(i, unpackhi_epi32) __TC_WIDE2(i, unpackhi_epi64)
__TC_WIDE2(i, adds_epi8) __TC_WIDE2(i, adds_epi16) __TC_WIDE2(i, adds_epu8) __TC_WIDE2(i, adds_epu16)
__TC_WIDE2(i, subs_epi8) __TC_WIDE2(i, subs_epi16) __TC_WIDE2(i, subs_epu8) __TC_WIDE2(i, subs_epu16)
__TC_WIDE2(i, min_epi8) __TC_WIDE2(i, min_epi16) __TC_WIDE2(i, min_epi32) __TC_WIDE2(i, min_epu8)
__TC_WIDE2(i, min_epu16) __TC_WIDE2(i, min_epu32) __TC_WIDE2(i, max_epi8) __TC_WIDE2(i, max_epi16)
__TC_WIDE2(i, max_epi32) __TC_WIDE2(i, max_epu8) __TC_WIDE2(i, max_epu16) __TC_WIDE2(i, max_epu32)
__TC_WIDE2(i, avg_epu8) __TC_WIDE2(i, avg_epu16) __TC_WIDE2(i, hadd_epi16) __TC_WIDE2(i, hadd_epi32)
__TC_WIDE2(i, hadds_epi16) __TC_WIDE2(i, hsub_epi16) __TC_WIDE2(i, hsub_epi32) __TC_WIDE2(i, hsubs_epi16)
__TC_WIDE2(i, madd_epi16) __TC_WIDE2(i, maddubs_epi16) __TC_WIDE2(i, mul_epi32) __TC_WIDE2(i, mul_epu32)
__TC_WIDE2(i, mulhi_epi16) __TC_WIDE2(i, mulhi_epu16) __TC_WIDE2(i, mulhrs_epi16) __TC_WIDE2(i, mullo_epi16)
__TC_WIDE2(i, mullo_epi32) __TC_WIDE2(i, packs_epi16) __TC_WIDE2(i, packs_epi32) __TC_WIDE2(i, packus_epi16)
__TC_WIDE2(i, packus_epi32) __TC_WIDE2(i, sad_epu8) __TC_WIDE2(i, shuffle_epi8) __TC_WIDE2(i, sign_epi8)
__TC_WIDE2(i, sign_epi16) __TC_WIDE2(i, sign_epi32)
__TC_WIDE1(i, abs_epi8) __TC_WIDE1(i, abs_epi16) __TC_WIDE1(i, abs_epi32)
__TC_WIDE3(i, blendv_epi8)
__TC_WIDE2_AS(i, i, _mm256_and_si256, _mm_and_si128)
__TC_WIDE2_AS(i, i, _mm256_andnot_si256, _mm_andnot_si128)
__TC_WIDE2_AS(i, i, _mm256_or_si256, _mm_or_si128)
__TC_WIDE2_AS(i, i, _mm256_xor_si256, _mm_xor_si128)
__TC_WIDENING(i, i, cvtepi8_epi16, 8) __TC_WIDENING(i, i, cvtepi8_epi32, 4) __TC_WIDENING(i, i, cvtepi8_epi64, 2)
__TC_WIDENING(i, i, cvtepi16_epi32, 8) __TC_WIDENING(i, i, cvtepi16_epi64, 4) __TC_WIDENING(i, i, cvtepi32_epi64, 8)
__TC_WIDENING(i, i, cvtepu8_epi16, 8) __TC_WIDENING(i, i, cvtepu8_epi32, 4) __TC_WIDENING(i, i, cvtepu8_epi64, 2)
__TC_WIDENING(i, i, cvtepu16_epi32, 8) __TC_WIDENING(i, i, cvtepu16_epi64, 4) __TC_WIDENING(i, i, cvtepu32_epi64, 8)
__TC_VEX(i, i, sllv_epi32, "vpsllvd")
__TC_VEX(i, i, sllv_epi64, "vpsllvq")
__TC_VEX(i, i, srlv_epi32, "vpsrlvd")
__TC_VEX(i, i, srlv_epi64, "vpsrlvq")
__TC_VEX(i, i, srav_epi32, "vpsravd")
__TC_MASKED(i, int, epi32, "vpmaskmovd") __TC_MASKED(i, long long, epi64, "vpmaskmovq")
__TC_ALIAS(int, _mm256_movemask_epi8, __m256i,
    (int)__TC_JOIN(16, _mm_movemask_epi8(__TC_LOW(i, __a)), _mm_movemask_epi8(__TC_HIGH(i, __a))))

#define __TC_WIDE_BY(name, type) \
    __TC_INTRINSIC __m256i _mm256_##name(__m256i __a, type __count) { \
        return _mm256_setr_m128i(_mm_##name(__TC_LOW(i, __a), __count), _mm_##name(__TC_HIGH(i, __a), __count)); \
    }
#define __TC_WIDE_SHIFT(name, lanes) __TC_WIDE_BY(name##_##lanes, __m128i) __TC_WIDE_BY(name##i_##lanes, int)
__TC_WIDE_SHIFT(sll, epi16) __TC_WIDE_SHIFT(sll, epi32) __TC_WIDE_SHIFT(sll, epi64) __TC_WIDE_SHIFT(srl, epi16)
__TC_WIDE_SHIFT(srl, epi32) __TC_WIDE_SHIFT(srl, epi64) __TC_WIDE_SHIFT(sra, epi16) __TC_WIDE_SHIFT(sra, epi32)

#define __TC_BROADCAST(k, name, instruction) \
    __TC_UNARY(__m128##k, _mm_broadcast##name, instruction) \
    __TC_ALIAS(__m256##k, _mm256_broadcast##name, __m128##k, \
        _mm256_setr_m128##k(_mm_broadcast##name(__a), _mm_broadcast##name(__a)))
__TC_BROADCAST(i, b_epi8, "vpbroadcastb")
__TC_BROADCAST(i, w_epi16, "vpbroadcastw")
__TC_BROADCAST(i, d_epi32, "vpbroadcastd")
__TC_BROADCAST(i, q_epi64, "vpbroadcastq")
__TC_BROADCAST(, ss_ps, "vbroadcastss")
__TC_BROADCAST(d, sd_pd, "movddup")
__TC_ALIAS(__m256i, _mm256_broadcastsi128_si256, __m128i, _mm256_setr_m128i(__a, __a))

__TC_INTRINSIC __m256i _mm256_permutevar8x32_epi32(__m256i __a, __m256i __order) {
    return (__m256i)__builtin_shuffle((__v8si)__a, (__v8si)__order);
}
__TC_INTRINSIC __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __order) {
    return (__m256)_mm256_permutevar8x32_epi32((__m256i)__a, __order);
}
#define __TC_TWO_OF_FOUR(a, order) \
    _mm_shuffle_pd(_mm256_extractf128_pd(a, (order) >> 1), _mm256_extractf128_pd(a, (order) >> 3), \
        ((order) & 1) | ((order) >> 1 & 2))
#define _mm256_permute4x64_pd(a, order) \
    __extension__({ __m256d __x = (a); _mm256_setr_m128d(__TC_TWO_OF_FOUR(__x, order), __TC_TWO_OF_FOUR(__x, (order) >> 4)); })
#define _mm256_permute4x64_epi64(a, order) __TC_WITH(avx2, ((__m256i)_mm256_permute4x64_pd((__m256d)(a), order)))
#define _mm_blend_epi32(a, b, control) __TC_WITH(avx2, ((__m128i)_mm_blend_ps(a, b, control)))
#define _mm256_shuffle_epi32(a, control) __TC_WITH(avx2, __TC_HALVES1(i, _mm_shuffle_epi32, a, control, 0))
#define _mm256_shufflelo_epi16(a, control) __TC_WITH(avx2, __TC_HALVES1(i, _mm_shufflelo_epi16, a, control, 0))
#define _mm256_shufflehi_epi16(a, control) __TC_WITH(avx2, __TC_HALVES1(i, _mm_shufflehi_epi16, a, control, 0))
#define _mm256_slli_si256(a, control) __TC_WITH(avx2, __TC_HALVES1(i, _mm_slli_si128, a, control, 0))
#define _mm256_srli_si256(a, control) __TC_WITH(avx2, __TC_HALVES1(i, _mm_srli_si128, a, control, 0))
#define _mm256_alignr_epi8(a, b, control) __TC_WITH(avx2, __TC_HALVES2(i, _mm_alignr_epi8, a, b, control, 0))
#define _mm256_blend_epi16(a, b, control) __TC_WITH(avx2, __TC_HALVES2(i, _mm_blend_epi16, a, b, control, 0))
#define _mm256_blend_epi32(a, b, control) __TC_WITH(avx2, __TC_HALVES2(i, _mm_blend_epi32, a, b, control, 4))
#define _mm256_mpsadbw_epu8(a, b, control) __TC_WITH(avx2, __TC_HALVES2(i, _mm_mpsadbw_epu8, a, b, control, 3))
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#define _mm256_extracti128_si256 _mm256_extractf128_si256
#define _mm256_inserti128_si256 _mm256_insertf128_si256
#define _mm256_permute2x128_si256 _mm256_permute2f128_si256
#define _mm256_stream_load_si256 _mm256_load_si256
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

/* Each lane that has both an index and a negative mask is loaded. Those beyond the indices are zero. */
#define __TC_GATHER(prefix, name, type, element, lane, indices, index) \
    __TC_INTRINSIC type prefix##_mask_##name(type __old, const element *__base, indices __at, type __mask, int __scale) { \
        type __a = {0}; \
        for (unsigned __n = 0; __n < sizeof __a / sizeof(lane) && __n < sizeof __at / sizeof(index); __n++) { \
            const char *__p = (const char *)__base + (long)__TC_AT(index, (index *)&__at + __n) * __scale; \
            int __is_wanted = __TC_AT(lane, (lane *)&__mask + __n) < 0; \
            __TC_AT(lane, (lane *)&__a + __n) = __TC_AT(const lane, __is_wanted ? __p : (char *)((lane *)&__old + __n)); \
        } \
        return __a; \
    } \
    __TC_INTRINSIC type prefix##_##name(const element *__base, indices __at, int __scale) { \
        type __all; \
        __builtin_memset(&__all, -1, sizeof __all); \
        return prefix##_mask_##name(__all, __base, __at, __all, __scale); \
    }
#define __TC_GATHERS(k, name, element, lane, by_ints, by_longs) \
    __TC_GATHER(_mm, i32gather_##name, __m128##k, element, lane, __m128i, int) \
    __TC_GATHER(_mm, i64gather_##name, __m128##k, element, lane, __m128i, long) \
    __TC_GATHER(_mm256, i32gather_##name, __m256##k, element, lane, by_ints, int) \
    __TC_GATHER(_mm256, i64gather_##name, by_longs, element, lane, __m256i, long)
__TC_GATHERS(, ps, float, int, __m256i, __m128)
__TC_GATHERS(d, pd, double, long, __m128i, __m256d)
__TC_GATHERS(i, epi32, int, int, __m256i, __m128i)
__TC_GATHERS(i, epi64, long long, long, __m128i, __m256i)

#pragma GCC pop_options

#pragma GCC push_options
#pragma GCC target("fma")

#define __TC_FUSED(k, name, p) \
    __TC_INTRINSIC __m128##k _mm_##name##_##p(__m128##k __a, __m128##k __b, __m128##k __c) { \
        return __TC_MAP(__m128##k, "=x", "v" #name "213" #p " %3, %2, %0", "0"(__a), "x"(__b), "x"(__c)); \
    }
#define __TC_FUSED_PACKED(name) __TC_FUSED(, name, ps) __TC_FUSED(d, name, pd) __TC_WIDE3(, name##_ps) __TC_WIDE3(d, name##_pd)
#define __TC_FUSED_ALL(name) __TC_FUSED_PACKED(name) __TC_FUSED(, name, ss) __TC_FUSED(d, name, sd)
__TC_FUSED_ALL(fmadd) __TC_FUSED_ALL(fmsub) __TC_FUSED_ALL(fnmadd) __TC_FUSED_ALL(fnmsub)
__TC_FUSED_PACKED(fmaddsub) __TC_FUSED_PACKED(fmsubadd)

#pragma GCC pop_options

#endif
