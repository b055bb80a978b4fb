/* SSE4.1 and, as in gcc, SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

#pragma GCC push_options
#pragma GCC target("sse4.1")
__TC_EXTENSION(sse4_1, "sse4.1")

__TC_UNARY(__m128i, _mm_cvtepi8_epi16, "pmovsxbw")
__TC_UNARY(__m128i, _mm_cvtepi8_epi32, "pmovsxbd")
__TC_UNARY(__m128i, _mm_cvtepi8_epi64, "pmovsxbq")
__TC_UNARY(__m128i, _mm_cvtepi16_epi32, "pmovsxwd")
__TC_UNARY(__m128i, _mm_cvtepi16_epi64, "pmovsxwq")
__TC_UNARY(__m128i, _mm_cvtepi32_epi64, "pmovsxdq")
__TC_UNARY(__m128i, _mm_cvtepu8_epi16, "pmovzxbw")
__TC_UNARY(__m128i, _mm_cvtepu8_epi32, "pmovzxbd")
__TC_UNARY(__m128i, _mm_cvtepu8_epi64, "pmovzxbq")
__TC_UNARY(__m128i, _mm_cvtepu16_epi32, "pmovzxwd")
__TC_UNARY(__m128i, _mm_cvtepu16_epi64, "pmovzxwq")
__TC_UNARY(__m128i, _mm_cvtepu32_epi64, "pmovzxdq")
__TC_UNARY(__m128i, _mm_minpos_epu16, "phminposuw")
__TC_BINARY(__m128i, _mm_min_epi8, "pminsb")
__TC_BINARY(__m128i, _mm_min_epi32, "pminsd")
__TC_BINARY(__m128i, _mm_min_epu16, "pminuw")
__TC_BINARY(__m128i, _mm_min_epu32, "pminud")
__TC_BINARY(__m128i, _mm_max_epi8, "pmaxsb")
__TC_BINARY(__m128i, _mm_max_epi32, "pmaxsd")
__TC_BINARY(__m128i, _mm_max_epu16, "pmaxuw")
__TC_BINARY(__m128i, _mm_max_epu32, "pmaxud")
__TC_BINARY(__m128i, _mm_mul_epi32, "pmuldq")
__TC_BINARY(__m128i, _mm_mullo_epi32, "pmulld")
__TC_BINARY(__m128i, _mm_packus_epi32, "packusdw")
__TC_BINARY(__m128i, _mm_cmpeq_epi64, "pcmpeqq")
__TC_CONVERT(__m128i, "=x", _mm_stream_load_si128, const __m128i *, __TC_POINTEE, "movntdqa")

__TC_FLAG(_mm_testz_si128, __m128i, "ptest", __a, __b, "z")
__TC_FLAG(_mm_testc_si128, __m128i, "ptest", __a, __b, "c")
__TC_FLAG(_mm_testnzc_si128, __m128i, "ptest", __a, __b, "a")
__TC_ALIAS(int, _mm_test_all_ones, __m128i, _mm_testc_si128(__a, _mm_set1_epi32(-1)))
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128

#define __TC_BLEND(type, name, instruction) \
    __TC_INTRINSIC type name(type __a, type __b, type __mask) { \
        return __TC_MAP(type, "=x", instruction " %3, %2, %0", "0"(__a), "x"(__b), "Yz"(__mask)); \
    }
__TC_BLEND(__m128i, _mm_blendv_epi8, "pblendvb")
__TC_BLEND(__m128, _mm_blendv_ps, "blendvps")
__TC_BLEND(__m128d, _mm_blendv_pd, "blendvpd")

#define _mm_blend_epi16(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128i, "pblendw", a, b, control))
#define _mm_blend_ps(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128, "blendps", a, b, control))
#define _mm_blend_pd(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128d, "blendpd", a, b, control))
#define _mm_dp_ps(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128, "dpps", a, b, control))
#define _mm_dp_pd(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128d, "dppd", a, b, control))
#define _mm_mpsadbw_epu8(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128i, "mpsadbw", a, b, control))
#define _mm_insert_ps(a, b, control) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128, "insertps", a, b, control))
#define _mm_extract_epi8(a, lane) __TC_WITH(sse4_1, __TC_EXTRACT(int, "pextrb", a, lane))
#define _mm_insert_epi8(a, value, lane) __TC_WITH(sse4_1, __TC_INSERT(int, "pinsrb", a, value, lane))
#define _mm_extract_epi32(a, lane) __TC_WITH(sse4_1, __TC_EXTRACT(int, "pextrd", a, lane))
#define _mm_insert_epi32(a, value, lane) __TC_WITH(sse4_1, __TC_INSERT(int, "pinsrd", a, value, lane))
#define _mm_extract_epi64(a, lane) __TC_WITH(sse4_1, __TC_EXTRACT(long long, "pextrq", a, lane))
#define _mm_insert_epi64(a, value, lane) __TC_WITH(sse4_1, __TC_INSERT(long long, "pinsrq", a, value, lane))
#define _mm_extract_ps(a, lane) __TC_WITH(sse4_1, __TC_EXTRACT(int, "extractps", a, lane))
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_PICK_OUT_PS(a, lane) _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(lane, 0, 14))
#define _MM_EXTRACT_FLOAT(to, a, lane) ((to) = _mm_cvtss_f32(_MM_PICK_OUT_PS(a, lane)))

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, mode) __TC_WITH(sse4_1, __TC_MAP_WITH(__m128, "roundps", a, mode))
#define _mm_round_ss(a, b, mode) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128, "roundss", a, b, mode))
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_round_pd(a, mode) __TC_WITH(sse4_1, __TC_MAP_WITH(__m128d, "roundpd", a, mode))
#define _mm_round_sd(a, b, mode) __TC_WITH(sse4_1, __TC_COMBINE_WITH(__m128d, "roundsd", a, b, mode))
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)

#pragma GCC pop_options

__TC_EXTENSION(sse4_2, "sse4.2")
__TC_FOR("sse4.2") __TC_BINARY(__m128i, _mm_cmpgt_epi64, "pcmpgtq")

#define __TC_CRC(name, type, operand, instruction) \
    __TC_FOR("crc32") __TC_INTRINSIC type name(type __sum, operand __a) { return __builtin_ia32_##instruction(__sum, __a); }
__TC_CRC(_mm_crc32_u8, unsigned, unsigned char, crc32qi)
__TC_CRC(_mm_crc32_u16, unsigned, unsigned short, crc32hi)
__TC_CRC(_mm_crc32_u32, unsigned, unsigned, crc32si)
__TC_CRC(_mm_crc32_u64, unsigned long long, unsigned long long, crc32di)

#define _SIDD_UBYTE_OPS 0
#define _SIDD_UWORD_OPS 1
#define _SIDD_SBYTE_OPS 2
#define _SIDD_SWORD_OPS 3
#define _SIDD_CMP_EQUAL_ANY 0
#define _SIDD_CMP_RANGES 4
#define _SIDD_CMP_EQUAL_EACH 8
#define _SIDD_CMP_EQUAL_ORDERED 12
#define _SIDD_POSITIVE_POLARITY 0
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0
#define _SIDD_UNIT_MASK 0x40

/* Strings end at a zero (implicit) or have lengths (explicit). A test of a flag leaves an index in ecx too. */
#define __TC_IMPLICIT(type, to, instruction, a, b, mode, ...) \
    __TC_WITH(sse4_2, __TC_MAP(type, to, instruction " %3, %2, %1", \
        "x"((__m128i)(a)), "x"((__m128i)(b)), __TC_BYTE(mode) : __VA_ARGS__))
