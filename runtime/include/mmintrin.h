/* Of MMX, only what SSE code uses to make and read a `__m64`. tc keeps nothing in the MMX registers. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

#include <sse_forms.h>

__TC_INTRINSIC void _mm_empty(void) { __asm__ __volatile__("emms"); }
__TC_INTRINSIC __m64 _mm_setzero_si64(void) { return (__m64){0, 0}; }
__TC_INTRINSIC __m64 _mm_set_pi32(int __high, int __low) { return (__m64){__low, __high}; }
__TC_ALIAS(__m64, _mm_cvtsi32_si64, int, _mm_set_pi32(0, __a))
__TC_ALIAS(int, _mm_cvtsi64_si32, __m64, __a[0])
__TC_ALIAS(__m64, _mm_cvtsi64_m64, long long, (__m64)__a)
__TC_ALIAS(long long, _mm_cvtm64_si64, __m64, (long long)__a)

#endif
