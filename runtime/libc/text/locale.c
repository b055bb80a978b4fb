/* Locales. All follow the conventions of "C". One whose name ends in UTF-8 reads and writes that encoding. */

#include "text.h"
#include <langinfo.h>
#include <locale.h>

enum { CATEGORIES = LC_ALL, LONGEST_NAME = 31 };

/* Only the encoding matters, so there are just two, and they are never freed. */
static struct __locale {
    bool is_utf8;
} locales[] = {{false}, {true}};

static bool is_utf8_globally;
static _Thread_local locale_t own_locale;

bool __is_utf8(void) { return own_locale ? own_locale->is_utf8 : is_utf8_globally; }
size_t __longest_character(void) { return __is_utf8() ? 4 : 1; }

static const char *const VARIABLES[CATEGORIES] = {
    [LC_CTYPE] = "LC_CTYPE",     [LC_NUMERIC] = "LC_NUMERIC",   [LC_TIME] = "LC_TIME",
    [LC_COLLATE] = "LC_COLLATE", [LC_MONETARY] = "LC_MONETARY", [LC_MESSAGES] = "LC_MESSAGES",
};

/* What a name means for a category: "C", a name of UTF-8, or null if there is no such locale. */
static const char *resolve(int category, const char *name) {
    const char *variables[] = {"LC_ALL", VARIABLES[category], "LANG"};
    for (size_t i = 0; i < LENGTH(variables) && (!name || !*name); i++)
        name = getenv(variables[i]);
    if (!name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0)
        return "C";
    const char *encoding = strchr(name, '.') ? strchr(name, '.') + 1 : name;
    size_t length = strcspn(encoding, "@");
    bool is_utf8 = length >= 4 && strncasecmp(encoding, length == 4 ? "utf8" : "utf-8", length) == 0;
    return is_utf8 && strlen(name) <= LONGEST_NAME && !strchr(name, ';') ? name : NULL;
}

static char names[CATEGORIES][LONGEST_NAME + 1] = {"C", "C", "C", "C", "C", "C"};

/* If the categories differ, their names are joined by semicolons. */
static char *name_of_all(void) {
    static char joined[sizeof names];
    bool are_alike = true;
    char *end = joined;
    for (int category = 0; category < CATEGORIES; category++) {
        are_alike &= strcmp(names[category], names[0]) == 0;
        end = stpcpy(stpcpy(end, category > 0 ? ";" : ""), names[category]);
    }
    return are_alike ? names[0] : joined;
}

char *setlocale(int category, const char *name) {
    if (category < 0 || category > LC_ALL)
        return fail_null(EINVAL);
    char wanted[CATEGORIES][LONGEST_NAME + 1];
    memcpy(wanted, names, sizeof names);
    for (int each = 0; name && each < CATEGORIES; each++) {
        if (category != each && category != LC_ALL)
            continue;
        char part[LONGEST_NAME + 2];
        size_t length = strcspn(name, ";");
        strlcpy(part, name, MIN(length + 1, sizeof part));
        const char *resolved = resolve(each, part);
        if (!resolved)
            return fail_null(ENOENT);
        strcpy(wanted[each], resolved);
        if (name[length])
            name += length + 1;
    }
    memcpy(names, wanted, sizeof names);
    is_utf8_globally = strcmp(names[LC_CTYPE], "C") != 0;
    return category == LC_ALL ? name_of_all() : names[category];
}

locale_t newlocale(int mask, const char *name, locale_t base) {
    if (mask & ~LC_ALL_MASK || !name)
        return fail_null(EINVAL);
    for (int category = 0; category < CATEGORIES; category++)
        if (mask >> category & 1 && !resolve(category, name))
            return fail_null(ENOENT);
    return &locales[mask & LC_CTYPE_MASK ? strcmp(resolve(LC_CTYPE, name), "C") != 0 : base && base->is_utf8];
}

locale_t duplocale(locale_t locale) { return locale == LC_GLOBAL_LOCALE ? &locales[is_utf8_globally] : locale; }
void freelocale(locale_t locale) {}

locale_t uselocale(locale_t locale) {
    locale_t old = own_locale ? own_locale : LC_GLOBAL_LOCALE;
    if (locale)
        own_locale = locale == LC_GLOBAL_LOCALE ? NULL : locale;
    return old;
}
