#include <stdoi.h>

// case.c:1:11: error: stdoi.h: No such file or directory
//     1 | #include <stdoi.h>
//       |           ^~~~~~~
//       = help: did you mean <stdio.h>?
