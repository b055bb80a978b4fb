/* Variables that the optimiser moves, copies, splits and spills. They mean the same on every target.
   A function's brace is on its first line, which gcc and tc then both give to the prologue. */

#define APART __attribute__((noinline))

struct pair {
    int low, high;
};

volatile int seen;

APART void stop(int n) {
    seen += n;
}

static inline int clamp(int value, int limit) {
    int excess = value - limit;
    if (excess > 0) {
        stop(excess);
        value = limit;
    }
    return value + seen;
}

APART int loops(int count, int step) {
    int total = 7;
    for (int i = 0; i < count; i++) {
        int square = i * i;
        total += clamp(square + step, 5);
        stop(square);
    }
    for (int i = 20; i > 18; i--)
        stop(i + total);
    return total;
}

APART int shadows(int x, char small) {
    int result = 0;
    int mode = 1;
    if (x & 1) {
        int x = small + 40;
        mode = 2;
        stop(x);
        result = x;
    }
    if (mode == 2)
        result += seen;
    stop(result);
    return result + x;
}

APART int swaps(int a, int b, int rounds) {
    while (rounds-- > 0) {
        int old = a;
        a = b;
        b += old;
    }
    return a;
}

static inline void widen(struct pair *range, int by) {
    range->low -= by;
    range->high += by;
}

APART int fields(int start, double scale, long long big) {
    struct pair range = { start, start + 10 };
    widen(&range, seen & 3);
    double half = scale / 2;
    long long more = big + range.low;
    stop(range.high);
    return range.low * range.high + (int)half + (int)(more >> 33) + (int)more;
}

APART int pressure(int a) {
    int b = a + seen, c = b * 3 + seen, d = c * 3 + seen, e = d * 3 + seen, f = e * 3 + seen;
    int g = f * 3 + seen, h = g * 3 + seen, j = h * 3 + seen;
    stop(a);
    return (a ^ b) + (c ^ d) + (e ^ f) + (g ^ h) + j;
}

int numbers[40];

APART int unrolled(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += numbers[i] + i;
    for (int k = 0; k < 3; k++)
        sum = sum * 3 + seen;
    return sum;
}

APART void drive(void) {
    stop(loops(4, 1) & 7);
    stop(shadows(3, 2) & 7);
    stop(shadows(4, 3) & 7);
    stop(swaps(1, 2, 4));
    stop(fields(5, 3.0, 1LL << 40) & 7);
    stop(pressure(6) & 7);
    stop(unrolled(11) & 7);
}

int main(void) {
    drive();
}
