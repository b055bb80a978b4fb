/* Comparisons, bit tests and shifts that use less than a whole register, or two, against the same on plain values. */

#define CHECK(condition) if (!(condition)) __builtin_abort()
#define APART __attribute__((noinline))
#define COUNT(array) (int)(sizeof array / sizeof *array)

static const long long samples[] = {
    0, 1, -1, 2, 127, 128, -128, -129, 255, 256, 0x1234, 0x7fff, 0x8000, -0x8000, 0xffff, 0x10000, 0x7fffffff,
    0x80000000, 0xffffffff, 0x100000000, 0x180000001, -0x100000000, 0x7fffffffffffffff, -0x7fffffffffffffff - 1,
};

#define ORDER(a, b) (((a) < (b)) + 2 * ((a) <= (b)) + 4 * ((a) == (b)) + 8 * ((a) > (b)) + 16 * ((a) >= (b)))
#define FRESH_ORDER(a, b) ({ \
    int order = 0; \
    if ((a) < (b)) { order += 1; barrier(); } barrier(); \
    if ((a) <= (b)) { order += 2; barrier(); } barrier(); \
    if ((a) == (b)) { order += 4; barrier(); } barrier(); \
    if ((a) > (b)) { order += 8; barrier(); } barrier(); \
    if ((a) >= (b)) { order += 16; barrier(); } barrier(); \
    order; })

static inline void barrier(void) { __asm__ volatile("" ::: "memory"); }

/* By halves, so that it needs no comparison of double words. */
APART static int order_of(long long a, long long b) {
    volatile int high_a = a >> 32, high_b = b >> 32;
    volatile unsigned low_a = a, low_b = b;
    return high_a != high_b ? ORDER(high_a, high_b) : ORDER(low_a, low_b);
}

APART static long long hidden(long long value) {
    volatile long long kept = value;
    return kept;
}

#define WITH(number) CHECK(FRESH_ORDER(*a, number) == order_of(*a, number));
#define BITS(mask) barrier(); CHECK(!(*a & (mask)) == !(hidden(*a) & hidden(mask)));
#define PAIR(name, Left, Right) \
    APART void name(Left *a, Right *b, int wide) { \
        CHECK(FRESH_ORDER(*a, *b) == order_of(*a, *b)); \
        CHECK(FRESH_ORDER((Right)wide, *a) == order_of((Right)wide, *a)); \
        WITH(0) WITH(-1) WITH(127) WITH(128) WITH(-129) WITH(255) WITH(256) WITH(0x8000) WITH(0x100000000) \
        BITS(0x80) BITS(0x100) BITS(0x8100) BITS(0x180) BITS(0x10000) BITS(0x80000000) BITS(0x100000000) BITS(-256) \
        CHECK(!(*a >> 7 & 3) == !(hidden(*a) & 0x180)); \
    } \
    static void run_##name(long long x, long long y) { Left a = x; Right b = y; name(&a, &b, y); }

PAIR(bytes, unsigned char, unsigned char)
PAIR(signed_bytes, signed char, signed char)
PAIR(mixed_bytes, signed char, unsigned char)
PAIR(byte_and_half, unsigned char, short)
PAIR(halves, unsigned short, unsigned short)
PAIR(signed_halves, short, short)
PAIR(double_words, long long, long long)

APART int is_below(unsigned long long a, unsigned long long b) { return a < b; }
APART unsigned swapped(const unsigned short *half) { return (unsigned short)(*half << 8 | *half >> 8); }
APART unsigned top_bits(unsigned value, int count) { return value >> (32 - count); }
APART unsigned long long masked_shift(unsigned long long value, int count) { return value << (count & 63); }

/* The sum wraps, so its sign is not that of the exact one. */
APART int wraps_below_zero(unsigned a, unsigned b, int *sum) {
    *sum = a + b;
    if (*sum < 0) { barrier(); return 1; }
    return 0;
}

int main(void) {
    for (int i = 0; i < COUNT(samples); i++) {
        long long x = samples[i];
        for (int j = 0; j < COUNT(samples); j++) {
            long long y = samples[j];
            run_bytes(x, y), run_signed_bytes(x, y), run_mixed_bytes(x, y), run_byte_and_half(x, y);
            run_halves(x, y), run_signed_halves(x, y), run_double_words(x, y);
            CHECK(is_below(x, y) == (order_of(x ^ 1ULL << 63, y ^ 1ULL << 63) & 1));
            int sum;
            CHECK(wraps_below_zero(x, y, &sum) == (int)((unsigned)hidden((unsigned)x + (unsigned)y) >> 31));
        }
        unsigned short half = x;
        CHECK(swapped(&half) == half % 256 * 256 + half / 256);
    }
    CHECK(top_bits(0x9abcdef0, 4) == 9 && top_bits(0x9abcdef0, 32) == 0x9abcdef0);
    CHECK(masked_shift(3, 95) == 0x180000000 && masked_shift(3, 32) == 0x300000000 && masked_shift(3, 64) == 3);
}
