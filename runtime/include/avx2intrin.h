/* AVX2, FMA and F16C. */
#ifndef _AVX2INTRIN_H_INCLUDED
#define _AVX2INTRIN_H_INCLUDED

#include <avxintrin.h>

#pragma GCC push_options
#pragma GCC target("avx2")

__TC_SSE2_INTEGERS(_mm256, 256, __m256i)
__TC_SSSE3_INTEGERS(_mm256, 256, __m256i)
__TC_SSE4_INTEGERS(_mm256, 256, __m256i)
__TC_STREAM_LOAD(_mm256_stream_load_si256, __m256i)
__TC_OPERATOR(__m256i, _mm256_cmpgt_epi64, __m256i, >)

__TC_PICK(__m256i, _mm256_unpacklo_epi8, __v32qu, __TC_ZIP8(0, 32), __TC_ZIP8(16, 32))
__TC_PICK(__m256i, _mm256_unpacklo_epi16, __v16hu, __TC_ZIP4(0, 16), __TC_ZIP4(8, 16))
__TC_PICK(__m256i, _mm256_unpacklo_epi32, __v8su, __TC_ZIP2(0, 8), __TC_ZIP2(4, 8))
__TC_PICK(__m256i, _mm256_unpacklo_epi64, __m256i, 0, 4, 2, 6)
__TC_PICK(__m256i, _mm256_unpackhi_epi8, __v32qu, __TC_ZIP8(8, 32), __TC_ZIP8(24, 32))
__TC_PICK(__m256i, _mm256_unpackhi_epi16, __v16hu, __TC_ZIP4(4, 16), __TC_ZIP4(12, 16))
__TC_PICK(__m256i, _mm256_unpackhi_epi32, __v8su, __TC_ZIP2(2, 8), __TC_ZIP2(6, 8))
__TC_PICK(__m256i, _mm256_unpackhi_epi64, __m256i, 1, 5, 3, 7)

#define __TC_DOUBLED(name, from, to) __TC_ALIAS(__m256i, name, __m128i, (__m256i)__builtin_convertvector((from)__a, to))
__TC_DOUBLED(_mm256_cvtepi8_epi16, __v16qs, __v16hi)
__TC_DOUBLED(_mm256_cvtepi16_epi32, __v8hi, __v8si)
__TC_DOUBLED(_mm256_cvtepi32_epi64, __v4si, __v4di)
__TC_DOUBLED(_mm256_cvtepu8_epi16, __v16qu, __v16hi)
__TC_DOUBLED(_mm256_cvtepu16_epi32, __v8hu, __v8si)
__TC_DOUBLED(_mm256_cvtepu32_epi64, __v4su, __v4di)
__TC_CONVERT(__m256i, _mm256_cvtepi8_epi32, __m128i, vpmovsxbd)
__TC_CONVERT(__m256i, _mm256_cvtepi8_epi64, __m128i, vpmovsxbq)
__TC_CONVERT(__m256i, _mm256_cvtepi16_epi64, __m128i, vpmovsxwq)
__TC_CONVERT(__m256i, _mm256_cvtepu8_epi32, __m128i, vpmovzxbd)
__TC_CONVERT(__m256i, _mm256_cvtepu8_epi64, __m128i, vpmovzxbq)
__TC_CONVERT(__m256i, _mm256_cvtepu16_epi64, __m128i, vpmovzxwq)

