/* Gives each task the processor in turn, a millisecond at a time. */
#include "kernel.h"

enum { TURN = 1000, STACK_SIZE = 8192, SP = 2, A0 = 10 };
#define TIMER_INTERRUPT (1ull << 63 | 7)
#define MACHINE_CALL 11

/* By register number. The place of x0 holds the program counter. */
struct context {
    uintptr_t registers[32];
};

static struct task {
    struct context context;
    unsigned turns;
    _Bool is_done;
    _Alignas(16) char stack[STACK_SIZE];
} tasks[JOB_COUNT];

static int current, remaining = JOB_COUNT;

/* A task's first and last steps. It hands its answer to the kernel, which alone prints. */
static void run(void) {
    register uint64_t answer __asm__("a0") = jobs[current].answer();
    __asm__ volatile("ecall" : : "r"(answer));
}

struct context *boot(void) {
    print("Hello from RISC-V.\n");
    for (struct task *task = tasks; task < tasks + JOB_COUNT; task++) {
        task->context.registers[0] = (uintptr_t)run;
        task->context.registers[SP] = (uintptr_t)(task->stack + STACK_SIZE);
    }
    set_alarm(TURN);
    return &tasks[current].context;
}

static void finish(struct task *task) {
    print(jobs[current].question);
    print(": ");
    print_number(task->context.registers[A0]);
    print(", after ");
    print_number(task->turns);
    print(" turns\n");
    task->is_done = 1;
    if (--remaining == 0)
        power_off(0);
}

/* Handles a trap, and says which task goes on. */
struct context *schedule(uint64_t cause) {
    tasks[current].turns++;
    if (cause == MACHINE_CALL) {
        finish(&tasks[current]);
    } else if (cause != TIMER_INTERRUPT) {
        print("A task crashed.\n");
        power_off(1);
    }
    do
        current = (current + 1) % JOB_COUNT;
    while (tasks[current].is_done);
    set_alarm(TURN);
    return &tasks[current].context;
}
