/* Calls that only Linux has, and that programs assume wherever __linux__ is defined. */

#include "os/os.h"
#include <stdarg.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/timerfd.h>

static int control_process(int option, va_list arguments) {
    long words[4];
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = va_arg(arguments, long);
    return posix_call(prctl, option, words[0], words[1], words[2], words[3]);
}

int prctl(int option, ...) { RETURN_WITH_ARGUMENTS(option, control_process(option, arguments)); }

ssize_t sendfile(int to, int from, off_t *offset, size_t size) { return posix_call(sendfile, to, from, offset, size); }

int timerfd_create(int clock, int flags) { return posix_call(timerfd_create, clock, flags); }
int timerfd_gettime(int fd, struct itimerspec *value) { return posix_call(timerfd_gettime, fd, value); }

int timerfd_settime(int fd, int flags, const struct itimerspec *new, struct itimerspec *old) {
    return posix_call(timerfd_settime, fd, flags, new, old);
}

int inotify_init1(int flags) { return posix_call(inotify_init1, flags); }
int inotify_init(void) { return inotify_init1(0); }
int inotify_rm_watch(int fd, int watch) { return posix_call(inotify_rm_watch, fd, watch); }

int inotify_add_watch(int fd, const char *path, uint32_t events) {
    return posix_call(inotify_add_watch, fd, path, events);
}
