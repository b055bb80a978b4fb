/* A stream is a buffer in front of a device: a descriptor, memory, or the program's own functions.
 *
 * At any time it is reading, writing or idle, and the pointers of the other direction are null. So the quick paths
 * only compare two pointers, and all else happens when those meet. */
#pragma once

#include "os/os.h"
#include <stdio.h>

/* A buffer has this much room before its start, so that ungetc and ungetwc always work. */
enum { PUSHBACK = 8 };
/* Besides _IOFBF and the like: by lines if it turns out to be a terminal. */
enum { BUFFERING_UNDECIDED = -1 };

struct __stream {
    unsigned char *read_at;
    unsigned char *read_end;
    unsigned char *write_at;
    unsigned char *write_end;
    /* The buffer is the stream's own, of BUFSIZ bytes, unless setvbuf has lent it the program's. */
    unsigned char *buffer;
    unsigned char *own_buffer;
    size_t size;
    signed char buffering;
    signed char orientation;
    bool can_read;
    bool can_write;
    bool appends;
    bool is_at_end;
    bool has_error;
    bool is_standard;

    cookie_io_functions_t device;
    void *cookie;
    /* -1 for other devices. */
    int fd;
    /* The command that popen started. */
    pid_t child;

    int lock;
    int depth;
    void *owner;
    FILE *next;
};

/* All that are open, under `__stream_list_lock`. */
extern FILE *__streams;

static inline FILE *hold_stream(FILE *stream) {
    if (!__is_threaded)
        return NULL;
    flockfile(stream);
    return stream;
}


static inline void release_stream(FILE **held) {
    if (*held)
        funlockfile(*held);
}

/* Locks a stream until the end of the block. */
#define HOLD(stream) FILE *held __attribute__((cleanup(release_stream))) = hold_stream(stream)

/* Makes a stream for a mode such as "r+", and lists it. The device's data, if it has any, follows at `cookie`. */
FILE *__open_stream(const char *mode, cookie_io_functions_t device, size_t cookie_size);
extern const cookie_io_functions_t __descriptor_device;

/* The rest is for a stream that is held. */

static inline size_t unread_bytes(const FILE *stream) { return stream->read_end - stream->read_at; }
static inline size_t unwritten_bytes(const FILE *stream) {
    return stream->write_at ? stream->write_at - stream->buffer : 0;
}

static inline void make_idle(FILE *stream) {
    stream->read_at = stream->read_end = stream->write_at = stream->write_end = NULL;
}

/* Brings the device up to the stream's position. Returns 0 or EOF. */
int __synchronize(FILE *stream);
bool __start_reading(FILE *stream);
/* Returns whether there is now a byte to read. */
bool __refill(FILE *stream);
size_t __read_bytes(FILE *stream, void *to, size_t size);
size_t __write_bytes(FILE *stream, const void *from, size_t size);

static inline int peek_byte(FILE *stream) {
    return stream->read_at != stream->read_end || __refill(stream) ? *stream->read_at : EOF;
}

static inline int next_byte(FILE *stream) {
    return stream->read_at != stream->read_end || __refill(stream) ? *stream->read_at++ : EOF;
}
