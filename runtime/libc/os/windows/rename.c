/* Renaming. Windows replaces what POSIX protects and protects what POSIX replaces, so the rules are applied here.
 * A rename that fails leaves both names as they were. */

#include "windows.h"

enum { MOVEFILE_REPLACE_EXISTING = 1 };

static bool is_folder(const WCHAR *path, DWORD attributes) {
    return attributes & FILE_ATTRIBUTE_DIRECTORY && !__is_link(path);
}

/* Returns whether there were any. The root of a drive keeps its backslash. */
static bool trim_backslashes(WCHAR *path) {
    size_t length = wide_length(path);
    size_t original = length;
    while (length > 1 && path[length - 1] == '\\' && path[length - 2] != ':')
        path[--length] = 0;
    return length < original;
}

/* Whether `path` starts with all of `start` in any case, and goes on with `next`. */
static bool continues(const WCHAR *path, const WCHAR *start, WCHAR next) {
    enum { CSTR_EQUAL = 2 };
    size_t length = wide_length(start);
    return wide_length(path) >= length && path[length] == next
           && CompareStringOrdinal(path, length, start, length, true) == CSTR_EQUAL;
}

static bool are_hard_links(const WCHAR *first, const WCHAR *second) {
    BY_HANDLE_FILE_INFORMATION a = __look_at(first, FILE_FLAG_OPEN_REPARSE_POINT);
    BY_HANDLE_FILE_INFORMATION b = __look_at(second, FILE_FLAG_OPEN_REPARSE_POINT);
    return a.nNumberOfLinks > 1 && is_same_file(&a, &b);
}

/* Whether a listing has a name other than `.` and `..`. */
static bool has_names(const FILE_ID_BOTH_DIR_INFO *entry) {
    for (;; entry = (const void *)((const char *)entry + entry->NextEntryOffset)) {
        size_t length = entry->FileNameLength / sizeof(WCHAR);
        if (length > 2 || entry->FileName[0] != '.' || entry->FileName[length - 1] != '.')
            return true;
        if (entry->NextEntryOffset == 0)
            return false;
    }
}

static int check_empty(const WCHAR *folder) {
    _Alignas(FILE_ID_BOTH_DIR_INFO) char found[4096];
    HANDLE handle =
        CreateFileW(folder, GENERIC_READ, FILE_SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    TRY(checked(handle != INVALID_HANDLE_VALUE));
    bool is_empty = true;
    while (is_empty && GetFileInformationByHandleEx(handle, FileIdBothDirectoryInfo, found, sizeof found))
        is_empty = !has_names((const void *)found);
    CloseHandle(handle);
    return is_empty ? 0 : -ENOTEMPTY;
}

/* A name in the folder of `path` that no other thread uses. It is short enough to fit wherever that folder does. */
static void name_beside(const WCHAR *path, WCHAR *result) {
    size_t length = wide_length(path);
    while (length > 0 && path[length - 1] != '\\')
        length--;
    memcpy(result, path, length * sizeof *path);
    DWORD id = GetCurrentThreadId();
    for (int shift = 28; shift >= 0; shift -= 4)
        result[length++] = "0123456789abcdef"[id >> shift & 0xf];
    memcpy(result + length, u".tmp", sizeof u".tmp");
}

/* Windows replaces neither a folder nor a read-only file. So that steps aside, and is removed only once all is well. */
static int replace_in_steps(const WCHAR *old, const WCHAR *new) {
    WCHAR aside[PATH_MAX + sizeof "01234567.tmp"];
    name_beside(new, aside);
    TRY(checked(MoveFileExW(new, aside, 0)));
    int result = checked(MoveFileExW(old, new, 0));
    if (result == 0) {
        result = __remove_path(aside);
        if (result < 0)
            MoveFileExW(new, old, 0);
    }
    if (result < 0)
        MoveFileExW(aside, new, 0);
    return result;
}

long __windows_renameat2(int old_folder, const char *old_name, int new_folder, const char *new_name) {
    WCHAR old[PATH_MAX];
    WCHAR new[PATH_MAX];
    TRY(__windows_path(old_folder, old_name, old));
    TRY(__windows_new_path(new_folder, new_name, new));
    if (__ends_in_dots(old_name) || __ends_in_dots(new_name))
        return -EBUSY;
    bool must_be_folder = trim_backslashes(old);
    must_be_folder |= trim_backslashes(new);

    DWORD moved = GetFileAttributesW(old);
    TRY(checked(moved != INVALID_FILE_ATTRIBUTES));
    bool moves_folder = is_folder(old, moved);
    if (must_be_folder && !moves_folder)
        return -ENOTDIR;
    if (moves_folder && continues(new, old, '\\'))
        return -EINVAL;

    DWORD replaced = GetFileAttributesW(new);
    bool changes_only_case = continues(new, old, 0);
    if (replaced == INVALID_FILE_ATTRIBUTES || changes_only_case)
        return checked(MoveFileExW(old, new, moves_folder || changes_only_case ? 0 : MOVEFILE_REPLACE_EXISTING));
    if (is_folder(new, replaced) != moves_folder)
        return moves_folder ? -ENOTDIR : -EISDIR;
    if (are_hard_links(old, new))
        return 0;
    if (moves_folder)
        TRY(check_empty(new));
    if (replaced & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY))
        return replace_in_steps(old, new);
    return checked(MoveFileExW(old, new, MOVEFILE_REPLACE_EXISTING));
}
