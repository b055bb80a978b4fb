// Blocks that always run together are joined.
// fewer: Jump

int f(int a) {
    goto next;
next:
    return a;
}
