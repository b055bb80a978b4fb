// targets: x86_64 aarch64 riscv64
// flags: -latomic
#include "check.h"

int main(void) {
    static unsigned __int128 pair;
    const unsigned __int128 high = (unsigned __int128)1 << 100;
    __atomic_store_n(&pair, -1ULL, __ATOMIC_RELEASE);
    CHECK(__atomic_add_fetch(&pair, 1, __ATOMIC_SEQ_CST) >> 64 == 1);
    CHECK(__atomic_exchange_n(&pair, high, __ATOMIC_SEQ_CST) >> 64 == 1);
    CHECK(__atomic_fetch_or(&pair, 3, __ATOMIC_RELAXED) == high);
    unsigned __int128 expected = 3;
    CHECK(!__atomic_compare_exchange_n(&pair, &expected, 0, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && expected == high + 3);
    CHECK(__atomic_compare_exchange_n(&pair, &expected, high, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    CHECK(__atomic_nand_fetch(&pair, -1, __ATOMIC_SEQ_CST) == ~high && __atomic_load_n(&pair, __ATOMIC_ACQUIRE) == ~high);
}
