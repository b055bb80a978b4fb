#include <string.h>
#include <wchar.h>
#include "check.h"

struct Point { int x, y; };
struct Shape { char name[4]; struct Point corners[2]; union { int i; char c; struct { short low, high; }; }; int last; };

/* Each initializer is checked for a static and for an automatic object. */
#define BOTH(declarator, condition, ...) do { \
    { static declarator = __VA_ARGS__; CHECK(condition); } \
    { declarator = __VA_ARGS__; CHECK(condition); } \
} while (0)

static int table[8], calls;
static int next(void) { return ++calls; }

static const struct Point origin = {3, 4};
static struct Point copied = origin, *literal = &(struct Point){5, 6};
static int *inside = &table[2] + 1, from_constant = origin.y, letter = "abc"[1], is_there = &table != 0;
static long distance = &table[5] - table, as_number = (long)&((struct Point *)0)->y;
static struct { int count; short items[]; } flexible = {2, {7, 8}};
static char sparse[1 << 26] = {[sizeof sparse - 1] = 0};
extern int completed[];
int completed[] = {1, 2, 3};

int main(void) {
    BOTH(struct Shape s, s.corners[1].x == 3 && s.i == 5 && s.last == 6, {"ab", 1, 2, 3, 4, 5, 6});
    BOTH(struct Shape s, s.corners[1].y == 2 && s.i == 3 && !s.name[0], {.corners[1].x = 1, 2, 3});
    BOTH(struct Shape s, s.corners[0].x == 1 && s.corners[0].y == 0, {.corners[0].y = 9, .corners[0] = {1}});
    BOTH(struct Shape s, s.low == 1 && s.high == 2 && s.last == 3, {.low = 1, .high = 2, 3});
    BOTH(struct Shape s, s.i == 1, {.i = -1, .c = 1});
    BOTH(struct Shape s, memcmp(s.name, "axcd", 4) == 0, {.name = "abcd", .name[1] = 'x'});
    BOTH(int a[], COUNT(a) == 6 && a[0] == 7 && a[4] == 1 && a[5] == 2 && !a[1], {[4] = 1, 2, [0] = 7});
    BOTH(int a[][3], COUNT(a) == 3 && a[1][2] == 5 && a[0][1] == 5 && !a[1][0] && a[2][0] == 6, {[0 ... 1][1 ... 2] = 5, 6});
    BOTH(struct Point a[3], a[0].y == 2 && a[1].x == 8 && a[1].y == 2 && a[2].x == 1, {[0 ... 2] = {1, 2}, [1].x = 8});
    BOTH(char a[], sizeof a == 3, {"ab"});
    BOTH(char a[][3], COUNT(a) == 2 && a[1][0] == 'c' && !a[1][2], {"ab", "c"});
    BOTH(wchar_t a[4], a[1] == 0x20ac && !a[3], L"a\u20ac");
    BOTH(const char *a[], COUNT(a) == 2 && a[1][0] == 'd', {"ab", "cd" + 1});
    BOTH(int scalar, scalar == 3, {3});
    BOTH(struct Point p, !p.x && p.y == 2, {y: 2});
    BOTH(struct Point p, !p.x && !p.y, {});

    CHECK(copied.y == 4 && literal->y == 6 && inside == table + 3 && from_constant == 4 && letter == 'b' && is_there);
    CHECK(distance == 5 && as_number == sizeof(int) && flexible.items[1] == 8 && !sparse[12345] && COUNT(completed) == 3);

    int repeated[4] = {[0 ... 3] = next()};
    CHECK(repeated[3] == 1 && calls == 1);
    struct Point point = {1, 2}, pair[] = {point, 3, 4};
    point = (struct Point){point.y, point.x};
    CHECK(point.x == 2 && point.y == 1 && pair[0].y == 2 && pair[1].x == 3);
    for (int round = 0; round < 2; round++)
        CHECK(++(int[2]){0}[1] == 1);

    // Each union of a range keeps its member, and starts afresh when another is chosen.
    union Either { int x; struct Point y; };
    union Either kept[] = {[0 ... 1].y.y = 3, [1].y.x = 4}, reset[] = {[1].x = 9, [0 ... 1].y.y = 3};
    static union Either again[] = {[0].y.y = 3, [0] = {1}, [0].y.y = 5};
    CHECK(kept[1].y.y == 3 && kept[1].y.x == 4 && reset[1].y.x == 0 && again[0].y.x == 0);
}
