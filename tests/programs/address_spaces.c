// targets: x86_64
// Objects in the address space __seg_gs, whose base is moved to the middle of an array.
#include <stdlib.h>

#define CHECK(condition) \
    if (!(condition)) exit(__LINE__)

struct record {
    int count;
    unsigned flag : 3;
    short items[4];
    long double real;
    _Complex float turn;
};
typedef int four __attribute__((vector_size(16)));

static struct record records[3];
static long counters[2] = {1, 2};

static void set_base(long base) {
    enum { ARCH_PRCTL = 158, SET_GS = 0x1001 };
    long result = ARCH_PRCTL;
    __asm__ volatile("syscall" : "+a"(result) : "D"(SET_GS), "S"(base) : "rcx", "r11", "memory");
    CHECK(result == 0);
}

int main(int count, char **words) {
    set_base((long)&records[1]);
    struct record __seg_gs *own = (struct record __seg_gs *)0;
    own->count = 5;
    own->count += 2;
    own->flag = 6;
    own->items[count] = 9;
    own->real = 1.5;
    own->turn = 2;
    own->turn *= 2;
    CHECK(records[1].count == 7 && records[1].flag == 6 && records[1].items[1] == 9);
    CHECK(records[1].real == 1.5 && records[1].turn == 4);

    struct record copy = *own;
    own[1] = copy;
    CHECK(copy.items[1] == 9 && records[2].count == 7 && own[1].real == 1.5);

    int seen;
    __asm__("movl %1, %0" : "=r"(seen) : "m"(own->count));
    CHECK(seen == 7);
    *(four __seg_gs *)own += 1;
    CHECK(records[1].count == 8);

    set_base(sizeof(long));
    *(long __seg_gs *)(long)counters += 40;
    CHECK(counters[0] == 1 && counters[1] == 42);
}
