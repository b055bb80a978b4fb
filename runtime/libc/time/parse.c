/* strptime. Fields that the text does not give keep their values, unless they follow from a date that it does. */

#include "calendar.h"
#include "text/text.h"
#include <langinfo.h>

struct parser {
    const char *at;
    struct tm *time;
    /* These combine into fields at the end. Each is -1 until it is read. */
    int century;
    int short_year;
    int hour_of_12;
    int is_afternoon;
    int day_of_year;
    bool has_date;
    bool has_weekday;
};

static void skip_space(struct parser *parser) {
    while (is_space(*parser->at))
        parser->at++;
}

/* Stores the number less `origin`. It ends where any further digit would make it too large, so "930" is 9 and 30. */
static bool read_number(struct parser *parser, int *field, int digits, int least, int most, int origin) {
    skip_space(parser);
    const char *start = parser->at;
    long long value = 0;
    for (; digits > 0 && is_digit(*parser->at) && value * 10 <= most; digits--)
        value = value * 10 + *parser->at++ - '0';
    if (parser->at == start || value < least || value > most)
        return false;
    *field = value - origin;
    return true;
}

static bool read_name(struct parser *parser, int *field, nl_item first, int count) {
    for (int i = 0; i < count; i++) {
        const char *name = nl_langinfo(first + i);
        if (strncasecmp(parser->at, name, strlen(name)) == 0) {
            parser->at += strlen(name);
            *field = i;
            return true;
        }
    }
    return false;
}

static bool read_year(struct parser *parser, int digits) {
    skip_space(parser);
    int year;
    int sign = *parser->at == '-' ? -1 : 1;
    parser->at += *parser->at == '-' || *parser->at == '+';
    if (!read_number(parser, &year, digits, 0, INT_MAX - TM_FIRST_YEAR, 0))
        return false;
    parser->time->tm_year = sign * year - TM_FIRST_YEAR;
    parser->century = parser->short_year = -1;
    return true;
}

