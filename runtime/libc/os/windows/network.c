/* The options of sockets, and the names of hosts. */

#include "net/host.h"
#include "socket.h"
#include <netinet/tcp.h>
#include <sys/time.h>

static const struct option {
    short level;
    short name;
    unsigned short windows_name;
} OPTIONS[] = {
    {SOL_SOCKET, SO_ACCEPTCONN, 2},       {SOL_SOCKET, SO_KEEPALIVE, 8},
    {SOL_SOCKET, SO_DONTROUTE, 0x10},     {SOL_SOCKET, SO_BROADCAST, 0x20},
    {SOL_SOCKET, SO_LINGER, 0x80},        {SOL_SOCKET, SO_OOBINLINE, 0x100},
    {SOL_SOCKET, SO_SNDBUF, 0x1001},      {SOL_SOCKET, SO_RCVBUF, 0x1002},
    {SOL_SOCKET, SO_SNDTIMEO, 0x1005},    {SOL_SOCKET, SO_RCVTIMEO, 0x1006},
    {SOL_SOCKET, SO_ERROR, 0x1007},       {SOL_SOCKET, SO_TYPE, 0x1008},
    {IPPROTO_TCP, TCP_NODELAY, 1},        {IPPROTO_TCP, TCP_KEEPIDLE, 3},
    {IPPROTO_TCP, TCP_KEEPCNT, 16},       {IPPROTO_TCP, TCP_KEEPINTVL, 17},
    {IPPROTO_IP, IP_TOS, 3},              {IPPROTO_IP, IP_TTL, 4},
    {IPPROTO_IP, IP_MULTICAST_IF, 9},     {IPPROTO_IP, IP_MULTICAST_TTL, 10},
    {IPPROTO_IP, IP_MULTICAST_LOOP, 11},  {IPPROTO_IP, IP_ADD_MEMBERSHIP, 12},
    {IPPROTO_IP, IP_DROP_MEMBERSHIP, 13}, {IPPROTO_IPV6, IPV6_V6ONLY, 27},
};

static int windows_name(int level, int name) {
    for (const struct option *option = OPTIONS; option < OPTIONS + LENGTH(OPTIONS); option++)
        if (option->level == level && option->name == name)
            return option->windows_name;
    return -ENOPROTOOPT;
}

static int windows_level(int level) { return level == SOL_SOCKET ? WSA_SOL_SOCKET : level; }
static bool is_timeout(int level, int name) {
    return level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO);
}

long __windows_setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
    HANDLE handle = SOCKET_OF(fd)->handle;
    const struct timeval *time = value;
    const struct linger *linger = value;
    DWORD word;
    /* Windows allows by default what Linux does with this option. Its namesake would let others take the port. */
    if (level == SOL_SOCKET && name == SO_REUSEADDR)
        return 0;
    if (is_timeout(level, name) && size >= sizeof *time) {
        word = MIN(time->tv_sec * 1000 + (time->tv_usec + 999) / 1000, INT_MAX);
        value = &word;
        size = sizeof word;
    }
    if (level == SOL_SOCKET && name == SO_LINGER && size >= sizeof *linger) {
        word = linger->l_linger << 16 | (linger->l_onoff != 0);
        value = &word;
        size = sizeof word;
    }
    return checked_socket(WSAsetsockopt(handle, windows_level(level), TRY(windows_name(level, name)), value, size));
}

long __windows_getsockopt(int fd, int level, int name, void *value, socklen_t *room) {
    union {
        int word;
        struct timeval time;
        struct linger linger;
    } answer = {0};
    int size = sizeof answer.word;
    int word = 0;
    TRY(checked_socket(
        WSAgetsockopt(SOCKET_OF(fd)->handle, windows_level(level), TRY(windows_name(level, name)), &word, &size)));
    if (is_timeout(level, name)) {
        answer.time = (struct timeval){word / 1000, word % 1000 * 1000};
        size = sizeof answer.time;
    } else if (level == SOL_SOCKET && name == SO_LINGER) {
        answer.linger = (struct linger){word & 0xffff, (unsigned)word >> 16};
        size = sizeof answer.linger;
    } else {
        answer.word = level == SOL_SOCKET && name == SO_ERROR && word ? -__socket_error(word) : word;
        size = sizeof word;
    }
    *room = MIN(*room, size);
    memcpy(value, &answer, *room);
    return 0;
}

static int lookup_error(int code) {
    enum { WSAHOST_NOT_FOUND = 11001, WSATRY_AGAIN, WSANO_RECOVERY, WSANO_DATA };
    switch (code) {
    case WSAHOST_NOT_FOUND: return EAI_NONAME;
    case WSATRY_AGAIN: return EAI_AGAIN;
    case WSANO_DATA: return EAI_NODATA;
    default: return EAI_FAIL;
    }
}

long __windows_ask_for_addresses(struct host *host, const char *name, int family) {
    enum { WSA_AI_CANONNAME = 2 };
    ADDRINFOA hints = {WSA_AI_CANONNAME, windows_family(family), SOCK_STREAM};
    ADDRINFOA *list;
    __start_sockets();
    int code = WSAgetaddrinfo(name, NULL, &hints, &list);
    if (code != 0)
        return lookup_error(code);
    strlcpy(host->name, list->ai_canonname ?: name, sizeof host->name);
    for (const ADDRINFOA *each = list; each; each = each->ai_next) {
        const union socket_address *found = each->ai_addr;
        if (each->ai_family == AF_INET)
            add_address(host, (struct address){AF_INET, 0, {.s6_addr32 = {found->four.sin_addr.s_addr}}});
        else if (each->ai_family == WSA_AF_INET6)
            add_address(host, (struct address){AF_INET6, found->six.sin6_scope_id, found->six.sin6_addr});
    }
    WSAfreeaddrinfo(list);
    return host->count > 0 ? 0 : EAI_NODATA;
}

long __windows_ask_for_name(struct host *host, const struct address *address) {
    enum { WSA_NI_NAMEREQD = 4 };
    union socket_address place;
    socklen_t size = __socket_address(&place, address, 0);
    place.any.sa_family = windows_family(place.any.sa_family);
    __start_sockets();
    int code = WSAgetnameinfo(&place, size, host->name, sizeof host->name, NULL, 0, WSA_NI_NAMEREQD);
    return code ? lookup_error(code) : 0;
}
