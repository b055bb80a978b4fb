// flags: -Wformat-security
#include <inttypes.h>
#include <stdio.h>

void say(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

void print(int i, long l, double d, char *s, size_t z, uint64_t wide, short h, void *p) {
    printf("%d", l);                    // warning: '%d' takes 'int', but its argument has type 'long int'
    printf("%s", i);                    // warning: '%s' takes 'char *'
    printf("%f", i);                    // warning: '%f' takes 'double'
    printf("%lld", l);                  // warning: -Wformat
    printf("%*d", z, i);                // warning: -Wformat
    printf("%d %d", i);                 // warning: no argument
    printf("%d", i, i);                 // warning: -Wformat-extra-args
    printf("100%y");                    // warning: no conversion
    printf(s);                          // warning: -Wformat-security
    say(0, "%p", d);                    // warning: -Wformat
    printf("%u %lx %5.2f %-10s %zu %" PRIu64 " %hd %c %p %p %% %m %.*s", i, l, d, s, z, wide, h, i, p, s, i, s);
    printf("%2$d %1$s", s, i);
}

void scan(char *s) {
    int i;
    float f;
    double d;
    sscanf(s, "%f", &d);                // warning: '%f' takes 'float *'
    sscanf(s, "%d %*d %f %lf %9[^]x] %c%n", &i, &f, &d, s, s, &i);
}
