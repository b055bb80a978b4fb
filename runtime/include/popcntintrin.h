/* POPCNT. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

static __inline__ __attribute__((__always_inline__, __target__("popcnt")))
int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }

#ifdef __x86_64__
static __inline__ __attribute__((__always_inline__, __target__("popcnt")))
long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }
#endif

#endif
