/* SSE. As in gcc, this header brings SSE2 with it.

   It adds what those do to a __m64. Programs that include only mmintrin.h define some of these names themselves. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <mmintrin.h>

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))

#pragma GCC push_options
#pragma GCC target("sse2")

__TC_SHORT(_mm_avg_pu8, _mm_avg_epu8)
__TC_SHORT(_mm_avg_pu16, _mm_avg_epu16)
__TC_SHORT(_mm_mulhi_pu16, _mm_mulhi_epu16)
__TC_SHORT(_mm_mul_su32, _mm_mul_epu32)
__TC_SHORT(_mm_max_pi16, _mm_max_epi16)
__TC_SHORT(_mm_max_pu8, _mm_max_epu8)
__TC_SHORT(_mm_min_pi16, _mm_min_epi16)
__TC_SHORT(_mm_min_pu8, _mm_min_epu8)
__TC_SHORT(_mm_sad_pu8, _mm_sad_epu8)
__TC_ALIAS(int, _mm_movemask_pi8, __m64, _mm_movemask_epi8(__TC_WHOLE(__a)) & 0xff)

#define _mm_shuffle_pi16(a, order) __TC_LOW(_mm_shufflelo_epi16(__TC_WHOLE(a), order))
__TC_INTRINSIC int _mm_extract_pi16(__m64 __a, int __lane) { return _mm_extract_epi16(__TC_WHOLE(__a), __lane & 3); }
__TC_INTRINSIC __m64 _mm_insert_pi16(__m64 __a, int __value, int __lane) {
    return __TC_LOW(_mm_insert_epi16(__TC_WHOLE(__a), __value, __lane & 3));
}

/* The upper floats are left out, so that they raise no exception. */
__TC_ALIAS(__m64, _mm_cvtps_pi32, __m128, __TC_LOW(_mm_cvtps_epi32(_mm_movelh_ps(__a, __a))))
__TC_ALIAS(__m64, _mm_cvttps_pi32, __m128, __TC_LOW(_mm_cvttps_epi32(_mm_movelh_ps(__a, __a))))
__TC_ALIAS(__m64, _mm_cvtps_pi16, __m128, __TC_LOW(_mm_packs_epi32(_mm_cvtps_epi32(__a), _mm_setzero_si128())))
__TC_ALIAS(__m64, _mm_cvtps_pi8, __m128, _mm_packs_pi16(_mm_cvtps_pi16(__a), _mm_setzero_si64()))
__TC_ALIAS(__m64, _mm_cvtpd_pi32, __m128d, __TC_LOW(_mm_cvtpd_epi32(__a)))
__TC_ALIAS(__m64, _mm_cvttpd_pi32, __m128d, __TC_LOW(_mm_cvttpd_epi32(__a)))
__TC_ALIAS(__m128d, _mm_cvtpi32_pd, __m64, _mm_cvtepi32_pd(__TC_WHOLE(__a)))
__TC_INTRINSIC __m128 _mm_cvtpi32x2_ps(__m64 __a, __m64 __b) { return _mm_cvtepi32_ps(_mm_setr_epi64(__a, __b)); }
__TC_INTRINSIC __m128 _mm_cvtpi32_ps(__m128 __a, __m64 __b) {
    return __builtin_shufflevector(_mm_cvtepi32_ps(__TC_WHOLE(__b)), __a, 0, 1, 6, 7);
}

/* The first four lanes become floats. Each is repeated until it fills 32 bits, and then shifted down. */
#define __TC_TWICE(width, a) _mm_unpacklo_epi##width(a, a)
#define __TC_FOUR_FLOATS(name, filled, shift, count) __TC_ALIAS(__m128, name, __m64, _mm_cvtepi32_ps(shift(filled, count)))
__TC_FOUR_FLOATS(_mm_cvtpi16_ps, __TC_TWICE(16, __TC_WHOLE(__a)), _mm_srai_epi32, 16)
__TC_FOUR_FLOATS(_mm_cvtpu16_ps, __TC_TWICE(16, __TC_WHOLE(__a)), _mm_srli_epi32, 16)
__TC_FOUR_FLOATS(_mm_cvtpi8_ps, __TC_TWICE(16, __TC_TWICE(8, __TC_WHOLE(__a))), _mm_srai_epi32, 24)
__TC_FOUR_FLOATS(_mm_cvtpu8_ps, __TC_TWICE(16, __TC_TWICE(8, __TC_WHOLE(__a))), _mm_srli_epi32, 24)

#pragma GCC pop_options

__TC_STORE(_mm_stream_pi, __m64, __m64, *__p = __a)
/* SSE2's instruction could fault on the 8 bytes that follow. */
__TC_INTRINSIC void _mm_maskmove_si64(__m64 __a, __m64 __mask, char *__p) {
    int __i;
    for (__i = 0; __i < 8; __i++) {
        if (((__v8qi)__mask)[__i] & 0x80) __p[__i] = ((__v8qi)__a)[__i];
    }
}

/* Other names. */
#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvt_pi2ps _mm_cvtpi32_ps
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_pmaxsw _mm_max_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminsw _mm_min_pi16
#define _m_pminub _mm_min_pu8
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_psadbw _mm_sad_pu8
#define _m_pmovmskb _mm_movemask_pi8
#define _m_maskmovq _mm_maskmove_si64
#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pshufw _mm_shuffle_pi16

#endif
