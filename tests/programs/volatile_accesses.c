// Counts the accesses to a page, each of which faults once. The processor's single-step flag closes the page again.
// targets: x86_64
// flags: -D_GNU_SOURCE
// peer: none, since gcc moves a large volatile object in vectors, and drops some unused reads of one
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

enum { PAGE = 4096, SINGLE_STEP = 0x100, WRITE_FAULT = 2 };

static void *page;
static volatile int reads, writes;

static void on_fault(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *) context)->uc_mcontext.gregs;
    if (registers[REG_ERR] & WRITE_FAULT)
        writes++;
    else
        reads++;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
    registers[REG_EFL] |= SINGLE_STEP;
}

static void on_step(int number, siginfo_t *info, void *context) {
    mprotect(page, PAGE, PROT_NONE);
    ((ucontext_t *) context)->uc_mcontext.gregs[REG_EFL] &= ~SINGLE_STEP;
}

#define COUNTS(expected_reads, expected_writes, ...) \
    do { \
        reads = writes = 0; \
        __VA_ARGS__; \
        CHECK(reads == (expected_reads) && writes == (expected_writes)); \
    } while (0)

union word {
    unsigned whole;
    struct {
        unsigned ready : 1, rest : 31;
    };
};
struct triple {
    int a, b, c;
};
struct large {
    long words[40];
};
struct holder {
    volatile int flag;
    int other, third;
};

static int first(struct triple value) {
    return value.a;
}

static struct triple fetch(volatile struct triple *place) {
    return *place;
}

int main(void) {
    page = mmap(0, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, 0);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, 0);
    volatile union word *word = page;
    volatile struct triple *triple = page;
    volatile struct large *large = page;
    volatile _Complex double *complex = page;
    struct holder *holder = page;

    COUNTS(2, 0, union word a = *word, b = *word);
    COUNTS(1, 0, *word);
    COUNTS(1, 0, (void) *word);
    COUNTS(0, 2, *word = (union word){1}, *word = (union word){2});
    COUNTS(1, 1, *word = *word);
    COUNTS(9, 0, for (int i = 0; i < 3; i++) first(*triple));
    COUNTS(3, 0, fetch(triple));
    COUNTS(3, 0, page ? *triple : (struct triple){0});
    COUNTS(0, 6, *triple = (struct triple){0}; *triple = (struct triple){0});
    COUNTS(40, 0, *large);
    COUNTS(0, 80, struct large zeros = {0}; *large = zeros; *large = zeros);
    COUNTS(2, 0, (void) *complex);
    COUNTS(2, 0, (void) (*complex * 2));
    COUNTS(2, 2, *complex += 1);
    COUNTS(6, 0, struct holder a = *holder, b = *holder);
}
