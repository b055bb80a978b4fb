/* Functions in which some paths need a frame and others do not. `drive` takes each path. */

#define APART __attribute__((noinline))

volatile long seen;

APART long work(long n) { return seen += n; }

APART long guard(long *p, long a, long b)
{
    if (!p)
        return -1;
    return work(*p) + work(a) + b;
}

/* Both paths end in the same block. */
APART void shared_end(long a, long b)
{
    if (a) {
        work(a);
        work(b);
    }
    seen = 3;
}

APART long two_slow_paths(long a, long b)
{
    if (a == 1)
        return work(b) + b;
    if (b < 5)
        return a + b;
    return work(a) * a + work(b) * b;
}

APART long loop_before_call(const char *text, long weight)
{
    long sum = 0;
    for (; *text; text++) {
        if (*text == '!')
            return work(sum) + weight;
        sum += *text;
    }
    return sum;
}

APART long late_array(long n)
{
    if (n < 1)
        return 0;
    volatile long array[700];
    array[n] = n;
    return array[n];
}

APART long stack_arguments(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j)
{
    if (a)
        return j;
    return work(i) + j;
}

APART double floats(long n, double x)
{
    if (n)
        return x;
    return work(n) + x;
}

APART long tail_call(long a)
{
    if (a > 0)
        return work(a);
    return work(a) + a;
}

/* Its entry has nothing to do but open the frame. */
APART long starts_with_loop(void)
{
    do
        work(1);
    while (seen & 3);
    return seen;
}

APART long drive(void)
{
    long one = 1;
    long sum = guard(0, 2, 3);
    sum += guard(&one, 2, 3);
    shared_end(0, 1);
    shared_end(1, 2);
    sum += two_slow_paths(1, 2);
    sum += two_slow_paths(2, 3);
    sum += two_slow_paths(3, 6);
    sum += loop_before_call("ab", 2);
    sum += loop_before_call("a!", 2);
    sum += late_array(0);
    sum += late_array(5);
    sum += stack_arguments(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    sum += stack_arguments(0, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    sum += floats(1, 2);
    sum += floats(0, 2);
    sum += tail_call(1);
    sum += tail_call(-1);
    sum += starts_with_loop();
    return sum;
}

int printf(const char *, ...);

int main(void)
{
    printf("%ld\n", drive());
}
