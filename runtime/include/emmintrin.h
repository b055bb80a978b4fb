/* SSE2, without the forms that take MMX registers. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <xmmintrin.h>

__TC_FLOATS(__m128d, double, pd, sd)
__TC_BINARY(__m128d, _mm_sqrt_sd, "sqrtsd")
__TC_CONVERT(__m128d, "=x", _mm_cvtps_pd, __m128, "x", "cvtps2pd")
__TC_CONVERT(__m128, "=x", _mm_cvtpd_ps, __m128d, "x", "cvtpd2ps")
__TC_CONVERT(__m128, "=x", _mm_cvtepi32_ps, __m128i, "x", "cvtdq2ps")
__TC_CONVERT(__m128d, "=x", _mm_cvtepi32_pd, __m128i, "x", "cvtdq2pd")
__TC_CONVERT(__m128i, "=x", _mm_cvtps_epi32, __m128, "x", "cvtps2dq")
__TC_CONVERT(__m128i, "=x", _mm_cvttps_epi32, __m128, "x", "cvttps2dq")
__TC_CONVERT(__m128i, "=x", _mm_cvtpd_epi32, __m128d, "x", "cvtpd2dq")
__TC_CONVERT(__m128i, "=x", _mm_cvttpd_epi32, __m128d, "x", "cvttpd2dq")
__TC_MERGE(__m128, _mm_cvtsd_ss, __m128d, "x", "cvtsd2ss")
__TC_MERGE(__m128d, _mm_cvtss_sd, __m128, "x", "cvtss2sd")
__TC_CONVERT(double, "=x", _mm_cvtsd_f64, __m128d, "x", "movaps")
__TC_CONVERT(__m128d, "=x", _mm_set_sd, double, "x", "movq")
__TC_ALIAS(__m128d, _mm_castps_pd, __m128, (__m128d)__a)
__TC_ALIAS(__m128i, _mm_castps_si128, __m128, (__m128i)__a)
__TC_ALIAS(__m128, _mm_castpd_ps, __m128d, (__m128)__a)
__TC_ALIAS(__m128i, _mm_castpd_si128, __m128d, (__m128i)__a)
__TC_ALIAS(__m128, _mm_castsi128_ps, __m128i, (__m128)__a)
__TC_ALIAS(__m128d, _mm_castsi128_pd, __m128i, (__m128d)__a)

#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _mm_shuffle_pd(a, b, order) __TC_COMBINE_WITH(__m128d, "shufpd", a, b, order)

__TC_INTRINSIC __m128d _mm_setr_pd(double __a, double __b) {
    if (__builtin_constant_p(__a) && __builtin_constant_p(__b)) return (__m128d){__a, __b};
    return _mm_unpacklo_pd(_mm_set_sd(__a), _mm_set_sd(__b));
}
__TC_INTRINSIC __m128d _mm_set_pd(double __b, double __a) { return _mm_setr_pd(__a, __b); }
__TC_ALIAS(__m128d, _mm_set1_pd, double, _mm_setr_pd(__a, __a))
__TC_ALIAS(__m128d, _mm_load_sd, const double *, _mm_set_sd(__TC_AT(const double, __a)))
__TC_ALIAS(__m128d, _mm_load1_pd, const double *, _mm_set1_pd(__TC_AT(const double, __a)))
__TC_ALIAS(__m128d, _mm_loadr_pd, const double *, _mm_setr_pd(__a[1], __a[0]))
__TC_MERGE(__m128d, _mm_loadl_pd, const double *, __TC_POINTEE, "movlpd")
__TC_MERGE(__m128d, _mm_loadh_pd, const double *, __TC_POINTEE, "movhpd")
__TC_STORE(_mm_store_sd, double, __m128d, __TC_AT(double, __p) = _mm_cvtsd_f64(__a))
__TC_STORE(_mm_storeh_pd, double, __m128d, __asm__("movhpd %1, %0" : "=m"(*__p) : "x"(__a)))
__TC_STORE(_mm_store1_pd, double, __m128d, _mm_store_pd(__p, _mm_unpacklo_pd(__a, __a)))
__TC_STORE(_mm_storer_pd, double, __m128d, _mm_store_pd(__p, _mm_shuffle_pd(__a, __a, 1)))

__TC_OPERATOR(__m128i, _mm_add_epi8, __v16qu, +)
__TC_OPERATOR(__m128i, _mm_add_epi16, __v8hu, +)
__TC_OPERATOR(__m128i, _mm_add_epi32, __v4su, +)
__TC_OPERATOR(__m128i, _mm_add_epi64, __v2du, +)
__TC_OPERATOR(__m128i, _mm_sub_epi8, __v16qu, -)
__TC_OPERATOR(__m128i, _mm_sub_epi16, __v8hu, -)
__TC_OPERATOR(__m128i, _mm_sub_epi32, __v4su, -)
__TC_OPERATOR(__m128i, _mm_sub_epi64, __v2du, -)
__TC_BINARY(__m128i, _mm_adds_epi8, "paddsb")
__TC_BINARY(__m128i, _mm_adds_epi16, "paddsw")
__TC_BINARY(__m128i, _mm_adds_epu8, "paddusb")
__TC_BINARY(__m128i, _mm_adds_epu16, "paddusw")
__TC_BINARY(__m128i, _mm_subs_epi8, "psubsb")
__TC_BINARY(__m128i, _mm_subs_epi16, "psubsw")
__TC_BINARY(__m128i, _mm_subs_epu8, "psubusb")
__TC_BINARY(__m128i, _mm_subs_epu16, "psubusw")
__TC_BINARY(__m128i, _mm_madd_epi16, "pmaddwd")
__TC_BINARY(__m128i, _mm_mulhi_epi16, "pmulhw")
__TC_BINARY(__m128i, _mm_mulhi_epu16, "pmulhuw")
__TC_OPERATOR(__m128i, _mm_mullo_epi16, __v8hu, *)
__TC_BINARY(__m128i, _mm_mul_epu32, "pmuludq")
__TC_BINARY(__m128i, _mm_avg_epu8, "pavgb")
__TC_BINARY(__m128i, _mm_avg_epu16, "pavgw")
__TC_BINARY(__m128i, _mm_sad_epu8, "psadbw")
__TC_BINARY(__m128i, _mm_min_epi16, "pminsw")
__TC_BINARY(__m128i, _mm_min_epu8, "pminub")
__TC_BINARY(__m128i, _mm_max_epi16, "pmaxsw")
__TC_BINARY(__m128i, _mm_max_epu8, "pmaxub")
__TC_OPERATOR(__m128i, _mm_and_si128, __v2du, &)
__TC_BINARY(__m128i, _mm_andnot_si128, "pandn")
__TC_OPERATOR(__m128i, _mm_or_si128, __v2du, |)
__TC_OPERATOR(__m128i, _mm_xor_si128, __v2du, ^)
__TC_OPERATOR(__m128i, _mm_cmpeq_epi8, __v16qs, ==)
__TC_OPERATOR(__m128i, _mm_cmpeq_epi16, __v8hi, ==)
__TC_OPERATOR(__m128i, _mm_cmpeq_epi32, __v4si, ==)
__TC_OPERATOR(__m128i, _mm_cmpgt_epi8, __v16qs, >)
__TC_OPERATOR(__m128i, _mm_cmpgt_epi16, __v8hi, >)
__TC_OPERATOR(__m128i, _mm_cmpgt_epi32, __v4si, >)
__TC_BINARY(__m128i, _mm_packs_epi16, "packsswb")
__TC_BINARY(__m128i, _mm_packs_epi32, "packssdw")
__TC_BINARY(__m128i, _mm_packus_epi16, "packuswb")
__TC_BINARY(__m128i, _mm_unpacklo_epi8, "punpcklbw")
__TC_BINARY(__m128i, _mm_unpacklo_epi16, "punpcklwd")
__TC_BINARY(__m128i, _mm_unpacklo_epi32, "punpckldq")
__TC_BINARY(__m128i, _mm_unpacklo_epi64, "punpcklqdq")
__TC_BINARY(__m128i, _mm_unpackhi_epi8, "punpckhbw")
__TC_BINARY(__m128i, _mm_unpackhi_epi16, "punpckhwd")
__TC_BINARY(__m128i, _mm_unpackhi_epi32, "punpckhdq")
__TC_BINARY(__m128i, _mm_unpackhi_epi64, "punpckhqdq")
__TC_ALIAS2(__m128i, _mm_cmplt_epi8, _mm_cmpgt_epi8(__b, __a))
__TC_ALIAS2(__m128i, _mm_cmplt_epi16, _mm_cmpgt_epi16(__b, __a))
__TC_ALIAS2(__m128i, _mm_cmplt_epi32, _mm_cmpgt_epi32(__b, __a))
__TC_UNARY(__m128i, _mm_move_epi64, "movq")
__TC_CONVERT(int, "=r", _mm_movemask_epi8, __m128i, "x", "pmovmskb")
__TC_CONVERT(int, "=r", _mm_cvtsi128_si32, __m128i, "x", "movd")
__TC_CONVERT(long long, "=r", _mm_cvtsi128_si64, __m128i, "x", "movq")
__TC_CONVERT(__m128i, "=x", _mm_cvtsi32_si128, int, "r", "movd")
__TC_CONVERT(__m128i, "=x", _mm_cvtsi64_si128, long long, "r", "movq")
__TC_ALIAS(__m64, _mm_movepi64_pi64, __m128i, (__m64)_mm_cvtsi128_si64(__a))
__TC_ALIAS(__m128i, _mm_movpi64_epi64, __m64, _mm_cvtsi64_si128((long long)__a))

/* The count of an "immediate" shift need not be a constant. */
#define __TC_SHIFT(name, lanes, instruction) \
    __TC_BINARY(__m128i, _mm_##name##_##lanes, instruction) \
    __TC_INTRINSIC __m128i _mm_##name##i_##lanes(__m128i __a, int __count) { \
        if (!__builtin_constant_p(__count)) return _mm_##name##_##lanes(__a, _mm_cvtsi32_si128(__count)); \
        return __TC_MAP(__m128i, "=x", instruction " %2, %0", "0"(__a), "n"(__count & ~255 ? 255 : __count)); \
    }
