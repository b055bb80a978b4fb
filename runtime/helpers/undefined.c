/* Where code that is built with -fsanitize=undefined reports a fault. A kernel can define its own, to print the message. */
#include "helper.h"

#if defined __linux__ || defined __unix__
long write(int, const void *, __SIZE_TYPE__);
void _exit(int);

/* Each place has its own message, which is given once. */
HELPER void __tc_undefined_behavior(char *message, int is_fatal) {
    __SIZE_TYPE__ length = 0;
    while (message[length])
        length++;
    if (length)
        write(2, message, length);
    message[0] = 0;
    if (is_fatal)
        _exit(1);
}
#else
HELPER void __tc_undefined_behavior(char *message, int is_fatal) {
    __builtin_trap();
}
#endif
