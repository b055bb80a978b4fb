/* The checks of _FORTIFY_SOURCE for <poll.h>. */
#pragma once

#include <bits/fortify/common.h>

__TC_CHECKED(int, poll, (struct pollfd *__files, nfds_t __count, int __time), (__files, __count, __time),
             __TC_FITS(__count, __TC_TEXT_ROOM, __files))
