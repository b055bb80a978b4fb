struct Point { int x; const int fixed; unsigned bits : 2; } point;
int two(int, int);
void nothing(void);

void each_is_reported(int *pointer, const char *text, double real) {
    3 = 4;                      // error: only an lvalue
    two(1);                     // error: too few arguments
    two(1, 2, 3);               // error: too many arguments
    missing + 1;                // error: 'missing' is undeclared
    missing + 2;
    point.y;                    // error: has no member 'y'
    (&point).x;                 // error: did you mean '->'
    point.fixed++;              // error: read-only
    &point.bits;                // error: a bit-field has no address
    *text = 0;                  // error: read-only
    *real;                      // error: needs a pointer
    real % 2;                   // error: cannot be applied
    pointer + pointer;          // error: cannot be applied
    (int *)real;                // error: cannot be cast
    real = point;               // error: incompatible types
    real = nothing();           // error: has no value
    if (point) {}               // error: a scalar is needed
    real();                     // error: cannot be called
    sizeof(struct Unknown);     // error: incomplete
    _Generic(real, int: 1);     // error: no association
    __builtin_apply_args();     // error: does not support the builtin
    __builtin_ffs(1, 2);        // error: too many arguments
    pointer = text;             // warning: incompatible pointer types
    pointer = 3;                // warning: needs a cast
    undeclared();               // warning: implicit declaration
    real = 1 +;                 // error: expected an expression
    real = 08;                  // error: 
}
