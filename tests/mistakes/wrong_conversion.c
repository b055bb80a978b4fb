#include <stdio.h>
#include <string.h>

void show(const char *text)
{
    printf("%s has %d bytes\n", text, strlen(text));
}

// case.c:6:20: warning: '%d' takes 'int', but its argument has type 'size_t' (aka 'long unsigned int') [-Wformat]
//     6 |     printf("%s has %d bytes\n", text, strlen(text));
//       |                    ^~                 ~~~~~~~~~~~~
//       |                    %zu
//       |                                       size_t
