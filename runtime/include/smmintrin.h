/* SSE4.1 and, as in gcc, SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

#pragma GCC push_options
#pragma GCC target("sse4.1")

__TC_UNARY(__m128i, _mm_cvtepi8_epi16, pmovsxbw)
__TC_UNARY(__m128i, _mm_cvtepi8_epi32, pmovsxbd)
__TC_UNARY(__m128i, _mm_cvtepi8_epi64, pmovsxbq)
__TC_UNARY(__m128i, _mm_cvtepi16_epi32, pmovsxwd)
__TC_UNARY(__m128i, _mm_cvtepi16_epi64, pmovsxwq)
__TC_UNARY(__m128i, _mm_cvtepi32_epi64, pmovsxdq)
__TC_UNARY(__m128i, _mm_cvtepu8_epi16, pmovzxbw)
__TC_UNARY(__m128i, _mm_cvtepu8_epi32, pmovzxbd)
__TC_UNARY(__m128i, _mm_cvtepu8_epi64, pmovzxbq)
__TC_UNARY(__m128i, _mm_cvtepu16_epi32, pmovzxwd)
__TC_UNARY(__m128i, _mm_cvtepu16_epi64, pmovzxwq)
__TC_UNARY(__m128i, _mm_cvtepu32_epi64, pmovzxdq)
__TC_UNARY(__m128i, _mm_minpos_epu16, phminposuw)

/* Of either size. `type` is __m128i or __m256i. */
#define __TC_SSE4_INTEGERS(mm, bits, type) \
    __TC_EXTREMES(mm, type, epi8, __tc_i8_##bits) \
    __TC_EXTREMES(mm, type, epi32, __tc_i32_##bits) \
    __TC_EXTREMES(mm, type, epu16, __tc_u16_##bits) \
    __TC_EXTREMES(mm, type, epu32, __tc_u32_##bits) \
    __TC_OPERATOR(type, mm##_mullo_epi32, __tc_u32_##bits, *) \
    __TC_OPERATOR(type, mm##_cmpeq_epi64, type, ==) \
    __TC_BINARY(type, mm##_mul_epi32, pmuldq) \
    __TC_BINARY(type, mm##_packus_epi32, packusdw) \
    __TC_TERNARY(type, mm##_blendv_epi8, pblendvb)
#define __TC_STREAM_LOAD(name, type) \
    __TC_INTRINSIC type name(const type *__p) { \
        type __a; \
        __asm__("%vmovntdqa %1, %0" : "=x"(__a) : "m"(*__p)); \
        return __a; \
    }

__TC_SSE4_INTEGERS(_mm, 128, __m128i)
__TC_STREAM_LOAD(_mm_stream_load_si128, __m128i)
__TC_TERNARY(__m128, _mm_blendv_ps, blendvps)
__TC_TERNARY(__m128d, _mm_blendv_pd, blendvpd)

__TC_TESTS(_mm, __m128i, si128, ptest)
__TC_ALIAS(int, _mm_test_all_ones, __m128i, _mm_testc_si128(__a, _mm_set1_epi32(-1)))
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128

#define _mm_blend_epi16(a, b, control) __TC_COMBINE(__m128i, pblendw, a, b, control)
#define _mm_blend_ps(a, b, control) __TC_COMBINE(__m128, blendps, a, b, control)
#define _mm_blend_pd(a, b, control) __TC_COMBINE(__m128d, blendpd, a, b, control)
#define _mm_dp_ps(a, b, control) __TC_COMBINE(__m128, dpps, a, b, control)
#define _mm_dp_pd(a, b, control) __TC_COMBINE(__m128d, dppd, a, b, control)
#define _mm_mpsadbw_epu8(a, b, control) __TC_COMBINE(__m128i, mpsadbw, a, b, control)
#define _mm_insert_ps(a, b, control) __TC_COMBINE(__m128, insertps, a, b, control)

__TC_LANE_ACCESS(_mm, __m128i, epi32, __v4si, int)
__TC_LANE_ACCESS(_mm, __m128i, epi64, __v2di, long long)
__TC_INTRINSIC int _mm_extract_ps(__m128 __a, int __lane) { return ((__v4si)__a)[__lane & 3]; }
__TC_INTRINSIC int _mm_extract_epi8(__m128i __a, int __lane) { return ((__v16qu)__a)[__lane & 15]; }
#define _mm_insert_epi8(a, value, lane) __builtin_x86_pinsrb((__m128i)(a), value, lane)
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_PICK_OUT_PS(a, lane) _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(lane, 0, 14))
#define _MM_EXTRACT_FLOAT(to, a, lane) ((to) = _mm_cvtss_f32(_MM_PICK_OUT_PS(a, lane)))

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, mode) __TC_MAP(__m128, roundps, a, mode)
#define _mm_round_ss(a, b, mode) __TC_COMBINE(__m128, roundss, a, b, mode)
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_round_pd(a, mode) __TC_MAP(__m128d, roundpd, a, mode)
#define _mm_round_sd(a, b, mode) __TC_COMBINE(__m128d, roundsd, a, b, mode)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)

#pragma GCC pop_options

__TC_FOR("sse4.2") __TC_OPERATOR(__m128i, _mm_cmpgt_epi64, __m128i, >)

#define __TC_CRC(name, type, operand, instruction) \
    __TC_FOR("crc32") __TC_INTRINSIC type name(type __sum, operand __a) { return __builtin_ia32_##instruction(__sum, __a); }
__TC_CRC(_mm_crc32_u8, unsigned, unsigned char, crc32qi)
__TC_CRC(_mm_crc32_u16, unsigned, unsigned short, crc32hi)
__TC_CRC(_mm_crc32_u32, unsigned, unsigned, crc32si)
#ifdef __x86_64__
__TC_CRC(_mm_crc32_u64, unsigned long long, unsigned long long, crc32di)
#endif

#define _SIDD_UBYTE_OPS 0
#define _SIDD_UWORD_OPS 1
#define _SIDD_SBYTE_OPS 2
#define _SIDD_SWORD_OPS 3
#define _SIDD_CMP_EQUAL_ANY 0
#define _SIDD_CMP_RANGES 4
#define _SIDD_CMP_EQUAL_EACH 8
#define _SIDD_CMP_EQUAL_ORDERED 12
#define _SIDD_POSITIVE_POLARITY 0
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0
#define _SIDD_UNIT_MASK 0x40

/* Strings end at a zero (implicit) or have lengths (explicit). */
#define __TC_EXPLICIT(instruction, a, m, b, n, mode) __builtin_x86_##instruction((__m128i)(a), (__m128i)(b), mode, m, n)
#define _mm_cmpistrm(a, b, mode) __TC_COMBINE(__m128i, pcmpistrm, a, b, mode)
#define _mm_cmpistri(a, b, mode) __TC_COMBINE(__m128i, pcmpistri, a, b, mode)
#define _mm_cmpistra(a, b, mode) __TC_COMBINE(__m128i, pcmpistri_a, a, b, mode)
#define _mm_cmpistrc(a, b, mode) __TC_COMBINE(__m128i, pcmpistri_c, a, b, mode)
#define _mm_cmpistro(a, b, mode) __TC_COMBINE(__m128i, pcmpistri_o, a, b, mode)
#define _mm_cmpistrs(a, b, mode) __TC_COMBINE(__m128i, pcmpistri_s, a, b, mode)
#define _mm_cmpistrz(a, b, mode) __TC_COMBINE(__m128i, pcmpistri_z, a, b, mode)
#define _mm_cmpestrm(a, m, b, n, mode) __TC_EXPLICIT(pcmpestrm, a, m, b, n, mode)
#define _mm_cmpestri(a, m, b, n, mode) __TC_EXPLICIT(pcmpestri, a, m, b, n, mode)
#define _mm_cmpestra(a, m, b, n, mode) __TC_EXPLICIT(pcmpestri_a, a, m, b, n, mode)
#define _mm_cmpestrc(a, m, b, n, mode) __TC_EXPLICIT(pcmpestri_c, a, m, b, n, mode)
#define _mm_cmpestro(a, m, b, n, mode) __TC_EXPLICIT(pcmpestri_o, a, m, b, n, mode)
#define _mm_cmpestrs(a, m, b, n, mode) __TC_EXPLICIT(pcmpestri_s, a, m, b, n, mode)
#define _mm_cmpestrz(a, m, b, n, mode) __TC_EXPLICIT(pcmpestri_z, a, m, b, n, mode)

#endif
