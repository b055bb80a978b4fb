/* Time zones: POSIX's TZ strings, and TZif files (RFC 8536), which list past changes and end in such a string. */

#include "calendar.h"
#include "os/os.h"
#include "text/text.h"
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>

char *tzname[2] = {"UTC", "UTC"};
long timezone;
int daylight;

/* When the clocks change in each year. */
struct date {
    enum { WEEK_OF_MONTH, DAY_WITHOUT_LEAP, DAY_OF_YEAR } form;
    int month;
    int week;
    int day;
    long time;
};

struct rule {
    /* Without a name, there is no such time. */
    struct local_time winter;
    struct local_time summer;
    struct date start;
    struct date end;
};

/* The tables of a file, which hold big-endian numbers. */
struct history {
    const unsigned char *instants;
    const unsigned char *type_indices;
    const unsigned char *types;
    const char *names;
    size_t count;
    size_t instant_size;
    size_t type_count;
};

enum { TYPE_SIZE = 6, LONGEST_FILE = 1 << 20 };

static struct zone {
    /* The value of TZ that it was made from, or null if that was not set. */
    char *setting;
    bool is_loaded;
    unsigned char *file;
    struct history history;
    struct rule rule;
} zone;
static int zone_lock;

/* A `struct tm` points at the name of its zone, and may outlive that. */
static const char *lasting_name(const char *text, size_t length) {
    static struct name {
        struct name *next;
        char text[];
    } *names;
    struct name *name = names;
    while (name && (strncmp(name->text, text, length) != 0 || name->text[length]))
        name = name->next;
    if (name)
        return name->text;
    name = calloc(1, sizeof *name + length + 1);
    if (!name)
        return "";
    memcpy(name->text, text, length);
    name->next = names;
    names = name;
    return name->text;
}

/* `letters` or `<anything>` */
static const char *take_name(struct text *text) {
    bool is_quoted = take(text, '<');
    const char *start = text->at;
    while (is_quoted ? peek(text) && peek(text) != '>' : is_letter(peek(text)))
        skip(text, 1);
    size_t length = text->at - start;
    return length >= 3 && (!is_quoted || take(text, '>')) ? lasting_name(start, length) : NULL;
}

static int take_at_most(struct text *text, int most) {
    unsigned value = __take_count(text);
    return MIN(value, (unsigned)most);
}

/* `[sign] hours [: minutes [: seconds]]` */
static long take_time(struct text *text) {
    bool is_negative = __take_sign(text);
    long time = take_at_most(text, 167) * HOUR;
    for (int unit = MINUTE; unit > 0 && take(text, ':'); unit /= MINUTE)
        time += take_at_most(text, 59) * unit;
    return is_negative ? -time : time;
}

/* `, (M month . week . weekday | J day | day) [/ time]` */
static void take_date(struct text *text, struct date *date) {
    if (!take(text, ','))
        return;
    if (take(text, 'M'))
        date->form = WEEK_OF_MONTH;
    else
        date->form = take(text, 'J') ? DAY_WITHOUT_LEAP : DAY_OF_YEAR;
    if (date->form == WEEK_OF_MONTH) {
        date->month = take_at_most(text, 12);
        date->week = take(text, '.') ? take_at_most(text, 5) : 1;
        take(text, '.');
    }
    date->day = take_at_most(text, 365);
    date->time = take(text, '/') ? take_time(text) : 2 * HOUR;
}

/* `name offset [name [offset] [date date]]`. The offsets count westwards, and the usual dates are those of the USA. */
static struct rule parse_rule(const char *string) {
    struct text text = narrow(string);
    struct rule rule = {.start = {WEEK_OF_MONTH, 3, 2, 0, 2 * HOUR}, .end = {WEEK_OF_MONTH, 11, 1, 0, 2 * HOUR}};
    rule.winter.name = take_name(&text);
    if (!rule.winter.name)
        return rule;
    rule.winter.offset = -take_time(&text);
    rule.summer = (struct local_time){rule.winter.offset + HOUR, true, take_name(&text)};
    if (peek(&text) && peek(&text) != ',')
        rule.summer.offset = -take_time(&text);
    take_date(&text, &rule.start);
    take_date(&text, &rule.end);
    return rule;
}

/* What the clocks show just before they change. */
static time_t reading_at(const struct date *date, int64_t year) {
    int64_t day = __first_day_of(year, 0) + date->day;
    if (date->form == DAY_WITHOUT_LEAP) {
        day -= !(is_leap(year) && date->day >= 31 + 29);
    } else if (date->form == WEEK_OF_MONTH) {
        day = __first_day_of(year, date->month - 1);
        day += floor_modulo(date->day - weekday_of(day), 7) + 7 * (date->week - 1);
        if (day >= __first_day_of(year, date->month))
            day -= 7;
    }
    return day * DAY + date->time;
}

static struct local_time apply_rule(const struct rule *rule, time_t instant) {
    if (!rule->summer.name)
        return rule->winter;
    int64_t year = __year_of_day(floor_divide(instant + rule->winter.offset, DAY));
    time_t start = reading_at(&rule->start, year) - rule->winter.offset;
    time_t end = reading_at(&rule->end, year) - rule->summer.offset;
    bool is_summer = start < end ? instant >= start && instant < end : instant >= start || instant < end;
    return is_summer ? rule->summer : rule->winter;
}

static int64_t signed_at(const unsigned char *bytes, size_t size) {
    uint64_t value = (signed char)*bytes;
    while (--size > 0)
        value = value << 8 | *++bytes;
    return value;
}

