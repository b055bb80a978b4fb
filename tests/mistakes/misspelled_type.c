typedef unsigned long counter_t;

int start(void)
{
    conter_t count = 0;
    return count;
}

// case.c:5:5: error: unknown type name 'conter_t'; did you mean 'counter_t'?
//     5 |     conter_t count = 0;
//       |     ^~~~~~~~
//       |     counter_t
