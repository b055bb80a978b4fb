// targets: x86_64
#include "check.h"

__attribute__((target_clones("avx2", "default", "sse4.2,arch=x86-64-v3"))) int sum(const int *values, int count) {
    static int calls;
    int total = 0;
    for (int index = 0; index < count; index++) total += values[index];
    return total + 100 * calls++;
}

__attribute__((target_clones("default", "popcnt"))) static int ones(unsigned bits, int depth) {
    return depth ? ones(bits, depth - 1) : __builtin_popcount(bits);
}

int main(void) {
    int values[20] = {1, 2, [19] = 3};
    int (*volatile pointer)(const int *, int) = sum;
    CHECK(sum(values, 20) == 6 && pointer(values, 2) == 103 && ones(0x107, 2) == 4);
    CHECK(!__builtin_cpu_supports("x86-64-v3") || __builtin_cpu_supports("f16c") && __builtin_cpu_supports("movbe"));
}
