/* Starts the machine, checks it, and runs the shell. */

#include "kernel.h"

static bool takes_exceptions(void) {
    __asm__ volatile("int3");
    return breakpoints == 1;
}

static bool has_timer(void) {
    uint32_t before = ticks;
    for (int wakeups = 0; wakeups < 100 && ticks == before; wakeups++)
        __builtin_hlt();
    return ticks != before;
}

static bool reads_disk(void) {
    union sector sector;
    return read_sector(0, &sector) && sector.words[255] == 0xaa55;
}

static bool finds_files(void) {
    struct file file;
    return fs_find("kernel.bin", &file) && !fs_find("nothing", &file);
}

/* On i386 this calls a helper routine, which tc supplies. */
static bool divides(void) {
    volatile uint64_t large = 1000000000000000003, small = 1000000000000;
    return large / small == 1000000 && large % small == 3;
}

static const struct {
    const char *name;
    bool (*passes)(void);
} tests[] = {
    {"exceptions", takes_exceptions}, {"timer", has_timer}, {"disk", reads_disk},
    {"files", finds_files},           {"division", divides},
};

int main(void) {
    serial_start();
    cpu_start();
    bool is_sound = true;
    for (unsigned index = 0; index < sizeof tests / sizeof *tests; index++) {
        bool passes = tests[index].passes();
        print("%s: %s\n", tests[index].name, passes ? "ok" : "failed");
        is_sound &= passes;
    }
    print("SELFTEST %s\n", is_sound ? "PASS" : "FAIL");
    shell();
}