__TC_SHIFT(sll, epi16, "psllw")
__TC_SHIFT(sll, epi32, "pslld")
__TC_SHIFT(sll, epi64, "psllq")
__TC_SHIFT(srl, epi16, "psrlw")
__TC_SHIFT(srl, epi32, "psrld")
__TC_SHIFT(srl, epi64, "psrlq")
__TC_SHIFT(sra, epi16, "psraw")
__TC_SHIFT(sra, epi32, "psrad")

#define _mm_slli_si128(a, bytes) __TC_MAP(__m128i, "=x", "pslldq %2, %0", "0"((__m128i)(a)), __TC_BYTE(bytes))
#define _mm_srli_si128(a, bytes) __TC_MAP(__m128i, "=x", "psrldq %2, %0", "0"((__m128i)(a)), __TC_BYTE(bytes))
#define _mm_shuffle_epi32(a, order) __TC_MAP_WITH(__m128i, "pshufd", a, order)
#define _mm_shufflelo_epi16(a, order) __TC_MAP_WITH(__m128i, "pshuflw", a, order)
#define _mm_shufflehi_epi16(a, order) __TC_MAP_WITH(__m128i, "pshufhw", a, order)
#define __TC_EXTRACT(type, instruction, a, lane) \
    __TC_MAP(type, "=r", instruction " %2, %1, %0", "x"((__m128i)(a)), __TC_BYTE(lane))
