// Each operator on each kind of vector gives what it gives on the elements, whether or not instructions do it at once.
#include "check.h"

#define NOINLINE __attribute__((noinline))
#define LANES(vector) (int) (sizeof(vector) / sizeof(vector)[0])

static const volatile long long edges[] = {
    0, 1, -1, 2, 7, 127, -128, 255, 0x7fff, -0x8000, 0x7fffffff, -0x7fffffff - 1, 0x123456789abcdef, -0x7654321fedcba98, 5,
};

#define FILL(vector, seed) \
    for (int lane = 0; lane < LANES(vector); lane++) (vector)[lane] = edges[((seed) + lane * (1 + (seed) / 15)) % COUNT(edges)]

// `whole` is on the vectors a and b and the scalar k. `each` is the same on their elements x and y.
#define SAME(whole, each) { \
    __typeof__(whole) result = whole; \
    for (int lane = 0; lane < LANES(a); lane++) { \
        __typeof__(a[0]) x = a[lane], y = b[lane]; \
        (void) x, (void) y; \
        volatile __typeof__(result[0]) expected = each; \
        CHECK(result[lane] == expected); \
    } \
}
#define COMPARISON(op) SAME(a op b, -(x op y)) SAME(a op k, -(x op k)) SAME(k op b, -(k op y))
#define COMPARISONS COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(<=) COMPARISON(>) COMPARISON(>=)
#define WRAPPING(op) \
    SAME(a op b, (unsigned long long) x op y) \
    SAME(a op k, (unsigned long long) x op k) \
    SAME(3 op b, 3ull op y)

#define TEST(name, type, size, body) \
    typedef type name __attribute__((vector_size(size))); \
    NOINLINE static void check_##name(name a, name b, type k) { body } \
    static void test_##name(void) { \
        for (int seed = 0; seed < 45; seed++) { \
            name a, b; \
            FILL(a, seed); \
            FILL(b, seed * 7 % 45); \
            check_##name(a, b, edges[seed % COUNT(edges)]); \
        } \
    }

#define INTEGERS \
    WRAPPING(+) WRAPPING(-) WRAPPING(*) WRAPPING(&) WRAPPING(|) WRAPPING(^) COMPARISONS \
    SAME(k & 1 ? a : a ^ b, k & 1 ? x : x ^ y) SAME(-a, 0ull - x) SAME(~a, ~x) SAME(a / ((b & 7) + 1), x / ((y & 7) + 1)) \
    SAME(a << 0, x) SAME(a << 3, (unsigned long long) x << 3) SAME(a >> 7, x >> 7) \
    SAME(a << (k & 7), (unsigned long long) x << (k & 7)) SAME(a >> (k & 7), x >> (k & 7)) \
    SAME(a << (b & 7), (unsigned long long) x << (y & 7)) SAME(a >> (b & 7), x >> (y & 7)) \
    SAME(({ __typeof__(a) c = a; c[1] = k; c + b; }), (unsigned long long) (lane == 1 ? k : x) + y) \
    CHECK((a ^ b)[LANES(a) - 1] == (a[LANES(a) - 1] ^ b[LANES(a) - 1]) && (a | b)[0] == (a[0] | b[0]));
#define FLOATS \
    SAME(a + b, x + y) SAME(a - k, x - k) SAME(k * b, k * y) SAME(a / 4, x / 4) SAME(-a, -x) COMPARISONS \
    CHECK(!__builtin_signbit((-a)[0]) != !__builtin_signbit(a[0])); \
    b[1] = __builtin_nan(""); \
    COMPARISONS

