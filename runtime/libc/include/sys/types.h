/* Data types (POSIX). */
#pragma once

#include <bits/threads.h>
#include <bits/timespec.h>

typedef __off_t off_t;
typedef __ssize_t ssize_t;
typedef __INT64_TYPE__ blkcnt_t, suseconds_t;
typedef __UINT64_TYPE__ dev_t, ino_t, fsblkcnt_t, fsfilcnt_t;
typedef unsigned mode_t, uid_t, gid_t, id_t, useconds_t;
typedef unsigned long nlink_t;
typedef int pid_t, key_t, clockid_t;
typedef long blksize_t, clock_t;
typedef void *timer_t;

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ u_int8_t;
typedef __UINT16_TYPE__ u_int16_t;
typedef __UINT32_TYPE__ u_int32_t;
typedef __UINT64_TYPE__ u_int64_t;

typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef int pthread_once_t, pthread_spinlock_t;
typedef __mutex_t pthread_mutex_t;
typedef __condition_t pthread_cond_t;

typedef struct {
    void *__stack;
    size_t __stack_size, __guard_size;
    int __is_detached, __has_own_schedule, __policy, __priority;
} pthread_attr_t;

typedef struct {
    int __type, __is_shared, __is_robust, __lends_priority;
} pthread_mutexattr_t;

typedef struct {
    int __clock, __is_shared;
} pthread_condattr_t;

typedef struct {
    int __word, __writer, __sleep_flags;
} pthread_rwlock_t;

typedef struct {
    int __is_shared;
} pthread_rwlockattr_t, pthread_barrierattr_t;

typedef struct {
    __mutex_t __mutex;
    __condition_t __changed;
    unsigned __count, __arrived, __leaving, __round;
} pthread_barrier_t;

#ifdef __TC_POSIX
typedef unsigned char u_char;
typedef unsigned short u_short, ushort;
typedef unsigned u_int, uint;
typedef unsigned long u_long, ulong;
typedef char *caddr_t;
typedef __off_t loff_t;

#include <endian.h>
#include <sys/select.h>
#endif
