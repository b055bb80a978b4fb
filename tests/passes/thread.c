// Each way to the second test already knows its outcome.
// fewer: Phi

void g(void), h(void);

void f(int a) {
    int found = 0;
    if (a) g(), found = 1;
    if (found) h();
}
