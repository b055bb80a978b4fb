/* Internet addresses, and their text. */

#include "libc.h"
#include <arpa/inet.h>

const struct in6_addr in6addr_any = IN6ADDR_ANY_INIT;
const struct in6_addr in6addr_loopback = IN6ADDR_LOOPBACK_INIT;

uint32_t htonl(uint32_t value) { return __builtin_bswap32(value); }
uint16_t htons(uint16_t value) { return __builtin_bswap16(value); }
ALIAS(ntohl, htonl);
ALIAS(ntohs, htons);

/* One to four numbers as in C, of which the last fills all bytes that are left. */
int inet_aton(const char *text, struct in_addr *result) {
    uint32_t address = 0;
    for (int bits_left = 32; bits_left > 0 && is_digit(*text); text++) {
        int error = errno;
        unsigned long long part = strtoull(text, (char **)&text, 0);
        errno = error;
        bool is_last = *text != '.';
        if (part >> (is_last ? bits_left : 8) || (is_last && *text && !is_space(*text)))
            return false;
        if (is_last && result)
            result->s_addr = htonl(address | part);
        if (is_last)
            return true;
        bits_left -= 8;
        address |= part << bits_left;
    }
    return false;
}

in_addr_t inet_addr(const char *text) {
    struct in_addr address;
    return inet_aton(text, &address) ? address.s_addr : INADDR_NONE;
}

/* Exactly four decimal numbers, without leading zeros. */
static bool parse_four(const char *text, unsigned char *bytes) {
    for (int i = 0; i < 4; i++) {
        const char *start = text;
        int value = 0;
        while (is_digit(*text) && value <= UCHAR_MAX)
            value = value * 10 + *text++ - '0';
        if (text == start || value > UCHAR_MAX || (*start == '0' && text > start + 1) || *text++ != (i < 3 ? '.' : 0))
            return false;
        bytes[i] = value;
    }
    return true;
}

/* Groups of hexadecimal digits, with at most one :: for a run of zeros, and perhaps an IPv4 address last. */
static bool parse_six(const char *text, unsigned char *bytes) {
    int count = 0;
    int gap = -1;
    if (text[0] == ':' && text[1] == ':') {
        gap = 0;
        text += 2;
    }
    while (*text || count != gap) {
        if (count <= 12 && parse_four(text, bytes + count)) {
            count += 4;
            break;
        }
        int value = 0;
        int digits = 0;
        for (; digits < 4 && digit_value(*text) < 16; digits++)
            value = value << 4 | digit_value(*text++);
        if (digits == 0 || count == 16)
            return false;
        bytes[count++] = value >> 8;
        bytes[count++] = value;
        if (!*text)
            break;
        if (*text++ != ':')
            return false;
        if (*text == ':' && gap < 0) {
            gap = count;
            text++;
        }
    }
    if (gap >= 0) {
        memmove(bytes + gap + 16 - count, bytes + gap, count - gap);
        memset(bytes + gap, 0, 16 - count);
    }
    return (gap >= 0) == (count < 16);
}

int inet_pton(int family, const char *text, void *result) {
    unsigned char bytes[16];
    if (family != AF_INET && family != AF_INET6)
        return fail(EAFNOSUPPORT);
    bool is_valid = family == AF_INET ? parse_four(text, bytes) : parse_six(text, bytes);
    if (is_valid)
        memcpy(result, bytes, family == AF_INET ? 4 : 16);
    return is_valid;
}

static void write_four(char *to, const unsigned char *bytes) {
    for (int i = 0; i < 4; i++)
        to = __append_decimal(stpcpy(to, i > 0 ? "." : ""), bytes[i]);
}

/* As RFC 5952 recommends: the first longest run of two or more zeros is left out. */
static void write_six(char *to, const unsigned char *bytes) {
    int groups[8];
    int gap = -1;
    int gap_length = 1;
    int run = 0;
    for (int i = 0; i < 8; i++) {
        groups[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
        run = groups[i] ? 0 : run + 1;
        if (run > gap_length) {
            gap = i + 1 - run;
            gap_length = run;
        }
    }
    if (gap == 0 && gap_length == 5 && groups[5] == 0xffff)
        return write_four(stpcpy(to, "::ffff:"), bytes + 12);
    for (int i = 0; i < 8; i++) {
        if (i == gap) {
            to = stpcpy(to, i == 0 ? "::" : ":");
            i += gap_length - 1;
            continue;
        }
        for (int shift = 12; shift >= 0; shift -= 4)
            if (groups[i] >> shift || shift == 0)
                *to++ = "0123456789abcdef"[groups[i] >> shift & 15];
        to = stpcpy(to, i < 7 ? ":" : "");
    }
}

const char *inet_ntop(int family, const void *address, char *result, socklen_t room) {
    char text[INET6_ADDRSTRLEN];
    if (family != AF_INET && family != AF_INET6)
        return fail_null(EAFNOSUPPORT);
    (family == AF_INET ? write_four : write_six)(text, address);
    return strlen(text) < room ? strcpy(result, text) : fail_null(ENOSPC);
}

char *inet_ntoa(struct in_addr address) {
    static _Thread_local char text[INET_ADDRSTRLEN];
    write_four(text, (const unsigned char *)&address);
    return text;
}
