/* The objects that POSIX threads and C's threads share. All zeros is the default state of each. */
#pragma once

#include <bits/types.h>

typedef struct {
    int __word, __kind, __depth, __state;
    /* Links the robust mutexes that a thread holds. */
    void *__next;
} __mutex_t;

typedef struct {
    int __sequence, __waiters, __sleep_flags;
} __condition_t;
