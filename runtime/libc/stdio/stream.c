/* The standard streams, and how every stream's buffer is filled and emptied. */

#include "stream.h"
#include "thread/thread.h"

static ssize_t read_descriptor(void *fd, char *to, size_t size) { return posix_call(read, *(int *)fd, to, size); }
static ssize_t write_descriptor(void *fd, const char *from, size_t size) {
    return posix_call(write, *(int *)fd, from, size);
}
static int seek_descriptor(void *fd, off_t *offset, int whence) {
    return __posix_result(__os_seek(*(int *)fd, offset, whence));
}
static int close_descriptor(void *fd) { return posix_call(close, *(int *)fd); }

#define DESCRIPTOR_DEVICE {read_descriptor, write_descriptor, seek_descriptor, close_descriptor}
const cookie_io_functions_t __descriptor_device = DESCRIPTOR_DEVICE;

static unsigned char standard_buffers[3][PUSHBACK + BUFSIZ];

#define STANDARD(number, ...) \
    {.buffer = standard_buffers[number] + PUSHBACK, .own_buffer = standard_buffers[number] + PUSHBACK, \
     .size = BUFSIZ, .is_standard = true, \
     .device = DESCRIPTOR_DEVICE, .cookie = &standard[number].fd, .fd = number, __VA_ARGS__}

static FILE standard[3] = {
    STANDARD(0, .can_read = true, .buffering = BUFFERING_UNDECIDED, .next = &standard[1]),
    STANDARD(1, .can_write = true, .buffering = BUFFERING_UNDECIDED, .next = &standard[2]),
    STANDARD(2, .can_write = true, .buffering = _IONBF),
};

FILE *stdin = &standard[0];
FILE *stdout = &standard[1];
FILE *stderr = &standard[2];
FILE *__streams = standard;

void flockfile(FILE *stream) {
    if (__atomic_load_n(&stream->owner, __ATOMIC_RELAXED) != &__self) {
        __acquire(&stream->lock);
        stream->owner = &__self;
    }
    stream->depth++;
}

int ftrylockfile(FILE *stream) {
    if (__atomic_load_n(&stream->owner, __ATOMIC_RELAXED) != &__self && !try_lock(&stream->lock))
        return -1;
    stream->owner = &__self;
    stream->depth++;
    return 0;
}

void funlockfile(FILE *stream) {
    if (--stream->depth == 0) {
        stream->owner = NULL;
        __release(&stream->lock);
    }
}

static size_t write_to_device(FILE *stream, const unsigned char *from, size_t size) {
    size_t done = 0;
    for (ssize_t count; done < size; done += count) {
        count = stream->device.write(stream->cookie, (const char *)from + done, size - done);
        if (count <= 0) {
            stream->has_error = true;
            break;
        }
    }
    return done;
}

/* What cannot be written is dropped. */
static bool drain(FILE *stream) {
    size_t size = unwritten_bytes(stream);
    stream->write_at = stream->buffer;
    return write_to_device(stream, stream->buffer, size) == size;
}

int __synchronize(FILE *stream) {
    bool is_done = !stream->write_at || drain(stream);
    off_t back = -(off_t)unread_bytes(stream);
    int error = errno;
    /* A pipe cannot go back, so the stream keeps what it has read. */
    if (back == 0 || stream->device.seek(stream->cookie, &back, SEEK_CUR) == 0)
        make_idle(stream);
    errno = error;
    return is_done ? 0 : EOF;
}

static int synchronize_all(bool includes_input) {
    int result = 0;
    lock(&__stream_list_lock);
    for (FILE *stream = __streams; stream; stream = stream->next) {
        if (unwritten_bytes(stream) > 0) {
            result |= fflush(stream);
        } else if (includes_input && ftrylockfile(stream) == 0) {
            /* Another thread may hold it for ever, waiting for input. */
            __synchronize(stream);
            funlockfile(stream);
        }
    }
    unlock(&__stream_list_lock);
    return result;
}

int fflush(FILE *stream) {
    if (!stream)
        return synchronize_all(false);
    HOLD(stream);
    return __synchronize(stream);
}

static void finish_streams(void) { synchronize_all(true); }

static bool start(FILE *stream, bool is_allowed) {
    __finish_streams = finish_streams;
    if (!is_allowed) {
        stream->has_error = true;
        errno = EBADF;
        return false;
    }
    if (stream->orientation == 0)
        stream->orientation = -1;
    if (stream->buffering == BUFFERING_UNDECIDED)
        stream->buffering = stream->fd >= 0 && __os_is_terminal(stream->fd) ? _IOLBF : _IOFBF;
    bool is_ready = __synchronize(stream) == 0;
    make_idle(stream);
    return is_ready;
}

bool __start_reading(FILE *stream) {
    if (!stream->read_at && start(stream, stream->can_read))
        stream->read_at = stream->read_end = stream->buffer;
    return stream->read_at;
}

static bool start_writing(FILE *stream) {
    if (!stream->write_at && start(stream, stream->can_write)) {
        stream->write_at = stream->buffer;
        stream->write_end = stream->buffer + (stream->buffering == _IONBF ? 0 : stream->size);
    }
    return stream->write_at;
}

static size_t read_from_device(FILE *stream, void *to, size_t size) {
    if (!__start_reading(stream) || stream->is_at_end)
        return 0;
    /* A prompt appears before the program waits for its answer. */
    if (stream->buffering != _IOFBF && stdout->buffering == _IOLBF && stdout != stream && ftrylockfile(stdout) == 0) {
        __synchronize(stdout);
        funlockfile(stdout);
    }
    ssize_t count = stream->device.read(stream->cookie, to, size);
    stream->is_at_end = count == 0;
    stream->has_error |= count < 0;
    return MAX(count, 0);
}

bool __refill(FILE *stream) {
    size_t count = read_from_device(stream, stream->buffer, stream->buffering == _IONBF ? 1 : stream->size);
    if (count > 0) {
        stream->read_at = stream->buffer;
        stream->read_end = stream->buffer + count;
    }
    return count > 0;
}

/* Large transfers pass the buffer by. */
size_t __read_bytes(FILE *stream, void *to, size_t size) {
    size_t done = 0;
    for (size_t count = 1; done < size && count > 0; done += count) {
        if (unread_bytes(stream) == 0 && (size - done >= stream->size || stream->buffering == _IONBF)) {
            count = read_from_device(stream, (char *)to + done, size - done);
        } else if (peek_byte(stream) == EOF) {
            break;
        } else {
            count = MIN(unread_bytes(stream), size - done);
            memcpy((char *)to + done, stream->read_at, count);
            stream->read_at += count;
        }
    }
    return done;
}

size_t __write_bytes(FILE *stream, const void *from, size_t size) {
    if (size == 0 || !start_writing(stream))
        return 0;
    if (size > (size_t)(stream->write_end - stream->write_at)) {
        if (!drain(stream))
            return 0;
        if (size >= (size_t)(stream->write_end - stream->write_at))
            return write_to_device(stream, from, size);
    }
    memcpy(stream->write_at, from, size);
    stream->write_at += size;
    return stream->buffering == _IOLBF && memchr(from, '\n', size) && !drain(stream) ? 0 : size;
}
