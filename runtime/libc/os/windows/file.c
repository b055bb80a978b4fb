/* Opening files, and their status. */

#include "windows.h"
#include <sys/stat.h>
#include <sys/statvfs.h>

static HANDLE open_existing(const WCHAR *path, DWORD access, DWORD flags) {
    return CreateFileW(path, access, FILE_SHARE_ALL, NULL, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static long checked_handle(HANDLE handle) { return handle == INVALID_HANDLE_VALUE ? __last_error() : (long)handle; }

BY_HANDLE_FILE_INFORMATION __look_at(const WCHAR *path, DWORD flags) {
    BY_HANDLE_FILE_INFORMATION facts = {0};
    HANDLE handle = open_existing(path, FILE_READ_ATTRIBUTES, flags);
    if (handle != INVALID_HANDLE_VALUE) {
        GetFileInformationByHandle(handle, &facts);
        CloseHandle(handle);
    }
    return facts;
}

/* Of the many kinds of reparse point, links are those that lead to another file or to none. */
bool __is_link(const WCHAR *path) {
    DWORD attributes = GetFileAttributesW(path);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return false;
    BY_HANDLE_FILE_INFORMATION own = __look_at(path, FILE_FLAG_OPEN_REPARSE_POINT);
    BY_HANDLE_FILE_INFORMATION target = __look_at(path, 0);
    return !is_same_file(&own, &target);
}

long __open_at(int folder, const char *name, int flags, DWORD access) {
    WCHAR path[PATH_MAX];
    if (!name)
        return checked_handle(ReOpenFile(FILE_OF(folder)->handle, access, FILE_SHARE_ALL, FILE_FLAG_BACKUP_SEMANTICS));
    TRY(__windows_path(folder, name, path));
    return checked_handle(open_existing(path, access, flags & AT_SYMLINK_NOFOLLOW ? FILE_FLAG_OPEN_REPARSE_POINT : 0));
}

static int set_size(HANDLE handle, off_t size) {
    return size < 0 ? -EINVAL : checked(SetFileInformationByHandle(handle, FileEndOfFileInfo, &size, sizeof size));
}

/* Returns the kind of a file that was just opened. */
static int prepare(HANDLE handle, int flags) {
    BY_HANDLE_FILE_INFORMATION facts;
    enum kind kind = __kind_of(handle);
    if (kind == DISK && GetFileInformationByHandle(handle, &facts) && facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return flags & (O_ACCMODE | O_CREAT) ? -EISDIR : FOLDER;
    if (flags & O_DIRECTORY)
        return -ENOTDIR;
    if (kind == DISK && flags & O_TRUNC && flags & O_ACCMODE)
        TRY(set_size(handle, 0));
    return kind;
}

/* The descriptor that a name stands for, or -1. */
static int standard_stream(const char *name) {
    static const char NAMES[][12] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int fd = 0; fd < LENGTH(NAMES); fd++)
        if (strcmp(name, NAMES[fd]) == 0)
            return fd;
    return -1;
}

long __windows_openat(int folder, const char *name, int flags, mode_t mode) {
    WCHAR path[PATH_MAX];
    int direction = flags & O_ACCMODE;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return -EOPNOTSUPP;
    if (strcmp(name, "/dev/urandom") == 0 || strcmp(name, "/dev/random") == 0)
        return __add_file((HANDLE)TRY(__open_at(AT_FDCWD, "/dev/null", 0, GENERIC_WRITE)), RANDOM, flags, 0);
    if (standard_stream(name) >= 0)
        return __duplicate(standard_stream(name), flags & O_CLOEXEC, 0);
    bool is_console = strcmp(name, "/dev/tty") == 0;
    if (is_console) {
        MultiByteToWideChar(CP_UTF8, 0, direction == O_WRONLY ? "CONOUT$" : "CONIN$", -1, path, PATH_MAX);
        direction = O_RDWR;
    } else {
        TRY((flags & O_CREAT ? __windows_new_path : __windows_path)(folder, name, path));
    }
    if (flags & O_NOFOLLOW && __is_link(path))
        return -ELOOP;

    DWORD access = flags & O_PATH ? 0 : (direction != O_WRONLY ? GENERIC_READ : 0) | (direction ? GENERIC_WRITE : 0);
    DWORD creation = OPEN_EXISTING;
    if (flags & O_CREAT && !is_console)
        creation = flags & O_EXCL ? CREATE_NEW : OPEN_ALWAYS;
    bool is_read_only = flags & O_CREAT && !(mode & __this_thread.process->allowed_modes & S_IWUSR);
    DWORD attributes = FILE_FLAG_BACKUP_SEMANTICS | (is_read_only ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL);
    HANDLE handle = CreateFileW(path, access | FILE_READ_ATTRIBUTES, FILE_SHARE_ALL, NULL, creation, attributes, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        int error = __last_error();
        bool is_folder =
            error == -EACCES && direction && __look_at(path, 0).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
        if (!is_folder)
            return error;
        return creation == CREATE_NEW ? -EEXIST : -EISDIR;
    }
    int kind = prepare(handle, flags);
    if (kind < 0) {
        CloseHandle(handle);
        return kind;
    }
    return __add_file(handle, kind, flags, 0);
}

static int describe(HANDLE handle, enum kind kind, struct stat *status) {
    enum { BLOCK = 512 };
    BY_HANDLE_FILE_INFORMATION facts;
    *status = (struct stat){.st_nlink = 1, .st_uid = ONLY_USER, .st_gid = ONLY_USER, .st_blksize = 4096};
    if (kind != DISK && kind != FOLDER) {
        if (kind == PIPE)
            status->st_mode = S_IFIFO | 0666;
        else
            status->st_mode = (kind == SOCKET ? S_IFSOCK : S_IFCHR) | 0666;
        return 0;
    }
    TRY(checked(GetFileInformationByHandle(handle, &facts)));
    if (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        status->st_mode = S_IFDIR | 0755;
    else
        status->st_mode = S_IFREG | (facts.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0644);
    status->st_dev = facts.dwVolumeSerialNumber;
    status->st_ino = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow;
    status->st_nlink = facts.nNumberOfLinks;
    status->st_size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    status->st_blocks = round_up(status->st_size, BLOCK) / BLOCK;
    status->st_atim = __from_file_time(facts.ftLastAccessTime);
    status->st_ctim = status->st_mtim = __from_file_time(facts.ftLastWriteTime);
    return 0;
}

long __windows_status(int folder, const char *name, int flags, struct stat *status) {
    WCHAR path[PATH_MAX];
    if (!*name && flags & AT_EMPTY_PATH && folder != AT_FDCWD)
        return describe(FILE_OF(folder)->handle, FILE_OF(folder)->kind, status);
    TRY(__windows_path(folder, !*name && flags & AT_EMPTY_PATH ? "." : name, path));
    bool is_link = flags & AT_SYMLINK_NOFOLLOW && __is_link(path);
    HANDLE handle = open_existing(path, FILE_READ_ATTRIBUTES, is_link ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
    TRY(checked_handle(handle));
    int result = describe(handle, __kind_of(handle), status);
    if (is_link)
        status->st_mode = S_IFLNK | 0777;
    CloseHandle(handle);
    return result;
}

/* Any file may be read and run. */
long __windows_faccessat(int folder, const char *path, int mode) {
    struct stat status;
    TRY(__windows_status(folder, path, 0, &status));
    return mode & W_OK && !(status.st_mode & S_IWUSR) ? -EACCES : 0;
}

long __windows_faccessat2(int folder, const char *path, int mode) { return __windows_faccessat(folder, path, mode); }

/* Gives where the link leads in the end, and not its own text. */
long __windows_readlinkat(int folder, const char *name, char *result, size_t room) {
    WCHAR path[PATH_MAX];
    char text[PATH_MAX];
    TRY(__windows_path(folder, name, path));
    HANDLE handle = (HANDLE)TRY(checked_handle(open_existing(path, FILE_READ_ATTRIBUTES, 0)));
    int found = __is_link(path) || strcmp(name, "/proc/self/exe") == 0 ? __path_of_handle(handle, path) : -EINVAL;
    CloseHandle(handle);
    TRY(found);
    size_t length = TRY(__posix_path(path, text, sizeof text)) - 1;
    memcpy(result, text, MIN(length, room));
    return MIN(length, room);
}

/* Of the permissions, only the owner's to write is kept. */
long __windows_fchmodat(int folder, const char *path, mode_t mode) {
    HANDLE handle = (HANDLE)TRY(__open_at(folder, path, 0, FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES));
    FILE_BASIC_INFO old;
    FILE_BASIC_INFO new = {0};
    int result = checked(GetFileInformationByHandleEx(handle, FileBasicInfo, &old, sizeof old));
    new.FileAttributes = old.FileAttributes & ~(FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_NORMAL);
    new.FileAttributes = (new.FileAttributes | (mode & S_IWUSR ? 0 : FILE_ATTRIBUTE_READONLY)) ?: FILE_ATTRIBUTE_NORMAL;
    if (result == 0 && !(old.FileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        result = checked(SetFileInformationByHandle(handle, FileBasicInfo, &new, sizeof new));
    CloseHandle(handle);
    return result;
}

long __windows_fchmod(int fd, mode_t mode) { return __windows_fchmodat(fd, NULL, mode); }

long __windows_umask(mode_t mask) {
    return ~__atomic_exchange_n(&__this_thread.process->allowed_modes, ~mask, __ATOMIC_RELAXED) & 0777;
}

long __windows_fchown(int fd, uid_t user, gid_t group) {
    FILE_OF(fd);
    return keep_identity(user, group);
}

long __windows_fchownat(int folder, const char *path, uid_t user, gid_t group) {
    return __windows_faccessat(folder, path, F_OK) ?: keep_identity(user, group);
}

/* Windows leaves a time of zero as it is. */
static int64_t wanted_time(const struct timespec *time) {
    int64_t now;
    GetSystemTimePreciseAsFileTime(&now);
    if (!time || time->tv_nsec == UTIME_NOW)
        return now;
    return time->tv_nsec == UTIME_OMIT ? 0 : __to_file_time(*time);
}

long __windows_utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
    HANDLE handle = (HANDLE)TRY(__open_at(folder, path, flags, FILE_WRITE_ATTRIBUTES));
    FILE_BASIC_INFO new = {.LastAccessTime = wanted_time(times),
                           .LastWriteTime = wanted_time(times ? times + 1 : NULL)};
    int result = checked(SetFileInformationByHandle(handle, FileBasicInfo, &new, sizeof new));
    CloseHandle(handle);
    return result;
}

long __windows_ftruncate(int fd, off_t size) {
    struct file *file = FILE_OF(fd);
    return file->kind == DISK && file->flags & O_ACCMODE ? set_size(file->handle, size) : -EINVAL;
}

long __windows_truncate(const char *path, off_t size) {
    HANDLE handle = (HANDLE)TRY(__open_at(AT_FDCWD, path, 0, GENERIC_WRITE));
    int result = set_size(handle, size);
    CloseHandle(handle);
    return result;
}

long __windows_fallocate(int fd, int mode, off_t offset, off_t size) {
    int64_t old_size;
    TRY(offset < 0 || size <= 0 ? -EINVAL : checked(GetFileSizeEx(FILE_OF(fd)->handle, &old_size)));
    return offset + size > old_size ? __windows_ftruncate(fd, offset + size) : 0;
}

long __windows_fadvise64(int fd) {
    FILE_OF(fd);
    return 0;
}

int (*__flush_mappings)(HANDLE handle);

/* Takes over the result of opening a file for writing. EINVAL is Linux's answer for what cannot be flushed. */
static int flush_and_close(long opened) {
    if (opened < 0)
        return -EINVAL;
    int result = checked(FlushFileBuffers((HANDLE)opened));
    CloseHandle((HANDLE)opened);
    return result;
}

/* Windows flushes only through a handle that may write. */
static int flush_file(HANDLE handle) {
    int result = checked(FlushFileBuffers(handle));
    if (result != -EACCES)
        return result;
    return flush_and_close(checked_handle(ReOpenFile(handle, GENERIC_WRITE, FILE_SHARE_ALL, 0)));
}

long __windows_fsync(int fd) {
    struct file *file = FILE_OF(fd);
    if (file->kind == FOLDER)
        return flush_and_close(__open_at(fd, ".", 0, FILE_APPEND_DATA));
    if (file->kind != DISK)
        return -EINVAL;
    if (__flush_mappings)
        TRY(__flush_mappings(file->handle));
    return flush_file(file->handle);
}

long __windows_fdatasync(int fd) { return __windows_fsync(fd); }

long __windows_file_system_status(int fd, struct statvfs *status) {
    enum { BLOCK = 4096 };
    WCHAR path[PATH_MAX];
    WCHAR volume[PATH_MAX];
    uint64_t available;
    uint64_t total;
    uint64_t free;
    TRY(__path_of_handle(FILE_OF(fd)->handle, path));
    TRY(checked(GetVolumePathNameW(path, volume, PATH_MAX) && GetDiskFreeSpaceExW(volume, &available, &total, &free)));
    *status = (struct statvfs){.f_bsize = BLOCK, .f_frsize = BLOCK, .f_blocks = total / BLOCK, .f_bfree = free / BLOCK,
                               .f_bavail = available / BLOCK, .f_namemax = NAME_MAX};
    return 0;
}
