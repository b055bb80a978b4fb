/* What Windows lacks, and Linux spells differently on each architecture. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static void opening_follows_links(void) {
    close(creat("file", 0600));
    symlink("file", "link");
    printf("%d %d", open("link", O_RDONLY) >= 0, fopen("link", "r") != NULL);
    printf(" %d\n", open("link", O_RDONLY | O_NOFOLLOW) < 0 && errno == ELOOP);
}

static unsigned offered;
static int one(void) { return 1; }
static void *resolve(unsigned long capabilities) { return offered = capabilities, one; }
int indirect(void) __attribute__((ifunc("resolve")));

/* Those for x86 ask the processor instead. */
static int resolvers_get_capabilities(void) {
#ifdef __aarch64__
    return indirect() && offered == (unsigned)getauxval(AT_HWCAP);
#else
    return indirect();
#endif
}

static void macros_read_their_arguments_once(void) {
    cpu_set_t sets[2] = {0};
    int next = 7;
    CPU_SET(next++, sets);
    CPU_SET(next++, sets);
    CPU_SET(8, sets);
    CPU_CLR(7, sets);
    CPU_SET(CPU_SETSIZE + 1, sets);
    printf("%d %d %d %d %d\n", next, CPU_ISSET(7, sets), CPU_ISSET(8, sets), CPU_COUNT(sets), CPU_COUNT(sets + 1));
    unsigned long devices[] = {makedev(next++ << 12 | 1, 0x345678), makedev(8, 1), 0}, *device = devices;
    unsigned high = major(*device++), low = minor(*device++);
    printf("%d %lx %x %x %x\n", next, *devices, high, low, minor(*devices));
}

int main(void) {
    struct statvfs system;
    opening_follows_links();
    macros_read_their_arguments_once();
    statvfs(".", &system);
    printf("%d %lx\n", resolvers_get_capabilities(), system.f_fsid);
}
