/* Where code that is built with -fsanitize=undefined reports a fault. src/instrument/undefined.rs makes the calls. */
#include "helper.h"

/* Takes each finished report. A kernel can define its own, to print the message. */
#if defined __linux__ || defined __unix__
long write(int, const void *, __SIZE_TYPE__);
void _exit(int);

HELPER void __tc_undefined_behavior(char *message, int is_fatal) {
    __SIZE_TYPE__ length = 0;
    while (message[length])
        length++;
    if (length)
        write(2, message, length);
    /* Objects from earlier releases call this directly, each time, with a message that is to be given once. */
    message[0] = 0;
    if (is_fatal)
        _exit(1);
}
#else
HELPER void __tc_undefined_behavior(char *message, int is_fatal) {
    __builtin_trap();
}
#endif

/* The fields of `what`. */
enum { RULE_MASK = 0xff, IS_FATAL = 1 << 8, IS_SIGNED = 1 << 9, SIZE_SHIFT = 10 };
enum { WIDEST_OPERAND = 16, LONGEST_MESSAGE = 1024 };

/* In the order of `ir::Rule`. %1 and %2 are the operands, %p is the first as an address, and %t is the type. */
static const char wordings[][72] = {
    "signed integer overflow: %1 + %2 does not fit in %t",
    "signed integer overflow: %1 - %2 does not fit in %t",
    "signed integer overflow: %1 * %2 does not fit in %t",
    "signed integer overflow: %1 / %2 does not fit in %t",
    "signed integer overflow: -(%1) does not fit in %t",
    "division by zero: %1 / 0",
    "the shift count %1 is out of range for %t, which has %2 bits",
    "left shift of a negative value, or out of %t: %1 << %2",
    "access to %t through a null pointer",
    "misaligned access to %t at %p, which is no multiple of %2",
    "index %1 is out of bounds for %t, whose length is %2",
    "index %1 is out of bounds for %t, whose length is %2",
};

struct message {
    char text[LONGEST_MESSAGE];
    int length;
};

/* What does not fit is dropped, and room is left for the end of the line. */
static void put(struct message *message, char character) {
    if (message->length < LONGEST_MESSAGE - 2)
        message->text[message->length++] = character;
}

/* Returns what follows the string's final zero. */
static const char *put_string(struct message *message, const char *text) {
    while (*text)
        put(message, *text++);
    return text + 1;
}

/* Divides a little-endian number in place, and returns the remainder. */
static unsigned divide(u8 *bytes, int size, unsigned divisor) {
    unsigned remainder = 0;
    for (int index = size - 1; index >= 0; index--) {
        unsigned part = remainder << 8 | bytes[index];
        bytes[index] = part / divisor;
        remainder = part % divisor;
    }
    return remainder;
}

static int is_zero(const u8 *bytes, int size) {
    for (int index = 0; index < size; index++) {
        if (bytes[index])
            return 0;
    }
    return 1;
}

/* `operand` is the number itself, or its address if it is wider than a word. */
static void put_number(struct message *message, word operand, int what, unsigned base) {
    int size = what >> SIZE_SHIFT;
    const u8 *source = size > (int)sizeof operand ? (const u8 *)operand : (const u8 *)&operand;
    int is_negative = (what & IS_SIGNED) && source[size - 1] >= 0x80;

    /* Takes the magnitude: a negative number is complemented, and has 1 added. */
    u8 bytes[WIDEST_OPERAND];
    unsigned carry = is_negative;
    for (int index = 0; index < size; index++) {
        carry += is_negative ? (u8)~source[index] : source[index];
        bytes[index] = carry;
        carry >>= 8;
    }

    char digits[3 * WIDEST_OPERAND];
    int count = 0;
    do
        digits[count++] = "0123456789abcdef"[divide(bytes, size, base)];
    while (!is_zero(bytes, size));
    if (is_negative)
        put(message, '-');
    while (count > 0)
        put(message, digits[--count]);
}

/* `site` is a byte that is set once it has been reported, and then the place and the type as two strings. */
HELPER void __tc_report_undefined(char *site, int what, word left, word right) {
    int is_fatal = (what & IS_FATAL) != 0;
    if (site[0] && !is_fatal)
        return;
    site[0] = 1;

    struct message message;
    message.length = 0;
    const char *type = put_string(&message, site + 1);
    put_string(&message, "runtime error: ");
    for (const char *next = wordings[what & RULE_MASK]; *next; next++) {
        if (*next != '%') {
            put(&message, *next);
            continue;
        }
        switch (*++next) {
        case '1':
            put_number(&message, left, what, 10);
            break;
        case '2':
            put_number(&message, right, what, 10);
            break;
        case 'p':
            put_string(&message, "0x");
            put_number(&message, left, what, 16);
            break;
        case 't':
            put_string(&message, type);
            break;
        }
    }
    message.text[message.length++] = '\n';
    message.text[message.length] = 0;
    __tc_undefined_behavior(message.text, is_fatal);
}
