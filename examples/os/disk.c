/* The first ATA disk, by programmed I/O. */

#include "kernel.h"

enum { DATA = 0x1f0, COUNT = DATA + 2, ADDRESS, DRIVE = DATA + 6, COMMAND, STATUS = COMMAND };
enum { READ = 0x20, WRITE = 0x30 };
enum { FAILED = 0x01, BUSY = 0x80 };

static bool wait(void) {
    while (__builtin_inb(STATUS) & BUSY)
        continue;
    return !(__builtin_inb(STATUS) & FAILED);
}

static bool begin(uint8_t command, uint32_t number) {
    __builtin_outb(DRIVE, 0xe0 | number >> 24);
    __builtin_outb(COUNT, 1);
    for (int byte = 0; byte < 3; byte++)
        __builtin_outb(ADDRESS + byte, number >> 8 * byte);
    __builtin_outb(COMMAND, command);
    return wait();
}

bool read_sector(uint32_t number, union sector *sector) {
    if (!begin(READ, number))
        return false;
    for (int index = 0; index < SECTOR_SIZE / 2; index++)
        sector->words[index] = __builtin_inw(DATA);
    return true;
}

bool write_sector(uint32_t number, const union sector *sector) {
    if (!begin(WRITE, number))
        return false;
    for (int index = 0; index < SECTOR_SIZE / 2; index++)
        __builtin_outw(DATA, sector->words[index]);
    return wait();
}
