/* What only Windows can get wrong. It checks itself, and is its own child. */

#include "../libc/show.h"
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define FAILS(call, error) assert((call) < 0 && errno == error)
#define WINAPI __attribute__((ms_abi))

extern void *WINAPI (*GetStdHandle)(int) __asm__("__imp_GetStdHandle");
extern int WINAPI (*WriteFile)(void *, const void *, unsigned, unsigned *, void *) __asm__("__imp_WriteFile");

static const char *contents(int fd) {
    static char text[64];
    size_t length = 0;
    for (ssize_t count; (count = read(fd, text + length, sizeof text - 1 - length)) > 0;)
        length += count;
    text[length] = 0;
    close(fd);
    return text;
}

static void put(const char *name, const char *text) {
    int fd = creat(name, 0666);
    assert(write(fd, text, strlen(text)) == strlen(text));
    close(fd);
}

static void names_that_mean_something_else_are_refused(void) {
    const char *refused[] = {"notes.",  "notes ", "notes:30", "c:notes", "notes::$DATA", "nul",  "NUL.tar.gz", "nul .c",
                             "./Con.c", "aux/",   "com9",     "LPT².x",  "conout$",      "a*b",  "...",        ".. "};
    const char *allowed[] = {"null", "console", "com", "com10", "lpt.1", "my.nul", ".notes", " notes", "..a"};
    put("notes", "kept");
    put("other", "other");
    EACH(name, refused) {
        FAILS(creat(*name, 0666), EINVAL);
        FAILS(mkdir(*name, 0777), EINVAL);
        FAILS(rename("other", *name), EINVAL);
        FAILS(link("other", *name), EINVAL);
        FAILS(open(*name, O_WRONLY | O_TRUNC), ENOENT);
        FAILS(truncate(*name, 0), ENOENT);
        FAILS(unlink(*name), ENOENT);
    }
    EACH(name, allowed) {
        put(*name, *name);
        assert(strcmp(contents(open(*name, O_RDONLY)), *name) == 0);
    }
    assert(strcmp(contents(open("notes", O_RDONLY)), "kept") == 0);
}

static void a_path_stays_in_its_folder(void) {
    char *here = getcwd(NULL, 0), *absolute, *joined;
    assert(mkdir("public", 0777) == 0);
    int folder = open("public", O_RDONLY | O_DIRECTORY);
    asprintf(&absolute, "%c:%s/notes", here[1], here + 2);
    assert(access(absolute, R_OK) == 0);
    assert(access("public\\..\\notes", R_OK) == 0);
    assert(faccessat(folder, "../notes", R_OK, 0) == 0);

    const char *escapes[] = {absolute, "..\\notes", ".\\../notes", ".. /notes"};
    EACH(escape, escapes) {
        asprintf(&joined, "public/%s", *escape);
        FAILS(open(joined, O_RDONLY), ENOENT);
        FAILS(openat(folder, *escape, O_RDONLY), ENOENT);
    }
}

static void run_child(char *task, int output) {
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, 1);
    assert(posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *[]){"", task, NULL}, (char *[]){NULL}) == 0);
    assert(waitpid(child, &status, 0) == child && status == 0);
    close(output);
}

static int act_as_child(const char *task) {
    enum { STD_OUTPUT_HANDLE = -11 };
    if (strcmp(task, "root") == 0)
        return !getenv("SystemRoot") && !getenv("SYSTEMROOT");
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), "", 0, &(unsigned){0}, NULL);
    return write(open("/dev/stdout", O_WRONLY), "more", 4) != 4;
}

static void children_lose_nothing(void) {
    int ends[2];
    assert(pipe2(ends, O_CLOEXEC) == 0);
    run_child("write", ends[1]);
    assert(strcmp(contents(ends[0]), "more") == 0);

    run_child("write", open("notes", O_RDWR | O_APPEND));
    assert(strcmp(contents(open("notes", O_RDONLY)), "keptmore") == 0);

    run_child("root", open("/dev/null", O_WRONLY));
    FAILS(execl("/proc/self/exe", "", "caf\xe9", NULL), EILSEQ);
}

int main(int argc, char **argv) {
    if (argc > 1)
        return act_as_child(argv[1]);
    names_that_mean_something_else_are_refused();
    a_path_stays_in_its_folder();
    children_lose_nothing();
    /* Both names lead to one folder, which must not be removed to make room for itself. */
    assert(rename("public", "PUBLIC") == 0 && access("PUBLIC", F_OK) == 0);
    puts("done");
}
