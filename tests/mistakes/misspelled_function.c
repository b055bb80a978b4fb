int compute_total(void);

int report(void)
{
    return compute_totl();
}

// case.c:5:12: warning: implicit declaration of the function 'compute_totl'; did you mean 'compute_total'? [-Wimplicit-function-declaration]
//     5 |     return compute_totl();
//       |            ^~~~~~~~~~~~
//       |            compute_total
