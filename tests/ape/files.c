/* Files, folders, locks and mappings, as far as Windows has them too. */

#include "../libc/show.h"
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

#define NAME "d/größe 日本 😀.txt"

static void transfers(void) {
    const off_t far = 5LL << 30;
    char text[16] = "", more[16] = "";
    int fd = open("f", O_RDWR | O_CREAT | O_EXCL, 0666), copy = dup(fd), appender = open("f", O_WRONLY | O_APPEND);
    SHOW(write(fd, "a\nb\r\n\32c", 7)), SHOW(lseek(copy, 0, SEEK_CUR)), SHOW(write(appender, "end", 3));
    SHOW(pread(fd, text, 4, 6)), SHOW_TEXT(text), SHOW(pwrite(fd, "A", 1, 0)), SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(writev(fd, (struct iovec[]){{"x", 1}, {"", 0}, {"yz", 2}}, 3)), SHOW(lseek(fd, -4, SEEK_END));
    SHOW(readv(copy, (struct iovec[]){{text, 1}, {more, 9}}, 2)), SHOW_TEXT(more), SHOW(read(fd, text, 1));
    SHOW(ftruncate(fd, far)), SHOW(lseek(fd, 0, SEEK_END)), SHOW(pread(fd, text, 9, far - 2)), SHOW(truncate("f", 3));
    SHOW(fsync(fd)), SHOW(fcntl(appender, F_GETFL) & (O_ACCMODE | O_APPEND)), SHOW(isatty(fd));
    SHOW_ERROR(read(appender, text, 1)), SHOW_ERROR(lseek(fd, -1, SEEK_SET)), SHOW_ERROR(close(99));
    SHOW_ERROR(open("f", O_RDWR | O_CREAT | O_EXCL, 0666)), SHOW_ERROR(open("absent/f", O_RDONLY));
    SHOW(fcntl(fd, F_DUPFD_CLOEXEC, 50)), SHOW(fcntl(50, F_GETFD)), SHOW(dup2(appender, 50)), SHOW(fcntl(50, F_GETFD));
    close(fd), close(copy), close(appender), close(50);
    fd = open("/dev/null", O_RDWR), SHOW(write(fd, "x", 1)), SHOW(read(fd, text, 1)), close(fd);
    fd = open("/dev/urandom", O_RDONLY), SHOW(read(fd, text, 16)), close(fd);
    FILE *stream = tmpfile();
    fputs("kept\n", stream), rewind(stream), SHOW_TEXT(fgets(text, sizeof text, stream)), fclose(stream);
}

static int visited;

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return visited++, remove(path);
}

static void names(void) {
    char text[4096];
    struct stat status, other;
    SHOW(mkdir("d", 0777)), SHOW_ERROR(mkdir("d", 0777)), SHOW(mkdir("d/e", 0777)), SHOW(close(creat(NAME, 0666)));
    SHOW(link("f", "d/same")), stat("f", &status), stat("d/e/../same", &other);
    SHOW(status.st_ino == other.st_ino), SHOW(other.st_nlink), SHOW(other.st_size), SHOW(S_ISREG(other.st_mode));
    SHOW(utimensat(AT_FDCWD, "f", (struct timespec[]){{1}, {2000000000, 400}}, 0)), stat("f", &status);
    SHOW(status.st_mtime), SHOW(status.st_mtim.tv_nsec), SHOW(chmod(NAME, 0444)), stat(NAME, &status);
    SHOW(status.st_mode & S_IWUSR), SHOW(access(NAME, R_OK)), SHOW_ERROR(access("absent", F_OK));
    int folder = open("d", O_RDONLY | O_DIRECTORY), fd = openat(folder, "e/inner", O_WRONLY | O_CREAT, 0600);
    SHOW(futimens(fd, (struct timespec[]){{5}, {6}})), SHOW(fchmod(fd, 0644)), fstat(fd, &status),
        SHOW(status.st_mtime);
    close(fd), SHOW(renameat(folder, "e/inner", folder, "same")), SHOW(fstatat(folder, "same", &status, 0));
    SHOW(status.st_size), SHOW(lstat("d", &status)), SHOW(S_ISDIR(status.st_mode));
    SHOW_ERROR(open("d", O_WRONLY)), SHOW_ERROR(read(folder, text, 1)), SHOW_ERROR(opendir("f")),
        SHOW_ERROR(chdir("f"));
    SHOW_ERROR(unlink("d")), SHOW_ERROR(rmdir("d")), SHOW_ERROR(rmdir("f")), SHOW_ERROR(readlink("f", text, 9));

    struct dirent **entries;
    for (int i = 0, count = scandir("d", &entries, NULL, alphasort); i < count; i++)
        printf("%s %d\n", entries[i]->d_name, entries[i]->d_type == DT_DIR);
    size_t here = strlen(getcwd(text, sizeof text));
    SHOW(*text), SHOW_TEXT(realpath("./d//e/../same", NULL) + here), SHOW(fchdir(folder)), close(folder);
    SHOW_TEXT(getcwd(NULL, 0) + here), SHOW(chdir(text)), SHOW(stat(strcat(text, "/f"), &status));
    SHOW(statvfs(".", &(struct statvfs){0}));

    /* Longer than MAX_PATH, and with more names than one read gives. */
    strcpy(text, "d");
    for (int i = 0; i < 10; i++)
        assert(mkdir(strcat(text, "/a folder with a name of forty characters"), 0777) == 0);
    for (int i = 0, length = strlen(text); i < 300; i++)
        sprintf(text + length, "/%d", i), assert(close(creat(text, 0666)) == 0);
    SHOW(nftw("d", visit, 4, FTW_PHYS | FTW_DEPTH)), SHOW(visited), SHOW_ERROR(stat("d", &status));
}

