/* The checks of _FORTIFY_SOURCE for <sys/socket.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_CHECKED(ssize_t, recv, (int __socket, void *__to, size_t __size, int __flags), (__socket, __to, __size, __flags),
             __size <= __TC_ROOM(__to))
__TC_CHECKED(ssize_t, recvfrom,
             (int __socket, void *__to, size_t __size, int __flags, struct sockaddr *__sender, socklen_t *__length),
             (__socket, __to, __size, __flags, __sender, __length), __size <= __TC_ROOM(__to))
