char *greeting(void)
{
    char text[] = "hello";
    return text;
}

// case.c:4:12: warning: this returns the address of 'text', which ends with the function [-Wreturn-local-addr]
//     4 |     return text;
//       |            ^~~~
// case.c:3:10: note: 'text' is declared here
//     3 |     char text[] = "hello";
//       |          ^~~~
