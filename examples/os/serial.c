/* The console: the first serial port. */

#include <stdarg.h>

#include "kernel.h"

enum { DATA = 0x3f8, INTERRUPTS, LINE_CONTROL = DATA + 3, MODEM_CONTROL, STATUS };
enum { HAS_RECEIVED = 0x01, CAN_SEND = 0x20 };

void serial_start(void) {
    __builtin_outb(LINE_CONTROL, 0x03); /* Eight bits, no parity. */
    __builtin_outb(MODEM_CONTROL, 0x0b);
    __builtin_outb(INTERRUPTS, 0x01); /* Input ends a `hlt`. */
}

char get_char(void) {
    while (!(__builtin_inb(STATUS) & HAS_RECEIVED))
        __builtin_hlt();
    return __builtin_inb(DATA);
}

void put_char(char c) {
    if (c == '\n')
        put_char('\r');
    while (!(__builtin_inb(STATUS) & CAN_SEND))
        continue;
    __builtin_outb(DATA, c);
}

static void put_number(uint32_t number) {
    if (number >= 10)
        put_number(number / 10);
    put_char('0' + number % 10);
}

/* Knows %s and %u. */
void print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%')
            put_char(*format);
        else if (*++format == 'u')
            put_number(va_arg(arguments, uint32_t));
        else
            for (const char *text = va_arg(arguments, const char *); *text; text++)
                put_char(*text);
    }
    va_end(arguments);
}
