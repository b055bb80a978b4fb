/* The descriptor tables, the interrupt controllers and the timer. */

#include "kernel.h"

enum { BREAKPOINT = 3, FIRST_IRQ = 32, TIMER = FIRST_IRQ, VECTORS = 48 };
enum { MASTER_PIC = 0x20, SLAVE_PIC = 0xa0, END_OF_INTERRUPT = 0x20 };
enum { TIMER_COUNT = 0x40, TIMER_MODE = 0x43, TIMER_HERTZ = 1193182 };

struct __attribute__((packed)) table_pointer {
    uint16_t limit;
    const void *base;
};

struct gate {
    uint16_t offset_low, selector, flags, offset_high;
};

/* What entry.asm leaves on the stack. */
struct frame {
    uint32_t registers[8], vector, error, eip;
};

extern const uint32_t interrupt_stubs[VECTORS];
volatile uint32_t ticks, breakpoints;

static uint64_t gdt[] = {0, 0x00cf9a000000ffff, 0x00cf92000000ffff};
static struct gate idt[VECTORS];

void interrupt(struct frame *frame) {
    if (frame->vector >= FIRST_IRQ) {
        ticks += frame->vector == TIMER;
        __builtin_outb(MASTER_PIC, END_OF_INTERRUPT);
    } else if (frame->vector == BREAKPOINT) {
        breakpoints++;
    } else {
        print("exception %u, error %u, at %u\n", frame->vector, frame->error, frame->eip);
        power_off();
    }
}

static void start_controller(uint16_t port, uint8_t first_vector, uint8_t wiring, uint8_t enabled) {
    __builtin_outb(port, 0x11);
    __builtin_outb(port + 1, first_vector);
    __builtin_outb(port + 1, wiring);
    __builtin_outb(port + 1, 1);
    __builtin_outb(port + 1, ~enabled);
}

void cpu_start(void) {
    __builtin_gdt_flush(&(struct table_pointer){sizeof gdt - 1, gdt});
    for (int vector = 0; vector < VECTORS; vector++)
        idt[vector] = (struct gate){interrupt_stubs[vector], 0x08, 0x8e00, interrupt_stubs[vector] >> 16};
    __builtin_lidt(&(struct table_pointer){sizeof idt - 1, idt});

    /* Only the timer and the serial port may interrupt. */
    start_controller(MASTER_PIC, FIRST_IRQ, 4, 1 << 0 | 1 << 4);
    start_controller(SLAVE_PIC, FIRST_IRQ + 8, 2, 0);

    uint16_t period = TIMER_HERTZ / TICKS_PER_SECOND;
    __builtin_outb(TIMER_MODE, 0x34);
    __builtin_outb(TIMER_COUNT, period);
    __builtin_outb(TIMER_COUNT, period >> 8);
    __asm__ volatile("sti");
}

_Noreturn void power_off(void) {
    __builtin_outw(0x604, 0x2000); /* QEMU's ACPI control register. */
    for (;;)
        __builtin_hlt();
}
