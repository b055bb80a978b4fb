/* The checks of _FORTIFY_SOURCE for <stdlib.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_CHECKED(size_t, mbstowcs, (wchar_t *__to, const char *__from, size_t __count), (__to, __from, __count),
             __TC_FITS(__count, __TC_TEXT_ROOM, __to))
__TC_CHECKED(size_t, wcstombs, (char *__to, const wchar_t *__from, size_t __size), (__to, __from, __size),
             __size <= __TC_TEXT_ROOM(__to))

#ifdef __TC_POSIX
/* It may write PATH_MAX bytes. */
__TC_CHECKED(char *, realpath, (const char *__path, char *__to), (__path, __to), 4096 <= __TC_TEXT_ROOM(__to))
#endif
