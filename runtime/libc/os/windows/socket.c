/* Sockets of the Internet's two families. */

#include "socket.h"
#include <netinet/tcp.h>

enum { WSAEMSGSIZE = 10040 };

int __socket_error(DWORD code) {
    enum { FIRST = 10000 };
    static const unsigned char ERRORS[] = {
        [4] = EINTR,     [9] = EBADF,     [13] = EACCES, [14] = EFAULT, [22] = EINVAL, [24] = EMFILE, [35] = EAGAIN,
        EINPROGRESS,     EALREADY,        ENOTSOCK,      EDESTADDRREQ,  EMSGSIZE,      EPROTOTYPE,    ENOPROTOOPT,
        EPROTONOSUPPORT, ESOCKTNOSUPPORT, EOPNOTSUPP,    EPFNOSUPPORT,  EAFNOSUPPORT,  EADDRINUSE,    EADDRNOTAVAIL,
        ENETDOWN,        ENETUNREACH,     ENETRESET,     ECONNABORTED,  ECONNRESET,    ENOBUFS,       EISCONN,
        ENOTCONN,        EPIPE,           ETOOMANYREFS,  ETIMEDOUT,     ECONNREFUSED,  ELOOP,         ENAMETOOLONG,
        EHOSTDOWN,       EHOSTUNREACH,
    };
    return code - FIRST < LENGTH(ERRORS) && ERRORS[code - FIRST] ? -ERRORS[code - FIRST] : -EIO;
}

struct address {
    struct sockaddr_in6 value;
    int size;
};

static struct address from_program(const void *given, size_t size) {
    struct address address = {.size = MIN(size, sizeof address.value)};
    memcpy(&address.value, given, address.size);
    address.value.sin6_family = windows_family(address.value.sin6_family);
    return address;
}

static void to_program(struct address address, void *result, socklen_t *room) {
    address.value.sin6_family = linux_family(address.value.sin6_family);
    if (result) {
        memcpy(result, &address.value, MIN(*room, address.size));
        *room = address.size;
    }
}

static int option(struct file *socket, int name) {
    int value = 0;
    int size = sizeof value;
    WSAgetsockopt(socket->handle, WSA_SOL_SOCKET, name, &value, &size);
    return value;
}

/* Before Windows 10 version 2004, WSAPoll is silent about a failed connect. select has always reported it. */
static int missed_events(struct file *socket) {
    FD_SET_OF_ONE connected = {1, {socket->handle}};
    FD_SET_OF_ONE failed = connected;
    if (!socket->is_connecting || WSAselect(0, NULL, &connected, &failed, &(TIMEVAL){0}) <= 0)
        return 0;
    if (connected.fd_count == 0)
        return WSA_ERROR | WSA_HANG_UP | WSA_WRITABLE;
    socket->is_connecting = false;
    return 0;
}

/* Linux reports an unreachable port only to a socket of datagrams that is connected. By default, Windows makes it the
 * error of any such socket's next receive, which ends a server when a client goes away. */
static void report_unreachable(HANDLE socket, BOOL is_wanted) {
    const DWORD SIO_UDP_CONNRESET = 0x9800000c;
    const DWORD SIO_UDP_NETRESET = 0x9800000f;
    DWORD count;
    WSAIoctl(socket, SIO_UDP_CONNRESET, &is_wanted, sizeof is_wanted, NULL, 0, &count, NULL, NULL);
    WSAIoctl(socket, SIO_UDP_NETRESET, &(BOOL){false}, sizeof(BOOL), NULL, 0, &count, NULL, NULL);
}

static bool has_datagrams(struct file *socket) { return option(socket, WSA_SO_TYPE) == SOCK_DGRAM; }

/* The result of sending or receiving, with Linux's error for an unreachable port. */
static int checked_transfer(struct file *socket, int result) {
    int error = checked_socket(result);
    return error == -ECONNRESET && has_datagrams(socket) ? -ECONNREFUSED : error;
}

