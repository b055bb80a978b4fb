/* SSE3. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#pragma GCC push_options
#pragma GCC target("sse3")

/* Of either size. `p` is ps or pd. */
#define __TC_SSE3_FLOATS(mm, type, p) \
    __TC_BINARY(type, mm##_addsub_##p, addsub##p) \
    __TC_BINARY(type, mm##_hadd_##p, hadd##p) \
    __TC_BINARY(type, mm##_hsub_##p, hsub##p)

__TC_SSE3_FLOATS(_mm, __m128, ps)
__TC_SSE3_FLOATS(_mm, __m128d, pd)
__TC_PICK1(__m128, _mm_movehdup_ps, 1, 1, 3, 3)
__TC_PICK1(__m128, _mm_moveldup_ps, 0, 0, 2, 2)
__TC_PICK1(__m128d, _mm_movedup_pd, 0, 0)
__TC_ALIAS(__m128d, _mm_loaddup_pd, const double *, _mm_load1_pd(__a))
__TC_ALIAS(__m128i, _mm_lddqu_si128, const __m128i_u *, *__a)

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
