/* All of Intel's intrinsics that tc has. There are none for AVX-512. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#include <avx2intrin.h>
#include <vaesintrin.h>
#include <x86gprintrin.h>

#endif
