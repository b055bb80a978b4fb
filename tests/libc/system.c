/* Files, processes, signals, terminals and users. */

#include "show.h"
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <grp.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <pwd.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

static int visited;

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
    visited += (strlen(path + place->base) + 10 * place->level) << kind;
    return 0;
}

static int unreadable(const char *folder, int error) { return printf("%s: %s\n", folder, strerror(error)); }

static void files(void) {
    const off_t far = 5LL << 30;
    struct stat status;
    char text[4096] = "";
    umask(022), mkdir("d", 0777), mkdir("d/e", 0700), symlink("e/../e", "d/link"), symlink("loop", "d/loop"),
        mkfifo("d/p", 0600);
    int fd = open("d/e/f", O_RDWR | O_CREAT, 0666);
    SHOW(pwrite(fd, "far", 3, far)), SHOW(lseek(fd, 0, SEEK_END)), SHOW(ftruncate(fd, far + 2)),
        SHOW(pread(fd, text, 9, far));
    SHOW_TEXT((char *)mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, far));
    futimens(fd, (struct timespec[]){{1, 2}, {2000000000, 4}}), stat("d/link/f", &status);
    printf("%o %lld %lld %ld\n", status.st_mode, (long long)status.st_size, (long long)status.st_mtime,
           status.st_mtim.tv_nsec);
    stat("/dev/null", &status), SHOW(major(status.st_rdev)), SHOW(minor(status.st_rdev));
    struct flock lock = {.l_type = F_WRLCK, .l_start = far, .l_len = 1};
    SHOW(fcntl(fd, F_OFD_SETLK, &lock)), SHOW(fcntl(open("d/e/f", O_RDWR), F_GETLK, &lock)), SHOW(lock.l_start);
    size_t here = strlen(getcwd(text, sizeof text));
    SHOW_TEXT(realpath("./d//link/./f", NULL) + here), SHOW_TEXT(realpath("/../dev/..", NULL));
    SHOW_ERROR(realpath("d/loop", text)), SHOW_ERROR(realpath("d/e/f/", text)), SHOW_ERROR(getcwd(text, 1));
    SHOW(glob("d/loop/*", 0, unreadable, &(glob_t){0}));
    struct dirent **entries;
    for (int i = 0, count = scandir("d", &entries, NULL, alphasort); i < count; i++)
        puts(entries[i]->d_name);
    SHOW(nftw("d", visit, 4, FTW_PHYS | FTW_DEPTH)), SHOW(visited), SHOW_ERROR(remove("d")), SHOW(rename("d/e/f", "g")),
        SHOW(remove("d/e"));
    struct statvfs system;
    SHOW(statvfs(".", &system)), SHOW(system.f_namemax), SHOW(system.f_bsize),
        SHOW(mkstemp(strcpy(text, "tXXXXXX")) > 0);
}

static void processes(void) {
    int status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 4, "out", O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, 4, STDOUT_FILENO);
    setenv("A", "1", 0), setenv("A", "2", 0), putenv("B=3"), setenv("C", "4", 1), unsetenv("C"),
        SHOW_ERROR(setenv("=", "", 1));
    SHOW(posix_spawnp(&child, "sh", &actions, NULL, (char *[]){"sh", "-c", "echo $A$B$C; exit 5", NULL}, environ));
    struct rusage usage;
    SHOW(wait4(child, &status, 0, &usage) == child), SHOW(WEXITSTATUS(status)), SHOW(usage.ru_maxrss > 0),
        fflush(stdout);
    if ((child = vfork()) == 0)
        execlp("cat", "cat", "out", NULL), _exit(1);
    waitpid(child, &status, 0), SHOW(status), SHOW_ERROR(execlp("no-such-program", "", NULL)), fflush(stdout);
    if ((child = fork()) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}), signal(SIGABRT, SIG_IGN), abort();
    wait(&status), SHOW(WIFSIGNALED(status)), SHOW(WTERMSIG(status)), SHOW(sysconf(_SC_PAGESIZE)),
        SHOW(sysconf(_SC_OPEN_MAX));
}

static void *hold(void *stream) { return flockfile(stream), pause(), NULL; }

