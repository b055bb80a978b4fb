/* From the entry point that Windows calls to a first thread with descriptors, arguments and an environment. */

#include "windows.h"

enum { STD_INPUT_HANDLE = -10, SEM_FAILCRITICALERRORS = 1, SEM_NOGPFAULTERRORBOX = 2 };

static void inherit(int fd, HANDLE handle) {
    if (!handle || handle == INVALID_HANDLE_VALUE || !SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0))
        return;
    /* A parent may have passed one handle several times. */
    for (int other = 0; other < fd; other++)
        if (__file_of(other) && __file_of(other)->handle == handle)
            DuplicateHandle(CURRENT_PROCESS, handle, CURRENT_PROCESS, &handle, 0, false, DUPLICATE_SAME_ACCESS);
    __add_file(handle, __kind_of(handle), O_RDWR, fd);
}

/* As in Microsoft's C library, those above 2 come as a count, a byte of flags for each, and the handles. */
static void inherit_descriptors(void) {
    typedef HANDLE __attribute__((aligned(1))) LooseHandle;
    STARTUPINFOW start;
    GetStartupInfoW(&start);
    size_t count = start.cbReserved2 >= sizeof(int) ? *(unsigned *)start.lpReserved2 : 0;
    if (sizeof(int) + count * (1 + sizeof(HANDLE)) > start.cbReserved2)
        count = 0;
    const LooseHandle *others = (const LooseHandle *)(start.lpReserved2 + sizeof(int) + count);
    for (int fd = 0; fd < 3 || fd < count; fd++)
        inherit(fd, fd < 3 ? GetStdHandle(STD_INPUT_HANDLE - fd) : others[fd]);
}

/* Splits a command line in place, by the rules of Microsoft's C library. Returns the end of the list. */
static char **split_arguments(char *from, char **list) {
    for (char **first = list;; list++) {
        while (*from == ' ' || *from == '\t')
            from++;
        if (!*from)
            return list;
        *list = from;
        char *to = from;
        for (bool is_quoted = false; *from && (is_quoted || (*from != ' ' && *from != '\t')); from++) {
            /* Before a quote, a backslash escapes the next character, except in the program's name. */
            size_t run = 0;
            while (list != first && from[run] == '\\')
                run++;
            if (run > 0 && from[run] == '"')
                *to++ = *++from;
            else if (*from != '"')
                *to++ = *from;
            else if (is_quoted && from[1] == '"')
                *to++ = *++from;
            else
                is_quoted = !is_quoted;
        }
        from += *from != 0;
        *to = 0;
    }
}

/* PATH gets the form that it has on Linux, and USERPROFILE stands in for a missing HOME. */
static void split_environment(char *text, char **list, char *spare) {
    char *home = NULL;
    char *profile = NULL;
    for (; *text; text += strlen(text) + 1) {
        if (is_named(text, "PATH="))
            __to_posix_paths((char *)memcpy(text, "PATH", 4) + sizeof "PATH", ';');
        if (is_named(text, "HOME="))
            home = text;
        if (is_named(text, "USERPROFILE="))
            profile = text + sizeof "USERPROFILE";
        /* These hold each drive's working folder. */
        if (*text != '=')
            *list++ = text;
    }
    if (!home && profile) {
        *list = memcpy(spare, "HOME=", sizeof "HOME");
        __to_posix_paths(memcpy(spare + sizeof "HOME", profile, strlen(profile)), 0);
    }
}

/* The console's Ctrl-C and Ctrl-Break end the process by themselves until it calls sigaction. */
static NOINLINE _Noreturn void start_program(void) {
    struct windows_thread *self = &__this_thread;
    __windows_threads = self;
    self->process = &__first_process;
    self->id = GetCurrentThreadId();
    DuplicateHandle(CURRENT_PROCESS, CURRENT_THREAD, CURRENT_PROCESS, &self->handle, 0, false, DUPLICATE_SAME_ACCESS);
    __first_process.allowed_modes = 0755;
    inherit_descriptors();

    const WCHAR *line = GetCommandLineW();
    const WCHAR *variables = GetEnvironmentStringsW();
    size_t line_size = wide_length(line) + 1;
    size_t size = 0;
    while (variables[size])
        size += wide_length(variables + size) + 1;
    /* Each character takes at most three bytes, and each string at least two characters. */
    size_t room = 3 * (line_size + size) + sizeof "HOME=";
    size_t words = line_size + size + 3;
    char **argv = allocate(words * sizeof *argv + 2 * room);
    char *text = (char *)(argv + words);
    if (!argv)
        TerminateProcess(CURRENT_PROCESS, 127);
    char *environment = text + WideCharToMultiByte(CP_UTF8, 0, line, line_size, text, room, NULL, NULL);
    WideCharToMultiByte(CP_UTF8, 0, variables, size, environment, room, NULL, NULL);
    char **end = split_arguments(text, argv);
    if (*argv)
        __to_posix_paths(*argv, 0);
    split_environment(environment, end + 1, text + room);
    __start_program(end - argv, argv);
}

_Noreturn void __windows_begin(void) {
    static unsigned long no_auxiliary[2];
    __is_windows = true;
    __program.auxiliary = no_auxiliary;
    __program.page_size = 4096;
    /* Windows sets the x87 to round as for double. */
    __asm__ __volatile__("fninit");
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SystemFunction036((char *)&__stack_chk_guard + 1, sizeof __stack_chk_guard - 1);
    /* Slots are given out in order. Those below stay taken, which leaves over a thousand others. */
    DWORD index;
    while ((index = TlsAlloc()) < THREAD_POINTER_INDEX) {}
    __find_tls();
    char *room = allocate(__os_tls_room());
    if (index != THREAD_POINTER_INDEX || !room)
        TerminateProcess(CURRENT_PROCESS, 127);
    TlsSetValue(index, __os_make_tls(room));
    start_program();
}

long __windows_set_tid_address(int *id) {
    __this_thread.id_to_clear = id;
    return __this_thread.id;
}

void __windows_exit_group(int status) {
    if (__this_thread.process->end)
        __this_thread.process->end(status & 0xff);
    /* Windows would reset the connections, and drop what has not been sent. */
    if (__socket_calls)
        __close_descriptors();
    /* ExitProcess runs more code after it has killed the other threads, and may wait for a lock that one held. */
    TerminateProcess(CURRENT_PROCESS, status & 0xff);
}
