// flags: -fportcosmo
// peer: none, since the flag is tc's own. The values are what the program gives with plain constants.
#define CHECK(condition) ((condition) ? (void) 0 : __builtin_trap())

extern const int ONE, TWO, EIGHT;
static int evaluations;
static int counted(int value) { return evaluations++, value; }

enum mode { ZERO, SECOND = TWO, THIRD, TENTH = 10, ELEVENTH };
const short flags = EIGHT | ONE;
static const int derived = flags + THIRD, called = counted(7);
static const struct {
    char tag;
    unsigned low : 3, high : 5;
    union { short narrow; long wide; };
    const int *more;
} record = {TWO, .high = EIGHT, .low = 5, .wide = -1, .narrow = ONE, .more = (const int[]) {4, EIGHT}};
static const char *const names[10] = {[TWO] = "two", "three", [ONE] = "lost", [1] = "one", [EIGHT + EIGHT] = "outside"};
static struct { int x, y; } points[3] = {[2] = {1, 2}, [TWO] = {.y = 3}, [ONE].x = EIGHT};

static int seen_by_constructor;
__attribute__((constructor(101))) static void construct(void) { seen_by_constructor = derived; }

static int classify(int value) {
    int result = 0;
    switch (counted(value)) {
    case 1: return 'a';
    case ONE: return 'b';
    default: result = 1;
    case TWO: result += 'c'; break;
    case 2: return 'e';
    case EIGHT ... EIGHT + 1:
        switch (value - EIGHT) case ONE: return 'f';
        return 'g';
    case THIRD: case 4: return 'h';
    }
    return result;
}

static int skipped(int count) {
    int cells[count], local[4] = {[TWO] = 5, 6};
    goto after;
    static int size = sizeof local + EIGHT;
after:
    return size + local[3] + local[0] + 0 * sizeof cells;
}

int main(void) {
    CHECK(SECOND == 2 && THIRD == 3 && ELEVENTH == 11 && flags == 9 && seen_by_constructor == 12);
    CHECK(called == 7 && evaluations == 1 && skipped(1) == 30);
    CHECK(record.tag == 2 && record.low == 5 && record.high == 8 && record.wide == 1 && record.more[1] == 8);
    CHECK(!names[0] && names[1][1] == 'n' && names[2][1] == 'w' && names[3][1] == 'h' && !names[4]);
    CHECK(points[1].x == 8 && points[2].x == 0 && points[2].y == 3 && points[0].y == 0);
    for (int value = 0; value < 11; value++) CHECK(classify(value) == "dachhdddgfd"[value]);
    return evaluations != 12;
}

const int ONE = 1, TWO = 2, EIGHT = 8;
