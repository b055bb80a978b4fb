// Small structs go through calls field by field at -O2. Each function is also called by one that keeps them in memory.
#include "check.h"

#define NOINLINE __attribute__((noinline))

// The fields of each struct are a, b and c. The last parameters are there to use up the registers.
#define TEST(name, ...) \
    struct name { __VA_ARGS__ }; \
    NOINLINE struct name make_##name(int seed) { return (struct name){.a = seed, .b = -seed, .c = seed + 1}; } \
    NOINLINE struct name step_##name(struct name s) { s.b -= 2; return s; } \
    NOINLINE struct name late_##name(long p, long q, long r, long t, long u, long v, long w, struct name x, struct name y, \
                                     struct name z) { \
        z.a += x.c + y.b + p + q + r + t + u + v + w; \
        return z; \
    } \
    NOINLINE struct name chain_##name(struct name s) { return step_##name(step_##name(s)); } \
    NOINLINE static void test_##name(int seed) { \
        struct name s = chain_##name(make_##name(seed)); \
        CHECK(s.a == seed && s.b == -seed - 4 && s.c == seed + 1); \
        for (int round = 0; round < 3; round++) s = step_##name(s); \
        s = late_##name(1, 1, 1, 1, 1, 1, 1, s, make_##name(2), s); \
        CHECK(s.a == 2 * seed + 6 && s.b == -seed - 10 && s.c == seed + 1); \
        volatile struct name kept = make_##name(seed); \
        kept = step_##name(kept); \
        kept = late_##name(0, 0, 0, 0, 0, 0, 0, kept, kept, kept); \
        CHECK(kept.a == seed - 1 && kept.b == -seed - 2 && kept.c == seed + 1); \
    }

TEST(bytes, signed char a, b, c;)
TEST(shorts, unsigned char a; short b; short c;)
TEST(ints, int a, b, c;)
TEST(second_int, short a, c; int b;)
TEST(floats, float a, b, c;)
TEST(doubles, double a, b, c;)
TEST(float_int, float a; int b; double c;)
TEST(int_float, int b; float a; char c;)
TEST(longs, long a, b, c;)
TEST(bit_fields, unsigned a : 9; int b : 11; float c;)
TEST(padded, char a; long long b; char c;)
TEST(packed, char a; int b __attribute__((packed)); float c __attribute__((packed));)
TEST(shared, union { int a; float other; }; float b; short c;)
TEST(extended, char a, c; long double b;)

struct mixed { signed char tag; double number; };
struct pair { float real; int count; };

NOINLINE struct mixed negated(struct mixed m) { return (struct mixed){-m.tag, -m.number}; }
NOINLINE struct pair doubled(struct pair p) { return (struct pair){2 * p.real, 2 * p.count}; }
NOINLINE _Complex float swapped(_Complex float z) { return __builtin_complex(__imag__ z, __real__ z); }

// The register of one double is read as two floats.
struct number { double value; };
union halves { struct number whole; float half[2]; };

NOINLINE struct number joined(float low, float high) { return (union halves){.half = {low, high}}.whole; }
NOINLINE float sum_of_halves(struct number n) { union halves u = {n}; return u.half[0] + u.half[1]; }
NOINLINE float product_of_joined(float low) { union halves u = {joined(low, 3)}; return u.half[0] * u.half[1]; }

int main(void) {
    static volatile int seed = 20;
    test_bytes(seed), test_shorts(seed), test_ints(seed), test_second_int(seed), test_floats(seed), test_doubles(seed);
    test_float_int(seed), test_int_float(seed), test_longs(seed), test_bit_fields(seed), test_padded(seed);
    test_packed(seed), test_shared(seed), test_extended(seed);

    struct mixed m = negated((struct mixed){seed, 1.5});
    CHECK(m.tag == -20 && m.number == -1.5);
    struct pair p = doubled(doubled((struct pair){0.25f, -seed}));
    CHECK(p.real == 1 && p.count == -80);
    CHECK(sum_of_halves(joined(seed, 3)) == 23 && product_of_joined(seed) == 60);
    CHECK(swapped(__builtin_complex(1.0f, (float) seed)) == __builtin_complex(20.0f, 1.0f));
}
