/* Reading, writing and seeking. Bytes pass unchanged, except through the console. */

#include "windows.h"
#include <poll.h>
#include <sys/ioctl.h>

/* As on Linux. */
enum { LARGEST_TRANSFER = 0x7ffff000 };
enum { AT_POSITION = -2, AT_END = -1 };

static long available(struct file *file) {
    DWORD count;
    return PeekNamedPipe(file->handle, NULL, 0, NULL, &count, NULL) ? count : (long)__last_error();
}

int __readiness(struct file *file) {
    if (file->kind == CONSOLE)
        return POLLOUT | (__console_has_input(file->handle) ? POLLIN : 0);
    if (file->kind != PIPE)
        return POLLIN | POLLOUT;
    /* Windows does not tell whether a pipe has room. */
    long count = (file->flags & O_ACCMODE) == O_WRONLY ? 0 : available(file);
    int writable = (file->flags & O_ACCMODE) == O_RDONLY ? 0 : POLLOUT;
    if (count == -EPIPE)
        return writable | POLLHUP;
    return writable | (count ? POLLIN : 0);
}

static long transfer(struct file *file, void *data, size_t size, off_t offset, bool is_write) {
    OVERLAPPED place = {.Offset = offset};
    OVERLAPPED *at = offset == AT_POSITION ? NULL : &place;
    DWORD count;
    DWORD room = MIN(size, LARGEST_TRANSFER);
    if (is_write ? WriteFile(file->handle, data, room, &count, at) : ReadFile(file->handle, data, room, &count, at))
        return count;
    DWORD code = GetLastError();
    /* A pipe of messages keeps the rest of one for the next read. */
    if (code == ERROR_MORE_DATA)
        return count;
    if (!is_write && (code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE))
        return 0;
    return code == ERROR_ACCESS_DENIED ? -EBADF : __last_error();
}

static long transfer_on_disk(struct file *file, void *data, size_t size, off_t offset, bool is_write) {
    HOLD(&file->position_lock);
    int64_t position;
    if (offset >= 0)
        TRY(checked(SetFilePointerEx(file->handle, 0, &position, SEEK_CUR)));
    long result = transfer(file, data, size, is_write && file->flags & O_APPEND ? AT_END : offset, is_write);
    if (offset >= 0)
        SetFilePointerEx(file->handle, position, NULL, SEEK_SET);
    if (result > 0 && is_write && file->flags & O_DSYNC && file->kind == DISK)
        TRY(checked(FlushFileBuffers(file->handle)));
    return result;
}

/* Returns the error of a transfer in the wrong direction, or 0. */
static int check_direction(const struct file *file, bool is_write) {
    bool is_allowed = (file->flags & O_ACCMODE) != (is_write ? O_RDONLY : O_WRONLY) && !(file->flags & O_PATH);
    if (!is_allowed)
        return -EBADF;
    return file->kind == FOLDER ? -EISDIR : 0;
}

/* A program for Windows may write zero bytes to a pipe. Reading those succeeds, and is not the pipe's end. */
static long read_stream(struct file *file, void *to, size_t size) {
    long count = transfer(file, to, size, AT_POSITION, false);
    bool is_still_open = count == 0 && file->kind == PIPE && available(file) >= 0;
    return is_still_open ? -EAGAIN : count;
}

long __windows_read(int fd, void *to, size_t size) {
    struct file *file = FILE_OF(fd);
    TRY(check_direction(file, false));
    if (size == 0)
        return 0;
    if (file->kind == SOCKET)
        return __socket_calls->transfer(file, &(struct iovec){to, size}, 1, false);
    if (file->kind == DISK)
        return transfer_on_disk(file, to, size, AT_POSITION, false);
    if (file->kind == RANDOM)
        return __windows_getrandom(to, size);
    if (file->flags & O_NONBLOCK && !(__readiness(file) & ~POLLOUT))
        return -EAGAIN;
    long result;
    __this_thread.is_reading = true;
    do {
        if (due_signals(&__this_thread))
            result = -ERESTART;
        else
            result = file->kind == CONSOLE ? __read_console(file, to, size) : read_stream(file, to, size);
    } while (result == -EAGAIN && file->kind == PIPE && !(file->flags & O_NONBLOCK));
    __this_thread.is_reading = false;
    return result;
}

