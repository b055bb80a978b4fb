/* A named semaphore is a mapped file. Opening it twice gives the same address. */

#include "os/os.h"
#include <semaphore.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The prefix differs from that of other C libraries, whose semaphores are laid out differently. */
#define PREFIX "tcs."

static struct opened {
    sem_t *semaphore;
    ino_t file;
    unsigned count;
    struct opened *next;
} *all_opened;
static int opened_lock;

/* The file gets its name only once it is filled in. Returns a descriptor. */
static int create_file(const char *path, mode_t mode, unsigned value) {
    char draft[] = SHARED_MEMORY_FOLDER PREFIX "XXXXXX";
    sem_t semaphore;
    if (sem_init(&semaphore, true, value) < 0 || !*mktemp(draft))
        return -errno;
    int fd = os_open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return fd;
    int result = os_call(write, fd, &semaphore, sizeof semaphore);
    if (result >= 0)
        result = os_call(linkat, AT_FDCWD, draft, AT_FDCWD, path, 0);
    os_call(unlinkat, AT_FDCWD, draft, 0);
    if (result < 0)
        os_call(close, fd);
    return result < 0 ? result : fd;
}

static int open_file(const char *path, int flags, va_list arguments) {
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    unsigned value = flags & O_CREAT ? va_arg(arguments, unsigned) : 0;
    if (flags & O_CREAT && flags & O_EXCL)
        return create_file(path, mode, value);
    for (;;) {
        int fd = os_open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0);
        if (fd != -ENOENT || !(flags & O_CREAT))
            return fd;
        /* If another process has made it meanwhile, open that one. */
        fd = create_file(path, mode, value);
        if (fd != -EEXIST)
            return fd;
    }
}

static sem_t *reuse(struct opened *opened) {
    opened->count++;
    return opened->semaphore;
}

static sem_t *map_file(int fd) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        return SEM_FAILED;
    for (struct opened *opened = all_opened; opened; opened = opened->next)
        if (opened->file == status.st_ino)
            return reuse(opened);
    struct opened *opened = malloc(sizeof *opened);
    sem_t *semaphore = opened ? mmap(NULL, sizeof *semaphore, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (semaphore == MAP_FAILED) {
        free(opened);
        return SEM_FAILED;
    }
    *opened = (struct opened){semaphore, status.st_ino, 1, all_opened};
    all_opened = opened;
    return semaphore;
}

sem_t *sem_open(const char *name, int flags, ...) {
    char path[SHARED_MEMORY_PATH_SIZE];
    if (!__shared_memory_path(path, PREFIX, name))
        return SEM_FAILED;
    WITH_ARGUMENTS(flags, int fd = open_file(path, flags, arguments));
    if (fd < 0)
        return fail_null(-fd);
    lock(&opened_lock);
    sem_t *semaphore = map_file(fd);
    unlock(&opened_lock);
    os_call(close, fd);
    return semaphore;
}

int sem_close(sem_t *semaphore) {
    lock(&opened_lock);
    struct opened **link = &all_opened;
    struct opened *opened;
    while ((opened = *link) && opened->semaphore != semaphore)
        link = &opened->next;
    int result = opened ? 0 : fail(EINVAL);
    if (opened && --opened->count == 0) {
        *link = opened->next;
        munmap(semaphore, sizeof *semaphore);
        free(opened);
    }
    unlock(&opened_lock);
    return result;
}

int sem_unlink(const char *name) {
    char path[SHARED_MEMORY_PATH_SIZE];
    return __shared_memory_path(path, PREFIX, name) ? unlink(path) : -1;
}
