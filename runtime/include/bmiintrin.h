/* BMI, BMI2, LZCNT, ADX, RDRAND and RDSEED. */
#ifndef _BMIINTRIN_H_INCLUDED
#define _BMIINTRIN_H_INCLUDED

#include <sse_forms.h>

#define __TC_BITS(type, size) \
    __TC_FOR("bmi") __TC_UNARY(type, _tzcnt_##size, tzcnt) \
    __TC_FOR("lzcnt") __TC_UNARY(type, _lzcnt_##size, lzcnt) \
    __TC_FOR("bmi") __TC_ALIAS(type, _blsi_##size, type, __a & -__a) \
    __TC_FOR("bmi") __TC_ALIAS(type, _blsr_##size, type, __a & (__a - 1)) \
    __TC_FOR("bmi") __TC_ALIAS(type, _blsmsk_##size, type, __a ^ (__a - 1)) \
    __TC_FOR("bmi") __TC_ALIAS2(type, _andn_##size, ~__a & __b) \
    __TC_FOR("bmi2") __TC_BINARY(type, _bzhi_##size, bzhi) \
    __TC_FOR("bmi2") __TC_BINARY(type, _pdep_##size, pdep) \
    __TC_FOR("bmi2") __TC_BINARY(type, _pext_##size, pext) \
    __TC_FOR("bmi") __TC_INTRINSIC type _bextr_##size(type __a, unsigned __start, unsigned __length) { \
        return __builtin_x86_bextr(__a, __TC_JOIN(8, __start, __length)); \
    } \
    __TC_CARRY(type, _addcarry_##size, add) __TC_CARRY(type, _subborrow_##size, sub) \
    __TC_FOR("adx") __TC_CARRY(type, _addcarryx_##size, add)
#define __TC_CARRY(type, name, operation) \
    __TC_INTRINSIC unsigned char name(unsigned char __carry, type __a, type __b, type *__to) { \
        int __first = __builtin_##operation##_overflow(__a, __b, &__a); \
        return __first | __builtin_##operation##_overflow(__a, __carry != 0, __to); \
    }
__TC_BITS(unsigned, u32)
__TC_FOR("bmi") __TC_ALIAS(unsigned short, _tzcnt_u16, unsigned short, _tzcnt_u32(__a | 1U << 16))
__TC_FOR("lzcnt") __TC_ALIAS(unsigned short, __lzcnt16, unsigned short, _lzcnt_u32(__a) - 16)

#define __TC_RANDOM(extension, instruction, bits, type) \
    __TC_FOR(extension) __TC_INTRINSIC int _##instruction##bits##_step(type *__to) { \
        int __has_one; \
        __asm__ __volatile__(#instruction " %0" : "=r"(*__to), "=@ccc"(__has_one)); \
        return __has_one; \
    }
__TC_RANDOM("rdrnd", rdrand, 16, unsigned short)
__TC_RANDOM("rdrnd", rdrand, 32, unsigned)
__TC_RANDOM("rdseed", rdseed, 16, unsigned short)
__TC_RANDOM("rdseed", rdseed, 32, unsigned)

#define __TC_WIDE_PRODUCT(name, type, wide) \
    __TC_FOR("bmi2") __TC_INTRINSIC type name(type __a, type __b, type *__high) { \
        __extension__ wide __product = (wide)__a * __b; \
        *__high = __product >> 8 * sizeof(type); \
        return __product; \
    }
__TC_WIDE_PRODUCT(_mulx_u32, unsigned, unsigned long long)

#ifdef __x86_64__
__TC_BITS(unsigned long long, u64)
__TC_RANDOM("rdrnd", rdrand, 64, unsigned long long)
__TC_RANDOM("rdseed", rdseed, 64, unsigned long long)
__TC_WIDE_PRODUCT(_mulx_u64, unsigned long long, unsigned __int128)
#endif

/* AMD's names. */
#define __tzcnt_u16 _tzcnt_u16
#define __tzcnt_u32 _tzcnt_u32
#define __tzcnt_u64 _tzcnt_u64
#define __andn_u32 _andn_u32
#define __andn_u64 _andn_u64
#define __blsi_u32 _blsi_u32
#define __blsi_u64 _blsi_u64
#define __blsmsk_u32 _blsmsk_u32
#define __blsmsk_u64 _blsmsk_u64
#define __blsr_u32 _blsr_u32
#define __blsr_u64 _blsr_u64
#define __lzcnt32 _lzcnt_u32
#define __lzcnt64 _lzcnt_u64
#define __bextr_u32(a, field) __builtin_x86_bextr((unsigned)(a), field)
#define __bextr_u64(a, field) __builtin_x86_bextr((unsigned long long)(a), field)

#endif
