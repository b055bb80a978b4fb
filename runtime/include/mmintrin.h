/* MMX.

   tc keeps nothing in the MMX registers. As in gcc for x86-64, SSE2's instructions do the work. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

#include <sse2_intrin.h>

/* gcc's names, which some programs use. */
typedef char __v8qi __attribute__((__vector_size__(8)));
typedef short __v4hi __attribute__((__vector_size__(8)));
typedef int __v2si __attribute__((__vector_size__(8)));
typedef long long __v1di __attribute__((__vector_size__(8)));
typedef float __v2sf __attribute__((__vector_size__(8)));

__TC_INTRINSIC void _mm_empty(void) { __asm__ __volatile__("emms"); }
__TC_ALIAS(__m64, _mm_cvtsi32_si64, int, ((__m64){__a, 0}))
__TC_ALIAS(int, _mm_cvtsi64_si32, __m64, __a[0])
__TC_ALIAS(__m64, _mm_cvtsi64_m64, long long, (__m64)__a)
__TC_ALIAS(long long, _mm_cvtm64_si64, __m64, (long long)__a)

__TC_INTRINSIC __m64 _mm_setzero_si64(void) { return (__m64)0LL; }
__TC_INTRINSIC __m64 _mm_setr_pi32(int __a, int __b) { return (__m64){__a, __b}; }
__TC_INTRINSIC __m64 _mm_set_pi32(int __b, int __a) { return (__m64){__a, __b}; }
__TC_INTRINSIC __m64 _mm_setr_pi16(short __a, short __b, short __c, short __d) {
    return _mm_setr_pi32(__TC_JOIN(16, __a, __b), __TC_JOIN(16, __c, __d));
}
__TC_INTRINSIC __m64 _mm_set_pi16(short __d, short __c, short __b, short __a) { return _mm_setr_pi16(__a, __b, __c, __d); }
__TC_INTRINSIC __m64 _mm_setr_pi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h) {
    return _mm_setr_pi16(__TC_JOIN(8, __a, __b), __TC_JOIN(8, __c, __d), __TC_JOIN(8, __e, __f), __TC_JOIN(8, __g, __h));
}
__TC_INTRINSIC __m64 _mm_set_pi8(char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return _mm_setr_pi8(__a, __b, __c, __d, __e, __f, __g, __h);
}
__TC_ALIAS(__m64, _mm_set1_pi8, char, (__m64)((unsigned char)__a * 0x0101010101010101))
__TC_ALIAS(__m64, _mm_set1_pi16, short, _mm_setr_pi16(__a, __a, __a, __a))
__TC_ALIAS(__m64, _mm_set1_pi32, int, _mm_setr_pi32(__a, __a))

#pragma GCC push_options
#pragma GCC target("sse2")

/* A __m64 in both halves of a __m128i, and the low half of one. */
#define __TC_WHOLE(a) _mm_set1_epi64(a)
#define __TC_LOW(a) _mm_movepi64_pi64(a)

/* Definitions by the intrinsic for whole vectors: on each operand by itself, or on one vector that has both. */
#define __TC_SHORT(name, whole) __TC_ALIAS2(__m64, name, __TC_LOW(whole(__TC_WHOLE(__a), __TC_WHOLE(__b))))
#define __TC_SHORT1(name, whole) __TC_ALIAS(__m64, name, __m64, __TC_LOW(whole(__TC_WHOLE(__a))))
#define __TC_JOINED(name, whole) __TC_ALIAS2(__m64, name, __TC_LOW(whole(_mm_setr_epi64(__a, __b), _mm_setr_epi64(__a, __b))))

