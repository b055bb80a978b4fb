/* Starting a program: its file, its command line, its environment and its descriptors. */

#include "windows.h"
#include <paths.h>

enum { LONGEST_LINE = 32767 };

/* UTF-8 text that is being put together. What does not fit is only counted. */
struct text {
    char *bytes;
    size_t length;
    size_t room;
};

static void put(struct text *text, char letter, size_t count) {
    for (; count > 0; count--, text->length++)
        if (text->length < text->room)
            text->bytes[text->length] = letter;
}

static void put_string(struct text *text, const char *string) {
    while (*string)
        put(text, *string++, 1);
}

/* The reverse of what start.c does. */
static void put_argument(struct text *line, const char *argument) {
    bool is_quoted = !*argument || strpbrk(argument, " \t\n\v\"");
    put(line, '"', is_quoted);
    for (;; argument++) {
        size_t run = strspn(argument, "\\");
        argument += run;
        /* Backslashes are doubled before a quote, and one more escapes a quote that is part of the argument. */
        if (*argument == '"')
            run = 2 * run + 1;
        else if (!*argument && is_quoted)
            run = 2 * run;
        put(line, '\\', run);
        if (!*argument)
            break;
        put(line, *argument, 1);
    }
    put(line, '"', is_quoted);
}

static void put_variable(struct text *block, const char *variable) {
    bool is_path = strncmp(variable, "PATH=", strlen("PATH=")) == 0 && !strpbrk(variable, ";\\");
    for (const char *at = variable; *at; at++) {
        bool is_drive = is_path && strchr("=:", at[0]) && at[1] == '/' && is_letter(at[2]) && strchr("/:", at[3]);
        if (is_path && *at == ':')
            put(block, ';', 1);
        else
            put(block, is_path && *at == '/' ? '\\' : *at, 1);
        if (is_drive) {
            put(block, at[2], 1);
            put_string(block, at[3] == '/' ? ":" : ":\\");
            at += 2;
        }
    }
    put(block, 0, 1);
}

/* Without this variable, Winsock and other parts of Windows do not start. */
static void put_system_root(struct text *block, char *const envp[]) {
    enum { MAX_PATH = 260 };
    for (; envp && *envp; envp++)
        if (is_named(*envp, "SYSTEMROOT="))
            return;
    WCHAR wide[MAX_PATH] = {0};
    char root[3 * MAX_PATH];
    GetSystemWindowsDirectoryW(wide, MAX_PATH);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, root, sizeof root, NULL, NULL);
    put_string(block, "SystemRoot=");
    put_string(block, root);
    put(block, 0, 1);
}

/* Returns the command that `sh -c` is asked to run, if that is the program. */
static const char *shell_command(const char *path, char *const argv[]) {
    if (strcmp(path, _PATH_BSHELL) != 0 || !argv[0] || !argv[1] || strcmp(argv[1], "-c") != 0 || !argv[2])
        return NULL;
    return strcmp(argv[2], "--") == 0 ? argv[3] : argv[2];
}

/* The command line, and after it the environment. */
static void compose(struct text *text, const char *command, char *const argv[], char *const envp[]) {
    if (command) {
        put_string(text, "cmd.exe /d /s /c \"");
        put_string(text, command);
        put(text, '"', 1);
    }
    for (char *const *argument = argv; !command && *argument; argument++) {
        put(text, ' ', argument != argv);
        put_argument(text, *argument);
    }
    put(text, 0, 1);
    put_system_root(text, envp);
    while (envp && *envp)
        if (**envp++)
            put_variable(text, envp[-1]);
    put(text, 0, 2);
}

