/* SSE3. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#pragma GCC push_options
#pragma GCC target("sse3")

__TC_BINARY(__m128, _mm_addsub_ps, "addsubps")
__TC_BINARY(__m128, _mm_hadd_ps, "haddps")
__TC_BINARY(__m128, _mm_hsub_ps, "hsubps")
__TC_BINARY(__m128d, _mm_addsub_pd, "addsubpd")
__TC_BINARY(__m128d, _mm_hadd_pd, "haddpd")
__TC_BINARY(__m128d, _mm_hsub_pd, "hsubpd")
__TC_UNARY(__m128, _mm_movehdup_ps, "movshdup")
__TC_UNARY(__m128, _mm_moveldup_ps, "movsldup")
__TC_UNARY(__m128d, _mm_movedup_pd, "movddup")
__TC_CONVERT(__m128d, "=x", _mm_loaddup_pd, const double *, __TC_POINTEE, "movddup")
__TC_CONVERT(__m128i, "=x", _mm_lddqu_si128, const __m128i_u *, __TC_POINTEE, "lddqu")

__TC_INTRINSIC void _mm_monitor(const void *__p, unsigned __extensions, unsigned __hints) {
    __asm__("monitor" : : "a"(__p), "c"(__extensions), "d"(__hints));
}
__TC_INTRINSIC void _mm_mwait(unsigned __extensions, unsigned __hints) {
    __asm__("mwait" : : "c"(__extensions), "a"(__hints) : "memory");
}

#define _MM_DENORMALS_ZERO_OFF 0
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) __TC_SET_STATUS(_MM_DENORMALS_ZERO_MASK, bits)

#pragma GCC pop_options

#endif
