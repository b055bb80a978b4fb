/* VAES, VPCLMULQDQ and GFNI, for vectors of up to 32 bytes. */
#ifndef _VAESINTRIN_H_INCLUDED
#define _VAESINTRIN_H_INCLUDED

#include <avxintrin.h>
#include <wmmintrin.h>

#pragma GCC push_options
#pragma GCC target("avx,vaes")

__TC_BINARY(__m256i, _mm256_aesenc_epi128, aesenc)
__TC_BINARY(__m256i, _mm256_aesenclast_epi128, aesenclast)
__TC_BINARY(__m256i, _mm256_aesdec_epi128, aesdec)
__TC_BINARY(__m256i, _mm256_aesdeclast_epi128, aesdeclast)

#pragma GCC pop_options

#define _mm256_clmulepi64_epi128(a, b, halves) __TC_COMBINE(__m256i, pclmulqdq, a, b, halves)

__TC_FOR("sse2,gfni") __TC_BINARY(__m128i, _mm_gf2p8mul_epi8, gf2p8mulb)
__TC_FOR("avx,gfni") __TC_BINARY(__m256i, _mm256_gf2p8mul_epi8, gf2p8mulb)
#define _mm_gf2p8affine_epi64_epi8(a, matrix, addend) __TC_COMBINE(__m128i, gf2p8affineqb, a, matrix, addend)
#define _mm_gf2p8affineinv_epi64_epi8(a, matrix, addend) __TC_COMBINE(__m128i, gf2p8affineinvqb, a, matrix, addend)
#define _mm256_gf2p8affine_epi64_epi8(a, matrix, addend) __TC_COMBINE(__m256i, gf2p8affineqb, a, matrix, addend)
#define _mm256_gf2p8affineinv_epi64_epi8(a, matrix, addend) __TC_COMBINE(__m256i, gf2p8affineinvqb, a, matrix, addend)

#endif
