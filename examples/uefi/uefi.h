// The parts of the firmware's tables that the example uses (UEFI specification, chapters 4, 7, 8 and 12).

#include <stddef.h>
#include <stdint.h>

typedef uintptr_t Status;

enum { SUCCESS = 0, RESET_SHUTDOWN = 2 };

typedef struct {
    uint64_t signature;
    uint32_t revision;
    uint32_t size;
    uint32_t checksum;
    uint32_t reserved;
} TableHeader;

typedef struct TextOutput {
    void *reset;
    Status (*output_string)(struct TextOutput *self, const wchar_t *text);
} TextOutput;

typedef struct {
    uint32_t kind;
    uint64_t physical_start;
    uint64_t virtual_start;
    uint64_t pages;
    uint64_t attributes;
} MemoryRange;

typedef struct {
    TableHeader header;
    void *unused[4];
    Status (*get_memory_map)(size_t *size, void *map, size_t *key, size_t *range_size, uint32_t *version);
} BootServices;

typedef struct {
    TableHeader header;
    void *unused[10];
    void (*reset_system)(int kind, Status status, size_t size, void *data);
} RuntimeServices;

typedef struct {
    TableHeader header;
    const wchar_t *vendor;
    uint32_t revision;
    void *input_handle;
    void *input;
    void *output_handle;
    TextOutput *output;
    void *error_handle;
    TextOutput *error;
    RuntimeServices *runtime;
    BootServices *boot;
} SystemTable;
