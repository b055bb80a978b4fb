// The test is repeated in front of the loop.
// more: Less
// more: Branch

void g(int);

void f(int n) {
    for (int i = 0; i < n; i++) g(i);
}
