struct box { int width, height; };

int width_of(struct box *box)
{
    return box->widht;
}

// case.c:5:17: error: 'struct box' has no member 'widht'; did you mean 'width'?
//     5 |     return box->widht;
//       |                 ^~~~~
//       |                 width
