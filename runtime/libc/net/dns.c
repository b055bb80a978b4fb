/* Asks the name servers of /etc/resolv.conf (RFC 1035): over UDP, and over TCP if the answer does not fit. */

#include "host.h"
#include "os/os.h"
#include <poll.h>
#include <sys/random.h>

enum { PORT = 53, MOST_SERVERS = 3, LONGEST_LABEL = 63, LONGEST_MESSAGE = 8192 };
enum { TYPE_A = 1, TYPE_PTR = 12, TYPE_AAAA = 28, CLASS_INTERNET = 1 };
/* The places of a header's fields, and the bits of its flags. */
enum { FLAGS = 2, QUESTION_COUNT = 4, ANSWER_COUNT = 6, HEADER_SIZE = 12 };
enum { IS_ANSWER = 0x8000, IS_TRUNCATED = 0x200, WANTS_RECURSION = 0x100, OUTCOME = 15, NO_SUCH_NAME = 3 };

struct settings {
    struct address servers[MOST_SERVERS];
    int server_count;
    int least_dots;
    int timeout;
    int attempts;
    /* The domains to search, separated by spaces. */
    char domains[HOST_NAME_SIZE];
};

struct message {
    size_t size;
    /* Over TCP, a message follows its size, which is sent from here. */
    unsigned char framing[2];
    unsigned char bytes[LONGEST_MESSAGE];
};

static void read_option(const char *word, const char *name, int *value, int least, int most) {
    if (strncmp(word, name, strlen(name)) == 0)
        *value = MIN(MAX(atoi(word + strlen(name)), least), most);
}

static struct settings read_settings(void) {
    struct settings settings = {.least_dots = 1, .timeout = 5, .attempts = 2};
    struct table table = {0};
    while (__next_row(&table, "/etc/resolv.conf", ' ', 2)) {
        const char *keyword = table.fields[0];
        bool names_domains = strcmp(keyword, "search") == 0 || strcmp(keyword, "domain") == 0;
        if (strcmp(keyword, "nameserver") == 0 && settings.server_count < MOST_SERVERS)
            settings.server_count += __parse_address(table.fields[1], &settings.servers[settings.server_count]);
        if (names_domains)
            *settings.domains = 0;
        for (char **word = table.fields + 1; *word; word++) {
            if (names_domains && strlen(settings.domains) + strlen(*word) + 1 < sizeof settings.domains)
                strcat(strcat(settings.domains, *word), " ");
            read_option(*word, "ndots:", &settings.least_dots, 0, 15);
            read_option(*word, "timeout:", &settings.timeout, 1, 30);
            read_option(*word, "attempts:", &settings.attempts, 1, 5);
        }
    }
    __free_table(&table);
    if (settings.server_count == 0)
        settings.servers[settings.server_count++] = __loopback(AF_INET);
    return settings;
}

static unsigned number_at(const unsigned char *bytes) { return bytes[0] << 8 | bytes[1]; }

static void put_number(unsigned char *bytes, unsigned value) {
    bytes[0] = value >> 8;
    bytes[1] = value;
}

static bool make_question(struct message *question, const char *name, int type) {
    unsigned char *at = (unsigned char *)memset(question->bytes, 0, HEADER_SIZE) + HEADER_SIZE;
    getentropy(question->bytes, 2);
    put_number(question->bytes + FLAGS, WANTS_RECURSION);
    put_number(question->bytes + QUESTION_COUNT, 1);
    for (size_t length; *name; name += length + (name[length] == '.')) {
        length = strcspn(name, ".");
        if (length == 0 || length > LONGEST_LABEL || at + length + 2 >= question->bytes + HEADER_SIZE + HOST_NAME_SIZE)
            return false;
        *at = length;
        at = mempcpy(at + 1, name, length);
    }
    *at = 0;
    put_number(at + 1, type);
    put_number(at + 3, CLASS_INTERNET);
    question->size = at + 5 - question->bytes;
    put_number(question->framing, question->size);
    return true;
}