/* Returns the events, or the error that the call which could not go on should give. */
static int await(struct file *socket, int event, int flags) {
    if (socket->flags & O_NONBLOCK || flags & MSG_DONTWAIT)
        return -EAGAIN;
    DWORD timeout = option(socket, event == WSA_READABLE ? WSA_SO_RCVTIMEO : WSA_SO_SNDTIMEO);
    for (int64_t deadline = timeout ? __now() + timeout * MILLISECOND : NEVER; __now() < deadline;) {
        WSAPOLLFD watched = {socket->handle, event};
        if (due_signals(&__this_thread))
            return timeout ? -EINTR : -ERESTART;
        int count = WSAPoll(&watched, 1, __time_until(deadline, LONGEST_WAIT));
        int events = watched.revents | missed_events(socket);
        if (count != 0 || events != 0)
            return events;
    }
    return -EAGAIN;
}

/* Describes the parts without their first `skipped` bytes. Returns the size of the rest. */
static size_t gather(WSABUF *buffers, const struct msghdr *message, size_t skipped) {
    size_t total = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++) {
        struct iovec part = message->msg_iov[i];
        size_t passed = MIN(skipped, part.iov_len);
        buffers[i] = (WSABUF){MIN(part.iov_len - passed, INT_MAX - total), (char *)part.iov_base + passed};
        skipped -= passed;
        total += buffers[i].len;
    }
    return total;
}

/* Windows has the same values for these. */
enum { SHARED_FLAGS = MSG_OOB | MSG_PEEK | MSG_DONTROUTE };

