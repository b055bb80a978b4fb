int main(void)
{
    printf("hello\n");
}

// case.c:3:5: warning: implicit declaration of the function 'printf' [-Wimplicit-function-declaration]
//     3 |     printf("hello\n");
//       |     ^~~~~~
//       = help: 'printf' is declared in <stdio.h>; add '#include <stdio.h>'
