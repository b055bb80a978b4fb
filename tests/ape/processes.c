/* Children, with their arguments, environment, descriptors and ends. The program is its own child. */

#include "../libc/show.h"
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

static char *self;

static int act_as_child(char **argv) {
    char text[4096];
    switch (**argv) {
    case 'a':
        while (*++argv)
            printf("[%s]\n", *argv);
        return SHOW_TEXT(getenv("Mixed_case")), SHOW_TEXT(getenv("PATH")), 200;
    case 'c':
        for (ssize_t size; (size = read(0, text, sizeof text)) > 0;)
            write(1, text, size);
        return 0;
    case 'd':
        return SHOW_TEXT(strrchr(getcwd(text, sizeof text), '/')), SHOW(write(7, "seven", 5)), SHOW_ERROR(close(8)), 0;
    case 'e':
        return execl(argv[1], "other name", "a", "replaced", NULL);
    case 'k':
        abort();
    case 'l':
        return fcntl(open("locked", O_RDWR), F_SETLK, &(struct flock){F_RDLCK}) == 0;
    case 'p':
        for (;;)
            write(1, text, sizeof text);
    default:
        return pause();
    }
}

static pid_t start(const posix_spawn_file_actions_t *actions, char **argv) {
    pid_t child;
    fflush(stdout);
    assert(posix_spawn(&child, self, actions, NULL, argv, environ) == 0);
    return child;
}

#define START(actions, ...) start(actions, (char *[]){"child", __VA_ARGS__, NULL})

static void finish(pid_t child) {
    int status;
    assert(waitpid(child, &status, 0) == child);
    printf("%s %d\n", WIFEXITED(status) ? "exit" : "signal",
           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static void arguments(void) {
    setenv("Mixed_case", "日本 😀", 1), setenv("PATH", "/C/one two:/usr/bin:/bin", 1);
    finish(START(NULL, "a", "", "two words", "\"", "\\", "a b\\", "\\\\\"x\\y", "\t\n*%PATH%^&", "😀"));
    finish(START(NULL, "e", self));
    pid_t child;
    SHOW(posix_spawn(&child, "absent", NULL, NULL, (char *[]){"", NULL}, environ)), fflush(stdout);
    if ((child = vfork()) == 0)
        close(1), _exit(9);
    finish(child), SHOW_ERROR(wait(NULL));
}

static void descriptors(void) {
    int in[2], out[2];
    char text[16] = "";
    posix_spawn_file_actions_t actions;
    pipe2(in, O_CLOEXEC), pipe2(out, O_CLOEXEC | O_NONBLOCK), posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], 0), posix_spawn_file_actions_adddup2(&actions, out[1], 1);
    pid_t child = START(&actions, "c");
    struct pollfd watched = {out[0], POLLIN};
    close(in[0]), close(out[1]), SHOW_ERROR(read(out[0], text, 1)), SHOW(poll(&watched, 1, 5));
    SHOW(waitpid(child, NULL, WNOHANG)), write(in[1], "a\n\r\n", 4), SHOW(poll(&watched, 1, -1)), SHOW(watched.revents);
    SHOW(read(out[0], text, sizeof text)), close(in[1]), finish(child), SHOW(poll(&watched, 1, -1)),
        SHOW(watched.revents);
    SHOW(read(out[0], text, 1)), close(out[0]);

    pipe2(out, O_CLOEXEC), posix_spawn_file_actions_init(&actions),
        posix_spawn_file_actions_adddup2(&actions, out[1], 1);
    child = START(&actions, "p"), close(out[0]), close(out[1]), finish(child);

    mkdir("inner", 0777), dup3(1, 8, O_CLOEXEC), posix_spawn_file_actions_init(&actions);
    FILE *log = fopen("inner/log", "w+");
    fputs("six ", log), rewind(log), posix_spawn_file_actions_addchdir_np(&actions, "inner");
    posix_spawn_file_actions_addopen(&actions, 7, "log", O_WRONLY | O_APPEND, 0);
    finish(START(&actions, "d")), SHOW_TEXT(fgets(text, sizeof text, log)), SHOW(access("inner", F_OK));

    int fd = open("locked", O_RDWR | O_CREAT, 0600);
    SHOW(lockf(fd, F_LOCK, 0)), finish(START(NULL, "l")), SHOW(lockf(fd, F_ULOCK, 0)), finish(START(NULL, "l"));
}

static void note(int number) { SHOW(number); }

static void ends(void) {
    sigset_t set, none;
    finish(START(NULL, "k"));
    sigemptyset(&none), set = none, sigaddset(&set, SIGCHLD), sigprocmask(SIG_BLOCK, &set, NULL), signal(SIGCHLD, note);
    pid_t child = START(NULL, "w");
    SHOW(kill(child, 0)), SHOW(kill(child, SIGTERM)), SHOW_ERROR(sigsuspend(&none)), finish(child),
        signal(SIGCHLD, SIG_DFL);
}

/* These mean the same to sh and to cmd.exe. */
static void commands(void) {
    char text[16];
    SHOW(system(NULL) != 0), SHOW(system("exit 3"));
    FILE *output = popen("echo word&& exit 4", "r");
    SHOW_TEXT(strtok(fgets(text, sizeof text, output), "\r\n")), SHOW(pclose(output));
}

int main(int argc, char **argv) {
    if (argc > 1)
        return act_as_child(argv + 1);
    self = realpath(*argv, NULL);
    arguments(), descriptors(), ends(), commands();
}
