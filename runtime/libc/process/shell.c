/* Running commands through the shell. */

#include "stdio/stream.h"
#include <paths.h>
#include <spawn.h>
#include <sys/wait.h>

static int start_shell(pid_t *child, const char *command, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes) {
    char *argv[] = {"sh", "-c", "--", (char *)command, NULL};
    return posix_spawn(child, _PATH_BSHELL, actions, attributes, argv, environ);
}

static int await(pid_t child) {
    int status;
    int result;
    while ((result = __os_reap(child, &status)) == -EINTR) {}
    return result < 0 ? fail(-result) : status;
}

/* While any thread waits in `system`, the terminal's signals are for the command alone. */
static const int KEYBOARD_SIGNALS[] = {SIGINT, SIGQUIT};
static struct sigaction usual_actions[LENGTH(KEYBOARD_SIGNALS)];
static int commands_running;
static int actions_lock;

/* Adds those that were not ignored before to `defaults`. */
static void ignore_keyboard(sigset_t *defaults) {
    lock(&actions_lock);
    for (size_t i = 0; i < LENGTH(KEYBOARD_SIGNALS); i++) {
        if (commands_running == 0)
            sigaction(KEYBOARD_SIGNALS[i], &(struct sigaction){.sa_handler = SIG_IGN}, &usual_actions[i]);
        if (usual_actions[i].sa_handler != SIG_IGN)
            sigaddset(defaults, KEYBOARD_SIGNALS[i]);
    }
    commands_running++;
    unlock(&actions_lock);
}

static void heed_keyboard(void) {
    lock(&actions_lock);
    if (--commands_running == 0)
        for (size_t i = 0; i < LENGTH(KEYBOARD_SIGNALS); i++)
            sigaction(KEYBOARD_SIGNALS[i], &usual_actions[i], NULL);
    unlock(&actions_lock);
}

int system(const char *command) {
    if (!command)
        return ON_WINDOWS || access(_PATH_BSHELL, X_OK) == 0;
    posix_spawnattr_t attributes = {.__flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK};
    sigset_t children = {0};
    sigaddset(&children, SIGCHLD);
    ignore_keyboard(&attributes.__defaults);
    sigprocmask(SIG_BLOCK, &children, &attributes.__mask);
    pid_t child;
    int error = start_shell(&child, command, NULL, &attributes);
    /* POSIX asks for the status of a shell that did not find its command. */
    /* A shell that cannot be run counts as one that exits with 127. */
    int status = 127 << 8;
    if (error == 0)
        status = await(child);
    else if (error == EAGAIN || error == ENOMEM)
        status = fail(error);
    heed_keyboard();
    sigprocmask(SIG_SETMASK, &attributes.__mask, NULL);
    return status;
}

/* The child must not hold the pipes of earlier commands open. */
static int start_piped(FILE *stream, const char *command, int end, int standard_fd) {
    posix_spawn_file_actions_t actions = {0};
    int error = 0;
    lock(&__stream_list_lock);
    for (FILE *other = __streams; other && !error; other = other->next)
        if (other->child)
            error = posix_spawn_file_actions_addclose(&actions, other->fd);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, end, standard_fd);
    if (!error)
        error = start_shell(&stream->child, command, &actions, NULL);
    unlock(&__stream_list_lock);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

FILE *popen(const char *command, const char *mode) {
    int ends[2];
    int ours = *mode == 'w';
    int theirs = !ours;
    if (*mode != 'r' && *mode != 'w')
        return fail_null(EINVAL);
    if (pipe2(ends, O_CLOEXEC) < 0)
        return NULL;
    FILE *stream = fdopen(ends[ours], mode);
    int error = stream ? start_piped(stream, command, ends[theirs], theirs) : errno;
    os_call(close, ends[theirs]);
    if (error) {
        if (stream)
            fclose(stream);
        else
            os_call(close, ends[ours]);
        return fail_null(error);
    }
    if (!strchr(mode, 'e'))
        os_call(fcntl, ends[ours], F_SETFD, 0);
    return stream;
}

int pclose(FILE *stream) {
    pid_t child = stream->child;
    fclose(stream);
    return child ? await(child) : fail(ECHILD);
}
