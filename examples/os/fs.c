/* The file system, for the kernel and for mkfs alike. */

#include "fs.h"

bool is_same(const char *left, const char *right) {
    while (*left && *left == *right)
        left++, right++;
    return *left == *right;
}

bool fs_format(void) {
    return write_sector(DIRECTORY_SECTOR, &(union sector){0});
}

bool fs_find(const char *name, struct file *found) {
    union sector directory;
    if (!read_sector(DIRECTORY_SECTOR, &directory))
        return false;
    for (int index = 0; index < MOST_FILES && directory.files[index].name[0]; index++) {
        *found = directory.files[index];
        if (is_same(found->name, name))
            return true;
    }
    return false;
}

static bool write_contents(const struct file *file, const char *contents) {
    for (uint32_t start = 0; start < file->size; start += SECTOR_SIZE) {
        union sector sector = {0};
        for (uint32_t index = 0; index < SECTOR_SIZE && start + index < file->size; index++)
            sector.bytes[index] = contents[start + index];
        if (!write_sector(file->sector + start / SECTOR_SIZE, &sector))
            return false;
    }
    return true;
}

bool fs_create(const char *name, const char *contents, uint32_t size) {
    union sector directory;
    if (!read_sector(DIRECTORY_SECTOR, &directory))
        return false;
    struct file new = {.sector = DIRECTORY_SECTOR + 1, .size = size};
    for (uint32_t index = 0; name[index]; index++) {
        if (index == sizeof new.name - 1)
            return false;
        new.name[index] = name[index];
    }
    for (struct file *file = directory.files; file < directory.files + MOST_FILES; file++) {
        if (!file->name[0]) {
            *file = new;
            return write_contents(file, contents) && write_sector(DIRECTORY_SECTOR, &directory);
        }
        new.sector = file->sector + (file->size + SECTOR_SIZE - 1) / SECTOR_SIZE;
    }
    return false;
}