#define __TC_SHORT_LANES(width) \
    __TC_SHORT(_mm_add_pi##width, _mm_add_epi##width) \
    __TC_SHORT(_mm_sub_pi##width, _mm_sub_epi##width) \
    __TC_SHORT(_mm_cmpeq_pi##width, _mm_cmpeq_epi##width) \
    __TC_SHORT(_mm_cmpgt_pi##width, _mm_cmpgt_epi##width) \
    __TC_SHORT(_mm_unpacklo_pi##width, _mm_unpacklo_epi##width) \
    __TC_ALIAS2(__m64, _mm_unpackhi_pi##width, (__m64)_mm_unpacklo_epi##width(__TC_WHOLE(__a), __TC_WHOLE(__b))[1])
#define __TC_SHORT_SATURATING(width) \
    __TC_SHORT(_mm_adds_pi##width, _mm_adds_epi##width) \
    __TC_SHORT(_mm_adds_pu##width, _mm_adds_epu##width) \
    __TC_SHORT(_mm_subs_pi##width, _mm_subs_epi##width) \
    __TC_SHORT(_mm_subs_pu##width, _mm_subs_epu##width)
#define __TC_SHORT_SHIFT(name, lanes, width) \
    __TC_SHORT(_mm_##name##_##lanes, _mm_##name##_epi##width) \
    __TC_INTRINSIC __m64 _mm_##name##i_##lanes(__m64 __a, int __count) { \
        return __TC_LOW(_mm_##name##i_epi##width(__TC_WHOLE(__a), __count)); \
    }

__TC_SHORT_LANES(8)
__TC_SHORT_LANES(16)
__TC_SHORT_LANES(32)
__TC_SHORT_SATURATING(8)
__TC_SHORT_SATURATING(16)
__TC_SHORT_SHIFT(sll, pi16, 16)
__TC_SHORT_SHIFT(sll, pi32, 32)
__TC_SHORT_SHIFT(sll, si64, 64)
__TC_SHORT_SHIFT(srl, pi16, 16)
__TC_SHORT_SHIFT(srl, pi32, 32)
__TC_SHORT_SHIFT(srl, si64, 64)
__TC_SHORT_SHIFT(sra, pi16, 16)
__TC_SHORT_SHIFT(sra, pi32, 32)
__TC_SHORT(_mm_add_si64, _mm_add_epi64)
__TC_SHORT(_mm_sub_si64, _mm_sub_epi64)
__TC_SHORT(_mm_and_si64, _mm_and_si128)
__TC_SHORT(_mm_andnot_si64, _mm_andnot_si128)
__TC_SHORT(_mm_or_si64, _mm_or_si128)
__TC_SHORT(_mm_xor_si64, _mm_xor_si128)
__TC_SHORT(_mm_madd_pi16, _mm_madd_epi16)
__TC_SHORT(_mm_mulhi_pi16, _mm_mulhi_epi16)
__TC_SHORT(_mm_mullo_pi16, _mm_mullo_epi16)
__TC_JOINED(_mm_packs_pi16, _mm_packs_epi16)
__TC_JOINED(_mm_packs_pi32, _mm_packs_epi32)
__TC_JOINED(_mm_packs_pu16, _mm_packus_epi16)

#pragma GCC pop_options

/* Other names. */
#define _mm_set_pi64x _mm_cvtsi64_m64
#define _mm_cvtsi64x_si64 _mm_cvtsi64_m64
#define _mm_cvtsi64_si64x _mm_cvtm64_si64
#define _m_empty _mm_empty
#define _m_from_int _mm_cvtsi32_si64
#define _m_from_int64 _mm_cvtsi64_m64
#define _m_to_int _mm_cvtsi64_si32
#define _m_to_int64 _mm_cvtm64_si64
#define _m_packsswb _mm_packs_pi16
#define _m_packssdw _mm_packs_pi32
#define _m_packuswb _mm_packs_pu16
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_punpcklbw _mm_unpacklo_pi8
#define _m_punpcklwd _mm_unpacklo_pi16
#define _m_punpckldq _mm_unpacklo_pi32
#define _m_paddb _mm_add_pi8
#define _m_paddw _mm_add_pi16
#define _m_paddd _mm_add_pi32
#define _m_paddsb _mm_adds_pi8
#define _m_paddsw _mm_adds_pi16
#define _m_paddusb _mm_adds_pu8
#define _m_paddusw _mm_adds_pu16
#define _m_psubb _mm_sub_pi8
#define _m_psubw _mm_sub_pi16
#define _m_psubd _mm_sub_pi32
#define _m_psubsb _mm_subs_pi8
#define _m_psubsw _mm_subs_pi16
#define _m_psubusb _mm_subs_pu8
#define _m_psubusw _mm_subs_pu16
#define _m_pmaddwd _mm_madd_pi16
#define _m_pmulhw _mm_mulhi_pi16
#define _m_pmullw _mm_mullo_pi16
#define _m_psllw _mm_sll_pi16
#define _m_psllwi _mm_slli_pi16
#define _m_pslld _mm_sll_pi32
#define _m_pslldi _mm_slli_pi32
#define _m_psllq _mm_sll_si64
#define _m_psllqi _mm_slli_si64
#define _m_psrlw _mm_srl_pi16
#define _m_psrlwi _mm_srli_pi16
#define _m_psrld _mm_srl_pi32
#define _m_psrldi _mm_srli_pi32
#define _m_psrlq _mm_srl_si64
#define _m_psrlqi _mm_srli_si64
#define _m_psraw _mm_sra_pi16
#define _m_psrawi _mm_srai_pi16
#define _m_psrad _mm_sra_pi32
#define _m_psradi _mm_srai_pi32
#define _m_pand _mm_and_si64
#define _m_pandn _mm_andnot_si64
#define _m_por _mm_or_si64
#define _m_pxor _mm_xor_si64
#define _m_pcmpeqb _mm_cmpeq_pi8
#define _m_pcmpeqw _mm_cmpeq_pi16
#define _m_pcmpeqd _mm_cmpeq_pi32
#define _m_pcmpgtb _mm_cmpgt_pi8
#define _m_pcmpgtw _mm_cmpgt_pi16
#define _m_pcmpgtd _mm_cmpgt_pi32

#endif
