// flags: -std=gnu89
#include "check.h"

int main(void)
{
    /* A decimal constant takes the first of int, long and unsigned long that holds it. */
    CHECK(sizeof 2147483648 == sizeof(long) && (-2147483648 < 0) == (sizeof(long) == 8));
    return 0;
}
