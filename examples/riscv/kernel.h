#pragma once
#include <stdint.h>

/* board.c */
void print(const char *text);
void print_number(uint64_t number);
void set_alarm(unsigned microseconds);
_Noreturn void power_off(int status);

/* tasks.c */
struct job {
    const char *question;
    uint64_t (*answer)(void);
};

enum { JOB_COUNT = 3 };
extern const struct job jobs[JOB_COUNT];
