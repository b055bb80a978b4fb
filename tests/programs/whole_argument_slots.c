// targets: x86_64
// peer: none, since gcc writes only half of a slot that it uses a second time
// An `int` argument fills its whole slot on the stack. gcc mostly pushes it, and code in assembly reads the upper half.

unsigned long seventh();
__asm__(".text; seventh: mov 8(%rsp), %rax; ret");

__attribute__((noinline)) static int pass(volatile int *number) {
    seventh(0, 0, 0, 0, 0, 0, 0x7eadbeefdeadbeef);
    if (seventh(0, 0, 0, 0, 0, 0, *number + 1) != 6)
        return 1;
    seventh(0, 0, 0, 0, 0, 0, 0x7eadbeefdeadbeef);
    return seventh(0, 0, 0, 0, 0, 0, 7) != 7;
}

int main(void) {
    int number = 5;
    return pass(&number);
}
