/* Terminals and pseudo-terminals. */

#include "os/os.h"
#include <pty.h>
#include <stdio.h>

int tcgetattr(int fd, struct termios *settings) { return ioctl(fd, TCGETS, settings); }

int tcsetattr(int fd, int when, const struct termios *settings) {
    return when < TCSANOW || when > TCSAFLUSH ? fail(EINVAL) : ioctl(fd, TCSETS + when, settings);
}

/* Input goes at the speed of output, which is also what an input speed of zero asks for. */
speed_t cfgetospeed(const struct termios *settings) { return settings->c_cflag & CBAUD; }
ALIAS(cfgetispeed, cfgetospeed);

int cfsetospeed(struct termios *settings, speed_t speed) {
    if (speed & ~CBAUD)
        return fail(EINVAL);
    settings->c_cflag = (settings->c_cflag & ~CBAUD) | speed;
    return 0;
}

ALIAS(cfsetspeed, cfsetospeed);
int cfsetispeed(struct termios *settings, speed_t speed) { return speed == B0 ? 0 : cfsetospeed(settings, speed); }

void cfmakeraw(struct termios *settings) {
    settings->c_iflag &= ~(IGNBRK | BRKINT | PARMRK | ISTRIP | INLCR | IGNCR | ICRNL | IXON);
    settings->c_oflag &= ~OPOST;
    settings->c_lflag &= ~(ECHO | ECHONL | ICANON | ISIG | IEXTEN);
    settings->c_cflag = (settings->c_cflag & ~(CSIZE | PARENB)) | CS8;
    settings->c_cc[VMIN] = 1;
    settings->c_cc[VTIME] = 0;
}

int tcdrain(int fd) { return posix_wait(ioctl, fd, TCSBRK, 1); }
int tcsendbreak(int fd, int duration) { return posix_call(ioctl, fd, TCSBRK, 0); }
int tcflow(int fd, int action) { return posix_call(ioctl, fd, TCXONC, action); }
int tcflush(int fd, int queue) { return posix_call(ioctl, fd, TCFLSH, queue); }

static int ask(int fd, unsigned long request) {
    int answer;
    return ioctl(fd, request, &answer) < 0 ? -1 : answer;
}

pid_t tcgetsid(int fd) { return ask(fd, TIOCGSID); }
pid_t tcgetpgrp(int fd) { return ask(fd, TIOCGPGRP); }
int tcsetpgrp(int fd, pid_t group) { return ioctl(fd, TIOCSPGRP, &group); }

int isatty(int fd) {
    struct termios settings;
    return tcgetattr(fd, &settings) == 0;
}

int ttyname_r(int fd, char *name, size_t size) {
    char link[DESCRIPTOR_PATH_SIZE];
    ssize_t length = isatty(fd) ? readlink(os_descriptor_path(link, fd), name, size) : -1;
    if (length < 0)
        return errno;
    if ((size_t)length == size)
        return ERANGE;
    name[length] = 0;
    return 0;
}

static char *name_by(int (*find)(int, char *, size_t), int fd, char name[TTY_NAME_MAX]) {
    int error = find(fd, name, TTY_NAME_MAX);
    return error ? fail_null(error) : name;
}

char *ttyname(int fd) {
    static char name[TTY_NAME_MAX];
    return name_by(ttyname_r, fd, name);
}

char *ctermid(char *buffer) { return buffer ? strcpy(buffer, "/dev/tty") : "/dev/tty"; }

char *getpass(const char *prompt) {
    static char password[256];
    int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    int input = terminal < 0 ? STDIN_FILENO : terminal;
    int output = terminal < 0 ? STDERR_FILENO : terminal;
    struct termios usual;
    struct termios silent;
    bool is_terminal = tcgetattr(input, &usual) == 0;
    if (is_terminal) {
        silent = usual;
        silent.c_lflag = (silent.c_lflag & ~(ECHO | ISIG)) | ECHONL | ICANON;
        tcsetattr(input, TCSAFLUSH, &silent);
    }
    write(output, prompt, strlen(prompt));
    size_t length = 0;
    for (char next; read(input, &next, 1) == 1 && next != '\n';)
        if (length < sizeof password - 1)
            password[length++] = next;
    password[length] = 0;
    if (is_terminal)
        tcsetattr(input, TCSAFLUSH, &usual);
    if (terminal >= 0)
        close(terminal);
    return password;
}

int posix_openpt(int flags) { return open("/dev/ptmx", flags); }

/* The kernel has set the owner and the mode already, which leaves the check that this is a master. */
int grantpt(int fd) { return ask(fd, TIOCGPTN) >= 0 ? 0 : fail(errno == ENOTTY ? EINVAL : errno); }
int unlockpt(int fd) { return ioctl(fd, TIOCSPTLCK, &(int){0}); }

int ptsname_r(int fd, char *name, size_t size) {
    char path[TTY_NAME_MAX];
    int number = ask(fd, TIOCGPTN);
    if (number < 0)
        return errno;
    __append_decimal(stpcpy(path, "/dev/pts/"), number);
    return strlcpy(name, path, size) < size ? 0 : ERANGE;
}

char *ptsname(int fd) {
    static char name[TTY_NAME_MAX];
    return name_by(ptsname_r, fd, name);
}

int openpty(int *master, int *slave, char *name, const struct termios *settings, const struct winsize *size) {
    char own[TTY_NAME_MAX];
    if (!name)
        name = own;
    *master = posix_openpt(O_RDWR | O_NOCTTY);
    if (*master < 0)
        return -1;
    bool has_slave = unlockpt(*master) >= 0 && name_by(ptsname_r, *master, name);
    if (has_slave)
        *slave = open(name, O_RDWR | O_NOCTTY);
    if (!has_slave || *slave < 0) {
        os_call(close, *master);
        return -1;
    }
    if (settings)
        tcsetattr(*slave, TCSANOW, settings);
    if (size)
        ioctl(*slave, TIOCSWINSZ, size);
    return 0;
}

int forkpty(int *master, char *name, const struct termios *settings, const struct winsize *size) {
    int slave;
    if (openpty(master, &slave, name, settings, size) < 0)
        return -1;
    pid_t child = fork();
    if (child <= 0)
        os_call(close, *master);
    if (child == 0) {
        if (setsid() < 0 || ioctl(slave, TIOCSCTTY, NULL) < 0)
            _Exit(1);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            dup2(slave, fd);
    }
    if (child != 0 || slave > STDERR_FILENO)
        os_call(close, slave);
    return child;
}
