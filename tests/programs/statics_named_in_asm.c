// A static that only assembly writes is no constant, and one that assembly calls keeps its parameters.
// targets: x86_64
// peer: none, since gcc needs the attribute `used` on both
static int level = 1;

static __attribute__((noinline)) int difference(int a, int b) { return a - b; }

int from_assembly(void);
__asm__("from_assembly: mov $50, %edi; mov $8, %esi; jmp difference");

int main(int count, char **words) {
    __asm__ volatile("movl $5, level(%%rip)" ::: "memory");
    if (level != 5)
        return 1;
    return difference(3, count) != 2 || from_assembly() != 42;
}
