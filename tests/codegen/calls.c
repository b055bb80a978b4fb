// Calls without prototypes, arguments that change places, and unwinding through frames.
#ifdef __riscv
int printf(const char *, ...);
#else
int printf();
#endif
int backtrace(void **, int);

#ifdef __i386__
#define IN_REGISTERS __attribute__((regparm(3)))
#define POPPING __attribute__((stdcall))
#else
#define IN_REGISTERS
#define POPPING
#endif

IN_REGISTERS int unprototyped();
POPPING int popping();

static int six(int a, int b, int c, int d, int e, int f) { return ((((a * 7 + b) * 7 + c) * 7 + d) * 7 + e) * 7 + f; }
static int rotated(int a, int b, int c, int d, int e, int f) { return six(f, a, b, c, d, e); }
static int reversed(int a, int b, int c, int d, int e, int f) { return six(f, e, d, c, b, a); }

static int indirect(IN_REGISTERS int (*function)(int, int, int), int a, int b, int c) {
    for (int i = 0; i < 3; i++) a = function(c, a, b), b += c, c ^= a;
    return a + b + c;
}

static int depth(int more) {
    void *frames[32];
    char varying[more + 1];
    varying[more] = 0;
    return (more ? depth(more - 1) : backtrace(frames, 32)) + varying[more];
}

int main(void) {
    printf("%d %d %g\n", unprototyped(1, 2, 3), popping(4, 5) + popping(6, 7), 2.5);
    printf("%d %d %d\n", rotated(1, 2, 3, 4, 5, 6), reversed(1, 2, 3, 4, 5, 6), indirect(unprototyped, 1, 2, 3));
    printf("%d\n", depth(5) - depth(0));
    return 0;
}

IN_REGISTERS int unprototyped(int a, int b, int c) { return 100 * a + 10 * b + c; }
POPPING int popping(int a, int b) { return a - b; }
