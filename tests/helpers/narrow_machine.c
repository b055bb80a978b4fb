/* Needs no C library, and prints a digest of what RISC-V's M, F and D extensions would do. */
typedef unsigned long long u64;
typedef long long s64;
typedef __SIZE_TYPE__ word;

static u64 state = 88172645463325252, digest;

static u64 next(void) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static u64 varied(void) {
    u64 bits = next();
    return bits >> next() % 64;
}

static void absorb(u64 value) { digest = (digest << 7 | digest >> 57) + value; }

void *memmove(void *, const void *, word), *memset(void *, int, word);

#define ARITHMETIC(real, bits)                                                                  \
    {                                                                                           \
        union { bits raw; real value; } a = {next()}, b = {a.raw ^ varied()};                   \
        volatile float single = a.value;                                                        \
        volatile double twice = a.value;                                                        \
        union { real value; bits raw; } results[] = {                                           \
            {a.value + b.value}, {a.value - b.value}, {a.value * b.value}, {a.value / b.value}, \
            {single}, {twice}, {(s64)i}, {(unsigned)i}, {(int)i}, {i},                          \
        };                                                                                      \
        for (int index = 0; index < 10; index++)                                                \
            absorb(results[index].raw);                                                         \
        absorb(a.value < b.value), absorb(a.value == b.value), absorb(a.value >= b.value);      \
        absorb(a.value > -2e9 && a.value < 2e9 ? (int)a.value : 0);                             \
    }

void _start(void) {
    static _Alignas(8) char bytes[64];
    for (int round = 0; round < 5000; round++) {
        u64 i = varied(), j = varied() | 1;
        absorb(i * j), absorb(i / j), absorb(i % j);
#ifdef __SIZEOF_INT128__
        absorb((unsigned __int128)i * j >> 64);
#endif
        absorb((s64)-i / (s64)j), absorb((s64)-i % (s64)j), absorb((int)i / 7), absorb((unsigned)i % (unsigned)j);
        ARITHMETIC(float, unsigned)
        ARITHMETIC(double, u64)
    }
    memset(bytes + 8, 1, 19), memset(bytes + 9, 2, 2), memmove(bytes, bytes + 8, 21), memmove(bytes + 1, bytes, 30);
    if (bytes[2] != 2 || bytes[19] != 1 || bytes[20] != 0)
        __builtin_trap();

    register word a0 __asm__("a0") = 1, a2 __asm__("a2") = sizeof digest, a7 __asm__("a7") = 64;
    register u64 *a1 __asm__("a1") = &digest;
    __asm__ __volatile__("ecall; li a0, 0; li a7, 93; ecall" : "+r"(a0), "+r"(a7) : "r"(a1), "r"(a2) : "memory");
}