#define __TC_EXPLICIT(type, to, instruction, a, m, b, n, mode, ...) \
    __TC_WITH(sse4_2, __TC_MAP(type, to, instruction " %3, %2, %1", \
        "x"((__m128i)(a)), "x"((__m128i)(b)), __TC_BYTE(mode), "a"((int)(m)), "d"((int)(n)) : __VA_ARGS__))
#define _mm_cmpistrm(a, b, mode) __TC_IMPLICIT(__m128i, "=Yz", "pcmpistrm", a, b, mode, "cc")
#define _mm_cmpistri(a, b, mode) __TC_IMPLICIT(int, "=c", "pcmpistri", a, b, mode, "cc")
#define _mm_cmpistra(a, b, mode) __TC_IMPLICIT(int, "=@cca", "pcmpistri", a, b, mode, "ecx")
#define _mm_cmpistrc(a, b, mode) __TC_IMPLICIT(int, "=@ccc", "pcmpistri", a, b, mode, "ecx")
#define _mm_cmpistro(a, b, mode) __TC_IMPLICIT(int, "=@cco", "pcmpistri", a, b, mode, "ecx")
#define _mm_cmpistrs(a, b, mode) __TC_IMPLICIT(int, "=@ccs", "pcmpistri", a, b, mode, "ecx")
#define _mm_cmpistrz(a, b, mode) __TC_IMPLICIT(int, "=@ccz", "pcmpistri", a, b, mode, "ecx")
#define _mm_cmpestrm(a, m, b, n, mode) __TC_EXPLICIT(__m128i, "=Yz", "pcmpestrm", a, m, b, n, mode, "cc")
#define _mm_cmpestri(a, m, b, n, mode) __TC_EXPLICIT(int, "=c", "pcmpestri", a, m, b, n, mode, "cc")
#define _mm_cmpestra(a, m, b, n, mode) __TC_EXPLICIT(int, "=@cca", "pcmpestri", a, m, b, n, mode, "ecx")
#define _mm_cmpestrc(a, m, b, n, mode) __TC_EXPLICIT(int, "=@ccc", "pcmpestri", a, m, b, n, mode, "ecx")
#define _mm_cmpestro(a, m, b, n, mode) __TC_EXPLICIT(int, "=@cco", "pcmpestri", a, m, b, n, mode, "ecx")
#define _mm_cmpestrs(a, m, b, n, mode) __TC_EXPLICIT(int, "=@ccs", "pcmpestri", a, m, b, n, mode, "ecx")
#define _mm_cmpestrz(a, m, b, n, mode) __TC_EXPLICIT(int, "=@ccz", "pcmpestri", a, m, b, n, mode, "ecx")

#endif
