/* Sockets between the two ends of this program. */

#include "../libc/show.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/time.h>

enum { MUCH = 4 << 20 };

static int bound(int type, struct sockaddr_in *address) {
    socklen_t size = sizeof *address;
    int fd = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    assert(bind(fd, (void *)address, size) == 0 && getsockname(fd, (void *)address, &size) == 0);
    return fd;
}

static int option(int fd, int level, int name) {
    int value;
    return getsockopt(fd, level, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

static void *send_much(void *fd) {
    assert(write(*(int *)fd, memset(malloc(MUCH), 7, MUCH), MUCH) == MUCH && shutdown(*(int *)fd, SHUT_WR) == 0);
    return NULL;
}

static void streams(void) {
    struct sockaddr_in address, caller;
    char text[8] = "", *large = malloc(MUCH + 1);
    int server = bound(SOCK_STREAM, &address), client = socket(AF_INET, SOCK_STREAM, 0), count, ends[2];
    SHOW_ERROR(bind(client, (void *)&address, sizeof address)), listen(server, 1);
    SHOW(connect(client, (void *)&address, sizeof address));
    int peer = accept(server, (void *)&caller, &(socklen_t){sizeof caller});
    SHOW_TEXT(inet_ntoa(caller.sin_addr)), SHOW(option(peer, SOL_SOCKET, SO_TYPE));
    SHOW(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int))),
        SHOW(option(client, IPPROTO_TCP, TCP_NODELAY));
    SHOW(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval)));
    SHOW_ERROR(read(client, text, 8)), SHOW_ERROR(recv(peer, text, 8, MSG_DONTWAIT)), SHOW_ERROR(listen(1, 1));

    pipe(ends), send(client, "hello", 5, 0);
    struct pollfd watched[] = {{ends[0], POLLIN}, {peer, POLLIN}, {-1}, {server, POLLIN}};
    SHOW(poll(watched, LENGTH(watched), -1)), SHOW(watched[1].revents), ioctl(peer, FIONREAD, &count), SHOW(count);
    SHOW(recv(peer, text, 2, MSG_PEEK)), SHOW(read(peer, text, 8)), SHOW_TEXT(text), write(ends[1], "x", 1);
    fd_set readable = {0};
    FD_SET(ends[0], &readable);
    FD_SET(peer, &readable);
    SHOW(select(ends[0] + 1, &readable, NULL, NULL, NULL)), SHOW(FD_ISSET(peer, &readable));

    pthread_t sender;
    pthread_create(&sender, NULL, send_much, &client), SHOW(recv(peer, large, MUCH + 1, MSG_WAITALL)),
        SHOW(large[MUCH - 1]);
    pthread_join(sender, NULL), SHOW(read(peer, text, 1)), SHOW_ERROR(send(client, "x", 1, MSG_NOSIGNAL));
    close(server), close(client), client = socket(AF_INET, SOCK_STREAM, 0);
    SHOW_ERROR(connect(client, (void *)&address, sizeof address)),
        client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (connect(client, (void *)&address, sizeof address) < 0 && errno == EINPROGRESS)
        poll(&(struct pollfd){client, POLLOUT}, 1, -1), errno = option(client, SOL_SOCKET, SO_ERROR);
    puts(strerror(errno));
}

static void datagrams(void) {
    struct sockaddr_in here, there, from;
    char text[8] = "";
    int receiver = bound(SOCK_DGRAM, &there), sender = bound(SOCK_DGRAM, &here);
    struct msghdr message = {&there, sizeof there, (struct iovec[]){{"one ", 4}, {"packet", 6}}, 2};
    SHOW(sendmsg(sender, &message, 0)), SHOW(sendto(sender, "two", 4, 0, (void *)&there, sizeof there));
    SHOW(recvfrom(receiver, text, 7, 0, (void *)&from, &(socklen_t){sizeof from})), SHOW_TEXT(text);
    SHOW(from.sin_port == here.sin_port), SHOW(read(receiver, text, 8)), SHOW_TEXT(text);
}

/* A server goes on when one of its clients has gone away. */
static void unreachable_port(void) {
    struct sockaddr_in here, gone;
    char text[8] = "";
    int server = bound(SOCK_DGRAM, &here);
    close(bound(SOCK_DGRAM, &gone));
    sendto(server, "lost", 5, 0, (void *)&gone, sizeof gone);
    sendto(server, "next", 5, 0, (void *)&here, sizeof here);
    SHOW(read(server, text, sizeof text));
}

static void pairs(void) {
    for (int type = SOCK_STREAM, ends[2]; type <= SOCK_DGRAM; type++) {
        char text[8] = "";
        SHOW(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends)), SHOW(fcntl(ends[1], F_GETFD));
        write(ends[1], "pair", 4), SHOW(read(ends[0], text, 8)), SHOW_TEXT(text);
    }
}

int main(void) {
    streams();
    datagrams();
    unreachable_port();
    pairs();
}
