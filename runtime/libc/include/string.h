/* String handling (C17 7.24 and POSIX). */
#pragma once

#include <bits/types.h>

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);

__TC_PURE int memcmp(const void *, const void *, size_t);
__TC_PURE int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
__TC_PURE int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);

__TC_PURE size_t strlen(const char *);
__TC_PURE void *memchr(const void *, int, size_t);
__TC_PURE char *strchr(const char *, int), *strrchr(const char *, int);
__TC_PURE size_t strspn(const char *, const char *), strcspn(const char *, const char *);
__TC_PURE char *strpbrk(const char *, const char *), *strstr(const char *, const char *);
char *strtok(char *, const char *);
char *strerror(int);

#if defined __TC_POSIX || __STDC_VERSION__ > 201710L
void *memccpy(void *, const void *, int, size_t);
char *strdup(const char *), *strndup(const char *, size_t);
#endif

#ifdef __TC_POSIX
#include <strings.h>

char *stpcpy(char *, const char *), *stpncpy(char *, const char *, size_t);
__TC_PURE size_t strnlen(const char *, size_t);
char *strtok_r(char *, const char *, char **), *strsep(char **, const char *);
int strerror_r(int, char *, size_t);
char *strsignal(int), *strerror_l(int, locale_t);
int strcoll_l(const char *, const char *, locale_t);
size_t strxfrm_l(char *, const char *, size_t, locale_t);
void explicit_bzero(void *, size_t);
#endif

#ifdef __TC_GNU
void *mempcpy(void *, const void *, size_t);
size_t strlcpy(char *, const char *, size_t), strlcat(char *, const char *, size_t);
__TC_PURE void *memrchr(const void *, int, size_t), *memmem(const void *, size_t, const void *, size_t);
__TC_PURE char *strchrnul(const char *, int), *strcasestr(const char *, const char *);
__TC_PURE int strverscmp(const char *, const char *);
#endif

#ifdef __TC_FORTIFY
#include <bits/fortify/string.h>
#endif
