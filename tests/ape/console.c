/* Without arguments, talks to a terminal. With them, is the terminal for the command that they make. */

#include "../libc/show.h"
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

static volatile sig_atomic_t interrupts;

static void count(int number) { interrupts++; }

static int talk(void) {
    FILE *log = freopen("log", "w", stderr);
    struct winsize size;
    struct termios settings;
    char line[32];
    sigaction(SIGINT, &(struct sigaction){.sa_handler = count}, NULL), ioctl(1, TIOCGWINSZ, &size),
        tcgetattr(0, &settings);
    fprintf(log, "%d %d %d %d\n", isatty(0), isatty(1), size.ws_col, !(~settings.c_lflag & (ICANON | ECHO)));
    /* One character in two halves. */
    write(1, "gr\303", 3), write(1, "\266n\n", 3);
    fprintf(log, "%s", fgets(line, sizeof line, stdin));
    settings.c_lflag |= NOFLSH, tcsetattr(0, TCSANOW, &settings);
    for (puts("busy"); !interrupts;) {}
    fprintf(log, "%s\n", read(0, line, 1) < 0 ? strerror(errno) : "data"), signal(SIGINT, SIG_IGN);
    settings.c_lflag &= ~(ICANON | ECHO), tcsetattr(0, TCSANOW, &settings);
    puts("raw"), fprintf(log, "%c\n", getchar());
    return 0;
}

/* Types `keys` whenever nothing has come for a while. */
static void await(int terminal, const char *word, const char *keys) {
    char seen[1 << 14] = "";
    for (size_t size = 0; !strstr(seen, word); size++) {
        while (poll(&(struct pollfd){terminal, POLLIN}, 1, 200) == 0)
            write(terminal, keys, strlen(keys));
        assert(size + 1 < sizeof seen && read(terminal, seen + size, 1) == 1);
    }
}

int main(int argc, char **argv) {
    int terminal, status;
    if (argc == 1)
        return talk();
    alarm(60);
    if (forkpty(&terminal, NULL, NULL, &(struct winsize){24, 77}) == 0)
        return execvp(argv[1], argv + 1);
    await(terminal, "ön", "");
    /* Wine edits lines itself, once it has taken the terminal over. */
    for (struct termios settings;
         strstr(argv[1], "wine") && tcgetattr(terminal, &settings) == 0 && settings.c_lflag & ICANON;)
        usleep(1000);
    write(terminal, "größe €\r", strlen("größe €\r"));
    await(terminal, "busy", ""), await(terminal, "raw", "\3"), write(terminal, "q", 1);
    for (char byte; read(terminal, &byte, 1) > 0;) {}
    return wait(&status), status != 0;
}
