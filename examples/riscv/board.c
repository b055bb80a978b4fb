/* The devices of QEMU's virt board. */
#include "kernel.h"

#define POWER (*(volatile uint32_t *)0x100000)
#define ALARM (*(volatile uint64_t *)0x2004000)
#define CLOCK (*(volatile uint64_t *)0x200bff8)
#define UART ((volatile uint8_t *)0x10000000)

enum { TICKS_PER_MICROSECOND = 10, UART_STATUS = 5, UART_HAS_ROOM = 1 << 5, TIMER_ENABLED = 1 << 7 };

void print(const char *text) {
    for (; *text; text++) {
        while (!(UART[UART_STATUS] & UART_HAS_ROOM)) {}
        UART[0] = *text;
    }
}

void print_number(uint64_t number) {
    if (number >= 10)
        print_number(number / 10);
    print((char[]){'0' + number % 10, 0});
}

void set_alarm(unsigned microseconds) {
    ALARM = CLOCK + microseconds * TICKS_PER_MICROSECOND;
    __asm__ volatile("csrs mie, %0" : : "r"(TIMER_ENABLED));
}

void power_off(int status) {
    POWER = status ? status << 16 | 0x3333 : 0x5555;
    for (;;)
        __asm__ volatile("wfi");
}
