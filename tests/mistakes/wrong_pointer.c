#include <stddef.h>

void measure(size_t *length);

void run(void)
{
    int length;
    measure(&length);
}

// case.c:8:13: warning: passing 'int *' as argument 1 of 'measure', which has type 'size_t *' (aka 'long unsigned int *'), mixes incompatible pointer types [-Wincompatible-pointer-types]
//     8 |     measure(&length);
//       |             ^~~~~~~
// case.c:3:6: note: 'measure' is declared here
//     3 | void measure(size_t *length);
//       |      ^~~~~~~
