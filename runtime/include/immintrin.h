/* All of Intel's intrinsics that tc has. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#include <avx512intrin.h>
#include <x86gprintrin.h>

#endif
