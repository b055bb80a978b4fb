/* The checks of _FORTIFY_SOURCE for <strings.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_WRAPPER void bcopy(const void *__from, void *__to, size_t __size) {
    __builtin___memmove_chk(__to, __from, __size, __TC_ROOM(__to));
}

__TC_WRAPPER void bzero(void *__to, size_t __size) { __builtin___memset_chk(__to, 0, __size, __TC_ROOM(__to)); }
