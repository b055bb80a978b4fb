/* Character handling (C17 7.4). Only ASCII has classes, in every locale. */
#pragma once

#include <bits/types.h>

__TC_CONST int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int), islower(int),
    isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int), tolower(int), toupper(int);

#ifdef __TC_POSIX
typedef __locale_t locale_t;

int isalnum_l(int, locale_t), isalpha_l(int, locale_t), isblank_l(int, locale_t), iscntrl_l(int, locale_t),
    isdigit_l(int, locale_t), isgraph_l(int, locale_t), islower_l(int, locale_t), isprint_l(int, locale_t),
    ispunct_l(int, locale_t), isspace_l(int, locale_t), isupper_l(int, locale_t), isxdigit_l(int, locale_t),
    tolower_l(int, locale_t), toupper_l(int, locale_t);

__TC_CONST int isascii(int), toascii(int);
#define _tolower(c) tolower(c)
#define _toupper(c) toupper(c)
#endif
