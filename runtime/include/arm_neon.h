/* Advanced SIMD, as the Arm C Language Extensions define it, without half precision.

   Only the types are here. The compiler knows the functions by their names, once it has read the pragma at the end. */
#ifndef _ARM_NEON_H
#define _ARM_NEON_H

#ifndef __aarch64__
#error "these intrinsics are for AArch64"
#endif

#include <stdint.h>

typedef float float32_t;
typedef double float64_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;
typedef __uint128_t poly128_t;

/* A vector such as uint8x16_t, and its arrays, such as uint8x16x4_t. */
#define __TC_VECTOR(element, vector, bytes) \
    typedef element vector##_t __attribute__((__vector_size__(bytes))); \
    typedef struct vector##x2_t { vector##_t val[2]; } vector##x2_t; \
    typedef struct vector##x3_t { vector##_t val[3]; } vector##x3_t; \
    typedef struct vector##x4_t { vector##_t val[4]; } vector##x4_t;
#define __TC_VECTORS(element, in_short, in_full) \
    __TC_VECTOR(element##_t, element##x##in_short, 8) \
    __TC_VECTOR(element##_t, element##x##in_full, 16)

__TC_VECTORS(int8, 8, 16)
__TC_VECTORS(int16, 4, 8)
__TC_VECTORS(int32, 2, 4)
__TC_VECTORS(int64, 1, 2)
__TC_VECTORS(uint8, 8, 16)
__TC_VECTORS(uint16, 4, 8)
__TC_VECTORS(uint32, 2, 4)
__TC_VECTORS(uint64, 1, 2)
__TC_VECTORS(poly8, 8, 16)
__TC_VECTORS(poly16, 4, 8)
__TC_VECTORS(poly64, 1, 2)
__TC_VECTORS(float32, 2, 4)
__TC_VECTORS(float64, 1, 2)

#pragma GCC aarch64 "arm_neon.h"

#endif
