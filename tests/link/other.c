#include <stdio.h>

__thread int far_tls = 5;
static __thread int one = 1, two = 2;
int tentative = 9;
__attribute__((section("numbers"), used)) static const int number = 22;

int overridden(void) { return 2; }
int bump(void) { return ++far_tls + one++ + two++; }
void *address_of_puts(void) { return puts; }
const char *greeting(void) { return "third"; }
int never_called(void) { return 0; }

static int choice(void) { return 7; }
static int (*resolve(void))(void) { return choice; }
int picked(void) __attribute__((ifunc("resolve")));
int (*address_of_picked(void))(void) { return picked; }

__attribute__((constructor(101))) static void first(void) { printf("first "); }
