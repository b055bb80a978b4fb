#include <stddef.h>

int is_inside(int index, size_t length)
{
    return index < length;
}

// case.c:5:18: warning: this comparison converts 'int' to 'long unsigned int', which makes a negative value large [-Wsign-compare]
//     5 |     return index < length;
//       |            ~~~~~ ^ ~~~~~~
//       |            |       size_t
//       |            int
