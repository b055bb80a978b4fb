/* The devices of QEMU's virt board. */
#include "board.h"

#define UART ((volatile uint32_t *)0x9000000)
#define PSCI_SYSTEM_OFF 0x84000008

enum { UART_FLAGS = 6, UART_IS_FULL = 1 << 5 };

void print(const char *text) {
    for (; *text; text++) {
        while (UART[UART_FLAGS] & UART_IS_FULL) {}
        UART[0] = *text;
    }
}

void print_number(uint64_t number) {
    if (number >= 10)
        print_number(number / 10);
    print((char[]){'0' + number % 10, 0});
}

void power_off(void) {
    register uint64_t request __asm__("x0") = PSCI_SYSTEM_OFF;
    for (;;)
        __asm__ volatile("hvc #0" : "+r"(request));
}
