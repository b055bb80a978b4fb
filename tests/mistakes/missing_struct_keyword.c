struct point { int x, y; };

int x_of(point *where)
{
    return where->x;
}

// case.c:3:10: error: unknown type name 'point'; did you mean 'struct point'?
//     3 | int x_of(point *where)
//       |          ^~~~~
//       |          struct point
