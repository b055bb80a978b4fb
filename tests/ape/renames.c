/* What rename, unlink and rmdir refuse, and that they then leave everything as it was. */

#include "../libc/show.h"
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

static void put(const char *name, mode_t mode) {
    int fd = open(name, O_WRONLY | O_CREAT, mode);
    assert(write(fd, name, strlen(name)) > 0);
    close(fd);
}

static void make_tree(void) {
    const char *folders[] = {"empty", "full", "outer", "outer/inner"};
    EACH(folder, folders)
        assert(mkdir(*folder, 0777) == 0);
    put("file", 0666);
    put("full/file", 0666);
    put("locked", 0444);
    assert(link("file", "twin") == 0);
}

/* Shows each name with its contents, and removes it. */
static void show_and_clear(const char *pattern) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (char **name = found.gl_pathv; *name; name++) {
        char text[16] = "";
        int fd = open(*name, O_RDONLY);
        read(fd, text, sizeof text - 1);
        close(fd);
        printf(" %s=%s", *name, text);
        assert(remove(*name) == 0);
    }
}

static void report(const char *call, const char *first, const char *second, int result) {
    printf("%s %s %s: %s;", call, first, second, result == 0 ? "done" : strerror(errno));
    show_and_clear("*/*/*");
    show_and_clear("*/*");
    show_and_clear("*");
    puts("");
}

int main(void) {
    const char *names[] = {"absent", "empty", "empty/", "empty/.", "file",  "full",
                           "locked", "outer", "outer/inner", "twin"};
    assert(mkdir("tree", 0777) == 0 && chdir("tree") == 0);
    EACH(old, names) {
        EACH(new, names) {
            make_tree();
            report("rename", *old, *new, rename(*old, *new));
        }
        make_tree();
        report("rmdir", *old, "", rmdir(*old));
    }
    make_tree();
    report("unlink", "file/.", "", unlink("file/."));
    make_tree();
    report("rename", "file", "new/", rename("file", "new/"));
}