static long write_pipe(struct file *file, void *from, size_t size) {
    enum { PIPE_WAIT, PIPE_NOWAIT };
    bool is_hasty =
        file->flags & O_NONBLOCK && SetNamedPipeHandleState(file->handle, &(DWORD){PIPE_NOWAIT}, NULL, NULL);
    long result = transfer(file, from, is_hasty ? MIN(size, PIPE_BUF) : size, AT_POSITION, true);
    if (is_hasty)
        SetNamedPipeHandleState(file->handle, &(DWORD){PIPE_WAIT}, NULL, NULL);
    if (result == -EPIPE)
        __this_thread.pending |= only_signal(SIGPIPE);
    return result == 0 ? -EAGAIN : result;
}

long __windows_write(int fd, void *from, size_t size) {
    struct file *file = FILE_OF(fd);
    TRY(check_direction(file, true));
    if (file->kind == SOCKET)
        return __socket_calls->transfer(file, &(struct iovec){from, size}, 1, true);
    if (size == 0)
        return 0;
    switch (file->kind) {
    case CONSOLE: return __write_console(file, from, size);
    case PIPE: return write_pipe(file, from, size);
    default: return transfer_on_disk(file, from, size, AT_POSITION, true);
    }
}

static long transfer_at(int fd, void *data, size_t size, off_t offset, bool is_write) {
    struct file *file = FILE_OF(fd);
    TRY(check_direction(file, is_write));
    if (file->kind != DISK)
        return -ESPIPE;
    if (offset < 0)
        return -EINVAL;
    return transfer_on_disk(file, data, size, offset, is_write);
}

long __windows_pread64(int fd, void *to, size_t size, off_t offset) { return transfer_at(fd, to, size, offset, false); }

long __windows_pwrite64(int fd, void *from, size_t size, off_t offset) {
    return transfer_at(fd, from, size, offset, true);
}

static long transfer_parts(int fd, const struct iovec *parts, unsigned count, off_t offset, bool is_write) {
    struct file *file = FILE_OF(fd);
    if (count > IOV_MAX)
        return -EINVAL;
    if (file->kind == SOCKET && offset == AT_POSITION)
        return __socket_calls->transfer(file, parts, count, is_write);
    long total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        if (total > 0 && !is_write && !(__readiness(file) & POLLIN))
            break;
        long size = offset != AT_POSITION
                        ? transfer_at(fd, part->iov_base, part->iov_len, offset + total, is_write)
                        : (is_write ? __windows_write : __windows_read)(fd, part->iov_base, part->iov_len);
        if (size < 0)
            return total > 0 ? total : size;
        total += size;
        if (size < part->iov_len)
            break;
    }
    return total;
}

long __windows_readv(int fd, const struct iovec *parts, int count) {
    return transfer_parts(fd, parts, count, AT_POSITION, false);
}

long __windows_writev(int fd, const struct iovec *parts, int count) {
    return transfer_parts(fd, parts, count, AT_POSITION, true);
}

long __windows_preadv(int fd, const struct iovec *parts, int count, off_t offset) {
    return offset < 0 ? -EINVAL : transfer_parts(fd, parts, count, offset, false);
}

long __windows_pwritev(int fd, const struct iovec *parts, int count, off_t offset) {
    return offset < 0 ? -EINVAL : transfer_parts(fd, parts, count, offset, true);
}

long __windows_lseek(int fd, off_t offset, unsigned whence) {
    struct file *file = FILE_OF(fd);
    if (file->kind == PIPE || file->kind == SOCKET || file->kind == CONSOLE)
        return -ESPIPE;
    if (file->kind != DISK) {
        file->is_being_listed &= whence != SEEK_SET;
        return 0;
    }
    HOLD(&file->position_lock);
    int64_t position;
    TRY(whence > SEEK_END ? -EINVAL : checked(SetFilePointerEx(file->handle, offset, &position, whence)));
    return position;
}

long __windows_is_terminal(int fd) { return __file_of(fd) && __file_of(fd)->kind == CONSOLE; }

long __windows_ioctl(int fd, unsigned request, int *argument) {
    struct file *file = FILE_OF(fd);
    if (request == FIONBIO) {
        file->flags = *argument ? file->flags | O_NONBLOCK : file->flags & ~O_NONBLOCK;
        return 0;
    }
    if (request == FIONREAD && (file->kind == PIPE || file->kind == SOCKET)) {
        long count = file->kind == PIPE ? available(file) : __socket_calls->available(file);
        *argument = MAX(count, 0);
        return 0;
    }
    return file->kind == CONSOLE ? __control_console(request, argument) : -ENOTTY;
}

long __windows_getrandom(void *to, size_t size) {
    size = MIN(size, LARGEST_TRANSFER);
    return SystemFunction036(to, size) ? size : -EIO;
}
