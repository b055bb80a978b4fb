int add(int a, int b);

int three(void)
{
    return add(3);
}

// case.c:5:12: error: too few arguments for 'add', which takes 2 and is given 1
//     5 |     return add(3);
//       |            ^~~
// case.c:1:5: note: 'add' is declared here
//     1 | int add(int a, int b);
//       |     ^~~
