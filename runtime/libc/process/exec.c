/* Replacing the program. Nothing here allocates, since the child of vfork may call it. */

#include "os/os.h"
#include <paths.h>
#include <stdarg.h>

/* For a file that the kernel does not recognise. */
static int execute_script(const char *path, char *const argv[], char *const envp[]) {
    size_t count = 0;
    while (argv[0] && argv[count + 1])
        count++;
    char *shell_argv[count + 4];
    shell_argv[0] = _PATH_BSHELL;
    shell_argv[1] = "--";
    shell_argv[2] = (char *)path;
    *(char **)mempcpy(shell_argv + 3, argv + 1, count * sizeof *argv) = NULL;
    return ON_WINDOWS ? fail(ENOEXEC) : posix_call(execve, _PATH_BSHELL, shell_argv, envp);
}

/* One portable executable can start another. */
static bool is_portable(const char *path) {
#ifdef __TC_APE__
    char magic[sizeof "MZqFpD='"] = "";
    int fd = os_open(path, O_RDONLY | O_CLOEXEC, 0);
    os_call(read, fd, magic, sizeof magic - 1);
    os_call(close, fd);
    return strcmp(magic, "MZqFpD='") == 0 || strcmp(magic, "jartsr='") == 0;
#else
    return false;
#endif
}

int execve(const char *path, char *const argv[], char *const envp[]) {
    int result = os_call(execve, path, argv, envp);
    return result == -ENOEXEC && is_portable(path) ? execute_script(path, argv, envp) : __posix_result(result);
}

int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

int fexecve(int fd, char *const argv[], char *const envp[]) {
    return posix_call(execveat, fd, "", argv, envp, AT_EMPTY_PATH);
}

static int execute_file(const char *path, char *const argv[], char *const envp[]) {
    execve(path, argv, envp);
    return errno == ENOEXEC ? execute_script(path, argv, envp) : -1;
}

int execvpe(const char *name, char *const argv[], char *const envp[]) {
    if (!*name || strchr(name, '/'))
        return execute_file(name, argv, envp);
    const char *folders = getenv("PATH");
    const char *end;
    int error = ENOENT;
    for (folders = folders ? folders : _PATH_DEFPATH;; folders = end + 1) {
        char path[PATH_MAX];
        end = strchrnul(folders, ':');
        size_t length = end - folders;
        if (length + 1 + strlen(name) < sizeof path) {
            strcpy(stpcpy(mempcpy(path, folders, length), length > 0 ? "/" : ""), name);
            execute_file(path, argv, envp);
            if (errno == EACCES)
                error = EACCES;
            else if (errno != ENOENT && errno != ENOTDIR)
                return -1;
        }
        if (!*end)
            return fail(error);
    }
}

int execvp(const char *name, char *const argv[]) { return execvpe(name, argv, environ); }

static int execute_list(__typeof__(execve) *execute, const char *path, const char *first, va_list rest, bool has_envp) {
    va_list counted;
    size_t count = 0;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *argv[count + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return execute(path, argv, has_envp ? va_arg(rest, char **) : environ);
}

int execl(const char *path, const char *first, ...) {
    RETURN_WITH_ARGUMENTS(first, execute_list(execve, path, first, arguments, false));
}

int execle(const char *path, const char *first, ...) {
    RETURN_WITH_ARGUMENTS(first, execute_list(execve, path, first, arguments, true));
}

int execlp(const char *name, const char *first, ...) {
    RETURN_WITH_ARGUMENTS(first, execute_list(execvpe, name, first, arguments, false));
}
