int main(int argc, char **argv) { return 0; }

// case.c:1:20: error: stray space (U+00A0) in program; type it again in ASCII
//     1 | int main(int argc, char **argv) { return 0; }
//       |                    ^~~~~
