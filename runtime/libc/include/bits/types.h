/* The types that several headers share, under reserved names. */
#pragma once

#include <features.h>
#include <stddef.h>

typedef __INT64_TYPE__ __off_t, __time_t;
typedef __PTRDIFF_TYPE__ __ssize_t;
typedef struct __stream __FILE;
typedef struct __locale *__locale_t;

typedef struct {
    unsigned __value;
    unsigned char __missing, __length;
} __mbstate_t;

/* Bit n - 1 stands for signal n. The kernel aligns a set like a `long`. */
typedef struct {
    unsigned long long __bits __attribute__((__packed__, __aligned__(__SIZEOF_LONG__)));
} __sigset_t;
