/* AES, PCLMUL and SHA. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesenc_si128, aesenc)
__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesenclast_si128, aesenclast)
__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesdec_si128, aesdec)
__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesdeclast_si128, aesdeclast)
__TC_FOR("aes") __TC_UNARY(__m128i, _mm_aesimc_si128, aesimc)
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha1msg1_epu32, sha1msg1)
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha1msg2_epu32, sha1msg2)
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha1nexte_epu32, sha1nexte)
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha256msg1_epu32, sha256msg1)
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha256msg2_epu32, sha256msg2)
__TC_FOR("sha") __TC_TERNARY(__m128i, _mm_sha256rnds2_epu32, sha256rnds2)

#define _mm_sha1rnds4_epu32(a, b, function) __TC_COMBINE(__m128i, sha1rnds4, a, b, function)
#define _mm_aeskeygenassist_si128(a, constant) __TC_MAP(__m128i, aeskeygenassist, a, constant)
#define _mm_clmulepi64_si128(a, b, halves) __TC_COMBINE(__m128i, pclmulqdq, a, b, halves)

#endif
