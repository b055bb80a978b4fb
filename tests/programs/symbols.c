// flags: -pthread
// stdout: first second main last
#include <pthread.h>
#include <stdio.h>
#include "check.h"

static int target(void) { return 1; }
int aliased(void) __attribute__((alias("target")));
int renamed(void) __asm__("aliased");
int hidden_name(void) __asm__("inner_name");
int hidden_name(void) __attribute__((alias("target")));
int outer_name(void) __attribute__((alias("inner_name")));
extern int absent(void) __attribute__((weak));
static int referred(void) __attribute__((weakref("also_absent")));
extern int weak_by_pragma;
#pragma weak weak_by_pragma

static int (*resolve(void))(void) { return target; }
int chosen(void) __attribute__((ifunc("resolve")));

inline int external_later(void) { return 2; }
extern int external_later(void);
inline __attribute__((always_inline)) int only_inline(void) { return 3; }
static inline int through_data(void) { return 4; }
static inline int through_code(void) { static int (*const pointer)(void) = through_data; return pointer(); }

#define ENTRY(name, value) static const int name __attribute__((used, section("entries"))) = value
ENTRY(one, 10);
ENTRY(two, 20);
extern const int __start_entries[], __stop_entries[];

int tentative, tentative, tentative_array[];
static _Thread_local int per_thread = 5;
static void *change(void *unused) { return (void *)(long)++per_thread; }

__attribute__((constructor(200))) static void second(void) { printf("second "); }
__attribute__((constructor(101))) static void first(void) { printf("first "); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int main(void) {
    printf("main ");
    CHECK(outer_name() == 1);
    CHECK(aliased() == 1 && renamed() == 1 && chosen() == 1 && !absent && !referred && !&weak_by_pragma);
    CHECK(external_later() == 2 && only_inline() == 3 && through_code() == 4);
    CHECK(__stop_entries - __start_entries == 2 && __start_entries[0] + __start_entries[1] == 30);
    int tentative = 1;
    {
        extern int tentative;
        CHECK(tentative == 0 && tentative_array[0] == 0);
    }

    pthread_t thread;
    void *result;
    CHECK(pthread_create(&thread, NULL, change, NULL) == 0 && pthread_join(thread, &result) == 0);
    CHECK((long)result == 6 && per_thread == 5);
}
