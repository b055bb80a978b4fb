/* The checks of _FORTIFY_SOURCE for <unistd.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_CHECKED(ssize_t, read, (int __file, void *__to, size_t __size), (__file, __to, __size), __size <= __TC_ROOM(__to))
__TC_CHECKED(ssize_t, pread, (int __file, void *__to, size_t __size, off_t __offset), (__file, __to, __size, __offset),
             __size <= __TC_ROOM(__to))
__TC_CHECKED(ssize_t, readlink, (const char *__path, char *__to, size_t __size), (__path, __to, __size),
             __size <= __TC_TEXT_ROOM(__to))
__TC_CHECKED(ssize_t, readlinkat, (int __folder, const char *__path, char *__to, size_t __size),
             (__folder, __path, __to, __size), __size <= __TC_TEXT_ROOM(__to))
__TC_CHECKED(char *, getcwd, (char *__to, size_t __size), (__to, __size), __size <= __TC_TEXT_ROOM(__to))
__TC_CHECKED(int, gethostname, (char *__to, size_t __size), (__to, __size), __size <= __TC_TEXT_ROOM(__to))
__TC_CHECKED(size_t, confstr, (int __name, char *__to, size_t __size), (__name, __to, __size),
             __size <= __TC_TEXT_ROOM(__to))
