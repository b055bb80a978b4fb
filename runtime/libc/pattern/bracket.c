/* Bracket expressions. Ranges go by code point, and each character is a class of equivalents of its own. */

#include "bracket.h"
#include <regex.h>

/* A class, or else the characters from `first` to `last`. */
struct item {
    wctype_t class;
    wchar_t first;
    wchar_t last;
};

/* `[:class:]`, `[.c.]`, `[=c=]` or a character. Returns 0 or an error. */
static int take_element(const char **at, const char *end, int flags, wchar_t *character, wctype_t *class) {
    int kind = end - *at >= 2 && **at == '[' ? (*at)[1] : 0;
    if (kind != ':' && kind != '.' && kind != '=') {
        *at += **at == '\\' && flags & BRACKET_HAS_ESCAPES && end - *at >= 2;
        *character = __next_character(at, end);
        return 0;
    }
    const char *name = *at + 2;
    const char *close = memmem(name, end - name, (char[]){kind, ']'}, 2);
    if (!close)
        return REG_EBRACK;
    *at = close + 2;
    if (kind != ':') {
        /* The only collating elements are single characters. */
        if (name >= close)
            return REG_ECOLLATE;
        *character = __next_character(&name, close);
        return name == close ? 0 : REG_ECOLLATE;
    }
    char copy[sizeof "xdigit" + 1] = "";
    memcpy(copy, name, MIN((size_t)(close - name), sizeof copy - 1));
    *class = wctype(copy);
    return *class ? 0 : REG_ECTYPE;
}

static int take_item(const char **at, const char *end, int flags, struct item *item) {
    *item = (struct item){0};
    int error = take_element(at, end, flags, &item->first, &item->class);
    item->last = item->first;
    if (error || item->class || end - *at < 2 || **at != '-' || (*at)[1] == ']')
        return error;
    ++*at;
    error = take_element(at, end, flags, &item->last, &item->class);
    if (error)
        return error;
    return item->class ? REG_ERANGE : 0;
}

static bool holds(const struct item *item, wchar_t character) {
    return item->class ? iswctype(character, item->class) : character >= item->first && character <= item->last;
}

int __match_bracket(const char **pattern, const char *end, wchar_t character, int flags) {
    const char *at = *pattern;
    bool is_negated = at < end && (*at == '^' || (*at == '!' && flags & BRACKET_IS_FOR_SHELL));
    bool is_found = false;
    at += is_negated;
    const char *const first = at;
    while (at < end && (*at != ']' || at == first)) {
        struct item item;
        int error = take_item(&at, end, flags, &item);
        /* To the shell, a range that runs backwards is just empty. */
        if (error || (item.last < item.first && !(flags & BRACKET_IS_FOR_SHELL)))
            return -(error ?: REG_ERANGE);
        is_found |= holds(&item, character);
        if (flags & BRACKET_FOLDS_CASE)
            is_found |= holds(&item, towlower(character)) || holds(&item, towupper(character));
    }
    if (at == end)
        return -REG_EBRACK;
    *pattern = at + 1;
    return is_found != is_negated;
}
