char name[16];

void rename_it(void)
{
    name = "new";
}

// case.c:5:10: error: something of type 'char[16]' cannot be assigned to
//     5 |     name = "new";
//       |     ~~~~ ^
//       = help: 'strcpy' copies the elements of an array
