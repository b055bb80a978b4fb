/* AES and PCLMUL. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

__TC_BINARY(__m128i, _mm_aesenc_si128, "aesenc")
__TC_BINARY(__m128i, _mm_aesenclast_si128, "aesenclast")
__TC_BINARY(__m128i, _mm_aesdec_si128, "aesdec")
__TC_BINARY(__m128i, _mm_aesdeclast_si128, "aesdeclast")
__TC_UNARY(__m128i, _mm_aesimc_si128, "aesimc")

#define _mm_aeskeygenassist_si128(a, constant) __TC_MAP_WITH(__m128i, "aeskeygenassist", a, constant)
#define _mm_clmulepi64_si128(a, b, halves) __TC_COMBINE_WITH(__m128i, "pclmulqdq", a, b, halves)

#endif
