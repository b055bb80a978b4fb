/* The names and addresses of hosts, and the older functions that ask for them. */

#include "host.h"
#include <net/if.h>

bool __parse_address(const char *text, struct address *address) {
    *address = (struct address){AF_INET};
    if (!strpbrk(text, " \t\n\v\f\r") && inet_aton(text, (struct in_addr *)&address->value))
        return true;
    char bare[INET6_ADDRSTRLEN + 1];
    char *end = "";
    const char *scope = strchrnul(text, '%');
    strlcpy(bare, text, MIN((size_t)(scope - text) + 1, sizeof bare));
    address->family = AF_INET6;
    if (inet_pton(AF_INET6, bare, &address->value) <= 0)
        return false;
    if (*scope)
        address->scope = is_digit(scope[1]) ? strtoul(scope + 1, &end, 10) : if_nametoindex(scope + 1);
    return !*scope || (!*end && (address->scope || is_digit(scope[1])));
}

socklen_t __socket_address(union socket_address *result, const struct address *address, int port) {
    if (address->family == AF_INET) {
        result->four = (struct sockaddr_in){AF_INET, htons(port), {address->value.s6_addr32[0]}};
        return sizeof result->four;
    }
    result->six = (struct sockaddr_in6){AF_INET6, htons(port), 0, address->value, address->scope};
    return sizeof result->six;
}

/* `address name {alias}` */
static bool next_known_host(struct table *table, struct address *address) {
    while (__next_row(table, "/etc/hosts", ' ', 2))
        if (__parse_address(table->fields[0], address))
            return true;
    return false;
}

static void add_known_addresses(struct host *host, const char *name, int family) {
    struct table table = {0};
    for (struct address address; next_known_host(&table, &address);) {
        for (char **alias = table.fields + 1; *alias; alias++) {
            if (strcasecmp(*alias, name) != 0 || (family != AF_UNSPEC && family != address.family))
                continue;
            if (host->count == 0)
                strlcpy(host->name, table.fields[1], sizeof host->name);
            add_address(host, address);
        }
    }
    __free_table(&table);
}

int __find_addresses(struct host *host, const char *name, int family, bool is_numeric) {
    struct address address;
    host->count = 0;
    if (!*name || strlcpy(host->name, name, sizeof host->name) >= sizeof host->name)
        return EAI_NONAME;
    if (__parse_address(name, &address)) {
        add_address(host, address);
        return family == AF_UNSPEC || family == address.family ? 0 : EAI_ADDRFAMILY;
    }
    if (is_numeric)
        return EAI_NONAME;
    add_known_addresses(host, name, family);
    /* RFC 6761: no server is asked for this name. */
    if (host->count == 0 && strcasecmp(name, "localhost") == 0)
        add_address(host, __loopback(family == AF_INET6 ? AF_INET6 : AF_INET));
    return host->count > 0 ? 0 : __ask_for_addresses(host, name, family);
}

struct address __loopback(int family) {
    struct address address = {family, 0, in6addr_loopback};
    if (family == AF_INET)
        address.value = (struct in6_addr){.s6_addr32 = {htonl(INADDR_LOOPBACK)}};
    return address;
}

int __find_name(struct host *host, const struct address *wanted) {
    struct table table = {0};
    host->count = 0;
    add_address(host, *wanted);
    *host->name = 0;
    for (struct address address; !*host->name && next_known_host(&table, &address);)
        if (address.family == wanted->family && IN6_ARE_ADDR_EQUAL(&address.value, &wanted->value))
            strlcpy(host->name, table.fields[1], sizeof host->name);
    __free_table(&table);
    return *host->name ? 0 : __ask_for_name(host, wanted);
}

int *__h_errno_location(void) {
    static _Thread_local int error;
    return &error;
}

const char *hstrerror(int error) {
    switch (error) {
    case HOST_NOT_FOUND: return "Unknown host";
    case TRY_AGAIN: return "Host name lookup failure";
    case NO_RECOVERY: return "Unknown server error";
    case NO_DATA: return "No address associated with name";
    default: return "Unknown resolver error";
    }
}

static int as_h_errno(int error) {
    switch (error) {
    case EAI_AGAIN: return TRY_AGAIN;
    case EAI_NODATA: return NO_DATA;
    case EAI_FAIL: return NO_RECOVERY;
    default: return HOST_NOT_FOUND;
    }
}

static struct host shared_host;

static struct hostent *entry_unless(int error) {
    static struct hostent entry;
    static char *no_aliases[1];
    static char *addresses[MOST_ADDRESSES + 1];
    if (error) {
        h_errno = as_h_errno(error);
        return NULL;
    }
    for (size_t i = 0; i <= shared_host.count; i++)
        addresses[i] = i < shared_host.count ? (char *)&shared_host.addresses[i].value : NULL;
    int family = shared_host.addresses[0].family;
    entry = (struct hostent){shared_host.name, no_aliases, family, address_size(family), addresses};
    return &entry;
}

struct hostent *gethostbyname2(const char *name, int family) {
    bool is_known = family == AF_INET || family == AF_INET6;
    return entry_unless(is_known ? __find_addresses(&shared_host, name, family, false) : EAI_FAIL);
}

struct hostent *gethostbyname(const char *name) { return gethostbyname2(name, AF_INET); }

struct hostent *gethostbyaddr(const void *bytes, socklen_t size, int family) {
    struct address address = {family};
    if ((family != AF_INET && family != AF_INET6) || size != address_size(family))
        return entry_unless(EAI_FAIL);
    memcpy(&address.value, bytes, size);
    return entry_unless(__find_name(&shared_host, &address));
}
