struct handle;

int number_of(struct handle *handle)
{
    return handle->number;
}

// case.c:5:20: error: 'struct handle' has no member 'number', since it is incomplete
//     5 |     return handle->number;
//       |                    ^~~~~~
// case.c:1:8: note: 'struct handle' is declared here, without its members
//     1 | struct handle;
//       |        ^~~~~~
