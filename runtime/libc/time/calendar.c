/* Between instants and dates. */

#include "calendar.h"
#include <langinfo.h>
#include <stdio.h>

/* With years that start in March, the leap day comes last, and every five months have 153 days. */
int64_t __first_day_of(int64_t year, int month) {
    enum { DAYS_FROM_YEAR_0_TO_1970 = 719468 };
    year += floor_divide(month - 2LL, 12);
    int64_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return 365 * year + leap_days + (153 * floor_modulo(month - 2LL, 12) + 2) / 5 - DAYS_FROM_YEAR_0_TO_1970;
}

int64_t __year_of_day(int64_t day) {
    enum { DAYS_IN_400_YEARS = 146097 };
    int64_t guess = 1970 + floor_divide(day * 400, DAYS_IN_400_YEARS);
    if (day < __first_day_of(guess, 0))
        return guess - 1;
    return day < __first_day_of(guess + 1, 0) ? guess : guess + 1;
}

time_t __seconds_of(const struct tm *fields) {
    int64_t day = __first_day_of(fields->tm_year + (int64_t)TM_FIRST_YEAR, fields->tm_mon) + fields->tm_mday - 1;
    return day * DAY + (int64_t)fields->tm_hour * HOUR + (int64_t)fields->tm_min * MINUTE + fields->tm_sec;
}

/* Further away, no year fits an int. */
static bool is_in_reach(time_t instant) { return instant > -(1LL << 57) && instant < 1LL << 57; }

static struct tm *break_down(time_t instant, struct local_time local, struct tm *fields) {
    if (!is_in_reach(instant))
        return fail_null(EOVERFLOW);
    int64_t day = floor_divide(instant + local.offset, DAY);
    int64_t year = __year_of_day(day);
    if (year - TM_FIRST_YEAR != (int)(year - TM_FIRST_YEAR))
        return fail_null(EOVERFLOW);
    int second = floor_modulo(instant + local.offset, DAY);
    int day_of_year = day - __first_day_of(year, 0);
    int month = day_of_year / 31 + (day >= __first_day_of(year, day_of_year / 31 + 1));
    *fields = (struct tm){
        .tm_sec = second % MINUTE,
        .tm_min = second % HOUR / MINUTE,
        .tm_hour = second / HOUR,
        .tm_mday = day - __first_day_of(year, month) + 1,
        .tm_mon = month,
        .tm_year = year - TM_FIRST_YEAR,
        .tm_wday = weekday_of(day),
        .tm_yday = day_of_year,
        .tm_isdst = local.is_summer,
        .tm_gmtoff = local.offset,
        .tm_zone = local.name,
    };
    return fields;
}

struct tm *gmtime_r(const time_t *instant, struct tm *fields) {
    return break_down(*instant, (struct local_time){.name = "GMT"}, fields);
}

struct tm *localtime_r(const time_t *instant, struct tm *fields) {
    return is_in_reach(*instant) ? break_down(*instant, __local_time_at(*instant), fields) : fail_null(EOVERFLOW);
}

time_t timegm(struct tm *fields) {
    time_t instant = __seconds_of(fields);
    return gmtime_r(&instant, fields) ? instant : -1;
}

/* Around a change of the clocks, a reading is shown twice or never. Unless `summer` says otherwise, the offset from
 * before the change counts. */
static struct local_time local_time_for(time_t reading, int summer) {
    struct local_time before = __local_time_at(reading - DAY);
    struct local_time after = __local_time_at(reading + DAY);
    bool fits_before = __local_time_at(reading - before.offset).offset == before.offset;
    bool fits_after = __local_time_at(reading - after.offset).offset == after.offset;
    if (summer >= 0 && before.is_summer != after.is_summer)
        return before.is_summer == (summer > 0) ? before : after;
    struct local_time actual = fits_after && !fits_before ? after : before;
    /* The caller may claim summer time in winter, or the reverse. */
    for (int weeks = 1; summer >= 0 && actual.is_summer != (summer > 0) && weeks <= 2 * 53; weeks++) {
        struct local_time nearby = __local_time_at(reading + (weeks + 1) / 2 * (weeks % 2 ? -7 * DAY : 7 * DAY));
        if (nearby.is_summer == (summer > 0))
            return nearby;
    }
    return actual;
}

time_t mktime(struct tm *fields) {
    time_t reading = __seconds_of(fields);
    time_t instant = reading - local_time_for(reading, fields->tm_isdst).offset;
    return localtime_r(&instant, fields) ? instant : -1;
}

static struct tm shared_fields;

struct tm *gmtime(const time_t *instant) { return gmtime_r(instant, &shared_fields); }
struct tm *localtime(const time_t *instant) { return localtime_r(instant, &shared_fields); }

static char *write_date(const struct tm *fields, char *text, size_t room) {
    if (!fields)
        return NULL;
    const char *weekday = (unsigned)fields->tm_wday < 7 ? nl_langinfo(ABDAY_1 + fields->tm_wday) : "???";
    const char *month = (unsigned)fields->tm_mon < 12 ? nl_langinfo(ABMON_1 + fields->tm_mon) : "???";
    int length = snprintf(text, room, "%s %s%3d %.2d:%.2d:%.2d %lld\n", weekday, month, fields->tm_mday,
                          fields->tm_hour, fields->tm_min, fields->tm_sec, fields->tm_year + (long long)TM_FIRST_YEAR);
    return (size_t)length < room ? text : fail_null(EOVERFLOW);
}

char *asctime_r(const struct tm *fields, char *text) {
    return write_date(fields, text, sizeof "Sun Sep 16 01:03:52 1973\n");
}
char *ctime_r(const time_t *instant, char *text) { return asctime_r(localtime_r(instant, &(struct tm){0}), text); }

char *asctime(const struct tm *fields) {
    static char text[80];
    return write_date(fields, text, sizeof text);
}

char *ctime(const time_t *instant) { return asctime(localtime(instant)); }
