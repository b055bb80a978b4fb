/* The Gregorian calendar, extended to all years, and what a time zone says about an instant. */
#pragma once

#include "libc.h"
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, TM_FIRST_YEAR = 1900 };

static inline int64_t floor_divide(int64_t a, int b) { return a / b - (a % b < 0); }
static inline int floor_modulo(int64_t a, int b) { return a - floor_divide(a, b) * b; }
static inline bool is_leap(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/* Days count from the first of January 1970, months from 0, and weekdays from Sunday. The month may be any number. */
int64_t __first_day_of(int64_t year, int month);
int64_t __year_of_day(int64_t day);
static inline int weekday_of(int64_t day) { return floor_modulo(day + 4, 7); }

/* Reads the fields as UTC. They may lie outside their ranges. */
time_t __seconds_of(const struct tm *fields);

struct local_time {
    /* Seconds east of Greenwich. */
    long offset;
    bool is_summer;
    /* It lasts for ever. */
    const char *name;
};

struct local_time __local_time_at(time_t instant);

/* What a conversion such as %T is short for, or null. */
const char *__expand_time_format(int letter);
