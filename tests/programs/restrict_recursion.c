// A recursive function loses its first `restrict` parameter, and is then inlined into itself. Only then is it known
// that `chosen` is `cells`, and the two must still count as one pointer.
static int visit(int *restrict unused, int *restrict cells, int *other, int takes_cells, int i, int j, int depth) {
    int *chosen = takes_cells ? cells : other;
    cells[i] = 1;
    chosen[j] = 2;
    int seen = cells[i];
    if (depth) seen -= 10 * visit(unused, cells + 1, other, takes_cells, i, j, depth - 1);
    return seen;
}

int a[8], b[8], c[8];
volatile int zero, six = 6;

int main(void) {
    return visit(a, b, a + 2, 1, zero, zero, six) != 1818182 || visit(b, c, a, 1, zero, zero, six) != 1818182;
}
