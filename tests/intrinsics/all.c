/* Prints a digest of what each intrinsic gives for many operands. Another compiler's build must print the same. */
#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

static __m128 f[3];
static __m128d d[3];
static __m128i i[3];
static _Alignas(32) __m128i space[8];
static __m64 m[2];
static long long n[16];
static double x[4];
static int count, has_nans;
static void *const memory = space;

static struct { const char *text; unsigned digest; } results[1600];
static int next;

static void note(const char *text, const void *bytes, size_t size) {
    results[next].text = text;
    while (size--) results[next].digest = results[next].digest * 31 + ((const unsigned char *)bytes)[size];
    next++;
}

#define VALUE(call) { __typeof__(call) value = call; note(#call, &value, sizeof value); }
#define EFFECT(call) { call; note(#call, space, sizeof space); }
/* Those that i386 lacks, or for which gcc uses the MMX registers there. */
#ifdef __x86_64__
#define VALUE_64 VALUE
#define EFFECT_64 EFFECT
#else
#define VALUE_64(call)
#define EFFECT_64(call)
#endif
/* gcc 12 reads the flags of an unordered comparison as "equal and less", against Intel's description. */
#define ORDERED(call) { int value = has_nans ? 0 : call; note(#call, &value, sizeof value); }

static void functions(void) {
    VALUE(_mm_popcnt_u32(n[0])) VALUE_64(_mm_popcnt_u64(n[0])) VALUE_64(_mm_setzero_si64()) VALUE_64(_mm_set_pi32(n[0], n[1]))
    VALUE_64(_mm_cvtsi32_si64(n[0])) VALUE_64(_mm_cvtsi64_si32(m[0])) VALUE_64(_mm_cvtsi64_m64(n[0]))
    VALUE_64(_mm_cvtm64_si64(m[0])) VALUE(_mm_add_ps(f[0], f[1])) VALUE(_mm_add_ss(f[0], f[1]))
    VALUE(_mm_sub_ps(f[0], f[1])) VALUE(_mm_sub_ss(f[0], f[1])) VALUE(_mm_mul_ps(f[0], f[1]))
    VALUE(_mm_mul_ss(f[0], f[1])) VALUE(_mm_div_ps(f[0], f[1])) VALUE(_mm_div_ss(f[0], f[1]))
    VALUE(_mm_min_ps(f[0], f[1])) VALUE(_mm_min_ss(f[0], f[1])) VALUE(_mm_max_ps(f[0], f[1]))
    VALUE(_mm_max_ss(f[0], f[1])) VALUE(_mm_sqrt_ps(f[0])) VALUE(_mm_and_ps(f[0], f[1]))
    VALUE(_mm_andnot_ps(f[0], f[1])) VALUE(_mm_or_ps(f[0], f[1])) VALUE(_mm_xor_ps(f[0], f[1]))
    VALUE(_mm_unpacklo_ps(f[0], f[1])) VALUE(_mm_unpackhi_ps(f[0], f[1])) VALUE(_mm_move_ss(f[0], f[1]))
    VALUE(_mm_cmpeq_ps(f[0], f[1])) VALUE(_mm_cmpeq_ss(f[0], f[1])) VALUE(_mm_cmplt_ps(f[0], f[1]))
    VALUE(_mm_cmplt_ss(f[0], f[1])) VALUE(_mm_cmple_ps(f[0], f[1])) VALUE(_mm_cmple_ss(f[0], f[1]))
    VALUE(_mm_cmpunord_ps(f[0], f[1])) VALUE(_mm_cmpunord_ss(f[0], f[1])) VALUE(_mm_cmpneq_ps(f[0], f[1]))
    VALUE(_mm_cmpneq_ss(f[0], f[1])) VALUE(_mm_cmpnlt_ps(f[0], f[1])) VALUE(_mm_cmpnlt_ss(f[0], f[1]))
    VALUE(_mm_cmpnle_ps(f[0], f[1])) VALUE(_mm_cmpnle_ss(f[0], f[1])) VALUE(_mm_cmpord_ps(f[0], f[1]))
    VALUE(_mm_cmpord_ss(f[0], f[1])) VALUE(_mm_cmpgt_ps(f[0], f[1])) VALUE(_mm_cmpgt_ss(f[0], f[1]))
    VALUE(_mm_cmpge_ps(f[0], f[1])) VALUE(_mm_cmpge_ss(f[0], f[1])) VALUE(_mm_cmpngt_ps(f[0], f[1]))
    VALUE(_mm_cmpngt_ss(f[0], f[1])) VALUE(_mm_cmpnge_ps(f[0], f[1])) VALUE(_mm_cmpnge_ss(f[0], f[1]))
    VALUE(_mm_comigt_ss(f[0], f[1])) VALUE(_mm_comige_ss(f[0], f[1])) VALUE(_mm_ucomigt_ss(f[0], f[1]))
    VALUE(_mm_ucomige_ss(f[0], f[1])) VALUE(_mm_movemask_ps(f[0])) VALUE(_mm_cvtss_si32(f[0]))
    VALUE(_mm_cvttss_si32(f[0])) VALUE_64(_mm_cvtss_si64(f[0])) VALUE_64(_mm_cvttss_si64(f[0]))
    VALUE(_mm_cvtsi32_ss(f[0], n[0])) VALUE_64(_mm_cvtsi64_ss(f[0], n[0])) VALUE(_mm_setzero_ps())
    VALUE(_mm_load_ps(memory)) VALUE(_mm_loadu_ps(memory)) VALUE(_mm_rcp_ps(f[0])) VALUE(_mm_rsqrt_ps(f[0]))
    VALUE(_mm_movehl_ps(f[0], f[1])) VALUE(_mm_movelh_ps(f[0], f[1])) VALUE(_mm_sqrt_ss(f[0])) VALUE(_mm_rcp_ss(f[0]))
    VALUE(_mm_rsqrt_ss(f[0])) VALUE(_mm_cvtss_f32(f[0])) VALUE(_mm_setr_ps(x[0], x[1], x[2], x[3]))
    VALUE(_mm_set_ps(x[0], x[1], x[2], x[3])) VALUE(_mm_set1_ps(x[0])) VALUE(_mm_set_ss(x[0]))
    VALUE(_mm_load_ss(memory)) VALUE(_mm_load1_ps(memory)) VALUE(_mm_loadr_ps(memory)) VALUE(_mm_loadl_pi(f[0], memory))
    VALUE(_mm_loadh_pi(f[0], memory)) VALUE(_mm_add_pd(d[0], d[1])) VALUE(_mm_add_sd(d[0], d[1]))
    VALUE(_mm_sub_pd(d[0], d[1])) VALUE(_mm_sub_sd(d[0], d[1])) VALUE(_mm_mul_pd(d[0], d[1]))
    VALUE(_mm_mul_sd(d[0], d[1])) VALUE(_mm_div_pd(d[0], d[1])) VALUE(_mm_div_sd(d[0], d[1]))
    VALUE(_mm_min_pd(d[0], d[1])) VALUE(_mm_min_sd(d[0], d[1])) VALUE(_mm_max_pd(d[0], d[1]))
    VALUE(_mm_max_sd(d[0], d[1])) VALUE(_mm_sqrt_pd(d[0])) VALUE(_mm_and_pd(d[0], d[1]))
    VALUE(_mm_andnot_pd(d[0], d[1])) VALUE(_mm_or_pd(d[0], d[1])) VALUE(_mm_xor_pd(d[0], d[1]))
    VALUE(_mm_unpacklo_pd(d[0], d[1])) VALUE(_mm_unpackhi_pd(d[0], d[1])) VALUE(_mm_move_sd(d[0], d[1]))
    VALUE(_mm_cmpeq_pd(d[0], d[1])) VALUE(_mm_cmpeq_sd(d[0], d[1])) VALUE(_mm_cmplt_pd(d[0], d[1]))
    VALUE(_mm_cmplt_sd(d[0], d[1])) VALUE(_mm_cmple_pd(d[0], d[1])) VALUE(_mm_cmple_sd(d[0], d[1]))
    VALUE(_mm_cmpunord_pd(d[0], d[1])) VALUE(_mm_cmpunord_sd(d[0], d[1])) VALUE(_mm_cmpneq_pd(d[0], d[1]))
    VALUE(_mm_cmpneq_sd(d[0], d[1])) VALUE(_mm_cmpnlt_pd(d[0], d[1])) VALUE(_mm_cmpnlt_sd(d[0], d[1]))
    VALUE(_mm_cmpnle_pd(d[0], d[1])) VALUE(_mm_cmpnle_sd(d[0], d[1])) VALUE(_mm_cmpord_pd(d[0], d[1]))
    VALUE(_mm_cmpord_sd(d[0], d[1])) VALUE(_mm_cmpgt_pd(d[0], d[1])) VALUE(_mm_cmpgt_sd(d[0], d[1]))
    VALUE(_mm_cmpge_pd(d[0], d[1])) VALUE(_mm_cmpge_sd(d[0], d[1])) VALUE(_mm_cmpngt_pd(d[0], d[1]))
    VALUE(_mm_cmpngt_sd(d[0], d[1])) VALUE(_mm_cmpnge_pd(d[0], d[1])) VALUE(_mm_cmpnge_sd(d[0], d[1]))
    VALUE(_mm_comigt_sd(d[0], d[1])) VALUE(_mm_comige_sd(d[0], d[1])) VALUE(_mm_ucomigt_sd(d[0], d[1]))
    VALUE(_mm_ucomige_sd(d[0], d[1])) VALUE(_mm_movemask_pd(d[0])) VALUE(_mm_cvtsd_si32(d[0]))
    VALUE(_mm_cvttsd_si32(d[0])) VALUE_64(_mm_cvtsd_si64(d[0])) VALUE_64(_mm_cvttsd_si64(d[0]))
    VALUE(_mm_cvtsi32_sd(d[0], n[0])) VALUE_64(_mm_cvtsi64_sd(d[0], n[0])) VALUE(_mm_setzero_pd())
    VALUE(_mm_load_pd(memory)) VALUE(_mm_loadu_pd(memory)) VALUE(_mm_sqrt_sd(d[0], d[1])) VALUE(_mm_cvtps_pd(f[0]))
    VALUE(_mm_cvtpd_ps(d[0])) VALUE(_mm_cvtepi32_ps(i[0])) VALUE(_mm_cvtepi32_pd(i[0])) VALUE(_mm_cvtps_epi32(f[0]))
    VALUE(_mm_cvttps_epi32(f[0])) VALUE(_mm_cvtpd_epi32(d[0])) VALUE(_mm_cvttpd_epi32(d[0]))
    VALUE(_mm_cvtsd_ss(f[0], d[0])) VALUE(_mm_cvtss_sd(d[0], f[0])) VALUE(_mm_cvtsd_f64(d[0])) VALUE(_mm_set_sd(x[0]))
    VALUE(_mm_castps_pd(f[0])) VALUE(_mm_castps_si128(f[0])) VALUE(_mm_castpd_ps(d[0])) VALUE(_mm_castpd_si128(d[0]))
    VALUE(_mm_castsi128_ps(i[0])) VALUE(_mm_castsi128_pd(i[0])) VALUE(_mm_setr_pd(x[0], x[1]))
    VALUE(_mm_set_pd(x[0], x[1])) VALUE(_mm_set1_pd(x[0])) VALUE(_mm_load_sd(memory)) VALUE(_mm_load1_pd(memory))
    VALUE(_mm_loadr_pd(memory)) VALUE(_mm_loadl_pd(d[0], memory)) VALUE(_mm_loadh_pd(d[0], memory))
    VALUE(_mm_add_epi8(i[0], i[1])) VALUE(_mm_add_epi16(i[0], i[1])) VALUE(_mm_add_epi32(i[0], i[1]))
    VALUE(_mm_add_epi64(i[0], i[1])) VALUE(_mm_sub_epi8(i[0], i[1])) VALUE(_mm_sub_epi16(i[0], i[1]))
    VALUE(_mm_sub_epi32(i[0], i[1])) VALUE(_mm_sub_epi64(i[0], i[1])) VALUE(_mm_adds_epi8(i[0], i[1]))
    VALUE(_mm_adds_epi16(i[0], i[1])) VALUE(_mm_adds_epu8(i[0], i[1])) VALUE(_mm_adds_epu16(i[0], i[1]))
    VALUE(_mm_subs_epi8(i[0], i[1])) VALUE(_mm_subs_epi16(i[0], i[1])) VALUE(_mm_subs_epu8(i[0], i[1]))
    VALUE(_mm_subs_epu16(i[0], i[1])) VALUE(_mm_madd_epi16(i[0], i[1])) VALUE(_mm_mulhi_epi16(i[0], i[1]))
    VALUE(_mm_mulhi_epu16(i[0], i[1])) VALUE(_mm_mullo_epi16(i[0], i[1])) VALUE(_mm_mul_epu32(i[0], i[1]))
    VALUE(_mm_avg_epu8(i[0], i[1])) VALUE(_mm_avg_epu16(i[0], i[1])) VALUE(_mm_sad_epu8(i[0], i[1]))
    VALUE(_mm_min_epi16(i[0], i[1])) VALUE(_mm_min_epu8(i[0], i[1])) VALUE(_mm_max_epi16(i[0], i[1]))
    VALUE(_mm_max_epu8(i[0], i[1])) VALUE(_mm_and_si128(i[0], i[1])) VALUE(_mm_andnot_si128(i[0], i[1]))
    VALUE(_mm_or_si128(i[0], i[1])) VALUE(_mm_xor_si128(i[0], i[1])) VALUE(_mm_cmpeq_epi8(i[0], i[1]))
    VALUE(_mm_cmpeq_epi16(i[0], i[1])) VALUE(_mm_cmpeq_epi32(i[0], i[1])) VALUE(_mm_cmpgt_epi8(i[0], i[1]))
    VALUE(_mm_cmpgt_epi16(i[0], i[1])) VALUE(_mm_cmpgt_epi32(i[0], i[1])) VALUE(_mm_packs_epi16(i[0], i[1]))
    VALUE(_mm_packs_epi32(i[0], i[1])) VALUE(_mm_packus_epi16(i[0], i[1])) VALUE(_mm_unpacklo_epi8(i[0], i[1]))
    VALUE(_mm_unpacklo_epi16(i[0], i[1])) VALUE(_mm_unpacklo_epi32(i[0], i[1])) VALUE(_mm_unpacklo_epi64(i[0], i[1]))
    VALUE(_mm_unpackhi_epi8(i[0], i[1])) VALUE(_mm_unpackhi_epi16(i[0], i[1])) VALUE(_mm_unpackhi_epi32(i[0], i[1]))
    VALUE(_mm_unpackhi_epi64(i[0], i[1])) VALUE(_mm_cmplt_epi8(i[0], i[1])) VALUE(_mm_cmplt_epi16(i[0], i[1]))
    VALUE(_mm_cmplt_epi32(i[0], i[1])) VALUE(_mm_move_epi64(i[0])) VALUE(_mm_movemask_epi8(i[0]))
    VALUE(_mm_cvtsi128_si32(i[0])) VALUE_64(_mm_cvtsi128_si64(i[0])) VALUE(_mm_cvtsi32_si128(n[0]))
    VALUE_64(_mm_cvtsi64_si128(n[0])) VALUE_64(_mm_movepi64_pi64(i[0])) VALUE_64(_mm_movpi64_epi64(m[0]))
    VALUE(_mm_sll_epi16(i[0], i[1])) VALUE(_mm_slli_epi16(i[0], count)) VALUE(_mm_sll_epi32(i[0], i[1]))
    VALUE(_mm_slli_epi32(i[0], count)) VALUE(_mm_sll_epi64(i[0], i[1])) VALUE(_mm_slli_epi64(i[0], count))
    VALUE(_mm_srl_epi16(i[0], i[1])) VALUE(_mm_srli_epi16(i[0], count)) VALUE(_mm_srl_epi32(i[0], i[1]))
    VALUE(_mm_srli_epi32(i[0], count)) VALUE(_mm_srl_epi64(i[0], i[1])) VALUE(_mm_srli_epi64(i[0], count))
    VALUE(_mm_sra_epi16(i[0], i[1])) VALUE(_mm_srai_epi16(i[0], count)) VALUE(_mm_sra_epi32(i[0], i[1]))
    VALUE(_mm_srai_epi32(i[0], count)) VALUE(_mm_setzero_si128()) VALUE(_mm_set_epi64x(n[0], n[1]))
    VALUE_64(_mm_set_epi64(m[0], m[1])) VALUE_64(_mm_setr_epi64(m[0], m[1])) VALUE(_mm_setr_epi32(n[0], n[1], n[2], n[3]))
    VALUE(_mm_set_epi32(n[0], n[1], n[2], n[3])) VALUE(_mm_setr_epi16(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]))
    VALUE(_mm_set_epi16(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]))
    VALUE(_mm_setr_epi8(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], 
        n[8], n[9], n[10], n[11], n[12], n[13], n[14], n[15]))
    VALUE(_mm_set_epi8(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], 
        n[8], n[9], n[10], n[11], n[12], n[13], n[14], n[15]))
    VALUE(_mm_set1_epi64x(n[0])) VALUE_64(_mm_set1_epi64(m[0])) VALUE(_mm_set1_epi32(n[0])) VALUE(_mm_set1_epi16(n[0]))
    VALUE(_mm_set1_epi8(n[0])) VALUE(_mm_load_si128(memory)) VALUE(_mm_loadu_si128(memory))
    VALUE(_mm_loadu_si16(memory)) VALUE(_mm_loadu_si32(memory)) VALUE(_mm_loadu_si64(memory))
    VALUE(_mm_loadl_epi64(memory)) VALUE(_mm_addsub_ps(f[0], f[1])) VALUE(_mm_hadd_ps(f[0], f[1]))
    VALUE(_mm_hsub_ps(f[0], f[1])) VALUE(_mm_addsub_pd(d[0], d[1])) VALUE(_mm_hadd_pd(d[0], d[1]))
    VALUE(_mm_hsub_pd(d[0], d[1])) VALUE(_mm_movehdup_ps(f[0])) VALUE(_mm_moveldup_ps(f[0])) VALUE(_mm_movedup_pd(d[0]))
    VALUE(_mm_loaddup_pd(memory)) VALUE(_mm_lddqu_si128(memory)) VALUE(_mm_abs_epi8(i[0])) VALUE(_mm_abs_epi16(i[0]))
    VALUE(_mm_abs_epi32(i[0])) VALUE(_mm_hadd_epi16(i[0], i[1])) VALUE(_mm_hadd_epi32(i[0], i[1]))
    VALUE(_mm_hadds_epi16(i[0], i[1])) VALUE(_mm_hsub_epi16(i[0], i[1])) VALUE(_mm_hsub_epi32(i[0], i[1]))
    VALUE(_mm_hsubs_epi16(i[0], i[1])) VALUE(_mm_maddubs_epi16(i[0], i[1])) VALUE(_mm_mulhrs_epi16(i[0], i[1]))
    VALUE(_mm_shuffle_epi8(i[0], i[1])) VALUE(_mm_sign_epi8(i[0], i[1])) VALUE(_mm_sign_epi16(i[0], i[1]))
    VALUE(_mm_sign_epi32(i[0], i[1])) VALUE(_mm_cvtepi8_epi16(i[0])) VALUE(_mm_cvtepi8_epi32(i[0]))
    VALUE(_mm_cvtepi8_epi64(i[0])) VALUE(_mm_cvtepi16_epi32(i[0])) VALUE(_mm_cvtepi16_epi64(i[0]))
    VALUE(_mm_cvtepi32_epi64(i[0])) VALUE(_mm_cvtepu8_epi16(i[0])) VALUE(_mm_cvtepu8_epi32(i[0]))
    VALUE(_mm_cvtepu8_epi64(i[0])) VALUE(_mm_cvtepu16_epi32(i[0])) VALUE(_mm_cvtepu16_epi64(i[0]))
    VALUE(_mm_cvtepu32_epi64(i[0])) VALUE(_mm_minpos_epu16(i[0])) VALUE(_mm_min_epi8(i[0], i[1]))
    VALUE(_mm_min_epi32(i[0], i[1])) VALUE(_mm_min_epu16(i[0], i[1])) VALUE(_mm_min_epu32(i[0], i[1]))
    VALUE(_mm_max_epi8(i[0], i[1])) VALUE(_mm_max_epi32(i[0], i[1])) VALUE(_mm_max_epu16(i[0], i[1]))
    VALUE(_mm_max_epu32(i[0], i[1])) VALUE(_mm_mul_epi32(i[0], i[1])) VALUE(_mm_mullo_epi32(i[0], i[1]))
    VALUE(_mm_packus_epi32(i[0], i[1])) VALUE(_mm_cmpeq_epi64(i[0], i[1])) VALUE(_mm_cmpgt_epi64(i[0], i[1]))
    VALUE(_mm_stream_load_si128(memory)) VALUE(_mm_testz_si128(i[0], i[1])) VALUE(_mm_testc_si128(i[0], i[1]))
    VALUE(_mm_testnzc_si128(i[0], i[1])) VALUE(_mm_test_all_ones(i[0])) VALUE(_mm_blendv_epi8(i[0], i[1], i[2]))
    VALUE(_mm_blendv_ps(f[0], f[1], f[2])) VALUE(_mm_blendv_pd(d[0], d[1], d[2])) VALUE(_mm_crc32_u8(n[0], n[1]))
    VALUE(_mm_crc32_u16(n[0], n[1])) VALUE(_mm_crc32_u32(n[0], n[1])) VALUE_64(_mm_crc32_u64(n[0], n[1]))
    VALUE(_mm_aesenc_si128(i[0], i[1])) VALUE(_mm_aesenclast_si128(i[0], i[1])) VALUE(_mm_aesdec_si128(i[0], i[1]))
    VALUE(_mm_aesdeclast_si128(i[0], i[1])) VALUE(_mm_aesimc_si128(i[0]))
    ORDERED(_mm_comilt_ss(f[0], f[1])) ORDERED(_mm_comile_ss(f[0], f[1])) ORDERED(_mm_comieq_ss(f[0], f[1]))
    ORDERED(_mm_comineq_ss(f[0], f[1])) ORDERED(_mm_ucomilt_ss(f[0], f[1])) ORDERED(_mm_ucomile_ss(f[0], f[1]))
    ORDERED(_mm_ucomieq_ss(f[0], f[1])) ORDERED(_mm_ucomineq_ss(f[0], f[1])) ORDERED(_mm_comilt_sd(d[0], d[1]))
    ORDERED(_mm_comile_sd(d[0], d[1])) ORDERED(_mm_comieq_sd(d[0], d[1])) ORDERED(_mm_comineq_sd(d[0], d[1]))
    ORDERED(_mm_ucomilt_sd(d[0], d[1])) ORDERED(_mm_ucomile_sd(d[0], d[1])) ORDERED(_mm_ucomieq_sd(d[0], d[1]))
    ORDERED(_mm_ucomineq_sd(d[0], d[1]))
    EFFECT(_mm_empty()) EFFECT(_mm_store_ps(memory, f[0])) EFFECT(_mm_storeu_ps(memory, f[0]))
    EFFECT(_mm_stream_ps(memory, f[0])) EFFECT(_mm_store_ss(memory, f[0])) EFFECT(_mm_store1_ps(memory, f[0]))
    EFFECT(_mm_storer_ps(memory, f[0])) EFFECT(_mm_storel_pi(memory, f[0])) EFFECT(_mm_storeh_pi(memory, f[0]))
    EFFECT(_mm_sfence()) EFFECT(_mm_pause()) EFFECT(_mm_store_pd(memory, d[0])) EFFECT(_mm_storeu_pd(memory, d[0]))
    EFFECT(_mm_stream_pd(memory, d[0])) EFFECT(_mm_store_sd(memory, d[0])) EFFECT(_mm_storeh_pd(memory, d[0]))
    EFFECT(_mm_store1_pd(memory, d[0])) EFFECT(_mm_storer_pd(memory, d[0])) EFFECT(_mm_store_si128(memory, i[0]))
    EFFECT(_mm_storeu_si128(memory, i[0])) EFFECT(_mm_storeu_si16(memory, i[0])) EFFECT(_mm_storeu_si32(memory, i[0]))
    EFFECT(_mm_storeu_si64(memory, i[0])) EFFECT(_mm_storel_epi64(memory, i[0])) EFFECT(_mm_stream_si128(memory, i[0]))
    EFFECT(_mm_stream_si32(memory, n[0])) EFFECT_64(_mm_stream_si64(memory, n[0]))
    EFFECT(_mm_maskmoveu_si128(i[0], i[1], memory)) EFFECT(_mm_clflush(memory)) EFFECT(_mm_lfence())
    EFFECT(_mm_mfence())
}

