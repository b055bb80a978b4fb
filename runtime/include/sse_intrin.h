/* SSE on whole vectors, for mmintrin.h and xmmintrin.h. */
#ifndef __TC_SSE_INTRIN_H
#define __TC_SSE_INTRIN_H

#include <sse_forms.h>
#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

__TC_INTRINSIC void _mm_pause(void) { __builtin_ia32_pause(); }

/* tc's vector code needs SSE2. */
#pragma GCC push_options
#pragma GCC target("sse2")

__TC_FLOATS(__m128, float, ps, ss)
__TC_UNARY(__m128, _mm_rcp_ps, rcpps)
__TC_UNARY(__m128, _mm_rsqrt_ps, rsqrtps)
__TC_PICK(__m128, _mm_unpacklo_ps, __m128, 0, 4, 1, 5)
__TC_PICK(__m128, _mm_unpackhi_ps, __m128, 2, 6, 3, 7)
__TC_PICK(__m128, _mm_movehl_ps, __m128, 6, 7, 2, 3)
__TC_PICK(__m128, _mm_movelh_ps, __m128, 0, 1, 4, 5)
__TC_ALIAS(__m128, _mm_sqrt_ss, __m128, __builtin_x86_sqrtss(__a, __a))
__TC_ALIAS(__m128, _mm_rcp_ss, __m128, __builtin_x86_rcpss(__a, __a))
__TC_ALIAS(__m128, _mm_rsqrt_ss, __m128, __builtin_x86_rsqrtss(__a, __a))
__TC_ALIAS(float, _mm_cvtss_f32, __m128, __a[0])

#define __TC_FOUR_PICKS(order, second) \
    (__v4si){(order) & 3, (order) >> 2 & 3, second + ((order) >> 4 & 3), second + ((order) >> 6 & 3)}
#define _mm_shuffle_ps(a, b, order) __builtin_shuffle((__m128)(a), (__m128)(b), __TC_FOUR_PICKS(order, 4))
#define _MM_TRANSPOSE4_PS(a, b, c, d) \
    do { \
        __m128 __ab_low = _mm_unpacklo_ps(a, b), __ab_high = _mm_unpackhi_ps(a, b); \
        __m128 __cd_low = _mm_unpacklo_ps(c, d), __cd_high = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__ab_low, __cd_low), (b) = _mm_movehl_ps(__cd_low, __ab_low); \
        (c) = _mm_movelh_ps(__ab_high, __cd_high), (d) = _mm_movehl_ps(__cd_high, __ab_high); \
    } while (0)

__TC_INTRINSIC __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) { return (__m128){__a, __b, __c, __d}; }
__TC_INTRINSIC __m128 _mm_set_ps(float __d, float __c, float __b, float __a) { return (__m128){__a, __b, __c, __d}; }
__TC_ALIAS(__m128, _mm_set1_ps, float, _mm_setr_ps(__a, __a, __a, __a))
__TC_PICK1(__m128, __tc_reversed_floats, 3, 2, 1, 0)

__TC_ALIAS(__m128, _mm_load1_ps, const float *, _mm_set1_ps(__TC_AT(const float, __a)))
__TC_ALIAS(__m128, _mm_loadr_ps, const float *, __tc_reversed_floats(_mm_load_ps(__a)))
__TC_REPLACE(__m128, _mm_loadl_pi, const __m64 *, __v2df, 0, __TC_AT(const double, __b))
__TC_REPLACE(__m128, _mm_loadh_pi, const __m64 *, __v2df, 1, __TC_AT(const double, __b))
__TC_STORE(_mm_store1_ps, float, __m128, _mm_store_ps(__p, _mm_shuffle_ps(__a, __a, 0)))
__TC_STORE(_mm_storer_ps, float, __m128, _mm_store_ps(__p, __tc_reversed_floats(__a)))
__TC_STORE(_mm_storel_pi, __m64, __m128, __TC_AT(double, __p) = ((__v2df)__a)[0])
__TC_STORE(_mm_storeh_pi, __m64, __m128, __TC_AT(double, __p) = ((__v2df)__a)[1])

#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss

enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };

__TC_INTRINSIC void _mm_prefetch(const void *__p, enum _mm_hint __hint) {
    switch (__hint & 3) {
    case _MM_HINT_NTA: __asm__("prefetchnta %a0" : : "p"(__p)); break;
    case _MM_HINT_T2: __asm__("prefetcht2 %a0" : : "p"(__p)); break;
    case _MM_HINT_T1: __asm__("prefetcht1 %a0" : : "p"(__p)); break;
    default: __asm__("prefetcht0 %a0" : : "p"(__p));
    }
}
__TC_INTRINSIC void _mm_sfence(void) { __asm__("sfence" : : : "memory"); }

__TC_INTRINSIC unsigned _mm_getcsr(void) {
    unsigned __status;
    __asm__ __volatile__("%vstmxcsr %0" : "=m"(__status));
    return __status;
}
__TC_INTRINSIC void _mm_setcsr(unsigned __status) { __asm__("%vldmxcsr %0" : : "m"(__status)); }

#pragma GCC pop_options

#define _MM_EXCEPT_INVALID 0x1
#define _MM_EXCEPT_DENORM 0x2
#define _MM_EXCEPT_DIV_ZERO 0x4
#define _MM_EXCEPT_OVERFLOW 0x8
#define _MM_EXCEPT_UNDERFLOW 0x10
#define _MM_EXCEPT_INEXACT 0x20
#define _MM_EXCEPT_MASK 0x3f
#define _MM_MASK_INVALID 0x80
#define _MM_MASK_DENORM 0x100
#define _MM_MASK_DIV_ZERO 0x200
#define _MM_MASK_OVERFLOW 0x400
#define _MM_MASK_UNDERFLOW 0x800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000

#define __TC_SET_STATUS(mask, bits) _mm_setcsr((_mm_getcsr() & ~(unsigned)(mask)) | (bits))
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) __TC_SET_STATUS(_MM_EXCEPT_MASK, bits)
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) __TC_SET_STATUS(_MM_MASK_MASK, bits)
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) __TC_SET_STATUS(_MM_ROUND_MASK, bits)
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) __TC_SET_STATUS(_MM_FLUSH_ZERO_MASK, bits)

#endif
