/* A tiny file system. Sector 0 boots, sector 1 is the directory, and the files follow, each in one piece. */

#include <stdbool.h>
#include <stdint.h>

enum { SECTOR_SIZE = 512, DIRECTORY_SECTOR = 1, MOST_FILES = 16 };

/* An entry with an empty name is free. */
struct file {
    char name[24];
    uint32_t sector, size;
};

union sector {
    char bytes[SECTOR_SIZE];
    uint16_t words[SECTOR_SIZE / 2];
    struct file files[MOST_FILES];
};

/* The kernel and mkfs each supply these two. */
bool read_sector(uint32_t number, union sector *sector);
bool write_sector(uint32_t number, const union sector *sector);

bool is_same(const char *left, const char *right);
bool fs_format(void);
bool fs_find(const char *name, struct file *found);
bool fs_create(const char *name, const char *contents, uint32_t size);
