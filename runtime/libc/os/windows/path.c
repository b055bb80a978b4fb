/* Paths. A program sees `C:\a` as `/C/a`, and may use either form. */

#include "windows.h"

static bool is_slash(unsigned c) { return c == '/' || c == '\\'; }

void __to_posix_paths(char *text, char separator) {
    for (bool starts = true; *text; text++) {
        if (starts && is_letter(text[0]) && text[1] == ':' && is_slash(text[2]))
            text[1] = text[0], text[0] = '/';
        starts = *text == separator;
        *text = starts ? ':' : is_slash(*text) ? '/' : *text;
    }
}

long __windows_use_slashes(char *path) { return __to_posix_paths(path, 0), 0; }

int __posix_path(const WCHAR *path, char *result, size_t room) {
    int size = WideCharToMultiByte(CP_UTF8, 0, path, -1, result, MIN(room, INT_MAX), NULL, NULL);
    if (size == 0 || room == 0)
        return -ERANGE;
    __to_posix_paths(result, 0);
    if (size > 2 && result[size - 2] == '/')
        result[--size - 1] = 0;
    return size;
}

static int checked_length(DWORD length) {
    return length == 0 ? __last_error() : length >= PATH_MAX ? -ENAMETOOLONG : (int)length;
}

/* Without the prefix that turns off the parsing of paths. Returns the length. */
int __path_of_handle(HANDLE handle, WCHAR *result) {
    size_t length = TRY(checked_length(GetFinalPathNameByHandleW(handle, result, PATH_MAX, 0)));
    size_t skipped = result[5] == ':'                       ? strlen("\\\\?\\")
                     : memcmp(result + 4, u"UNC\\", 8) == 0 ? strlen("\\\\?\\UN")
                                                            : 0;
    memmove(result, result + skipped, (length - skipped + 1) * sizeof *result);
    *result = result[1] == ':' ? *result : '\\';
    return length - skipped;
}

static bool take_folder(const char **path, const char *folder) {
    size_t length = strlen(folder);
    bool matches = strncmp(*path, folder, length) == 0 && (!(*path)[length] || (*path)[length] == '/');
    *path += matches ? length : 0;
    return matches;
}

static int append(WCHAR *result, int length, const char *text) {
    if (strlen(text) >= PATH_MAX - length)
        return -ENAMETOOLONG;
    int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, result + length, PATH_MAX - length);
    return size > 0 ? length + size - 1 : __last_error();
}

/* Writes what stands for the start of a path, and leaves the rest in `path`. Returns the length. */
static int translate_start(int folder, const char **path, WCHAR *result) {
    /* A program that takes `C:\a` for a relative path puts its working folder in front. */
    for (const char *at = *path; *at; at++)
        if (at[0] == '/' && is_letter(at[1]) && at[2] == ':' && is_slash(at[3]))
            *path = at + 1;
    const char *start = *path;
    const WCHAR *own_folder = __this_thread.process->folder;
    if (start[0] == '/' && is_letter(start[1]) && (!start[2] || start[2] == '/'))
        return *path += 2, append(result, 0, (char[]){start[1], ':', '\\', 0});
    if (take_folder(path, "/dev/null"))
        return append(result, 0, "NUL");
    if (take_folder(path, "/tmp"))
        return checked_length(GetTempPathW(PATH_MAX, result));
    if (take_folder(path, "/etc"))
        return append(result, TRY(checked_length(GetSystemDirectoryW(result, PATH_MAX))), "\\drivers\\etc");
    if (take_folder(path, "/proc/self/exe"))
        return checked_length(GetModuleFileNameW(NULL, result, PATH_MAX));
    if (is_slash(start[0]) || (is_letter(start[0]) && start[1] == ':') || (folder == AT_FDCWD && !*own_folder))
        return 0;
    if (folder == AT_FDCWD)
        return append(memcpy(result, own_folder, PATH_MAX * sizeof *result), wide_length(own_folder), "\\");
    struct file *file = FILE_OF(folder);
    return file->kind == FOLDER ? append(result, TRY(__path_of_handle(file->handle, result)), "\\") : -ENOTDIR;
}

int __windows_path(int folder, const char *path, WCHAR *result) {
    /* MAX_PATH, less the room that Windows keeps for a name in each folder. */
    enum { LONGEST_PLAIN = 247, PREFIX_ROOM = 8 };
    WCHAR given[PATH_MAX];
    if (!*path)
        return -ENOENT;
    int start = TRY(translate_start(folder, &path, given));
    TRY(append(given, start, path));
    int length = TRY(checked_length(GetFullPathNameW(given, PATH_MAX, result, NULL)));
    if (length <= LONGEST_PLAIN || result[2] == '?')
        return 0;
    if (length >= PATH_MAX - PREFIX_ROOM)
        return -ENAMETOOLONG;
    bool is_remote = *result == '\\';
    const WCHAR *prefix = is_remote ? u"\\\\?\\UNC" : u"\\\\?\\";
    memmove(result + wide_length(prefix), result + is_remote, (length + 1) * sizeof *result);
    memcpy(result, prefix, wide_length(prefix) * sizeof *result);
    return 0;
}

long __windows_getcwd(char *result, size_t room) {
    WCHAR path[PATH_MAX];
    const WCHAR *own_folder = __this_thread.process->folder;
    TRY(checked_length(GetCurrentDirectoryW(PATH_MAX, path)));
    return __posix_path(*own_folder ? own_folder : path, result, room);
}

static long enter(int folder, const char *name) {
    WCHAR path[PATH_MAX];
    TRY(__windows_path(folder, name, path));
    DWORD attributes = GetFileAttributesW(path);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return __last_error();
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return -ENOTDIR;
    if (!__this_thread.process->end)
        return checked(SetCurrentDirectoryW(path));
    memcpy(__this_thread.process->folder, path, sizeof path);
    return 0;
}

long __windows_chdir(const char *path) { return enter(AT_FDCWD, path); }
long __windows_fchdir(int fd) { return enter(fd, "."); }
