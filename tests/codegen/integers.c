// Every integer operation on edge values, with the second operand both variable and constant.
int printf(const char *, ...);

static unsigned long long hash;
static void mix(unsigned long long value) { hash = (hash ^ value) * 0x100000001b3ull + (hash >> 29); }
static void report(const char *what) { printf("%s %llx\n", what, hash); hash = 0; }

static const long long edges[] = {
    0, 1, -1, 2, 3, 7, -7, 100, -128, 255, 32767, -32768, 65535, 123456789, -987654321, 0x7fffffff, -0x7fffffff,
    0xffffffffll, 0x100000000ll, 0x123456789abcdefll, -0x123456789abcdefll, 0x7fffffffffffffffll,
};
#define EACH(i) for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++)
#define MIX(value) (mix(value), mix((value) >> (4 * sizeof(value))))

#define WITH(U, a, b) \
    MIX((U)a + b); MIX((U)a - b); MIX((U)a * b); MIX(a & b); MIX(a | b); MIX(a ^ b); \
    mix((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (b > a) + 16 * (b >= a) + 32 * (a != b)); \
    if (a < b) mix(1); \
    if (a & b) mix(2); \
    if (b != 0 && b != -1) { MIX(a / b); MIX(a % b); } \
    MIX((U)a << (b & (8 * sizeof(U) - 1))); MIX(a >> (b & (8 * sizeof(U) - 1)));

#define TEST(name, T, U) \
    static void name(void) { \
        EACH(i) { \
            T a = (U)edges[i] * (sizeof(T) > 8 ? 0x4000000000000001 : 1), memory[2] = {a, 5}; \
            EACH(j) { \
                T b = edges[j]; \
                WITH(U, a, b) WITH(U, memory[0], b) WITH(U, b, memory[0]) \
                memory[1] ^= b; memory[1] |= 3; memory[1] &= ~a; MIX(memory[1]); \
            } \
            WITH(U, a, 1) WITH(U, a, 2) WITH(U, a, 3) WITH(U, a, 7) WITH(U, a, 10) WITH(U, a, 64) WITH(U, a, -5) \
            WITH(U, memory[0], 255) WITH(U, memory[0], -128) WITH(U, a, 1000000007) WITH(U, a, 0x7fffffff) \
            WITH(U, a, 0x40000000) WITH(U, a, 33) \
            mix((int)(0x100000000 * edges[i])); MIX(-(U)a); MIX(~a); mix(!a); mix((signed char)a); mix((unsigned short)a); mix((int)a); mix((unsigned)a); \
        } \
        report(#T); \
    }

TEST(signed_char, signed char, unsigned)
TEST(unsigned_char, unsigned char, unsigned)
TEST(signed_short, short, unsigned)
TEST(unsigned_short, unsigned short, unsigned)
TEST(signed_int, int, unsigned)
TEST(unsigned_int, unsigned, unsigned)
TEST(signed_64, long long, unsigned long long)
TEST(unsigned_64, unsigned long long, unsigned long long)
#ifdef __SIZEOF_INT128__
TEST(signed_128, __int128, unsigned __int128)
TEST(unsigned_128, unsigned __int128, unsigned __int128)
#endif

static void bits(void) {
    EACH(i) {
        unsigned long long wide = edges[i];
        unsigned narrow = wide;
        mix(__builtin_popcount(narrow) + 100 * __builtin_popcountll(wide));
        mix(__builtin_bswap16(narrow)), mix(__builtin_bswap32(narrow)), mix(__builtin_bswap64(wide));
        if (narrow) mix(__builtin_clz(narrow) + 100 * __builtin_ctz(narrow));
        if (wide) mix(__builtin_clzll(wide) + 100 * __builtin_ctzll(wide));
    }
    report("bits");
}

static int choose(long long value) {
    switch (value) {
    case -0x123456789abcdefll: return 1;
    case -128 ... -2: return 2;
    case -1: return 3;
    case 0: return 4;
    case 1: return 5;
    case 3: return 6;
    case 7: return 7;
    case 0x7fffffff: return 8;
    case 0xfffffffdll: case 0xfffffffell: case 0xffffffffll: return 9;
    case 0x100000000ll: return 10;
    }
    switch ((unsigned)value) {
    case 100: case 101: case 103: case 104: return 11;
    case 0x80000001: return 12;
    case 0xffffffff: return 13;
    default: return 14;
    }
}

int main(void) {
    signed_char(), unsigned_char(), signed_short(), unsigned_short();
    signed_int(), unsigned_int(), signed_64(), unsigned_64();
#ifdef __SIZEOF_INT128__
    signed_128(), unsigned_128();
#endif
    bits();
    EACH(i) printf("%d ", choose(edges[i]));
    return 0;
}