/* It runs last, since it leaves a thread behind. */
static void fork_while_stream_is_held(void) {
    FILE *stream = fopen("/dev/null", "w");
    pthread_t holder;
    int status;
    pthread_create(&holder, NULL, hold, stream);
    while (ftrylockfile(stream) == 0)
        funlockfile(stream), usleep(1000);
    if (fork() == 0)
        _exit(ftrylockfile(stream) != 0);
    wait(&status), SHOW(status);
}

static sigjmp_buf landing;
static char spare_stack[1 << 16];

static void escape(int number, siginfo_t *details, void *context) {
    SHOW((uintptr_t)details->si_addr), SHOW((uintptr_t)&number - (uintptr_t)spare_stack < sizeof spare_stack);
    siglongjmp(landing, 0);
}

static void note(int number) { SHOW_TEXT(strsignal(number)); }

static void signals(void) {
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = escape, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    for (volatile int i = 0; i < 2; i++)
        if (sigsetjmp(landing, 1) == 0)
            *(volatile char *)24 = 0;
    sigset_t set, none;
    siginfo_t details;
    signal(SIGUSR1, note), raise(SIGUSR1), signal(SIGALRM, note), SHOW_ERROR(signal(SIGUSR1, SIG_ERR));
    sigemptyset(&none), set = none, sigaddset(&set, SIGUSR2), sigaddset(&set, SIGALRM),
                        sigprocmask(SIG_BLOCK, &set, NULL);
    sigqueue(getpid(), SIGUSR2, (union sigval){42}), SHOW(sigwaitinfo(&set, &details)),
        SHOW(details.si_value.sival_int);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL), SHOW_ERROR(sigsuspend(&none));
}

static void terminals(void) {
    int master, slave;
    struct termios settings;
    struct winsize size = {24, 80};
    SHOW(openpty(&master, &slave, NULL, NULL, &size)), SHOW(isatty(slave)),
        SHOW(strcmp(ttyname(slave), ptsname(master)));
    tcgetattr(slave, &settings), cfmakeraw(&settings), cfsetospeed(&settings, B9600),
        tcsetattr(slave, TCSANOW, &settings);
    tcgetattr(slave, &settings), SHOW(settings.c_lflag), SHOW(cfgetospeed(&settings)), SHOW(settings.c_cc[VMIN]);
    struct pollfd watched = {slave, POLLIN};
    fd_set set;
    FD_ZERO(&set);
    FD_SET(slave, &set);
    SHOW(poll(&watched, 1, 1)), write(master, "x", 1), SHOW(select(slave + 1, &set, NULL, NULL, &(struct timeval){60}));
}

static void users(void) {
    for (struct passwd *user; (user = getpwent());)
        printf("%s %u %u %s %s\n", user->pw_name, user->pw_uid, user->pw_gid, user->pw_dir, user->pw_shell);
    struct group group, *found;
    char strings[256];
    SHOW(getgrgid_r(0, &group, strings, 4, &found)), SHOW(getgrnam_r("root", &group, strings, sizeof strings, &found));
    SHOW(found->gr_gid), SHOW_TEXT(*found->gr_mem), SHOW_TEXT(getpwuid(0)->pw_name), SHOW(!getpwnam("no such user"));
}

static void only_on_linux(void) {
    _Alignas(struct inotify_event) char bytes[64] = "";
    int watcher = inotify_init(), timer = timerfd_create(CLOCK_MONOTONIC, 0);
    off_t offset = 5LL << 30;
    inotify_add_watch(watcher, ".", IN_CREATE), SHOW(sendfile(creat("copy", 0600), open("g", O_RDONLY), &offset, 9));
    SHOW(offset), SHOW(read(watcher, bytes, sizeof bytes)), puts(((struct inotify_event *)bytes)->name);
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL), SHOW(read(timer, bytes, 8));
    prctl(PR_SET_NAME, "renamed"), prctl(PR_GET_NAME, bytes), SHOW_TEXT(bytes);
}

int main(void) { files(), processes(), signals(), terminals(), users(), only_on_linux(), fork_while_stream_is_held(); }
