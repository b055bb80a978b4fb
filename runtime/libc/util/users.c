/* Users and groups, from /etc/passwd and /etc/group. */

#include "table.h"
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

/* Both tables start with a name, a password and an id. */
enum { NAME, PASSWORD, ID, USER_GROUP, REAL_NAME, HOME, SHELL, USER_FIELDS, MEMBERS = 3, GROUP_FIELDS };

/* Where an entry's strings go. Without room, only the size that they need is counted. */
struct buffer {
    char *start;
    size_t room;
    size_t used;
};

static void *take_room(struct buffer *buffer, size_t size, size_t align) {
    size_t offset = round_up((uintptr_t)buffer->start + buffer->used, align) - (uintptr_t)buffer->start;
    buffer->used = offset + size;
    return buffer->used <= buffer->room ? buffer->start + offset : NULL;
}

static char *keep(struct buffer *buffer, const char *text) {
    char *copy = take_room(buffer, strlen(text) + 1, 1);
    return copy ? strcpy(copy, text) : NULL;
}

static id_t id_of(const char *field) { return is_digit(*field) ? strtoul(field, NULL, 10) : (id_t)-1; }

static void fill_user(void *entry, char **fields, struct buffer *buffer) {
    *(struct passwd *)entry = (struct passwd){
        keep(buffer, fields[NAME]),      keep(buffer, fields[PASSWORD]), id_of(fields[ID]), id_of(fields[USER_GROUP]),
        keep(buffer, fields[REAL_NAME]), keep(buffer, fields[HOME]),     keep(buffer, fields[SHELL]),
    };
}

static void fill_group(void *entry, char **fields, struct buffer *buffer) {
    size_t most = 1;
    size_t count = 0;
    for (const char *at = fields[MEMBERS]; *at; at++)
        most += *at == ',';
    char **members = take_room(buffer, (most + 1) * sizeof *members, sizeof *members);
    char *list = keep(buffer, fields[MEMBERS]);
    char *rest = list;
    while (list) {
        members[count] = strtok_r(NULL, ",", &rest);
        if (!members[count])
            break;
        count++;
    }
    *(struct group *)entry =
        (struct group){keep(buffer, fields[NAME]), keep(buffer, fields[PASSWORD]), id_of(fields[ID]), members};
}

struct database {
    const char *path;
    size_t field_count;
    void (*fill)(void *entry, char **fields, struct buffer *buffer);
    /* For the functions that return static memory. */
    struct table listing;
    struct buffer strings;
    union {
        struct passwd user;
        struct group group;
    } entry;
};

static struct database users = {"/etc/passwd", USER_FIELDS, fill_user};
static struct database groups = {"/etc/group", GROUP_FIELDS, fill_group};

static bool next_row(const struct database *database, struct table *table) {
    return __next_row(table, database->path, ':', database->field_count);
}

/* By name, or else by id. */
static bool find_row(const struct database *database, struct table *table, const char *name, id_t id) {
    while (next_row(database, table))
        if (name ? strcmp(table->fields[NAME], name) == 0 : id_of(table->fields[ID]) == id)
            return true;
    return false;
}

/* `result` receives the entry's address or null. */
static int find_into(const struct database *database, const char *name, id_t id, void *entry, struct buffer buffer,
                     void *result) {
    struct table table = {0};
    bool is_found = find_row(database, &table, name, id);
    if (is_found)
        database->fill(entry, table.fields, &buffer);
    bool is_absent = table.file ? feof(table.file) : errno == ENOENT;
    int error = is_found || is_absent ? 0 : errno;
    if (buffer.used > buffer.room)
        error = ERANGE;
    __free_table(&table);
    *(void **)result = is_found && !error ? entry : NULL;
    return error;
}

static void *static_entry(struct database *database, char **fields) {
    struct buffer *strings = &database->strings;
    do {
        if (!RESERVE(strings->start, strings->room, strings->used))
            return NULL;
        strings->used = 0;
        database->fill(&database->entry, fields, strings);
    } while (strings->used > strings->room);
    return &database->entry;
}

static void *find_static(struct database *database, const char *name, id_t id) {
    struct table table = {0};
    void *entry = find_row(database, &table, name, id) ? static_entry(database, table.fields) : NULL;
    __free_table(&table);
    return entry;
}

static void *next_static(struct database *database) {
    return next_row(database, &database->listing) ? static_entry(database, database->listing.fields) : NULL;
}

int getpwnam_r(const char *name, struct passwd *entry, char *strings, size_t room, struct passwd **result) {
    return find_into(&users, name, 0, entry, (struct buffer){strings, room}, result);
}

int getpwuid_r(uid_t id, struct passwd *entry, char *strings, size_t room, struct passwd **result) {
    return find_into(&users, NULL, id, entry, (struct buffer){strings, room}, result);
}

int getgrnam_r(const char *name, struct group *entry, char *strings, size_t room, struct group **result) {
    return find_into(&groups, name, 0, entry, (struct buffer){strings, room}, result);
}

int getgrgid_r(gid_t id, struct group *entry, char *strings, size_t room, struct group **result) {
    return find_into(&groups, NULL, id, entry, (struct buffer){strings, room}, result);
}

struct passwd *getpwnam(const char *name) { return find_static(&users, name, 0); }
struct passwd *getpwuid(uid_t id) { return find_static(&users, NULL, id); }
struct passwd *getpwent(void) { return next_static(&users); }
void setpwent(void) { __rewind_table(&users.listing); }
ALIAS(endpwent, setpwent);

struct group *getgrnam(const char *name) { return find_static(&groups, name, 0); }
struct group *getgrgid(gid_t id) { return find_static(&groups, NULL, id); }
struct group *getgrent(void) { return next_static(&groups); }
void setgrent(void) { __rewind_table(&groups.listing); }
ALIAS(endgrent, setgrent);

static bool is_listed(char *members, const char *user) {
    while (members)
        if (strcmp(strsep(&members, ","), user) == 0)
            return true;
    return false;
}

int getgrouplist(const char *user, gid_t primary, gid_t *list, int *count) {
    struct table table = {0};
    int room = *count;
    *count = 1;
    if (room > 0)
        list[0] = primary;
    while (next_row(&groups, &table))
        if (id_of(table.fields[ID]) != primary && is_listed(table.fields[MEMBERS], user) && ++*count <= room)
            list[*count - 1] = id_of(table.fields[ID]);
    __free_table(&table);
    return *count <= room ? *count : -1;
}

int initgroups(const char *user, gid_t primary) {
    int count = NGROUPS_MAX;
    gid_t *list = calloc(count, sizeof *list);
    int result = -1;
    if (list)
        result = getgrouplist(user, primary, list, &count) < 0 ? fail(EINVAL) : setgroups(count, list);
    free(list);
    return result;
}

/* The kernel remembers who logged in. Where it does not, the environment does. */
int getlogin_r(char *name, size_t room) {
    struct table login = {0};
    struct table table = {0};
    bool is_known =
        __next_row(&login, "/proc/self/loginuid", ' ', 1) && find_row(&users, &table, NULL, id_of(login.line));
    const char *found = is_known ? table.fields[NAME] : secure_getenv("LOGNAME");
    int error = ENXIO;
    if (found)
        error = strlcpy(name, found, room) < room ? 0 : ERANGE;
    __free_table(&login);
    __free_table(&table);
    return error;
}

char *getlogin(void) {
    static char name[LOGIN_NAME_MAX];
    int error = getlogin_r(name, sizeof name);
    return error ? fail_null(error) : name;
}
