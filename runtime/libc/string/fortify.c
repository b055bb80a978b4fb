/* The checked forms that _FORTIFY_SOURCE calls. `room` is the number of bytes at the target, or all ones. */
#include "libc.h"

#include <stdarg.h>
#include <stdio.h>

_Noreturn void __chk_fail(void) { __panic("buffer overflow detected"); }

static void check(size_t size, size_t room) {
    if (size > room)
        __chk_fail();
}

#define SIZED(Result, name, Source) \
    Result *__##name##_chk(Result *to, Source from, size_t size, size_t room) { \
        check(size, room); \
        return name(to, from, size); \
    }

SIZED(void, memcpy, const void *)
SIZED(void, memmove, const void *)
SIZED(void, mempcpy, const void *)
SIZED(void, memset, int)
SIZED(char, strncpy, const char *)
SIZED(char, stpncpy, const char *)

char *__stpcpy_chk(char *to, const char *from, size_t room) {
    size_t length = strlen(from);
    check(length + 1, room);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *__strcpy_chk(char *to, const char *from, size_t room) {
    __stpcpy_chk(to, from, room);
    return to;
}

char *__strncat_chk(char *to, const char *from, size_t limit, size_t room) {
    check(strnlen(to, room) + strnlen(from, limit) + 1, room);
    return strncat(to, from, limit);
}

char *__strcat_chk(char *to, const char *from, size_t room) { return __strncat_chk(to, from, SIZE_MAX, room); }

int __vsnprintf_chk(char *to, size_t size, int flag, size_t room, const char *format, va_list arguments) {
    check(size, room);
    return vsnprintf(to, size, format, arguments);
}

int __vsprintf_chk(char *to, int flag, size_t room, const char *format, va_list arguments) {
    if (room > INT_MAX)
        return vsprintf(to, format, arguments);
    int length = vsnprintf(to, room, format, arguments);
    if (length >= 0)
        check((size_t)length + 1, room);
    return length;
}

int __snprintf_chk(char *to, size_t size, int flag, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vsnprintf_chk(to, size, flag, room, format, arguments));
}

int __sprintf_chk(char *to, int flag, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vsprintf_chk(to, flag, room, format, arguments));
}