#define __TC_INSERT(type, instruction, a, value, lane) \
    __TC_MAP(__m128i, "=x", instruction " %3, %2, %0", "0"((__m128i)(a)), "r"((type)(value)), __TC_BYTE(lane))
#define _mm_extract_epi16(a, lane) __TC_EXTRACT(int, "pextrw", a, lane)
#define _mm_insert_epi16(a, value, lane) __TC_INSERT(int, "pinsrw", a, value, lane)

__TC_INTRINSIC __m128i _mm_setzero_si128(void) { return (__m128i){0}; }
__TC_INTRINSIC __m128i _mm_undefined_si128(void) { return (__m128i){0}; }
__TC_INTRINSIC __m128i _mm_set_epi64x(long long __b, long long __a) { return __tc_halves(__a, __b); }
__TC_INTRINSIC __m128i _mm_set_epi64(__m64 __b, __m64 __a) { return __tc_halves((long long)__a, (long long)__b); }
__TC_INTRINSIC __m128i _mm_setr_epi64(__m64 __a, __m64 __b) { return _mm_set_epi64(__b, __a); }
__TC_INTRINSIC __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) {
    return __tc_halves(__TC_JOIN(32, __a, __b), __TC_JOIN(32, __c, __d));
}
__TC_INTRINSIC __m128i _mm_set_epi32(int __d, int __c, int __b, int __a) { return _mm_setr_epi32(__a, __b, __c, __d); }
__TC_INTRINSIC __m128i _mm_setr_epi16(
    short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
    return _mm_setr_epi32(
        __TC_JOIN(16, __a, __b), __TC_JOIN(16, __c, __d), __TC_JOIN(16, __e, __f), __TC_JOIN(16, __g, __h));
}
__TC_INTRINSIC __m128i _mm_set_epi16(
    short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return _mm_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h);
}
__TC_INTRINSIC __m128i _mm_setr_epi8(
    char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h,
    char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
    return _mm_setr_epi16(
        __TC_JOIN(8, __a, __b), __TC_JOIN(8, __c, __d), __TC_JOIN(8, __e, __f), __TC_JOIN(8, __g, __h),
        __TC_JOIN(8, __i, __j), __TC_JOIN(8, __k, __l), __TC_JOIN(8, __m, __n), __TC_JOIN(8, __o, __p));
}
__TC_INTRINSIC __m128i _mm_set_epi8(
    char __p, char __o, char __n, char __m, char __l, char __k, char __j, char __i,
    char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return _mm_setr_epi8(__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p);
}
__TC_ALIAS(__m128i, _mm_set1_epi64x, long long, __tc_halves(__a, __a))
__TC_ALIAS(__m128i, _mm_set1_epi64, __m64, _mm_set_epi64(__a, __a))
__TC_INTRINSIC __m128i _mm_set1_epi32(int __a) {
    if (__builtin_constant_p(__a)) return _mm_setr_epi32(__a, __a, __a, __a);
    return _mm_shuffle_epi32(_mm_cvtsi32_si128(__a), 0);
}
__TC_ALIAS(__m128i, _mm_set1_epi16, short, _mm_set1_epi32((unsigned short)__a * 0x10001U))
__TC_ALIAS(__m128i, _mm_set1_epi8, char, _mm_set1_epi32((unsigned char)__a * 0x1010101U))