static int set_lock(int fd, int type, off_t start, off_t length) {
    return fcntl(fd, F_SETLK, &(struct flock){type, SEEK_SET, start, length});
}

/* What another owner would be allowed at each of the first bytes. */
static void show_locks(int other) {
    for (int i = 0; i < 12; i++) {
        struct flock range = {F_WRLCK, SEEK_SET, i, 1};
        assert(fcntl(other, F_OFD_GETLK, &range) == 0);
        putchar(range.l_type == F_UNLCK ? '.' : range.l_type == F_RDLCK ? 'r' : 'w');
    }
    puts("");
}

static void locks(void) {
    int first = open("f", O_RDWR), second = open("f", O_RDWR), other = open("f", O_RDWR);
    SHOW(set_lock(first, F_RDLCK, 2, 8)), show_locks(other);
    SHOW(set_lock(second, F_WRLCK, 4, 2)), show_locks(other);
    SHOW(set_lock(first, F_UNLCK, 5, 2)), show_locks(other);
    SHOW(fcntl(other, F_OFD_SETLK, &(struct flock){F_RDLCK, SEEK_SET, 8, 1}));
    SHOW_ERROR(set_lock(first, F_WRLCK, 0, 0)), SHOW(fcntl(other, F_OFD_SETLK, &(struct flock){F_UNLCK})),
        show_locks(other);
    SHOW(set_lock(first, F_WRLCK, 0, 0)), show_locks(other);
    SHOW(set_lock(first, F_RDLCK, 0, 3)), show_locks(other), close(second), show_locks(other);
    SHOW(flock(first, LOCK_EX)), SHOW_ERROR(flock(other, LOCK_SH | LOCK_NB)), SHOW(write(other, "x", 1));
    close(first), SHOW(flock(other, LOCK_SH | LOCK_NB)), close(other);
}

static void mappings(void) {
    enum { PAGE = 4096, BOTH = PROT_READ | PROT_WRITE };
    char text[8] = "";
    int fd = open("f", O_RDWR | O_TRUNC);
    pwrite(fd, "mapped", 7, 17 * PAGE);
    char *shared = mmap(NULL, PAGE, BOTH, MAP_SHARED, fd, 17 * PAGE),
         *own = mmap(NULL, 18 * PAGE, BOTH, MAP_PRIVATE, fd, 0);
    own[17 * PAGE] = 'c', shared[1] = 'o', SHOW(msync(shared, PAGE, MS_SYNC)), pread(fd, text, 7, 17 * PAGE);
    SHOW_TEXT(text), SHOW_TEXT(own + 17 * PAGE), SHOW(munmap(shared, PAGE)), SHOW(munmap(own, 18 * PAGE));
    SHOW(ftruncate(fd, 1)), shared = mmap(NULL, PAGE, BOTH, MAP_SHARED, fd, 0), SHOW(unlink("f"));
    munmap(shared, PAGE), close(fd), SHOW_ERROR(access("f", F_OK));

    char *zeros = mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SHOW(mprotect(zeros + PAGE, 3 * PAGE, BOTH)), memset(zeros + PAGE, 1, 3 * PAGE);
    SHOW(madvise(zeros + PAGE, PAGE, MADV_DONTNEED));
    SHOW(mmap(zeros + 2 * PAGE, PAGE, BOTH, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == zeros + 2 * PAGE);
    SHOW(zeros[PAGE] + zeros[2 * PAGE]), SHOW(munmap(zeros, PAGE)), SHOW(zeros[3 * PAGE]), SHOW(munmap(zeros, 1 << 30));
}

int main(void) { transfers(), names(), locks(), mappings(); }
