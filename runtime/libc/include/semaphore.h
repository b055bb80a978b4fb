/* Semaphores (POSIX). */
#pragma once

#include <sys/types.h>

#define SEM_FAILED ((sem_t *)0)

typedef struct {
    __UINT64_TYPE__ __state __attribute__((__aligned__(8)));
    int __sleep_flags;
} sem_t;

int sem_init(sem_t *, int, unsigned), sem_destroy(sem_t *), sem_getvalue(sem_t *, int *);
int sem_post(sem_t *), sem_wait(sem_t *), sem_trywait(sem_t *), sem_timedwait(sem_t *, const struct timespec *);
sem_t *sem_open(const char *, int, ...);
int sem_close(sem_t *), sem_unlink(const char *);
