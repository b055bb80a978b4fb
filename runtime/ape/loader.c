/* Starts a portable executable on Linux, which cannot do that by itself: `loader PROGRAM ARGUMENT...`.
 * It maps the segments for its own architecture, and leaves the stack as the kernel would have for PROGRAM. */

#define _GNU_SOURCE
#include "os/linux/calls.h"
#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#ifdef __x86_64__
enum { MACHINE = EM_X86_64 };
__asm__(".section .text.__ape_loader_start, \"ax\"; .globl __ape_loader_start; __ape_loader_start:"
        "mov %rsp, %rdi; call __ape_load");
#define ENTER(entry, stack) __asm__ volatile("mov %1, %%rsp; jmp *%0" : : "r"(entry), "r"(stack), "d"(0L) : "memory")
#else
enum { MACHINE = EM_AARCH64 };
__asm__(".section .text.__ape_loader_start, \"ax\"; .globl __ape_loader_start; __ape_loader_start:"
        "mov x0, sp; bl __ape_load");
#define ENTER(entry, stack) \
    __asm__ volatile("mov sp, %1; mov x0, #0; br %0" : : "r"(entry), "r"(stack) : "x0", "memory")
#endif

/* The specification puts the ELF headers within this many bytes. */
enum { SCRIPT_LIMIT = 8192, MOST_SEGMENTS = 32 };

static void complain(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    linux_call(write, 2, text, length);
}

static _Noreturn void give_up(const char *path, const char *reason) {
    complain(path);
    complain(reason);
    for (;;)
        linux_call(exit_group, 126);
}

/* Decodes the statement at `text` if it is a printf of an ELF header, which has only octal escapes. */
static bool decode_header(const char *text, Elf64_Ehdr *header) {
    for (const char *start = "printf '"; *start; start++)
        if (*text++ != *start)
            return false;
    for (unsigned char *byte = (unsigned char *)header; byte < (unsigned char *)(header + 1); byte++) {
        if (!*text)
            return false;
        *byte = *text++;
        if (*byte != '\\')
            continue;
        *byte = 0;
        for (int count = 0; count < 3 && *text >= '0' && *text <= '7'; count++)
            *byte = *byte << 3 | (*text++ - '0');
    }
    return header->e_ident[0] == 0x7f && header->e_machine == MACHINE && header->e_phnum <= MOST_SEGMENTS;
}

static bool map_segment(int fd, const Elf64_Phdr *segment, size_t page) {
    int flags = MAP_PRIVATE | MAP_FIXED;
    int access = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    size_t start = segment->p_vaddr & -page;
    size_t offset = segment->p_offset - (segment->p_vaddr - start);
    size_t stored_end = segment->p_vaddr + segment->p_filesz;
    size_t end = segment->p_vaddr + segment->p_memsz;
    if (offset + (stored_end - start) > (size_t)linux_call(lseek, fd, 0, SEEK_END))
        return false;
    if (stored_end > start && linux_call(mmap, start, stored_end - start, access, flags, fd, offset) < 0)
        return false;
    if (end == stored_end)
        return true;
    for (; stored_end % page != 0; stored_end++)
        *(char *)stored_end = 0;
    return end <= stored_end
           || linux_call(mmap, stored_end, end - stored_end, access, flags | MAP_ANONYMOUS, -1, 0) >= 0;
}

static long *find_auxiliary(long *entry, long key) {
    while (*entry != key)
        entry += 2;
    return entry + 1;
}

/* Drops the loader's own name from the arguments. Returns the auxiliary vector. */
static long *shift_arguments(long *stack) {
    long *word = stack + 1;
    --*stack;
    /* The arguments and the environment each end in a null pointer. */
    for (int lists = 2; lists > 0; word++) {
        word[0] = word[1];
        if (word[0] == 0)
            lists--;
    }
    long *auxiliary = word;
    do {
        word[0] = word[1];
        word[1] = word[2];
        word += 2;
    } while (word[-2] != AT_NULL);
    return auxiliary;
}

_Noreturn void __ape_load(long *stack) {
    if (*stack < 2)
        give_up("usage", ": LOADER PROGRAM [ARGUMENT]...\n");
    long *auxiliary = shift_arguments(stack);
    const char *path = (const char *)stack[1];
    const char *name = path;
    char script[SCRIPT_LIMIT + 1];
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];

    int fd = linux_call(openat, AT_FDCWD, path, O_RDONLY);
    long size = linux_call(read, fd, script, SCRIPT_LIMIT);
    if (size < 0)
        give_up(path, ": cannot read this program\n");
    script[size] = 0;
    for (const char *text = script; !decode_header(text, &header); text++)
        if (text == script + size)
            give_up(path, ": this program has no code for this processor\n");

    size = header.e_phnum * sizeof *segments;
    bool is_whole = linux_call(pread64, fd, segments, size, header.e_phoff) == size;
    for (const Elf64_Phdr *segment = segments; is_whole && segment < segments + header.e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        is_whole = map_segment(fd, segment, *find_auxiliary(auxiliary, AT_PAGESZ));
        if (header.e_phoff - segment->p_offset < segment->p_filesz)
            *find_auxiliary(auxiliary, AT_PHDR) = segment->p_vaddr + header.e_phoff - segment->p_offset;
    }
    if (!is_whole)
        give_up(path, ": cannot map this program; is the file whole?\n");
    linux_call(close, fd);

    *find_auxiliary(auxiliary, AT_PHNUM) = header.e_phnum;
    *find_auxiliary(auxiliary, AT_ENTRY) = header.e_entry;
    *find_auxiliary(auxiliary, AT_EXECFN) = (long)path;
    for (const char *letter = path; *letter; letter++)
        name = *letter == '/' ? letter + 1 : name;
    linux_call(prctl, PR_SET_NAME, name);
    ENTER(header.e_entry, stack);
    __builtin_unreachable();
}
