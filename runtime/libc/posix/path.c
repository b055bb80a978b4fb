/* Taking paths apart, and finding what they lead to. */

#include "os/os.h"
#include <libgen.h>

/* The length of the first `length` bytes without the slashes at their end. A root keeps one. */
static size_t without_slashes(const char *path, size_t length) {
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

char *basename(char *path) {
    if (!path || !*path)
        return ".";
    size_t length = without_slashes(path, strlen(path));
    if (path[length])
        path[length] = 0;
    char *slash = memrchr(path, '/', length - 1);
    return slash ? slash + 1 : path;
}

char *dirname(char *path) {
    char *slash = path ? memrchr(path, '/', without_slashes(path, strlen(path))) : NULL;
    if (!slash)
        return ".";
    size_t length = without_slashes(path, slash + 1 - path);
    if (path[length])
        path[length] = 0;
    return path;
}

char *getcwd(char *buffer, size_t size) {
    char own[PATH_MAX];
    if (buffer && size == 0)
        return fail_null(EINVAL);
    long length = posix_call(getcwd, buffer ? buffer : own, buffer ? size : sizeof own);
    if (length < 0)
        return NULL;
    /* The kernel starts with other text if the folder lies outside the root. */
    if (*(buffer ? buffer : own) != '/')
        return fail_null(ENOENT);
    if (buffer)
        return buffer;
    if (size > 0 && size < (size_t)length)
        return fail_null(ERANGE);
    buffer = malloc(MAX(size, (size_t)length));
    return buffer ? strcpy(buffer, own) : NULL;
}

/* `done` has no links, dots or final slash, so the root is empty. `rest` points to the end of `pending`. */
struct walk {
    char done[PATH_MAX];
    char pending[PATH_MAX];
    char *rest;
    size_t length;
    int links_left;
};

static int push_pending(struct walk *walk, const char *text, size_t length) {
    if (length > (size_t)(walk->rest - walk->pending))
        return fail(ENAMETOOLONG);
    walk->rest -= length;
    memcpy(walk->rest, text, length);
    if (*text == '/')
        walk->length = 0;
    return 0;
}

static int enter(struct walk *walk, const char *name, size_t length) {
    char target[PATH_MAX];
    if (walk->length + 1 + length >= PATH_MAX)
        return fail(ENAMETOOLONG);
    walk->done[walk->length] = '/';
    *(char *)mempcpy(walk->done + walk->length + 1, name, length) = 0;
    /* For a dot or a final slash, this checks that what went before is a folder. */
    long target_length = os_call(readlinkat, AT_FDCWD, walk->done, target, sizeof target);
    if (target_length > 0)
        return walk->links_left-- == 0 ? fail(ELOOP) : push_pending(walk, target, target_length);
    if (target_length != -EINVAL)
        return fail(target_length ? -target_length : ENOENT);
    if (length == 2 && memcmp(name, "..", 2) == 0)
        while (walk->length > 0 && walk->done[--walk->length] != '/') {}
    else if (length > 1 || (length == 1 && *name != '.'))
        walk->length += 1 + length;
    return 0;
}

char *realpath(const char *path, char *result) {
    struct walk walk;
    if (!path || !*path)
        return fail_null(path ? ENOENT : EINVAL);
    walk.length = 0;
    walk.rest = walk.pending + sizeof walk.pending;
    walk.links_left = 40;
    if (push_pending(&walk, path, strlen(path) + 1) < 0)
        return NULL;
    os_use_slashes(walk.rest);
    if (*walk.rest != '/' && !getcwd(walk.done, sizeof walk.done))
        return NULL;
    walk.length = *walk.rest == '/' || !walk.done[1] ? 0 : strlen(walk.done);
    while (*walk.rest) {
        char *name = walk.rest + strspn(walk.rest, "/");
        walk.rest = strchrnul(name, '/');
        if (enter(&walk, name, walk.rest - name) < 0)
            return NULL;
    }
    strcpy(walk.done + walk.length, walk.length ? "" : "/");
    return result ? strcpy(result, walk.done) : strdup(walk.done);
}
