// peer: none, since gcc's header adds bytes where C17 7.17.7.5 adds elements.
#include <stdatomic.h>
#include "check.h"

int main(void) {
    int numbers[4];
    int *_Atomic cursor = numbers;
    CHECK(atomic_fetch_add(&cursor, 3) == numbers && atomic_fetch_sub(&cursor, 1) == numbers + 3 && cursor == numbers + 2);
}
