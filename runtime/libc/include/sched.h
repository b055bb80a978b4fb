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
#define CPU_SET(cpu, set) __put_processor(cpu, set, 1)
#define CPU_CLR(cpu, set) __put_processor(cpu, set, 0)
#define CPU_ISSET(cpu, set) __has_processor(cpu, set)
#define CPU_COUNT(set) __count_processors(set)
/* A number beyond the set is never in it. */
static __inline__ int __has_processor(size_t __cpu, const cpu_set_t *__set) {
    return __cpu < CPU_SETSIZE && __set->__bits[__cpu / 8] >> __cpu % 8 & 1;
}
static __inline__ void __put_processor(size_t __cpu, cpu_set_t *__set, int __is_in) {
    if (__cpu < CPU_SETSIZE && __has_processor(__cpu, __set) != __is_in)
        __set->__bits[__cpu / 8] ^= 1 << __cpu % 8;
}
int __count_processors(const cpu_set_t *);

int sched_getaffinity(pid_t, size_t, cpu_set_t *), sched_setaffinity(pid_t, size_t, const cpu_set_t *);
int sched_getcpu(void);
#endif
