// Shuffles, conversions and the other operations that move between lanes give what they give element by element.
// Each is tried on operands that the optimiser cannot know, and on constants.
#include "check.h"

#define NOINLINE __attribute__((noinline))
#define LANES(vector) (int) (sizeof(vector) / sizeof(vector)[0])
#define VECTOR(type, count) type __attribute__((vector_size(sizeof(type) * (count))))

#define TIMES2(f, i, n) f(i, n), f((i + 1), n)
#define TIMES4(f, i, n) TIMES2(f, i, n), TIMES2(f, (i + 2), n)
#define TIMES8(f, i, n) TIMES4(f, i, n), TIMES4(f, (i + 4), n)
#define TIMES16(f, i, n) TIMES8(f, i, n), TIMES8(f, (i + 8), n)
#define TIMES32(f, i, n) TIMES16(f, i, n), TIMES16(f, (i + 16), n)
#define EACH(f, n) TIMES##n(f, 0, n)

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned long long u64;
typedef signed char i8;
typedef long long i64;

NOINLINE static void hide(void *object) { __asm__("" : : "r"(object) : "memory"); }

// For lane i of n: the lane of the two operands that it takes.
#define LOW_HALVES(i, n) (i / 2 + i % 2 * n)
#define HIGH_HALVES(i, n) (n / 2 + i / 2 + (1 - i % 2) * n)
#define EVEN(i, n) (2 * i)
#define ODD(i, n) (2 * i + 1)
#define BACKWARDS(i, n) (n - 1 - i)
#define ROTATED(i, n) ((i + 3) % n)
#define SHIFTED(i, n) (i + 1)
#define BLENDED(i, n) (i + (i % 3 == 1) * n)
#define REPEATED(i, n) 1
#define NEIGHBOUR(i, n) (i ^ 1)
#define TRANSPOSED(i, n) (i / 2 * 2 + i % 2 * n)
#define OTHER_HALF(i, n) (i + n / 2)
#define THIRD(i, n) (3 * i % (2 * n))
#define SCATTERED(i, n) ((i * i * 7 + i * 5 + 3) / 2 % n)
#define MIXED(i, n) ((i * i * i * 11 + i * 3 + 1) / 2 % (2 * n))
#define FIRST(i, n) (i + 1)
#define SECOND(i, n) (i + 65)

NOINLINE static void check_picks(const void *result, const void *a, const void *b, int size, int n, const u8 *picks) {
    for (int i = 0; i < n; i++) {
        const char *from = picks[i] < n ? a : b;
        CHECK(__builtin_memcmp((const char *) result + i * size, from + picks[i] % n * size, size) == 0);
    }
}

#define SHUFFLE(pattern, n) { \
    static const u8 picks[] = {EACH(pattern, n)}; \
    __typeof__(a) result = __builtin_shufflevector(a, b, EACH(pattern, n)); \
    check_picks(&result, &first, &second, sizeof a[0], n, picks); \
}
#define SHUFFLES(n) \
    SHUFFLE(LOW_HALVES, n) SHUFFLE(HIGH_HALVES, n) SHUFFLE(EVEN, n) SHUFFLE(ODD, n) SHUFFLE(BACKWARDS, n) \
    SHUFFLE(ROTATED, n) SHUFFLE(SHIFTED, n) SHUFFLE(BLENDED, n) SHUFFLE(REPEATED, n) SHUFFLE(NEIGHBOUR, n) \
    SHUFFLE(TRANSPOSED, n) SHUFFLE(OTHER_HALF, n) SHUFFLE(THIRD, n) SHUFFLE(SCATTERED, n) SHUFFLE(MIXED, n)

