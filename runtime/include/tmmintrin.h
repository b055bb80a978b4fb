/* SSSE3. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

#pragma GCC push_options
#pragma GCC target("ssse3")

/* Of either size. `type` is __m128i or __m256i. */
#define __TC_SSSE3_INTEGERS(mm, bits, type) \
    __TC_ALIAS(type, mm##_abs_epi8, type, (type)__builtin_lanes_abs((__tc_i8_##bits)__a)) \
    __TC_ALIAS(type, mm##_abs_epi16, type, (type)__builtin_lanes_abs((__tc_i16_##bits)__a)) \
    __TC_ALIAS(type, mm##_abs_epi32, type, (type)__builtin_lanes_abs((__tc_i32_##bits)__a)) \
    __TC_BINARY(type, mm##_hadd_epi16, phaddw) \
    __TC_BINARY(type, mm##_hadd_epi32, phaddd) \
    __TC_BINARY(type, mm##_hadds_epi16, phaddsw) \
    __TC_BINARY(type, mm##_hsub_epi16, phsubw) \
    __TC_BINARY(type, mm##_hsub_epi32, phsubd) \
    __TC_BINARY(type, mm##_hsubs_epi16, phsubsw) \
    __TC_BINARY(type, mm##_maddubs_epi16, pmaddubsw) \
    __TC_BINARY(type, mm##_mulhrs_epi16, pmulhrsw) \
    __TC_BINARY(type, mm##_shuffle_epi8, pshufb) \
    __TC_BINARY(type, mm##_sign_epi8, psignb) \
    __TC_BINARY(type, mm##_sign_epi16, psignw) \
    __TC_BINARY(type, mm##_sign_epi32, psignd)

__TC_SSSE3_INTEGERS(_mm, 128, __m128i)
#define _mm_alignr_epi8(a, b, bytes) __TC_COMBINE(__m128i, palignr, a, b, bytes)

__TC_SHORT1(_mm_abs_pi8, _mm_abs_epi8)
__TC_SHORT1(_mm_abs_pi16, _mm_abs_epi16)
__TC_SHORT1(_mm_abs_pi32, _mm_abs_epi32)
__TC_SHORT(_mm_sign_pi8, _mm_sign_epi8)
__TC_SHORT(_mm_sign_pi16, _mm_sign_epi16)
__TC_SHORT(_mm_sign_pi32, _mm_sign_epi32)
__TC_SHORT(_mm_maddubs_pi16, _mm_maddubs_epi16)
__TC_SHORT(_mm_mulhrs_pi16, _mm_mulhrs_epi16)
__TC_JOINED(_mm_hadd_pi16, _mm_hadd_epi16)
__TC_JOINED(_mm_hadd_pi32, _mm_hadd_epi32)
__TC_JOINED(_mm_hadds_pi16, _mm_hadds_epi16)
__TC_JOINED(_mm_hsub_pi16, _mm_hsub_epi16)
__TC_JOINED(_mm_hsub_pi32, _mm_hsub_epi32)
__TC_JOINED(_mm_hsubs_pi16, _mm_hsubs_epi16)
__TC_SHORT(_mm_shuffle_pi8, _mm_shuffle_epi8)
#define _mm_alignr_pi8(a, b, bytes) __TC_LOW(_mm_srli_si128(_mm_set_epi64(a, b), bytes))

#pragma GCC pop_options

#endif
