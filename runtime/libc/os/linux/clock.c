/* Reads clocks through the code that the kernel maps into every process, which spares a system call. */

#include "os/os.h"
#include <link.h>
#include <sys/auxv.h>

/* The function for 64-bit times, as vdso(7) names it. */
#if defined __aarch64__
#define CLOCK_READER "__kernel_clock_gettime"
#elif !defined __LP64__
#define CLOCK_READER "__vdso_clock_gettime64"
#else
#define CLOCK_READER "__vdso_clock_gettime"
#endif

/* The kernel's function takes its arguments on the stack. */
typedef __TC_ASSEMBLY int ClockReader(clockid_t, struct timespec *);

static __TC_ASSEMBLY int ask_kernel(clockid_t clock, struct timespec *time) {
    return os_call(clock_gettime, clock, time);
}

static void *find_in_vdso(const char *name) {
    const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
    if (!image)
        return NULL;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM)
            continue;
        const ElfW(Sym) *symbols = (const void *)(image + table->sh_offset);
        const char *names = image + sections[table->sh_link].sh_offset;
        while (segments->p_type != PT_LOAD)
            segments++;
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
                return (void *)(image + symbols[i].st_value - segments->p_vaddr);
    }
    return NULL;
}

int __os_read_clock(clockid_t clock, struct timespec *time) {
    static ClockReader *known;
    ClockReader *reader = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!reader) {
        int error = errno;
        reader = find_in_vdso(CLOCK_READER);
        if (!reader)
            reader = ask_kernel;
        __atomic_store_n(&known, reader, __ATOMIC_RELAXED);
        errno = error;
    }
    return reader(clock, time);
}
