/* All of Intel's intrinsics that tc has. There are none for AVX-512. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#include <avx2intrin.h>
#include <bmiintrin.h>
#include <wmmintrin.h>

#define __rdtsc() __builtin_ia32_rdtsc()
#define _rdtsc() __builtin_ia32_rdtsc()
#define __pause() __builtin_ia32_pause()
#define _bswap(a) ((int)__builtin_bswap32(a))
#define _bswap64(a) ((long long)__builtin_bswap64(a))
#define _popcnt32(a) __builtin_popcount(a)
#define _popcnt64(a) __builtin_popcountll(a)
#define _bit_scan_forward(a) __builtin_ctz(a)
#define _bit_scan_reverse(a) (31 - __builtin_clz(a))

static __inline__ unsigned _rotl(unsigned __a, int __count) { return __a << (__count & 31) | __a >> (-__count & 31); }
static __inline__ unsigned _rotr(unsigned __a, int __count) { return __a >> (__count & 31) | __a << (-__count & 31); }

static __inline__ unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}

static __inline__ unsigned long long _xgetbv(unsigned __register) {
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__register));
    return (unsigned long long)__high << 32 | __low;
}

#endif
