/* Messages on standard error. */

#include "stream.h"
#include <err.h>

/* Leaves the stream's orientation alone. */
static void explain(const char *subject, const char *meaning) {
    HOLD(stderr);
    int orientation = stderr->orientation;
    fprintf(stderr, "%s%s%s\n", subject ? subject : "", subject && *subject ? ": " : "", meaning);
    stderr->orientation = orientation;
}

void perror(const char *subject) { explain(subject, strerror(errno)); }
void psignal(int number, const char *subject) { explain(subject, strsignal(number)); }

static void complain(const char *format, va_list arguments, const char *reason) {
    HOLD(stderr);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    if (format)
        vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", format && *reason ? ": " : "", reason);
}

void vwarn(const char *format, va_list arguments) { complain(format, arguments, strerror(errno)); }
void vwarnx(const char *format, va_list arguments) { complain(format, arguments, ""); }

void verr(int status, const char *format, va_list arguments) {
    vwarn(format, arguments);
    exit(status);
}

void verrx(int status, const char *format, va_list arguments) {
    vwarnx(format, arguments);
    exit(status);
}

void warn(const char *format, ...) { WITH_ARGUMENTS(format, vwarn(format, arguments)); }
void warnx(const char *format, ...) { WITH_ARGUMENTS(format, vwarnx(format, arguments)); }
void err(int status, const char *format, ...) { WITH_ARGUMENTS(format, verr(status, format, arguments)); }
void errx(int status, const char *format, ...) { WITH_ARGUMENTS(format, verrx(status, format, arguments)); }
