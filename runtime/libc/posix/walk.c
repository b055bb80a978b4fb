/* Walking a tree of files. Each directory is read whole before the walk goes down, so one descriptor is enough. */

#include "os/os.h"
#include <dirent.h>
#include <ftw.h>

struct walk {
    /* One of the two is set. */
    int (*visit)(const char *, const struct stat *, int, struct FTW *);
    int (*visit_simply)(const char *, const struct stat *, int);
    int flags;
    /* Where the walk began. */
    int origin;
    dev_t device;
    char path[PATH_MAX];
};

/* A directory that the walk is in. */
struct ancestor {
    const struct stat *status;
    const struct ancestor *parent;
};

/* Goes to the directory that holds the current file, if the caller asked for that. */
static int follow(struct walk *walk, struct FTW place) {
    if (!(walk->flags & FTW_CHDIR))
        return 0;
    char first = walk->path[place.base];
    walk->path[place.base] = 0;
    int result = fchdir(walk->origin) < 0 || (place.base > 0 && chdir(walk->path) < 0) ? -1 : 0;
    walk->path[place.base] = first;
    return result;
}

static int report(struct walk *walk, const struct stat *status, int kind, struct FTW place) {
    if (walk->visit_simply)
        return walk->visit_simply(walk->path, status, kind == FTW_SLN ? FTW_NS : kind);
    return follow(walk, place) < 0 ? -1 : walk->visit(walk->path, status, kind, &place);
}

static int classify(struct walk *walk, struct stat *status) {
    if (fstatat(walk->origin, walk->path, status, walk->flags & FTW_PHYS ? AT_SYMLINK_NOFOLLOW : 0) < 0) {
        if (errno != EACCES && errno != ENOENT && errno != ELOOP)
            return -1;
        return fstatat(walk->origin, walk->path, status, AT_SYMLINK_NOFOLLOW) == 0 ? FTW_SLN : FTW_NS;
    }
    if (S_ISDIR(status->st_mode))
        return faccessat(walk->origin, walk->path, R_OK, AT_EACCESS) == 0 ? FTW_D : FTW_DNR;
    return S_ISLNK(status->st_mode) ? FTW_SL : FTW_F;
}

static int is_child(const struct dirent *entry) { return strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."); }

static int walk_file(struct walk *walk, struct FTW place, const struct ancestor *parent);

static int walk_children(struct walk *walk, int level, const struct ancestor *folder) {
    struct dirent **children;
    int count = follow(walk, (struct FTW){0}) < 0 ? -1 : scandir(walk->path, &children, is_child, NULL);
    int result = 0;
    if (count < 0)
        return errno == ENOENT ? 0 : -1;
    size_t length = strlen(walk->path);
    size_t base = length + (walk->path[length - 1] != '/');
    for (int i = 0; i < count; free(children[i++])) {
        if (result != 0)
            continue;
        walk->path[base - 1] = '/';
        bool fits = strlcpy(walk->path + base, children[i]->d_name, PATH_MAX - base) < PATH_MAX - base;
        result = fits ? walk_file(walk, (struct FTW){base, level}, folder) : fail(ENAMETOOLONG);
    }
    free(children);
    walk->path[length] = 0;
    return result;
}

static int walk_file(struct walk *walk, struct FTW place, const struct ancestor *parent) {
    struct stat status;
    int kind = classify(walk, &status);
    if (kind < 0 || (kind == FTW_NS && !parent))
        return -1;
    walk->device = parent ? walk->device : status.st_dev;
    if (walk->flags & FTW_MOUNT && kind != FTW_NS && status.st_dev != walk->device)
        return 0;
    if (kind != FTW_D)
        return report(walk, &status, kind, place);
    for (const struct ancestor *outer = parent; outer; outer = outer->parent)
        if (outer->status->st_dev == status.st_dev && outer->status->st_ino == status.st_ino)
            return 0;
    int result = walk->flags & FTW_DEPTH ? 0 : report(walk, &status, FTW_D, place);
    if (result == 0)
        result = walk_children(walk, place.level + 1, &(struct ancestor){&status, parent});
    return result == 0 && walk->flags & FTW_DEPTH ? report(walk, &status, FTW_DP, place) : result;
}

static int walk_tree(struct walk *walk, const char *root) {
    size_t length = strlcpy(walk->path, root, PATH_MAX);
    if (length >= PATH_MAX)
        return fail(ENAMETOOLONG);
    while (length > 1 && walk->path[length - 1] == '/')
        walk->path[--length] = 0;
    walk->origin = walk->flags & FTW_CHDIR ? open(".", O_PATH | O_CLOEXEC) : AT_FDCWD;
    if (walk->origin == -1)
        return -1;
    const char *slash = strrchr(walk->path, '/');
    int result = walk_file(walk, (struct FTW){slash ? slash + 1 - walk->path : 0, 0}, NULL);
    if (walk->flags & FTW_CHDIR) {
        os_call(fchdir, walk->origin);
        os_call(close, walk->origin);
    }
    return result;
}

int nftw(const char *root, int (*visit)(const char *, const struct stat *, int, struct FTW *), int most_open,
         int flags) {
    return walk_tree(&(struct walk){.visit = visit, .flags = flags}, root);
}

int ftw(const char *root, int (*visit)(const char *, const struct stat *, int), int most_open) {
    return walk_tree(&(struct walk){.visit_simply = visit}, root);
}
