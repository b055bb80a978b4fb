/* Internet addresses as text (POSIX). */
#pragma once

#include <netinet/in.h>

int inet_pton(int, const char *, void *), inet_aton(const char *, struct in_addr *);
const char *inet_ntop(int, const void *, char *, socklen_t);
in_addr_t inet_addr(const char *);
char *inet_ntoa(struct in_addr);
