/* Paths. A program sees `C:\a` as `/C/a`, and may use either form. */

#include "windows.h"

static bool is_slash(unsigned c) { return c == '/' || c == '\\'; }

void __to_posix_paths(char *text, char separator) {
    for (bool starts = true; *text; text++) {
        if (starts && is_letter(text[0]) && text[1] == ':' && is_slash(text[2])) {
            text[1] = text[0];
            text[0] = '/';
        }
        starts = *text == separator;
        if (starts)
            *text = ':';
        else if (is_slash(*text))
            *text = '/';
    }
}

long __windows_use_slashes(char *path) {
    __to_posix_paths(path, 0);
    return 0;
}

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
    if (length == 0)
        return __last_error();
    return length >= PATH_MAX ? -ENAMETOOLONG : (int)length;
}

/* Without the prefix that turns off the parsing of paths. Returns the length. */
int __path_of_handle(HANDLE handle, WCHAR *result) {
    size_t length = TRY(checked_length(GetFinalPathNameByHandleW(handle, result, PATH_MAX, 0)));
    size_t skipped = 0;
    if (result[5] == ':')
        skipped = strlen("\\\\?\\");
    else if (memcmp(result + 4, u"UNC\\", 8) == 0)
        skipped = strlen("\\\\?\\UN");
    memmove(result, result + skipped, (length - skipped + 1) * sizeof *result);
    *result = result[1] == ':' ? *result : '\\';
    return length - skipped;
}

static bool take_folder(const char **path, const char *folder) {
    size_t length = strlen(folder);
    bool matches = strncmp(*path, folder, length) == 0 && (!(*path)[length] || (*path)[length] == '/');
    if (matches)
        *path += length;
    return matches;
}

static int append(WCHAR *result, int length, const char *text) {
    if (strlen(text) >= PATH_MAX - length)
        return -ENAMETOOLONG;
    int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, result + length, PATH_MAX - length);
    return size > 0 ? length + size - 1 : __last_error();
}

static bool has_drive(const char *path) { return is_letter(path[0]) && path[1] == ':' && is_slash(path[2]); }

static bool is_dots(const char *name, size_t length) {
    return (length == 1 || length == 2) && name[0] == '.' && name[length - 1] == '.';
}

bool __ends_in_dots(const char *path) {
    const char *end = path + strlen(path);
    while (end > path && is_slash(end[-1]))
        end--;
    const char *name = end;
    while (name > path && !is_slash(name[-1]))
        name--;
    return is_dots(name, end - name);
}

/* Returns what follows `prefix`, which is in lower case, or null. */
static const char *after_prefix(const char *name, const char *prefix) {
    for (; *prefix; name++, prefix++)
        if (to_lower(*name) != *prefix)
            return NULL;
    return name;
}

/* These names stand for devices in every folder, even before a suffix ("Naming Files, Paths, and Namespaces"). */
static bool is_device(const char *name) {
    static const char DEVICES[][8] = {"conin$", "conout$", "con", "prn", "aux", "nul"};
    const char *rest = after_prefix(name, "com") ?: after_prefix(name, "lpt");
    if (rest) {
        /* Superscripts one, two and three count as digits. */
        bool is_superscript = rest[0] == '\xc2' && (rest[1] == '\xb9' || rest[1] == '\xb2' || rest[1] == '\xb3');
        if (!is_superscript && (*rest < '1' || *rest > '9'))
            return false;
        rest += is_superscript ? 2 : 1;
    }
    for (size_t i = 0; !rest && i < LENGTH(DEVICES); i++)
        rest = after_prefix(name, DEVICES[i]);
    if (!rest)
        return false;
    rest += strspn(rest, " ");
    return !*rest || *rest == '.' || is_slash(*rest);
}

/* Windows drops a final dot or space, and takes what follows a colon for a hidden part of another file. */
static bool is_plain_name(const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || strchr(":*?\"<>|", name[i]))
            return false;
    return name[length - 1] != '.' && name[length - 1] != ' ' && !is_device(name);
}

/* Whether Windows takes a path as a program for Linux means it. Such a program may join a folder of its own to a name
 * from outside, in which it has found neither a leading slash nor `..` between slashes. That must stay in the folder. */
static bool is_faithful(int folder, const char *path) {
    bool is_joined = folder != AT_FDCWD && *path != '/';
    if (is_joined && (*path == '\\' || has_drive(path)))
        return false;
    /* `\\.\` and `\\?\` ask for Windows' own names. */
    if (path[0] == '\\' && path[1] == '\\' && (path[2] == '.' || path[2] == '?') && path[3] == '\\')
        return true;
    for (const char *name = has_drive(path) ? path + strlen("C:") : path;; name++) {
        size_t length = strcspn(name, "/\\");
        bool touches_backslash = name[length] == '\\' || (name > path && name[-1] == '\\');
        if (is_dots(name, length)) {
            if (length == 2 && is_joined && touches_backslash)
                return false;
        } else if (length > 0 && !is_plain_name(name, length)) {
            return false;
        }
        name += length;
        if (!*name)
            return true;
        is_joined |= *name == '/';
    }
}

/* Writes what stands for the start of a path, and leaves the rest in `path`. Returns the length. */
static int translate_start(int folder, const char **path, WCHAR *result) {
    const char *start = *path;
    const WCHAR *own_folder = __this_thread.process->folder;
    if (start[0] == '/' && is_letter(start[1]) && (!start[2] || start[2] == '/')) {
        *path += 2;
        return append(result, 0, (char[]){start[1], ':', '\\', 0});
    }
    if (take_folder(path, "/dev/null"))
        return **path ? -ENOTDIR : append(result, 0, "NUL");
    if (take_folder(path, "/tmp"))
        return checked_length(GetTempPathW(PATH_MAX, result));
    if (take_folder(path, "/etc"))
        return append(result, TRY(checked_length(GetSystemDirectoryW(result, PATH_MAX))), "\\drivers\\etc");
    if (take_folder(path, "/proc/self/exe"))
        return checked_length(GetModuleFileNameW(NULL, result, PATH_MAX));
    if (is_slash(start[0]) || has_drive(start) || (folder == AT_FDCWD && !*own_folder))
        return 0;
    if (folder == AT_FDCWD)
        return append(memcpy(result, own_folder, PATH_MAX * sizeof *result), wide_length(own_folder), "\\");
    struct file *file = FILE_OF(folder);
    return file->kind == FOLDER ? append(result, TRY(__path_of_handle(file->handle, result)), "\\") : -ENOTDIR;
}

static int translate(int folder, const char *path, WCHAR *result) {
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

int __windows_path(int folder, const char *path, WCHAR *result) {
    if (!is_faithful(folder, path))
        return -ENOENT;
    TRY(translate(folder, path, result));
    /* Windows resolves dots by the text alone, which makes `file/.` a name for the file. */
    if (!__ends_in_dots(path))
        return 0;
    DWORD attributes = GetFileAttributesW(result);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return __last_error();
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? 0 : -ENOTDIR;
}

int __windows_new_path(int folder, const char *path, WCHAR *result) {
    return is_faithful(folder, path) ? __windows_path(folder, path, result) : -EINVAL;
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
