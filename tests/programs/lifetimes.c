// Objects have the room, the alignment and the lifetime that C, GNU C and the psABI give them.
#include <stdint.h>
#include <string.h>

#include "check.h"

#define OPAQUE __attribute__((noinline))

OPAQUE static void fill(void *start, int byte, int count) {
    memset(start, byte, count);
}

OPAQUE static int keeps_alloca(int count) {
    char *kept[3];
    for (int round = 0; round < 3; round++) {
        char outer[count];
        fill(outer, 0, count);
        {
            char inner[count];
            fill(inner, 0, count);
            kept[round] = __builtin_alloca(count);
            fill(kept[round], round + 1, count);
        }
    }
    char later[20 * count];
    fill(later, 9, sizeof later);
    return kept[0][0] == 1 && kept[1][count - 1] == 2 && kept[2][0] == 3;
}

// An array whose scope holds no `alloca` is still freed.
OPAQUE static void frees_arrays(int count) {
    fill(__builtin_alloca(count), 0, count);
    for (int round = 0; round < 100000; round++) {
        char room[count];
        fill(room, 0, 1);
    }
}

struct entry {
    const char *name;
    long value[3];
};
struct table {
    long tag;
    struct entry entries[];
};
struct grid {
    int tag;
    char rows[][16];
};

#define GUARDED(type, name, ...) \
    type name = __VA_ARGS__; \
    long after_##name[12] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}; \
    long before_##name[12] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

GUARDED(struct table, empty_end, {1, {{"one", {1, 2, 3}}, {}}})
GUARDED(struct table, partial_end, {1, {{"one"}, {0}}})
GUARDED(struct table, unbraced, {1, "one", 1, 2, 3, 0})
GUARDED(struct table, designated, {.entries = {[1].name = 0}})
GUARDED(struct table, ranged, {1, {[0 ... 1] = {}}})
GUARDED(struct grid, words, {1, {"one", ""}})

OPAQUE static int is_zero(const volatile void *start, int count) {
    for (int i = 0; i < count; i++)
        if (((const volatile char *) start)[i]) return 0;
    return 1;
}

OPAQUE static int is_aligned(void *start, int align) {
    return (uintptr_t) start % align == 0;
}

__attribute__((noipa)) static float *count_up(float *numbers) {
    for (int i = 0; i < 4; i++) numbers[i] = i + 1;
    return numbers;
}

// The loads of one array must not wait for their vector until another array has taken its place in the frame.
float products[4];
#define OUTLASTS_SCOPE(name, source, use_of_later) \
    __attribute__((noipa)) static int name(float factor, int index) { \
        float a, b, c, d; \
        { \
            float earlier[4], *given = count_up(earlier); \
            a = source[0], b = source[1], c = source[2], d = source[3]; \
        } \
        { \
            float later[4]; \
            later[index] = factor; \
            products[0] = a * factor, products[1] = b * factor, products[2] = c * factor, products[3] = d * factor; \
            return use_of_later; \
        } \
    }
OUTLASTS_SCOPE(loads_by_name, earlier, count_up(later) == later)
OUTLASTS_SCOPE(loads_by_pointer, given, later[index / 2] == factor)

typedef char line;
typedef char line __attribute__((aligned(64)));

int main(int count, char **arguments) {
    CHECK(keeps_alloca(50 * count));
    frees_arrays(1000 * count);

    CHECK(loads_by_name(100, 0) && products[0] == 100);
    CHECK(loads_by_pointer(10, 0) && products[0] == 10);

    struct table *tables[] = {&empty_end, &partial_end, &unbraced, &designated, &ranged};
    for (unsigned i = 0; i < COUNT(tables); i++) CHECK(is_zero(&tables[i]->entries[1], sizeof(struct entry)));
    CHECK(is_zero(words.rows[1], 16));

    char odd[3], a[24], b[] = "seventeen bytes!", c[count + 2];
    _Alignas(256) char stated[count];
    fill(odd, 0, 3);
    CHECK(is_aligned(stated, 256) && __alignof__(stated) == 256 && __alignof__(line) == 64);
    CHECK(__alignof__(a) == 1 && __alignof__(c) == 1);
#ifdef __x86_64__
    CHECK(is_aligned(a, 16) && is_aligned(b, 16) && is_aligned(c, 16) && is_aligned((float[4]){0}, 16));
#endif
}
