/* At each line that says "stop", every variable of every frame has a value, and most have had their last use. */
#include <stdarg.h>

struct pair { long first, second; };
struct triple { double x, y, z; };
volatile long sink;

static struct pair leaf(int a, long b, double c, float d, char unused, short e) {
    long sum = a + b;
    double product = c * d;
    struct pair result = {sum + e, product};
    sink = 0; /* stop */
    return result;
} /* stop */

static struct triple floats(double a, double b, float c, double d) {
    struct triple result = {d, c, a + b};
    return result;
} /* stop */

/* It keeps values of its own in the registers that its callers' variables are in. */
static long busy(int rounds, ...) {
    long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    double u = 0.5, v = 1.5;
    va_list list;
    va_start(list, rounds);
    for (int round = 0; round < rounds; round++) {
        long step = va_arg(list, int);
        a += step, b += a, c += b, d += c, e += d, f += e, u += v, v += u;
        leaf(a, b, u, v, 'x', -3);
    }
    va_end(list);
    return a + f;
}

static int middle(int count, struct pair unused, long long wide, int p3, int p4, int p5, int p6, int p7, int p8) {
    int total = 0;
    double mean = 0;
    for (int i = 0; i < count; i++) {
        int square = i * i;
        total += square, mean += 0.25 * square;
    }
    {
        short lengths[count];
        for (int i = 0; i < count; i++) lengths[i] = total - i;
        int inner = total * 2;
        sink = inner;
        floats(mean, 2, 3, 4);
    }
    unsigned char late = 200;
    sink = busy(2, 10, 20);
    return 0;
}

static int old_style(narrow, real) char narrow; float real; {
    return middle(3, (struct pair){narrow, real}, 1LL << 40, 3, 4, 5, 6, 7, 8);
}

int main(void) {
    int a = 6;
    const int b = 7;
    register int product = a * b;
    long double precise = product / 8.0L;
    return old_style(product, (double)precise);
}
