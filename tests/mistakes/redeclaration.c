int total(void)
{
    int sum = 0;
    int sum = 1;
    return sum;
}

// case.c:4:9: error: redeclaration of 'sum'
//     4 |     int sum = 1;
//       |         ^~~
// case.c:3:9: note: the earlier one is here
//     3 |     int sum = 0;
//       |         ^~~
