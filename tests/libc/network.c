/* Addresses as text, and sockets between the two ends of this program. */

#include "show.h"
#include <arpa/inet.h>
#include <netdb.h>
#include <sys/epoll.h>
#include <sys/time.h>

static void addresses(void) {
    static const char *const TEXTS[] = {
        "1.2.3.4",
        "1.2.3",
        "0x7f.1",
        "010.1.1.1",
        "256.1.1.1",
        "1.2.3.4.5",
        "1..2",
        "4294967295",
        "",
        "::",
        "::1",
        "1::",
        ":1",
        "1:",
        "1:0:0:2:0:0:0:3",
        "1:2:3:4:5:6:7:8",
        "1:2:3:4:5:6:7::",
        "1:2:3:4:5:6:7:8:9",
        "1::2::3",
        "::ffff:1.2.3.4",
        "12345::",
        "A:0:b::",
        ":::",
    };
    EACH(text, TEXTS) {
        char bytes[16], back[64];
        printf("%s: %x", *text, inet_addr(*text));
        printf(" %s", inet_pton(AF_INET, *text, bytes) ? inet_ntop(AF_INET, bytes, back, sizeof back) : "no");
        printf(" %s\n", inet_pton(AF_INET6, *text, bytes) ? inet_ntop(AF_INET6, bytes, back, sizeof back) : "no");
    }
}

static void look_up(const char *name, const char *service, struct addrinfo hints) {
    struct addrinfo *list = NULL;
    hints.ai_flags |= AI_NUMERICHOST;
    SHOW(getaddrinfo(name, service, &hints, &list));
    for (struct addrinfo *each = list; each; each = each->ai_next) {
        char host[64], port[8];
        getnameinfo(each->ai_addr, each->ai_addrlen, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
        printf("%s %s %d %d\n", host, port, each->ai_socktype, each->ai_protocol);
    }
    freeaddrinfo(list);
}

static void connection(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0), set = epoll_create1(0);
    assert(bind(server, (void *)&address, size) == 0 && listen(server, 1) == 0
           && getsockname(server, (void *)&address, &size) == 0);
    SHOW(connect(client, (void *)&address, size));
    int peer = accept(server, NULL, NULL);
    char text[8] = "";
    SHOW(setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval))),
        SHOW_ERROR(recv(peer, text, 8, 0));
    struct epoll_event event = {EPOLLIN, {.u64 = 1ULL << 40}}, ready;
    epoll_ctl(set, EPOLL_CTL_ADD, peer, &event), send(client, "hello", 5, 0);
    SHOW(epoll_wait(set, &ready, 1, -1)), SHOW(ready.data.u64), SHOW(recv(peer, text, 8, 0)), SHOW_TEXT(text);
}

static void passing(void) {
    int ends[2], fd = STDOUT_FILENO;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){(char[]){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), SHOW(sendmsg(ends[0], &message, 0)), SHOW(recvmsg(ends[1], &message, 0));
    memcpy(&fd, CMSG_DATA(header), sizeof fd), SHOW(!CMSG_NXTHDR(&message, header)), fflush(stdout),
        dprintf(fd, "passed %d\n", fd > 2);
}

int main(void) {
    addresses(), connection(), passing();
    look_up("1.2.3.4", "80", (struct addrinfo){0}),
        look_up("1.2.3.4", NULL, (struct addrinfo){AI_V4MAPPED, AF_INET6, SOCK_DGRAM});
    look_up(NULL, "1", (struct addrinfo){AI_PASSIVE, AF_INET, SOCK_STREAM}),
        look_up("fe80::1%lo", "2", (struct addrinfo){0, 0, SOCK_STREAM});
    look_up("name", "1", (struct addrinfo){0}), look_up("::1", "x", (struct addrinfo){AI_NUMERICSERV}),
        look_up("::1", "1", (struct addrinfo){0, 99});
}
