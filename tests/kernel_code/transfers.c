// Every kind of call, jump and return, for the flags that change how those are made.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

struct pair { long first, second; };
static jmp_buf escape;
static int table[300] = {[299] = 7};
const char *volatile greeting = "hello";
extern int absent __attribute__((weak));

APART static int add(int a, int b, int c) { return a + b + c; }
APART static double halve(double x) { return x / 2.25; }
APART static struct pair swap(struct pair p) { return (struct pair){p.second, p.first}; }
APART static long long divide(long long a, long long b) { return a / b; }
int (*volatile adder)(int, int, int) = add;

APART static int pass_on(int a) { return adder(a, a + 1, a + 2); }

APART static int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--) total += va_arg(list, int);
    va_end(list);
    return total;
}

APART static int interpret(const char *code) {
    static const void *const steps[] = {&&stop, &&twice, &&more};
    volatile int kept[4] = {1, 2, 3, 4};
    int value = 1;
    goto *steps[*code++];
twice: value *= 2; goto *steps[*code++];
more: value += kept[value % 4]; goto *steps[*code++];
stop: return value + kept[0] + kept[3];
}

APART static int choose(int n) {
    switch (n) {
    case 0: return puts("zero");
    case 1: return adder(1, 2, 3);
    case 2: return sum(2, n, n);
    case 3: return table[299]++;
    case 4: return halve(9);
    case 5: return strlen(greeting);
    }
    return -1;
}

APART static int on_stack(int count) {
    char bytes[count];
    memset(bytes, 1, count);
    return bytes[count - 1] + (&absent == 0);
}

APART static void leave(int n) { longjmp(escape, n); }
APART static void *caller(void) { return __builtin_return_address(0); }

int main(void) {
    struct pair p = swap((struct pair){1, 2});
    printf("%ld %ld %lld %d %d\n", p.first, p.second, divide(1LL << 40, 3 + table[0]), pass_on(4), sum(3, 1, 2, 3));
    printf("%d %d\n", interpret("\1\2\1\2\2"), on_stack(40));
    for (int n = 0; n < 7; n++) printf("%d\n", choose(n) * (n > 0));
    if (!setjmp(escape)) leave(1);
    printf("%d\n", (unsigned long) ((char *) caller() - (char *) main) < 4000);
}