#define TEST_SHUFFLES(type, index, n) \
    NOINLINE static void shuffle_##type##_##n(void) { \
        VECTOR(type, n) first = {EACH(FIRST, n)}, second = {EACH(SECOND, n)}; \
        hide(&first), hide(&second); \
        __typeof__(first) a = first, b = second; \
        SHUFFLES(n) \
        __typeof__(a) once = __builtin_shuffle(a, b, (VECTOR(index, n)) {EACH(THIRD, n)}); \
        __typeof__(a) twice = __builtin_shuffle(once, (VECTOR(index, n)) {EACH(BACKWARDS, n)}); \
        for (int i = 0; i < n; i++) CHECK(twice[n - 1 - i] == (THIRD(i, n) < n ? a : b)[THIRD(i, n) % n]); \
        a = (__typeof__(a)) {EACH(FIRST, n)}, b = (__typeof__(a)) {EACH(SECOND, n)}; \
        SHUFFLE(MIXED, n) \
    }
#define SHUFFLED_TYPES(X) \
    X(u8, u8, 16) X(u8, u8, 32) X(short, short, 8) X(short, short, 16) X(float, int, 4) X(int, int, 8) \
    X(float, int, 16) X(i64, i64, 2) X(double, i64, 4)
SHUFFLED_TYPES(TEST_SHUFFLES)

NOINLINE static void shuffle_to_other_sizes(void) {
    VECTOR(int, 4) a = {1, 2, 3, 4}, b = {5, 6, 7, 8};
    hide(&a), hide(&b);
    VECTOR(int, 8) joined = __builtin_shufflevector(a, b, 0, 1, 2, 3, 7, 6, 5, 4);
    CHECK(joined[0] == 1 && joined[3] == 4 && joined[4] == 8 && joined[7] == 5);
    VECTOR(int, 4) part = __builtin_shufflevector(joined, joined + 10, 1, 5, 10, 15);
    CHECK(part[0] == 2 && part[1] == 7 && part[2] == 13 && part[3] == 15);
}

// Numbers of both signs and all sizes, and ones that any type can hold.
#define ANY(i, n) (i64) (0x9e3779b97f4a7c15 * (i + 1) >> i % 3 * 20)
#define OTHER(i, n) (i % 4 == 2 ? ANY(i, n) : i % 4 == 3 ? ANY(i, n) ^ 0x80000000 : (i64) (0xc2b2ae3d27d4eb4f * (i + 3)))
#define SMALL(i, n) (i * 37 % 127 + 0.75)
#define SIGNED_SMALL(i, n) (i * 37 % 127 - 60.25)

#define CONVERT(from, to, n, values) { \
    VECTOR(from, n) known = {EACH(values, n)}, unknown = {EACH(values, n)}; \
    hide(&unknown); \
    VECTOR(to, n) folded = __builtin_convertvector(known, VECTOR(to, n)); \
    VECTOR(to, n) computed = __builtin_convertvector(unknown, VECTOR(to, n)); \
    for (int i = 0; i < n; i++) { \
        volatile to expected = (to) unknown[i]; \
        CHECK(folded[i] == expected && computed[i] == expected); \
    } \
}
#define FROM_INTEGER(from, n) \
    NOINLINE static void convert_##from##_##n(void) { \
        CONVERT(from, i8, n, (from) ANY) CONVERT(from, u16, n, (from) ANY) CONVERT(from, int, n, (from) ANY) \
        CONVERT(from, u64, n, (from) ANY) CONVERT(from, float, n, (from) ANY) CONVERT(from, double, n, (from) ANY) \
    }
#define FROM_FLOAT(from, n) \
    NOINLINE static void convert_##from##_##n(void) { \
        CONVERT(from, u8, n, SMALL) CONVERT(from, short, n, SIGNED_SMALL) CONVERT(from, int, n, SIGNED_SMALL) \
        CONVERT(from, unsigned, n, 3e7 * SMALL) CONVERT(from, i64, n, 1e12 * SIGNED_SMALL) \
        CONVERT(from, float, n, 0.1 * SIGNED_SMALL) CONVERT(from, double, n, 0.1 * SIGNED_SMALL) \
    }
#define INTEGER_SOURCES(X) \
    X(u8, 8) X(short, 4) X(int, 2) X(i8, 16) X(u8, 32) X(short, 8) X(u16, 16) X(int, 4) X(int, 16) X(unsigned, 8) X(i64, 4)
