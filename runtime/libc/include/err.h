/* Messages that start with the program's name (BSD). */
#pragma once

#include <features.h>
#include <stdarg.h>

__TC_PRINTF(1, 2) void warn(const char *, ...), warnx(const char *, ...);
__TC_NORETURN __TC_PRINTF(2, 3) void err(int, const char *, ...), errx(int, const char *, ...);
void vwarn(const char *, va_list), vwarnx(const char *, va_list);
__TC_NORETURN void verr(int, const char *, va_list), verrx(int, const char *, va_list);