__TC_ALIAS(__m128i, _mm_load_si128, const __m128i *, *__a)
__TC_ALIAS(__m128i, _mm_loadu_si128, const __m128i_u *, *__a)
__TC_ALIAS(__m128i, _mm_loadu_si16, const void *, _mm_cvtsi32_si128(__TC_AT(const unsigned short, __a)))
__TC_ALIAS(__m128i, _mm_loadu_si32, const void *, _mm_cvtsi32_si128(__TC_AT(const int, __a)))
__TC_ALIAS(__m128i, _mm_loadu_si64, const void *, __TC_MAP(__m128i, "=x", "movq %1, %0", "m"(__TC_AT(const long, __a))))
__TC_ALIAS(__m128i, _mm_loadl_epi64, const __m128i_u *, _mm_loadu_si64(__a))
__TC_STORE(_mm_store_si128, __m128i, __m128i, *__p = __a)
__TC_STORE(_mm_storeu_si128, __m128i_u, __m128i, *__p = __a)
__TC_STORE(_mm_storeu_si16, void, __m128i, __TC_AT(short, __p) = (short)_mm_cvtsi128_si32(__a))
__TC_STORE(_mm_storeu_si32, void, __m128i, __TC_AT(int, __p) = _mm_cvtsi128_si32(__a))
__TC_STORE(_mm_storeu_si64, void, __m128i, __TC_AT(long long, __p) = _mm_cvtsi128_si64(__a))
__TC_STORE(_mm_storel_epi64, __m128i_u, __m128i, _mm_storeu_si64(__p, __a))
__TC_STORE(_mm_stream_si128, __m128i, __m128i, __asm__("movntdq %1, %0" : "=m"(*__p) : "x"(__a)))
__TC_STORE(_mm_stream_si32, int, int, __asm__("movnti %1, %0" : "=m"(*__p) : "r"(__a)))
__TC_STORE(_mm_stream_si64, long long, long long, __asm__("movnti %1, %0" : "=m"(*__p) : "r"(__a)))
__TC_INTRINSIC void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    __asm__("maskmovdqu %1, %0" : : "x"(__a), "x"(__mask), "D"(__p) : "memory");
}

__TC_INTRINSIC void _mm_clflush(const void *__p) { __asm__("clflush (%0)" : : "r"(__p) : "memory"); }
__TC_INTRINSIC void _mm_lfence(void) { __asm__("lfence" : : : "memory"); }
__TC_INTRINSIC void _mm_mfence(void) { __asm__("mfence" : : : "memory"); }

#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd
#define _mm_storel_pd _mm_store_sd
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128

#endif
