const char *greeting = “hello”;

// case.c:1:24: error: stray '“' (U+201C) in program; type it again in ASCII
//     1 | const char *greeting = “hello”;
//       |                        ^~~~~~~
