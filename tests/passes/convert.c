// A choice between cheap values needs no branch.
// fewer: Branch
// more: Select

int f(int a, int b) {
    return a < b ? a : b;
}
