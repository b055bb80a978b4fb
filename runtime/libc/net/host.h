/* Looking up hosts. Errors are those of getaddrinfo. */
#pragma once

#include "util/table.h"
#include <arpa/inet.h>
#include <netdb.h>

enum { HOST_NAME_SIZE = 256, MOST_ADDRESSES = 48 };

struct address {
    int family;
    unsigned scope;
    /* An IPv4 address takes the first four bytes. */
    struct in6_addr value;
};

struct host {
    char name[HOST_NAME_SIZE];
    struct address addresses[MOST_ADDRESSES];
    size_t count;
};

static inline size_t address_size(int family) {
    return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

static inline void add_address(struct host *host, struct address address) {
    for (size_t i = 0; i < host->count; i++)
        if (memcmp(&host->addresses[i], &address, sizeof address) == 0)
            return;
    if (host->count < MOST_ADDRESSES)
        host->addresses[host->count++] = address;
}

struct address __loopback(int family);

/* An address as text, with a scope after a percent sign for IPv6. */
bool __parse_address(const char *text, struct address *address);

/* These try the text itself, /etc/hosts and then the name servers. The family may be AF_UNSPEC. */
int __find_addresses(struct host *host, const char *name, int family, bool is_numeric);
int __find_name(struct host *host, const struct address *address);

int __ask_for_addresses(struct host *host, const char *name, int family);
int __ask_for_name(struct host *host, const struct address *address);

union socket_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

/* Returns its size. The port is in the machine's byte order. */
socklen_t __socket_address(union socket_address *result, const struct address *address, int port);

/* By name, or else by port in network order. The entry points into the table. */
struct servent *__find_service(struct table *table, struct servent *entry, const char *name, int port,
                               const char *protocol);
