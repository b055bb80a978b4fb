// targets: riscv64 aarch64
// A leaf function must save its return address before an `asm` statement writes an output over it.
#include "check.h"

__attribute__((noinline)) static long five(void) {
#ifdef __riscv
    register long link __asm__("ra");
    __asm__ volatile("li %0, 5" : "=r"(link));
#else
    register long link __asm__("x30");
    __asm__ volatile("mov %0, 5" : "=r"(link));
#endif
    return link;
}

int main(void) {
    CHECK(five() == 5);
}
