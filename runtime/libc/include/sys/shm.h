/* System V's shared memory (POSIX). */
#pragma once

#include <sys/ipc.h>

#define SHMLBA 4096
#define SHM_RDONLY 010000
#define SHM_RND 020000

typedef unsigned long shmatt_t;

struct shmid_ds {
    struct ipc_perm shm_perm;
    size_t shm_segsz;
    time_t shm_atime, shm_dtime, shm_ctime;
    pid_t shm_cpid, shm_lpid;
    shmatt_t shm_nattch;
    long __reserved[2];
};

int shmget(key_t, size_t, int), shmctl(int, int, struct shmid_ds *), shmdt(const void *);
void *shmat(int, const void *, int);
