/* Waiting for several descriptors. Windows can wait only for sockets, so pipes and the console are asked in turn. */

#include "windows.h"
#include <poll.h>

enum { READABLE = POLLIN | POLLRDNORM, WRITABLE = POLLOUT | POLLWRNORM, UNASKED = POLLERR | POLLHUP | POLLNVAL };

static int from_winsock(int events) {
    return (events & (WSA_READABLE | WSA_HANG_UP) ? READABLE : 0) | (events & WSA_URGENT ? POLLPRI : 0)
           | (events & (WSA_WRITABLE | WSA_ERROR) ? WRITABLE : 0) | (events & WSA_ERROR ? POLLERR | POLLHUP : 0);
}

/* Looks at all once, and waits for the sockets if nothing else is ready. Returns the number of those that are. */
static int look(struct pollfd *watched, size_t count, int64_t deadline, DWORD pause) {
    WSAPOLLFD sockets[count + 1];
    struct pollfd *owners[count + 1];
    size_t socket_count = 0;
    size_t others = 0;
    size_t ready = 0;
    for (struct pollfd *each = watched; each < watched + count; each++) {
        struct file *file = __file_of(each->fd);
        int events = 0;
        if (each->fd >= 0 && !file) {
            events = POLLNVAL;
        } else if (each->fd >= 0 && file->kind != SOCKET) {
            others++;
            events = __readiness(file);
        }
        events |= (events & POLLIN ? READABLE : 0) | (events & POLLOUT ? WRITABLE : 0);
        each->revents = events & (each->events | UNASKED);
        ready += each->revents != 0;
        if (file && file->kind == SOCKET) {
            events = (each->events & READABLE ? WSA_READABLE : 0) | (each->events & WRITABLE ? WSA_WRITABLE : 0);
            owners[socket_count] = each;
            sockets[socket_count++] = (WSAPOLLFD){file->handle, events | (each->events & POLLPRI ? WSA_URGENT : 0)};
        }
    }
    DWORD wait = ready ? 0 : __time_until(deadline, others ? pause : LONGEST_WAIT);
    int answered = socket_count ? __socket_calls->poll(sockets, socket_count, wait) : 0;
    for (size_t i = 0; i < socket_count; i++) {
        struct file *socket = __file_of(owners[i]->fd);
        int events = answered > 0 ? sockets[i].revents : 0;
        if (socket)
            events |= __socket_calls->missed_events(socket);
        owners[i]->revents = from_winsock(events) & (owners[i]->events | UNASKED);
        ready += owners[i]->revents != 0;
    }
    if (!ready && (socket_count == 0 || answered != 0))
        __sleep_on(NULL, 0, socket_count || others ? __now() + MIN(wait, pause) * MILLISECOND : deadline);
    return ready;
}

static int poll_until(struct pollfd *watched, size_t count, int64_t deadline) {
    enum { LONGEST_PAUSE = 16 };
    for (DWORD pause = 1;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
        int ready = look(watched, count, deadline, pause);
        if (ready > 0 || due_signals(&__this_thread) || __now() >= deadline)
            return ready > 0 || !due_signals(&__this_thread) ? ready : -EINTR;
    }
}

long __windows_ppoll(struct pollfd *watched, size_t count, const struct timespec *timeout, const sigset_t *mask) {
    if (count > MOST_DESCRIPTORS || is_bad_time(timeout))
        return -EINVAL;
    lend_mask(mask);
    return poll_until(watched, count, __deadline_after(timeout));
}

long __windows_pselect6(unsigned limit, fd_set *readable, fd_set *writable, fd_set *urgent,
                        const struct timespec *timeout, const sigset_t *const *mask) {
    static const short ASKED[] = {POLLIN, POLLOUT, POLLPRI};
    static const short FOUND[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    fd_set *const sets[] = {readable, writable, urgent};
    if (limit > FD_SETSIZE)
        return -EINVAL;
    struct pollfd watched[limit + 1];
    for (int fd = 0; fd < limit; fd++) {
        int events = 0;
        for (size_t i = 0; i < LENGTH(sets); i++)
            if (sets[i] && FD_ISSET(fd, sets[i]))
                events |= ASKED[i];
        if (events && !__file_of(fd))
            return -EBADF;
        watched[fd] = (struct pollfd){events ? fd : -1, events};
    }
    TRY(__windows_ppoll(watched, limit, timeout, mask ? *mask : NULL));
    long ready = 0;
    for (int fd = 0; fd < limit; fd++) {
        for (size_t i = 0; i < LENGTH(sets); i++) {
            if (watched[fd].events & ASKED[i] && watched[fd].revents & FOUND[i])
                ready++;
            else if (sets[i])
                FD_CLR(fd, sets[i]);
        }
    }
    return ready;
}
