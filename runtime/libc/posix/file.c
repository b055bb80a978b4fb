/* Files by name: their status, owners, times and links. */

#include "os/os.h"
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <utime.h>

int fstatat(int folder, const char *path, struct stat *status, int flags) {
    return __posix_result(__os_status(folder, path, flags, status));
}

int stat(const char *path, struct stat *status) { return fstatat(AT_FDCWD, path, status, 0); }
int lstat(const char *path, struct stat *status) { return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }
int fstat(int fd, struct stat *status) { return fd < 0 ? fail(EBADF) : fstatat(fd, "", status, AT_EMPTY_PATH); }

int fstatvfs(int fd, struct statvfs *status) { return __posix_result(__os_file_system_status(fd, status)); }

int statvfs(const char *path, struct statvfs *status) {
    int fd = __posix_result(os_open(path, O_PATH | O_CLOEXEC, 0));
    if (fd < 0)
        return -1;
    int result = fstatvfs(fd, status);
    os_call(close, fd);
    return result;
}

int faccessat(int folder, const char *path, int mode, int flags) {
    if (flags == AT_EACCESS && getuid() == geteuid() && getgid() == getegid())
        flags = 0;
    return flags ? posix_call(faccessat2, folder, path, mode, flags) : posix_call(faccessat, folder, path, mode);
}

int access(const char *path, int mode) { return posix_call(faccessat, AT_FDCWD, path, mode); }
int eaccess(const char *path, int mode) { return faccessat(AT_FDCWD, path, mode, AT_EACCESS); }
ALIAS(euidaccess, eaccess);

/* The kernel's call has no flags. A descriptor pins the file, so that it cannot turn into a link after the test. */
static int chmod_unless_link(int folder, const char *path, mode_t mode) {
    int fd = __posix_result(os_call(openat, folder, path, O_PATH | O_NOFOLLOW | O_CLOEXEC, 0));
    if (fd < 0)
        return -1;
    struct stat status;
    char pinned[DESCRIPTOR_PATH_SIZE];
    int result = fstat(fd, &status);
    if (result == 0)
        result = S_ISLNK(status.st_mode) ? fail(EOPNOTSUPP) : chmod(os_descriptor_path(pinned, fd), mode);
    os_call(close, fd);
    return result;
}

int fchmodat(int folder, const char *path, mode_t mode, int flags) {
    if (flags == AT_SYMLINK_NOFOLLOW)
        return chmod_unless_link(folder, path, mode);
    return flags ? fail(EINVAL) : posix_call(fchmodat, folder, path, mode);
}

int chmod(const char *path, mode_t mode) { return posix_call(fchmodat, AT_FDCWD, path, mode); }
int fchmod(int fd, mode_t mode) { return posix_call(fchmod, fd, mode); }
mode_t umask(mode_t mask) { return os_call(umask, mask); }

int fchownat(int folder, const char *path, uid_t user, gid_t group, int flags) {
    return posix_call(fchownat, folder, path, user, group, flags);
}

int chown(const char *path, uid_t user, gid_t group) { return fchownat(AT_FDCWD, path, user, group, 0); }
int lchown(const char *path, uid_t user, gid_t group) {
    return fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}
int fchown(int fd, uid_t user, gid_t group) { return posix_call(fchown, fd, user, group); }

int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
    return posix_call(utimensat, folder, path, times, flags);
}

int futimens(int fd, const struct timespec times[2]) { return utimensat(fd, NULL, times, 0); }

static int set_times(int folder, const char *path, const struct timeval times[2], int flags) {
    struct timespec exact[2];
    for (int i = 0; times && i < 2; i++) {
        if (times[i].tv_usec < 0 || times[i].tv_usec >= 1000000)
            return fail(EINVAL);
        exact[i] = (struct timespec){times[i].tv_sec, times[i].tv_usec * 1000};
    }
    return utimensat(folder, path, times ? exact : NULL, flags);
}

int utimes(const char *path, const struct timeval times[2]) { return set_times(AT_FDCWD, path, times, 0); }
int futimes(int fd, const struct timeval times[2]) { return set_times(fd, NULL, times, 0); }

int lutimes(const char *path, const struct timeval times[2]) {
    return set_times(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

int utime(const char *path, const struct utimbuf *times) {
    return utimes(path, times ? (struct timeval[]){{times->actime, 0}, {times->modtime, 0}} : NULL);
}

int truncate(const char *path, off_t size) { return posix_call(truncate, path, OS_OFFSET(size)); }

int mkdirat(int folder, const char *path, mode_t mode) { return posix_call(mkdirat, folder, path, mode); }
int mkdir(const char *path, mode_t mode) { return mkdirat(AT_FDCWD, path, mode); }

int mknodat(int folder, const char *path, mode_t mode, dev_t device) {
    return device > UINT_MAX ? fail(EINVAL) : posix_call(mknodat, folder, path, mode, device);
}

int mknod(const char *path, mode_t mode, dev_t device) { return mknodat(AT_FDCWD, path, mode, device); }
int mkfifoat(int folder, const char *path, mode_t mode) { return mknodat(folder, path, mode | S_IFIFO, 0); }
int mkfifo(const char *path, mode_t mode) { return mkfifoat(AT_FDCWD, path, mode); }

int linkat(int old_folder, const char *old, int new_folder, const char *new, int flags) {
    return posix_call(linkat, old_folder, old, new_folder, new, flags);
}

int link(const char *old, const char *new) { return linkat(AT_FDCWD, old, AT_FDCWD, new, 0); }
int symlinkat(const char *target, int folder, const char *path) { return posix_call(symlinkat, target, folder, path); }
int symlink(const char *target, const char *path) { return symlinkat(target, AT_FDCWD, path); }

ssize_t readlinkat(int folder, const char *path, char *buffer, size_t size) {
    return posix_call(readlinkat, folder, path, buffer, size);
}

ssize_t readlink(const char *path, char *buffer, size_t size) { return readlinkat(AT_FDCWD, path, buffer, size); }

int renameat(int old_folder, const char *old, int new_folder, const char *new) {
    return posix_call(renameat2, old_folder, old, new_folder, new, 0);
}

int rename(const char *old, const char *new) { return renameat(AT_FDCWD, old, AT_FDCWD, new); }
int unlinkat(int folder, const char *path, int flags) { return posix_call(unlinkat, folder, path, flags); }
int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }
int rmdir(const char *path) { return unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }

int remove(const char *path) {
    int result = os_call(unlinkat, AT_FDCWD, path, 0);
    return result == -EISDIR ? rmdir(path) : __posix_result(result);
}

int chdir(const char *path) { return posix_call(chdir, path); }
int fchdir(int fd) { return posix_call(fchdir, fd); }
int chroot(const char *path) { return posix_call(chroot, path); }
