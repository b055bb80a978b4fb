/* Character handling (C17 7.4). Only ASCII has classes, in every locale. */
#pragma once

#include <features.h>

__TC_CONST int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int), islower(int),
    isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int), tolower(int), toupper(int);

#ifdef __TC_POSIX
__TC_CONST int isascii(int), toascii(int);
#define _tolower(c) tolower(c)
#define _toupper(c) toupper(c)
#endif
