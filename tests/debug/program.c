#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct node {
    struct node *next;
    const char *name;
    unsigned small : 3;
    int negative : 9;
    union { uint16_t half; unsigned char bytes[2]; };
} node_t;

enum colour { RED = -1, GREEN = 5, BLUE };
enum { UNUSED = 77 };

int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
static volatile double ratio = 2.5;
_Thread_local long per_thread = 99;
int (*handler)(int, ...);

__attribute__((noinline)) void stop(void) { ratio += 1; }

__attribute__((noinline)) int sum(int count, ...) {
    va_list list;
    int total = 0;
    va_start(list, count);
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

__attribute__((noinline)) long inner(node_t *node, int length, double scale, node_t copy) {
    static int calls = 40;
    _Alignas(64) char aligned[4] = "abc";
    enum colour colour = BLUE;
    bool flag = true;
    long long wide = -(1LL << 40);
    int squares[length];
    for (int i = 0; i < length; i++)
        squares[i] = i * i;
    calls += 2;
    {
        short colour = 7;
        stop(); /* inner */
        calls += colour;
    }
    return sizeof squares + squares[2] + colour + flag + wide + aligned[1] + scale + copy.half + node->small;
}

__attribute__((noinline)) int outer(int depth) {
    node_t last = {0, "last", 1, 2, {3}};
    node_t first = {&last, "first", 5, -200, {0x102}};
    int twice = depth * 2;
    if (depth > 0)
        return outer(depth - 1) + twice + depth; /* outer */
    return inner(&first, 4, 0.5, last) == 0; /* innermost */
}

int main(void) {
    handler = sum;
    per_thread += handler(2, 10, 20); /* first */
    int result = outer(2); /* main */
    return result != 9;
}
