// Variables become values, and meet in a phi.
// fewer: Store I32 [$
// more: Phi

int f(int a, int b) {
    int larger = a;
    if (b > a) larger = b;
    return larger;
}