/* An answer repeats the id and the question. */
static bool is_answer_to(const struct message *answer, const struct message *question) {
    if (answer->size < question->size || memcmp(answer->bytes, question->bytes, 2) != 0)
        return false;
    for (size_t i = HEADER_SIZE; i < question->size; i++)
        if (to_lower(answer->bytes[i]) != to_lower(question->bytes[i]))
            return false;
    return number_at(answer->bytes + FLAGS) & IS_ANSWER;
}

static int64_t milliseconds_now(void) {
    struct timespec now;
    __os_read_clock(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool await(int fd, int events, int64_t deadline) {
    for (;;) {
        int left = deadline - milliseconds_now();
        if (left <= 0)
            return false;
        struct pollfd watched = {fd, events};
        struct timespec timeout = {left / 1000, left % 1000 * 1000000};
        if (os_call(ppoll, &watched, 1, &timeout, 0, 0) > 0)
            return true;
    }
}

static bool receive_datagram(int fd, const struct message *question, struct message *answer, int64_t deadline) {
    while (await(fd, POLLIN, deadline)) {
        long size = os_call(read, fd, answer->bytes, sizeof answer->bytes);
        if (size < 0 && size != -EAGAIN)
            return false;
        answer->size = MAX(size, 0);
        if (is_answer_to(answer, question))
            return true;
    }
    return false;
}

static bool receive_exactly(int fd, unsigned char *to, size_t size, int64_t deadline) {
    while (size > 0) {
        if (!await(fd, POLLIN, deadline))
            return false;
        long count = os_call(read, fd, to, size);
        if (count <= 0)
            return false;
        to += count;
        size -= count;
    }
    return true;
}

static bool receive_stream(int fd, const struct message *question, struct message *answer, int64_t deadline) {
    if (!receive_exactly(fd, answer->framing, sizeof answer->framing, deadline))
        return false;
    answer->size = MIN(number_at(answer->framing), sizeof answer->bytes);
    return receive_exactly(fd, answer->bytes, answer->size, deadline) && is_answer_to(answer, question);
}

static bool exchange(const struct address *server, int kind, int timeout, const struct message *question,
                     struct message *answer) {
    union socket_address address;
    int64_t deadline = milliseconds_now() + 1000 * timeout;
    int fd = os_call(socket, server->family, kind | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    os_call(connect, fd, &address, __socket_address(&address, server, PORT));
    bool is_stream = kind == SOCK_STREAM;
    const unsigned char *start = is_stream ? question->framing : question->bytes;
    long size = question->bytes + question->size - start;
    bool is_sent = await(fd, POLLOUT, deadline) && os_call(sendto, fd, start, size, MSG_NOSIGNAL, 0, 0) == size;
    bool is_answered = is_sent && (is_stream ? receive_stream : receive_datagram)(fd, question, answer, deadline);
    os_call(close, fd);
    return is_answered;
}

/* Returns the offset after the name, or 0 if it is damaged or no host's. Its tail may lie earlier in the message. */
static size_t read_name(const struct message *message, size_t at, char name[HOST_NAME_SIZE]) {
    size_t after = 0;
    size_t length = 0;
    for (size_t start = at; at < message->size;) {
        size_t size = message->bytes[at++];
        if (size == 0) {
            name[length - (length > 0)] = 0;
            return after ?: at;
        }
        if (size >= 0xc0 && at < message->size && (number_at(message->bytes + at - 1) & 0x3fff) < start) {
            if (!after)
                after = at + 1;
            start = at = number_at(message->bytes + at - 1) & 0x3fff;
            continue;
        }
        if (size > LONGEST_LABEL || at + size > message->size || length + size + 1 >= HOST_NAME_SIZE)
            return 0;
        for (; size > 0; size--) {
            char letter = message->bytes[at++];
            name[length++] = letter;
            if (digit_value(letter) >= 36 && !memchr("-_/", letter, 3))
                return 0;
        }
        name[length++] = '.';
    }
    return 0;
}

/* The owner of an address is the host's canonical name, since the server has followed any aliases. */
static bool take_records(struct host *host, const struct message *answer, size_t at, unsigned type) {
    enum { DATA_SIZE = 8, DATA = 10 };
    bool has_any = false;
    for (unsigned count = number_at(answer->bytes + ANSWER_COUNT); count > 0; count--) {
        char name[HOST_NAME_SIZE];
        at = read_name(answer, at, name);
        if (!at || at + DATA > answer->size)
            break;
        size_t size = number_at(answer->bytes + at + DATA_SIZE);
        size_t data = at + DATA;
        bool is_wanted = number_at(answer->bytes + at) == type;
        struct address address = {type == TYPE_A ? AF_INET : AF_INET6};
        at = data + size;
        if (at > answer->size)
            break;
        if (!is_wanted || (type == TYPE_PTR ? !read_name(answer, data, name) : size != address_size(address.family)))
            continue;
        if (type != TYPE_PTR) {
            memcpy(&address.value, answer->bytes + data, size);
            add_address(host, address);
        }
        strcpy(host->name, name);
        has_any = true;
    }
    return has_any;
}

static int ask(const struct settings *settings, struct host *host, const char *name, int type) {
    struct message question;
    struct message answer;
    if (!make_question(&question, name, type))
        return EAI_NONAME;
    for (int i = 0; i < settings->attempts * settings->server_count; i++) {
        const struct address *server = &settings->servers[i % settings->server_count];
        if (!exchange(server, SOCK_DGRAM, settings->timeout, &question, &answer))
            continue;
        if (number_at(answer.bytes + FLAGS) & IS_TRUNCATED
            && !exchange(server, SOCK_STREAM, settings->timeout, &question, &answer))
            continue;
        int outcome = number_at(answer.bytes + FLAGS) & OUTCOME;
        if (outcome == NO_SUCH_NAME)
            return EAI_NONAME;
        if (outcome == 0)
            return take_records(host, &answer, question.size, type) ? 0 : EAI_NODATA;
    }
    return EAI_AGAIN;
}

static int ask_both(const struct settings *settings, struct host *host, const char *name, int family) {
    int error = family == AF_INET6 ? EAI_NODATA : ask(settings, host, name, TYPE_A);
    if (family != AF_INET && (error == 0 || error == EAI_NODATA))
        error = ask(settings, host, name, TYPE_AAAA);
    return host->count > 0 ? 0 : error;
}

/* A name with enough dots is tried as it is first, and any other last. One that ends in a dot is complete. */
int __ask_for_addresses(struct host *host, const char *name, int family) {
    DEFER_TO_WINDOWS(ask_for_addresses, host, name, family);
    struct settings settings = read_settings();
    int dots = 0;
    for (const char *at = name; *at; at++)
        dots += *at == '.';
    bool is_complete = name[strlen(name) - 1] == '.';
    bool goes_first = is_complete || dots >= settings.least_dots;
    int error = goes_first ? ask_both(&settings, host, name, family) : EAI_NONAME;
    if (is_complete || error == 0 || error == EAI_AGAIN)
        return error;
    char *rest = settings.domains;
    for (char *domain = strtok_r(NULL, " ", &rest); domain; domain = strtok_r(NULL, " ", &rest)) {
        char full[2 * HOST_NAME_SIZE];
        strcpy(stpcpy(stpcpy(full, name), "."), domain);
        int outcome = ask_both(&settings, host, full, family);
        if (outcome == 0 || outcome == EAI_AGAIN)
            return outcome;
    }
    return goes_first ? error : ask_both(&settings, host, name, family);
}

int __ask_for_name(struct host *host, const struct address *address) {
    DEFER_TO_WINDOWS(ask_for_name, host, address);
    char name[HOST_NAME_SIZE];
    char *at = name;
    for (size_t i = address_size(address->family); i-- > 0;) {
        int byte = address->value.s6_addr[i];
        at += address->family == AF_INET ? sprintf(at, "%d.", byte) : sprintf(at, "%x.%x.", byte & 15, byte >> 4);
    }
    strcpy(at, address->family == AF_INET ? "in-addr.arpa" : "ip6.arpa");
    struct settings settings = read_settings();
    return ask(&settings, host, name, TYPE_PTR);
}
