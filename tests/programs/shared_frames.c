/* Variables keep their values, although those that are never in use together share their memory. */

#define CHECK(condition) if (!(condition)) __builtin_abort()
#define APART __attribute__((noinline))

enum { SIZE = 64 };

APART char *fill(char *bytes, int value) {
    for (int i = 0; i < SIZE; i++) bytes[i] = value;
    return bytes;
}

APART int holds(const char *bytes, int value) {
    for (int i = 0; i < SIZE; i++)
        if (bytes[i] != value) return 0;
    return 1;
}

/* Each round takes one way, but the next may take the other. */
APART void rounds(int count) {
    char even[SIZE], odd[SIZE];
    char *latest[2] = {0, 0};
    for (int i = 0; i < count; i++) {
        if (i % 2) latest[1] = fill(odd, 1);
        else latest[0] = fill(even, 2);
    }
    CHECK(holds(latest[0], 2) && holds(latest[1], 1));
}

APART void chosen(int which) {
    char first[SIZE], second[SIZE], later[SIZE];
    char *bytes = which ? fill(first, 1) : fill(second, 0);
    fill(later, 5);
    CHECK(holds(bytes, which) && holds(later, 5));
}

APART void through_labels(int which) {
    static void *const labels[] = {&&one, &&other};
    char first[SIZE], second[SIZE];
    char *bytes = fill(first, 3);
    goto *labels[which];
one:
    CHECK(holds(fill(second, 4), 4));
other:
    CHECK(holds(bytes, 3));
}

struct block { char bytes[SIZE]; };
static struct block *known;

APART struct block next_block(void) {
    struct block block;
    for (int i = 0; i < SIZE; i++) block.bytes[i] = known ? known->bytes[SIZE - 1 - i] + 1 : 0;
    return block;
}

/* The second call reads the variable that its result is for. */
APART void results(void) {
    struct block block = next_block();
    known = &block;
    block = next_block();
    CHECK(holds(block.bytes, 1));
}

APART long double half(long double value) { return value / 2; }

APART long double temporaries(long double a, int count) {
    long double kept = half(a), sum = 0;
    for (int i = 0; i < count; i++) {
        long double first = half(a), second = half(first), third = half(second);
        sum += half(first + second) + third + kept;
    }
    return sum;
}

int main(void) {
    rounds(4);
    for (int which = 0; which < 2; which++) chosen(which), through_labels(which);
    results();
    CHECK(temporaries(16, 3) == 48);
}
