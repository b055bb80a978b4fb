/* Nonlocal jumps (C17 7.13). Only sigsetjmp saves the signal mask. */
#pragma once

#include <bits/types.h>

typedef struct __jump {
#if defined __x86_64__
    long __registers[8];
#elif defined __i386__
    long __registers[6];
#elif defined __aarch64__
    long __registers[21];
#else
    long __registers[14];
    long long __float_registers[12];
#endif
    int __has_mask;
    __sigset_t __mask;
} jmp_buf[1];

__TC_ASSEMBLY __attribute__((__returns_twice__)) int setjmp(jmp_buf);
#define setjmp setjmp
__TC_NORETURN void longjmp(jmp_buf, int);

#ifdef __TC_POSIX
typedef jmp_buf sigjmp_buf;

__TC_ASSEMBLY __attribute__((__returns_twice__)) int _setjmp(jmp_buf), sigsetjmp(sigjmp_buf, int);
__TC_NORETURN void _longjmp(jmp_buf, int), siglongjmp(sigjmp_buf, int);
#endif
