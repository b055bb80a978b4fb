int sign(int value)
{
    if (value < 0) {
        return -1;
    return 1;
}

// case.c:6:1: error: expected '}' at the end of the input
//     6 | }
//       | ^
// case.c:2:1: note: it would close this
//     2 | {
//       | ^
