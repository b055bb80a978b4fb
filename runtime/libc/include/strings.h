/* String operations from BSD (POSIX). */
#pragma once

#include <bits/types.h>

typedef __locale_t locale_t;

__TC_PURE int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
int strcasecmp_l(const char *, const char *, locale_t), strncasecmp_l(const char *, const char *, size_t, locale_t);
__TC_CONST int ffs(int), ffsl(long), ffsll(long long);

__TC_PURE int bcmp(const void *, const void *, size_t);
void bcopy(const void *, void *, size_t), bzero(void *, size_t);
__TC_PURE char *index(const char *, int), *rindex(const char *, int);

#ifdef __TC_FORTIFY
#include <bits/fortify/strings.h>
#endif
