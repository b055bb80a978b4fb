/* System V's semaphores (POSIX). */
#pragma once

#include <sys/ipc.h>

#define SEM_UNDO 0x1000
#define GETPID 11
#define GETVAL 12
#define GETALL 13
#define GETNCNT 14
#define GETZCNT 15
#define SETVAL 16
#define SETALL 17

struct semid_ds {
    struct ipc_perm sem_perm;
#ifdef __x86_64__
    time_t sem_otime, __gap, sem_ctime, __second_gap;
#else
    time_t sem_otime, sem_ctime;
#endif
    unsigned long sem_nsems;
    long __reserved[2];
};

struct sembuf {
    unsigned short sem_num;
    short sem_op, sem_flg;
};

int semget(key_t, int, int), semctl(int, int, int, ...), semop(int, struct sembuf *, size_t);
