/* Environment variables. */

#include "libc.h"
#include <sys/auxv.h>
#include <unistd.h>

static char **find(const char *name, size_t length) {
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    return NULL;
}

char *getenv(const char *name) {
    size_t length = strlen(name);
    char **entry = length > 0 ? find(name, length) : NULL;
    return entry ? *entry + length + 1 : NULL;
}

char *secure_getenv(const char *name) { return getauxval(AT_SECURE) ? NULL : getenv(name); }

/* `environ` may be the program's array, or the kernel's. Only this one can be resized. */
static char **own_array;

static int put(char *text, size_t name_length) {
    char **entry = find(text, name_length);
    if (entry) {
        *entry = text;
        return 0;
    }
    size_t count = 0;
    while (environ && environ[count])
        count++;
    bool is_own = environ == own_array;
    char **array = reallocarray(is_own ? own_array : NULL, count + 2, sizeof *array);
    if (!array)
        return -1;
    if (!is_own)
        memcpy(array, environ, count * sizeof *array);
    array[count] = text;
    array[count + 1] = NULL;
    environ = own_array = array;
    return 0;
}

int putenv(char *text) {
    size_t length = strcspn(text, "=");
    return length > 0 && text[length] ? put(text, length) : unsetenv(text);
}

static bool is_name(const char *name) { return name && *name && !strchr(name, '='); }

/* Programs keep what getenv gave them while they change the variable, so no text is ever freed. Each is made once. */
static char *make_entry(const char *name, size_t length, const char *value) {
    enum { BUCKETS = 256 };
    static struct entry {
        struct entry *next;
        char text[];
    } *made[BUCKETS];
    size_t hash = length;
    for (const char *at = value; *at; at++)
        hash = hash * 31 + *at;
    struct entry **bucket = &made[hash % BUCKETS];
    struct entry *entry;
    for (entry = *bucket; entry; entry = entry->next)
        if (!strncmp(entry->text, name, length) && entry->text[length] == '='
            && !strcmp(entry->text + length + 1, value))
            return entry->text;
    entry = malloc(sizeof *entry + length + strlen(value) + 2);
    if (!entry)
        return NULL;
    strcpy(stpcpy(stpcpy(entry->text, name), "="), value);
    entry->next = *bucket;
    *bucket = entry;
    return entry->text;
}

int setenv(const char *name, const char *value, int overwrites) {
    if (!is_name(name))
        return fail(EINVAL);
    size_t length = strlen(name);
    if (!overwrites && find(name, length))
        return 0;
    char *text = make_entry(name, length, value);
    return text ? put(text, length) : -1;
}

int unsetenv(const char *name) {
    if (!is_name(name))
        return fail(EINVAL);
    size_t length = strlen(name);
    for (char **entry = find(name, length); entry; entry = find(name, length))
        for (; *entry; entry++)
            entry[0] = entry[1];
    return 0;
}

int clearenv(void) {
    environ = NULL;
    return 0;
}
