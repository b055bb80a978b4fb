/* Reading directories. */

#include "os/os.h"
#include <dirent.h>
#include <sys/stat.h>

struct __directory {
    int fd;
    int lock;
    /* The kernel's places are 64 bits wide and telldir's may be 32, so it counts entries. */
    long count;
    size_t next;
    size_t end;
    _Alignas(struct dirent) char entries[8192];
};

static DIR *adopt(int fd) {
    DIR *folder = malloc(sizeof *folder);
    if (folder) {
        memset(folder, 0, offsetof(DIR, entries));
        folder->fd = fd;
    }
    return folder;
}

DIR *fdopendir(int fd) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        return NULL;
    return S_ISDIR(status.st_mode) ? adopt(fd) : fail_null(ENOTDIR);
}

DIR *opendir(const char *path) {
    int fd = __posix_result(os_open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0));
    DIR *folder = fd < 0 ? NULL : adopt(fd);
    if (fd >= 0 && !folder)
        os_call(close, fd);
    return folder;
}

int closedir(DIR *folder) {
    int fd = folder->fd;
    free(folder);
    return posix_call(close, fd);
}

int dirfd(DIR *folder) { return folder->fd; }

struct dirent *readdir(DIR *folder) {
    if (folder->next == folder->end) {
        long size = os_call(getdents64, folder->fd, folder->entries, sizeof folder->entries);
        /* A directory that was removed just has no more entries. */
        if (size == -ENOENT || __posix_result(size) <= 0)
            return NULL;
        folder->next = 0;
        folder->end = size;
    }
    struct dirent *entry = (struct dirent *)(folder->entries + folder->next);
    folder->next += entry->d_reclen;
    folder->count++;
    return entry;
}

static size_t size_of_entry(const struct dirent *entry) {
    return offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
}

int readdir_r(DIR *folder, struct dirent *copy, struct dirent **result) {
    int earlier_error = errno;
    lock(&folder->lock);
    errno = 0;
    struct dirent *entry = readdir(folder);
    int error = errno;
    *result = entry ? memcpy(copy, entry, size_of_entry(entry)) : NULL;
    unlock(&folder->lock);
    errno = earlier_error;
    return error;
}

void rewinddir(DIR *folder) {
    lseek(folder->fd, 0, SEEK_SET);
    folder->count = folder->next = folder->end = 0;
}

long telldir(DIR *folder) { return folder->count; }

void seekdir(DIR *folder, long place) {
    if (place < folder->count)
        rewinddir(folder);
    while (folder->count < place && readdir(folder)) {}
}

int alphasort(const struct dirent **a, const struct dirent **b) { return strcoll((*a)->d_name, (*b)->d_name); }
int versionsort(const struct dirent **a, const struct dirent **b) { return strverscmp((*a)->d_name, (*b)->d_name); }

int scandir(const char *path, struct dirent ***result, int (*is_wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
    DIR *folder = opendir(path);
    if (!folder)
        return -1;
    int earlier_error = errno;
    struct dirent **list = NULL;
    size_t count = 0;
    size_t room = 0;
    for (;;) {
        /* Only errno tells a failure from the end of the folder. */
        errno = 0;
        struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        if (is_wanted && !is_wanted(entry))
            continue;
        if (!RESERVE(list, room, count + 1))
            break;
        list[count] = malloc(entry->d_reclen);
        if (!list[count])
            break;
        memcpy(list[count++], entry, entry->d_reclen);
    }
    int error = errno;
    closedir(folder);
    if (error) {
        while (count > 0)
            free(list[--count]);
        free(list);
        return fail(error);
    }
    if (compare)
        qsort(list, count, sizeof *list, (int (*)(const void *, const void *))compare);
    *result = list;
    errno = earlier_error;
    return count;
}
