// The sum is loaded once, and then carried from round to round.
// more: Phi

void f(int *sum, const int *values, long n) {
    for (long i = 0; i < n; i++) *sum += values[i];
}
