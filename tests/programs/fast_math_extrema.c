// flags: -ffast-math
// peer: none, since gcc's -ffast-math assumes that there are no NaNs and no signed zeros
#define CHECK(condition) ((condition) ? (void) 0 : __builtin_trap())
#define OPAQUE __attribute__((noinline))

float numbers[64];

// A NaN makes it forget all that came before.
OPAQUE float greatest_since_nan(int count) {
    float greatest = 0;
    for (int i = 0; i < count; i++) greatest = greatest > numbers[i] ? greatest : numbers[i];
    return greatest;
}

OPAQUE float first_greatest(int count) {
    float greatest = -1;
    for (int i = 0; i < count; i++) greatest = numbers[i] > greatest ? numbers[i] : greatest;
    return greatest;
}

int main(void) {
    for (int i = 0; i < 64; i++) numbers[i] = 1;
    numbers[2] = 100;
    numbers[9] = __builtin_nanf("");
    CHECK(greatest_since_nan(64) == 1);
    for (int later = 2; later < 20; later++) {
        for (int i = 0; i < 64; i++) numbers[i] = -1;
        numbers[1] = -0.0f;
        numbers[later] = 0;
        CHECK(__builtin_signbit(first_greatest(64)));
    }
    return 0;
}
