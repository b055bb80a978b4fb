// A small function takes the place of its call.
// fewer: Call
// more: Mul

static int square(int a) {
    return a * a;
}

int f(int a) {
    return square(a) + square(a + 1);
}
