// targets: x86_64
// Two accesses in a loop are just under 2 GiB apart, and the second is more than 2 GiB from the pointer.
#include <sys/mman.h>

#define NEAR 2000
#define FAR (NEAR + 0x7ffffff0L)

__attribute__((noinline)) void fill(volatile char *bytes, long count) {
    for (long i = 0; i < count; i++) {
        bytes[i + NEAR] = 1;
        bytes[i + FAR] = i;
    }
}

int main(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *bytes = mmap(0, FAR + 100, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (bytes == MAP_FAILED) return 2;
    fill(bytes, 100);
    return bytes[NEAR + 99] != 1 || bytes[FAR + 99] != 99;
}
