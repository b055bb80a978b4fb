// flags: -Wfloat-equal
#include <math.h>

typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));

int same(double a, double b) { return a == b; }                     // warning: '==' compares floating-point
int differs(float a) { return a != 0; }                             // warning: '!=' compares floating-point
int mixed(int a, long double b) { return a == b; }                  // warning: floating-point
int pairs(_Complex double a, _Complex double b) { return a == b; }  // warning: floating-point

int ordered(double a, double b) { return a <= b; }
int whole(double a, int b) { return (int) a == b; }
int whole_pairs(_Complex int a, _Complex int b) { return a == b; }
Ints lanes(Floats a, Floats b) { return a == b; }
int pointers(double *a, double *b) { return a == b; }
int classes(double a, double b) { return isnan(a) + __builtin_isinf(a) + __builtin_islessgreater(a, b); }

#pragma GCC diagnostic ignored "-Wfloat-equal"
int excused(double a, double b) { return a == b; }
