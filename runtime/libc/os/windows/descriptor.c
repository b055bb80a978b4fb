/* The table of descriptors. */

#include "windows.h"

SRWLOCK __descriptors_lock;
const struct socket_calls *__socket_calls;
void (*__release_locks)(struct file *);

/* The children of vfork may open some of their own. */
static struct file files[2 * MOST_DESCRIPTORS];

static struct descriptor *descriptor_of(int fd) { return &__this_thread.process->descriptors[fd]; }

struct file *__file_of(int fd) { return (unsigned)fd < MOST_DESCRIPTORS ? descriptor_of(fd)->file : NULL; }

enum kind __kind_of(HANDLE handle) {
    enum { FILE_TYPE_DISK = 1, FILE_TYPE_PIPE = 3, ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4 };
    DWORD type = GetFileType(handle);
    DWORD mode;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (type == FILE_TYPE_DISK || type == FILE_TYPE_PIPE)
        return type == FILE_TYPE_DISK ? DISK : PIPE;
    if (!GetConsoleMode(handle, &mode))
        return DEVICE;
    if (GetConsoleScreenBufferInfo(handle, &screen))
        SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return CONSOLE;
}

static void close_handle(HANDLE handle, enum kind kind) {
    if (kind == SOCKET)
        __socket_calls->close(handle);
    else
        CloseHandle(handle);
}

/* The caller holds the lock. */
static int add_descriptor(struct file *file, int flags, int least) {
    for (int fd = least; fd < MOST_DESCRIPTORS; fd++) {
        if (!descriptor_of(fd)->file) {
            *descriptor_of(fd) = (struct descriptor){file, flags & O_CLOEXEC};
            file->references++;
            return fd;
        }
    }
    return -EMFILE;
}

int __add_file(HANDLE handle, enum kind kind, int flags, int least) {
    HOLD(&__descriptors_lock);
    int fd = -ENFILE;
    for (struct file *file = files; fd == -ENFILE && file < files + LENGTH(files); file++) {
        if (file->references == 0) {
            *file = (struct file){handle, kind, flags & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC | O_PATH)};
            fd = add_descriptor(file, flags, least);
        }
    }
    if (fd < 0)
        close_handle(handle, kind);
    return fd;
}

/* The caller holds the lock. */
static int remove_descriptor(int fd) {
    struct file *file = FILE_OF(fd);
    descriptor_of(fd)->file = NULL;
    file->references--;
    if (__release_locks)
        __release_locks(file);
    if (file->references == 0)
        close_handle(file->handle, file->kind);
    return 0;
}

long __windows_close(int fd) {
    HOLD(&__descriptors_lock);
    return remove_descriptor(fd);
}

void __close_descriptors(void) {
    HOLD(&__descriptors_lock);
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        remove_descriptor(fd);
}

long __duplicate(int fd, int flags, unsigned least) {
    HOLD(&__descriptors_lock);
    struct file *file = FILE_OF(fd);
    return least < MOST_DESCRIPTORS ? add_descriptor(file, flags, least) : -EINVAL;
}

long __windows_dup(int fd) { return __duplicate(fd, 0, 0); }

long __windows_dup3(int fd, unsigned copy, int flags) {
    HOLD(&__descriptors_lock);
    struct file *file = FILE_OF(fd);
    if (copy == fd || copy >= MOST_DESCRIPTORS)
        return copy == fd ? -EINVAL : -EBADF;
    remove_descriptor(copy);
    return add_descriptor(file, flags, copy);
}

long __windows_pipe2(int ends[2], int flags) {
    enum { PIPE_SIZE = 64 << 10 };
    HANDLE reader;
    HANDLE writer;
    TRY(checked(CreatePipe(&reader, &writer, NULL, PIPE_SIZE)));
    int first = __add_file(reader, PIPE, flags | O_RDONLY, 0);
    int second = __add_file(writer, PIPE, flags | O_WRONLY, 0);
    if (first < 0 || second < 0) {
        __windows_close(first);
        __windows_close(second);
        return -EMFILE;
    }
    ends[0] = first;
    ends[1] = second;
    return 0;
}

long __windows_fcntl(int fd, int command, long argument) {
    enum { CHANGEABLE = O_APPEND | O_NONBLOCK };
    struct file *file = FILE_OF(fd);
    switch (command) {
    case F_DUPFD: return __duplicate(fd, 0, argument);
    case F_DUPFD_CLOEXEC: return __duplicate(fd, O_CLOEXEC, argument);
    case F_GETFD: return descriptor_of(fd)->closes_on_exec;
    case F_SETFD:
        descriptor_of(fd)->closes_on_exec = argument & FD_CLOEXEC;
        return 0;
    case F_GETFL: return file->flags;
    case F_SETFL:
        file->flags = (file->flags & ~CHANGEABLE) | (argument & CHANGEABLE);
        return 0;
    case F_GETLK: case F_SETLK: case F_SETLKW: case F_OFD_GETLK: case F_OFD_SETLK: case F_OFD_SETLKW:
        return __control_lock(file, command, (struct flock *)argument);
    default: return -EINVAL;
    }
}
