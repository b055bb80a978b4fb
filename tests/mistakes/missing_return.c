int sign(int value)
{
    if (value < 0)
        return -1;
}

// case.c:5:1: warning: 'sign' can end here without returning its 'int' [-Wreturn-type]
//     5 | }
//       | ^