/* Windows would hand a batch file to cmd.exe, which reads arguments as commands. */
static int check_program(const WCHAR *path) {
    char magic[2] = "";
    DWORD count;
    HANDLE handle = CreateFileW(path, GENERIC_READ, FILE_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    TRY(checked(handle != INVALID_HANDLE_VALUE));
    ReadFile(handle, magic, sizeof magic, &count, NULL);
    CloseHandle(handle);
    const WCHAR *end = path + wide_length(path);
    char suffix[] = {to_lower(end[-3]), to_lower(end[-2]), to_lower(end[-1]), 0};
    bool is_batch = end[-4] == '.' && (strcmp(suffix, "bat") == 0 || strcmp(suffix, "cmd") == 0);
    return memcmp(magic, "MZ", sizeof magic) == 0 && !is_batch ? 0 : -ENOEXEC;
}

static int find_program(const char *name, bool is_shell, WCHAR *path) {
    static const WCHAR SUFFIXES[][5] = {u"", u".exe", u".com"};
    static const WCHAR SHELL[] = u"\\cmd.exe";
    if (is_shell)
        memcpy(path + GetSystemDirectoryW(path, PATH_MAX), SHELL, sizeof SHELL);
    else
        TRY(__windows_path(AT_FDCWD, name, path));
    size_t length = wide_length(path);
    int result = -ENOENT;
    for (size_t i = 0; i < LENGTH(SUFFIXES) && result == -ENOENT; i++) {
        memcpy(path + length, SUFFIXES[i], sizeof *SUFFIXES);
        result = check_program(path);
    }
    return result;
}

/* Null unless the descriptor is to stay open. A handle that may only append does so in any program. */
static HANDLE inheritable_copy(int fd) {
    struct descriptor descriptor = __this_thread.process->descriptors[fd];
    HANDLE copy = NULL;
    if (!descriptor.file || descriptor.closes_on_exec)
        return NULL;
    int direction = descriptor.file->flags & O_ACCMODE;
    bool appends = descriptor.file->kind == DISK && descriptor.file->flags & O_APPEND && direction != O_RDONLY;
    DWORD access = FILE_APPEND_DATA | FILE_READ_ATTRIBUTES | SYNCHRONIZE | (direction == O_RDWR ? FILE_READ_DATA : 0);
    DuplicateHandle(CURRENT_PROCESS, descriptor.file->handle, CURRENT_PROCESS, &copy, access, true,
                    appends ? 0 : DUPLICATE_SAME_ACCESS);
    return copy;
}

/* A child gets every inheritable handle, so those exist only under the lock. start.c reads the list. */
static int create(const WCHAR *program, WCHAR *line, WCHAR *environment, PROCESS_INFORMATION *started) {
    enum { STARTF_USESTDHANDLES = 0x100, CREATE_UNICODE_ENVIRONMENT = 0x400, IS_OPEN = 1 };
    HOLD(&__descriptors_lock);
    int count = MOST_DESCRIPTORS;
    while (count > 3 && !__file_of(count - 1))
        count--;
    HANDLE handles[count];
    unsigned char list[sizeof count + count + sizeof handles];
    for (int fd = 0; fd < count; fd++) {
        HANDLE copy = inheritable_copy(fd);
        list[sizeof count + fd] = copy ? IS_OPEN : 0;
        handles[fd] = copy ?: INVALID_HANDLE_VALUE;
    }
    memcpy(list, &count, sizeof count);
    memcpy(list + sizeof count + count, handles, sizeof handles);
    STARTUPINFOW start = {sizeof start, .dwFlags = STARTF_USESTDHANDLES, .cbReserved2 = sizeof list,
                          .lpReserved2 = list};
    memcpy(start.hStd, handles, sizeof start.hStd);
    const WCHAR *folder = *__this_thread.process->folder ? __this_thread.process->folder : NULL;
    int result = checked(CreateProcessW(program, line, NULL, NULL, true, CREATE_UNICODE_ENVIRONMENT, environment,
                                        folder, &start, started));
    for (int fd = 0; fd < count; fd++)
        if (handles[fd] != INVALID_HANDLE_VALUE)
            CloseHandle(handles[fd]);
    return result;
}

int __start_process(const char *path, char *const argv[], char *const envp[], PROCESS_INFORMATION *started) {
    WCHAR program[PATH_MAX + sizeof ".exe"];
    const char *command = shell_command(path, argv);
    struct text text = {0};
    TRY(find_program(path, command, program));
    compose(&text, command, argv, envp);
    size_t size = text.length;
    WCHAR *line = allocate(size * (sizeof *line + 1));
    if (!line)
        return -ENOMEM;
    text = (struct text){(char *)(line + size), 0, size};
    compose(&text, command, argv, envp);
    /* Text that is not UTF-8 cannot reach the child unchanged. */
    int result = checked(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.bytes, size, line, size));
    if (result == 0) {
        size_t line_units = wide_length(line) + 1;
        result = line_units > LONGEST_LINE ? -E2BIG : create(program, line, line + line_units, started);
    }
    VirtualFree(line, 0, MEM_RELEASE);
    return result;
}
