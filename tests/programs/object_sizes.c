// The sizes that _FORTIFY_SOURCE checks against. They are those of gcc -O2, except where a comment says otherwise.
#include <alloca.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define UNKNOWN ((size_t)-1)
#define NOINLINE __attribute__((noinline))
#define SIZE __builtin_object_size
#define DYNAMIC __builtin_dynamic_object_size

struct user { char name[8]; int id; char role[20]; };
struct packet { int length; char bytes[]; };
struct old_packet { int length; char bytes[1]; };
struct nest { struct user users[3]; struct old_packet last; };
union either { char small[4]; char large[12]; };

struct user someone;
struct nest nest;
char grid[4][10];
extern char elsewhere[40], unsized[];
extern struct packet foreign;
static struct packet filled = {3, "abcdefg"};
void *volatile sink;
int yes = 1, three = 3;

#ifdef __OPTIMIZE__
static inline __attribute__((always_inline)) size_t member(const void *pointer) { return SIZE(pointer, 1); }
static inline __attribute__((always_inline)) size_t dynamic_member(const void *pointer) { return DYNAMIC(pointer, 1); }

NOINLINE __attribute__((alloc_size(2, 3))) static void *carve(int unused, int count, size_t size) {
    return (char *)calloc(count * size + 16, 1) + 16;
}

NOINLINE static void declared(void) {
    char local[24];
    char *inside = local + 4;
    sink = local;
    CHECK(SIZE(inside, 0) == 20 && SIZE(inside, 2) == 20 && SIZE(inside + 20, 0) == 0 && SIZE(inside - 2, 0) == 22);
    CHECK(SIZE(&local[three], 0) >= 21 && SIZE(&local[three], 2) == 0 && DYNAMIC(&local[three], 0) == 21);
    CHECK(SIZE(elsewhere + 1, 0) == 39 && SIZE(unsized, 0) == UNKNOWN && SIZE(unsized, 2) == 0);
    CHECK(SIZE(foreign.bytes, 0) == UNKNOWN && SIZE(filled.bytes, 0) >= 8 && member(filled.bytes) >= 8);
    CHECK(member(grid[1]) == 30 && member(&grid[1][4]) == 6 && member(&grid[1]) == 30 && SIZE(grid[1], 0) == 30);
    CHECK(member(someone.role) == 20 && member(&someone.id) == sizeof(int) && member(&someone) == 32);
    CHECK(member(nest.users[1].role + 2) == 18 && member(&nest.users[1]) == 64 && member(nest.last.bytes) == 1);
    CHECK(SIZE("text", 0) == 5 && SIZE(sink, 0) == UNKNOWN && SIZE(sink, 3) == 0);
}

NOINLINE static void members(struct user *user, struct packet *packet, struct old_packet *old, struct nest *nest,
                             union either *either) {
    char *name = user->name;
    CHECK(SIZE(name, 1) == 8 && SIZE(name + 3, 3) == 5 && SIZE(name, 0) == UNKNOWN);
    CHECK(member(&user->name[three]) >= 5 && dynamic_member(&user->name[three]) == 5);
    CHECK(member(yes ? user->name : (char *)&user->id) == 8);
    // More may have been allocated for any array that ends a struct.
    CHECK(member(user->role) == UNKNOWN && member(packet->bytes) == UNKNOWN && member(old->bytes) == UNKNOWN);
    CHECK(member(either->small) == UNKNOWN && member(nest->users[2].role) == 20);
#ifdef __tc__
    // gcc 12 gives sizes that are too small for these.
    char *id = (char *)&user->id;
    CHECK(member(nest->last.bytes) == UNKNOWN);
    CHECK(member(&nest->last) == UNKNOWN && member(id - offsetof(struct user, id)) == UNKNOWN);
    CHECK(dynamic_member(id - (three + 5)) == UNKNOWN && member(id - (three + 5)) == UNKNOWN);
#endif
}

NOINLINE static void allocated(size_t count) {
    char *block = malloc(30);
    CHECK(SIZE(block, 0) == 30 && SIZE(block + 7, 2) == 23);
    char *set = memset(block, 1, count);
    CHECK(SIZE(set, 0) == 30);
    block = realloc(block, 50);
    CHECK(SIZE(block, 1) == 50 && DYNAMIC(block + count, 0) == 50 - count);
    struct old_packet *old = calloc(5, 8);
    CHECK(SIZE(old, 0) == 40 && member(old->bytes) == 36);
    struct user *cut = malloc(6);
    CHECK(member(cut->name) == 6);

    char *varying = malloc(count);
    CHECK(SIZE(varying, 0) == UNKNOWN && SIZE(varying, 2) == 0);
    CHECK(DYNAMIC(varying, 0) == count && DYNAMIC(varying + 2, 2) == count - 2 && DYNAMIC(varying + 99, 0) == 0);
    struct packet *packet = malloc(sizeof *packet + count);
    CHECK(dynamic_member(packet->bytes) == count);
    CHECK(DYNAMIC(sink = calloc(count, 3), 0) == UNKNOWN);

    char *carved = carve(0, 4, 5), *more = carve(0, three, count);
    CHECK(SIZE(carved, 0) == 20 && DYNAMIC(more + 1, 0) == 3 * count - 1);
#ifdef __tc__
    CHECK(SIZE(carved - 16, 0) == UNKNOWN && DYNAMIC(more - 16, 0) == UNKNOWN);
#endif

    int array[count];
    char *fixed = alloca(12), *grown = alloca(count);
    sink = array, sink = fixed, sink = grown;
    CHECK(DYNAMIC(array, 0) == sizeof array && DYNAMIC(&array[2], 1) == sizeof array - 2 * sizeof(int));
    CHECK(SIZE(array, 0) == UNKNOWN && SIZE(fixed, 0) == 12 && DYNAMIC(grown, 0) == count);
}

NOINLINE static void chosen(size_t count, char *unknown) {
    char small[10], large[40];
    char *either = yes ? small + 1 : large + 2;
    CHECK(SIZE(either, 0) == 38 && SIZE(either, 2) == 9 && DYNAMIC(either, 0) == 9);
    char *block = yes ? malloc(count) : large;
    CHECK(SIZE(block, 0) == UNKNOWN && DYNAMIC(block + 1, 0) == count - 1);
    char *perhaps = yes ? small : unknown;
    CHECK(SIZE(perhaps, 0) == UNKNOWN && SIZE(perhaps, 2) == 0 && DYNAMIC(perhaps, 0) == UNKNOWN);

    char *forward = large + 5, *backward = large + 30;
    for (int round = 0; round < three; round++) {
        CHECK(SIZE(forward, 0) == 35 && SIZE(forward, 2) <= 33 && DYNAMIC(forward, 0) == 35 - round);
        CHECK(SIZE(backward, 0) >= 12 && DYNAMIC(backward, 0) >= 10 + round);
        forward++;
        backward--;
    }
}
#endif

int main(void) {
    int calls = 0;
    CHECK(SIZE(someone.name, 0) == 32 && SIZE(&someone.name[3], 1) == 5);
    CHECK(SIZE((calls++, sink), 0) == UNKNOWN && calls == 0);
#ifdef __OPTIMIZE__
    sink = &nest;
    declared();
    members(sink, sink, sink, sink, sink);
    allocated(three * 4);
    chosen(three * 4, sink);
#endif
}
