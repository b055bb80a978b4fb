struct node { int value; };

int value_of(struct node node)
{
    return node->value;
}

// case.c:5:16: error: 'struct node' is no pointer; did you mean '.'?
//     5 |     return node->value;
//       |            ~~~~^~
//       |                .
