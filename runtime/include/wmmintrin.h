/* AES, PCLMUL and SHA. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

__TC_EXTENSION(aes, "aes")
__TC_EXTENSION(pclmul, "pclmul")
__TC_EXTENSION(sha, "sha")

__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesenc_si128, "aesenc")
__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesenclast_si128, "aesenclast")
__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesdec_si128, "aesdec")
__TC_FOR("aes") __TC_BINARY(__m128i, _mm_aesdeclast_si128, "aesdeclast")
__TC_FOR("aes") __TC_UNARY(__m128i, _mm_aesimc_si128, "aesimc")
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha1msg1_epu32, "sha1msg1")
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha1msg2_epu32, "sha1msg2")
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha1nexte_epu32, "sha1nexte")
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha256msg1_epu32, "sha256msg1")
__TC_FOR("sha") __TC_BINARY(__m128i, _mm_sha256msg2_epu32, "sha256msg2")
__TC_FOR("sha") __TC_INTRINSIC __m128i _mm_sha256rnds2_epu32(__m128i __a, __m128i __b, __m128i __words) {
    return __TC_MAP(__m128i, "=x", "sha256rnds2 %3, %2, %0", "0"(__a), "x"(__b), "Yz"(__words));
}

#define _mm_sha1rnds4_epu32(a, b, function) __TC_WITH(sha, __TC_COMBINE_WITH(__m128i, "sha1rnds4", a, b, function))
#define _mm_aeskeygenassist_si128(a, constant) __TC_WITH(aes, __TC_MAP_WITH(__m128i, "aeskeygenassist", a, constant))
#define _mm_clmulepi64_si128(a, b, halves) __TC_WITH(pclmul, __TC_COMBINE_WITH(__m128i, "pclmulqdq", a, b, halves))

#endif
