#define SQUARE(x) ((x) * (x))

int squared(char *text)
{
    return SQUARE(text);
}

// case.c:5:12: error: '*' cannot be applied to 'char *' and 'char *'
//     5 |     return SQUARE(text);
//       |            ^~~~~~ ~~~~
//       |                   char *
// case.c:1:24: note: expanded from the macro 'SQUARE'
//     1 | #define SQUARE(x) ((x) * (x))
//       |                        ^
