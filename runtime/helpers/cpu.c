/* What `__builtin_cpu_supports` and `__builtin_cpu_is` read, laid out as gcc's code expects it. */
#include "helper.h"

#ifdef X86
#include <cpuid.h>

/* The first 32 features are here, and the others in the array. */
HELPER struct { u32 vendor, type, subtype, features; } __cpu_model;
HELPER u32 __cpu_features2[3];

/* The parts of the answers of `cpuid` that tell of features. */
enum answer {
    BASIC_C, BASIC_D, SEVENTH_B, SEVENTH_C, SEVENTH_D, LATER_SEVENTH_A, SAVING_A, TRACE_B, LOCKER_B,
    EXTENDED_C, EXTENDED_D, LATER_EXTENDED_B, ANSWERS
};

/* The registers that the operating system must save for a feature to be of use, as bits of XCR0. */
enum state { ANY = 0, YMM = 0x06, ZMM = 0xe6, TILES = 0x60000 };

/* Each feature, its answer and bit, and its state. The order is that of `feature_bit` in src/target/x86.rs. */
#define FOR_EACH_FEATURE(X) \
    X(CMOV, BASIC_D, 15, ANY)                       X(MMX, BASIC_D, 23, ANY)                     \
    X(POPCNT, BASIC_C, 23, ANY)                     X(SSE, BASIC_D, 25, ANY)                     \
    X(SSE2, BASIC_D, 26, ANY)                       X(SSE3, BASIC_C, 0, ANY)                     \
    X(SSSE3, BASIC_C, 9, ANY)                       X(SSE4_1, BASIC_C, 19, ANY)                  \
    X(SSE4_2, BASIC_C, 20, ANY)                     X(AVX, BASIC_C, 28, YMM)                     \
    X(AVX2, SEVENTH_B, 5, YMM)                      X(SSE4A, EXTENDED_C, 6, ANY)                 \
    X(FMA4, EXTENDED_C, 16, YMM)                    X(XOP, EXTENDED_C, 11, YMM)                  \
    X(FMA, BASIC_C, 12, YMM)                        X(AVX512F, SEVENTH_B, 16, ZMM)               \
    X(BMI, SEVENTH_B, 3, ANY)                       X(BMI2, SEVENTH_B, 8, ANY)                   \
    X(AES, BASIC_C, 25, ANY)                        X(PCLMUL, BASIC_C, 1, ANY)                   \
    X(AVX512VL, SEVENTH_B, 31, ZMM)                 X(AVX512BW, SEVENTH_B, 30, ZMM)              \
    X(AVX512DQ, SEVENTH_B, 17, ZMM)                 X(AVX512CD, SEVENTH_B, 28, ZMM)              \
    X(AVX512ER, SEVENTH_B, 27, ZMM)                 X(AVX512PF, SEVENTH_B, 26, ZMM)              \
    X(AVX512VBMI, SEVENTH_C, 1, ZMM)                X(AVX512IFMA, SEVENTH_B, 21, ZMM)            \
    X(AVX5124VNNIW, SEVENTH_D, 2, ZMM)              X(AVX5124FMAPS, SEVENTH_D, 3, ZMM)           \
    X(AVX512VPOPCNTDQ, SEVENTH_C, 14, ZMM)          X(AVX512VBMI2, SEVENTH_C, 6, ZMM)            \
    X(GFNI, SEVENTH_C, 8, ANY)                      X(VPCLMULQDQ, SEVENTH_C, 10, YMM)            \
    X(AVX512VNNI, SEVENTH_C, 11, ZMM)               X(AVX512BITALG, SEVENTH_C, 12, ZMM)          \
    X(AVX512BF16, LATER_SEVENTH_A, 5, ZMM)          X(AVX512VP2INTERSECT, SEVENTH_D, 8, ZMM)     \
    X(3DNOW, EXTENDED_D, 31, ANY)                   X(3DNOWP, EXTENDED_D, 30, ANY)               \
    X(ADX, SEVENTH_B, 19, ANY)                      X(ABM, EXTENDED_C, 5, ANY)                   \
    X(CLDEMOTE, SEVENTH_C, 25, ANY)                 X(CLFLUSHOPT, SEVENTH_B, 23, ANY)            \
    X(CLWB, SEVENTH_B, 24, ANY)                     X(CLZERO, LATER_EXTENDED_B, 0, ANY)          \
    X(CMPXCHG16B, BASIC_C, 13, ANY)                 X(CMPXCHG8B, BASIC_D, 8, ANY)                \
    X(ENQCMD, SEVENTH_C, 29, ANY)                   X(F16C, BASIC_C, 29, YMM)                    \
    X(FSGSBASE, SEVENTH_B, 0, ANY)                  X(FXSAVE, BASIC_D, 24, ANY)                  \
    X(HLE, SEVENTH_B, 4, ANY)                       X(IBT, SEVENTH_D, 20, ANY)                   \
    X(LAHF_LM, EXTENDED_C, 0, ANY)                  X(LM, EXTENDED_D, 29, ANY)                   \
    X(LWP, EXTENDED_C, 15, ANY)                     X(LZCNT, EXTENDED_C, 5, ANY)                 \
    X(MOVBE, BASIC_C, 22, ANY)                      X(MOVDIR64B, SEVENTH_C, 28, ANY)             \
    X(MOVDIRI, SEVENTH_C, 27, ANY)                  X(MWAITX, EXTENDED_C, 29, ANY)               \
    X(OSXSAVE, BASIC_C, 27, ANY)                    X(PCONFIG, SEVENTH_D, 18, ANY)               \
    X(PKU, SEVENTH_C, 4, ANY)                       X(PREFETCHWT1, SEVENTH_C, 0, ANY)            \
    X(PRFCHW, EXTENDED_C, 8, ANY)                   X(PTWRITE, TRACE_B, 4, ANY)                  \
    X(RDPID, SEVENTH_C, 22, ANY)                    X(RDRND, BASIC_C, 30, ANY)                   \
    X(RDSEED, SEVENTH_B, 18, ANY)                   X(RTM, SEVENTH_B, 11, ANY)                   \
    X(SERIALIZE, SEVENTH_D, 14, ANY)                X(SGX, SEVENTH_B, 2, ANY)                    \
    X(SHA, SEVENTH_B, 29, ANY)                      X(SHSTK, SEVENTH_C, 7, ANY)                  \
    X(TBM, EXTENDED_C, 21, ANY)                     X(TSXLDTRK, SEVENTH_D, 16, ANY)              \
    X(VAES, SEVENTH_C, 9, YMM)                      X(WAITPKG, SEVENTH_C, 5, ANY)                \
    X(WBNOINVD, LATER_EXTENDED_B, 9, ANY)           X(XSAVE, BASIC_C, 26, ANY)                   \
    X(XSAVEC, SAVING_A, 1, ANY)                     X(XSAVEOPT, SAVING_A, 0, ANY)                \
    X(XSAVES, SAVING_A, 3, ANY)                     X(AMX_TILE, SEVENTH_D, 24, TILES)            \
    X(AMX_INT8, SEVENTH_D, 25, TILES)               X(AMX_BF16, SEVENTH_D, 22, TILES)            \
    X(UINTR, SEVENTH_D, 5, ANY)                     X(HRESET, LATER_SEVENTH_A, 22, ANY)          \
    X(KL, SEVENTH_C, 23, ANY)                       X(AESKLE, LOCKER_B, 0, ANY)                  \
    X(WIDEKL, LOCKER_B, 2, ANY)                     X(AVXVNNI, LATER_SEVENTH_A, 4, YMM)          \
    X(AVX512FP16, SEVENTH_D, 23, ZMM)

