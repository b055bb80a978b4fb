/* With other.c, uses all that a linker must get right in a C program. */
#include <errno.h>
#include <execinfo.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;
extern __thread int far_tls;
static __thread int near_tls = 3;
static __thread _Alignas(64) char zero_tls[100];
int tentative __attribute__((common));
extern int absent(void) __attribute__((weak));
int picked(void), (*address_of_picked(void))(void), bump(void);
void *address_of_puts(void);
const char *greeting(void);
static int (*volatile stored)(void) = picked;

__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((section("numbers"), used)) static const int number = 20;
extern const int __start_numbers[], __stop_numbers[];

__attribute__((constructor(200))) static void second(void) { printf("second "); }
__attribute__((constructor)) static void third(void) { puts("third"); }
__attribute__((destructor)) static void last(void) { puts("destructor"); }
static void leaving(void) { puts("atexit"); }

static void *worker(void *unused) {
    near_tls += 10, far_tls += 10, zero_tls[99]++;
    printf("thread %d %d %d %d\n", near_tls, far_tls, zero_tls[99], (int)((size_t)zero_tls % 64));
    return unused;
}

int main(int count, char **arguments) {
    pthread_t thread;
    void *frames[8];
    atexit(leaving);
    pthread_create(&thread, 0, worker, 0);
    pthread_join(thread, 0);
    printf("main %d %d %d\n", near_tls, bump(), zero_tls[99]);
    printf("symbols %d %d %d\n", tentative, overridden(), absent ? absent() : -1);
    printf("ifunc %d %d %d\n", picked(), stored(), stored == address_of_picked());
    printf("section %d %d\n", (int)(__stop_numbers - __start_numbers), __start_numbers[0] + __start_numbers[1]);
    strtol("99999999999999999999999", 0, 10);
    fprintf(stdout, "libc %d %d %d %g\n", errno == ERANGE, environ == arguments + count + 1,
            address_of_puts() == (void *)puts, cbrt(26 + count));
    printf("%s %d\n", greeting(), backtrace(frames, 8) > 1);
}
