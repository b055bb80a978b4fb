const char *greeting = "hello;
int count;

// case.c:1:24: error: missing terminating " character
//     1 | const char *greeting = "hello;
//       |                        ^~~~~~~
