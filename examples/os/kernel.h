/* What the parts of the kernel offer each other. */

#include <stdbool.h>
#include <stdint.h>

#include "fs.h"

/* cpu.c */
enum { TICKS_PER_SECOND = 100 };
extern volatile uint32_t ticks, breakpoints;
void cpu_start(void);
_Noreturn void power_off(void);

/* serial.c */
void serial_start(void);
char get_char(void);
void put_char(char c);
void print(const char *format, ...);

/* shell.c */
_Noreturn void shell(void);
