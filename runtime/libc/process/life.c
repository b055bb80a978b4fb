/* The start and end of a program. */

#include "thread/thread.h"

char **environ;
char *program_invocation_name;
char *program_invocation_short_name;

typedef void (*Constructor)(int, char **, char **), (*Handler)(void);
extern const Constructor __preinit_array_start[] __attribute__((weak)), __preinit_array_end[] __attribute__((weak));
extern const Constructor __init_array_start[], __init_array_end[];
extern const Handler __fini_array_start[];
extern const Handler __fini_array_end[];

int main(int argc, char **argv, char **envp);

void __run_program(int argc, char **argv, char **envp) {
    environ = envp;
    program_invocation_name = program_invocation_short_name = argc > 0 ? argv[0] : "";
    for (char *at = program_invocation_name; *at; at++)
        if (*at == '/')
            program_invocation_short_name = at + 1;

    for (const Constructor *constructor = __preinit_array_start; constructor < __preinit_array_end; constructor++)
        (*constructor)(argc, argv, envp);
    for (const Constructor *constructor = __init_array_start; constructor < __init_array_end; constructor++)
        (*constructor)(argc, argv, envp);
    exit(main(argc, argv, environ));
}

/* C promises room for 32 handlers, so the first batch needs no heap. */
struct handlers {
    int count;
    Handler each[32];
    struct handlers *older;
};

static struct handlers at_exit;
static struct handlers at_quick;
static int handlers_lock;

static int add_handler(struct handlers *newest, Handler handler) {
    lock(&handlers_lock);
    struct handlers *full = newest->count == LENGTH(newest->each) ? __os_allocate(sizeof *full) : NULL;
    if (full) {
        *full = *newest;
        *newest = (struct handlers){.older = full};
    }
    bool has_room = newest->count < (int)LENGTH(newest->each);
    if (has_room)
        newest->each[newest->count++] = handler;
    unlock(&handlers_lock);
    return has_room ? 0 : -1;
}

/* A handler may add others, which then run next. */
static void run_handlers(struct handlers *newest) {
    for (;;) {
        lock(&handlers_lock);
        if (newest->count == 0 && newest->older)
            *newest = *newest->older;
        Handler handler = newest->count > 0 ? newest->each[--newest->count] : NULL;
        unlock(&handlers_lock);
        if (!handler)
            return;
        handler();
    }
}

/* Reached through pointers, so that a program without handlers or streams does not link their code. */
static void (*run_exit_handlers)(struct handlers *);
void (*__finish_streams)(void);

int atexit(Handler handler) {
    run_exit_handlers = run_handlers;
    return add_handler(&at_exit, handler);
}

int at_quick_exit(Handler handler) { return add_handler(&at_quick, handler); }

void exit(int status) {
    static size_t destructors_run;
    if (run_exit_handlers)
        run_exit_handlers(&at_exit);
    while (destructors_run < (size_t)(__fini_array_end - __fini_array_start))
        (__fini_array_end - ++destructors_run)[0]();
    if (run_exit_handlers)
        run_exit_handlers(&at_exit);
    if (__finish_streams)
        __finish_streams();
    _Exit(status);
}

void quick_exit(int status) {
    run_handlers(&at_quick);
    _Exit(status);
}

void _Exit(int status) {
    for (;;)
        os_call(exit_group, status);
}

ALIAS(_exit, _Exit);

void abort(void) {
    sigset_t only_abort = {1 << (SIGABRT - 1)};
    os_call(rt_sigprocmask, SIG_UNBLOCK, &only_abort, 0, sizeof only_abort);
    raise(SIGABRT);
    /* The signal was ignored, or its handler returned. */
    __os_signal_action(SIGABRT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(SIGABRT);
    _Exit(127);
}

static _Noreturn void abort_with(const char *const *parts) {
    for (; *parts; parts++)
        os_call(write, STDERR_FILENO, *parts, strlen(*parts));
    abort();
}

void __panic(const char *message) {
    abort_with((const char *[]){program_invocation_short_name, ": ", message, "\n", NULL});
}

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    char number[sizeof "4294967295"];
    __append_decimal(number, line);
    abort_with((const char *[]){program_invocation_short_name, ": ", file, ":", number, ": ", function,
                                ": Assertion `", condition, "' failed.\n", NULL});
}
