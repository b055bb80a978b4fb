/* Extended asm on RISC-V, and what start-up code assumes about frames. */
#include <stdio.h>

static long counter = 40, table[600] = {[599] = 7};

static long system_call(long number, long first, long second, long third) {
    register long a7 __asm__("a7") = number, a0 __asm__("a0") = first, a1 __asm__("x11") = second;
    register long a2 __asm__("a2") = third;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
    return a0;
}

static void constants(long value) {
    long sum, zero, masked, address;
    __asm__("add%i2 %0, %1, %2" : "=r"(sum) : "r"(value), "rI"(-2048));
    __asm__("add%i2 %0, %1, %2" : "=r"(sum) : "0"(sum), "rI"(2048));
    __asm__("or %0, %z1, %z2" : "=r"(zero) : "rJ"(0), "rJ"(value));
    __asm__("slli %0, %1, %2\n\taddi %0, %0, %3" : "=r"(masked) : "r"(value), "K"(31), "n"(5));
    __asm__("lla %0, %1" : "=r"(address) : "S"(&counter));
    printf("%ld %ld %ld %d\n", sum, zero, masked, address == (long)&counter);
}

static void memory(void) {
    long old, far[600];
    int narrow = -1;
    __asm__("amoadd.d %0, %2, %1" : "=r"(old), "+A"(counter) : "r"(2L));
    __asm__("ld t0, %1\n\tsd t0, %0" : "=m"(far[0]) : "m"(table[599]) : "t0");
    __asm__("lwu %0, %1" : "=r"(narrow) : "m"(narrow));
    printf("%ld %ld %ld %d\n", old, counter, far[0], narrow < 0 || narrow > 0);
}

static void floats(double x, float y) {
    double root, same;
    long bits;
    __asm__("fsqrt.d %0, %1" : "=f"(root) : "f"(x));
    __asm__("fmadd.s %0, %0, %0, %0" : "+f"(y));
    __asm__("mv %0, %1" : "=r"(bits) : "r"(x));
    __asm__("fmv.d.x ft0, %1\n\tfmv.d %0, ft0" : "=f"(same) : "r"(bits) : "ft0", "fs0");
    printf("%g %g %lx %g\n", root, y, bits, same);
}

static long early(long a, long b) {
    long result;
    __asm__("li %[out], 100\n\tadd %[out], %[out], %[a]\n\tadd %[out], %[out], %[b]"
            : [out] "=&r"(result)
            : [a] "r"(a), [b] "r"(b));
    return result;
}

/* Values must survive in registers that the statement does not name, and `ra` in a leaf function. */
__attribute__((noinline)) static long clobbers(long a, long b, long c) {
    long product = a * b;
    __asm__ volatile("li a0, 0; li a1, 0; li a2, 0; li a5, 0; li t6, 0; li s1, 0; li s11, 0; jal 1f; 1:"
                     :
                     :
                     : "a0", "a1", "a2", "a5", "t6", "s1", "x27", "ra");
    return product + a + b + c;
}

static int is_odd(long value) {
    __asm__ goto("andi t0, %0, 1\n\tbnez t0, %l[odd]" : : "r"(value) : "t0" : odd);
    return 0;
odd:
    return 1;
}

/* The frame pointer is the caller's stack pointer, and the return address is just below. */
__attribute__((noinline)) static int has_usual_frame(void *stack) {
    void **frame = __builtin_frame_address(0);
    puts("frame");
    return frame == stack && frame[-1] == __builtin_return_address(0);
}

/* Some instructions work only on the link register. */
__attribute__((noinline)) static long through_link(long value) {
    register long link __asm__("ra") = value;
    __asm__("addi %0, %0, 5" : "+r"(link));
    __asm__("mv %0, ra" : "=r"(value) : "r"(link));
    return value;
}

int main(void) {
    register void *sp __asm__("sp");
    void *stack, *thread;
    system_call(64, 1, (long)"written\n", 8);
    constants(3);
    memory();
    printf("%ld\n", through_link(37));
    floats(6.25, 3);
    printf("%ld %ld %d %d\n", early(20, 3), clobbers(2, 3, 4), is_odd(7), is_odd(8));
    __asm__ volatile("mv %0, %2\n\tmv %1, tp" : "=r"(stack), "=r"(thread) : "r"(sp));
    printf("%d %d\n", has_usual_frame(stack), thread != 0);
    return 0;
}
