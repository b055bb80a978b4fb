/* SSE2 on whole vectors, for mmintrin.h and emmintrin.h. */
#ifndef __TC_SSE2_INTRIN_H
#define __TC_SSE2_INTRIN_H

#include <sse_intrin.h>

#pragma GCC push_options
#pragma GCC target("sse2")

/* The conversions, of either size. */
#define __TC_CONVERSIONS(mm, bits) \
    __TC_CONVERT(__m128, mm##_cvtpd_ps, __m##bits##d, cvtpd2ps) \
    __TC_CONVERT(__m##bits, mm##_cvtepi32_ps, __m##bits##i, cvtdq2ps) \
    __TC_CONVERT(__m##bits##i, mm##_cvtps_epi32, __m##bits, cvtps2dq) \
    __TC_CONVERT(__m##bits##i, mm##_cvttps_epi32, __m##bits, cvttps2dq) \
    __TC_CONVERT(__m128i, mm##_cvtpd_epi32, __m##bits##d, cvtpd2dq) \
    __TC_CONVERT(__m128i, mm##_cvttpd_epi32, __m##bits##d, cvttpd2dq)

__TC_FLOATS(__m128d, double, pd, sd)
__TC_CASTS(_mm, 128)
__TC_CONVERSIONS(_mm, 128)
__TC_CONVERT(__m128d, _mm_cvtps_pd, __m128, cvtps2pd)
__TC_CONVERT(__m128d, _mm_cvtepi32_pd, __m128i, cvtdq2pd)
__TC_MERGE(__m128, _mm_cvtsd_ss, __m128d, cvtsd2ss)
__TC_MERGE(__m128d, _mm_cvtss_sd, __m128, cvtss2sd)
__TC_BINARY(__m128d, _mm_sqrt_sd, sqrtsd)
__TC_PICK(__m128d, _mm_unpacklo_pd, __m128d, 0, 2)
__TC_PICK(__m128d, _mm_unpackhi_pd, __m128d, 1, 3)
__TC_ALIAS(double, _mm_cvtsd_f64, __m128d, __a[0])

#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _mm_shuffle_pd(a, b, order) __builtin_shuffle((__m128d)(a), (__m128d)(b), (__v2di){(order) & 1, 2 + ((order) >> 1 & 1)})

__TC_INTRINSIC __m128d _mm_setr_pd(double __a, double __b) { return (__m128d){__a, __b}; }
__TC_INTRINSIC __m128d _mm_set_pd(double __b, double __a) { return (__m128d){__a, __b}; }
__TC_ALIAS(__m128d, _mm_set1_pd, double, _mm_setr_pd(__a, __a))
__TC_ALIAS(__m128d, _mm_load1_pd, const double *, _mm_set1_pd(__TC_AT(const double, __a)))
__TC_ALIAS(__m128d, _mm_loadr_pd, const double *, _mm_setr_pd(__a[1], __a[0]))
__TC_REPLACE(__m128d, _mm_loadl_pd, const double *, __m128d, 0, __TC_AT(const double, __b))
__TC_REPLACE(__m128d, _mm_loadh_pd, const double *, __m128d, 1, __TC_AT(const double, __b))
__TC_STORE(_mm_storeh_pd, double, __m128d, __TC_AT(double, __p) = __a[1])
__TC_STORE(_mm_store1_pd, double, __m128d, _mm_store_pd(__p, _mm_unpacklo_pd(__a, __a)))
__TC_STORE(_mm_storer_pd, double, __m128d, _mm_store_pd(__p, _mm_shuffle_pd(__a, __a, 1)))

/* The arithmetic on integers, of either size. `type` is __m128i or __m256i. */
#define __TC_SSE2_INTEGERS(mm, bits, type) \
    __TC_BITWISE(mm, bits, type, si##bits) \
    __TC_SUMS(mm, bits, type, 8) \
    __TC_SUMS(mm, bits, type, 16) \
    __TC_SUMS(mm, bits, type, 32) \
    __TC_SUMS(mm, bits, type, 64) \
    __TC_INTEGER_COMPARISONS(mm, bits, type, 8) \
    __TC_INTEGER_COMPARISONS(mm, bits, type, 16) \
    __TC_INTEGER_COMPARISONS(mm, bits, type, 32) \
    __TC_EXTREMES(mm, type, epi16, __tc_i16_##bits) \
    __TC_EXTREMES(mm, type, epu8, __tc_u8_##bits) \
    __TC_OPERATOR(type, mm##_mullo_epi16, __tc_u16_##bits, *) \
    __TC_BINARY(type, mm##_adds_epi8, paddsb) \
    __TC_BINARY(type, mm##_adds_epi16, paddsw) \
    __TC_BINARY(type, mm##_adds_epu8, paddusb) \
    __TC_BINARY(type, mm##_adds_epu16, paddusw) \
    __TC_BINARY(type, mm##_subs_epi8, psubsb) \
    __TC_BINARY(type, mm##_subs_epi16, psubsw) \
    __TC_BINARY(type, mm##_subs_epu8, psubusb) \
    __TC_BINARY(type, mm##_subs_epu16, psubusw) \
    __TC_BINARY(type, mm##_madd_epi16, pmaddwd) \
    __TC_BINARY(type, mm##_mulhi_epi16, pmulhw) \
    __TC_BINARY(type, mm##_mulhi_epu16, pmulhuw) \
    __TC_BINARY(type, mm##_mul_epu32, pmuludq) \
    __TC_BINARY(type, mm##_avg_epu8, pavgb) \
    __TC_BINARY(type, mm##_avg_epu16, pavgw) \
    __TC_BINARY(type, mm##_sad_epu8, psadbw) \
    __TC_BINARY(type, mm##_packs_epi16, packsswb) \
    __TC_BINARY(type, mm##_packs_epi32, packssdw) \
    __TC_BINARY(type, mm##_packus_epi16, packuswb) \
    __TC_CONVERT(int, mm##_movemask_epi8, type, pmovmskb) \
    __TC_SHIFT(mm, type, sll, 16, w, __tc_u16_##bits, <<) \
    __TC_SHIFT(mm, type, sll, 32, d, __tc_u32_##bits, <<) \
    __TC_SHIFT(mm, type, sll, 64, q, __tc_u64_##bits, <<) \
    __TC_SHIFT(mm, type, srl, 16, w, __tc_u16_##bits, >>) \
    __TC_SHIFT(mm, type, srl, 32, d, __tc_u32_##bits, >>) \
    __TC_SHIFT(mm, type, srl, 64, q, __tc_u64_##bits, >>) \
    __TC_SHIFT(mm, type, sra, 16, w, __tc_i16_##bits, >>) \
    __TC_SHIFT(mm, type, sra, 32, d, __tc_i32_##bits, >>)
#define __TC_SUMS(mm, bits, type, width) \
    __TC_OPERATOR(type, mm##_add_epi##width, __tc_u##width##_##bits, +) \
    __TC_OPERATOR(type, mm##_sub_epi##width, __tc_u##width##_##bits, -)
#define __TC_INTEGER_COMPARISONS(mm, bits, type, width) \
    __TC_OPERATOR(type, mm##_cmpeq_epi##width, __tc_i##width##_##bits, ==) \
    __TC_OPERATOR(type, mm##_cmpgt_epi##width, __tc_i##width##_##bits, >)
/* The count of an "immediate" shift need not be a constant, nor less than the width. */
#define __TC_SHIFT(mm, type, name, width, letter, lanes, operator) \
    __TC_MERGE(type, mm##_##name##_epi##width, __m128i, p##name##letter) \
    __TC_INTRINSIC type mm##_##name##i_epi##width(type __a, int __count) { \
        if (__builtin_constant_p(__count) && (unsigned)__count < width) return (type)((lanes)__a operator __count); \
        return __builtin_x86_p##name##letter(__a, (__v4si){__count}); \
    }

/* The ways to make a vector of integers from one. */
#define __TC_REPEATED_INTEGERS(mm, bits, type) \
    __TC_REPEAT(type, mm##_set1_epi8, char, __tc_i8_##bits) \
    __TC_REPEAT(type, mm##_set1_epi16, short, __tc_i16_##bits) \
    __TC_REPEAT(type, mm##_set1_epi32, int, __tc_i32_##bits) \
    __TC_REPEAT(type, mm##_set1_epi64x, long long, __tc_i64_##bits)

__TC_SSE2_INTEGERS(_mm, 128, __m128i)
__TC_REPEATED_INTEGERS(_mm, 128, __m128i)
__TC_MEMORY(_mm, __m128i, si128, __m128i, __m128i_u, "movntdq")
__TC_OPERATOR(__m128i, _mm_cmplt_epi8, __v16qs, <)
__TC_OPERATOR(__m128i, _mm_cmplt_epi16, __v8hi, <)
__TC_OPERATOR(__m128i, _mm_cmplt_epi32, __v4si, <)
__TC_PICK(__m128i, _mm_unpacklo_epi8, __v16qu, __TC_ZIP8(0, 16))
__TC_PICK(__m128i, _mm_unpacklo_epi16, __v8hu, __TC_ZIP4(0, 8))
__TC_PICK(__m128i, _mm_unpacklo_epi32, __v4su, __TC_ZIP2(0, 4))
__TC_PICK(__m128i, _mm_unpacklo_epi64, __m128i, 0, 2)
__TC_PICK(__m128i, _mm_unpackhi_epi8, __v16qu, __TC_ZIP8(8, 16))
__TC_PICK(__m128i, _mm_unpackhi_epi16, __v8hu, __TC_ZIP4(4, 8))
__TC_PICK(__m128i, _mm_unpackhi_epi32, __v4su, __TC_ZIP2(2, 4))
__TC_PICK(__m128i, _mm_unpackhi_epi64, __m128i, 1, 3)
__TC_ALIAS(__m128i, _mm_move_epi64, __m128i, (__m128i){__a[0]})
__TC_ALIAS(int, _mm_cvtsi128_si32, __m128i, ((__v4si)__a)[0])
__TC_ALIAS(long long, _mm_cvtsi128_si64, __m128i, __a[0])
__TC_ALIAS(__m128i, _mm_cvtsi32_si128, int, (__m128i)(__v4si){__a})
__TC_ALIAS(__m128i, _mm_cvtsi64_si128, long long, (__m128i){__a})
__TC_ALIAS(__m64, _mm_movepi64_pi64, __m128i, (__m64)__a[0])
__TC_ALIAS(__m128i, _mm_movpi64_epi64, __m64, (__m128i){(long long)__a})

#define _mm_slli_si128(a, bytes) __TC_MAP(__m128i, pslldq, a, bytes)
#define _mm_srli_si128(a, bytes) __TC_MAP(__m128i, psrldq, a, bytes)
#define _mm_shuffle_epi32(a, order) ((__m128i)__builtin_shuffle((__v4si)(a), __TC_FOUR_PICKS(order, 0)))
#define _mm_shufflelo_epi16(a, order) __TC_MAP(__m128i, pshuflw, a, order)
#define _mm_shufflehi_epi16(a, order) __TC_MAP(__m128i, pshufhw, a, order)

/* One lane of a vector, by an index that is taken modulo their number. */
#define __TC_LANE_ACCESS(mm, type, suffix, lanes, scalar) \
    __TC_INTRINSIC scalar mm##_extract_##suffix(type __a, int __lane) { \
        lanes __lanes = (lanes)__a; \
        return __lanes[__lane & (sizeof __lanes / sizeof __lanes[0] - 1)]; \
    } \
    __TC_INTRINSIC type mm##_insert_##suffix(type __a, scalar __value, int __lane) { \
        lanes __lanes = (lanes)__a; \
        __lanes[__lane & (sizeof __lanes / sizeof __lanes[0] - 1)] = __value; \
        return (type)__lanes; \
    }
__TC_LANE_ACCESS(_mm, __m128i, epi16, __v8hu, int)

__TC_INTRINSIC __m128i _mm_set_epi64x(long long __b, long long __a) { return (__m128i){__a, __b}; }
__TC_INTRINSIC __m128i _mm_set_epi64(__m64 __b, __m64 __a) { return (__m128i){(long long)__a, (long long)__b}; }
__TC_INTRINSIC __m128i _mm_setr_epi64(__m64 __a, __m64 __b) { return _mm_set_epi64(__b, __a); }
__TC_ALIAS(__m128i, _mm_set1_epi64, __m64, _mm_set_epi64(__a, __a))
__TC_INTRINSIC __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) { return (__m128i)(__v4si){__a, __b, __c, __d}; }
__TC_INTRINSIC __m128i _mm_set_epi32(int __d, int __c, int __b, int __a) { return _mm_setr_epi32(__a, __b, __c, __d); }
__TC_INTRINSIC __m128i _mm_setr_epi16(
    short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
    return (__m128i)(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__TC_INTRINSIC __m128i _mm_set_epi16(
    short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return _mm_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h);
}
/* A byte by itself would keep the vector in memory. */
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

__TC_ALIAS(__m128i, _mm_loadu_si16, const void *, _mm_cvtsi32_si128(__TC_AT(const unsigned short, __a)))
__TC_ALIAS(__m128i, _mm_loadu_si32, const void *, _mm_cvtsi32_si128(__TC_AT(const int, __a)))
__TC_ALIAS(__m128i, _mm_loadu_si64, const void *, _mm_cvtsi64_si128(__TC_AT(const long long, __a)))
__TC_ALIAS(__m128i, _mm_loadl_epi64, const __m128i_u *, _mm_loadu_si64(__a))
__TC_STORE(_mm_storeu_si16, void, __m128i, __TC_AT(short, __p) = ((__v8hi)__a)[0])
__TC_STORE(_mm_storeu_si32, void, __m128i, __TC_AT(float, __p) = ((__v4sf)__a)[0])
__TC_STORE(_mm_storeu_si64, void, __m128i, __TC_AT(double, __p) = ((__v2df)__a)[0])
__TC_STORE(_mm_storel_epi64, __m128i_u, __m128i, _mm_storeu_si64(__p, __a))
__TC_STORE(_mm_stream_si32, int, int, __asm__("movnti %1, %0" : "=m"(*__p) : "r"(__a)))
#ifdef __x86_64__
__TC_STORE(_mm_stream_si64, long long, long long, __asm__("movnti %1, %0" : "=m"(*__p) : "r"(__a)))
#endif
__TC_INTRINSIC void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    __asm__("%vmaskmovdqu %1, %0" : : "x"(__a), "x"(__mask), "D"(__p) : "memory");
}

__TC_INTRINSIC void _mm_clflush(const void *__p) { __asm__("clflush (%0)" : : "r"(__p) : "memory"); }
__TC_INTRINSIC void _mm_lfence(void) { __asm__("lfence" : : : "memory"); }
__TC_INTRINSIC void _mm_mfence(void) { __asm__("mfence" : : : "memory"); }

#pragma GCC pop_options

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