#define AS_NAME(name, answer, bit, state) HAS_##name,
#define AS_ROW(name, answer, bit, state) {answer, bit, state},

enum feature { FOR_EACH_FEATURE(AS_NAME) HAS_LEVEL_1, HAS_LEVEL_2, HAS_LEVEL_3, HAS_LEVEL_4 };

static const struct { u8 answer, bit; u32 state; } FEATURES[] = {FOR_EACH_FEATURE(AS_ROW)};

/* What each level of the x86-64 psABI needs. Each list ends in the level itself. */
static const u8 LEVELS[] = {
    HAS_LM, HAS_SSE2, HAS_LEVEL_1,
    HAS_CMPXCHG16B, HAS_LAHF_LM, HAS_POPCNT, HAS_SSE3, HAS_SSSE3, HAS_SSE4_1, HAS_SSE4_2, HAS_LEVEL_2,
    HAS_AVX, HAS_AVX2, HAS_BMI, HAS_BMI2, HAS_F16C, HAS_FMA, HAS_LZCNT, HAS_MOVBE, HAS_LEVEL_3,
    HAS_AVX512F, HAS_AVX512BW, HAS_AVX512CD, HAS_AVX512DQ, HAS_AVX512VL, HAS_LEVEL_4,
};

static u32 *word_of(enum feature feature) {
    return feature < 32 ? &__cpu_model.features : &__cpu_features2[feature / 32 - 1];
}

