// A constant that no instruction can hold is put in a variable in front of the loop.
// more: Store I64 [$

long f(long hash, const char *text) {
    while (*text) hash = (hash ^ *text++) * 0x100000001b3;
    return hash;
}
