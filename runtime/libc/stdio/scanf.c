/* The members of the scanf family, which differ in where their input comes from. */

#include "scan.h"
#include "stream.h"

static int peek_text(struct scanner *scanner) { return peek(&scanner->text) ?: EOF; }
static void skip_text(struct scanner *scanner) { skip(&scanner->text, 1); }

static int peek_stream(struct scanner *scanner) { return peek_byte(scanner->stream); }
static void skip_stream(struct scanner *scanner) { scanner->stream->read_at++; }

static int peek_wide_stream(struct scanner *scanner) { return ungetwc(fgetwc(scanner->stream), scanner->stream); }
static void skip_wide_stream(struct scanner *scanner) { fgetwc(scanner->stream); }

int vsscanf(const char *text, const char *format, va_list arguments) {
    return __scan(&(struct scanner){peek_text, skip_text, .text = narrow(text)}, narrow(format), arguments);
}

int vswscanf(const wchar_t *text, const wchar_t *format, va_list arguments) {
    return __scan(&(struct scanner){peek_text, skip_text, .text = wide(text)}, wide(format), arguments);
}

int vfscanf(FILE *stream, const char *format, va_list arguments) {
    HOLD(stream);
    return __scan(&(struct scanner){peek_stream, skip_stream, stream}, narrow(format), arguments);
}

int vfwscanf(FILE *stream, const wchar_t *format, va_list arguments) {
    HOLD(stream);
    return __scan(&(struct scanner){peek_wide_stream, skip_wide_stream, stream}, wide(format), arguments);
}

int vscanf(const char *format, va_list arguments) { return vfscanf(stdin, format, arguments); }
int scanf(const char *format, ...) { RETURN_WITH_ARGUMENTS(format, vfscanf(stdin, format, arguments)); }
int fscanf(FILE *stream, const char *format, ...) { RETURN_WITH_ARGUMENTS(format, vfscanf(stream, format, arguments)); }
int sscanf(const char *text, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vsscanf(text, format, arguments));
}

int vwscanf(const wchar_t *format, va_list arguments) { return vfwscanf(stdin, format, arguments); }
int wscanf(const wchar_t *format, ...) { RETURN_WITH_ARGUMENTS(format, vfwscanf(stdin, format, arguments)); }

int fwscanf(FILE *stream, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfwscanf(stream, format, arguments));
}

int swscanf(const wchar_t *text, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vswscanf(text, format, arguments));
}
