int one(void)
{
    retrun 1;
}

// case.c:3:5: error: 'retrun' is undeclared; did you mean 'return'?
//     3 |     retrun 1;
//       |     ^~~~~~
//       |     return
