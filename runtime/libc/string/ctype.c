/* The classes of single bytes. */

#include "libc.h"
#include <ctype.h>

int isalnum(int c) { return is_letter(c) || is_digit(c); }
int isalpha(int c) { return is_letter(c); }
int isascii(int c) { return (unsigned)c < 0x80; }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return (unsigned)c < ' ' || c == 0x7f; }
int isdigit(int c) { return is_digit(c); }
int isgraph(int c) { return c > ' ' && c <= '~'; }
int islower(int c) { return c >= 'a' && c <= 'z'; }
int isprint(int c) { return c >= ' ' && c <= '~'; }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }
int isspace(int c) { return is_space(c); }
int isupper(int c) { return c >= 'A' && c <= 'Z'; }
int isxdigit(int c) { return digit_value(c) < 16; }

int toascii(int c) { return c & 0x7f; }
int tolower(int c) { return to_lower(c); }
int toupper(int c) { return islower(c) ? c - 'a' + 'A' : c; }
