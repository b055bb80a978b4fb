// flags: -fno-math-errno
// `lrint` may be an instruction here. Halves go to the even neighbour (C23 7.12.9.5, with IEC 60559's default mode).
#include <math.h>

static volatile double doubles[] = {2.5, 3.5, -2.5, -0.4, 1234567.5000001, 6442450944.5};
static volatile float floats[] = {0.5f, 1.5f, -7.5f, 8388607.5f, -0x1p40f};

int main(void) {
    if (lrint(doubles[0]) != 2 || lrint(doubles[1]) != 4 || lrint(doubles[2]) != -2 || lrint(doubles[3]) != 0)
        return 1;
    if (lrint(doubles[4]) != 1234568 || llrint(doubles[5]) != 6442450944)
        return 2;
    if (lrintf(floats[0]) != 0 || lrintf(floats[1]) != 2 || lrintf(floats[2]) != -8 || lrintf(floats[3]) != 8388608)
        return 3;
    // The argument is converted as the prototype says.
    return llrintf(floats[4]) != -(1LL << 40) || lrint(floats[1]) != 2 || lrintf(doubles[4]) != 1234568;
}
