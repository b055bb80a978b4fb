int sum(const int *values)
{
    int total;
    total += values[0];
    return total;
}

// case.c:4:5: warning: 'total' is read before it is given a value [-Wuninitialized]
//     4 |     total += values[0];
//       |     ^~~~~
// case.c:3:9: note: it is declared here, without an initializer
//     3 |     int total;
//       |         ^~~~~
