#include <limits.h>
#include <stddef.h>
#include <stdint.h>

enum color { RED, GREEN, BLUE, SPARE __attribute__((unused)) };
int must(void) __attribute__((warn_unused_result));
int old(void) __attribute__((deprecated));
void take(int value, ...);

void constants(int x) {
    take(INT_MAX + 1);                  // warning: -Woverflow
    take(x / 0);                        // warning: -Wdiv-by-zero
    take(x << 32);                      // warning: -Wshift-count-overflow
    take(x >> -1);                      // warning: -Wshift-count-negative
    take(3 << 31);                      // warning: -Wshift-overflow
    char c = 300;                       // warning: 300 does not fit in 'char' and becomes 44
    unsigned char all = -1, high = 255;
    take(c, all, high, 1 << 31, UINT_MAX + 1, sizeof(x / 0), 0 && x << 40, 1 ? 0 : x << 40);
}

void signs(int i, unsigned u, unsigned char small, size_t size, enum color color) {
    take(i < u);                        // warning: -Wsign-compare
    take(size == i - 1);                // warning: -Wsign-compare
    take(u != -1);                      // warning: -Wsign-compare
    take(small < u, (i & 7) < u, i == 5u, u > 3, (long long) i < u, color == RED, (size_t) i < size);
}

void parentheses(int a, int b, int c) {
    if (a = b) take(0);                 // warning: -Wparentheses
    if ((a = b)) take(0);
    take(a & b == c);                   // warning: '==' is applied before '&'
    take(a && b || c);                  // warning: -Wparentheses
    take(a << b + c);                   // warning: -Wparentheses
    take(a < b < c);                    // warning: comparisons do not chain
    take((a & b) == c, a | b | c, a + b * c, a == b && b == c);
    if (a);                             // warning: -Wempty-body
    a == b;                             // warning: did you mean '='?
    (void) a;
}

void switches(enum color color) {
    switch (color) { case RED: case GREEN: break; }     // warning: no case for 'BLUE'
    switch (color) { case RED ... BLUE: break; }
    switch (color) { default: break; }
}

void pointers(char *text, int list[10], int number) {
    unsigned char *bytes = text;        // warning: -Wpointer-sign
    take((char) text);                  // warning: -Wpointer-to-int-cast
    take(sizeof list);                  // warning: -Wsizeof-array-argument
    take(0, bytes, (intptr_t) text, (void *) (intptr_t) number, (void *) 1);
    must();                             // warning: -Wunused-result
    old();                              // warning: -Wdeprecated-declarations
}

typedef union { int *restrict number; char *restrict text; } either __attribute__((transparent_union));
void takes_either(either);
void (*takes_number)(int *) = takes_either;

int *local(int which) {
    static int lasting;
    int array[2] = {0};
    if (which) return &lasting;
    return array + 1;                   // warning: -Wreturn-local-addr
}
