/* Sockets never block within Windows, where no signal could reach them. The library waits in their place. */
#pragma once

#include "windows.h"
#include <netinet/in.h>

enum { WSA_AF_INET6 = 23, WSA_SOL_SOCKET = 0xffff };
enum { WSA_SO_SNDTIMEO = 0x1005, WSA_SO_RCVTIMEO, WSA_SO_ERROR, WSA_SO_TYPE };

void __start_sockets(void);
int __socket_error(DWORD code);
static inline int checked_socket(int result) { return result == 0 ? 0 : __socket_error(GetLastError()); }

#define SOCKET_OF(fd) ({ struct file *socket_ = FILE_OF(fd); if (socket_->kind != SOCKET) return -ENOTSOCK; socket_; })

/* The two systems differ only in the number for IPv6. */
static inline int windows_family(int family) { return family == AF_INET6 ? WSA_AF_INET6 : family; }
static inline int linux_family(int family) { return family == WSA_AF_INET6 ? AF_INET6 : family; }
