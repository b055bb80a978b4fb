/* Reading, writing and seeking. */

#include "stream.h"
#include <stdio_ext.h>

int getc_unlocked(FILE *stream) { return next_byte(stream); }
int getchar_unlocked(void) { return next_byte(stdin); }

int fgetc(FILE *stream) {
    if (!__is_threaded && stream->read_at != stream->read_end)
        return *stream->read_at++;
    HOLD(stream);
    return next_byte(stream);
}

ALIAS(getc, fgetc);
int getchar(void) { return fgetc(stdin); }

int ungetc(int byte, FILE *stream) {
    HOLD(stream);
    if (byte == EOF || !__start_reading(stream) || stream->read_at == stream->buffer - PUSHBACK)
        return EOF;
    stream->is_at_end = false;
    stream->read_at--;
    *stream->read_at = byte;
    return (unsigned char)byte;
}

static inline bool has_room_for(const FILE *stream, unsigned char byte) {
    return stream->write_at != stream->write_end && (byte != '\n' || stream->buffering == _IOFBF);
}

int putc_unlocked(int byte, FILE *stream) {
    if (has_room_for(stream, byte)) {
        *stream->write_at++ = byte;
        return (unsigned char)byte;
    }
    return __write_bytes(stream, &(char){byte}, 1) ? (unsigned char)byte : EOF;
}

int putchar_unlocked(int byte) { return putc_unlocked(byte, stdout); }

int fputc(int byte, FILE *stream) {
    if (!__is_threaded && has_room_for(stream, byte)) {
        *stream->write_at++ = byte;
        return (unsigned char)byte;
    }
    HOLD(stream);
    return putc_unlocked(byte, stream);
}

ALIAS(putc, fputc);
int putchar(int byte) { return fputc(byte, stdout); }

size_t fread(void *to, size_t each, size_t count, FILE *stream) {
    HOLD(stream);
    return each == 0 ? 0 : __read_bytes(stream, to, each * count) / each;
}

size_t fwrite(const void *from, size_t each, size_t count, FILE *stream) {
    HOLD(stream);
    return each == 0 ? 0 : __write_bytes(stream, from, each * count) / each;
}

int fputs(const char *text, FILE *stream) {
    size_t length = strlen(text);
    return fwrite(text, 1, length, stream) == length ? 1 : EOF;
}

int puts(const char *text) {
    HOLD(stdout);
    return fputs(text, stdout) == EOF ? EOF : putc_unlocked('\n', stdout);
}

/* Moves at most `room` bytes out of the buffer, up to and including `last`. Returns 0 at the end or on an error. */
static size_t read_piece(FILE *stream, char *to, size_t room, int last) {
    if (peek_byte(stream) == EOF)
        return 0;
    size_t size = MIN(unread_bytes(stream), room);
    char *end = memccpy(to, stream->read_at, last, size);
    if (end)
        size = (size_t)(end - to);
    stream->read_at += size;
    return size;
}

char *fgets(char *line, int room, FILE *stream) {
    if (room <= 0)
        return NULL;
    HOLD(stream);
    size_t length = 0;
    while (length < room - 1u && (length == 0 || line[length - 1] != '\n')) {
        size_t size = read_piece(stream, line + length, room - 1 - length, '\n');
        if (size == 0 && (length == 0 || (!stream->is_at_end && errno != EAGAIN)))
            return NULL;
        if (size == 0)
            break;
        length += size;
    }
    line[length] = 0;
    return line;
}

/* For programs in C99 and before. */
char *gets(char *line) {
    char *result = fgets(line, INT_MAX, stdin);
    if (result)
        *strchrnul(line, '\n') = 0;
    return result;
}

ssize_t getdelim(char **line, size_t *room, int last, FILE *stream) {
    if (!line || !room)
        return fail(EINVAL);
    HOLD(stream);
    *room = *line ? *room : 0;
    size_t length = 0;
    size_t size;
    do {
        if (!RESERVE(*line, *room, length + 2)) {
            stream->has_error = true;
            return -1;
        }
        size = read_piece(stream, *line + length, *room - 1 - length, last);
        length += size;
    } while (size > 0 && (*line)[length - 1] != (char)last);
    (*line)[length] = 0;
    return length > 0 ? (ssize_t)length : -1;
}

ssize_t getline(char **line, size_t *room, FILE *stream) { return getdelim(line, room, '\n', stream); }

int fseeko(FILE *stream, off_t offset, int whence) {
    if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)
        return fail(EINVAL);
    HOLD(stream);
    if (stream->write_at && __synchronize(stream) != 0)
        return -1;
    if (whence == SEEK_CUR)
        offset -= (off_t)unread_bytes(stream);
    if (stream->device.seek(stream->cookie, &offset, whence) != 0)
        return -1;
    make_idle(stream);
    stream->is_at_end = false;
    return 0;
}

off_t ftello(FILE *stream) {
    HOLD(stream);
    off_t offset = 0;
    int whence = stream->appends && unwritten_bytes(stream) > 0 ? SEEK_END : SEEK_CUR;
    if (stream->device.seek(stream->cookie, &offset, whence) != 0)
        return -1;
    return offset + (off_t)unwritten_bytes(stream) - (off_t)unread_bytes(stream);
}

int fseek(FILE *stream, long offset, int whence) { return fseeko(stream, offset, whence); }

long ftell(FILE *stream) {
    off_t offset = ftello(stream);
    return offset > LONG_MAX ? fail(EOVERFLOW) : offset;
}

int fgetpos(FILE *stream, fpos_t *position) {
    position->__offset = ftello(stream);
    return position->__offset < 0 ? -1 : 0;
}

int fsetpos(FILE *stream, const fpos_t *position) { return fseeko(stream, position->__offset, SEEK_SET); }

void rewind(FILE *stream) {
    fseeko(stream, 0, SEEK_SET);
    clearerr(stream);
}

void clearerr(FILE *stream) {
    HOLD(stream);
    stream->is_at_end = stream->has_error = false;
}

int feof(FILE *stream) { return stream->is_at_end; }
int ferror(FILE *stream) { return stream->has_error; }

size_t __fbufsize(FILE *stream) { return stream->size; }
size_t __fpending(FILE *stream) { return unwritten_bytes(stream); }
size_t __freadahead(FILE *stream) { return unread_bytes(stream); }
int __flbf(FILE *stream) { return stream->buffering == _IOLBF; }
int __freadable(FILE *stream) { return stream->can_read; }
int __fwritable(FILE *stream) { return stream->can_write; }
int __freading(FILE *stream) { return stream->read_at || !stream->can_write; }
int __fwriting(FILE *stream) { return stream->write_at || !stream->can_read; }
const char *__freadptr(FILE *stream, size_t *size) {
    *size = unread_bytes(stream);
    return *size ? (char *)stream->read_at : NULL;
}
void __freadptrinc(FILE *stream, size_t size) { stream->read_at += size; }
void __fpurge(FILE *stream) { make_idle(stream); }
void __fseterr(FILE *stream) { stream->has_error = true; }
