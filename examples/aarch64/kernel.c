/* Counts primes in an array whose pages are mapped when they are first touched. */
#include "board.h"

#define GIB (1ul << 30)
#define WRITE(name, value) __asm__ volatile("msr " #name ", %0; isb" : : "r"((uint64_t)(value)) : "memory")

/* The first two gibibytes, devices and memory, map to themselves. The array starts the third. */
#define ARRAY ((volatile char *)(2 * GIB))

enum { PAGE = 4096, ENTRIES = 512, LIMIT = 2000000 };
/* The bits of a table's entry. The two kinds of memory index MAIR_EL1. */
enum { BLOCK = 1, TABLE = 3, LEAF = 3, DEVICE = 0 << 2, MEMORY = 1 << 2, ACCESSED = 1 << 10 };
enum { DATA_ABORT = 0x25, ADDRESS_BITS = 39, NO_UPPER_HALF = 1 << 23, MMU_ON = 1 };

static _Alignas(PAGE) uint64_t top[ENTRIES], middle[ENTRIES], leaves[ENTRIES];
static volatile unsigned pages_mapped;
extern char free_memory[][PAGE];

static void start_mmu(void) {
    uint64_t control;
    top[0] = 0 | BLOCK | DEVICE | ACCESSED;
    top[1] = GIB | BLOCK | MEMORY | ACCESSED;
    top[2] = (uintptr_t)middle | TABLE;
    middle[0] = (uintptr_t)leaves | TABLE;
    WRITE(mair_el1, 0xff00);
    WRITE(tcr_el1, (64 - ADDRESS_BITS) | NO_UPPER_HALF);
    WRITE(ttbr0_el1, top);
    __asm__ volatile("tlbi vmalle1; dsb sy; mrs %0, sctlr_el1" : "=r"(control));
    WRITE(sctlr_el1, control | MMU_ON);
}

void handle_trap(uint64_t syndrome, uintptr_t address) {
    uintptr_t index = (address - (uintptr_t)ARRAY) / PAGE;
    if (syndrome >> 26 != DATA_ABORT || index >= ENTRIES) {
        print("The kernel crashed.\n");
        power_off();
    }
    char *page = free_memory[pages_mapped++];
    __builtin_memset(page, 0, PAGE);
    leaves[index] = (uintptr_t)page | LEAF | MEMORY | ACCESSED;
    __asm__ volatile("dsb ishst" : : : "memory");
}

static uint64_t count_primes(volatile char *is_composite) {
    uint64_t count = 0;
    for (uint64_t number = 2; number < LIMIT; number++) {
        if (is_composite[number])
            continue;
        count++;
        for (uint64_t multiple = number * number; multiple < LIMIT; multiple += number)
            is_composite[multiple] = 1;
    }
    return count;
}

void boot(void) {
    print("Hello from AArch64.\n");
    start_mmu();
    print("Primes below 2000000: ");
    print_number(count_primes(ARRAY));
    print(", after ");
    print_number(pages_mapped);
    print(" page faults\n");
    power_off();
}
