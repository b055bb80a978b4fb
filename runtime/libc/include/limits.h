/* The limits of POSIX. The compiler's header of this name has those of C, and includes this one. */
#pragma once

#include <features.h>

#define MB_LEN_MAX 4

#ifdef __TC_POSIX
#define SSIZE_MAX __PTRDIFF_MAX__
#define LONG_BIT (__SIZEOF_LONG__ * 8)
#define WORD_BIT 32
#define NL_ARGMAX 64
#define PTHREAD_KEYS_MAX 256
#define PTHREAD_STACK_MIN 16384
#define PATH_MAX 4096
#define NAME_MAX 255
#define PIPE_BUF 4096
#define NGROUPS_MAX 65536
#define IOV_MAX 1024
#define HOST_NAME_MAX 64
#define LOGIN_NAME_MAX 256
#define TTY_NAME_MAX 32
#define LINE_MAX 2048
#define MAX_CANON 255
#define MAX_INPUT 255
#define RE_DUP_MAX 32767
#define CHARCLASS_NAME_MAX 2048
#define SEM_VALUE_MAX 2147483647
#define DELAYTIMER_MAX 2147483647
#define PTHREAD_DESTRUCTOR_ITERATIONS 4
#define NZERO 20

/* The least that POSIX allows. */
#define _POSIX_ARG_MAX 4096
#define _POSIX_CHILD_MAX 25
#define _POSIX_HOST_NAME_MAX 255
#define _POSIX_LINK_MAX 8
#define _POSIX_LOGIN_NAME_MAX 9
#define _POSIX_MAX_CANON 255
#define _POSIX_MAX_INPUT 255
#define _POSIX_NAME_MAX 14
#define _POSIX_NGROUPS_MAX 8
#define _POSIX_OPEN_MAX 20
#define _POSIX_PATH_MAX 256
#define _POSIX_PIPE_BUF 512
#define _POSIX_RE_DUP_MAX 255
#define _POSIX_SSIZE_MAX 32767
#define _POSIX_STREAM_MAX 8
#define _POSIX_SYMLINK_MAX 255
#define _POSIX_SYMLOOP_MAX 8
#define _POSIX_TTY_NAME_MAX 9
#define _POSIX_TZNAME_MAX 6
#define _POSIX2_LINE_MAX 2048
#endif
