/* Opening, reading, writing and controlling file descriptors. */

#include "os/os.h"
#include <stdarg.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

static int open_with(int folder, const char *path, int flags, va_list arguments) {
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    return posix_wait(openat, folder, path, flags | OS_LARGE_FILE, has_mode ? va_arg(arguments, mode_t) : 0);
}

int open(const char *path, int flags, ...) {
    RETURN_WITH_ARGUMENTS(flags, open_with(AT_FDCWD, path, flags, arguments));
}

int openat(int folder, const char *path, int flags, ...) {
    RETURN_WITH_ARGUMENTS(flags, open_with(folder, path, flags, arguments));
}

int creat(const char *path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }

/* The descriptor is gone even if a signal came, so it must not be closed again. */
int close(int fd) {
    int result = os_wait(close, fd);
    return __posix_result(result == -EINTR ? 0 : result);
}

ssize_t read(int fd, void *buffer, size_t size) { return posix_wait(read, fd, buffer, size); }
ssize_t write(int fd, const void *buffer, size_t size) { return posix_wait(write, fd, buffer, size); }
ssize_t readv(int fd, const struct iovec *parts, int count) { return posix_wait(readv, fd, parts, count); }
ssize_t writev(int fd, const struct iovec *parts, int count) { return posix_wait(writev, fd, parts, count); }

ssize_t pread(int fd, void *buffer, size_t size, off_t offset) {
    return posix_wait(pread64, fd, buffer, size, OS_OFFSET(offset));
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset) {
    return posix_wait(pwrite64, fd, buffer, size, OS_OFFSET(offset));
}

ssize_t preadv(int fd, const struct iovec *parts, int count, off_t offset) {
    return posix_wait(preadv, fd, parts, count, offset, offset >> 32);
}

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset) {
    return posix_wait(pwritev, fd, parts, count, offset, offset >> 32);
}

ssize_t copy_file_range(int from, off_t *from_offset, int to, off_t *to_offset, size_t size, unsigned flags) {
    return posix_wait(copy_file_range, from, from_offset, to, to_offset, size, flags);
}

off_t lseek(int fd, off_t offset, int whence) {
    return __posix_result(__os_seek(fd, &offset, whence)) == 0 ? offset : -1;
}

int dup(int fd) { return posix_call(dup, fd); }
int dup3(int fd, int copy, int flags) { return posix_call(dup3, fd, copy, flags); }
int dup2(int fd, int copy) {
    if (fd != copy)
        return dup3(fd, copy, 0);
    return fcntl(fd, F_GETFD) < 0 ? -1 : fd;
}
int pipe2(int ends[2], int flags) { return posix_call(pipe2, ends, flags); }
int pipe(int ends[2]) { return pipe2(ends, 0); }

int fsync(int fd) { return posix_wait(fsync, fd); }
int fdatasync(int fd) { return posix_wait(fdatasync, fd); }
void sync(void) { os_call(sync); }
int ftruncate(int fd, off_t size) { return posix_call(ftruncate, fd, OS_OFFSET(size)); }

int posix_fallocate(int fd, off_t offset, off_t size) {
    return -os_call(fallocate, fd, 0, OS_OFFSET(offset), OS_OFFSET(size));
}

int posix_fadvise(int fd, off_t offset, off_t size, int advice) {
    return -os_call(fadvise64, fd, OS_OFFSET(offset), OS_OFFSET(size), advice);
}

static int control(int fd, int command, long argument) {
    if (command == F_SETLKW || command == F_OFD_SETLKW)
        return posix_wait(fcntl, fd, command, argument);
    return posix_call(fcntl, fd, command, argument);
}

int fcntl(int fd, int command, ...) { RETURN_WITH_ARGUMENTS(command, control(fd, command, va_arg(arguments, long))); }

int ioctl(int fd, unsigned long request, ...) {
    RETURN_WITH_ARGUMENTS(request, posix_call(ioctl, fd, request, va_arg(arguments, void *)));
}

int flock(int fd, int operation) { return posix_call(flock, fd, operation); }

int lockf(int fd, int operation, off_t size) {
    struct flock range = {.l_type = operation == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR, .l_len = size};
    switch (operation) {
    case F_LOCK:
        return fcntl(fd, F_SETLKW, &range);
    case F_TLOCK:
    case F_ULOCK:
        return fcntl(fd, F_SETLK, &range);
    case F_TEST:
        if (fcntl(fd, F_GETLK, &range) < 0)
            return -1;
        return range.l_type == F_UNLCK ? 0 : fail(EACCES);
    default:
        return fail(EINVAL);
    }
}
