/* Thread-local storage, new threads and futexes. */

#include "os/os.h"

/* For -fstack-protector. x86 keeps a copy beside each thread pointer. */
uintptr_t __stack_chk_guard;

_Noreturn void __stack_chk_fail(void) { __panic("the stack is damaged"); }
void __stack_chk_fail_local(void);
ALIAS(__stack_chk_fail_local, __stack_chk_fail);

/* On x86, the variables end at the thread pointer, and this follows. On RISC-V they start there, and on AArch64
 * two words later. */
struct control_block {
    char *self;
    uintptr_t reserved[4];
    uintptr_t stack_guard;
};

size_t __os_tls_room(void) { return __program.tls_size + 2 * __program.tls_align + sizeof(struct control_block); }

char *__os_make_tls(char *room) {
#ifdef __riscv
    char *pointer = (char *)round_up((uintptr_t)room, __program.tls_align);
    char *variables = pointer;
#elif defined __aarch64__
    char *pointer = (char *)round_up((uintptr_t)room, __program.tls_align);
    char *variables = pointer + round_up(2 * sizeof(uintptr_t), __program.tls_align);
#else
    char *pointer = (char *)round_up((uintptr_t)room + __program.tls_size, __program.tls_align);
    char *variables = pointer - __program.tls_size;
    ((struct control_block *)pointer)->self = pointer;
    ((struct control_block *)pointer)->stack_guard = __stack_chk_guard;
#endif
    /* Not memcpy: the program's own might need these very variables. */
    for (size_t i = 0; i < __program.tls_image_size; i++)
        variables[i] = __program.tls_image[i];
    return pointer;
}

char *__os_thread_pointer(void) {
    char *pointer;
#if defined __x86_64__
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#elif defined __i386__
    __asm__("mov %%gs:0, %0" : "=r"(pointer));
#elif defined __aarch64__
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
#else
    __asm__("mv %0, tp" : "=r"(pointer));
#endif
    return pointer;
}

#ifdef __riscv
/* The linker leaves these calls in code that was compiled with -fPIC. The psABI biases their offsets. */
void *__tls_get_addr(const size_t module_and_offset[2]) { return __os_thread_pointer() + module_and_offset[1] + 0x800; }
#endif

#ifdef __i386__
/* Asks for a segment that starts at the thread pointer and spans all memory. */
struct segment {
    int index;
    char *base;
    unsigned pages;
    unsigned flags;
};

static struct segment segment_at(int index, char *base) {
    enum { IS_32_BIT = 1, COUNTS_PAGES = 0x10, IS_USABLE = 0x40 };
    return (struct segment){index, base, 0xfffff, IS_32_BIT | COUNTS_PAGES | IS_USABLE};
}

static int segment_index = -1;
#endif

void __linux_set_thread_pointer(char *pointer) {
#if defined __x86_64__
    enum { ARCH_SET_GS = 0x1001, ARCH_SET_FS };
    linux_call(arch_prctl, ARCH_SET_FS, pointer);
#ifdef THREAD_POINTER_SLOT
    linux_call(arch_prctl, ARCH_SET_GS, pointer - THREAD_POINTER_SLOT);
#endif
#elif defined __i386__
    struct segment segment = segment_at(segment_index, pointer);
    os_call(set_thread_area, &segment);
    segment_index = segment.index;
    __asm__ __volatile__("mov %w0, %%gs" : : "r"(segment_index << 3 | 3) : "memory");
#elif defined __aarch64__
    __asm__ __volatile__("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
#else
    __asm__ __volatile__("mv tp, %0" : : "r"(pointer) : "memory");
#endif
}

/* The arguments are the kernel's. The new thread calls the function on top of its stack. */
__TC_ASSEMBLY long __linux_clone(long flags, void *stack, int *parent_id, void *fourth, void *fifth);

int __os_start_thread(void (*run)(void), char *stack_top, char *thread_pointer, int *id) {
    DEFER_TO_WINDOWS(start_thread, run, stack_top, thread_pointer, id);
    enum {
        VM = 0x100, FS = 0x200, FILES = 0x400, SIGHAND = 0x800, THREAD = 0x10000, SYSVSEM = 0x40000,
        SETTLS = 0x80000, PARENT_SETTID = 0x100000, CHILD_CLEARTID = 0x200000,
        FLAGS = VM | FS | FILES | SIGHAND | THREAD | SYSVSEM | SETTLS | PARENT_SETTID | CHILD_CLEARTID,
    };
    void (**stack)(void) = (void *)(((uintptr_t)stack_top & -16) - 16);
    *stack = run;
#if defined __x86_64__
    return __linux_clone(FLAGS, stack, id, id, thread_pointer);
#elif defined __i386__
    struct segment segment = segment_at(segment_index, thread_pointer);
    return __linux_clone(FLAGS, stack, id, &segment, id);
#else
    return __linux_clone(FLAGS, stack, id, thread_pointer, id);
#endif
}

long __os_fork(void) { return os_call(clone, SIGCHLD, 0, 0, 0, 0); }

enum { WAKE = 1, LOCK_PI = 6, UNLOCK_PI = 7, WAIT_BITSET = 9, PRIVATE = 128, REALTIME = 256, ANY_BITS = -1 };

static int scope(int flags) { return flags & SLEEP_SHARED ? 0 : PRIVATE; }

/* The kernel takes a time before 1970 for a mistake. */
static bool is_long_past(const struct timespec *deadline) { return deadline && deadline->tv_sec < 0; }

int __os_sleep_while(int *word, int value, int flags, const struct timespec *deadline) {
    if (is_long_past(deadline))
        return ETIMEDOUT;
    int operation = WAIT_BITSET | scope(flags) | (flags & SLEEP_MONOTONIC ? 0 : REALTIME);
    int result = flags & SLEEP_CANCELLABLE ? os_wait(futex, word, operation, value, deadline, 0, ANY_BITS)
                                           : os_call(futex, word, operation, value, deadline, 0, ANY_BITS);
    return result == -EAGAIN ? 0 : -result;
}

void __os_wake(int *word, int count, int flags) { os_call(futex, word, WAKE | scope(flags), count); }

int __os_lock_with_priority(int *word, int flags, const struct timespec *deadline) {
    return is_long_past(deadline) ? ETIMEDOUT : -os_call(futex, word, LOCK_PI | scope(flags), 0, deadline);
}

int __os_unlock_with_priority(int *word, int flags) { return -os_call(futex, word, UNLOCK_PI | scope(flags)); }
