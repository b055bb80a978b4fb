int twice(int counter)
{
    return countr + countr;
}

// case.c:3:12: error: 'countr' is undeclared; did you mean 'counter'?
//     3 |     return countr + countr;
//       |            ^~~~~~
//       |            counter
