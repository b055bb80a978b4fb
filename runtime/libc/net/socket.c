/* Sockets and network interfaces. */

#include "os/os.h"
#include <net/if.h>
#include <sys/ioctl.h>

int socket(int family, int type, int protocol) { return posix_call(socket, family, type, protocol); }
int socketpair(int family, int type, int protocol, int ends[2]) {
    return posix_call(socketpair, family, type, protocol, ends);
}
int bind(int fd, const struct sockaddr *address, socklen_t size) { return posix_call(bind, fd, address, size); }
int connect(int fd, const struct sockaddr *address, socklen_t size) { return posix_wait(connect, fd, address, size); }
int listen(int fd, int backlog) { return posix_call(listen, fd, backlog); }
int accept4(int fd, struct sockaddr *peer, socklen_t *size, int flags) {
    return posix_wait(accept4, fd, peer, size, flags);
}
int accept(int fd, struct sockaddr *peer, socklen_t *size) { return accept4(fd, peer, size, 0); }
int shutdown(int fd, int how) { return posix_call(shutdown, fd, how); }
int getsockname(int fd, struct sockaddr *address, socklen_t *size) {
    return posix_call(getsockname, fd, address, size);
}
int getpeername(int fd, struct sockaddr *address, socklen_t *size) {
    return posix_call(getpeername, fd, address, size);
}

int getsockopt(int fd, int level, int name, void *value, socklen_t *size) {
    return posix_call(getsockopt, fd, level, name, value, size);
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
    return posix_call(setsockopt, fd, level, name, value, size);
}

int sockatmark(int fd) {
    int is_at_mark;
    return ioctl(fd, SIOCATMARK, &is_at_mark) < 0 ? -1 : is_at_mark;
}

ssize_t sendto(int fd, const void *data, size_t size, int flags, const struct sockaddr *peer, socklen_t peer_size) {
    return posix_wait(sendto, fd, data, size, flags, peer, peer_size);
}

ssize_t recvfrom(int fd, void *data, size_t room, int flags, struct sockaddr *peer, socklen_t *peer_size) {
    return posix_wait(recvfrom, fd, data, room, flags, peer, peer_size);
}

ssize_t send(int fd, const void *data, size_t size, int flags) { return sendto(fd, data, size, flags, NULL, 0); }
ssize_t recv(int fd, void *data, size_t room, int flags) { return recvfrom(fd, data, room, flags, NULL, NULL); }
ssize_t sendmsg(int fd, const struct msghdr *message, int flags) { return posix_wait(sendmsg, fd, message, flags); }
ssize_t recvmsg(int fd, struct msghdr *message, int flags) { return posix_wait(recvmsg, fd, message, flags); }

struct cmsghdr *__next_control_message(const struct msghdr *message, const struct cmsghdr *current) {
    if (current && (current->cmsg_len < sizeof *current || current->cmsg_len > message->msg_controllen))
        return NULL;
    size_t offset = current ? (const char *)current - (char *)message->msg_control + CMSG_ALIGN(current->cmsg_len) : 0;
    return offset + sizeof *current <= message->msg_controllen ? (void *)((char *)message->msg_control + offset) : NULL;
}

static bool ask_about_interface(unsigned long question, struct ifreq *request) {
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    bool is_answered = ioctl(fd, question, request) == 0;
    os_call(close, fd);
    return is_answered;
}

unsigned if_nametoindex(const char *name) {
    struct ifreq request;
    if (strlcpy(request.ifr_name, name, IF_NAMESIZE) >= IF_NAMESIZE) {
        errno = ENODEV;
        return 0;
    }
    return ask_about_interface(SIOCGIFINDEX, &request) ? request.ifr_ifindex : 0;
}

char *if_indextoname(unsigned index, char *name) {
    struct ifreq request = {.ifr_ifindex = index};
    if (ask_about_interface(SIOCGIFNAME, &request))
        return strcpy(name, request.ifr_name);
    return fail_null(errno == ENODEV ? ENXIO : errno);
}
