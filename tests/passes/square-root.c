// The call stays only for negative numbers.
// more: SquareRoot
// more: Less

double sqrt(double);

double f(double x) {
    return sqrt(x);
}