static long receive(struct file *socket, struct msghdr *message, int flags) {
    WSABUF buffers[message->msg_iovlen + 1];
    message->msg_flags = message->msg_controllen = 0;
    for (size_t done = 0;;) {
        size_t room = gather(buffers, message, done);
        struct address peer = {.size = sizeof peer.value};
        DWORD count = 0, own_flags = flags & SHARED_FLAGS;
        int result = WSARecvFrom(socket->handle, buffers, message->msg_iovlen, &count, &own_flags, &peer.value,
                                 &peer.size, NULL, NULL);
        if (result != 0 && GetLastError() == WSAEMSGSIZE) {
            result = 0;
            count = room;
            message->msg_flags = MSG_TRUNC;
        }
        result = checked_transfer(socket, result);
        if (result == -EAGAIN) {
            result = await(socket, WSA_READABLE, flags);
            if (result >= 0)
                continue;
        }
        if (result < 0)
            return done > 0 || result == -EPIPE ? done : result;
        peer.size = peer.value.sin6_family ? peer.size : 0;
        to_program(peer, message->msg_name, &message->msg_namelen);
        done += count;
        if ((flags & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL || count == 0 || count == room || peer.size > 0)
            return done;
    }
}

static long send_all(struct file *socket, const struct msghdr *message, int flags) {
    WSABUF buffers[message->msg_iovlen + 1];
    struct address peer = from_program(message->msg_name, message->msg_name ? message->msg_namelen : 0);
    for (size_t done = 0;;) {
        size_t rest = gather(buffers, message, done);
        DWORD count = 0;
        int result = WSASendTo(socket->handle, buffers, message->msg_iovlen, &count, flags & SHARED_FLAGS,
                               peer.size ? &peer.value : NULL, peer.size, NULL, NULL);
        result = checked_transfer(socket, result);
        if (result == 0) {
            done += count;
            if (count == rest)
                return done;
        }
        if (result == -EAGAIN)
            result = await(socket, WSA_WRITABLE, flags);
        if (result == -ECONNABORTED)
            result = -EPIPE;
        if (result == -EPIPE && !(flags & MSG_NOSIGNAL))
            __this_thread.pending |= only_signal(SIGPIPE);
        if (result < 0)
            return done > 0 ? done : result;
    }
}

long __windows_recvmsg(int fd, struct msghdr *message, int flags) {
    return message->msg_iovlen > IOV_MAX ? -EMSGSIZE : receive(SOCKET_OF(fd), message, flags);
}

long __windows_sendmsg(int fd, const struct msghdr *message, int flags) {
    if (message->msg_controllen > 0)
        return -ENOSYS;
    return message->msg_iovlen > IOV_MAX ? -EMSGSIZE : send_all(SOCKET_OF(fd), message, flags);
}

long __windows_recvfrom(int fd, void *data, size_t room, int flags, void *peer, socklen_t *peer_size) {
    struct msghdr message = {peer, peer ? *peer_size : 0, &(struct iovec){data, room}, 1};
    long size = TRY(receive(SOCKET_OF(fd), &message, flags));
    if (peer)
        *peer_size = message.msg_namelen;
    return size;
}

long __windows_sendto(int fd, void *data, size_t size, int flags, void *peer, socklen_t peer_size) {
    return send_all(SOCKET_OF(fd), &(struct msghdr){peer, peer_size, &(struct iovec){data, size}, 1}, flags);
}

static long transfer(struct file *socket, const struct iovec *parts, int count, bool is_write) {
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
    return is_write ? send_all(socket, &message, 0) : receive(socket, &message, 0);
}

static int available(struct file *socket) {
    enum { WSA_FIONREAD = 0x4004667f };
    DWORD count = 0;
    WSAioctlsocket(socket->handle, WSA_FIONREAD, &count);
    return count;
}

void __start_sockets(void) {
    enum { VERSION = 0x202 };
    static SRWLOCK lock;
    static struct socket_calls calls;
    HOLD(&lock);
    if (__socket_calls)
        return;
    /* Winsock finds its libraries by this variable, which a parent may have left out. */
    WCHAR root[PATH_MAX];
    if (GetEnvironmentVariableW(u"SystemRoot", NULL, 0) == 0 && GetSystemWindowsDirectoryW(root, PATH_MAX) > 0)
        SetEnvironmentVariableW(u"SystemRoot", root);
    WSAStartup(VERSION, (long[64]){0});
    calls = (struct socket_calls){transfer, available, WSAPoll, missed_events, WSAclosesocket};
    __socket_calls = &calls;
}

/* SOCK_NONBLOCK and SOCK_CLOEXEC have the values of their namesakes for files. */
static long adopt(HANDLE handle, int flags) {
    const DWORD WSA_FIONBIO = 0x8004667e;
    if (handle == INVALID_HANDLE_VALUE)
        return __socket_error(GetLastError());
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
    WSAioctlsocket(handle, WSA_FIONBIO, &(DWORD){true});
    return __add_file(handle, SOCKET, O_RDWR | (flags & (SOCK_NONBLOCK | SOCK_CLOEXEC)), 0);
}

long __windows_socket(int family, int type, int protocol) {
    enum { OVERLAPPED_WITHOUT_INHERITANCE = 0x81, WSA_IPV6_V6ONLY = 27 };
    if (family != AF_INET && family != AF_INET6)
        return -EAFNOSUPPORT;
    __start_sockets();
    int plain_type = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    HANDLE handle = WSASocketW(windows_family(family), plain_type, protocol, NULL, 0, OVERLAPPED_WITHOUT_INHERITANCE);
    /* As on Linux, it serves both families unless it is told not to. */
    if (family == AF_INET6 && handle != INVALID_HANDLE_VALUE)
        WSAsetsockopt(handle, IPPROTO_IPV6, WSA_IPV6_V6ONLY, &(int){false}, sizeof(int));
    if (plain_type == SOCK_DGRAM && handle != INVALID_HANDLE_VALUE)
        report_unreachable(handle, false);
    return adopt(handle, type);
}

long __windows_bind(int fd, const void *given, socklen_t size) {
    struct address address = from_program(given, size);
    return checked_socket(WSAbind(SOCKET_OF(fd)->handle, &address.value, address.size));
}

long __windows_connect(int fd, const void *given, socklen_t size) {
    struct file *socket = SOCKET_OF(fd);
    struct address address = from_program(given, size);
    int result = checked_socket(WSAconnect(socket->handle, &address.value, address.size));
    if (result == 0 && has_datagrams(socket))
        report_unreachable(socket->handle, address.value.sin6_family != AF_UNSPEC);
    if (result != -EAGAIN)
        return result;
    socket->is_connecting = true;
    result = await(socket, WSA_WRITABLE, 0);
    if (result < 0)
        return result == -EAGAIN ? -EINPROGRESS : -EINTR;
    int error = option(socket, WSA_SO_ERROR);
    if (error)
        return __socket_error(error);
    return (result & (WSA_WRITABLE | WSA_ERROR)) == WSA_WRITABLE ? 0 : -ECONNREFUSED;
}

long __windows_listen(int fd, int backlog) { return checked_socket(WSAlisten(SOCKET_OF(fd)->handle, backlog)); }
long __windows_shutdown(int fd, int how) { return checked_socket(WSAshutdown(SOCKET_OF(fd)->handle, how)); }

long __windows_accept4(int fd, void *result, socklen_t *room, int flags) {
    for (struct file *socket = SOCKET_OF(fd);; TRY(await(socket, WSA_READABLE, 0))) {
        struct address peer = {.size = sizeof peer.value};
        long accepted = adopt(WSAaccept(socket->handle, &peer.value, &peer.size), flags);
        if (accepted >= 0)
            to_program(peer, result, room);
        if (accepted != -EAGAIN)
            return accepted;
    }
}

static long name_of(__typeof__(WSAgetsockname) ask, int fd, void *result, socklen_t *room) {
    struct address address = {.size = sizeof address.value};
    TRY(checked_socket(ask(SOCKET_OF(fd)->handle, &address.value, &address.size)));
    to_program(address, result, room);
    return 0;
}

long __windows_getsockname(int fd, void *result, socklen_t *room) { return name_of(WSAgetsockname, fd, result, room); }
long __windows_getpeername(int fd, void *result, socklen_t *room) { return name_of(WSAgetpeername, fd, result, room); }

/* Joins two sockets over the loopback interface. The second of a pair of streams listens until it is replaced. */
static int join(int ends[2], bool is_stream) {
    struct sockaddr_in places[2];
    struct sockaddr_in caller;
    socklen_t size = sizeof caller;
    for (int i = 0; i < 2; i++) {
        places[i] = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        TRY(__windows_bind(TRY(ends[i]), &places[i], size));
        TRY(__windows_getsockname(ends[i], &places[i], &size));
    }
    TRY(is_stream ? __windows_listen(ends[1], 1) : __windows_connect(ends[1], &places[0], size));
    TRY(__windows_connect(ends[0], &places[1], size));
    if (!is_stream)
        return 0;
    int listener = ends[1];
    ends[1] = __windows_accept4(listener, &caller, &size, 0);
    __windows_close(listener);
    for (int i = 0; i < 2; i++)
        WSAsetsockopt(SOCKET_OF(TRY(ends[i]))->handle, IPPROTO_TCP, TCP_NODELAY, &(int){true}, sizeof(int));
    /* Another process may have called first. */
    bool is_own = caller.sin_port == places[0].sin_port && caller.sin_addr.s_addr == places[0].sin_addr.s_addr;
    return is_own ? 0 : -ECONNABORTED;
}

long __windows_socketpair(int family, int type, int protocol, int result[2]) {
    int plain_type = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (family != AF_UNIX)
        return -EOPNOTSUPP;
    int ends[] = {__windows_socket(AF_INET, plain_type, 0), __windows_socket(AF_INET, plain_type, 0)};
    int error = join(ends, plain_type == SOCK_STREAM);
    for (int i = 0; i < 2; i++) {
        if (error < 0) {
            __windows_close(ends[i]);
            continue;
        }
        result[i] = ends[i];
        __file_of(ends[i])->flags |= type & SOCK_NONBLOCK;
        __this_thread.process->descriptors[ends[i]].closes_on_exec = type & SOCK_CLOEXEC;
    }
    return error;
}
