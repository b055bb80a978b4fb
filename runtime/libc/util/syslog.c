/* Messages for the system's log, in the form of RFC 3164. */

#include "os/os.h"
#include <stdio.h>
#include <sys/un.h>
#include <syslog.h>

static const char *identity;
static int options;
static int usual_facility = LOG_USER;
static int wanted_levels = LOG_UPTO(LOG_DEBUG);
static int log_fd = -1;
static int log_lock;

static void disconnect(void) {
    if (log_fd >= 0)
        os_call(close, log_fd);
    log_fd = -1;
}

static bool connect_to_log(void) {
    static const struct sockaddr_un ADDRESS = {AF_UNIX, "/dev/log"};
    disconnect();
    log_fd = os_call(socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return log_fd >= 0 && os_call(connect, log_fd, &ADDRESS, sizeof ADDRESS) == 0;
}

void openlog(const char *name, int new_options, int facility) {
    lock(&log_lock);
    identity = name;
    options = new_options;
    usual_facility = facility ?: usual_facility;
    if (options & LOG_NDELAY)
        connect_to_log();
    unlock(&log_lock);
}

void closelog(void) {
    lock(&log_lock);
    disconnect();
    identity = NULL;
    unlock(&log_lock);
}

int setlogmask(int levels) {
    return levels ? __atomic_exchange_n(&wanted_levels, levels, __ATOMIC_RELAXED) : wanted_levels;
}

static bool deliver(const char *line, size_t length) {
    return log_fd >= 0 && os_call(sendto, log_fd, line, length, MSG_NOSIGNAL, 0, 0) >= 0;
}

void vsyslog(int priority, const char *format, va_list arguments) {
    if (!(wanted_levels & LOG_MASK(LOG_PRI(priority))))
        return;
    char line[2048];
    lock(&log_lock);
    size_t start = sprintf(line, "<%d>", LOG_PRI(priority) | (priority & LOG_FACMASK ?: usual_facility));
    start += strftime(line + start, 32, "%b %e %T ", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    size_t length = start + sprintf(line + start, options & LOG_PID ? "%.64s[%d]: " : "%.64s: ",
                                    identity ?: program_invocation_short_name, getpid());
    vsnprintf(line + length, sizeof line - length, format, arguments);
    length = strlen(line);
    bool is_logged = deliver(line, length) || (connect_to_log() && deliver(line, length));
    if (line[length - 1] != '\n')
        line[length++] = '\n';
    if (options & LOG_PERROR)
        os_call(write, STDERR_FILENO, line + start, length - start);
    int console = !is_logged && options & LOG_CONS ? os_open("/dev/console", O_WRONLY | O_NOCTTY | O_CLOEXEC, 0) : -1;
    if (console >= 0) {
        os_call(write, console, line + start, length - start);
        os_call(close, console);
    }
    unlock(&log_lock);
}

void syslog(int priority, const char *format, ...) { WITH_ARGUMENTS(format, vsyslog(priority, format, arguments)); }
