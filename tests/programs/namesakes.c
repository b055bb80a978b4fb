/* A function with the name of a builtin but another type is an ordinary one. */
#include "check.h"

char abs();
int fabs(int, int);

int main(void) {
    CHECK(abs() == 'a');
    CHECK(fabs(-5, 2) == -3);
}

char abs() { return 'a'; }
int fabs(int a, int b) { return a + b; }
