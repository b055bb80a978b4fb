int each_is_reported(int value) {
    break;                      // error: not inside a loop
    case 1:;                    // error: not inside a 'switch'
    switch (value) {
    case 1 ... 5:
    case 3:                     // error: duplicate case value
    case value:;                // error: an integer constant is needed
    }
    switch (1.0) {}             // error: needs an integer
    goto nowhere;               // error: used but not defined
    goto inside;                // error: scope of a variable-length array
    {
        char array[value];
inside:;
    }
inside:;                        // error: duplicate label
    __asm__("" : "r"(value));   // error: has '=' or '+'
    return;                     // warning: has no value
    value = 1                   // error: expected ';'
}
