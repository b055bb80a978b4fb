/* The intrinsics on general registers of the Arm C Language Extensions: bits and checksums. */
#ifndef _ARM_ACLE_H
#define _ARM_ACLE_H

#ifndef __aarch64__
#error "these intrinsics are for AArch64"
#endif

#include <stdint.h>

#define __TC_ACLE static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))

/* `r` is the modifier that names a register of the type's size. */
#define __TC_ON_BITS(result, name, type, instruction, r) \
    __TC_ACLE result name(type __a) { \
        type __b; \
        __asm__(instruction " %" r "0, %" r "1" : "=r"(__b) : "r"(__a)); \
        return __b; \
    }
#define __TC_BITS(suffix, type, bits, r) \
    __TC_ON_BITS(unsigned, __clz##suffix, type, "clz", r) \
    __TC_ON_BITS(unsigned, __cls##suffix, type, "cls", r) \
    __TC_ON_BITS(type, __rbit##suffix, type, "rbit", r) \
    __TC_ON_BITS(type, __rev16##suffix, type, "rev16", r) \
    __TC_ACLE type __rev##suffix(type __a) { return __builtin_bswap##bits(__a); } \
    __TC_ACLE type __ror##suffix(type __a, uint32_t __n) { return __a >> __n % bits | __a << -__n % bits; }

__TC_BITS(, uint32_t, 32, "w")
__TC_BITS(l, unsigned long, 64, "x")
__TC_BITS(ll, uint64_t, 64, "x")
__TC_ACLE int16_t __revsh(int16_t __a) { return __builtin_bswap16(__a); }

/* The polynomial of zlib, and with `c` Castagnoli's. */
#define __TC_CRC(size, type, instruction) \
    __TC_ACLE uint32_t __crc32##size(uint32_t __sum, type __a) { return __builtin_aarch64_crc32##instruction(__sum, __a); } \
    __TC_ACLE uint32_t __crc32c##size(uint32_t __sum, type __a) { return __builtin_aarch64_crc32c##instruction(__sum, __a); }

__TC_CRC(b, uint8_t, b)
__TC_CRC(h, uint16_t, h)
__TC_CRC(w, uint32_t, w)
__TC_CRC(d, uint64_t, x)

#endif
