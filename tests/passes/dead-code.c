// What nothing uses goes, even round a loop.
// fewer: Xor

int f(int n) {
    int unused = 0, i;
    for (i = 0; i < n; i++) unused ^= i;
    return i;
}
