/* What `__builtin_cpu_supports` and `__builtin_cpu_is` read, laid out as gcc's code expects it. */
#include "helper.h"

#ifdef X86
#include <cpuid.h>

HELPER struct { u32 vendor, type, subtype, features; } __cpu_model;

enum word_of_answer { BASIC_C, BASIC_D, SEVENTH_B, SEVENTH_C, SEVENTH_D, EXTENDED_C, WORDS };

/* The registers that the operating system must save for a feature to be of use, as bits of XCR0. */
enum state { ANY = 0, YMM = 0x06, ZMM = 0xe6 };

/* In the order of the bits of `features`, which is that of CPU_FEATURES in src/target/x86.rs. */
static const struct { u8 word, state; u32 bit; } FEATURES[32] = {
    {BASIC_D, ANY, bit_CMOV},          {BASIC_D, ANY, bit_MMX},          {BASIC_C, ANY, bit_POPCNT},
    {BASIC_D, ANY, bit_SSE},           {BASIC_D, ANY, bit_SSE2},         {BASIC_C, ANY, bit_SSE3},
    {BASIC_C, ANY, bit_SSSE3},         {BASIC_C, ANY, bit_SSE4_1},       {BASIC_C, ANY, bit_SSE4_2},
    {BASIC_C, YMM, bit_AVX},           {SEVENTH_B, YMM, bit_AVX2},       {EXTENDED_C, ANY, bit_SSE4a},
    {EXTENDED_C, YMM, bit_FMA4},       {EXTENDED_C, YMM, bit_XOP},       {BASIC_C, YMM, bit_FMA},
    {SEVENTH_B, ZMM, bit_AVX512F},     {SEVENTH_B, ANY, bit_BMI},        {SEVENTH_B, ANY, bit_BMI2},
    {BASIC_C, ANY, bit_AES},           {BASIC_C, ANY, bit_PCLMUL},       {SEVENTH_B, ZMM, bit_AVX512VL},
    {SEVENTH_B, ZMM, bit_AVX512BW},    {SEVENTH_B, ZMM, bit_AVX512DQ},   {SEVENTH_B, ZMM, bit_AVX512CD},
    {SEVENTH_B, ZMM, bit_AVX512ER},    {SEVENTH_B, ZMM, bit_AVX512PF},   {SEVENTH_C, ZMM, bit_AVX512VBMI},
    {SEVENTH_B, ZMM, bit_AVX512IFMA},  {SEVENTH_D, ZMM, 1 << 2},         {SEVENTH_D, ZMM, 1 << 3},
    {SEVENTH_C, ZMM, bit_AVX512VPOPCNTDQ}, {SEVENTH_C, ZMM, bit_AVX512VBMI2},
};

/* It runs before the program's constructors. A resolver of an `ifunc` runs sooner still, and calls it itself. */
HELPER __attribute__((constructor(101))) int __cpu_indicator_init(void) {
    u32 words[WORDS] = {0};
    u32 unused;
    u32 vendor;
    u32 saved = 0;
    u32 features = 0;
    __get_cpuid_max(0, &vendor);
    __get_cpuid(1, &unused, &unused, &words[BASIC_C], &words[BASIC_D]);
    __get_cpuid(7, &unused, &words[SEVENTH_B], &words[SEVENTH_C], &words[SEVENTH_D]);
    __get_cpuid(0x80000001, &unused, &unused, &words[EXTENDED_C], &unused);
    if (words[BASIC_C] & bit_OSXSAVE) __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    for (int index = 0; index < 32; index++)
        if (words[FEATURES[index].word] & FEATURES[index].bit && !(FEATURES[index].state & ~saved))
            features |= 1U << index;
    __cpu_model.features = features;
    enum { INTEL = 1, AMD, OTHER };
    if (vendor == signature_INTEL_ebx)
        __cpu_model.vendor = INTEL;
    else
        __cpu_model.vendor = vendor == signature_AMD_ebx ? AMD : OTHER;
    return 0;
}
#endif
