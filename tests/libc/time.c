/* Calendars, time zones, and dates as text. */

#include "show.h"
#include <limits.h>
#include <sys/time.h>
#include <time.h>

static void show(const char *format, const struct tm *time) {
    char text[256];
    printf("%s %d\n", strftime(text, sizeof text, format, time) ? text : "too long", time->tm_isdst);
}

static void zone(const char *name, int first_year) {
    setenv("TZ", name, 1), tzset();
    printf("%s: %s %ld\n", name, tzname[0], timezone);
    for (int i = 0; i < 100; i++) {
        time_t instant = (first_year - 1970 + below(150)) * 31557600LL + below(31557600);
        struct tm time = *localtime(&instant);
        show("%F %T %j %a %z %Z", &time);
        assert(mktime(&time) == instant);
    }
    /* Around the changes in Europe and America. */
    static const int DAYS[][2] = {{2, 10}, {2, 31}, {9, 27}, {10, 3}};
    EACH(day, DAYS) {
        for (int hour = 0; hour < 4; hour++) {
            struct tm time = {
                0, 30, hour, (*day)[1], (*day)[0], 124, .tm_isdst = daylight && *tzname[1] != '+' ? hour % 2 : 0};
            printf("%lld ", (long long)mktime(&time)), show("%c", &time);
        }
    }
}

static void parse(const char *text, const char *format) {
    struct tm time = {.tm_mday = 1};
    const char *rest = strptime(text, format, &time);
    rest ? printf("'%s' ", rest), show("%F %T %j %w %z", &time) : puts("no match");
}

int main(void) {
    zone("Europe/Berlin", 1950), zone(":America/New_York", 1890), zone("Australia/Lord_Howe", 1990),
        zone("Asia/Tokyo", 1960);
    zone("CET-1CEST,M3.5.0,M10.5.0/3", 1971), zone("<-03>3<-02>,J60/-1,300/26:30", 1971), zone("IST-5:30", 1971);
    zone("AAA-12BBB,M9.5.0,M4.1.0/3", 1971), zone("UTC0", 1800);
    for (int i = 0; i < 200; i++) {
        time_t instant = (946684800 + 86400 * (below(14) - 7)) + 31557600LL * (below(1800) - 900) + below(86400);
        show("%A %B %C %D %e %G %g %I %k %l %p %P %r %R %s %U %u %V %W %x %X %y %% %-d %_m %^b %#Z %10A %05H %Ey %q",
             gmtime(&instant));
    }
    struct tm wild = {-1, 100000, -30, 400, -14, 200};
    SHOW(timegm(&wild)), show("%c %j", &wild), SHOW_TEXT(asctime(&wild)), SHOW_TEXT(ctime(&(time_t){1LL << 33}));
    SHOW_ERROR(gmtime(&(time_t){LLONG_MAX})), show("%300Y", &wild), SHOW(difftime(1, 1LL << 40));
    parse("2024-02-29 23:59:60 +05:30!", "%F %T %z"), parse("tue  MARCH 5 68", "%a %b %d %y"),
        parse("12:05 am", "%I:%M %p");
    parse("2023 365", "%Y %j"), parse("19 99 13", "%C %y %m"), parse("Sun Jan  3 13:23:45 2016", "%c");
    parse("930", "%H%M"), parse("2024 45", "%Y %m%d");
    show("%Y %G %1d %2j", &(struct tm){.tm_year = 999 - 1900, .tm_mday = 5, .tm_yday = 4, .tm_wday = 6});
    setenv("TZ", "EST5", 1), show("%s", &(struct tm){.tm_year = 100, .tm_mday = 1});

    struct timespec before, after;
    struct timeval now;
    clock_gettime(CLOCK_MONOTONIC, &before), usleep(2000), clock_gettime(CLOCK_MONOTONIC, &after),
        gettimeofday(&now, NULL);
    SHOW((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 2000000);
    /* Windows counts processor time in steps of several milliseconds. */
    while (clock() == 0) {}
    SHOW(now.tv_sec > 1600000000 && time(NULL) + 1 >= now.tv_sec), SHOW(clock() > 0), alarm(100), SHOW(alarm(0) > 90);
}
