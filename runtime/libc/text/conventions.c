/* How the C locale writes numbers, money and dates. */

#include "text.h"
#include <langinfo.h>
#include <locale.h>

struct lconv *localeconv(void) {
    static struct lconv conventions = {
        ".", "", "", "", "", "", "", "", "", "",
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
    };
    return &conventions;
}

static const char *const FACTS[] = {
    [CODESET] = "ASCII", [RADIXCHAR] = ".", [YESEXPR] = "^[yY]", [NOEXPR] = "^[nN]", [CRNCYSTR] = "-",
    [D_T_FMT] = "%a %b %e %H:%M:%S %Y", [D_FMT] = "%m/%d/%y", [T_FMT] = "%H:%M:%S", [T_FMT_AMPM] = "%I:%M:%S %p",
    [AM_STR] = "AM", "PM",
    [ABDAY_1] = "Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat",
    [DAY_1] = "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
    [ABMON_1] = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    [MON_1] = "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
};

char *nl_langinfo(nl_item item) {
    if (item == CODESET && __is_utf8())
        return "UTF-8";
    return (unsigned)item < LENGTH(FACTS) && FACTS[item] ? (char *)FACTS[item] : "";
}

char *nl_langinfo_l(nl_item item, locale_t locale) {
    locale_t usual = uselocale(locale);
    char *fact = nl_langinfo(item);
    uselocale(usual);
    return fact;
}
