/* Names from files and from a name server. The library's calls are wrapped, so that it reads the files of this folder
 * in place of /etc, and finds this program's own server in place of port 53. */

#include "show.h"
#include <arpa/inet.h>
#include <netdb.h>
#include <pthread.h>

static int datagrams, listener, own_port;

FILE *real_fopen(const char *, const char *) __asm__("__real_.L.fopen");
FILE *open_here(const char *, const char *) __asm__("__wrap_.L.fopen");
FILE *open_here(const char *path, const char *mode) { return real_fopen(strrchr(path, '/') + 1, mode); }

socklen_t __real___socket_address(void *, const void *, int);
socklen_t __wrap___socket_address(void *result, const void *address, int port) {
    return __real___socket_address(result, address, port == 53 ? own_port : port);
}

/* In RFC 1035's form. A record's owner is \300\14, which points at the question, or \300\46, at the first one's data.
 */
#define RECORD(owner, type, size) owner "\0" type "\0\1\0\0\0\0\0" size
#define REPLY(question, count, records) {question, sizeof question - 1, count, records, sizeof records - 1}
static const struct reply {
    const char *question;
    size_t question_size, count;
    const char *records;
    size_t size;
} REPLIES[] = {
    REPLY("\3www\4test\0\0\1", 2,
          RECORD("\300\14", "\5", "\7") "\4real\300\20" RECORD("\300\46", "\1", "\4") "\300\0\2\1"),
    REPLY("\3www\4test\0\0\34", 0, ""),
    REPLY("\3big\4test\0\0\1", 1, RECORD("\300\14", "\1", "\4") "\300\0\2\2"),
    REPLY("\3bad\4test\0\0\1", 1, RECORD("\300\32", "\1", "\4") "\300\0\2\3"),
    REPLY("\0011\0012\0010\003192\7in-addr\4arpa\0\0\14", 1, RECORD("\300\14", "\14", "\13") "\4real\4test\0"),
};

static size_t answer(unsigned char *message, size_t size) {
    message[2] |= 0x80, message[3] = 3;
    EACH(reply, REPLIES)
        if (memcmp(message + 12, reply->question, reply->question_size) == 0)
            return message[3] = 0, message[7] = reply->count, memcpy(message + size, reply->records, reply->size),
                   size + reply->size;
    return size;
}

static void *serve(void *unused) {
    for (unsigned char message[600];;) {
        struct sockaddr peer;
        socklen_t peer_size = sizeof peer;
        size_t size = recvfrom(datagrams, message, 512, 0, &peer, &peer_size);
        int is_long = memcmp(message + 12, "\3big", 4) == 0;
        message[2] |= is_long ? 0x82 : 0;
        sendto(datagrams, message, is_long ? size : answer(message, size), 0, &peer, peer_size);
        if (is_long) {
            int fd = accept(listener, NULL, NULL);
            message[1] = answer(message + 2, read(fd, message, 512) - 2);
            write(fd, message, message[1] + 2), close(fd);
        }
    }
}

static void start_server(void) {
    struct sockaddr_in address;
    do {
        address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        listener = socket(AF_INET, SOCK_STREAM, 0), datagrams = socket(AF_INET, SOCK_DGRAM, 0);
        assert(bind(listener, (void *)&address, sizeof address) == 0 && listen(listener, 1) == 0);
        getsockname(listener, (void *)&address, &(socklen_t){sizeof address});
    } while (bind(datagrams, (void *)&address, sizeof address) != 0);
    own_port = ntohs(address.sin_port);
    pthread_create(&(pthread_t){0}, NULL, serve, NULL);
}

static void expect(const char *name, int family, const char *canonical, const char *address) {
    struct addrinfo *found;
    char text[64];
    assert(getaddrinfo(name, "alias", &(struct addrinfo){AI_CANONNAME, family}, &found) == 0 && !found->ai_next);
    getnameinfo(found->ai_addr, found->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST);
    assert(strcmp(text, address) == 0 && strcmp(found->ai_canonname, canonical) == 0
           && found->ai_socktype == SOCK_STREAM);
}

int main(void) {
    struct addrinfo *found;
    start_server();
    /* No name is looked up unless both wrappers are in place. */
    assert(getaddrinfo("127.0.0.1", "own-service", NULL, &found) == 0);
    assert(((struct sockaddr_in *)found->ai_addr)->sin_port == htons(own_port));

    expect("Nick", AF_INET6, "listed.test", "2001:db8::1"), expect("www", AF_UNSPEC, "real.test", "192.0.2.1");
    expect("big.test.", AF_INET, "big.test", "192.0.2.2");
    assert(getaddrinfo("none.test", NULL, NULL, &found) == EAI_NONAME);
    assert(!gethostbyname("bad.test") && h_errno == NO_DATA);
    assert(strcmp(gethostbyaddr("\300\0\2\1", 4, AF_INET)->h_name, "real.test") == 0);
    puts("resolved");
}
