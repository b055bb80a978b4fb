// Prints how much memory of each kind the firmware has found.

#include "uefi.h"

enum { KIB_IN_A_PAGE = 4 };

// The firmware adjusts these addresses when it loads the program.
static const wchar_t *const KINDS[] = {
    L"reserved", L"loader code", L"loader data", L"boot code", L"boot data", L"runtime code", L"runtime data", L"free",
};

static TextOutput *console;

static void print(const wchar_t *text) {
    console->output_string(console, text);
}

static void print_number(uint64_t number) {
    if (number >= 10)
        print_number(number / 10);
    print((wchar_t[]){L'0' + number % 10, 0});
}

Status efi_main(void *image, SystemTable *system) {
    (void)image;
    console = system->output;
    print(L"Hello from tc, on firmware by ");
    print(system->vendor);
    print(L"\r\n");

    static _Alignas(MemoryRange) char map[1 << 16];
    size_t size = sizeof map;
    size_t key;
    size_t range_size;
    uint32_t version;
    Status status = system->boot->get_memory_map(&size, map, &key, &range_size, &version);
    if (status != SUCCESS)
        return status;

    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++) {
        uint64_t pages = 0;
        for (size_t offset = 0; offset < size; offset += range_size) {
            const MemoryRange *range = (const MemoryRange *)(map + offset);
            if (range->kind == kind)
                pages += range->pages;
        }
        print(KINDS[kind]);
        print(L": ");
        print_number(pages * KIB_IN_A_PAGE);
        print(L" KiB\r\n");
    }
    system->runtime->reset_system(RESET_SHUTDOWN, SUCCESS, 0, NULL);
    return SUCCESS;
}
