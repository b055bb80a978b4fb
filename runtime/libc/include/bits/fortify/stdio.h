/* The checks of _FORTIFY_SOURCE for <stdio.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_WRAPPER int sprintf(char *__to, const char *__format, ...) {
    return __builtin___sprintf_chk(__to, 0, __TC_TEXT_ROOM(__to), __format, __builtin_va_arg_pack());
}

__TC_WRAPPER int snprintf(char *__to, size_t __size, const char *__format, ...) {
    return __builtin___snprintf_chk(__to, __size, 0, __TC_TEXT_ROOM(__to), __format, __builtin_va_arg_pack());
}

__TC_WRAPPER int vsprintf(char *__to, const char *__format, __builtin_va_list __arguments) {
    return __builtin___vsprintf_chk(__to, 0, __TC_TEXT_ROOM(__to), __format, __arguments);
}

__TC_WRAPPER int vsnprintf(char *__to, size_t __size, const char *__format, __builtin_va_list __arguments) {
    return __builtin___vsnprintf_chk(__to, __size, 0, __TC_TEXT_ROOM(__to), __format, __arguments);
}

__TC_CHECKED(char *, fgets, (char *__to, int __size, FILE *__stream), (__to, __size, __stream),
             __size < 0 || (size_t)__size <= __TC_TEXT_ROOM(__to))
__TC_CHECKED(size_t, fread, (void *__to, size_t __size, size_t __count, FILE *__stream),
             (__to, __size, __count, __stream),
             __TC_ROOM(__to) == (size_t)-1 || __size == 0 || __count <= __TC_ROOM(__to) / __size)
