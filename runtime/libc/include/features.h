/* Decides which names the headers declare beyond ISO C's: __TC_POSIX for POSIX and BSD, and __TC_GNU for GNU. */
#pragma once

#define __TC_LIBC__ 1

/* wchar_t holds the code points of Unicode. */
#ifndef __STDC_ISO_10646__
#define __STDC_ISO_10646__ 202109L
#endif

#ifdef _GNU_SOURCE
#define __TC_GNU
#endif

#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE \
    || defined _POSIX_SOURCE || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE
#define __TC_POSIX
#endif

/* Only the optimiser can tell the sizes of objects. */
#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0 && defined __OPTIMIZE__
#define __TC_FORTIFY
#endif

#define __TC_NORETURN __attribute__((__noreturn__))
#define __TC_PURE __attribute__((__pure__))
#define __TC_CONST __attribute__((__const__))
#define __TC_PRINTF(text, first) __attribute__((__format__(__printf__, text, first)))
#define __TC_SCANF(text, first) __attribute__((__format__(__scanf__, text, first)))

/* Functions that are written in assembly take their arguments on the stack, even under -mregparm. */
#ifdef __i386__
#define __TC_ASSEMBLY __attribute__((__regparm__(0)))
#else
#define __TC_ASSEMBLY
#endif
