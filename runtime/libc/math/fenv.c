/* The floating-point environment: the exception flags and the rounding mode. No exception traps. */
#include <fenv.h>

#if defined __x86_64__ || defined __i386__
enum { MODES = FE_TOWARDZERO, SSE_MODE_SHIFT = 3 };

/* Replaces the bits under `mask` in SSE's register, which only x86-64 uses, and gives what it held. */
static unsigned change_sse(unsigned mask, unsigned bits) {
    unsigned old = 0;
#ifdef __x86_64__
    __asm__ __volatile__("stmxcsr %0" : "=m"(old));
    unsigned new = (old & ~mask) | bits;
    if (new != old)
        __asm__ __volatile__("ldmxcsr %0" : : "m"(new));
#endif
    return old;
}

static int x87_flags(void) {
    unsigned short status;
    __asm__ __volatile__("fnstsw %0" : "=m"(status));
    return status & FE_ALL_EXCEPT;
}

static int flags(void) { return x87_flags() | change_sse(0, 0); }

static void set_flags(int mask, int bits) {
    change_sse(mask, bits);
    if ((x87_flags() & mask) == bits)
        return;
    struct { unsigned control, status, rest[5]; } x87;
    __asm__ __volatile__("fnstenv %0" : "=m"(x87));
    x87.status = (x87.status & ~mask) | bits;
    __asm__ __volatile__("fldenv %0" : : "m"(x87));
}

static unsigned short x87_control(void) {
    unsigned short control;
    __asm__ __volatile__("fnstcw %0" : "=m"(control));
    return control;
}

int fegetround(void) { return x87_control() & MODES; }

int fesetround(int mode) {
    if (mode & ~MODES)
        return -1;
    unsigned short control = (x87_control() & ~MODES) | mode;
    __asm__ __volatile__("fldcw %0" : : "m"(control));
    change_sse(MODES << SSE_MODE_SHIFT, mode << SSE_MODE_SHIFT);
    return 0;
}
#elif defined __aarch64__
enum { MODES = FE_TOWARDZERO };

static int flags(void) {
    long bits;
    __asm__ __volatile__("mrs %0, fpsr" : "=r"(bits));
    return bits;
}

static void set_flags(int mask, int bits) {
    __asm__ __volatile__("msr fpsr, %0" : : "r"((flags() & ~mask) | (long)bits));
}

static long control(void) {
    long bits;
    __asm__ __volatile__("mrs %0, fpcr" : "=r"(bits));
    return bits;
}

int fegetround(void) { return control() & MODES; }

int fesetround(int mode) {
    if (mode & ~MODES)
        return -1;
    __asm__ __volatile__("msr fpcr, %0" : : "r"((control() & ~MODES) | mode));
    return 0;
}
#elif defined __riscv_flen
static int flags(void) {
    long bits;
    __asm__ __volatile__("frflags %0" : "=r"(bits));
    return bits;
}

static void set_flags(int mask, int bits) { __asm__ __volatile__("fsflags %0" : : "r"((flags() & ~mask) | bits)); }

int fegetround(void) {
    long mode;
    __asm__ __volatile__("frrm %0" : "=r"(mode));
    return mode;
}

int fesetround(int mode) {
    if (mode < FE_TONEAREST || mode > FE_UPWARD)
        return -1;
    __asm__ __volatile__("fsrm %0" : : "r"(mode));
    return 0;
}
#else
static int flags(void) { return 0; }
static void set_flags(int mask, int bits) {}
int fegetround(void) { return FE_TONEAREST; }
int fesetround(int mode) { return mode == FE_TONEAREST ? 0 : -1; }
#endif

const fenv_t __default_fenv = {0, FE_TONEAREST};

int fetestexcept(int which) { return flags() & which & FE_ALL_EXCEPT; }

int fegetexceptflag(fexcept_t *saved, int which) {
    *saved = fetestexcept(which);
    return 0;
}

int fesetexceptflag(const fexcept_t *saved, int which) {
    set_flags(which & FE_ALL_EXCEPT, *saved & which & FE_ALL_EXCEPT);
    return 0;
}

int feclearexcept(int which) { return fesetexceptflag(&(fexcept_t){0}, which); }
int feraiseexcept(int which) { return fesetexceptflag(&(fexcept_t){FE_ALL_EXCEPT}, which); }

int fegetenv(fenv_t *saved) {
    *saved = (fenv_t){fetestexcept(FE_ALL_EXCEPT), fegetround()};
    return 0;
}

int fesetenv(const fenv_t *saved) {
    set_flags(FE_ALL_EXCEPT, saved->__exceptions);
    return fesetround(saved->__rounding);
}

int feholdexcept(fenv_t *saved) { return fegetenv(saved) || feclearexcept(FE_ALL_EXCEPT); }

int feupdateenv(const fenv_t *saved) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return fesetenv(saved) || feraiseexcept(raised);
}
