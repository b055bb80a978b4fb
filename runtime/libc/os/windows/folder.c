/* Making, removing and listing the names in folders. */

#include "windows.h"
#include <dirent.h>

long __windows_mkdirat(int folder, const char *name) {
    WCHAR path[PATH_MAX];
    TRY(__windows_new_path(folder, name, path));
    int result = checked(CreateDirectoryW(path, NULL));
    /* That is the answer for the root of a drive. */
    return result == -EACCES && GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES ? -EEXIST : result;
}

static int delete_on_close(HANDLE handle, DWORD attributes) {
    int result = checked(SetFileInformationByHandle(handle, FileDispositionInfo, &(bool){true}, sizeof(bool)));
    if (result != -EACCES || attributes & FILE_ATTRIBUTE_DIRECTORY)
        return result;
    /* This way works even while the file is mapped. */
    HANDLE doomed = ReOpenFile(handle, DELETE, FILE_SHARE_ALL, FILE_FLAG_DELETE_ON_CLOSE);
    return doomed == INVALID_HANDLE_VALUE ? result : checked(CloseHandle(doomed));
}

static void set_attributes(HANDLE handle, DWORD attributes) {
    FILE_BASIC_INFO facts = {.FileAttributes = attributes};
    SetFileInformationByHandle(handle, FileBasicInfo, &facts, sizeof facts);
}

/* Where the file system allows it, the name goes at once. Otherwise it stays until the file's last handle is closed. */
static int delete(HANDLE handle, DWORD attributes) {
    enum { DISPOSITION_DELETE = 1, POSIX_SEMANTICS = 2, IGNORE_READONLY_ATTRIBUTE = 0x10 };
    DWORD flags = DISPOSITION_DELETE | POSIX_SEMANTICS | IGNORE_READONLY_ATTRIBUTE;
    if (SetFileInformationByHandle(handle, FileDispositionInfoEx, &flags, sizeof flags))
        return 0;
    if (!(attributes & FILE_ATTRIBUTE_READONLY))
        return delete_on_close(handle, attributes);
    set_attributes(handle, FILE_ATTRIBUTE_NORMAL);
    int result = delete_on_close(handle, attributes);
    /* The file may stay, or have other names. */
    set_attributes(handle, attributes);
    return result;
}

int __remove_path(const WCHAR *path) {
    DWORD attributes = GetFileAttributesW(path);
    DWORD access = DELETE | (attributes & FILE_ATTRIBUTE_READONLY ? FILE_WRITE_ATTRIBUTES : 0);
    DWORD flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    HANDLE handle = CreateFileW(path, access, FILE_SHARE_ALL, NULL, OPEN_EXISTING, flags, NULL);
    TRY(checked(handle != INVALID_HANDLE_VALUE));
    int result = delete(handle, attributes);
    CloseHandle(handle);
    return result;
}

long __windows_unlinkat(int folder, const char *name, int flags) {
    WCHAR path[PATH_MAX];
    TRY(__windows_path(folder, name, path));
    DWORD attributes = GetFileAttributesW(path);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return __last_error();
    bool is_folder = attributes & FILE_ATTRIBUTE_DIRECTORY && !__is_link(path);
    if (is_folder != (flags == AT_REMOVEDIR))
        return is_folder ? -EISDIR : -ENOTDIR;
    return __ends_in_dots(name) ? -EINVAL : __remove_path(path);
}

long __windows_linkat(int old_folder, const char *old_name, int new_folder, const char *new_name) {
    WCHAR old[PATH_MAX];
    WCHAR new[PATH_MAX];
    TRY(__windows_path(old_folder, old_name, old));
    TRY(__windows_new_path(new_folder, new_name, new));
    return checked(CreateHardLinkW(new, old, NULL));
}

static int convert_name(const WCHAR *name, size_t size, struct dirent *entry) {
    return WideCharToMultiByte(CP_UTF8, 0, name, size / sizeof *name, entry->d_name, NAME_MAX, NULL, NULL);
}

/* Returns its size. A name that is too long for a dirent gives way to the file's short name, or else the size is 0. */
static size_t convert_entry(const FILE_ID_BOTH_DIR_INFO *found, struct dirent *entry) {
    int length = convert_name(found->FileName, found->FileNameLength, entry);
    if (length == 0)
        length = convert_name(found->ShortName, found->ShortNameLength, entry);
    entry->d_name[length] = 0;
    entry->d_ino = found->FileId;
    entry->d_off = 0;
    if (found->FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        entry->d_type = DT_UNKNOWN;
    else
        entry->d_type = found->FileAttributes & FILE_ATTRIBUTE_DIRECTORY ? DT_DIR : DT_REG;
    entry->d_reclen = round_up(offsetof(struct dirent, d_name) + length + 1, _Alignof(struct dirent));
    return length > 0 ? entry->d_reclen : 0;
}

/* A listing that has left a name out must not look complete. */
static int end_listing(struct file *folder) {
    bool is_incomplete = folder->has_lost_entry;
    folder->has_lost_entry = false;
    return is_incomplete ? -EOVERFLOW : 0;
}

long __windows_getdents64(int fd, char *entries, size_t room) {
    struct file *file = FILE_OF(fd);
    _Alignas(FILE_ID_BOTH_DIR_INFO) char found[4096];
    size_t size = 0;
    if (file->kind != FOLDER)
        return -ENOTDIR;
    while (size == 0) {
        /* No entry grows to twice its size. */
        int class = file->is_being_listed ? FileIdBothDirectoryInfo : FileIdBothDirectoryRestartInfo;
        if (!GetFileInformationByHandleEx(file->handle, class, found, MIN(sizeof found, room / 2)))
            return GetLastError() == ERROR_NO_MORE_FILES ? end_listing(file) : __last_error();
        file->is_being_listed = true;
        for (size_t offset = 0, step = 1; step != 0; offset += step) {
            const FILE_ID_BOTH_DIR_INFO *entry = (const void *)(found + offset);
            size_t added = convert_entry(entry, (struct dirent *)(entries + size));
            file->has_lost_entry |= added == 0;
            size += added;
            step = entry->NextEntryOffset;
        }
    }
    return size;
}
