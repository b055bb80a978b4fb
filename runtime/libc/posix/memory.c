/* Mapping memory. */

#include "os/os.h"
#include <stdarg.h>
#include <sys/mman.h>

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    return (void *)__posix_result(__os_map(address, size, protection, flags, fd, offset));
}

void *mremap(void *address, size_t old_size, size_t size, int flags, ...) {
    RETURN_WITH_ARGUMENTS(flags, (void *)posix_call(mremap, address, old_size, size, flags,
                                                    flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL));
}

int munmap(void *address, size_t size) { return posix_call(munmap, address, size); }
int mprotect(void *address, size_t size, int protection) { return posix_call(mprotect, address, size, protection); }
int msync(void *address, size_t size, int flags) { return posix_wait(msync, address, size, flags); }
int madvise(void *address, size_t size, int advice) { return posix_call(madvise, address, size, advice); }
int mlock(const void *address, size_t size) { return posix_call(mlock, address, size); }
int munlock(const void *address, size_t size) { return posix_call(munlock, address, size); }
int mlockall(int flags) { return posix_call(mlockall, flags); }
int munlockall(void) { return posix_call(munlockall); }
int memfd_create(const char *name, unsigned flags) { return posix_call(memfd_create, name, flags); }

/* Linux's MADV_DONTNEED discards the contents, which POSIX's must not. */
int posix_madvise(void *address, size_t size, int advice) {
    return advice == POSIX_MADV_DONTNEED ? 0 : -os_call(madvise, address, size, advice);
}

/* malloc leaves the break alone, so a program may use both. */
int brk(void *end) { return (void *)os_call(brk, end) == end ? 0 : fail(ENOMEM); }

void *sbrk(intptr_t change) {
    char *end = (char *)os_call(brk, 0);
    return change == 0 || brk(end + change) == 0 ? end : (void *)-1;
}

bool __shared_memory_path(char path[SHARED_MEMORY_PATH_SIZE], const char *prefix, const char *name) {
    name += strspn(name, "/");
    if (!*name || strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return fail_null(EINVAL);
    if (strlen(prefix) + strlen(name) > NAME_MAX)
        return fail_null(ENAMETOOLONG);
    strcpy(stpcpy(stpcpy(path, SHARED_MEMORY_FOLDER), prefix), name);
    return true;
}

int shm_open(const char *name, int flags, mode_t mode) {
    char path[SHARED_MEMORY_PATH_SIZE];
    if (!__shared_memory_path(path, "", name))
        return -1;
    return __posix_result(os_open(path, flags | O_NOFOLLOW | O_CLOEXEC, mode));
}

int shm_unlink(const char *name) {
    char path[SHARED_MEMORY_PATH_SIZE];
    return __shared_memory_path(path, "", name) ? unlink(path) : -1;
}
