/* The interrupted state that a signal handler receives, as the kernel lays it out. */
#pragma once

#include <bits/types.h>

typedef __sigset_t sigset_t;
typedef long greg_t;

typedef struct {
    void *ss_sp;
    int ss_flags;
    size_t ss_size;
} stack_t;

#if defined __x86_64__
#ifdef __TC_GNU
enum {
    REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RDI, REG_RSI, REG_RBP, REG_RBX,
    REG_RDX, REG_RAX, REG_RCX, REG_RSP, REG_RIP, REG_EFL, REG_CSGSFS, REG_ERR, REG_TRAPNO, REG_OLDMASK, REG_CR2
};
#endif
typedef struct {
    greg_t gregs[23];
    void *fpregs;
    long __reserved[8];
} mcontext_t;
#elif defined __i386__
#ifdef __TC_GNU
enum {
    REG_GS, REG_FS, REG_ES, REG_DS, REG_EDI, REG_ESI, REG_EBP, REG_ESP, REG_EBX, REG_EDX, REG_ECX, REG_EAX,
    REG_TRAPNO, REG_ERR, REG_EIP, REG_CS, REG_EFL, REG_UESP, REG_SS
};
#endif
typedef struct {
    greg_t gregs[19];
    void *fpregs;
    unsigned long oldmask, cr2;
} mcontext_t;
#elif defined __aarch64__
typedef struct {
    unsigned long long fault_address, regs[31], sp, pc, pstate;
    unsigned char __reserved[4096] __attribute__((__aligned__(16)));
} mcontext_t;
#else
#ifdef __TC_GNU
enum { REG_PC, REG_RA, REG_SP, REG_TP = 4, REG_S0 = 8, REG_S1, REG_A0 };
#endif
typedef struct {
    unsigned long __gregs[32];
    unsigned long long __fpregs[66] __attribute__((__aligned__(16)));
} mcontext_t;
#endif

typedef struct ucontext_t {
    unsigned long uc_flags;
    struct ucontext_t *uc_link;
    stack_t uc_stack;
#if defined __riscv || defined __aarch64__
    sigset_t uc_sigmask;
    char __reserved[120];
    mcontext_t uc_mcontext;
#else
    mcontext_t uc_mcontext;
    sigset_t uc_sigmask;
#endif
} ucontext_t;
