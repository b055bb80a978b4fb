// The counter is kept as wide as the address, and its multiple grows by addition.
// more: Phi
// more: Truncate

struct row { int cells[3]; };

void f(struct row *rows, int n) {
    for (int i = 0; i < n; i++) rows[i].cells[0] = i;
}
