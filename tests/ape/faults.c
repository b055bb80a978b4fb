/* Handlers that return from a fault, after which the program must go on with all its registers. */

#include "../libc/show.h"
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { PAGE = 4096 };
static char *page;
static volatile sig_atomic_t ticks;

static void handle(int number, void (*handler)(int, siginfo_t *, void *)) {
    sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, NULL);
}

static void spoil_vectors(void) {
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroall" : : : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7");
}

static void unlock(int number, siginfo_t *details, void *context) {
    SHOW(details->si_code == SEGV_ACCERR);
    SHOW((char *)details->si_addr - page);
    mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    spoil_vectors();
}

/* Both faulting instructions have two bytes. */
static void skip(int number, siginfo_t *details, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    SHOW(details->si_code);
    SHOW((greg_t)details->si_addr == registers[REG_RIP]);
    registers[REG_RIP] += 2;
    registers[REG_RAX] = number + registers[REG_RCX];
}

static void tick(int number, siginfo_t *details, void *context) {
    ticks++;
    spoil_vectors();
}

static void protected_pages(void) {
    page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, unlock);
    long double wide = 1.5;
    bool carry;
    __asm__ volatile("stc; movb $0xc3, 7(%2); setc %0" : "=r"(carry), "+t"(wide) : "r"(page) : "memory");
    SHOW(carry);
    SHOW(wide * 2);

    /* The byte is now a `ret`. */
    mprotect(page, PAGE, PROT_READ);
    ((void (*)(void))(page + 7))();
}

static void wide_vectors(void) {
    char before[32] = "every one of the 32 bytes stays", after[32] = "";
    if (!__builtin_cpu_supports("avx"))
        return;
    mprotect(page, PAGE, PROT_READ);
    __asm__ volatile("vmovdqu (%0), %%ymm1; vmovdqu %%ymm1, (%1)" : : "r"(before), "r"(page) : "xmm1", "memory");
    SHOW_TEXT(page);

    handle(SIGALRM, tick);
    ticks = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    __asm__ volatile("vmovdqu (%0), %%ymm1; 1: cmpl $3, (%2); jl 1b; vmovdqu %%ymm1, (%1)"
                     :
                     : "r"(before), "r"(after), "r"(&ticks)
                     : "xmm1", "memory");
    alarm(0);
    SHOW_TEXT(after);
}

static void skipped_instructions(void) {
    int result;
    handle(SIGILL, skip);
    handle(SIGFPE, skip);
    handle(SIGTRAP, tick);
    __asm__ volatile("ud2" : "=a"(result) : "c"(100));
    SHOW(result);
    __asm__ volatile("xor %%edx, %%edx; div %%ecx" : "+a"(result) : "c"(0) : "rdx");
    SHOW(result);
    __asm__ volatile("int3");
    SHOW(ticks);
}

int main(void) {
    skipped_instructions();
    protected_pages();
    wide_vectors();
}
