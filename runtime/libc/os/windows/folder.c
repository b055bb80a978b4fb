/* Making, removing, renaming and listing the names in folders. */

#include "windows.h"
#include <dirent.h>

long __windows_mkdirat(int folder, const char *name) {
    WCHAR path[PATH_MAX];
    TRY(__windows_path(folder, name, path));
    int result = checked(CreateDirectoryW(path, NULL));
    /* That is the answer for the root of a drive. */
    return result == -EACCES && GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES ? -EEXIST : result;
}

/* Where the file system allows it, the name goes at once. Otherwise it stays until the file's last handle is closed. */
static int delete(HANDLE handle, DWORD attributes) {
    enum { DISPOSITION_DELETE = 1, POSIX_SEMANTICS = 2, IGNORE_READONLY_ATTRIBUTE = 0x10 };
    DWORD flags = DISPOSITION_DELETE | POSIX_SEMANTICS | IGNORE_READONLY_ATTRIBUTE;
    if (SetFileInformationByHandle(handle, FileDispositionInfoEx, &flags, sizeof flags))
        return 0;
    FILE_BASIC_INFO writable = {.FileAttributes = FILE_ATTRIBUTE_NORMAL};
    if (attributes & FILE_ATTRIBUTE_READONLY)
        SetFileInformationByHandle(handle, FileBasicInfo, &writable, sizeof writable);
    int result = checked(SetFileInformationByHandle(handle, FileDispositionInfo, &(bool){true}, sizeof(bool)));
    if (result != -EACCES || attributes & FILE_ATTRIBUTE_DIRECTORY)
        return result;
    /* This way works even while the file is mapped. */
    HANDLE doomed = ReOpenFile(handle, DELETE, FILE_SHARE_ALL, FILE_FLAG_DELETE_ON_CLOSE);
    return doomed == INVALID_HANDLE_VALUE ? result : checked(CloseHandle(doomed));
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
    DWORD access = DELETE | (attributes & FILE_ATTRIBUTE_READONLY ? FILE_WRITE_ATTRIBUTES : 0);
    HANDLE handle = (HANDLE)TRY(__open_at(folder, name, AT_SYMLINK_NOFOLLOW, access));
    int result = delete(handle, attributes);
    CloseHandle(handle);
    return result;
}

long __windows_renameat2(int old_folder, const char *old_name, int new_folder, const char *new_name) {
    enum { MOVEFILE_REPLACE_EXISTING = 1 };
    WCHAR old[PATH_MAX], new[PATH_MAX];
    TRY(__windows_path(old_folder, old_name, old));
    TRY(__windows_path(new_folder, new_name, new));
    int result = checked(MoveFileExW(old, new, MOVEFILE_REPLACE_EXISTING));
    DWORD replaced = GetFileAttributesW(new);
    if (result != -EACCES || replaced == INVALID_FILE_ATTRIBUTES
        || !(replaced & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)))
        return result;
    /* Windows replaces neither a folder nor a read-only file. */
    TRY(__windows_unlinkat(new_folder, new_name,
                           GetFileAttributesW(old) & FILE_ATTRIBUTE_DIRECTORY ? AT_REMOVEDIR : 0));
    return checked(MoveFileExW(old, new, 0));
}

long __windows_linkat(int old_folder, const char *old_name, int new_folder, const char *new_name) {
    WCHAR old[PATH_MAX], new[PATH_MAX];
    TRY(__windows_path(old_folder, old_name, old));
    TRY(__windows_path(new_folder, new_name, new));
    return checked(CreateHardLinkW(new, old, NULL));
}

/* Returns its size, which is 0 if the name is too long for a dirent. */
static size_t convert_entry(const FILE_ID_BOTH_DIR_INFO *found, struct dirent *entry) {
    int units = found->FileNameLength / sizeof(WCHAR);
    int length = WideCharToMultiByte(CP_UTF8, 0, found->FileName, units, entry->d_name, NAME_MAX, NULL, NULL);
    entry->d_name[length] = 0;
    entry->d_ino = found->FileId;
    entry->d_off = 0;
    entry->d_type = found->FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT ? DT_UNKNOWN
                    : found->FileAttributes & FILE_ATTRIBUTE_DIRECTORY   ? DT_DIR
                                                                         : DT_REG;
    entry->d_reclen = round_up(offsetof(struct dirent, d_name) + length + 1, _Alignof(struct dirent));
    return length > 0 ? entry->d_reclen : 0;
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
            return GetLastError() == ERROR_NO_MORE_FILES ? 0 : __last_error();
        file->is_being_listed = true;
        for (size_t offset = 0, step = 1; step != 0; offset += step) {
            const FILE_ID_BOTH_DIR_INFO *entry = (const void *)(found + offset);
            size += convert_entry(entry, (struct dirent *)(entries + size));
            step = entry->NextEntryOffset;
        }
    }
    return size;
}
