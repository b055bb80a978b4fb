// Loops that the vectoriser takes, or must leave.
#define CHECK(condition) ((condition) ? (void) 0 : __builtin_trap())
#define OPAQUE __attribute__((noinline))

// Once the vector loop is unrolled, it loads whole vectors from constant objects.
static const int rising[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const int half_set[8] = {1, 2, 3, 4};
int products[24];

OPAQUE void scale_tables(int factor) {
    for (int i = 0; i < 16; i++) products[i] = rising[i] * factor;
    for (int i = 0; i < 8; i++) products[16 + i] = half_set[i] * factor;
}

// Each condition is used twice by the next, so there are 2^36 ways from the last to the first.
#define STEP keeps = (keeps & is_small) | (keeps & is_odd);
#define SIX(step) step step step step step step

OPAQUE void filter(int *restrict to, const int *restrict from, int count) {
    for (int i = 0; i < count; i++) {
        int x = from[i], keeps = x > 3, is_small = x < 9, is_odd = (x & 1) != 0;
        SIX(SIX(STEP))
        to[i] = keeps ? x : -1;
    }
}

int main(void) {
    scale_tables(3);
    for (int i = 0; i < 24; i++) CHECK(products[i] == (i < 20 ? 3 * (i % 16 + 1) : 0));
    filter(products, rising, 16);
    for (int x = 1; x <= 16; x++) CHECK(products[x - 1] == (x > 3 && (x < 9 || x % 2) ? x : -1));
    return 0;
}
