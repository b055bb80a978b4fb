/* What the parsers of numbers and formats share. */

#include "text.h"

bool __take_sign(struct text *text) {
    while (is_white(peek(text), text->is_wide))
        skip(text, 1);
    return !take(text, '+') && take(text, '-');
}

int __take_count(struct text *text) {
    int count = 0;
    for (; is_digit(peek(text)); skip(text, 1)) {
        int digit = peek(text) - '0';
        count = count < 0 || count > (INT_MAX - digit) / 10 ? -1 : count * 10 + digit;
    }
    return count;
}

/* For floating-point conversions, SIZE_LONG_LONG means long double. */
enum size __take_size(struct text *format) {
    if (take(format, 'l'))
        return take(format, 'l') ? SIZE_LONG_LONG : SIZE_LONG;
    if (take(format, 'h'))
        return take(format, 'h') ? SIZE_CHAR : SIZE_SHORT;
    if (take(format, 'z') || take(format, 't'))
        return SIZE_LONG;
    return take(format, 'j') || take(format, 'L') || take(format, 'q') ? SIZE_LONG_LONG : SIZE_PLAIN;
}

void __store_integer(void *object, enum size size, uintmax_t value) {
    static const char BYTES[] = {sizeof(char), sizeof(short), sizeof(int), sizeof(long), sizeof(long long)};
    memcpy(object, &value, BYTES[size]);
}
