/* Ends the program, with a message, unless the condition holds. */
#define CHECK(...) \
    ((__VA_ARGS__) ? (void)0 : (__builtin_printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__), __builtin_exit(1)))

#define HAS_TYPE(expression, type) _Generic((expression), type: 1, default: 0)
#define SAME_TEXT(a, b) (__builtin_strcmp(a, b) == 0)
#define COUNT(array) (sizeof(array) / sizeof(array)[0])
