// Constraints, operand modifiers and clobbers.
int printf(const char *, ...);

int global = 40;

static void registers(int seed) {
    int a = seed, b = 2, c, d;
    __asm__("addl %2, %0" : "=r"(c) : "0"(a), "g"(b));
    __asm__("movl %1, %0; addl %2, %0" : "=&r"(d) : "r"(a), "r"(c));
    __asm__("xchgl %0, %1" : "+r"(a), "+r"(b));
    printf("%d %d %d %d\n", a, b, c, d);
    __asm__("leal 1(%%ecx,%%edx), %%ebx; movl %%esi, %%eax; subl %%edi, %%eax"
            : "=&b"(a), "=a"(b) : "c"(c), "d"(d), "S"(seed), "D"(c));
    printf("%d %d\n", a, b);
    register int pinned __asm__("edi") = seed;
    __asm__("incl %%edi" : "+r"(pinned));
    c = pinned;
    __asm__("subl %[less], %[value]" : [value] "+r,m"(c) : [less] "m,r"(global));
    printf("%d\n", c);
}

static void clobbers(void) {
    int sum = 0;
    for (int i = 0, j = 10, k = 20; i < 5; i++, j++, k++) {
        __asm__ volatile("xorl %%ebx, %%ebx; xorl %%esi, %%esi; xorl %%edi, %%edi" ::: "ebx", "esi", "edi", "cc");
        sum += i * j + k;
    }
    printf("%d\n", sum);
}

static void memory_and_constants(void) {
    int array[4] = {1, 2, 3, 4}, index = 2, out;
    char text[8] = {0}, *to = text;
    const char *from = "copied";
    unsigned long count = 6;
    __asm__("addl %1, %0" : "+m"(array[index]) : "i"(100));
    __asm__("movl %c1(%2), %0" : "=r"(out) : "i"(2 * sizeof(int)), "r"(array), "m"(array));
    __asm__("add%z0 $%n1, %0" : "+r"(out) : "n"(3));
    __asm__("shll %b1, %0" : "+r"(out) : "cI"(index));
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    printf("%d %s %lu\n", out, text, count);
}

static void parts(void) {
    unsigned short word = 0x1234;
    signed char byte;
    unsigned long long wide = 0x100000002;
    __asm__("xchgb %b0, %h0" : "+Q"(word));
    __asm__("{movb $-3, %0|mov %0, -3}" : "=q"(byte));
#ifdef __x86_64__
    __asm__("rolq $32, %q0; incl %k0" : "+r"(wide));
#else
    __asm__("xchgl %%eax, %%edx" : "+A"(wide));
#endif
    printf("%x %d %llx\n", word, byte, wide);
}

static int control(int a, int b) {
    _Bool is_less;
    int is_equal;
    __asm__("cmpl %3, %2" : "=@ccl"(is_less), "=@ccz"(is_equal) : "r"(a), "r"(b));
    __asm__("jmp .Lover%=; ud2; .Lover%=:" : :);
    __asm__ goto("testl %0, %0; js %l1; jz %l[zero]" : : "r"(a) : "cc" : negative, zero);
    return is_less + 2 * is_equal;
negative:
    return -1;
zero:
    return 100;
}

static void floats(void) {
    double root, scaled;
    long double sine = 0, cosine;
    int rounded, bits;
    __asm__("fsqrt" : "=t"(root) : "0"(6.25));
    __asm__("fscale" : "=t"(scaled) : "0"(3.0), "u"(4.0));
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(sine));
    __asm__("fistpl %0" : "=m"(rounded) : "t"(root + 1.25) : "st");
    __asm__("" : "=r"(bits) : "0"(1.0f));
#ifdef __x86_64__
    __asm__("addsd %1, %0" : "+x"(root) : "xm"(scaled));
#endif
    printf("%g %g %Lg %Lg %d %x\n", root, scaled, sine, cosine, rounded, bits);
}

static void addresses(int seed) {
    int through_register, through_memory, table[] = {seed, seed + 1};
    __asm__("movl %a1, %0" : "=r"(through_register) : "p"(&table[1]), "m"(table));
    __asm__("movl %P1, %0" : "=r"(through_memory) : "m"(table[0]));
    // gcc numbers the registers a, d, c, b.
    __asm__ volatile("movl $-1, %%eax; movl $-1, %%edx; movl $-1, %%ecx" : : : "0", "1", "2");
    printf("%d %d %d\n", through_register, through_memory, seed);
}

// A register variable reads its register until something writes it.
static void register_variables(void) {
    register unsigned long stack __asm__("sp");
    register int sum __asm__("si");
    volatile char here = 0;
    int total = 0;
    for (int turn = 0; turn < 3; turn++) {
        total += turn ? sum : 0;
        sum = turn + 5;
    }
    printf("%d %d\n", (unsigned long)&here - stack + 4096 < 8192, total);
}

int main(void) {
    addresses(7), register_variables();
    registers(5), clobbers(), memory_and_constants(), parts();
    printf("%d %d %d %d\n", control(1, 2), control(2, 2), control(-1, 0), control(0, 0));
    for (int i = 0; i < 9; i++) floats();
    return 0;
}