TEST(i8, signed char, 16, INTEGERS)
TEST(u8, unsigned char, 16, INTEGERS)
TEST(i16, short, 16, INTEGERS)
TEST(u16, unsigned short, 16, INTEGERS)
TEST(u32, unsigned, 16, INTEGERS)
TEST(u64, unsigned long long, 16, INTEGERS)
TEST(short_u8, unsigned char, 8, INTEGERS)
TEST(short_i16, short, 8, INTEGERS)
TEST(wide_i8, signed char, 32, INTEGERS)
TEST(wide_u64, unsigned long long, 32, INTEGERS)
TEST(wide, unsigned, 64, INTEGERS)
TEST(f32, float, 16, FLOATS)
TEST(f64, double, 16, FLOATS)
#define SIGNED COMPARISONS SAME(a >> 9, x >> 9) SAME(a >> (k & 15), x >> (k & 15)) SAME(a >> (b & 15), x >> (y & 15))
TEST(i32, int, 16, SIGNED)
TEST(i64, long long, 16, SIGNED)

// Lane n of the first vector holds n, and of the second 4 + n.
#define SHUFFLE(p, q, r, s) { \
    u32 two = __builtin_shuffle(a, b, (u32){p, q, r, s}), one = __builtin_shuffle(a, (u32){p, q, r, s}); \
    observe(two, p, q, r, s); \
    observe(one, p % 4, q % 4, r % 4, s % 4); \
    observe(__builtin_shuffle(two, a, (u32){3, 5, 0, 1}), s, 1, p, q); \
}
#define SHUFFLES_2(p, q) SHUFFLE(p, q, 1, 5) SHUFFLE(p, q, 2, 3) SHUFFLE(p, q, 4, 6) SHUFFLE(p, q, 6, 7) SHUFFLE(p, q, 7, 3)
#define SHUFFLES_1(p) SHUFFLES_2(p, 1) SHUFFLES_2(p, 2) SHUFFLES_2(p, 4) SHUFFLES_2(p, 5)

NOINLINE static void observe(u32 vector, unsigned p, unsigned q, unsigned r, unsigned s) {
    CHECK(vector[0] == p && vector[1] == q && vector[2] == r && vector[3] == s);
}

NOINLINE static void check_shuffles(u32 a, u32 b, unsigned six) {
    SHUFFLES_1(0) SHUFFLES_1(4) SHUFFLES_1(3)
    SHUFFLE(2, 6, 3, 7) SHUFFLE(6, 2, 7, 3) SHUFFLE(4, 0, 5, 1) SHUFFLE(1, 3, 5, 7) SHUFFLE(0, 4, 2, 6) SHUFFLE(1, 5, 3, 7)
    SHUFFLE(1, 2, 3, 4) SHUFFLE(7, 0, 1, 2) SHUFFLE(5, 5, 5, 5) SHUFFLE(3, 2, 1, 0)
    observe(__builtin_shuffle(a, b, b + 10), 6, 7, 0, 1);
    observe((u32) __builtin_shuffle((u64) a, (u64) b, (u64){3, 0}), 6, 7, 0, 1);
    observe((u32) (f64){((f64) b)[0], ((f64) a)[1]}, 4, 5, 2, 3);
    observe((u32){six, six, six, six}, 6, 6, 6, 6);
    observe((u32){six, a[3], six + 1, 9}, 6, 3, 7, 9);
    observe((u32) (u64){six, 1ull * six << 32}, 6, 0, 0, 6);
    observe((u32){1, 2, 3, 4} * 3 + (u32) ((i32){1, -2, 3, 4} < 2), 2, 5, 9, 12);
}

// A comparison is unsigned if either vector is. Other operators work in the type of the left one.
NOINLINE static void check_mixed_signs(i32 minus_two, u32 two) {
    CHECK((minus_two > two)[1] == -1 && (two > minus_two)[1] == 0);
    CHECK(((i64) minus_two <= (u64) two)[1] == 0);
    CHECK((minus_two / two)[1] == -1 && (minus_two >> two)[1] == -1);
}

int main(void) {
    check_mixed_signs((i32){-2, -2, -2, -2}, (u32){2, 2, 2, 2});
    test_i8(), test_u8(), test_i16(), test_u16(), test_i32(), test_u32(), test_i64(), test_u64();
    test_short_u8(), test_short_i16(), test_wide_i8(), test_wide_u64();
    test_wide(), test_f32(), test_f64();
    check_shuffles((u32){0, 1, 2, 3}, (u32){4, 5, 6, 7}, 6);
}
