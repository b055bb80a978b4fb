int negate(int value);

int minus(void)
{
    return negate(1, 2 + 3);
}

// case.c:5:12: error: too many arguments for 'negate', which takes 1 and is given 2
//     5 |     return negate(1, 2 + 3);
//       |            ^~~~~~      ~
// case.c:1:5: note: 'negate' is declared here
//     1 | int negate(int value);
//       |     ^~~~~~
