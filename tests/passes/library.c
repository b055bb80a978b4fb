// A short comparison for equality needs no call.
// fewer: Call
// more: Xor

int memcmp(const void *, const void *, unsigned long);

int f(const char *a, const char *b) {
    return memcmp(a, b, 6) == 0;
}
