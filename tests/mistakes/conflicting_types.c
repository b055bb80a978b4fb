int parse(const char *text);

long parse(const char *text)
{
    return *text;
}

// case.c:3:6: error: 'parse' has type 'long int (const char *)', which conflicts with 'int (const char *)'
//     3 | long parse(const char *text)
//       |      ^~~~~
// case.c:1:5: note: the earlier one is here
//     1 | int parse(const char *text);
//       |     ^~~~~
