/* Linux's side of `os_call`: how arguments travel, and where 32-bit machines need another call to get the 64-bit meaning. */
#pragma once

#include <sys/syscall.h>

/* Both read six arguments, of which the kernel ignores those that a call does not have. */
long __linux_call(long number, ...);
long __linux_wait(long number, ...);

#define linux_call(name, ...) __linux_call(AS_WORDS(SYS_##name, ##__VA_ARGS__))
#define os_call(name, ...) __linux_call(AS_WORDS(SYS_##name, ##__VA_ARGS__))
#define os_wait(name, ...) __linux_wait(AS_WORDS(SYS_##name, ##__VA_ARGS__))

#define AS_WORDS(...) EIGHTH(__VA_ARGS__, WORDS_7, WORDS_6, WORDS_5, WORDS_4, WORDS_3, WORDS_2, WORDS_1, )(__VA_ARGS__)
#define EIGHTH(a, b, c, d, e, f, g, h, ...) h
#define WORDS_1(first) (long)(first)
#define WORDS_2(first, ...) (long)(first), WORDS_1(__VA_ARGS__)
#define WORDS_3(first, ...) (long)(first), WORDS_2(__VA_ARGS__)
#define WORDS_4(first, ...) (long)(first), WORDS_3(__VA_ARGS__)
#define WORDS_5(first, ...) (long)(first), WORDS_4(__VA_ARGS__)
#define WORDS_6(first, ...) (long)(first), WORDS_5(__VA_ARGS__)
#define WORDS_7(first, ...) (long)(first), WORDS_6(__VA_ARGS__)

/* Passes an off_t. */
#ifdef __LP64__
#define OS_OFFSET(offset) (offset)
#else
#define OS_OFFSET(offset) (long)(offset), (long)((offset) >> 32)
#endif

/* The clocks of the processor time that others have used. */
static inline int os_process_clock(int process) { return ~(unsigned)process << 3 | 2; }
static inline int os_thread_clock(int thread) { return ~(unsigned)thread << 3 | 6; }

/* Without this flag, a 32-bit program cannot open files beyond 2 GiB. On AArch64, its bit means O_NOFOLLOW. */
#ifndef __LP64__
#define OS_LARGE_FILE 0100000
#else
#define OS_LARGE_FILE 0
#endif

#ifdef __i386__
#undef SYS_getuid
#define SYS_getuid SYS_getuid32
#undef SYS_geteuid
#define SYS_geteuid SYS_geteuid32
#undef SYS_getgid
#define SYS_getgid SYS_getgid32
#undef SYS_getegid
#define SYS_getegid SYS_getegid32
#undef SYS_getresuid
#define SYS_getresuid SYS_getresuid32
#undef SYS_getresgid
#define SYS_getresgid SYS_getresgid32
#undef SYS_getgroups
#define SYS_getgroups SYS_getgroups32
#undef SYS_setuid
#define SYS_setuid SYS_setuid32
#undef SYS_setgid
#define SYS_setgid SYS_setgid32
#undef SYS_setreuid
#define SYS_setreuid SYS_setreuid32
#undef SYS_setregid
#define SYS_setregid SYS_setregid32
#undef SYS_setresuid
#define SYS_setresuid SYS_setresuid32
#undef SYS_setresgid
#define SYS_setresgid SYS_setresgid32
#undef SYS_setgroups
#define SYS_setgroups SYS_setgroups32
#undef SYS_fchown
#define SYS_fchown SYS_fchown32
#endif

#ifndef __LP64__
#undef SYS_fcntl
#define SYS_fcntl SYS_fcntl64
#undef SYS_truncate
#define SYS_truncate SYS_truncate64
#undef SYS_ftruncate
#define SYS_ftruncate SYS_ftruncate64
#undef SYS_clock_gettime
#define SYS_clock_gettime SYS_clock_gettime64
#undef SYS_clock_settime
#define SYS_clock_settime SYS_clock_settime64
#undef SYS_timer_gettime
#define SYS_timer_gettime SYS_timer_gettime64
#undef SYS_timer_settime
#define SYS_timer_settime SYS_timer_settime64
#undef SYS_timerfd_gettime
#define SYS_timerfd_gettime SYS_timerfd_gettime64
#undef SYS_timerfd_settime
#define SYS_timerfd_settime SYS_timerfd_settime64
#undef SYS_sendfile
#define SYS_sendfile SYS_sendfile64
#undef SYS_clock_getres
#define SYS_clock_getres SYS_clock_getres_time64
#undef SYS_clock_nanosleep
#define SYS_clock_nanosleep SYS_clock_nanosleep_time64
#undef SYS_futex
#define SYS_futex SYS_futex_time64
#undef SYS_ppoll
#define SYS_ppoll SYS_ppoll_time64
#undef SYS_pselect6
#define SYS_pselect6 SYS_pselect6_time64
#undef SYS_rt_sigtimedwait
#define SYS_rt_sigtimedwait SYS_rt_sigtimedwait_time64
#undef SYS_semtimedop
#define SYS_semtimedop SYS_semtimedop_time64
#undef SYS_utimensat
#define SYS_utimensat SYS_utimensat_time64
#undef SYS_fadvise64
#define SYS_fadvise64 SYS_fadvise64_64
#endif
