/* Lets the processor run code that the program has written. */
#include "helper.h"

HELPER void __clear_cache(void *start, void *end) {
    word type;
    __asm__ __volatile__("mrs %0, ctr_el0" : "=r"(type));
    word data_line = 4 << (type >> 16 & 15);
    word code_line = 4 << (type & 15);
    for (word at = (word)start & -data_line; at < (word)end; at += data_line)
        __asm__ __volatile__("dc cvau, %0" : : "r"(at) : "memory");
    __asm__ __volatile__("dsb ish" : : : "memory");
    for (word at = (word)start & -code_line; at < (word)end; at += code_line)
        __asm__ __volatile__("ic ivau, %0" : : "r"(at) : "memory");
    __asm__ __volatile__("dsb ish; isb" : : : "memory");
}
