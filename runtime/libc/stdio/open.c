/* Opening, closing and configuring streams. */

#include "stream.h"

/* The flags for `open`, or -1. */
static int flags_of(const char *mode) {
    if (*mode != 'r' && *mode != 'w' && *mode != 'a')
        return fail(EINVAL);
    int flags = *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
    for (; *mode && *mode != ','; mode++) {
        switch (*mode) {
        case '+': flags = (flags & ~O_ACCMODE) | O_RDWR; break;
        case 'x': flags |= O_EXCL; break;
        case 'e': flags |= O_CLOEXEC; break;
        }
    }
    return flags;
}

static void take_flags(FILE *stream, int flags) {
    stream->can_read = (flags & O_ACCMODE) != O_WRONLY;
    stream->can_write = (flags & O_ACCMODE) != O_RDONLY;
    stream->appends = flags & O_APPEND;
}

static void use_own_buffer(FILE *stream) {
    stream->buffer = stream->own_buffer;
    stream->size = BUFSIZ;
}

FILE *__open_stream(const char *mode, cookie_io_functions_t device, size_t cookie_size) {
    struct whole {
        FILE stream;
        unsigned char buffer[PUSHBACK + BUFSIZ];
        max_align_t cookie[];
    };
    int flags = flags_of(mode);
    struct whole *whole = flags < 0 ? NULL : malloc(sizeof *whole + cookie_size);
    if (!whole)
        return NULL;
    FILE *stream = &whole->stream;
    *stream = (FILE){.own_buffer = whole->buffer + PUSHBACK, .buffering = BUFFERING_UNDECIDED, .device = device,
                     .cookie = whole->cookie, .fd = -1};
    use_own_buffer(stream);
    take_flags(stream, flags);
    lock(&__stream_list_lock);
    stream->next = __streams;
    __streams = stream;
    unlock(&__stream_list_lock);
    return stream;
}

static void attach(FILE *stream, int fd) {
    stream->device = __descriptor_device;
    stream->cookie = &stream->fd;
    stream->fd = fd;
    if (stream->appends && !stream->can_read)
        __os_seek(fd, &(off_t){0}, SEEK_END);
}

static FILE *open_on(int fd, const char *mode) {
    FILE *stream = __open_stream(mode, __descriptor_device, 0);
    if (stream)
        attach(stream, fd);
    return stream;
}

static int open_path(const char *path, int flags) {
    return flags < 0 ? -1 : __posix_result(os_open(path, flags, 0666));
}

FILE *fopen(const char *path, const char *mode) {
    int fd = open_path(path, flags_of(mode));
    FILE *stream = fd < 0 ? NULL : open_on(fd, mode);
    if (fd >= 0 && !stream)
        os_call(close, fd);
    return stream;
}

FILE *fdopen(int fd, const char *mode) {
    int wanted = flags_of(mode);
    int present = posix_call(fcntl, fd, F_GETFL);
    if (wanted < 0 || present < 0)
        return NULL;
    if ((present & O_ACCMODE) != O_RDWR && (present & O_ACCMODE) != (wanted & O_ACCMODE))
        return fail_null(EINVAL);
    if (wanted & O_APPEND & ~present)
        os_call(fcntl, fd, F_SETFL, present | O_APPEND);
    if (wanted & O_CLOEXEC)
        os_call(fcntl, fd, F_SETFD, FD_CLOEXEC);
    return open_on(fd, mode);
}

/* The stream keeps its descriptor's number, so that child processes see a redirected standard stream too. */
static bool reopen(const char *path, int flags, FILE *stream) {
    char same[DESCRIPTOR_PATH_SIZE];
    HOLD(stream);
    __synchronize(stream);
    int fd = open_path(path ? path : os_descriptor_path(same, stream->fd), flags);
    if (fd < 0)
        return false;
    if (stream->fd < 0) {
        stream->device.close(stream->cookie);
    } else if (fd != stream->fd && os_call(dup3, fd, stream->fd, flags & O_CLOEXEC) >= 0) {
        os_call(close, fd);
        fd = stream->fd;
    }
    make_idle(stream);
    use_own_buffer(stream);
    stream->is_at_end = stream->has_error = false;
    stream->orientation = 0;
    stream->buffering = stream == stderr ? _IONBF : BUFFERING_UNDECIDED;
    take_flags(stream, flags);
    attach(stream, fd);
    return true;
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
    if (reopen(path, flags_of(mode), stream))
        return stream;
    int error = errno;
    fclose(stream);
    return fail_null(error);
}

static int close_device(FILE *stream) {
    HOLD(stream);
    int result = __synchronize(stream);
    result |= stream->device.close(stream->cookie);
    make_idle(stream);
    stream->fd = -1;
    stream->can_read = stream->can_write = false;
    return result ? EOF : 0;
}

/* A standard stream stays listed, since it may be opened again. */
int fclose(FILE *stream) {
    if (stream->is_standard)
        return close_device(stream);
    lock(&__stream_list_lock);
    FILE **link = &__streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    unlock(&__stream_list_lock);
    int result = close_device(stream);
    free(stream);
    return result;
}

int setvbuf(FILE *stream, char *buffer, int buffering, size_t size) {
    if (buffering != _IOFBF && buffering != _IOLBF && buffering != _IONBF)
        return fail(EINVAL);
    HOLD(stream);
    __synchronize(stream);
    stream->buffering = buffering;
    /* What has been read ahead from a pipe must stay where it is. */
    if (stream->read_at)
        return 0;
    if (buffer || buffering == _IONBF)
        use_own_buffer(stream);
    /* A smaller buffer than its own would gain nothing. */
    if (buffer && buffering != _IONBF && size > PUSHBACK + BUFSIZ) {
        stream->buffer = (unsigned char *)buffer + PUSHBACK;
        stream->size = size - PUSHBACK;
    }
    return 0;
}

void setbuffer(FILE *stream, char *buffer, size_t size) { setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size); }
void setbuf(FILE *stream, char *buffer) { setbuffer(stream, buffer, BUFSIZ); }
void setlinebuf(FILE *stream) { setvbuf(stream, NULL, _IOLBF, 0); }
int fileno(FILE *stream) { return stream->fd < 0 ? fail(EBADF) : stream->fd; }
