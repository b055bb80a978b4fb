// Constants fold, and a load finds the value that was stored.
// fewer: Mul
// fewer: Load Signed I32 [%
// more: ShiftLeft

int f(int *p, int a) {
    int eight = 8;
    *p = a;
    return *p * eight;
}
