/* getaddrinfo and getnameinfo. */

#include "host.h"
#include <net/if.h>

struct service {
    int type;
    int protocol;
    int port;
};

static const struct transport {
    int type;
    int protocol;
    const char *name;
} TRANSPORTS[] = {{SOCK_STREAM, IPPROTO_TCP, "tcp"}, {SOCK_DGRAM, IPPROTO_UDP, "udp"}, {SOCK_RAW}};

static int port_named(const char *name, const char *protocol) {
    struct table table = {0};
    struct servent entry;
    int port = protocol && __find_service(&table, &entry, name, 0, protocol) ? ntohs(entry.s_port) : -1;
    __free_table(&table);
    return port;
}

/* Returns how many kinds of socket suit the request, or an error. */
static int find_services(struct service services[LENGTH(TRANSPORTS)], const char *name, const struct addrinfo *hints) {
    bool is_number = !name || !name[strspn(name, "0123456789")];
    unsigned long number = name && is_number ? strtoul(name, NULL, 10) : 0;
    if (!is_number && hints->ai_flags & AI_NUMERICSERV)
        return EAI_NONAME;
    int count = 0;
    int error = EAI_SOCKTYPE;
    for (const struct transport *each = TRANSPORTS; each < TRANSPORTS + LENGTH(TRANSPORTS); each++) {
        bool has_protocol =
            !hints->ai_protocol || hints->ai_protocol == each->protocol || (!each->protocol && count == 0);
        if (!has_protocol || (hints->ai_socktype && hints->ai_socktype != each->type))
            continue;
        error = EAI_SERVICE;
        int port = number <= UINT16_MAX ? (int)number : -1;
        if (!is_number)
            port = port_named(name, each->name);
        if (port >= 0)
            services[count++] = (struct service){each->type, each->protocol ?: hints->ai_protocol, port};
    }
    return count ?: error;
}

/* Turns IPv4 addresses into IPv6's form for them, or drops them if there are real ones and not all are wanted. */
static void map_to_six(struct host *host, bool wants_all) {
    bool has_six = false;
    size_t count = 0;
    for (size_t i = 0; i < host->count; i++)
        has_six |= host->addresses[i].family == AF_INET6;
    for (size_t i = 0; i < host->count; i++) {
        struct address address = host->addresses[i];
        if (address.family == AF_INET6)
            host->addresses[count++] = address;
        else if (wants_all || !has_six)
            host->addresses[count++] =
                (struct address){AF_INET6, .value.s6_addr32 = {0, 0, htonl(0xffff), address.value.s6_addr32[0]}};
    }
    host->count = count;
}

static int find_host(struct host *host, const char *name, const struct addrinfo *hints) {
    static const int FAMILIES[] = {AF_INET, AF_INET6};
    if (!name) {
        host->count = 0;
        for (size_t i = 0; i < LENGTH(FAMILIES); i++)
            if (hints->ai_family == AF_UNSPEC || hints->ai_family == FAMILIES[i])
                add_address(host,
                            hints->ai_flags & AI_PASSIVE ? (struct address){FAMILIES[i]} : __loopback(FAMILIES[i]));
        return 0;
    }
    bool maps = hints->ai_family == AF_INET6 && hints->ai_flags & AI_V4MAPPED;
    int error = __find_addresses(host, name, maps ? AF_UNSPEC : hints->ai_family, hints->ai_flags & AI_NUMERICHOST);
    if (maps)
        map_to_six(host, hints->ai_flags & AI_ALL);
    return error;
}

