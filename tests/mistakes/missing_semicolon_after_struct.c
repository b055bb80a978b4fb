struct point {
    int x, y;
}

int origin(void) { return 0; }

// case.c:3:2: error: expected ';' before 'int'
//     3 | }
//       |  ^
//       |  ;
