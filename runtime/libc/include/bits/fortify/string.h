/* The checks of _FORTIFY_SOURCE for <string.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_WRAPPER void *memcpy(void *__to, const void *__from, size_t __size) {
    return __builtin___memcpy_chk(__to, __from, __size, __TC_ROOM(__to));
}

__TC_WRAPPER void *memmove(void *__to, const void *__from, size_t __size) {
    return __builtin___memmove_chk(__to, __from, __size, __TC_ROOM(__to));
}

__TC_WRAPPER void *memset(void *__to, int __byte, size_t __size) {
    return __builtin___memset_chk(__to, __byte, __size, __TC_ROOM(__to));
}

__TC_WRAPPER char *strcpy(char *__to, const char *__from) {
    return __builtin___strcpy_chk(__to, __from, __TC_TEXT_ROOM(__to));
}

__TC_WRAPPER char *strncpy(char *__to, const char *__from, size_t __size) {
    return __builtin___strncpy_chk(__to, __from, __size, __TC_TEXT_ROOM(__to));
}

__TC_WRAPPER char *strcat(char *__to, const char *__from) {
    return __builtin___strcat_chk(__to, __from, __TC_TEXT_ROOM(__to));
}

__TC_WRAPPER char *strncat(char *__to, const char *__from, size_t __limit) {
    return __builtin___strncat_chk(__to, __from, __limit, __TC_TEXT_ROOM(__to));
}

#ifdef __TC_POSIX
__TC_WRAPPER char *stpcpy(char *__to, const char *__from) {
    return __builtin___stpcpy_chk(__to, __from, __TC_TEXT_ROOM(__to));
}

__TC_WRAPPER char *stpncpy(char *__to, const char *__from, size_t __size) {
    return __builtin___stpncpy_chk(__to, __from, __size, __TC_TEXT_ROOM(__to));
}

void __unchecked_explicit_bzero(void *, size_t) __asm__("explicit_bzero");

__TC_WRAPPER void explicit_bzero(void *__to, size_t __size) {
    if (__size > __TC_ROOM(__to))
        __chk_fail();
    __unchecked_explicit_bzero(__to, __size);
}
#endif

#ifdef __TC_GNU
__TC_WRAPPER void *mempcpy(void *__to, const void *__from, size_t __size) {
    return __builtin___mempcpy_chk(__to, __from, __size, __TC_ROOM(__to));
}

__TC_CHECKED(size_t, strlcpy, (char *__to, const char *__from, size_t __size), (__to, __from, __size),
             __size <= __TC_TEXT_ROOM(__to))
__TC_CHECKED(size_t, strlcat, (char *__to, const char *__from, size_t __size), (__to, __from, __size),
             __size <= __TC_TEXT_ROOM(__to))
#endif
