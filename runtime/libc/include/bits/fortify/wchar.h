/* The checks of _FORTIFY_SOURCE for <wchar.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_CHECKED(wchar_t *, wmemcpy, (wchar_t *__to, const wchar_t *__from, size_t __count), (__to, __from, __count),
             __TC_FITS(__count, __TC_ROOM, __to))
__TC_CHECKED(wchar_t *, wmemmove, (wchar_t *__to, const wchar_t *__from, size_t __count), (__to, __from, __count),
             __TC_FITS(__count, __TC_ROOM, __to))
__TC_CHECKED(wchar_t *, wmemset, (wchar_t *__to, wchar_t __filler, size_t __count), (__to, __filler, __count),
             __TC_FITS(__count, __TC_ROOM, __to))
__TC_CHECKED(wchar_t *, wcscpy, (wchar_t *__to, const wchar_t *__from), (__to, __from),
             __TC_FITS(wcslen(__from) + 1, __TC_TEXT_ROOM, __to))
__TC_CHECKED(wchar_t *, wcsncpy, (wchar_t *__to, const wchar_t *__from, size_t __count), (__to, __from, __count),
             __TC_FITS(__count, __TC_TEXT_ROOM, __to))
__TC_CHECKED(wchar_t *, wcscat, (wchar_t *__to, const wchar_t *__from), (__to, __from),
             __TC_FITS(wcslen(__to) + wcslen(__from) + 1, __TC_TEXT_ROOM, __to))
__TC_CHECKED(wchar_t *, fgetws, (wchar_t *__to, int __count, __FILE *__stream), (__to, __count, __stream),
             __count < 0 || __TC_FITS(__count, __TC_TEXT_ROOM, __to))
