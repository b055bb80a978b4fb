/* Bracket expressions such as [^a-z[:digit:]], which shell patterns and regular expressions share. */
#pragma once

#include "text/text.h"
#include <wctype.h>

/* For the shell, ! negates too, and a range may run backwards. */
enum { BRACKET_FOLDS_CASE = 1, BRACKET_IS_FOR_SHELL = 2, BRACKET_HAS_ESCAPES = 4 };

/* `*pattern` is just after the opening bracket, and moves past the closing one. Returns whether the character is in
 * the set, or one of regcomp's errors, negated. */
int __match_bracket(const char **pattern, const char *end, wchar_t character, int flags);

static inline bool is_same_letter(wchar_t a, wchar_t b) {
    return towlower(a) == towlower(b) || towupper(a) == towupper(b);
}
