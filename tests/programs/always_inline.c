// An `always_inline` function runs in its caller's frame and section, at every level.
#include <string.h>

#include "check.h"

#define INLINE static inline __attribute__((always_inline))
#define OPAQUE __attribute__((noinline))
#define TEN_TIMES(code) code code code code code code code code code code

static volatile int sink;

INLINE void *defined_later(void);

INLINE void *caller(void) {
    return __builtin_return_address(0);
}

INLINE void *frame(void) {
    return __builtin_frame_address(0);
}

// Being large does not spare it.
INLINE void *through_another(int depth) {
    TEN_TIMES(TEN_TIMES(sink += depth;))
    for (int i = 0; i < depth; i++)
        if (i == 2) return caller();
    return 0;
}

OPAQUE static int agrees(void) {
    void *own = __builtin_return_address(0);
    return caller() == own && defined_later() == own && through_another(5) == own && frame() == __builtin_frame_address(0);
}

INLINE void *defined_later(void) {
    return caller();
}

// The cycle is cut at the call of the ordinary function.
static int ordinary(int depth);

INLINE void *forced(int depth) {
    sink = depth > 0 && ordinary(depth - 1);
    return __builtin_return_address(0);
}

OPAQUE static int first_caller(void) {
    return forced(2) == __builtin_return_address(0) && sink;
}

OPAQUE static int ordinary(int depth) {
    return forced(depth) == __builtin_return_address(0);
}

struct pair {
    long first;
    char second;
};

INLINE struct pair swapped(struct pair pair, signed char bias) {
    long old = pair.first;
    pair.first = pair.second + bias;
    pair.second = old;
    return pair;
}

INLINE unsigned char narrow(int value) {
    switch (value) {
    case 1: return 200;
    case 2: return value * 1.5L;
    }
    return value;
}

INLINE int sum_of_room(int count) {
    char room[count];
    memset(room, 2, count);
    return room[0] + room[count - 1];
}

extern char __start_resident[], __stop_resident[];

OPAQUE static void *where(void) {
    return __builtin_return_address(0);
}

INLINE void *large_leaf(void) {
    TEN_TIMES(TEN_TIMES(sink++;))
    void *volatile place = where();
    return place;
}

INLINE void *large_branch(void) {
    TEN_TIMES(TEN_TIMES(sink++;))
    return large_leaf();
}

OPAQUE __attribute__((section("resident"))) static int stays_in_section(void) {
    char *place = large_branch();
    return place > __start_resident && place < __stop_resident;
}

int main(int count, char **arguments) {
    CHECK(agrees() && first_caller() && stays_in_section());
    struct pair pair = {1, 2}, other = swapped(swapped(pair, -1), 10);
    CHECK(pair.first == 1 && other.first == 11 && other.second == 1);
    CHECK(count + narrow(count) + narrow(2) * narrow(258) == 207);
    for (int i = 0; i < 100000; i++) CHECK(sum_of_room(1000 * count) == 4);
}
