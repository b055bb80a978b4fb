// The last call becomes a jump.
// more: TailCall

int g(int);

int f(int a) {
    return g(a + 1);
}
