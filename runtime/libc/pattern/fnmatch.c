/* Matching names against shell patterns. */

#include "bracket.h"
#include <fnmatch.h>
#include <regex.h>

/* Matches one character against the next piece of the pattern, which is not a star, and moves past that. */
static bool match_one(const char **pattern, const char *end, wchar_t character, int flags) {
    if (*pattern == end)
        return false;
    wchar_t wanted = __next_character(pattern, end);
    bool has_escapes = !(flags & FNM_NOESCAPE);
    bool folds_case = flags & FNM_CASEFOLD;
    if (wanted == '?')
        return true;
    if (wanted == '[') {
        int bracket_flags = BRACKET_IS_FOR_SHELL | has_escapes * BRACKET_HAS_ESCAPES | folds_case * BRACKET_FOLDS_CASE;
        int result = __match_bracket(pattern, end, character, bracket_flags);
        /* Without its end, a bracket stands for itself. */
        if (result != -REG_EBRACK)
            return result > 0;
    }
    if (wanted == '\\' && has_escapes) {
        if (*pattern == end)
            return false;
        wanted = __next_character(pattern, end);
    }
    return character == wanted || (folds_case && is_same_letter(character, wanted));
}

/* After a mismatch, only the latest star needs to take more: whatever an earlier one could take, it can too. */
static bool match(const char *pattern, const char *pattern_end, const char *name, const char *name_end, int flags) {
    if (flags & FNM_PERIOD && *name == '.' && pattern[*pattern == '\\' && !(flags & FNM_NOESCAPE)] != '.')
        return false;
    /* Where to go back to after a mismatch: the pattern after the last star, and the end of what that star took. */
    const char *after_star = NULL;
    const char *star_end = NULL;
    for (;;) {
        if (pattern < pattern_end && *pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (pattern == pattern_end && (name == name_end || (*name == '/' && flags & FNM_LEADING_DIR))) {
            return true;
        } else if (name == name_end || !match_one(&pattern, pattern_end, __next_character(&name, name_end), flags)) {
            if (!after_star || star_end == name_end)
                return false;
            __next_character(&star_end, name_end);
            pattern = after_star;
            name = star_end;
        }
    }
}

/* Where the first part of a path's pattern ends: at a slash, or at a backslash before one. */
static const char *end_of_part(const char *pattern, int flags) {
    for (; *pattern && *pattern != '/'; pattern++)
        if (*pattern == '\\' && !(flags & FNM_NOESCAPE) && pattern[1] && *++pattern == '/')
            return pattern - 1;
    return pattern;
}

int fnmatch(const char *pattern, const char *name, int flags) {
    if (!(flags & FNM_PATHNAME))
        return match(pattern, pattern + strlen(pattern), name, name + strlen(name), flags) ? 0 : FNM_NOMATCH;
    for (;;) {
        const char *pattern_end = end_of_part(pattern, flags);
        const char *name_end = strchrnul(name, '/');
        if (!match(pattern, pattern_end, name, name_end, flags))
            return FNM_NOMATCH;
        if (!*pattern_end || !*name_end)
            return !*pattern_end && (!*name_end || flags & FNM_LEADING_DIR) ? 0 : FNM_NOMATCH;
        pattern = strchr(pattern_end, '/') + 1;
        name = name_end + 1;
    }
}
