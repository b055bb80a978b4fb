/* The names of ports and protocols, from /etc/services and /etc/protocols. */

#include "host.h"

/* In both files, a line is `name number {alias}`. */
static bool is_called(const struct table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (i != 1 && strcmp(table->fields[i], name) == 0)
            return true;
    return false;
}

static struct servent *next_service(struct table *table, struct servent *entry) {
    while (__next_row(table, "/etc/services", ' ', 2)) {
        char *slash;
        int port = strtoul(table->fields[1], &slash, 10);
        *entry = (struct servent){table->fields[0], table->fields + 2, htons(port), slash + 1};
        if (*slash == '/')
            return entry;
    }
    return NULL;
}

struct servent *__find_service(struct table *table, struct servent *entry, const char *name, int port,
                               const char *protocol) {
    bool is_found = false;
    while (!is_found && next_service(table, entry))
        if (!protocol || strcmp(entry->s_proto, protocol) == 0)
            is_found = name ? is_called(table, name) : entry->s_port == port;
    __rewind_table(table);
    return is_found ? entry : NULL;
}

static struct table searched;
static struct table listing;
static struct servent service;

struct servent *getservbyname(const char *name, const char *protocol) {
    return __find_service(&searched, &service, name, 0, protocol);
}
struct servent *getservbyport(int port, const char *protocol) {
    return __find_service(&searched, &service, NULL, port, protocol);
}
struct servent *getservent(void) { return next_service(&listing, &service); }
void setservent(int stays_open) { __rewind_table(&listing); }
void endservent(void) { __rewind_table(&listing); }

static struct protoent *find_protocol(const char *name, int number) {
    static struct table table;
    static struct protoent entry;
    bool is_found = false;
    while (!is_found && __next_row(&table, "/etc/protocols", ' ', 2)) {
        entry = (struct protoent){table.fields[0], table.fields + 2, atoi(table.fields[1])};
        is_found = name ? is_called(&table, name) : entry.p_proto == number;
    }
    __rewind_table(&table);
    return is_found ? &entry : NULL;
}

struct protoent *getprotobyname(const char *name) { return find_protocol(name, 0); }
struct protoent *getprotobynumber(int number) { return find_protocol(NULL, number); }
