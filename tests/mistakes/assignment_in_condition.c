int is_zero(int value)
{
    if (value = 0)
        return 1;
    return 0;
}

// case.c:3:15: warning: this condition assigns; did you mean '=='? [-Wparentheses]
//     3 |     if (value = 0)
//       |         ~~~~~ ^ ~
//       |               ==
//       = help: put the assignment in parentheses if it is meant