/* `Z` or `sign hh [[:] mm]` */
static bool read_offset(struct parser *parser) {
    skip_space(parser);
    int sign = *parser->at;
    int hours = 0;
    int minutes = 0;
    if (sign != 'Z' && sign != '+' && sign != '-')
        return false;
    parser->at++;
    if (sign != 'Z' && !read_number(parser, &hours, 2, 0, 99, 0))
        return false;
    parser->at += sign != 'Z' && *parser->at == ':';
    if (sign != 'Z' && is_digit(*parser->at) && !read_number(parser, &minutes, 2, 0, 59, 0))
        return false;
    parser->time->tm_gmtoff = (sign == '-' ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return true;
}

static bool read_instant(struct parser *parser) {
    char *end;
    time_t instant = strtoll(parser->at, &end, 10);
    if (end == parser->at)
        return false;
    parser->at = end;
    return localtime_r(&instant, parser->time);
}

static bool parse(struct parser *parser, const char *format);

static bool read_field(struct parser *parser, int letter, int width) {
    struct tm *time = parser->time;
    int unused;
    parser->has_date |= letter && strchr("bBhCdemyYF", letter);
    parser->has_weekday |= letter && strchr("aAuw", letter);
    switch (letter) {
    case 'a': case 'A':
        return read_name(parser, &time->tm_wday, DAY_1, 7) || read_name(parser, &time->tm_wday, ABDAY_1, 7);
    case 'b': case 'B': case 'h':
        return read_name(parser, &time->tm_mon, MON_1, 12) || read_name(parser, &time->tm_mon, ABMON_1, 12);
    case 'p': case 'P': return read_name(parser, &parser->is_afternoon, AM_STR, 2);
    case 'C': return read_number(parser, &parser->century, width ?: 2, 0, INT_MAX / 100 - 1, 0);
    case 'y': return read_number(parser, &parser->short_year, 2, 0, 99, 0);
    case 'Y': return read_year(parser, width ?: 4);
    case 'F': return read_year(parser, width > 6 ? width - 6 : INT_MAX) && parse(parser, "-%m-%d");
    case 'm': return read_number(parser, &time->tm_mon, 2, 1, 12, 1);
    case 'd': case 'e': return read_number(parser, &time->tm_mday, 2, 1, 31, 0);
    case 'j': return read_number(parser, &parser->day_of_year, 3, 1, 366, 1);
    case 'H': case 'k': return read_number(parser, &time->tm_hour, 2, 0, 23, 0);
    case 'I': case 'l': return read_number(parser, &parser->hour_of_12, 2, 1, 12, 0);
    case 'M': return read_number(parser, &time->tm_min, 2, 0, 59, 0);
    case 'S': return read_number(parser, &time->tm_sec, 2, 0, 61, 0);
    case 'w': return read_number(parser, &time->tm_wday, 1, 0, 6, 0);
    case 'u':
        if (!read_number(parser, &time->tm_wday, 1, 1, 7, 0))
            return false;
        /* Sunday is read as 7. */
        time->tm_wday %= 7;
        return true;
    case 'U': case 'V': case 'W': return read_number(parser, &unused, 2, 0, 53, 0);
    case 'g': return read_number(parser, &unused, 2, 0, 99, 0);
    case 'G': return read_number(parser, &unused, width ?: 4, 0, INT_MAX, 0);
    case 's': return read_instant(parser);
    case 'z': return read_offset(parser);
    case 'Z':
        while (*parser->at && !is_space(*parser->at))
            parser->at++;
        return true;
    case 'n': case 't': return parse(parser, " ");
    case '%': return *parser->at++ == '%';
    default: return __expand_time_format(letter) && parse(parser, __expand_time_format(letter));
    }
}

static bool parse(struct parser *parser, const char *string) {
    for (struct text format = narrow(string); peek(&format); skip(&format, 1)) {
        if (is_space(peek(&format))) {
            skip_space(parser);
        } else if (take(&format, '%')) {
            skip(&format, strspn(format.at, "0+_-^#"));
            int width = __take_count(&format);
            skip(&format, peek(&format) == 'E' || peek(&format) == 'O');
            if (!read_field(parser, peek(&format), width))
                return false;
        } else if (*parser->at++ != *format.at) {
            return false;
        }
    }
    return true;
}

static void complete_date(const struct parser *parser, struct tm *time) {
    int64_t year = time->tm_year + (int64_t)TM_FIRST_YEAR;
    int64_t new_year = __first_day_of(year, 0);
    if (parser->day_of_year >= 0) {
        for (time->tm_mon = 11; __first_day_of(year, time->tm_mon) > new_year + parser->day_of_year;)
            time->tm_mon--;
        time->tm_mday = new_year + parser->day_of_year - __first_day_of(year, time->tm_mon) + 1;
    }
    int64_t day = __first_day_of(year, time->tm_mon) + time->tm_mday - 1;
    time->tm_yday = day - new_year;
    if (!parser->has_weekday)
        time->tm_wday = weekday_of(day);
}

char *strptime(const char *text, const char *format, struct tm *time) {
    struct parser parser = {text, time, -1, -1, -1, -1, -1};
    if (!parse(&parser, format))
        return NULL;
    if (parser.hour_of_12 >= 0)
        time->tm_hour = parser.hour_of_12 % 12 + (parser.is_afternoon > 0 ? 12 : 0);
    if (parser.century >= 0)
        time->tm_year = 100 * parser.century + MAX(parser.short_year, 0) - TM_FIRST_YEAR;
    else if (parser.short_year >= 0)
        time->tm_year = parser.short_year + (parser.short_year < 69 ? 100 : 0);
    if (parser.has_date)
        complete_date(&parser, time);
    else if (parser.day_of_year >= 0)
        time->tm_yday = parser.day_of_year;
    return (char *)parser.at;
}
