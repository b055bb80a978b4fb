typedef struct point { int x, y; } point_t;

int shifted(point_t *points, int step)
{
    return points[0] + step * 2;
}

// case.c:5:22: error: '+' cannot be applied to 'point_t' (aka 'struct point') and 'int'
//     5 |     return points[0] + step * 2;
//       |            ~~~~~~~~~ ^ ~~~~~~~~
//       |            |           int
//       |            point_t