/* Each is one block, since a program may free any tail of the list. */
static struct addrinfo *make_entry(const struct address *address, struct service service, const char *name) {
    struct {
        struct addrinfo entry;
        union socket_address address;
        char name[];
    } *block = malloc(sizeof *block + (name ? strlen(name) + 1 : 0));
    if (!block)
        return NULL;
    block->entry = (struct addrinfo){
        .ai_family = address->family,
        .ai_socktype = service.type,
        .ai_protocol = service.protocol,
        .ai_addrlen = __socket_address(&block->address, address, service.port),
        .ai_addr = &block->address.any,
        .ai_canonname = name ? strcpy(block->name, name) : NULL,
    };
    return &block->entry;
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **result) {
    enum { FLAGS = AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG | AI_NUMERICSERV };
    static const struct addrinfo NO_HINTS;
    if (!hints)
        hints = &NO_HINTS;
    if (!name && !service)
        return EAI_NONAME;
    if (hints->ai_flags & ~FLAGS || (!name && hints->ai_flags & AI_CANONNAME))
        return EAI_BADFLAGS;
    if (hints->ai_family != AF_UNSPEC && hints->ai_family != AF_INET && hints->ai_family != AF_INET6)
        return EAI_FAMILY;
    struct service services[LENGTH(TRANSPORTS)];
    struct host host;
    int count = find_services(services, service, hints);
    int error = count < 0 ? count : find_host(&host, name, hints);
    if (error)
        return error;
    struct addrinfo *first = NULL;
    struct addrinfo **link = &first;
    for (size_t i = 0; i < host.count * count; i++, link = &(*link)->ai_next) {
        const char *canonical_name = i == 0 && hints->ai_flags & AI_CANONNAME ? host.name : NULL;
        *link = make_entry(&host.addresses[i / count], services[i % count], canonical_name);
        if (!*link) {
            freeaddrinfo(first);
            return EAI_MEMORY;
        }
    }
    *result = first;
    return 0;
}

void freeaddrinfo(struct addrinfo *entry) {
    for (struct addrinfo *next; entry; entry = next) {
        next = entry->ai_next;
        free(entry);
    }
}

static int describe_host(struct address address, char *text, size_t room, int flags) {
    struct host host;
    int error = flags & NI_NUMERICHOST ? EAI_NONAME : __find_name(&host, &address);
    if (error && flags & NI_NAMEREQD)
        return error == EAI_AGAIN ? error : EAI_NONAME;
    if (error) {
        char *end = strchr(inet_ntop(address.family, &address.value, host.name, sizeof host.name), 0);
        if (address.scope && !if_indextoname(address.scope, stpcpy(end, "%")))
            __append_decimal(end + 1, address.scope);
    } else if (flags & NI_NOFQDN) {
        *strchrnul(host.name, '.') = 0;
    }
    return strlcpy(text, host.name, room) < room ? 0 : EAI_OVERFLOW;
}

static int describe_port(int port, char *text, size_t room, int flags) {
    struct table table = {0};
    struct servent entry;
    char number[sizeof "65535"];
    __append_decimal(number, ntohs(port));
    bool has_name =
        !(flags & NI_NUMERICSERV) && __find_service(&table, &entry, NULL, port, flags & NI_DGRAM ? "udp" : "tcp");
    size_t length = strlcpy(text, has_name ? entry.s_name : number, room);
    __free_table(&table);
    return length < room ? 0 : EAI_OVERFLOW;
}

int getnameinfo(const struct sockaddr *any, socklen_t size, char *host, socklen_t host_room, char *service,
                socklen_t service_room, int flags) {
    const union socket_address *socket = (const void *)any;
    struct address address;
    if (size >= sizeof socket->four && any->sa_family == AF_INET)
        address = (struct address){AF_INET, .value.s6_addr32 = {socket->four.sin_addr.s_addr}};
    else if (size >= sizeof socket->six && any->sa_family == AF_INET6)
        address = (struct address){AF_INET6, socket->six.sin6_scope_id, socket->six.sin6_addr};
    else
        return EAI_FAMILY;
    int error = host && host_room ? describe_host(address, host, host_room, flags) : 0;
    if (error || !service || !service_room)
        return error;
    return describe_port(socket->four.sin_port, service, service_room, flags);
}

const char *gai_strerror(int error) {
    switch (error) {
    case EAI_BADFLAGS: return "Bad value for ai_flags";
    case EAI_NONAME: return "Name or service not known";
    case EAI_AGAIN: return "Temporary failure in name resolution";
    case EAI_FAIL: return "Non-recoverable failure in name resolution";
    case EAI_NODATA: return "No address associated with hostname";
    case EAI_FAMILY: return "ai_family not supported";
    case EAI_SOCKTYPE: return "ai_socktype not supported";
    case EAI_SERVICE: return "Service not supported for ai_socktype";
    case EAI_ADDRFAMILY: return "Address family for hostname not supported";
    case EAI_MEMORY: return "Memory allocation failure";
    case EAI_SYSTEM: return "System error";
    case EAI_OVERFLOW: return "Result too large for supplied buffer";
    default: return "Unknown error";
    }
}
