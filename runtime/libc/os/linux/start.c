/* From the stack that the kernel leaves to a running first thread: argc, argv, envp and the auxiliary vector. */

#include "thread/thread.h"
#include <link.h>
#include <sys/auxv.h>

struct program __program;

static unsigned long *find_auxiliary(unsigned long key) {
    for (unsigned long *entry = __program.auxiliary; entry[0] != AT_NULL; entry += 2)
        if (entry[0] == key)
            return &entry[1];
    return NULL;
}

unsigned long getauxval(unsigned long key) {
    unsigned long *value = find_auxiliary(key);
    if (value)
        return *value;
    errno = ENOENT;
    return 0;
}

/* The program's own headers. Windows tells nothing of them. */
static struct dl_phdr_info own_headers(void) {
#ifdef __TC_APE__
    extern const ElfW(Ehdr) __ehdr_start;
    return (struct dl_phdr_info){0, "", (const void *)(&__ehdr_start + 1), __ehdr_start.e_phnum};
#else
    return (struct dl_phdr_info){0, "", (const void *)*find_auxiliary(AT_PHDR), *find_auxiliary(AT_PHNUM)};
#endif
}

int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
    struct dl_phdr_info program = own_headers();
    return visit(&program, sizeof program, data);
}

void __find_tls(void) {
    /* A linker script may leave the program's headers out of memory. This much suits the library's own variables. */
    __program.tls_size = 4096;
    __program.tls_align = 16;
    struct dl_phdr_info headers = own_headers();
    const ElfW(Phdr) *segment = headers.dlpi_phdr;
    for (size_t count = segment ? headers.dlpi_phnum : 0; count > 0; count--, segment++) {
        if (segment->p_type != PT_TLS)
            continue;
        __program.tls_image = (const char *)segment->p_vaddr;
        __program.tls_image_size = segment->p_filesz;
        __program.tls_size = round_up(segment->p_memsz, segment->p_align);
        __program.tls_align = MAX(segment->p_align, 16);
    }
}

/* The linker lists the functions that a resolver picks. i386 keeps each resolver in the slot that it is to fill. */
static void resolve_indirect_functions(void) {
#ifdef __i386__
    typedef uintptr_t Resolver(void);
    extern const Elf32_Rel __rel_iplt_start[] __attribute__((weak)), __rel_iplt_end[] __attribute__((weak));
    for (const Elf32_Rel *entry = __rel_iplt_start; entry < __rel_iplt_end; entry++)
        *(uintptr_t *)entry->r_offset = (*(Resolver **)entry->r_offset)();
#else
    /* Resolvers for AArch64 and RISC-V choose by these bits. A null pointer says that there is no more to know. */
    typedef uintptr_t Resolver(unsigned long capabilities, const void *more);
    const unsigned long *capabilities = find_auxiliary(AT_HWCAP);
    extern const ElfW(Rela) __rela_iplt_start[] __attribute__((weak)), __rela_iplt_end[] __attribute__((weak));
    for (const ElfW(Rela) *entry = __rela_iplt_start; entry < __rela_iplt_end; entry++)
        *(uintptr_t *)entry->r_offset = ((Resolver *)entry->r_addend)(capabilities ? *capabilities : 0, NULL);
#endif
}

/* Apart from its caller, which runs before thread-local variables exist. */
NOINLINE void __start_program(int argc, char **argv) {
    __self.id = os_call(set_tid_address, &__self.id);
    resolve_indirect_functions();
    __run_program(argc, argv, argv + argc + 1);
}

void __linux_set_thread_pointer(char *pointer);

_Noreturn void __linux_start(long *stack) {
    char **end = (char **)&stack[1] + stack[0] + 1;
    while (*end++) {}
    __program.auxiliary = (unsigned long *)end;
    __program.page_size = *find_auxiliary(AT_PAGESZ);
    /* A zero byte stops runaway strings. */
    __builtin_memcpy(&__stack_chk_guard, (const void *)*find_auxiliary(AT_RANDOM), sizeof __stack_chk_guard);
    __stack_chk_guard <<= 8;
    __find_tls();
    char *room = __os_allocate(__os_tls_room());
    if (!room)
        linux_call(exit_group, 127);
    __linux_set_thread_pointer(__os_make_tls(room));
    __start_program(stack[0], (char **)&stack[1]);
}
