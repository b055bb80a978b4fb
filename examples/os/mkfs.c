/* mkfs IMAGE BOOT-SECTOR FILE...: writes a disk image. A Linux program, on raw system calls. */

#include "fs.h"

enum { READ_ONLY = 0, READ_WRITE = 02, CREATE = 0100, TRUNCATE = 01000, FROM_START = 0, STANDARD_ERROR = 2 };
/* A BIOS may refuse a disk that is smaller than one cylinder. */
enum { DISK_SECTORS = 2048 };

static int image;
static union {
    union sector first;
    char bytes[64 * 1024];
} contents;

bool read_sector(uint32_t number, union sector *sector) {
    __sys_lseek(image, number * SECTOR_SIZE, FROM_START);
    return __sys_read(image, sector, SECTOR_SIZE) == SECTOR_SIZE;
}

bool write_sector(uint32_t number, const union sector *sector) {
    __sys_lseek(image, number * SECTOR_SIZE, FROM_START);
    return number < DISK_SECTORS && __sys_write(image, sector, SECTOR_SIZE) == SECTOR_SIZE;
}

static void complain(const char *text) {
    while (*text)
        __sys_write(STANDARD_ERROR, text++, 1);
}

static void require(bool condition, const char *what, const char *path) {
    if (!condition) {
        complain("mkfs: "), complain(what), complain(path), complain("\n");
        __sys_exit(1);
    }
}

/* Reads a whole file into `contents`, and gives its size. */
static int load(const char *path) {
    int file = __sys_open(path, READ_ONLY);
    int size = __sys_read(file, contents.bytes, sizeof contents);
    require(size >= 0, "cannot read ", path);
    require(size < (int)sizeof contents, "too large: ", path);
    __sys_close(file);
    return size;
}

static const char *base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

int main(int argc, char **argv) {
    require(argc >= 3, "usage: ", "mkfs IMAGE BOOT-SECTOR FILE...");
    image = __sys_open(argv[1], READ_WRITE | CREATE | TRUNCATE);
    require(write_sector(DISK_SECTORS - 1, &(union sector){0}) && fs_format(), "cannot write ", argv[1]);
    require(load(argv[2]) == SECTOR_SIZE && write_sector(0, &contents.first), "not a boot sector: ", argv[2]);
    for (int index = 3; index < argc; index++)
        require(fs_create(base_name(argv[index]), contents.bytes, load(argv[index])), "cannot add ", argv[index]);
    return 0;
}
