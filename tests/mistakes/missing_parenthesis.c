int larger(int a, int b)
{
    if ((a > b) {
        return a;
    }
    return b;
}

// case.c:3:16: error: expected ')' before '{'
//     3 |     if ((a > b) {
//       |                ^
//       |                )
// case.c:3:8: note: it would close this
//     3 |     if ((a > b) {
//       |        ^
