/* The numbers of Linux's system calls, for syscall(). */
#pragma once

#if defined __x86_64__
#include <bits/syscall/x86_64.h>
#elif defined __i386__
#include <bits/syscall/i386.h>
#else
#include <bits/syscall/generic.h>
#endif

/* The kernel's own spelling, for the calls that programs often make by themselves. */
#define __NR_exit SYS_exit
#define __NR_futex SYS_futex
#define __NR_getpid SYS_getpid
#define __NR_getrandom SYS_getrandom
#define __NR_gettid SYS_gettid
#define __NR_memfd_create SYS_memfd_create
#define __NR_read SYS_read
#define __NR_write SYS_write
