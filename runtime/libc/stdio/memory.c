/* Streams on memory, and on the program's own functions. */

#include "stream.h"

static ssize_t read_nothing(void *cookie, char *to, size_t size) { return 0; }
static ssize_t discard(void *cookie, const char *from, size_t size) { return size; }
static int refuse_to_seek(void *cookie, off_t *offset, int whence) { return fail(ESPIPE); }
static int close_nothing(void *cookie) { return 0; }

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t device) {
    device = (cookie_io_functions_t){device.read ?: read_nothing, device.write ?: discard,
                                     device.seek ?: refuse_to_seek, device.close ?: close_nothing};
    FILE *stream = __open_stream(mode, device, 0);
    if (stream)
        stream->cookie = cookie;
    return stream;
}

struct memory {
    char *bytes;
    size_t position;
    size_t length;
    size_t room;
    bool appends;
    /* Whether a null character takes the last byte, when the array is full. */
    bool is_always_ended;
    /* If it grows: the program's variables, which follow it. */
    char **shown_bytes;
    size_t *shown_length;
};

static void show(struct memory *memory) {
    if (memory->shown_bytes) {
        *memory->shown_bytes = memory->bytes;
        *memory->shown_length = MIN(memory->position, memory->length);
    }
}

static ssize_t read_memory(void *cookie, char *to, size_t size) {
    struct memory *memory = cookie;
    size = MIN(size, memory->length - MIN(memory->position, memory->length));
    memcpy(to, memory->bytes + memory->position, size);
    memory->position += size;
    return size;
}

static ssize_t write_memory(void *cookie, const char *from, size_t size) {
    struct memory *memory = cookie;
    if (memory->appends)
        memory->position = memory->length;
    if (memory->shown_bytes) {
        if (!RESERVE(memory->bytes, memory->room, memory->position + size + 1))
            return -1;
        if (memory->position > memory->length)
            memset(memory->bytes + memory->length, 0, memory->position - memory->length);
    } else {
        size = MIN(size, memory->room - memory->position);
        if (size == 0)
            return fail(ENOSPC);
    }
    memcpy(memory->bytes + memory->position, from, size);
    memory->position += size;
    if (memory->position > memory->length) {
        memory->length = memory->position;
        if (memory->length < memory->room || memory->is_always_ended)
            memory->bytes[MIN(memory->length, memory->room - 1)] = 0;
    }
    show(memory);
    return size;
}

static int seek_memory(void *cookie, off_t *offset, int whence) {
    struct memory *memory = cookie;
    off_t base = 0;
    if (whence != SEEK_SET)
        base = whence == SEEK_CUR ? memory->position : memory->length;
    if (*offset < -base || *offset > (off_t)(memory->shown_bytes ? PTRDIFF_MAX : memory->room) - base)
        return fail(EINVAL);
    *offset += base;
    memory->position = *offset;
    show(memory);
    return 0;
}

#define MEMORY_DEVICE ((cookie_io_functions_t){read_memory, write_memory, seek_memory, close_nothing})

FILE *fmemopen(void *bytes, size_t size, const char *mode) {
    if (size > PTRDIFF_MAX)
        return fail_null(ENOMEM);
    FILE *stream = __open_stream(mode, MEMORY_DEVICE, sizeof(struct memory) + (bytes ? 0 : size));
    if (!stream)
        return NULL;
    struct memory *memory = stream->cookie;
    *memory = (struct memory){bytes ? bytes : memset(memory + 1, 0, size), .room = size, .appends = *mode == 'a',
                              .is_always_ended = *mode == 'w' && !stream->can_read};
    if (*mode == 'r')
        memory->length = size;
    else if (*mode == 'a')
        memory->position = memory->length = strnlen(memory->bytes, size);
    else if (size > 0)
        memory->bytes[0] = 0;
    return stream;
}

FILE *open_memstream(char **bytes, size_t *length) {
    char *empty = calloc(1, 1);
    FILE *stream = empty ? __open_stream("w", MEMORY_DEVICE, sizeof(struct memory)) : NULL;
    if (!stream) {
        free(empty);
        return NULL;
    }
    *(struct memory *)stream->cookie = (struct memory){empty, .room = 1, .shown_bytes = bytes, .shown_length = length};
    show(stream->cookie);
    return stream;
}
