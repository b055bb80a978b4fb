// A store that is overwritten goes, but not one that a call may read.
// fewer: = 11

void g(void);

void f(int *p) {
    *p = 11;
    *p = 22;
    g();
    *p = 33;
}
