/* Temporary files and their names. */

#include "os/os.h"
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>

enum { RANDOM_LETTERS = 6, ATTEMPTS = 1000 };

static void scramble(char *letters) {
    static const char ALPHABET[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    uint64_t bits;
    /* Early in a boot, the kernel has no random numbers yet. */
    if (os_call(getrandom, &bits, sizeof bits, GRND_NONBLOCK) != sizeof bits) {
        struct timespec now;
        __os_read_clock(CLOCK_REALTIME, &now);
        bits = (uint64_t)now.tv_nsec * 65537 + os_call(gettid);
    }
    for (int i = 0; i < RANDOM_LETTERS; i++, bits /= sizeof ALPHABET - 1)
        letters[i] = ALPHABET[bits % (sizeof ALPHABET - 1)];
}

/* Tries names until `claim` finds one that is not taken. */
static int try_names(char *pattern, int suffix_length, int (*claim)(const char *, int), int flags) {
    size_t length = strlen(pattern);
    if (suffix_length < 0 || length < RANDOM_LETTERS + (size_t)suffix_length)
        return fail(EINVAL);
    char *letters = pattern + length - suffix_length - RANDOM_LETTERS;
    if (strspn(letters, "X") < RANDOM_LETTERS)
        return fail(EINVAL);
    int result = -EEXIST;
    for (int i = 0; i < ATTEMPTS && result == -EEXIST; i++) {
        scramble(letters);
        result = claim(pattern, flags);
    }
    return __posix_result(result);
}

static int claim_file(const char *path, int flags) {
    return os_open(path, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
}

static int claim_folder(const char *path, int mode) { return os_call(mkdirat, AT_FDCWD, path, mode); }

static int claim_nothing(const char *path, int flags) {
    struct stat status;
    int result = __os_status(AT_FDCWD, path, flags, &status);
    if (result == 0)
        return -EEXIST;
    return result == -ENOENT ? 0 : result;
}

static bool find_unused_name(char *pattern) { return try_names(pattern, 0, claim_nothing, AT_SYMLINK_NOFOLLOW) == 0; }

int mkostemps(char *pattern, int suffix_length, int flags) {
    return try_names(pattern, suffix_length, claim_file, flags);
}
int mkstemps(char *pattern, int suffix_length) { return mkostemps(pattern, suffix_length, 0); }
int mkostemp(char *pattern, int flags) { return mkostemps(pattern, 0, flags); }
int mkstemp(char *pattern) { return mkostemps(pattern, 0, 0); }
char *mkdtemp(char *pattern) { return try_names(pattern, 0, claim_folder, 0700) == 0 ? pattern : NULL; }

char *mktemp(char *pattern) {
    if (!find_unused_name(pattern))
        *pattern = 0;
    return pattern;
}

char *tmpnam(char *buffer) {
    static char own[L_tmpnam];
    buffer = strcpy(buffer ? buffer : own, P_tmpdir "/fileXXXXXX");
    return find_unused_name(buffer) ? buffer : NULL;
}

char *tempnam(const char *folder, const char *prefix) {
    const char *choices[] = {secure_getenv("TMPDIR"), folder, P_tmpdir};
    const char **choice = choices;
    while (choice < choices + 2 && (!*choice || access(*choice, W_OK) != 0))
        choice++;
    char *path;
    if (asprintf(&path, "%s/%.5sXXXXXX", *choice, prefix ? prefix : "file") < 0)
        return NULL;
    if (find_unused_name(path))
        return path;
    free(path);
    return NULL;
}

FILE *tmpfile(void) {
    char path[] = P_tmpdir "/fileXXXXXX";
    int fd = mkstemp(path);
    if (fd < 0)
        return NULL;
    unlink(path);
    FILE *stream = fdopen(fd, "w+");
    if (!stream)
        os_call(close, fd);
    return stream;
}
