/* Finding the paths that match a shell pattern, one directory at a time. */

#include "libc.h"
#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    glob_t *found;
    size_t room;
    int flags;
    int (*on_error)(const char *, int);
    char path[PATH_MAX + 1];
};

static int add(struct search *search, const char *path) {
    glob_t *found = search->found;
    size_t index = found->gl_offs + found->gl_pathc;
    if (!RESERVE(found->gl_pathv, search->room, index + 2))
        return GLOB_NOSPACE;
    found->gl_pathv[index] = strdup(path);
    if (!found->gl_pathv[index])
        return GLOB_NOSPACE;
    found->gl_pathv[index + 1] = NULL;
    found->gl_pathc++;
    return 0;
}

static int add_if_present(struct search *search, size_t length) {
    struct stat status;
    if (lstat(search->path, &status) != 0)
        return 0;
    if (search->flags & GLOB_MARK && search->path[length - 1] != '/' && !stat(search->path, &status)
        && S_ISDIR(status.st_mode))
        strcpy(search->path + length, "/");
    return add(search, search->path);
}

/* The path has `length` bytes, and the program gets it without its last slash. */
static NOINLINE int report(struct search *search, size_t length, int error) {
    if (error == ENOENT || error == ENOTDIR)
        return 0;
    char folder[PATH_MAX + 1] = ".";
    if (length > 0)
        strlcpy(folder, search->path, MAX(length, 2));
    return (search->on_error && search->on_error(folder, error)) || search->flags & GLOB_ERR ? GLOB_ABORTED : 0;
}

static int expand(struct search *search, size_t length, char *pattern);

/* `pattern` starts with a part that has wildcards, and `rest` is what follows that. */
static int expand_part(struct search *search, size_t length, char *pattern, char *rest) {
    DIR *folder = opendir(length > 0 ? search->path : ".");
    if (!folder)
        return report(search, length, errno);
    int flags = (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0) | (search->flags & GLOB_PERIOD ? 0 : FNM_PERIOD);
    int result = 0;
    char separator = *rest;
    while (result == 0) {
        struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        *rest = 0;
        bool is_match = fnmatch(pattern, entry->d_name, flags) == 0;
        *rest = separator;
        if (is_match && length + strlen(entry->d_name) < PATH_MAX)
            result = expand(search, stpcpy(search->path + length, entry->d_name) - search->path, rest);
    }
    closedir(folder);
    return result;
}

/* The first `length` bytes of the path are settled. */
static int expand(struct search *search, size_t length, char *pattern) {
    size_t part_length = length;
    for (char *part = pattern; *pattern; pattern++) {
        if (*pattern == '*' || *pattern == '?' || *pattern == '[') {
            search->path[part_length] = 0;
            return expand_part(search, part_length, part, strchrnul(pattern, '/'));
        }
        if (length + 1 >= PATH_MAX)
            return 0;
        pattern += *pattern == '\\' && pattern[1] && !(search->flags & GLOB_NOESCAPE);
        search->path[length++] = *pattern;
        if (*pattern == '/') {
            part = pattern + 1;
            part_length = length;
        }
    }
    search->path[length] = 0;
    return add_if_present(search, length);
}

/* `~` or `~user` */
static int expand_home(struct search *search, char *pattern) {
    char *rest = strchrnul(pattern, '/');
    char separator = *rest;
    char strings[1024];
    struct passwd entry;
    struct passwd *user = NULL;
    *rest = 0;
    const char *home = pattern[1] ? NULL : getenv("HOME");
    if (pattern[1])
        getpwnam_r(pattern + 1, &entry, strings, sizeof strings, &user);
    else if (!home)
        getpwuid_r(getuid(), &entry, strings, sizeof strings, &user);
    *rest = separator;
    if (user)
        home = user->pw_dir;
    if (!home || strlen(home) >= PATH_MAX)
        return expand(search, 0, pattern);
    return expand(search, strlcpy(search->path, home, PATH_MAX), rest);
}

static int compare_paths(const void *a, const void *b) { return strcoll(*(char *const *)a, *(char *const *)b); }

int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    if (!(flags & GLOB_APPEND)) {
        *found = (glob_t){.gl_offs = flags & GLOB_DOOFFS ? found->gl_offs : 0};
        if (flags & GLOB_DOOFFS) {
            found->gl_pathv = calloc(found->gl_offs + 1, sizeof *found->gl_pathv);
            if (!found->gl_pathv)
                return GLOB_NOSPACE;
        }
    }
    struct search search = {found, 0, flags, on_error};
    size_t earlier = found->gl_pathc;
    char *copy = strdup(pattern);
    if (!copy)
        return GLOB_NOSPACE;
    int result = flags & GLOB_TILDE && *copy == '~' ? expand_home(&search, copy) : expand(&search, 0, copy);
    free(copy);
    if (found->gl_pathc == earlier) {
        if (result)
            return result;
        return flags & GLOB_NOCHECK ? add(&search, pattern) : GLOB_NOMATCH;
    }
    if (!(flags & GLOB_NOSORT))
        qsort(found->gl_pathv + found->gl_offs + earlier, found->gl_pathc - earlier, sizeof(char *), compare_paths);
    return result;
}

void globfree(glob_t *found) {
    while (found->gl_pathc > 0)
        free(found->gl_pathv[found->gl_offs + --found->gl_pathc]);
    free(found->gl_pathv);
    found->gl_pathv = NULL;
}
