// Arithmetic, comparisons and conversions in each floating type. Each result is stored before its next use, so
// that excess precision makes no difference.
int printf(const char *, ...);

static const long double edges[] = {
    0, -0.0, 1, -1.5, 0.1L, 255.75, 3e9, -2e9, 1e18, 9223372036854775808.0L, 1.8e19, __builtin_inf(), __builtin_nan(""),
};
static const long long integers[] = {0, -1, 16777217, 0x80000000, 0x7fffffffffffffff, -0x7fffff7fffffffff};
#define EACH(i, array) for (unsigned i = 0; i < sizeof array / sizeof *array; i++)
#define SHOW(T, value) do { volatile T stored = value; printf(" %La", stored == stored ? (long double)stored : 7); } while (0)

#define TEST(name, T) \
    static T name##_nested(T a, T b) { return a - (b - (a - (b - (a - (b - (a - (b - (a - (b * a))))))))); } \
    static void name(void) { \
        EACH(i, edges) { \
            T a = edges[i]; \
            EACH(j, edges) { \
                T b = edges[j]; \
                SHOW(T, a + b); SHOW(T, a - b); SHOW(T, a * b); SHOW(T, a / b); \
                printf(" %d%d%d%d%d%d", a < b, a <= b, a == b, a != b, a > b, a >= b); \
                printf("%s%s%s%s\n", a < b ? "<" : "", a == b ? "=" : "", a != b ? "!" : "", !(a >= b) ? "n" : ""); \
            } \
            SHOW(T, -a); SHOW(float, a); SHOW(double, a); SHOW(long double, a); printf(" %d", !a); \
            if (a > -2.1e9 && a < 2.1e9) printf(" %d", (int)a); \
            if (a > -1 && a < 4e9) printf(" %u", (unsigned)a); \
            if (a > -9e18 && a < 9e18) printf(" %lld", (long long)a); \
            if (a > -1 && a < 1.84e19) printf(" %llu", (unsigned long long)a); \
        } \
        EACH(i, integers) { \
            long long n = integers[i]; \
            SHOW(T, n); SHOW(T, (unsigned long long)n); SHOW(T, (int)n); SHOW(T, (unsigned)n); SHOW(T, (short)n); \
        } \
        SHOW(T, name##_nested(3, 0.5)); \
    }

TEST(single, float)
TEST(twice, double)
TEST(extended, long double)

int main(void) {
    single(), twice(), extended();
    return 0;
}
