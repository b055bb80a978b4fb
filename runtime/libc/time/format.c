/* strftime, with the flags of POSIX and GNU. */

#include "calendar.h"
#include "text/text.h"
#include <ctype.h>
#include <langinfo.h>

/* Narrow or wide. The length goes on counting when the room is used up. */
struct output {
    void *start;
    size_t length;
    size_t room;
    bool is_wide;
};

/* `% [flags] [width] [E|O] letter` */
struct field {
    /* 0, +, _ or -, if one is given. */
    int padding;
    bool is_upper;
    bool is_lower;
    int width;
};

static void put(struct output *output, int character) {
    if (output->length < output->room && output->is_wide)
        ((wchar_t *)output->start)[output->length] = character;
    else if (output->length < output->room)
        ((char *)output->start)[output->length] = character;
    output->length++;
}

static void pad(struct output *output, int filler, long count) {
    while (count-- > 0 && output->length < output->room)
        put(output, filler);
}

static void put_text(struct output *output, struct field field, const char *text) {
    pad(output, field.padding == '0' ? '0' : ' ', field.width - (long)strlen(text));
    for (; *text; text++) {
        if (field.is_lower)
            put(output, to_lower(*text));
        else
            put(output, field.is_upper ? toupper(*text) : *text);
    }
}

static void put_signed(struct output *output, struct field field, int sign, long long magnitude, int width,
                       int padding) {
    char digits[24];
    long length = __append_decimal(digits, magnitude) - digits + (sign != 0);
    if (field.padding)
        padding = field.padding;
    if (field.width || padding == '-')
        width = field.width;
    bool has_zeros = padding == '0' || padding == '+';
    pad(output, ' ', has_zeros ? 0 : width - length);
    pad(output, sign, sign != 0);
    pad(output, '0', has_zeros ? width - length : 0);
    put_text(output, (struct field){0}, digits);
}

static void put_number(struct output *output, struct field field, long long value, int width, int padding) {
    if (field.padding != '-')
        field.width = MAX(field.width, width);
    put_signed(output, field, value < 0 ? '-' : 0, llabs(value), width, padding);
}

/* With the flag +, a year or century that takes more than its usual digits has a sign. Without any flag, a
 * year is not padded. */
static void put_year(struct output *output, struct field field, long long value, int digits) {
    bool is_long = field.width > digits || value >= (digits == 2 ? 100 : 10000);
    int sign = 0;
    if (value < 0)
        sign = '-';
    else if (field.padding == '+' && is_long)
        sign = '+';
    put_signed(output, field, sign, llabs(value), digits == 4 && !field.padding ? 1 : digits, '0');
}

/* ISO 8601's weeks start on Monday, and belong to the year of their Thursday. Changes `year` to that. */
static int iso_week(const struct tm *time, long long *year) {
    long long thursday = time->tm_yday + 3LL - floor_modulo(time->tm_wday - 1LL, 7);
    if (thursday < 0)
        thursday += 365 + is_leap(--*year);
    else if (thursday >= 365 + is_leap(*year))
        thursday -= 365 + is_leap((*year)++);
    return thursday / 7 + 1;
}

static const char *name_of(nl_item first, int index, int count) {
    return index >= 0 && index < count ? nl_langinfo(first + index) : "?";
}

static const char *text_for(int letter, const struct tm *time) {
    switch (letter) {
    case 'a': return name_of(ABDAY_1, time->tm_wday, 7);
    case 'A': return name_of(DAY_1, time->tm_wday, 7);
    case 'b': case 'h': return name_of(ABMON_1, time->tm_mon, 12);
    case 'B': return name_of(MON_1, time->tm_mon, 12);
    case 'p': case 'P': return nl_langinfo(time->tm_hour < 12 ? AM_STR : PM_STR);
    case 'Z':
        if (time->tm_isdst < 0)
            return "";
        if (time->tm_zone)
            return time->tm_zone;
        tzset();
        return tzname[time->tm_isdst > 0];
    case 'n': return "\n";
    case 't': return "\t";
    case '%': return "%";
    default: return NULL;
    }
}

const char *__expand_time_format(int letter) {
    switch (letter) {
    case 'c': return nl_langinfo(D_T_FMT);
    case 'D': case 'x': return nl_langinfo(D_FMT);
    case 'T': case 'X': return nl_langinfo(T_FMT);
    case 'r': return nl_langinfo(T_FMT_AMPM);
    case 'R': return "%H:%M";
    default: return NULL;
    }
}

/* The fields are in local time, and their offset need not have been filled in. mktime changes its copy. */
static time_t instant_of(struct tm time) { return mktime(&time); }

