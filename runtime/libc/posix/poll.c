/* Waiting for several descriptors at once. */

#include "os/os.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

/* The kernel overwrites a timeout with the time that is left, so it gets a copy. */
int ppoll(struct pollfd *watched, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
    struct timespec left = timeout ? *timeout : (struct timespec){0};
    return posix_wait(ppoll, watched, count, timeout ? &left : NULL, mask, sizeof *mask);
}

int poll(struct pollfd *watched, nfds_t count, int milliseconds) {
    struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    return ppoll(watched, count, milliseconds < 0 ? NULL : &timeout, NULL);
}

int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent, const struct timespec *timeout,
            const sigset_t *mask) {
    struct timespec left = timeout ? *timeout : (struct timespec){0};
    long mask_and_size[] = {(long)mask, sizeof *mask};
    return posix_wait(pselect6, count, readable, writable, urgent, timeout ? &left : NULL, mask_and_size);
}

int select(int count, fd_set *readable, fd_set *writable, fd_set *urgent, struct timeval *timeout) {
    if (!timeout)
        return pselect(count, readable, writable, urgent, NULL, NULL);
    if (timeout->tv_sec < 0 || timeout->tv_usec < 0)
        return fail(EINVAL);
    struct timespec left = {timeout->tv_sec + timeout->tv_usec / 1000000, timeout->tv_usec % 1000000 * 1000};
    int result = posix_wait(pselect6, count, readable, writable, urgent, &left, 0);
    *timeout = (struct timeval){left.tv_sec, left.tv_nsec / 1000};
    return result;
}

int epoll_create1(int flags) { return posix_call(epoll_create1, flags); }
int epoll_create(int size) { return size > 0 ? epoll_create1(0) : fail(EINVAL); }

int epoll_ctl(int set, int operation, int fd, struct epoll_event *event) {
    return posix_call(epoll_ctl, set, operation, fd, event);
}

int epoll_pwait(int set, struct epoll_event *events, int most, int milliseconds, const sigset_t *mask) {
    return posix_wait(epoll_pwait, set, events, most, milliseconds, mask, sizeof *mask);
}

int epoll_wait(int set, struct epoll_event *events, int most, int milliseconds) {
    return epoll_pwait(set, events, most, milliseconds, NULL);
}

int eventfd(unsigned count, int flags) { return posix_call(eventfd2, count, flags); }
int eventfd_read(int fd, eventfd_t *count) { return read(fd, count, sizeof *count) < 0 ? -1 : 0; }
int eventfd_write(int fd, eventfd_t count) { return write(fd, &count, sizeof count) < 0 ? -1 : 0; }
