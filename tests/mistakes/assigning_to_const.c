int limited(void)
{
    const int limit = 10;
    limit = 20;
    return limit;
}

// case.c:4:11: error: 'limit' is read-only, since it has type 'const int'
//     4 |     limit = 20;
//       |     ~~~~~ ^
// case.c:3:15: note: 'limit' is declared here
//     3 |     const int limit = 10;
//       |               ^~~~~
