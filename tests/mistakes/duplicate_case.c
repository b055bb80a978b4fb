int classify(int letter)
{
    switch (letter) {
    case 65: return 1;
    case 'A': return 2;
    }
    return 0;
}

// case.c:5:5: error: duplicate case value 65
//     5 |     case 'A': return 2;
//       |     ^~~~
// case.c:4:5: note: the earlier one is here
//     4 |     case 65: return 1;
//       |     ^~~~