static void macros(void) {
    VALUE(_mm_shuffle_pd(d[0], d[1], 1)) VALUE(_mm_slli_si128(i[0], 5)) VALUE(_mm_srli_si128(i[0], 5))
    VALUE(_mm_shuffle_epi32(i[0], 0x9c)) VALUE(_mm_shufflelo_epi16(i[0], 0x9c)) VALUE(_mm_shufflehi_epi16(i[0], 0x9c))
    VALUE(_mm_extract_epi16(i[0], 1)) VALUE(_mm_insert_epi16(i[0], n[0], 1)) VALUE(_mm_blend_epi16(i[0], i[1], 0x35))
    VALUE(_mm_blend_ps(f[0], f[1], 5)) VALUE(_mm_blend_pd(d[0], d[1], 2)) VALUE(_mm_dp_ps(f[0], f[1], 0x35))
    VALUE(_mm_dp_pd(d[0], d[1], 0x35)) VALUE(_mm_mpsadbw_epu8(i[0], i[1], 0x35)) VALUE(_mm_insert_ps(f[0], f[1], 0x35))
    VALUE(_mm_extract_epi8(i[0], 1)) VALUE(_mm_insert_epi8(i[0], n[0], 1)) VALUE(_mm_extract_epi32(i[0], 1))
    VALUE(_mm_insert_epi32(i[0], n[0], 1)) VALUE_64(_mm_extract_epi64(i[0], 1)) VALUE_64(_mm_insert_epi64(i[0], n[0], 1))
    VALUE(_mm_extract_ps(f[0], 1)) VALUE(_mm_round_ps(f[0], 3)) VALUE(_mm_round_ss(f[0], f[1], 3))
    VALUE(_mm_floor_ps(f[0])) VALUE(_mm_floor_ss(f[0], f[1])) VALUE(_mm_ceil_ps(f[0])) VALUE(_mm_ceil_ss(f[0], f[1]))
    VALUE(_mm_round_pd(d[0], 3)) VALUE(_mm_round_sd(d[0], d[1], 3)) VALUE(_mm_floor_pd(d[0]))
    VALUE(_mm_floor_sd(d[0], d[1])) VALUE(_mm_ceil_pd(d[0])) VALUE(_mm_ceil_sd(d[0], d[1]))
    VALUE(_mm_cmpistrm(i[0], i[1], 0x0c)) VALUE(_mm_cmpistri(i[0], i[1], 0x0c)) VALUE(_mm_cmpistra(i[0], i[1], 0x0c))
    VALUE(_mm_cmpistrc(i[0], i[1], 0x0c)) VALUE(_mm_cmpistro(i[0], i[1], 0x0c)) VALUE(_mm_cmpistrs(i[0], i[1], 0x0c))
    VALUE(_mm_cmpistrz(i[0], i[1], 0x0c)) VALUE(_mm_cmpestrm(i[0], count, i[1], 9, 0x0c))
    VALUE(_mm_cmpestri(i[0], count, i[1], 9, 0x0c)) VALUE(_mm_cmpestra(i[0], count, i[1], 9, 0x0c))
    VALUE(_mm_cmpestrc(i[0], count, i[1], 9, 0x0c)) VALUE(_mm_cmpestro(i[0], count, i[1], 9, 0x0c))
    VALUE(_mm_cmpestrs(i[0], count, i[1], 9, 0x0c)) VALUE(_mm_cmpestrz(i[0], count, i[1], 9, 0x0c))
    VALUE(_mm_alignr_epi8(i[0], i[1], 5)) VALUE(_mm_aeskeygenassist_si128(i[0], 7))
    VALUE(_mm_clmulepi64_si128(i[0], i[1], 0x10)) VALUE(_mm_shuffle_ps(f[0], f[1], 0x9c))
    EFFECT(_mm_prefetch(memory, _MM_HINT_NTA)) EFFECT(_mm_prefetch(memory, _MM_HINT_T0))
    _MM_TRANSPOSE4_PS(f[0], f[1], f[2], *(__m128 *)memory);
    VALUE(f[0]) VALUE(f[1]) VALUE(f[2])
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    VALUE(_MM_GET_ROUNDING_MODE()) VALUE(_mm_cvtps_epi32(*(volatile __m128 *)f))
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
}