/* Reads a header and its tables. Returns what follows them, or null if they are damaged. */
static const unsigned char *read_tables(const unsigned char *at, const unsigned char *end, struct history *history) {
    enum { COUNTS_OFFSET = 20, HEADER_SIZE = 44 };
    enum { UT_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, CHANGES, TYPES, NAME_BYTES };
    if (end - at < HEADER_SIZE || memcmp(at, "TZif", 4) != 0)
        return NULL;
    size_t counts[NAME_BYTES + 1];
    for (size_t i = 0; i < LENGTH(counts); i++) {
        counts[i] = (uint32_t)signed_at(at + COUNTS_OFFSET + 4 * i, 4);
        if (counts[i] > LONGEST_FILE)
            return NULL;
    }
    size_t size = (history->instant_size + 1) * counts[CHANGES] + TYPE_SIZE * counts[TYPES] + counts[NAME_BYTES]
                  + (history->instant_size + 4) * counts[LEAP_SECONDS] + counts[STANDARD_FLAGS] + counts[UT_FLAGS];
    if (counts[TYPES] == 0 || size > (size_t)(end - at - HEADER_SIZE))
        return NULL;
    history->count = counts[CHANGES];
    history->type_count = counts[TYPES];
    history->instants = at + HEADER_SIZE;
    history->type_indices = history->instants + history->instant_size * history->count;
    history->types = history->type_indices + history->count;
    history->names = (const char *)history->types + TYPE_SIZE * history->type_count;
    bool is_sound = true;
    for (size_t i = 0; i < history->count; i++)
        is_sound &= history->type_indices[i] < history->type_count;
    for (size_t i = 0; i < history->type_count; i++)
        is_sound &= history->types[TYPE_SIZE * i + 5] < counts[NAME_BYTES];
    return is_sound ? history->instants + size : NULL;
}

/* From version 2 on, tables with 32-bit instants are followed by the same with 64, and by a line with a rule. */
static bool parse_file(const unsigned char *file, size_t size) {
    struct history history = {.instant_size = 4};
    const unsigned char *rest = read_tables(file, file + size, &history);
    if (rest && file[4] >= '2') {
        history.instant_size = 8;
        rest = read_tables(rest, file + size, &history);
    }
    if (!rest)
        return false;
    zone.history = history;
    if (*rest == '\n') {
        *strchrnul((char *)rest + 1, '\n') = 0;
        zone.rule = parse_rule((const char *)rest + 1);
    }
    return true;
}

static bool load_file(const char *name) {
    /* Whoever starts a privileged program must not make it read just any file. */
    if (getauxval(AT_SECURE) && (strstr(name, "..") || (*name == '/' && strcmp(name, "/etc/localtime") != 0)))
        return false;
    char path[PATH_MAX] = "";
    if (*name != '/') {
        strlcpy(path, secure_getenv("TZDIR") ?: "/usr/share/zoneinfo", sizeof path);
        strlcat(path, "/", sizeof path);
    }
    int fd = strlcat(path, name, sizeof path) < sizeof path ? os_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0) : -1;
    if (fd < 0)
        return false;
    struct stat status;
    bool is_read = false;
    if (fstat(fd, &status) == 0 && status.st_size <= LONGEST_FILE) {
        zone.file = calloc(1, status.st_size + 1);
        is_read = zone.file && os_call(read, fd, zone.file, status.st_size) == status.st_size;
    }
    os_call(close, fd);
    return is_read && parse_file(zone.file, status.st_size);
}

static struct local_time type_at(size_t index) {
    const unsigned char *type = zone.history.types + TYPE_SIZE * index;
    const char *name = zone.history.names + type[5];
    return (struct local_time){signed_at(type, 4), type[4], lasting_name(name, strlen(name))};
}

/* The variables describe the latest winter and summer time. */
static void publish(void) {
    struct local_time latest[2] = {zone.rule.winter, zone.rule.summer};
    for (size_t i = zone.history.count; i-- > 0 && !(latest[0].name && latest[1].name);) {
        struct local_time type = type_at(zone.history.type_indices[i]);
        if (!latest[type.is_summer].name)
            latest[type.is_summer] = type;
    }
    if (!latest[0].name)
        latest[0] = type_at(0);
    timezone = -latest[0].offset;
    daylight = latest[1].name != NULL;
    tzname[0] = (char *)latest[0].name;
    tzname[1] = (char *)latest[daylight].name;
}

static void follow_setting(void) {
    const char *setting = getenv("TZ");
    if (zone.is_loaded && (setting && zone.setting ? strcmp(setting, zone.setting) == 0 : setting == zone.setting))
        return;
    int error = errno;
    free(zone.setting);
    free(zone.file);
    zone = (struct zone){setting ? strdup(setting) : NULL, .is_loaded = true};
    const char *name = !setting ? __os_default_zone() : setting + (*setting == ':');
    if (!*name || !load_file(name))
        zone.rule = parse_rule(name);
    if (!zone.rule.winter.name && !zone.history.types)
        zone.rule.winter.name = "UTC";
    publish();
    errno = error;
}

void tzset(void) {
    lock(&zone_lock);
    follow_setting();
    unlock(&zone_lock);
}

struct local_time __local_time_at(time_t instant) {
    lock(&zone_lock);
    follow_setting();
    const struct history *history = &zone.history;
    size_t past = 0;
    for (size_t high = history->count; past < high;) {
        size_t middle = (past + high) / 2;
        if (signed_at(history->instants + middle * history->instant_size, history->instant_size) <= instant)
            past = middle + 1;
        else
            high = middle;
    }
    bool is_by_rule = past == history->count && zone.rule.winter.name;
    struct local_time result =
        is_by_rule ? apply_rule(&zone.rule, instant) : type_at(past ? history->type_indices[past - 1] : 0);
    unlock(&zone_lock);
    return result;
}