/* What AVX2 adds to vectors of both sizes. `wide` is nothing or _256. */
#define __TC_AVX2(mm, bits, wide) \
    __TC_BINARY(__m##bits##i, mm##_sllv_epi32, vpsllvd) \
    __TC_BINARY(__m##bits##i, mm##_sllv_epi64, vpsllvq) \
    __TC_BINARY(__m##bits##i, mm##_srlv_epi32, vpsrlvd) \
    __TC_BINARY(__m##bits##i, mm##_srlv_epi64, vpsrlvq) \
    __TC_BINARY(__m##bits##i, mm##_srav_epi32, vpsravd) \
    __TC_MASKED(mm, bits, __m##bits##i, int, epi32, "vpmaskmovd") \
    __TC_MASKED(mm, bits, __m##bits##i, long long, epi64, "vpmaskmovq") \
    __TC_CONVERT(__m##bits##i, mm##_broadcastb_epi8, __m128i, vpbroadcastb##wide) \
    __TC_CONVERT(__m##bits##i, mm##_broadcastw_epi16, __m128i, vpbroadcastw##wide) \
    __TC_CONVERT(__m##bits##i, mm##_broadcastd_epi32, __m128i, vpbroadcastd##wide) \
    __TC_CONVERT(__m##bits##i, mm##_broadcastq_epi64, __m128i, vpbroadcastq##wide) \
    __TC_ALIAS(__m##bits, mm##_broadcastss_ps, __m128, mm##_set1_ps(__a[0])) \
    __TC_ALIAS(__m##bits##d, mm##_broadcastsd_pd, __m128d, mm##_set1_pd(__a[0]))
__TC_AVX2(_mm, 128, )
__TC_AVX2(_mm256, 256, _256)
__TC_ALIAS(__m256i, _mm256_broadcastsi128_si256, __m128i, _mm256_setr_m128i(__a, __a))

__TC_ALIAS2(__m256i, _mm256_permutevar8x32_epi32, __builtin_x86_vpermd(__b, __a))
__TC_INTRINSIC __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __order) {
    return (__m256)__builtin_x86_vpermps(__order, __a);
}
__TC_INTRINSIC __m128i _mm256_extracti128_si256(__m256i __a, int __half) { return _mm256_extractf128_si256(__a, __half); }
__TC_INTRINSIC __m256i _mm256_inserti128_si256(__m256i __a, __m128i __b, int __half) {
    return _mm256_insertf128_si256(__a, __b, __half);
}

#define _mm256_permute4x64_pd(a, order) __TC_MAP(__m256d, vpermpd, a, order)
#define _mm256_permute4x64_epi64(a, order) __TC_MAP(__m256i, vpermq, a, order)
#define _mm256_permute2x128_si256(a, b, choices) __TC_COMBINE(__m256i, vperm2i128, a, b, choices)
#define _mm256_shuffle_epi32(a, order) __TC_MAP(__m256i, pshufd, a, order)
#define _mm256_shufflelo_epi16(a, order) __TC_MAP(__m256i, pshuflw, a, order)
#define _mm256_shufflehi_epi16(a, order) __TC_MAP(__m256i, pshufhw, a, order)
#define _mm256_slli_si256(a, bytes) __TC_MAP(__m256i, pslldq, a, bytes)
#define _mm256_srli_si256(a, bytes) __TC_MAP(__m256i, psrldq, a, bytes)
#define _mm256_alignr_epi8(a, b, bytes) __TC_COMBINE(__m256i, palignr, a, b, bytes)
#define _mm256_blend_epi16(a, b, control) __TC_COMBINE(__m256i, pblendw, a, b, control)
#define _mm_blend_epi32(a, b, control) __TC_COMBINE(__m128i, vpblendd, a, b, control)
#define _mm256_blend_epi32(a, b, control) __TC_COMBINE(__m256i, vpblendd, a, b, control)
#define _mm256_mpsadbw_epu8(a, b, control) __TC_COMBINE(__m256i, mpsadbw, a, b, control)
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

/* Each lane that has both an index and a negative mask is loaded. Those beyond the indices are zero. */
#define __TC_GATHER_BY(scale, instruction) \
    case scale: \
        __asm__(instruction " %1, (%2,%3," #scale "), %0" : "+&x"(__a), "+&x"(__mask) : "r"(__base), "x"(__at) : "memory"); \
        break;
#define __TC_GATHER(mm, name, type, element, indices, instruction) \
    __TC_INTRINSIC type mm##_mask_##name(type __a, const element *__base, indices __at, type __mask, int __scale) { \
        switch (__scale) { \
            __TC_GATHER_BY(1, instruction) \
            __TC_GATHER_BY(2, instruction) \
            __TC_GATHER_BY(4, instruction) \
            __TC_GATHER_BY(8, instruction) \
        default: __builtin_trap(); \
        } \
        return __a; \
    } \
    __TC_INTRINSIC type mm##_##name(const element *__base, indices __at, int __scale) { \
        return mm##_mask_##name((type){0}, __base, __at, (type)((type){0} == 0), __scale); \
    }
__TC_GATHER(_mm, i32gather_ps, __m128, float, __m128i, "vgatherdps")
__TC_GATHER(_mm, i64gather_ps, __m128, float, __m128i, "vgatherqps")
__TC_GATHER(_mm256, i32gather_ps, __m256, float, __m256i, "vgatherdps")
__TC_GATHER(_mm256, i64gather_ps, __m128, float, __m256i, "vgatherqps")
__TC_GATHER(_mm, i32gather_pd, __m128d, double, __m128i, "vgatherdpd")
__TC_GATHER(_mm, i64gather_pd, __m128d, double, __m128i, "vgatherqpd")
__TC_GATHER(_mm256, i32gather_pd, __m256d, double, __m128i, "vgatherdpd")
__TC_GATHER(_mm256, i64gather_pd, __m256d, double, __m256i, "vgatherqpd")
__TC_GATHER(_mm, i32gather_epi32, __m128i, int, __m128i, "vpgatherdd")
__TC_GATHER(_mm, i64gather_epi32, __m128i, int, __m128i, "vpgatherqd")
__TC_GATHER(_mm256, i32gather_epi32, __m256i, int, __m256i, "vpgatherdd")
__TC_GATHER(_mm256, i64gather_epi32, __m128i, int, __m256i, "vpgatherqd")
__TC_GATHER(_mm, i32gather_epi64, __m128i, long long, __m128i, "vpgatherdq")
__TC_GATHER(_mm, i64gather_epi64, __m128i, long long, __m128i, "vpgatherqq")
__TC_GATHER(_mm256, i32gather_epi64, __m256i, long long, __m128i, "vpgatherdq")
__TC_GATHER(_mm256, i64gather_epi64, __m256i, long long, __m256i, "vpgatherqq")

#pragma GCC pop_options

#pragma GCC push_options
#pragma GCC target("fma")

/* Negating an operand in C would change the sign of a NaN, so those that negate name their instructions. */
#define __TC_MUL_ADD(type, name, instruction) \
    __TC_INTRINSIC type name(type __a, type __b, type __c) { return __builtin_lanes_fma(__a, __b, __c); }
#define __TC_NEGATING(type, name, instruction) \
    __TC_INTRINSIC type name(type __a, type __b, type __c) { return __builtin_x86_##instruction(__c, __a, __b); }
#define __TC_FUSED(name, define) \
    define(__m128, _mm_##name##_ps, v##name##231ps) \
    define(__m128d, _mm_##name##_pd, v##name##231pd) \
    define(__m256, _mm256_##name##_ps, v##name##231ps) \
    define(__m256d, _mm256_##name##_pd, v##name##231pd) \
    __TC_TERNARY(__m128, _mm_##name##_ss, v##name##213ss) \
    __TC_TERNARY(__m128d, _mm_##name##_sd, v##name##213sd)
#define __TC_ALTERNATING(name) \
    __TC_TERNARY(__m128, _mm_##name##_ps, v##name##213ps) \
    __TC_TERNARY(__m128d, _mm_##name##_pd, v##name##213pd) \
    __TC_TERNARY(__m256, _mm256_##name##_ps, v##name##213ps) \
    __TC_TERNARY(__m256d, _mm256_##name##_pd, v##name##213pd)
__TC_FUSED(fmadd, __TC_MUL_ADD)
__TC_FUSED(fmsub, __TC_NEGATING)
__TC_FUSED(fnmadd, __TC_NEGATING)
__TC_FUSED(fnmsub, __TC_NEGATING)
__TC_ALTERNATING(fmaddsub)
__TC_ALTERNATING(fmsubadd)

#pragma GCC pop_options

/* Floats of half precision, which C sees as their bits. */
__TC_FOR("f16c") __TC_CONVERT(__m128, _mm_cvtph_ps, __m128i, vcvtph2ps)
__TC_FOR("f16c") __TC_CONVERT(__m256, _mm256_cvtph_ps, __m128i, vcvtph2ps_256)
__TC_FOR("f16c") __TC_ALIAS(float, _cvtsh_ss, unsigned short, _mm_cvtph_ps(_mm_cvtsi32_si128(__a))[0])
#define _mm_cvtps_ph(a, rounding) ((__m128i)__TC_MAP(__m128, vcvtps2ph, a, rounding))
#define _mm256_cvtps_ph(a, rounding) __TC_MAP(__m256, vcvtps2ph, a, rounding)
#define _cvtss_sh(a, rounding) ((unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(a), rounding)))

#endif
