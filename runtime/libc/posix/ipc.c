/* System V's message queues, semaphores and shared memory. */

#include "os/os.h"
#include <stdarg.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>

key_t ftok(const char *path, int project) {
    struct stat file;
    if (stat(path, &file) < 0)
        return -1;
    return (file.st_ino & 0xffff) | (file.st_dev & 0xff) << 16 | (unsigned)project << 24;
}

int msgget(key_t key, int flags) { return posix_call(msgget, key, flags); }
int msgctl(int queue, int command, struct msqid_ds *state) { return posix_call(msgctl, queue, command, state); }

int msgsnd(int queue, const void *message, size_t size, int flags) {
    return posix_wait(msgsnd, queue, message, size, flags);
}

ssize_t msgrcv(int queue, void *message, size_t size, long type, int flags) {
    return posix_wait(msgrcv, queue, message, size, type, flags);
}

int semget(key_t key, int count, int flags) { return posix_call(semget, key, count, flags); }
int semop(int set, struct sembuf *changes, size_t count) { return posix_call(semtimedop, set, changes, count, 0); }

/* The last argument is a union of an int and pointers, which travels as a word. */
int semctl(int set, int index, int command, ...) {
    RETURN_WITH_ARGUMENTS(command, posix_call(semctl, set, index, command, va_arg(arguments, long)));
}

int shmget(key_t key, size_t size, int flags) { return posix_call(shmget, key, size, flags); }
int shmctl(int segment, int command, struct shmid_ds *state) { return posix_call(shmctl, segment, command, state); }
void *shmat(int segment, const void *address, int flags) { return (void *)posix_call(shmat, segment, address, flags); }
int shmdt(const void *address) { return posix_call(shmdt, address); }
