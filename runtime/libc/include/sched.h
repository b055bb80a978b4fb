/* Scheduling (POSIX). */
#pragma once

#include <sys/types.h>

#define SCHED_OTHER 0
#define SCHED_FIFO 1
#define SCHED_RR 2
#define SCHED_BATCH 3
#define SCHED_IDLE 5

struct sched_param {
    int sched_priority;
};

int sched_yield(void), sched_get_priority_min(int), sched_get_priority_max(int);
int sched_getparam(pid_t, struct sched_param *), sched_setparam(pid_t, const struct sched_param *);
int sched_getscheduler(pid_t), sched_setscheduler(pid_t, int, const struct sched_param *);

#ifdef __TC_GNU
#define CPU_SETSIZE 1024

typedef struct {
    unsigned char __bits[CPU_SETSIZE / 8];
} cpu_set_t;

#define CPU_ZERO(set) ((void)__builtin_memset(set, 0, sizeof(cpu_set_t)))
#define CPU_SET(cpu, set) ((void)((set)->__bits[(cpu) / 8] |= 1 << (cpu) % 8))
#define CPU_CLR(cpu, set) ((void)((set)->__bits[(cpu) / 8] &= ~(1 << (cpu) % 8)))
#define CPU_ISSET(cpu, set) ((set)->__bits[(cpu) / 8] >> (cpu) % 8 & 1)
#define CPU_COUNT(set) __count_processors(set)
int __count_processors(const cpu_set_t *);

int sched_getaffinity(pid_t, size_t, cpu_set_t *), sched_setaffinity(pid_t, size_t, const cpu_set_t *);
int sched_getcpu(void);
#endif
