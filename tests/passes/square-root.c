// The call stays only for a result that is a NaN.
// more: SquareRoot
// more: NotEqual

double sqrt(double);

double f(double x) {
    return sqrt(x);
}
