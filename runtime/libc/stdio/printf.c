/* The members of the printf family, which differ in where their output goes. */

#include "print.h"
#include "stream.h"

/* Output gathers here first, so that a message reaches an unbuffered stream or a descriptor in one piece. */
struct batch {
    struct printer printer;
    bool (*deliver)(void *target, const char *bytes, size_t size);
    void *target;
    char bytes[1024];
};

static void spill_batch(struct printer *printer, const char *bytes, size_t size) {
    struct batch *batch = (struct batch *)printer;
    printer->has_failed |= !batch->deliver(batch->target, batch->bytes, printer->at - batch->bytes);
    printer->at = batch->bytes;
    printer->room = sizeof batch->bytes;
    if (size > printer->room) {
        printer->has_failed |= !batch->deliver(batch->target, bytes, size);
    } else if (size > 0) {
        printer->at = mempcpy(printer->at, bytes, size);
        printer->room -= size;
    }
}

static int print_in_batches(bool (*deliver)(void *, const char *, size_t), void *target, const char *format,
                            va_list arguments) {
    struct batch batch;
    batch.printer = (struct printer){batch.bytes, sizeof batch.bytes, spill_batch};
    batch.deliver = deliver;
    batch.target = target;
    int count = __print(&batch.printer, narrow(format), arguments);
    spill_batch(&batch.printer, NULL, 0);
    return batch.printer.has_failed ? -1 : count;
}

static bool deliver_to_stream(void *stream, const char *bytes, size_t size) {
    return __write_bytes(stream, bytes, size) == size;
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    HOLD(stream);
    return print_in_batches(deliver_to_stream, stream, format, arguments);
}

static bool deliver_to_descriptor(void *fd, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t count = write(*(int *)fd, bytes, size);
        if (count < 0)
            return false;
        bytes += count;
        size -= count;
    }
    return true;
}

int vdprintf(int fd, const char *format, va_list arguments) {
    return print_in_batches(deliver_to_descriptor, &fd, format, arguments);
}

static void keep_what_fits(struct printer *printer, const char *bytes, size_t size) {
    if (printer->room > 0)
        printer->at = mempcpy(printer->at, bytes, printer->room);
    printer->room = 0;
}

int vsnprintf(char *to, size_t room, const char *format, va_list arguments) {
    struct printer printer = {to, room > 0 ? room - 1 : 0, keep_what_fits};
    int count = __print(&printer, narrow(format), arguments);
    if (room > 0)
        *printer.at = 0;
    return count;
}

int vasprintf(char **result, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (length < 0)
        return -1;
    *result = malloc(length + 1u);
    if (!*result)
        return -1;
    return vsnprintf(*result, length + 1u, format, arguments);
}

int vprintf(const char *format, va_list arguments) { return vfprintf(stdout, format, arguments); }
int vsprintf(char *to, const char *format, va_list arguments) { return vsnprintf(to, SIZE_MAX, format, arguments); }

int printf(const char *format, ...) { RETURN_WITH_ARGUMENTS(format, vfprintf(stdout, format, arguments)); }
int fprintf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfprintf(stream, format, arguments));
}
int dprintf(int fd, const char *format, ...) { RETURN_WITH_ARGUMENTS(format, vdprintf(fd, format, arguments)); }
int sprintf(char *to, const char *format, ...) { RETURN_WITH_ARGUMENTS(format, vsprintf(to, format, arguments)); }
int asprintf(char **to, const char *format, ...) { RETURN_WITH_ARGUMENTS(format, vasprintf(to, format, arguments)); }

int snprintf(char *to, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vsnprintf(to, room, format, arguments));
}

/* Wide output goes to a stream, or else to an array. */
struct wide_printer {
    struct printer printer;
    FILE *stream;
    wchar_t *at;
    size_t room;
};

static void widen(struct printer *printer, const char *bytes, size_t size) {
    for (size_t i = 0; i < size && !printer->has_failed; i++)
        printer->put_wide(printer, bytes[i]);
}

static void put_on_stream(struct printer *printer, wchar_t character) {
    printer->has_failed |= fputwc(character, ((struct wide_printer *)printer)->stream) == WEOF;
}

static void put_in_array(struct printer *printer, wchar_t character) {
    struct wide_printer *array = (struct wide_printer *)printer;
    if (array->room > 0) {
        *array->at++ = character;
        array->room--;
    }
}

int vfwprintf(FILE *stream, const wchar_t *format, va_list arguments) {
    HOLD(stream);
    struct wide_printer printer = {{.spill = widen, .put_wide = put_on_stream}, .stream = stream};
    fwide(stream, 1);
    return __print(&printer.printer, wide(format), arguments);
}

int vswprintf(wchar_t *to, size_t room, const wchar_t *format, va_list arguments) {
    if (room == 0)
        return fail(EOVERFLOW);
    struct wide_printer printer = {{.spill = widen, .put_wide = put_in_array}, .at = to, .room = room - 1};
    int count = __print(&printer.printer, wide(format), arguments);
    *printer.at = 0;
    return count >= 0 && (size_t)count >= room ? fail(EOVERFLOW) : count;
}

int vwprintf(const wchar_t *format, va_list arguments) { return vfwprintf(stdout, format, arguments); }
int wprintf(const wchar_t *format, ...) { RETURN_WITH_ARGUMENTS(format, vfwprintf(stdout, format, arguments)); }

int fwprintf(FILE *stream, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfwprintf(stream, format, arguments));
}

int swprintf(wchar_t *to, size_t room, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vswprintf(to, room, format, arguments));
}
