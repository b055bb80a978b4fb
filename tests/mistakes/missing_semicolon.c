int area(int width, int height)
{
    int result = width * height
    return result;
}

// case.c:3:32: error: expected ';' before 'return'
//     3 |     int result = width * height
//       |                                ^
//       |                                ;