/* Returns false for an unknown letter. */
static bool put_numeric(struct output *output, struct field field, int letter, const struct tm *time) {
    long long year = time->tm_year + (long long)TM_FIRST_YEAR;
    long long minutes_east = time->tm_gmtoff / MINUTE;
    int week = letter == 'g' || letter == 'G' || letter == 'V' ? iso_week(time, &year) : 0;
    int days_from_monday = floor_modulo(time->tm_wday - 1LL, 7);
    int hour_of_12 = floor_modulo(time->tm_hour - 1LL, 12) + 1;
    switch (letter) {
    case 'C': put_year(output, field, floor_divide(year, 100), 2); break;
    case 'G': case 'Y': put_year(output, field, year, 4); break;
    case 'g': case 'y': put_number(output, field, floor_modulo(year, 100), 2, '0'); break;
    case 'd': put_number(output, field, time->tm_mday, 2, '0'); break;
    case 'e': put_number(output, field, time->tm_mday, 2, '_'); break;
    case 'H': put_number(output, field, time->tm_hour, 2, '0'); break;
    case 'k': put_number(output, field, time->tm_hour, 2, '_'); break;
    case 'I': put_number(output, field, hour_of_12, 2, '0'); break;
    case 'l': put_number(output, field, hour_of_12, 2, '_'); break;
    case 'j': put_number(output, field, time->tm_yday + 1LL, 3, '0'); break;
    case 'm': put_number(output, field, time->tm_mon + 1LL, 2, '0'); break;
    case 'M': put_number(output, field, time->tm_min, 2, '0'); break;
    case 'S': put_number(output, field, time->tm_sec, 2, '0'); break;
    case 's': put_number(output, field, instant_of(*time), 1, '_'); break;
    case 'u': put_number(output, field, days_from_monday + 1, 1, '0'); break;
    case 'w': put_number(output, field, time->tm_wday, 1, '0'); break;
    case 'U': put_number(output, field, (time->tm_yday + 7LL - time->tm_wday) / 7, 2, '0'); break;
    case 'W': put_number(output, field, (time->tm_yday + 7LL - days_from_monday) / 7, 2, '0'); break;
    case 'V': put_number(output, field, week, 2, '0'); break;
    case 'z':
        if (time->tm_isdst >= 0)
            put_signed(output, field, time->tm_gmtoff < 0 ? '-' : '+',
                       llabs(minutes_east / 60 * 100 + minutes_east % 60), 5, '0');
        break;
    default: return false;
    }
    return true;
}

static struct field take_field(struct text *format) {
    struct field field = {0};
    bool swaps_case = false;
    for (;;) {
        int flag = peek(format);
        if (flag <= 0 || flag >= 0x80 || !strchr("0+_-^#", flag))
            break;
        if (flag == '^' || flag == '#')
            field.is_upper = true;
        else
            field.padding = flag;
        swaps_case |= flag == '#';
        skip(format, 1);
    }
    field.width = __take_count(format) & INT_MAX;
    if (!take(format, 'E'))
        take(format, 'O');
    field.is_lower = peek(format) == 'P' || (swaps_case && (peek(format) == 'p' || peek(format) == 'Z'));
    return field;
}

static size_t format_time(struct output output, struct text format, const struct tm *time);

static bool put_field(struct output *output, struct field field, int letter, const struct tm *time) {
    char expanded[128];
    const char *text = text_for(letter, time);
    const char *inner = __expand_time_format(letter);
    if (letter == 'F') {
        /* Its flags and width are for the year. */
        struct field year = {field.padding ?: '+'};
        if (field.width)
            year = (struct field){field.padding ?: '0', .width = MAX(field.width - (int)strlen("-mm-dd"), 1)};
        put_numeric(output, year, 'Y', time);
        field = (struct field){0};
        inner = "-%m-%d";
    }
    if (inner) {
        format_time((struct output){expanded, 0, sizeof expanded}, narrow(inner), time);
        text = expanded;
    }
    if (text)
        put_text(output, field, text);
    return text || put_numeric(output, field, letter, time);
}

static size_t format_time(struct output output, struct text format, const struct tm *time) {
    for (; peek(&format); skip(&format, 1)) {
        struct text rest = format;
        if (take(&rest, '%')) {
            struct field field = take_field(&rest);
            if (put_field(&output, field, peek(&rest), time)) {
                format = rest;
                continue;
            }
        }
        put(&output, peek(&format));
    }
    put(&output, 0);
    return output.length <= output.room ? output.length - 1 : 0;
}

size_t strftime(char *to, size_t room, const char *format, const struct tm *time) {
    return format_time((struct output){to, 0, room, false}, narrow(format), time);
}

size_t wcsftime(wchar_t *to, size_t room, const wchar_t *format, const struct tm *time) {
    return format_time((struct output){to, 0, room, true}, wide(format), time);
}
