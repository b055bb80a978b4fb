/* Waiting for child processes (POSIX). */
#pragma once

#include <bits/wait.h>
#include <signal.h>
#include <sys/types.h>

#define WSTOPPED 0x2
#define WEXITED 0x4
#define WCONTINUED 0x8
#define WNOWAIT 0x1000000
#define WAIT_ANY (-1)

struct rusage;

pid_t wait(int *), waitpid(pid_t, int *, int);
pid_t wait3(int *, int, struct rusage *), wait4(pid_t, int *, int, struct rusage *);

#ifdef __TC_POSIX
typedef enum { P_ALL, P_PID, P_PGID } idtype_t;

int waitid(idtype_t, id_t, siginfo_t *, int);
#endif
