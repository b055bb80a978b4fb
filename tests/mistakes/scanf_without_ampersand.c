#include <stdio.h>

int read_number(void)
{
    int number = 0;
    scanf("%d", number);
    return number;
}

// case.c:6:12: warning: '%d' takes 'int *', but its argument has type 'int' [-Wformat]
//     6 |     scanf("%d", number);
//       |            ^~   ~~~~~~
//       |                 int
//       = help: take its address with '&'
