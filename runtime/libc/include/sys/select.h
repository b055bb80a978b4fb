/* Waiting for sets of descriptors (POSIX). */
#pragma once

#include <bits/timespec.h>

typedef __INT64_TYPE__ suseconds_t;
typedef __sigset_t sigset_t;

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

#define FD_SETSIZE 1024
#define NFDBITS (8 * __SIZEOF_LONG__)

typedef unsigned long fd_mask;

typedef struct {
    fd_mask fds_bits[FD_SETSIZE / NFDBITS];
} fd_set;

#ifdef __TC_FORTIFY
#include <bits/fortify/common.h>
#define __TC_FD_WORD(fd) __extension__({ \
    unsigned long __fd = (fd); \
    if (__fd >= FD_SETSIZE) \
        __chk_fail(); \
    __fd / NFDBITS; \
})
#else
#define __TC_FD_WORD(fd) ((fd) / NFDBITS)
#endif

#define FD_ZERO(set) ((void)__builtin_memset(set, 0, sizeof(fd_set)))
#define FD_SET(fd, set) ((void)((set)->fds_bits[__TC_FD_WORD(fd)] |= 1UL << (fd) % NFDBITS))
#define FD_CLR(fd, set) ((void)((set)->fds_bits[__TC_FD_WORD(fd)] &= ~(1UL << (fd) % NFDBITS)))
#define FD_ISSET(fd, set) ((int)((set)->fds_bits[__TC_FD_WORD(fd)] >> (fd) % NFDBITS & 1))

int select(int, fd_set *, fd_set *, fd_set *, struct timeval *);
int pselect(int, fd_set *, fd_set *, fd_set *, const struct timespec *, const sigset_t *);
