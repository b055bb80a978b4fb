/* POPCNT. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

static __inline__ __attribute__((__always_inline__, __target__("popcnt")))
int _mm_popcnt_u32(unsigned __a) {
    __asm__("popcnt %0, %0" : "+r"(__a));
    return (int)__a;
}

#ifdef __x86_64__
static __inline__ __attribute__((__always_inline__, __target__("popcnt")))
long long _mm_popcnt_u64(unsigned long long __a) {
    __asm__("popcnt %q0, %q0" : "+r"(__a));
    return (long long)__a;
}
#endif

#endif
