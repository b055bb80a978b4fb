/* The state of a thread. Each has its own among its thread-local variables, and a pthread_t is the address of that. */
#pragma once

#include "os/os.h"

/* The kernel walks this when the thread ends, and marks the mutexes that it held. */
struct robust_list {
    void *first;
    long offset_to_word;
    void *in_flux;
};

struct thread {
    /* The kernel's name for it, and zero once it has ended. */
    int id;
    /* These change under the lock of the list. A thread that has left runs no more of the program. */
    bool is_detached;
    bool has_left;
    struct thread *next;
    struct thread **link;

    void *(*run)(void *);
    void *argument;
    void *result;
    sigset_t first_mask;
    /* What the library mapped for its stack and variables. */
    void *memory;
    size_t memory_size;

    struct __cleanup *cleanups;
    bool is_cancelled;
    bool refuses_cancellation;
    bool cancels_at_once;
    struct specific *specifics;
    struct robust_list robust;
};

extern _Thread_local struct thread __self;

/* If this is set, `os_wait` goes there in place of the kernel. It does not return. */
extern _Thread_local void (*volatile __due_cancellation)(void);

static inline struct thread *thread_of(pthread_t thread) { return (struct thread *)thread; }

/* All threads that have not been joined, if there has ever been a second. */
extern struct thread *__threads;
/* A detached thread cannot unmap the stack that it stands on, so it waits here for another to do that. */
extern struct thread *__abandoned_threads;
extern int __threads_lock;
extern int __running_threads;

/* The parts of the library that keep something for each thread set these when they first do. */
extern void (*__destroy_specifics)(void);
extern void (*__return_cached_blocks)(void);

/* Runs the constructors, main and then exit. */
_Noreturn void __run_program(int argc, char **argv, char **envp);