#define FLOAT_SOURCES(X) X(float, 4) X(float, 16) X(double, 4) X(double, 8)
INTEGER_SOURCES(FROM_INTEGER)
FLOAT_SOURCES(FROM_FLOAT)
FROM_FLOAT(float, 2)
FROM_FLOAT(double, 2)

#if __has_builtin(__builtin_lanes_min) && (defined __SSE2__ || defined __aarch64__)
// `whole` is on the vectors a and b. `each` is the same on their elements x and y.
#define SAME(whole, each) { \
    __typeof__(a) result = whole; \
    for (int i = 0; i < LANES(a); i++) { \
        __typeof__(a[0]) x = first[i], y = second[i], got = result[i], expected = ((void) y, each); \
        CHECK(__builtin_memcmp(&got, &expected, sizeof got) == 0); \
    } \
}
#define REDUCED(name, step) { \
    __typeof__(a[0]) x = first[0]; \
    for (int i = 1; i < LANES(a); i++) { \
        __typeof__(x) y = first[i]; \
        x = step; \
    } \
    CHECK(__builtin_lanes_reduce_##name(a) == x); \
}
#define CHOICES \
    SAME(__builtin_lanes_min(a, b), x < y ? x : y) SAME(__builtin_lanes_max(a, b), x > y ? x : y) \
    SAME(__builtin_lanes_select(a <= b, b, -a), x <= y ? y : -x)
#define ON_INTEGERS \
    CHOICES \
    if ((__typeof__(a[0])) -1 < 0) SAME(__builtin_lanes_abs(a), x > 0 ? x : 0ull - x) \
    REDUCED(add, (u64) x + y) REDUCED(and, x & y) REDUCED(or, x | y) REDUCED(xor, x ^ y) \
    REDUCED(min, x < y ? x : y) REDUCED(max, x > y ? x : y)
#define ON_FLOATS \
    CHOICES \
    SAME(__builtin_lanes_abs(a), __builtin_fabs(x)) SAME(__builtin_lanes_sqrt(a * a), __builtin_fabs(x)) \
    a[0] = first[0] = 0.0, b[0] = second[0] = -0.0, b[1] = second[1] = __builtin_nan(""); \
    CHOICES
#else
#define ON_INTEGERS (void) a, (void) b;
#define ON_FLOATS (void) a, (void) b;
#endif

#define TEST_LANES(type, n, one, other, body) \
    NOINLINE static void lanes_##type##_##n(void) { \
        VECTOR(type, n) first = {EACH(one, n)}, second = {EACH(other, n)}; \
        hide(&first), hide(&second); \
        { __typeof__(first) a = {EACH(one, n)}, b = {EACH(other, n)}; body } \
        first = (__typeof__(first)) {EACH(one, n)}, second = (__typeof__(first)) {EACH(other, n)}; \
        hide(&first), hide(&second); \
        { __typeof__(first) a = first, b = second; body } \
    }
#define TEST_INTEGERS(type, n) TEST_LANES(type, n, (type) ANY, (type) OTHER, ON_INTEGERS)
#define TEST_FLOATS(type, n) TEST_LANES(type, n, SIGNED_SMALL, 50 - SMALL, ON_FLOATS)
#define INTEGER_TYPES(X) X(i8, 16) X(u8, 32) X(short, 16) X(u16, 8) X(int, 4) X(unsigned, 16) X(i64, 4) X(u64, 2)
INTEGER_TYPES(TEST_INTEGERS)
FLOAT_SOURCES(TEST_FLOATS)

#define RUN_SHUFFLES(type, index, n) shuffle_##type##_##n();
#define RUN_CONVERSIONS(type, n) convert_##type##_##n();
#define RUN_LANES(type, n) lanes_##type##_##n();

int main(void) {
    SHUFFLED_TYPES(RUN_SHUFFLES)
    shuffle_to_other_sizes();
    INTEGER_SOURCES(RUN_CONVERSIONS)
    FLOAT_SOURCES(RUN_CONVERSIONS)
    convert_float_2(), convert_double_2();
    INTEGER_TYPES(RUN_LANES)
    FLOAT_SOURCES(RUN_LANES)
}