__attribute__((target("avx2,fma,bmi,bmi2,lzcnt,rdrnd"))) static void wide(void) {
    __m256 F[3];
    __m256d D[3];
    __m256i I[3], near = _mm256_setr_epi64x(count, -1, 5, -8);
    for (int k = 0; k < 3; k++) {
        F[k] = _mm256_setr_m128(f[k], f[(k + 1) % 3]), D[k] = _mm256_setr_m128d(d[k], d[(k + 1) % 3]);
        I[k] = _mm256_setr_m128i(i[k], i[(k + 1) % 3]);
    }
    VALUE(_mm256_setr_m128(f[0], f[1])) VALUE(_mm256_set_m128(f[0], f[1])) VALUE(_mm256_castps256_ps128(F[0]))
    VALUE(_mm256_zextps128_ps256(f[0])) VALUE(_mm256_loadu2_m128(memory + 16, memory))
    VALUE(_mm256_setr_m128d(d[0], d[1])) VALUE(_mm256_set_m128d(d[0], d[1])) VALUE(_mm256_castpd256_pd128(D[0]))
    VALUE(_mm256_zextpd128_pd256(d[0])) VALUE(_mm256_loadu2_m128d(memory + 16, memory))
    VALUE(_mm256_setr_m128i(i[0], i[1])) VALUE(_mm256_set_m128i(i[0], i[1])) VALUE(_mm256_castsi256_si128(I[0]))
    VALUE(_mm256_zextsi128_si256(i[0])) VALUE(_mm256_loadu2_m128i(memory + 16, memory)) VALUE(_mm_testz_ps(f[0], f[1]))
    VALUE(_mm_testc_ps(f[0], f[1])) VALUE(_mm_testnzc_ps(f[0], f[1])) VALUE(_mm256_setzero_ps())
    VALUE(_mm256_loadu_ps(memory)) VALUE(_mm256_load_ps(memory)) VALUE(_mm256_extractf128_ps(F[0], 1))
    VALUE(_mm256_insertf128_ps(F[0], f[0], 1)) VALUE(_mm256_permute2f128_ps(F[0], F[1], 0x21))
    VALUE(_mm256_testz_ps(F[0], F[1])) VALUE(_mm256_testc_ps(F[0], F[1])) VALUE(_mm256_testnzc_ps(F[0], F[1]))
    VALUE(_mm256_add_ps(F[0], F[1])) VALUE(_mm256_sub_ps(F[0], F[1])) VALUE(_mm256_mul_ps(F[0], F[1]))
    VALUE(_mm256_div_ps(F[0], F[1])) VALUE(_mm256_min_ps(F[0], F[1])) VALUE(_mm256_max_ps(F[0], F[1]))
    VALUE(_mm256_addsub_ps(F[0], F[1])) VALUE(_mm256_sqrt_ps(F[0])) VALUE(_mm256_and_ps(F[0], F[1]))
    VALUE(_mm256_andnot_ps(F[0], F[1])) VALUE(_mm256_or_ps(F[0], F[1])) VALUE(_mm256_xor_ps(F[0], F[1]))
    VALUE(_mm256_hadd_ps(F[0], F[1])) VALUE(_mm256_hsub_ps(F[0], F[1])) VALUE(_mm256_unpacklo_ps(F[0], F[1]))
    VALUE(_mm256_unpackhi_ps(F[0], F[1])) VALUE(_mm256_floor_ps(F[0])) VALUE(_mm256_ceil_ps(F[0]))
    VALUE(_mm256_blendv_ps(F[0], F[1], F[2])) VALUE(_mm_permutevar_ps(f[0], i[0]))
    VALUE(_mm256_permutevar_ps(F[0], I[0])) VALUE(_mm_maskload_ps(memory, i[0])) VALUE(_mm256_maskload_ps(memory, I[0]))
    VALUE(_mm256_broadcast_ps(memory)) VALUE(_mm256_broadcast_ss(memory)) VALUE(_mm256_movemask_ps(F[0]))
    VALUE(_mm_testz_pd(d[0], d[1])) VALUE(_mm_testc_pd(d[0], d[1])) VALUE(_mm_testnzc_pd(d[0], d[1]))
    VALUE(_mm256_setzero_pd()) VALUE(_mm256_loadu_pd(memory)) VALUE(_mm256_load_pd(memory))
    VALUE(_mm256_extractf128_pd(D[0], 1)) VALUE(_mm256_insertf128_pd(D[0], d[0], 1))
    VALUE(_mm256_permute2f128_pd(D[0], D[1], 0x21)) VALUE(_mm256_testz_pd(D[0], D[1]))
    VALUE(_mm256_testc_pd(D[0], D[1])) VALUE(_mm256_testnzc_pd(D[0], D[1])) VALUE(_mm256_add_pd(D[0], D[1]))
    VALUE(_mm256_sub_pd(D[0], D[1])) VALUE(_mm256_mul_pd(D[0], D[1])) VALUE(_mm256_div_pd(D[0], D[1]))
    VALUE(_mm256_min_pd(D[0], D[1])) VALUE(_mm256_max_pd(D[0], D[1])) VALUE(_mm256_addsub_pd(D[0], D[1]))
    VALUE(_mm256_sqrt_pd(D[0])) VALUE(_mm256_and_pd(D[0], D[1])) VALUE(_mm256_andnot_pd(D[0], D[1]))
    VALUE(_mm256_or_pd(D[0], D[1])) VALUE(_mm256_xor_pd(D[0], D[1])) VALUE(_mm256_hadd_pd(D[0], D[1]))
    VALUE(_mm256_hsub_pd(D[0], D[1])) VALUE(_mm256_unpacklo_pd(D[0], D[1])) VALUE(_mm256_unpackhi_pd(D[0], D[1]))
    VALUE(_mm256_floor_pd(D[0])) VALUE(_mm256_ceil_pd(D[0])) VALUE(_mm256_blendv_pd(D[0], D[1], D[2]))
    VALUE(_mm_permutevar_pd(d[0], i[0])) VALUE(_mm256_permutevar_pd(D[0], I[0])) VALUE(_mm_maskload_pd(memory, i[0]))
    VALUE(_mm256_maskload_pd(memory, I[0])) VALUE(_mm256_broadcast_pd(memory)) VALUE(_mm256_broadcast_sd(memory))
    VALUE(_mm256_movemask_pd(D[0])) VALUE(_mm256_setzero_si256()) VALUE(_mm256_loadu_si256(memory))
    VALUE(_mm256_load_si256(memory)) VALUE(_mm256_extractf128_si256(I[0], 1))
    VALUE(_mm256_insertf128_si256(I[0], i[0], 1)) VALUE(_mm256_permute2f128_si256(I[0], I[1], 0x21))
    VALUE(_mm256_testz_si256(I[0], I[1])) VALUE(_mm256_testc_si256(I[0], I[1])) VALUE(_mm256_testnzc_si256(I[0], I[1]))
    VALUE(_mm256_rcp_ps(F[0])) VALUE(_mm256_rsqrt_ps(F[0])) VALUE(_mm256_movehdup_ps(F[0]))
    VALUE(_mm256_moveldup_ps(F[0])) VALUE(_mm256_movedup_pd(D[0])) VALUE(_mm256_cvtps_pd(f[0]))
    VALUE(_mm256_cvtepi32_pd(i[0])) VALUE(_mm256_cvtpd_ps(D[0])) VALUE(_mm256_cvtpd_epi32(D[0]))
    VALUE(_mm256_cvttpd_epi32(D[0])) VALUE(_mm256_cvtepi32_ps(I[0])) VALUE(_mm256_cvtps_epi32(F[0]))
    VALUE(_mm256_cvttps_epi32(F[0])) VALUE(_mm256_castps_pd(F[0])) VALUE(_mm256_castps_si256(F[0]))
    VALUE(_mm256_castpd_ps(D[0])) VALUE(_mm256_castpd_si256(D[0])) VALUE(_mm256_castsi256_ps(I[0]))
    VALUE(_mm256_castsi256_pd(I[0])) VALUE(_mm256_cvtss_f32(F[0])) VALUE(_mm256_cvtsd_f64(D[0]))
    VALUE(_mm256_cvtsi256_si32(I[0])) VALUE(_mm256_extract_epi8(I[0], 3)) VALUE(_mm256_insert_epi8(I[0], n[0], 3))
    VALUE(_mm256_extract_epi16(I[0], 3)) VALUE(_mm256_insert_epi16(I[0], n[0], 3)) VALUE(_mm256_extract_epi32(I[0], 3))
    VALUE(_mm256_insert_epi32(I[0], n[0], 3)) VALUE_64(_mm256_extract_epi64(I[0], 3))
    VALUE_64(_mm256_insert_epi64(I[0], n[0], 3)) VALUE(_mm256_setr_ps(x[0], x[1], x[2], x[3], x[0], x[1], x[2], x[3]))
    VALUE(_mm256_set_ps(x[0], x[1], x[2], x[3], x[0], x[1], x[2], x[3])) VALUE(_mm256_set1_ps(x[0]))
    VALUE(_mm256_setr_pd(x[0], x[1], x[2], x[3])) VALUE(_mm256_set_pd(x[0], x[1], x[2], x[3]))
    VALUE(_mm256_set1_pd(x[0])) VALUE(_mm256_setr_epi64x(n[0], n[1], n[2], n[3]))
    VALUE(_mm256_set_epi64x(n[0], n[1], n[2], n[3])) VALUE(_mm256_set1_epi64x(n[0]))
    VALUE(_mm256_setr_epi32(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]))
    VALUE(_mm256_set_epi32(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7])) VALUE(_mm256_set1_epi32(n[0]))
    VALUE(_mm256_setr_epi16(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12],
        n[13], n[14], n[15]))
    VALUE(_mm256_set_epi16(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12],
        n[13], n[14], n[15]))
    VALUE(_mm256_set1_epi16(n[0]))
    VALUE(_mm256_setr_epi8(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12],
        n[13], n[14], n[15], n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12], n[13],
        n[14], n[15]))
    VALUE(_mm256_set_epi8(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12],
        n[13], n[14], n[15], n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12], n[13],
        n[14], n[15]))
    VALUE(_mm256_set1_epi8(n[0])) VALUE(_mm256_add_epi8(I[0], I[1])) VALUE(_mm256_add_epi16(I[0], I[1]))
    VALUE(_mm256_add_epi32(I[0], I[1])) VALUE(_mm256_add_epi64(I[0], I[1])) VALUE(_mm256_sub_epi8(I[0], I[1]))
    VALUE(_mm256_sub_epi16(I[0], I[1])) VALUE(_mm256_sub_epi32(I[0], I[1])) VALUE(_mm256_sub_epi64(I[0], I[1]))
    VALUE(_mm256_cmpeq_epi8(I[0], I[1])) VALUE(_mm256_cmpeq_epi16(I[0], I[1])) VALUE(_mm256_cmpeq_epi32(I[0], I[1]))
    VALUE(_mm256_cmpeq_epi64(I[0], I[1])) VALUE(_mm256_cmpgt_epi8(I[0], I[1])) VALUE(_mm256_cmpgt_epi16(I[0], I[1]))
    VALUE(_mm256_cmpgt_epi32(I[0], I[1])) VALUE(_mm256_cmpgt_epi64(I[0], I[1])) VALUE(_mm256_unpacklo_epi8(I[0], I[1]))
    VALUE(_mm256_unpacklo_epi16(I[0], I[1])) VALUE(_mm256_unpacklo_epi32(I[0], I[1]))
    VALUE(_mm256_unpacklo_epi64(I[0], I[1])) VALUE(_mm256_unpackhi_epi8(I[0], I[1]))
    VALUE(_mm256_unpackhi_epi16(I[0], I[1])) VALUE(_mm256_unpackhi_epi32(I[0], I[1]))
    VALUE(_mm256_unpackhi_epi64(I[0], I[1])) VALUE(_mm256_adds_epi8(I[0], I[1])) VALUE(_mm256_adds_epi16(I[0], I[1]))
    VALUE(_mm256_adds_epu8(I[0], I[1])) VALUE(_mm256_adds_epu16(I[0], I[1])) VALUE(_mm256_subs_epi8(I[0], I[1]))
    VALUE(_mm256_subs_epi16(I[0], I[1])) VALUE(_mm256_subs_epu8(I[0], I[1])) VALUE(_mm256_subs_epu16(I[0], I[1]))
    VALUE(_mm256_min_epi8(I[0], I[1])) VALUE(_mm256_min_epi16(I[0], I[1])) VALUE(_mm256_min_epi32(I[0], I[1]))
    VALUE(_mm256_min_epu8(I[0], I[1])) VALUE(_mm256_min_epu16(I[0], I[1])) VALUE(_mm256_min_epu32(I[0], I[1]))
    VALUE(_mm256_max_epi8(I[0], I[1])) VALUE(_mm256_max_epi16(I[0], I[1])) VALUE(_mm256_max_epi32(I[0], I[1]))
    VALUE(_mm256_max_epu8(I[0], I[1])) VALUE(_mm256_max_epu16(I[0], I[1])) VALUE(_mm256_max_epu32(I[0], I[1]))
    VALUE(_mm256_avg_epu8(I[0], I[1])) VALUE(_mm256_avg_epu16(I[0], I[1])) VALUE(_mm256_hadd_epi16(I[0], I[1]))
    VALUE(_mm256_hadd_epi32(I[0], I[1])) VALUE(_mm256_hadds_epi16(I[0], I[1])) VALUE(_mm256_hsub_epi16(I[0], I[1]))
    VALUE(_mm256_hsub_epi32(I[0], I[1])) VALUE(_mm256_hsubs_epi16(I[0], I[1])) VALUE(_mm256_madd_epi16(I[0], I[1]))
    VALUE(_mm256_maddubs_epi16(I[0], I[1])) VALUE(_mm256_mul_epi32(I[0], I[1])) VALUE(_mm256_mul_epu32(I[0], I[1]))
    VALUE(_mm256_mulhi_epi16(I[0], I[1])) VALUE(_mm256_mulhi_epu16(I[0], I[1])) VALUE(_mm256_mulhrs_epi16(I[0], I[1]))
    VALUE(_mm256_mullo_epi16(I[0], I[1])) VALUE(_mm256_mullo_epi32(I[0], I[1])) VALUE(_mm256_packs_epi16(I[0], I[1]))
    VALUE(_mm256_packs_epi32(I[0], I[1])) VALUE(_mm256_packus_epi16(I[0], I[1])) VALUE(_mm256_packus_epi32(I[0], I[1]))
    VALUE(_mm256_sad_epu8(I[0], I[1])) VALUE(_mm256_shuffle_epi8(I[0], I[1])) VALUE(_mm256_sign_epi8(I[0], I[1]))
    VALUE(_mm256_sign_epi16(I[0], I[1])) VALUE(_mm256_sign_epi32(I[0], I[1])) VALUE(_mm256_abs_epi8(I[0]))
    VALUE(_mm256_abs_epi16(I[0])) VALUE(_mm256_abs_epi32(I[0])) VALUE(_mm256_blendv_epi8(I[0], I[1], I[2]))
    VALUE(_mm256_and_si256(I[0], I[1])) VALUE(_mm256_andnot_si256(I[0], I[1])) VALUE(_mm256_or_si256(I[0], I[1]))
    VALUE(_mm256_xor_si256(I[0], I[1])) VALUE(_mm256_cvtepi8_epi16(i[0])) VALUE(_mm256_cvtepi8_epi32(i[0]))
    VALUE(_mm256_cvtepi8_epi64(i[0])) VALUE(_mm256_cvtepi16_epi32(i[0])) VALUE(_mm256_cvtepi16_epi64(i[0]))
    VALUE(_mm256_cvtepi32_epi64(i[0])) VALUE(_mm256_cvtepu8_epi16(i[0])) VALUE(_mm256_cvtepu8_epi32(i[0]))
    VALUE(_mm256_cvtepu8_epi64(i[0])) VALUE(_mm256_cvtepu16_epi32(i[0])) VALUE(_mm256_cvtepu16_epi64(i[0]))
    VALUE(_mm256_cvtepu32_epi64(i[0])) VALUE(_mm_sllv_epi32(i[0], i[1])) VALUE(_mm256_sllv_epi32(I[0], I[1]))
    VALUE(_mm_sllv_epi64(i[0], i[1])) VALUE(_mm256_sllv_epi64(I[0], I[1])) VALUE(_mm_srlv_epi32(i[0], i[1]))
    VALUE(_mm256_srlv_epi32(I[0], I[1])) VALUE(_mm_srlv_epi64(i[0], i[1])) VALUE(_mm256_srlv_epi64(I[0], I[1]))
    VALUE(_mm_srav_epi32(i[0], i[1])) VALUE(_mm256_srav_epi32(I[0], I[1])) VALUE(_mm_maskload_epi32(memory, i[0]))
    VALUE(_mm256_maskload_epi32(memory, I[0])) VALUE(_mm_maskload_epi64(memory, i[0]))
    VALUE(_mm256_maskload_epi64(memory, I[0])) VALUE(_mm256_movemask_epi8(I[0])) VALUE(_mm256_sll_epi16(I[0], i[0]))
    VALUE(_mm256_slli_epi16(I[0], count)) VALUE(_mm256_sll_epi32(I[0], i[0])) VALUE(_mm256_slli_epi32(I[0], count))
    VALUE(_mm256_sll_epi64(I[0], i[0])) VALUE(_mm256_slli_epi64(I[0], count)) VALUE(_mm256_srl_epi16(I[0], i[0]))
    VALUE(_mm256_srli_epi16(I[0], count)) VALUE(_mm256_srl_epi32(I[0], i[0])) VALUE(_mm256_srli_epi32(I[0], count))
    VALUE(_mm256_srl_epi64(I[0], i[0])) VALUE(_mm256_srli_epi64(I[0], count)) VALUE(_mm256_sra_epi16(I[0], i[0]))
    VALUE(_mm256_srai_epi16(I[0], count)) VALUE(_mm256_sra_epi32(I[0], i[0])) VALUE(_mm256_srai_epi32(I[0], count))
    VALUE(_mm_broadcastb_epi8(i[0])) VALUE(_mm256_broadcastb_epi8(i[0])) VALUE(_mm_broadcastw_epi16(i[0]))
    VALUE(_mm256_broadcastw_epi16(i[0])) VALUE(_mm_broadcastd_epi32(i[0])) VALUE(_mm256_broadcastd_epi32(i[0]))
    VALUE(_mm_broadcastq_epi64(i[0])) VALUE(_mm256_broadcastq_epi64(i[0])) VALUE(_mm_broadcastss_ps(f[0]))
    VALUE(_mm256_broadcastss_ps(f[0])) VALUE(_mm_broadcastsd_pd(d[0])) VALUE(_mm256_broadcastsd_pd(d[0]))
    VALUE(_mm256_broadcastsi128_si256(i[0])) VALUE(_mm256_permutevar8x32_epi32(I[0], I[1]))
    VALUE(_mm256_permutevar8x32_ps(F[0], I[0]))
    VALUE(_mm_mask_i32gather_ps(f[0], memory + 32, _mm256_castsi256_si128(near), f[1], 2))
    VALUE(_mm_i32gather_ps(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm_mask_i64gather_ps(f[0], memory + 32, _mm256_castsi256_si128(near), f[1], 2))
    VALUE(_mm_i64gather_ps(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm256_mask_i32gather_ps(F[0], memory + 32, near, F[1], 2)) VALUE(_mm256_i32gather_ps(memory + 32, near, 2))
    VALUE(_mm256_mask_i64gather_ps(f[0], memory + 32, near, f[1], 2)) VALUE(_mm256_i64gather_ps(memory + 32, near, 2))
    VALUE(_mm_mask_i32gather_pd(d[0], memory + 32, _mm256_castsi256_si128(near), d[1], 2))
    VALUE(_mm_i32gather_pd(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm_mask_i64gather_pd(d[0], memory + 32, _mm256_castsi256_si128(near), d[1], 2))
    VALUE(_mm_i64gather_pd(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm256_mask_i32gather_pd(D[0], memory + 32, _mm256_castsi256_si128(near), D[1], 2))
    VALUE(_mm256_i32gather_pd(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm256_mask_i64gather_pd(D[0], memory + 32, near, D[1], 2)) VALUE(_mm256_i64gather_pd(memory + 32, near, 2))
    VALUE(_mm_mask_i32gather_epi32(i[0], memory + 32, _mm256_castsi256_si128(near), i[1], 2))
    VALUE(_mm_i32gather_epi32(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm_mask_i64gather_epi32(i[0], memory + 32, _mm256_castsi256_si128(near), i[1], 2))
    VALUE(_mm_i64gather_epi32(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm256_mask_i32gather_epi32(I[0], memory + 32, near, I[1], 2))
    VALUE(_mm256_i32gather_epi32(memory + 32, near, 2))
    VALUE(_mm256_mask_i64gather_epi32(i[0], memory + 32, near, i[1], 2))
    VALUE(_mm256_i64gather_epi32(memory + 32, near, 2))
    VALUE(_mm_mask_i32gather_epi64(i[0], memory + 32, _mm256_castsi256_si128(near), i[1], 2))
    VALUE(_mm_i32gather_epi64(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm_mask_i64gather_epi64(i[0], memory + 32, _mm256_castsi256_si128(near), i[1], 2))
    VALUE(_mm_i64gather_epi64(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm256_mask_i32gather_epi64(I[0], memory + 32, _mm256_castsi256_si128(near), I[1], 2))
    VALUE(_mm256_i32gather_epi64(memory + 32, _mm256_castsi256_si128(near), 2))
    VALUE(_mm256_mask_i64gather_epi64(I[0], memory + 32, near, I[1], 2))
    VALUE(_mm256_i64gather_epi64(memory + 32, near, 2)) VALUE(_mm_fmadd_ps(f[0], f[1], f[2]))
    VALUE(_mm_fmadd_pd(d[0], d[1], d[2])) VALUE(_mm256_fmadd_ps(F[0], F[1], F[2]))
    VALUE(_mm256_fmadd_pd(D[0], D[1], D[2])) VALUE(_mm_fmadd_ss(f[0], f[1], f[2])) VALUE(_mm_fmadd_sd(d[0], d[1], d[2]))
    VALUE(_mm_fmsub_ps(f[0], f[1], f[2])) VALUE(_mm_fmsub_pd(d[0], d[1], d[2])) VALUE(_mm256_fmsub_ps(F[0], F[1], F[2]))
    VALUE(_mm256_fmsub_pd(D[0], D[1], D[2])) VALUE(_mm_fmsub_ss(f[0], f[1], f[2])) VALUE(_mm_fmsub_sd(d[0], d[1], d[2]))
    VALUE(_mm_fnmadd_ps(f[0], f[1], f[2])) VALUE(_mm_fnmadd_pd(d[0], d[1], d[2]))
    VALUE(_mm256_fnmadd_ps(F[0], F[1], F[2])) VALUE(_mm256_fnmadd_pd(D[0], D[1], D[2]))
    VALUE(_mm_fnmadd_ss(f[0], f[1], f[2])) VALUE(_mm_fnmadd_sd(d[0], d[1], d[2])) VALUE(_mm_fnmsub_ps(f[0], f[1], f[2]))
    VALUE(_mm_fnmsub_pd(d[0], d[1], d[2])) VALUE(_mm256_fnmsub_ps(F[0], F[1], F[2]))
    VALUE(_mm256_fnmsub_pd(D[0], D[1], D[2])) VALUE(_mm_fnmsub_ss(f[0], f[1], f[2]))
    VALUE(_mm_fnmsub_sd(d[0], d[1], d[2])) VALUE(_mm_fmaddsub_ps(f[0], f[1], f[2]))
    VALUE(_mm_fmaddsub_pd(d[0], d[1], d[2])) VALUE(_mm256_fmaddsub_ps(F[0], F[1], F[2]))
    VALUE(_mm256_fmaddsub_pd(D[0], D[1], D[2]))
    VALUE(_tzcnt_u32(n[0])) VALUE(_lzcnt_u32(n[0])) VALUE(_blsi_u32(n[0]))
    VALUE(_blsr_u32(n[0])) VALUE(_blsmsk_u32(n[0])) VALUE(_andn_u32(n[0], n[1])) VALUE(_bzhi_u32(n[0], n[1]))
    VALUE(_pdep_u32(n[0], n[1])) VALUE(_pext_u32(n[0], n[1])) VALUE(_bextr_u32(n[0], n[1], n[2]))
    VALUE_64(_tzcnt_u64(n[0])) VALUE_64(_lzcnt_u64(n[0])) VALUE_64(_blsi_u64(n[0])) VALUE_64(_blsr_u64(n[0]))
    VALUE_64(_blsmsk_u64(n[0])) VALUE_64(_andn_u64(n[0], n[1])) VALUE_64(_bzhi_u64(n[0], n[1])) VALUE_64(_pdep_u64(n[0], n[1]))
    VALUE_64(_pext_u64(n[0], n[1])) VALUE_64(_bextr_u64(n[0], n[1], n[2])) VALUE_64(_mulx_u64(n[0], n[1], memory + 16))
    VALUE(_mm256_permute4x64_pd(D[0], 0x9c)) VALUE(_mm256_permute4x64_epi64(I[0], 0x9c))
    VALUE(_mm_blend_epi32(i[0], i[1], 5)) VALUE(_mm256_shuffle_epi32(I[0], 0x9c))
    VALUE(_mm256_shufflelo_epi16(I[0], 0x9c)) VALUE(_mm256_shufflehi_epi16(I[0], 0x9c))
    VALUE(_mm256_slli_si256(I[0], 5)) VALUE(_mm256_srli_si256(I[0], 5)) VALUE(_mm256_alignr_epi8(I[0], I[1], 5))
    VALUE(_mm256_blend_epi16(I[0], I[1], 0x9c)) VALUE(_mm256_blend_epi32(I[0], I[1], 0x9c))
    VALUE(_mm256_mpsadbw_epu8(I[0], I[1], 0x9c)) VALUE(_mm_cmp_ps(f[0], f[1], _CMP_GE_OQ))
    VALUE(_mm_cmp_ss(f[0], f[1], _CMP_GE_OQ)) VALUE(_mm_cmp_pd(d[0], d[1], _CMP_GE_OQ))
    VALUE(_mm_cmp_sd(d[0], d[1], _CMP_GE_OQ)) VALUE(_mm_permute_ps(f[0], 0x9c)) VALUE(_mm256_permute_ps(F[0], 0x9c))
    VALUE(_mm256_round_ps(F[0], 3)) VALUE(_mm256_cmp_ps(F[0], F[1], _CMP_GE_OQ))
    VALUE(_mm256_shuffle_ps(F[0], F[1], 0x9c)) VALUE(_mm256_blend_ps(F[0], F[1], 0x9c)) VALUE(_mm_permute_pd(d[0], 2))
    VALUE(_mm256_permute_pd(D[0], 9)) VALUE(_mm256_round_pd(D[0], 3)) VALUE(_mm256_cmp_pd(D[0], D[1], _CMP_GE_OQ))
    VALUE(_mm256_shuffle_pd(D[0], D[1], 9)) VALUE(_mm256_blend_pd(D[0], D[1], 9)) VALUE(_mm256_dp_ps(F[0], F[1], 0x9c))
    VALUE(_mm256_permute2x128_si256(I[0], I[1], 0x83)) VALUE(_mm256_extracti128_si256(I[0], 0))
    VALUE(_mm256_inserti128_si256(I[0], i[0], 0))
    EFFECT(_mm256_storeu2_m128(memory + 16, memory, F[0])) EFFECT(_mm256_storeu2_m128d(memory + 16, memory, D[0]))
    EFFECT(_mm256_storeu2_m128i(memory + 16, memory, I[0])) EFFECT(_mm256_storeu_ps(memory, F[0]))
    EFFECT(_mm256_store_ps(memory, F[0])) EFFECT(_mm256_stream_ps(memory, F[0]))
    EFFECT(_mm_maskstore_ps(memory, i[0], f[0])) EFFECT(_mm256_maskstore_ps(memory, I[0], F[0]))
    EFFECT(_mm256_storeu_pd(memory, D[0])) EFFECT(_mm256_store_pd(memory, D[0])) EFFECT(_mm256_stream_pd(memory, D[0]))
    EFFECT(_mm_maskstore_pd(memory, i[0], d[0])) EFFECT(_mm256_maskstore_pd(memory, I[0], D[0]))
    EFFECT(_mm256_storeu_si256(memory, I[0])) EFFECT(_mm256_store_si256(memory, I[0]))
    EFFECT(_mm256_stream_si256(memory, I[0])) EFFECT(_mm256_zeroupper()) EFFECT(_mm_maskstore_epi32(memory, i[0], i[1]))
    EFFECT(_mm256_maskstore_epi32(memory, I[0], I[1])) EFFECT(_mm_maskstore_epi64(memory, i[0], i[1]))
    EFFECT(_mm256_maskstore_epi64(memory, I[0], I[1]))
    VALUE_64(_addcarry_u64(count, n[0], n[1], memory)) VALUE(_subborrow_u32(count, n[0], n[1], memory + 8))
    VALUE(_rdrand32_step(&(unsigned){0}) | 1) EFFECT((void)0)
    /* gcc negates the last operand of these, which would show in the sign of a NaN. */
    VALUE(_mm_fmsubadd_ps(f[0], f[1], _mm_set1_ps(3))) VALUE(_mm256_fmsubadd_ps(F[0], F[1], _mm256_set1_ps(3)))
    VALUE(_mm_fmsubadd_pd(d[0], d[1], d[2])) VALUE(_mm256_fmsubadd_pd(D[0], D[1], _mm256_set1_pd(3)))
}

/* On i386, gcc would mix the MMX registers with the x87's. */
static void short_vectors(void) {
#ifdef __x86_64__
    VALUE(_m_from_int(n[0])) VALUE(_m_from_int64(n[0])) VALUE(_mm_cvtsi64x_si64(n[0])) VALUE(_mm_set_pi64x(n[0]))
    VALUE(_m_to_int(m[0])) VALUE(_m_to_int64(m[0])) VALUE(_mm_cvtsi64_si64x(m[0])) VALUE(_mm_packs_pi16(m[0], m[1]))
    VALUE(_m_packsswb(m[0], m[1])) VALUE(_mm_packs_pi32(m[0], m[1])) VALUE(_m_packssdw(m[0], m[1]))
    VALUE(_mm_packs_pu16(m[0], m[1])) VALUE(_m_packuswb(m[0], m[1])) VALUE(_mm_unpackhi_pi8(m[0], m[1]))
    VALUE(_m_punpckhbw(m[0], m[1])) VALUE(_mm_unpackhi_pi16(m[0], m[1])) VALUE(_m_punpckhwd(m[0], m[1]))
    VALUE(_mm_unpackhi_pi32(m[0], m[1])) VALUE(_m_punpckhdq(m[0], m[1])) VALUE(_mm_unpacklo_pi8(m[0], m[1]))
    VALUE(_m_punpcklbw(m[0], m[1])) VALUE(_mm_unpacklo_pi16(m[0], m[1])) VALUE(_m_punpcklwd(m[0], m[1]))
    VALUE(_mm_unpacklo_pi32(m[0], m[1])) VALUE(_m_punpckldq(m[0], m[1])) VALUE(_mm_add_pi8(m[0], m[1]))
    VALUE(_m_paddb(m[0], m[1])) VALUE(_mm_add_pi16(m[0], m[1])) VALUE(_m_paddw(m[0], m[1]))
    VALUE(_mm_add_pi32(m[0], m[1])) VALUE(_m_paddd(m[0], m[1])) VALUE(_mm_add_si64(m[0], m[1]))
    VALUE(_mm_adds_pi8(m[0], m[1])) VALUE(_m_paddsb(m[0], m[1])) VALUE(_mm_adds_pi16(m[0], m[1]))
    VALUE(_m_paddsw(m[0], m[1])) VALUE(_mm_adds_pu8(m[0], m[1])) VALUE(_m_paddusb(m[0], m[1]))
    VALUE(_mm_adds_pu16(m[0], m[1])) VALUE(_m_paddusw(m[0], m[1])) VALUE(_mm_sub_pi8(m[0], m[1]))
    VALUE(_m_psubb(m[0], m[1])) VALUE(_mm_sub_pi16(m[0], m[1])) VALUE(_m_psubw(m[0], m[1]))
    VALUE(_mm_sub_pi32(m[0], m[1])) VALUE(_m_psubd(m[0], m[1])) VALUE(_mm_sub_si64(m[0], m[1]))
    VALUE(_mm_subs_pi8(m[0], m[1])) VALUE(_m_psubsb(m[0], m[1])) VALUE(_mm_subs_pi16(m[0], m[1]))
    VALUE(_m_psubsw(m[0], m[1])) VALUE(_mm_subs_pu8(m[0], m[1])) VALUE(_m_psubusb(m[0], m[1]))
    VALUE(_mm_subs_pu16(m[0], m[1])) VALUE(_m_psubusw(m[0], m[1])) VALUE(_mm_madd_pi16(m[0], m[1]))
    VALUE(_m_pmaddwd(m[0], m[1])) VALUE(_mm_mulhi_pi16(m[0], m[1])) VALUE(_m_pmulhw(m[0], m[1]))
    VALUE(_mm_mullo_pi16(m[0], m[1])) VALUE(_m_pmullw(m[0], m[1])) VALUE(_mm_sll_pi16(m[0], m[1]))
    VALUE(_m_psllw(m[0], m[1])) VALUE(_mm_slli_pi16(m[0], count)) VALUE(_m_psllwi(m[0], count))
    VALUE(_mm_sll_pi32(m[0], m[1])) VALUE(_m_pslld(m[0], m[1])) VALUE(_mm_slli_pi32(m[0], count))
    VALUE(_m_pslldi(m[0], count)) VALUE(_mm_sll_si64(m[0], m[1])) VALUE(_m_psllq(m[0], m[1]))
    VALUE(_mm_slli_si64(m[0], count)) VALUE(_m_psllqi(m[0], count)) VALUE(_mm_sra_pi16(m[0], m[1]))
    VALUE(_m_psraw(m[0], m[1])) VALUE(_mm_srai_pi16(m[0], count)) VALUE(_m_psrawi(m[0], count))
    VALUE(_mm_sra_pi32(m[0], m[1])) VALUE(_m_psrad(m[0], m[1])) VALUE(_mm_srai_pi32(m[0], count))
    VALUE(_m_psradi(m[0], count)) VALUE(_mm_srl_pi16(m[0], m[1])) VALUE(_m_psrlw(m[0], m[1]))
    VALUE(_mm_srli_pi16(m[0], count)) VALUE(_m_psrlwi(m[0], count)) VALUE(_mm_srl_pi32(m[0], m[1]))
    VALUE(_m_psrld(m[0], m[1])) VALUE(_mm_srli_pi32(m[0], count)) VALUE(_m_psrldi(m[0], count))
    VALUE(_mm_srl_si64(m[0], m[1])) VALUE(_m_psrlq(m[0], m[1])) VALUE(_mm_srli_si64(m[0], count))
    VALUE(_m_psrlqi(m[0], count)) VALUE(_mm_and_si64(m[0], m[1])) VALUE(_m_pand(m[0], m[1]))
    VALUE(_mm_andnot_si64(m[0], m[1])) VALUE(_m_pandn(m[0], m[1])) VALUE(_mm_or_si64(m[0], m[1]))
    VALUE(_m_por(m[0], m[1])) VALUE(_mm_xor_si64(m[0], m[1])) VALUE(_m_pxor(m[0], m[1]))
    VALUE(_mm_cmpeq_pi8(m[0], m[1])) VALUE(_m_pcmpeqb(m[0], m[1])) VALUE(_mm_cmpgt_pi8(m[0], m[1]))
    VALUE(_m_pcmpgtb(m[0], m[1])) VALUE(_mm_cmpeq_pi16(m[0], m[1])) VALUE(_m_pcmpeqw(m[0], m[1]))
    VALUE(_mm_cmpgt_pi16(m[0], m[1])) VALUE(_m_pcmpgtw(m[0], m[1])) VALUE(_mm_cmpeq_pi32(m[0], m[1]))
    VALUE(_m_pcmpeqd(m[0], m[1])) VALUE(_mm_cmpgt_pi32(m[0], m[1])) VALUE(_m_pcmpgtd(m[0], m[1]))
    VALUE(_mm_set_pi16(n[0], n[1], n[2], n[3])) VALUE(_mm_set_pi8(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]))
    VALUE(_mm_setr_pi32(n[0], n[1])) VALUE(_mm_setr_pi16(n[0], n[1], n[2], n[3]))
    VALUE(_mm_setr_pi8(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7])) VALUE(_mm_set1_pi32(n[0]))
    VALUE(_mm_set1_pi16(n[0])) VALUE(_mm_set1_pi8(n[0])) VALUE(_mm_cvtps_pi32(f[0])) VALUE(_mm_cvt_ps2pi(f[0]))
    VALUE(_mm_cvttps_pi32(f[0])) VALUE(_mm_cvtt_ps2pi(f[0])) VALUE(_mm_cvtpi32_ps(f[0], m[1]))
    VALUE(_mm_cvt_pi2ps(f[0], m[1])) VALUE(_mm_cvtpi16_ps(m[0])) VALUE(_mm_cvtpu16_ps(m[0])) VALUE(_mm_cvtpi8_ps(m[0]))
    VALUE(_mm_cvtpu8_ps(m[0])) VALUE(_mm_cvtpi32x2_ps(m[0], m[1])) VALUE(_mm_cvtps_pi16(f[0]))
    VALUE(_mm_cvtps_pi8(f[0])) VALUE(_mm_extract_pi16(m[0], 3)) VALUE(_m_pextrw(m[0], 3))
    VALUE(_mm_insert_pi16(m[0], 3, 3)) VALUE(_m_pinsrw(m[0], 3, 3)) VALUE(_mm_max_pi16(m[0], m[1]))
    VALUE(_m_pmaxsw(m[0], m[1])) VALUE(_mm_max_pu8(m[0], m[1])) VALUE(_m_pmaxub(m[0], m[1]))
    VALUE(_mm_min_pi16(m[0], m[1])) VALUE(_m_pminsw(m[0], m[1])) VALUE(_mm_min_pu8(m[0], m[1]))
    VALUE(_m_pminub(m[0], m[1])) VALUE(_mm_movemask_pi8(m[0])) VALUE(_m_pmovmskb(m[0]))
    VALUE(_mm_mulhi_pu16(m[0], m[1])) VALUE(_m_pmulhuw(m[0], m[1])) VALUE(_mm_shuffle_pi16(m[0], 0x9c))
    VALUE(_m_pshufw(m[0], 0x9c)) EFFECT(_mm_maskmove_si64(m[0], m[1], memory)) EFFECT(_m_maskmovq(m[0], m[1], memory))
    VALUE(_mm_avg_pu8(m[0], m[1])) VALUE(_m_pavgb(m[0], m[1])) VALUE(_mm_avg_pu16(m[0], m[1]))
    VALUE(_m_pavgw(m[0], m[1])) VALUE(_mm_sad_pu8(m[0], m[1])) VALUE(_m_psadbw(m[0], m[1]))
    EFFECT(_mm_stream_pi(memory, m[1])) VALUE(_mm_cvtpd_pi32(d[0])) VALUE(_mm_cvttpd_pi32(d[0]))
    VALUE(_mm_cvtpi32_pd(m[0])) VALUE(_mm_mul_su32(m[0], m[1])) VALUE(_mm_hadd_pi16(m[0], m[1]))
    VALUE(_mm_hadd_pi32(m[0], m[1])) VALUE(_mm_hadds_pi16(m[0], m[1])) VALUE(_mm_hsub_pi16(m[0], m[1]))
    VALUE(_mm_hsub_pi32(m[0], m[1])) VALUE(_mm_hsubs_pi16(m[0], m[1])) VALUE(_mm_maddubs_pi16(m[0], m[1]))
    VALUE(_mm_mulhrs_pi16(m[0], m[1])) VALUE(_mm_shuffle_pi8(m[0], m[1])) VALUE(_mm_sign_pi8(m[0], m[1]))
    VALUE(_mm_sign_pi16(m[0], m[1])) VALUE(_mm_sign_pi32(m[0], m[1])) VALUE(_mm_alignr_pi8(m[0], m[1], 11))
    VALUE(_mm_abs_pi8(m[0])) VALUE(_mm_abs_pi16(m[0])) VALUE(_mm_abs_pi32(m[0]))
#endif
}

__attribute__((target("avx2,f16c,bmi,lzcnt"))) static void halves_and_bits(void) {
    __m256 F = _mm256_set_m128(f[0], f[1]);
    VALUE(_mm_cvtph_ps(i[0])) VALUE(_mm256_cvtph_ps(i[0])) VALUE(_cvtsh_ss(n[0] & 0x83ff)) VALUE(_cvtss_sh(x[0], 0))
    VALUE(_mm_cvtps_ph(f[0], _MM_FROUND_TO_ZERO)) VALUE(_mm256_cvtps_ph(F, _MM_FROUND_CUR_DIRECTION))
    VALUE(__tzcnt_u16(n[0] << count)) VALUE(__lzcnt16((unsigned short)n[0] >> count % 17)) VALUE(__lzcnt32(count))
    VALUE(__tzcnt_u32(count)) VALUE(__andn_u32(n[0], n[1])) VALUE(__blsi_u32(n[0])) VALUE(__blsr_u32(n[0]))
    VALUE(__blsmsk_u32(n[0])) VALUE(__bextr_u32(n[0], n[1] & 0x1f1f)) VALUE_64(__bextr_u64(n[0], n[1] & 0x3f3f))
    VALUE(__bsfd(n[0] | 256)) VALUE(__bsrd(count | 1)) VALUE(__bswapd(n[0])) VALUE(__popcntd(n[0]))
    VALUE_64(__bsfq(n[0])) VALUE_64(__bsrq(n[0])) VALUE_64(__bswapq(n[0])) VALUE_64(__popcntq(n[0]))
    VALUE(__rolb(n[0], count)) VALUE(__rorb(n[0], count)) VALUE(_rotwl(n[0], count)) VALUE(_rotwr(n[0], count))
    VALUE(_lrotl(n[0], count)) VALUE(_lrotr(n[0], count)) VALUE(__crc32b(n[0], n[1])) VALUE(__crc32w(n[0], n[1]))
    VALUE(__crc32d(n[0], n[1])) VALUE_64(__crc32q(n[0], n[1]))
}

__attribute__((target("avx2,vaes,vpclmulqdq,gfni"))) static void wide_fields(void) {
    __m256i A = _mm256_set_m128i(i[0], i[1]), B = _mm256_set_m128i(i[2], space[0]);
    VALUE(_mm256_aesenc_epi128(A, B)) VALUE(_mm256_aesenclast_epi128(A, B)) VALUE(_mm256_aesdec_epi128(A, B))
    VALUE(_mm256_aesdeclast_epi128(A, B)) VALUE(_mm256_clmulepi64_epi128(A, B, 0x10)) VALUE(_mm256_gf2p8mul_epi8(A, B))
    VALUE(_mm256_gf2p8affine_epi64_epi8(A, B, 0x63)) VALUE(_mm256_gf2p8affineinv_epi64_epi8(A, B, 0xa5))
}

__attribute__((target("gfni"))) static void fields(void) {
    VALUE(_mm_gf2p8mul_epi8(i[0], i[1])) VALUE(_mm_gf2p8affine_epi64_epi8(i[0], i[1], 0x63))
    VALUE(_mm_gf2p8affineinv_epi64_epi8(i[0], i[1], 0xa5))
}

__attribute__((target("sha"))) static void hashes(void) {
    VALUE(_mm_sha1msg1_epu32(i[0], i[1])) VALUE(_mm_sha1msg2_epu32(i[0], i[1])) VALUE(_mm_sha1nexte_epu32(i[0], i[1]))
    VALUE(_mm_sha256msg1_epu32(i[0], i[1])) VALUE(_mm_sha256msg2_epu32(i[0], i[1]))
    VALUE(_mm_sha256rnds2_epu32(i[0], i[1], i[2])) VALUE(_mm_sha1rnds4_epu32(i[0], i[1], 2))
}

static void constants(void) {
    VALUE(_mm_set_epi8(1, -2, 3, 4, 5, 6, 7, -8, 9, 10, 11, 12, 13, 14, 15, -16)) VALUE(_mm_set1_epi8(-3))
    VALUE(_mm_set_epi16(1, -2, 3, 4, -5, 6, 7, -8)) VALUE(_mm_set1_epi16(-3)) VALUE(_mm_set_epi32(1, -2, 3, -4))
    VALUE(_mm_set_ps(1, -2, 3, -4)) VALUE(_mm_set1_ps(0.5f)) VALUE(_mm_set_pd(1, -2)) VALUE(_mm_set_epi64x(-1, 2))
    VALUE(_mm_slli_epi16(i[0], 3)) VALUE(_mm_srai_epi32(i[0], 300)) VALUE(_mm_srli_epi64(i[0], 33))
}

static void builtins(void) {
    typedef char bytes __attribute__((vector_size(8)));
    VALUE(__builtin_shuffle(f[0], (__v4si)i[0])) VALUE(__builtin_shuffle((__v8hi)i[0], (__v8hi)i[1], (__v8hi)i[2]))
    VALUE(__builtin_shufflevector(f[0], f[1], 7, 0)) VALUE(__builtin_convertvector(i[0], __v2df))
    VALUE_64(__builtin_ia32_pmovmskb(__builtin_ia32_pcmpeqb((bytes)m[0], (bytes)m[1])))
    VALUE(__builtin_ia32_pmovmskb128(__builtin_ia32_pcmpeqb128((__v16qi)i[0], (__v16qi)i[1])))
    VALUE_64(__builtin_ia32_por(m[0], m[1])) VALUE(__builtin_ia32_paddsw128((__v8hi)i[0], (__v8hi)i[1]))
    VALUE(__builtin_popcountll(n[0])) VALUE(__builtin_popcount(n[0])) VALUE(_rotl(n[0], count))
    __asm__("%vpaddb %1, %d0" : "+x"(i[0]) : "x"(i[1]));
    VALUE(i[0])
    __builtin_cpu_init();
    VALUE(!__builtin_cpu_supports("cmov")) VALUE(!__builtin_cpu_supports("popcnt"))
    VALUE(!__builtin_cpu_supports("ssse3")) VALUE(!__builtin_cpu_supports("sse4.2"))
    VALUE(!__builtin_cpu_supports("avx")) VALUE(!__builtin_cpu_supports("avx2")) VALUE(!__builtin_cpu_supports("sse4a"))
    VALUE(!__builtin_cpu_supports("xop")) VALUE(!__builtin_cpu_supports("fma")) VALUE(!__builtin_cpu_supports("bmi2"))
    VALUE(!__builtin_cpu_supports("aes")) VALUE(!__builtin_cpu_supports("avx512f"))
    VALUE(!__builtin_cpu_supports("avx512er")) VALUE(!__builtin_cpu_supports("avx512vbmi2"))
    VALUE(!__builtin_cpu_is("intel")) VALUE(!__builtin_cpu_is("amd")) VALUE(__get_cpuid_max(0, 0))
}

static unsigned long long random_bits(void) {
    static unsigned long long state = 1;
    state ^= state << 13, state ^= state >> 7;
    return state ^= state << 17;
}

/* Every other round has few distinct values, so that some are equal. */
static void choose_operands(int round) {
    int is_coarse = round % 2;
    has_nans = round % 5 == 0, count = round % 35;
    for (int k = 0; k < 12; k++) f[k / 4][k % 4] = (int)random_bits() % (is_coarse ? 3 : 9999) / 4.0f;
    for (int k = 0; k < 6; k++) d[k / 2][k % 2] = (int)random_bits() % (is_coarse ? 3 : 9999) / 4.0;
    for (int k = 0; k < 6; k++) i[k / 2][k % 2] = random_bits() & (is_coarse ? round % 3 ? 0x8101010101010101 : 7 : -1);
    for (int k = 0; k < 16; k++) n[k] = random_bits(), x[k % 4] = n[k] % 999 / 8.0;
    for (int k = 0; k < 16; k++) space[k / 2][k % 2] = random_bits();
    memcpy(m, i, sizeof m);
    if (has_nans) f[1][0] = d[1][0] = __builtin_nan("");
}

int main(void) {
    int features[4];
    __cpuidex(features, 7, 0);
    for (int round = 0; round < 200; round++) {
        choose_operands(round);
        next = 0;
        functions(), macros(), constants(), builtins(), short_vectors();
        if (__builtin_cpu_supports("avx2")) wide(), halves_and_bits();
        if (features[1] & bit_SHA) hashes();
        if (features[2] & bit_GFNI) fields();
        if (!(~features[2] & (bit_GFNI | bit_VAES | bit_VPCLMULQDQ))) wide_fields();
    }
    for (int k = 0; k < next; k++) printf("%s %08x\n", results[k].text, results[k].digest);
    void *block = _mm_malloc(1, 256);
    printf("%d\n", (int)((size_t)block % 256));
    _mm_free(block);
}
