/* SSSE3, without the forms that take MMX registers. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

#pragma GCC push_options
#pragma GCC target("ssse3")

__TC_UNARY(__m128i, _mm_abs_epi8, "pabsb")
__TC_UNARY(__m128i, _mm_abs_epi16, "pabsw")
__TC_UNARY(__m128i, _mm_abs_epi32, "pabsd")
__TC_BINARY(__m128i, _mm_hadd_epi16, "phaddw")
__TC_BINARY(__m128i, _mm_hadd_epi32, "phaddd")
__TC_BINARY(__m128i, _mm_hadds_epi16, "phaddsw")
__TC_BINARY(__m128i, _mm_hsub_epi16, "phsubw")
__TC_BINARY(__m128i, _mm_hsub_epi32, "phsubd")
__TC_BINARY(__m128i, _mm_hsubs_epi16, "phsubsw")
__TC_BINARY(__m128i, _mm_maddubs_epi16, "pmaddubsw")
__TC_BINARY(__m128i, _mm_mulhrs_epi16, "pmulhrsw")
__TC_BINARY(__m128i, _mm_shuffle_epi8, "pshufb")
__TC_BINARY(__m128i, _mm_sign_epi8, "psignb")
__TC_BINARY(__m128i, _mm_sign_epi16, "psignw")
__TC_BINARY(__m128i, _mm_sign_epi32, "psignd")

__TC_EXTENSION(ssse3, "ssse3")
#define _mm_alignr_epi8(a, b, bytes) __TC_WITH(ssse3, __TC_COMBINE_WITH(__m128i, "palignr", a, b, bytes))

#pragma GCC pop_options

#endif
