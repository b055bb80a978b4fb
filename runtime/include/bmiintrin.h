/* BMI, BMI2, LZCNT, ADX, RDRAND and RDSEED, for x86-64. */
#ifndef _BMIINTRIN_H_INCLUDED
#define _BMIINTRIN_H_INCLUDED

#include <sse_forms.h>

#define __TC_BITS(type, size) \
    __TC_FOR("bmi") __TC_CONVERT(type, "=r", _tzcnt_##size, type, "r", "tzcnt") \
    __TC_FOR("lzcnt") __TC_CONVERT(type, "=r", _lzcnt_##size, type, "r", "lzcnt") \
    __TC_FOR("bmi") __TC_ALIAS(type, _blsi_##size, type, __a & -__a) \
    __TC_FOR("bmi") __TC_ALIAS(type, _blsr_##size, type, __a & (__a - 1)) \
    __TC_FOR("bmi") __TC_ALIAS(type, _blsmsk_##size, type, __a ^ (__a - 1)) \
    __TC_FOR("bmi") __TC_ALIAS2(type, _andn_##size, ~__a & __b) \
    __TC_FOR("bmi2") __TC_ALIAS2(type, _bzhi_##size, __TC_MAP(type, "=r", "bzhi %2, %1, %0", "r"(__a), "r"(__b))) \
    __TC_FOR("bmi2") __TC_ALIAS2(type, _pdep_##size, __TC_MAP(type, "=r", "pdep %2, %1, %0", "r"(__a), "r"(__b))) \
    __TC_FOR("bmi2") __TC_ALIAS2(type, _pext_##size, __TC_MAP(type, "=r", "pext %2, %1, %0", "r"(__a), "r"(__b))) \
    __TC_FOR("bmi") __TC_INTRINSIC type _bextr_##size(type __a, unsigned __start, unsigned __length) { \
        return __TC_MAP(type, "=r", "bextr %2, %1, %0", "r"(__a), "r"((type)__TC_JOIN(8, __start, __length))); \
    } \
    __TC_CARRY(type, _addcarry_##size, add) __TC_CARRY(type, _subborrow_##size, sub) \
    __TC_FOR("adx") __TC_CARRY(type, _addcarryx_##size, add)
#define __TC_CARRY(type, name, operation) \
    __TC_INTRINSIC unsigned char name(unsigned char __carry, type __a, type __b, type *__to) { \
        int __first = __builtin_##operation##_overflow(__a, __b, &__a); \
        return __first | __builtin_##operation##_overflow(__a, __carry != 0, __to); \
    }
__TC_BITS(unsigned, u32)
__TC_BITS(unsigned long long, u64)

#define __TC_RANDOM(extension, instruction, bits, type) \
    __TC_FOR(extension) __TC_INTRINSIC int _##instruction##bits##_step(type *__to) { \
        int __has_one; \
        __asm__ __volatile__(#instruction " %0" : "=r"(*__to), "=@ccc"(__has_one)); \
        return __has_one; \
    }
__TC_RANDOM("rdrnd", rdrand, 16, unsigned short)
__TC_RANDOM("rdrnd", rdrand, 32, unsigned)
__TC_RANDOM("rdrnd", rdrand, 64, unsigned long long)
__TC_RANDOM("rdseed", rdseed, 16, unsigned short)
__TC_RANDOM("rdseed", rdseed, 32, unsigned)
__TC_RANDOM("rdseed", rdseed, 64, unsigned long long)

__TC_FOR("bmi2")
__TC_INTRINSIC unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned long long *__high) {
    *__high = __extension__(unsigned long long)((unsigned __int128)__a * __b >> 64);
    return __a * __b;
}

#endif
