/* Extended asm on AArch64, and what start-up code assumes about frames. */
#include <stdio.h>

static long counter = 40, table[600] = {[599] = 7};

static long system_call(long number, long first, long second, long third) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("r1") = second;
    register long x2 __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}

static void constants(long value) {
    long sum, zero, masked, address;
    unsigned half;
    __asm__("add %0, %1, %2" : "=r"(sum) : "r"(value), "rI"(4096));
    __asm__("add %0, %1, %2" : "=r"(sum) : "0"(sum), "rI"(4097L));
    __asm__("sub %0, %1, %n2" : "=r"(sum) : "0"(sum), "J"(-7));
    __asm__("orr %0, %x1, %x2" : "=r"(zero) : "rZ"(0), "rZ"(value));
    __asm__("eor %0, %1, %2\n\teor %0, %0, %3" : "=&r"(masked) : "r"(value), "L"(0xff00L), "rL"(5L));
    __asm__("mov %w0, %1\n\tand %w0, %w0, %w2" : "=r"(half) : "M"(0x12340000), "K"(0x0ff00000));
    __asm__("adrp %0, %1\n\tadd %0, %0, :lo12:%1" : "=r"(address) : "S"(&counter));
    printf("%ld %ld %ld %x %d\n", sum, zero, masked, half, address == (long)&counter);
}

static void memory(void) {
    long old, far[600], next;
    int failed;
    __asm__("1: ldxr %0, %2\n\tadd x9, %0, 2\n\tstxr %w1, x9, %2\n\tcbnz %w1, 1b"
            : "=&r"(old), "=&r"(failed), "+Q"(counter)
            :
            : "x9");
    __asm__("ldr x16, %1\n\tstr x16, %0" : "=m"(far[0]) : "m"(table[599]) : "x16");
    __asm__("ldr %0, %a1" : "=r"(next) : "p"(&counter) : "memory");
    printf("%ld %ld %ld %ld\n", old, counter, far[0], next);
}

typedef int lanes __attribute__((vector_size(16)));

static void floats(double x, float y, long double quad) {
    double root;
    long bits;
    lanes sums = {1, 2, 3, 4};
    __asm__("fsqrt %d0, %d1" : "=w"(root) : "w"(x));
    __asm__("fmadd %s0, %s0, %s0, %s0" : "+x"(y));
    __asm__("mov %0, %1" : "=r"(bits) : "r"(x));
    __asm__("add %0.4s, %0.4s, %0.4s" : "+w"(sums));
    __asm__("mov v8.16b, %0.16b\n\tmov %0.16b, v8.16b" : "+w"(quad) : : "v8");
    printf("%g %g %lx %d %Lg\n", root, y, bits, sums[3], quad);
}

static int compare(long a, long b) {
    int is_less;
    _Bool is_same;
    __asm__("cmp %2, %3" : "=@cclt"(is_less), "=@cceq"(is_same) : "r"(a), "r"(b));
    return 2 * is_less + is_same;
}

/* Values must survive in registers that the statement does not name, and `x30` in a leaf function. */
__attribute__((noinline)) static long clobbers(long a, long b, long c) {
    long product = a * b;
    __asm__ volatile("mov x0, 0; mov x1, 0; mov x2, 0; mov x17, 0; mov x19, 0; mov x28, 0; movi d9, 0; bl 1f; 1:"
                     :
                     :
                     : "x0", "x1", "w2", "x17", "x19", "r28", "d9", "x30", "cc");
    return product + a + b + c;
}

static int is_odd(long value) {
    __asm__ goto("tbnz %0, 0, %l[odd]" : : "r"(value) : : odd);
    return 0;
odd:
    return 1;
}

/* The frame pointer points at the caller's, and the return address follows. */
__attribute__((noinline)) static int has_usual_frame(void *outer) {
    void **frame = __builtin_frame_address(0);
    puts("frame");
    return frame[0] == outer && frame[1] == __builtin_return_address(0);
}

/* Some instructions work only on the link register. */
__attribute__((noinline)) static long through_link(long value) {
    register long link __asm__("x30") = value;
    __asm__("add %0, %0, 5" : "+r"(link));
    __asm__("mov %0, x30" : "=r"(value) : "r"(link));
    return value;
}

int main(int count, char **arguments) {
    register void *sp __asm__("sp");
    void *stack;
    double kept = count * 1.5;
    system_call(64, 1, (long)"written\n", 8);
    constants(3);
    memory();
    printf("%ld\n", through_link(37));
    floats(6.25, 3, 0.1L);
    printf("%d %d %d\n", compare(1, 2), compare(2, 2), compare(3, 2));
    printf("%ld %d %d\n", clobbers(2, 3, 4), is_odd(7), is_odd(8));
    __asm__ volatile("mov %0, %1" : "=r"(stack) : "r"(sp));
    printf("%d %d %g\n", has_usual_frame(__builtin_frame_address(0)), (long)stack % 16 == 0, kept);
    return 0;
}
