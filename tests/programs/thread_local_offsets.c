// A constant offset may lead below the thread pointer, as long as an index leads back.
#include "check.h"

static _Thread_local int numbers[4] = {1, 2, 3, 4};

__attribute__((noinline)) static int biased(long index) {
    return (numbers - 100)[index];
}

int main(void) {
    numbers[2] += 4;
    CHECK(biased(100) == 1 && biased(102) == 7);
}
