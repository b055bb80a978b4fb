// A constant divisor becomes a factor.
// fewer: UnsignedDiv
// more: WideningMul

unsigned long f(unsigned long a) {
    return a / 10;
}