static void note(enum feature feature) { *word_of(feature) |= 1U << feature % 32; }

/* A question that the processor does not know leaves its answers alone. */
static void ask_processor(u32 answers[ANSWERS]) {
    u32 unused;
    u32 last_subleaf = 0;
    __get_cpuid(1, &unused, &unused, &answers[BASIC_C], &answers[BASIC_D]);
    __get_cpuid_count(7, 0, &last_subleaf, &answers[SEVENTH_B], &answers[SEVENTH_C], &answers[SEVENTH_D]);
    if (last_subleaf >= 1)
        __get_cpuid_count(7, 1, &answers[LATER_SEVENTH_A], &unused, &unused, &unused);
    __get_cpuid_count(0xd, 1, &answers[SAVING_A], &unused, &unused, &unused);
    __get_cpuid_count(0x14, 0, &unused, &answers[TRACE_B], &unused, &unused);
    __get_cpuid(0x19, &unused, &answers[LOCKER_B], &unused, &unused);
    __get_cpuid(0x80000001, &unused, &unused, &answers[EXTENDED_C], &answers[EXTENDED_D]);
    __get_cpuid(0x80000008, &unused, &answers[LATER_EXTENDED_B], &unused, &unused);
}

/* It runs before the program's constructors. A resolver of an `ifunc` runs sooner still, and calls it itself. */
HELPER __attribute__((constructor(101))) int __cpu_indicator_init(void) {
    /* Each question is slow in a virtual machine. */
    if (__cpu_model.vendor != 0)
        return 0;
    u32 answers[ANSWERS] = {0};
    u32 unused;
    u32 vendor = 0;
    u32 saved = 0;
    __get_cpuid_max(0, &vendor);
    ask_processor(answers);
    if (answers[BASIC_C] & bit_OSXSAVE) __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    for (enum feature feature = 0; feature < HAS_LEVEL_1; feature++)
        if (answers[FEATURES[feature].answer] >> FEATURES[feature].bit & 1 && !(FEATURES[feature].state & ~saved))
            note(feature);
    for (const u8 *next = LEVELS; next < LEVELS + sizeof LEVELS; next++) {
        if (*next >= HAS_LEVEL_1)
            note(*next);
        else if (!(*word_of(*next) >> *next % 32 & 1))
            break;
    }
    enum { INTEL = 1, AMD, OTHER };
    if (vendor == signature_INTEL_ebx)
        __cpu_model.vendor = INTEL;
    else
        __cpu_model.vendor = vendor == signature_AMD_ebx ? AMD : OTHER;
    return 0;
}
#endif
