/* Values that meet at the head of a loop and change places there, more of them than any target has registers. */

#define CHECK(condition) if (!(condition)) __builtin_abort()
#define APART __attribute__((noinline))

volatile int opaque;

#define EIGHT(step, a) step(a##0, a##1) step(a##1, a##2) step(a##2, a##3) step(a##3, a##4) \
    step(a##4, a##5) step(a##5, a##6) step(a##6, a##7)
#define FORTY(step) EIGHT(step, a) step(a7, b0) EIGHT(step, b) step(b7, c0) EIGHT(step, c) step(c7, d0) \
    EIGHT(step, d) step(d7, e0) EIGHT(step, e) step(e7, first)

#define DECLARE(name, next) Number name = count++ * unit;
#define SHIFT(name, next) name = next;
#define COMPARE(name, next) CHECK(name == (count++ + rounds) % 40 * unit);

/* Each round moves every value on by one, in a single cycle. */
#define ROTATION(name, type, size) \
    APART void name(int rounds) { \
        typedef type Number; \
        Number unit = size + opaque; \
        int count = 0; \
        FORTY(DECLARE) \
        for (int round = 0; round < rounds; round++) { \
            Number first = a0; \
            FORTY(SHIFT) \
        } \
        count = 0; \
        FORTY(COMPARE) \
    }

ROTATION(of_ints, int, 3)
ROTATION(of_long_longs, long long, 0x100000003)
ROTATION(of_floats, float, 0.5f)
ROTATION(of_doubles, double, 0.25)
ROTATION(of_long_doubles, long double, 2)
#ifdef __SIZEOF_INT128__
ROTATION(of_double_words, __int128, (((__int128)1 << 70) + 1))
#endif

/* The old value is needed after the loop, whose branch comes after the new one is made. */
APART int lost_copy(int limit)
{
    int now = 1, before;
    do {
        before = now;
        now = now * 3 + opaque;
    } while (now < limit);
    return before;
}

/* A function that returns twice gets the allocator that knows no phis. */
static void *buffer[8];

static inline long long larger(long long a, long long b)
{
    if (a > b)
        return a + opaque;
    return b;
}

APART long long after_setjmp(long long a, long long b)
{
    if (__builtin_setjmp(buffer))
        return 0;
    return larger(a, b) * 2;
}

int main(void)
{
    for (int rounds = 0; rounds < 45; rounds += 11) {
        of_ints(rounds);
        of_long_longs(rounds);
        of_floats(rounds);
        of_doubles(rounds);
        of_long_doubles(rounds);
#ifdef __SIZEOF_INT128__
        of_double_words(rounds);
#endif
    }
    CHECK(lost_copy(100) == 81);
    CHECK(after_setjmp(1LL << 40, 5) == 1LL << 41 && after_setjmp(1, 5) == 10);
}
