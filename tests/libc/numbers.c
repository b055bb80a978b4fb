/* Printing, parsing and scanning numbers. */

#include "show.h"
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>

static void show_parsed(const char *text) {
    char *end;
    errno = 0;
    double twice = strtod(text, &end);
    int error = errno;
    printf("%.40s: %a %d %td %a %.40Le\n", text, twice, error, end - text, strtof(text, NULL), strtold(text, NULL));
}

static double random_double(void) {
    union {
        uint64_t bits;
        double value;
    } any = {random_bits()};
    switch (below(4)) {
    case 0: return isnan(any.value) ? 0 : any.value;
    case 1: return ldexp(below(2000) - 1000, -(int)(any.bits % 12));
    case 2: return any.bits &= 0x800fffffffffffff >> below(50), any.value;
    default: return any.bits = (any.bits & 0x800fffffffffffff) | (1000ULL + below(60)) << 52, any.value;
    }
}

static void floats(int rounds) {
    static const char *const FLAGS[] = {"", "+", " ", "-", "0", "+0"};
    for (int i = 0; i < rounds; i++) {
        char format[32], text[1200];
        double value = random_double();
        int flags = below(LENGTH(FLAGS)), width = 1 + below(20), precision = below(below(8) ? 18 : 400);
        sprintf(format, "%%%s%d.%d%c\n", FLAGS[flags], width, precision, "feEgGa"[below(6)]);
        printf(format, value);
        sprintf(text, "%.*e", below(25), value);
        show_parsed(text);
        /* Half-way to the next double, and a hair beyond. */
        sprintf(text, "%.800Le", ((long double)value + nextafter(value, 0)) / 2);
        show_parsed(text);
        strchr(text, 'e')[-1] = '1';
        show_parsed(text);
    }
}

static void edges(void) {
    static const char *const TEXTS[] = {
        "", "-", ".", "-0", ".5e", "1e+", "0x", "0x.p1", "0x1p", "0X1.8P+1x", " \t+1.5", "1e400", "-1e-400", "1e4933",
        "4.9e-324", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308", "0x1p-1075",
        "1.7976931348623159e308", "0x1.00000000000008p0", "0x1.000000000000080001p0", "1e99999999999999999999",
        "0e999999", "3.7e-4951", "1.18973149535723176502e4932", "infinit", "-INFINITY", "nan(", "NaN()", "1.2.3",
        "100000000000000000000000.000", "0.000000000000000000000000000001e30", "9007199254740993", "16777217",
    };
    EACH(text, TEXTS)
        show_parsed(*text);
        static const double VALUES[] = {0,       -0.0,   0.5,     1.5,   2.5,     0.05,     9.9999999, 0.0001,
                                        0.00001, 123456, 1234567, 1e100, DBL_MAX, INFINITY, NAN};
        EACH(v, VALUES)
        printf("%f %.0f %#.0f %e %#.0e %g %#g %.0g %a %.0a %#A %010F|%-8G|\n", *v, *v, *v, *v, *v, *v, *v, *v, *v, *v,
               *v, *v, *v);
        printf("%Lf\n%.17000Lf\n%Lg %Le\n", LDBL_MAX, LDBL_TRUE_MIN, LDBL_MIN, -LDBL_EPSILON);
}

static void integers(void) {
    static const char *const FORMATS[] = {"%d",    "%5.3d", "%-+6i", "% 06d", "%.0d", "%#o",
                                          "%#.0o", "%#08x", "%#X",   "%hhd",  "%hu",  "%#b"};
    static const int VALUES[] = {0, 1, -1, 300, INT_MIN};
    EACH(format, FORMATS)
        EACH(value, VALUES)
            printf(*format, *value), puts("|");
            printf("%jd %" PRIu64 " %zu %td %" PRIxFAST16 " %llo\n", INTMAX_MIN, UINT64_MAX, SIZE_MAX, (ptrdiff_t)-2,
                   (uint_fast16_t)255, -1LL);
            printf("%3$*1$.*2$f %4$s %5$lld %3$g %%\n", 9, 2, 1.255, "text", 1LL << 40);
            printf("100%\n");
    int count;
            char small[4];
            printf("%*d|%-3c|%.2s|%5s|%p %p%n\n", -4, 1, 'x', "abc", "ab", NULL, (void *)0x1234, &count);
            SHOW(count), SHOW(snprintf(small, sizeof small, "%d", 123456)), SHOW_TEXT(small),
                SHOW(snprintf(NULL, 0, "%100s", ""));
            static const char *const TEXTS[] = {"",
                                                " -",
                                                "0x",
                                                "0x1g",
                                                "017",
                                                "-1",
                                                "zZ",
                                                "2147483648",
                                                "-2147483649",
                                                "9223372036854775808",
                                                "-9223372036854775808",
                                                "18446744073709551616"};
            static const int BASES[] = {0, 2, 10, 16, 36};
            EACH(text, TEXTS) {
                EACH(base, BASES) {
                    char *end;
                    errno = 0;
                    long long value = strtoll(*text, &end, *base);
                    printf("%lld %td %d ", value, end - *text, errno);
                    printf("%ld %lu %llu\n", strtol(*text, NULL, *base), strtoul(*text, NULL, *base),
                           strtoull(*text, NULL, *base));
                }
    }
}

static void scanning(void) {
    int a = 0, b = 0, c = 0, n = 0;
    char word[16] = "", *grown = NULL;
    double x = 0;
    long double y = 0;
    SHOW(sscanf(" 12 0x1f 017%", "%d%i%i %%%n", &a, &b, &c, &n)), printf("%d %d %d %d\n", a, b, c, n);
    SHOW(sscanf("12345", "%2$2d%1$d", &a, &b)), printf("%d %d\n", a, b);
    SHOW(sscanf("ab]-c,def 1.5e3 -0x.8p1", "%[]a-c-],%ms%lf%Lg", word, &grown, &x, &y)),
        printf("%s %s %g %Lg\n", word, grown, x, y);
    SHOW(sscanf("", "%d", &a)), SHOW(sscanf(" ", "x")), SHOW(sscanf("y", "x")), SHOW(sscanf("-", "%d", &a));
    SHOW(sscanf("1 2", "%*d%d%d", &a, &b)), SHOW(sscanf("xyz", "%2c%[^z]", word, word)), SHOW_TEXT(word);
}

int main(void) {
    edges(), integers(), scanning(), floats(600);
    static const int MODES[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    EACH(mode, MODES)
        fesetround(*mode), floats(60), show_parsed("1e400"), show_parsed("-1e-400"), printf("%.2f\n", -1e-30);
    fesetround(FE_TONEAREST);
    SHOW(rand()), srandom(4000000000), SHOW(random()), srand48(7), SHOW(lrand48()), SHOW(mrand48()),
        printf("%a\n", drand48());
}
