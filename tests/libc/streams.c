/* Buffered streams, on files, memory and pipes. */

#include "show.h"
#include <sys/stat.h>
#include <sys/wait.h>

static void random_use(const char *mode, int buffering) {
    static char bytes[20000];
    FILE *file = fopen("file", mode);
    setvbuf(file, NULL, buffering, 0);
    for (int i = 0; i < 300; i++) {
        size_t size = below(below(10) ? 60 : sizeof bytes);
        assert(fseek(file, 0, SEEK_END) == 0);
        long length = ftell(file);
        assert(fseek(file, below(length + 1), SEEK_SET) == 0);
        if (below(3) == 0) {
            for (size_t j = 0; j < size; j++)
                bytes[j] = below(30) ? 'a' + j % 26 : '\n';
            fputc('<', file), fwrite(bytes, 1, size, file), fprintf(file, "%d>", i);
        } else {
            ungetc(fgetc(file), file);
            size_t count = fread(bytes, 1, size, file);
            printf("%zu %d ", count, count ? bytes[count - 1] : 0);
            printf("%s ", fgets(bytes, 9, file) ?: "end");
        }
        printf("%ld %d\n", ftell(file), feof(file));
    }
    SHOW(fclose(file));
}

static void errors(void) {
    SHOW_ERROR(fopen("absent", "r")), SHOW_ERROR(fopen("file", "wx")), SHOW_ERROR(fopen("file", "z"));
    FILE *file = fopen("file", "r");
    SHOW(fputc('x', file)), SHOW(ferror(file)), clearerr(file), SHOW(ferror(file));
    fgetc(file), fflush(file), SHOW(lseek(fileno(file), 0, SEEK_CUR)), fclose(file);
#ifndef WITHOUT_LINUX
    file = fopen("/dev/full", "w");
    SHOW(fputs("x", file) >= 0), SHOW(fclose(file)), SHOW(errno == ENOSPC);
#endif
    file = tmpfile();
    SHOW(fseeko(file, 5LL << 30, SEEK_SET)), fputs("far", file), SHOW(ftello(file)), fclose(file);
}

static void memory(void) {
    char *text, *line = NULL, fixed[8] = "ab";
    size_t size, room = 0;
    FILE *file = open_memstream(&text, &size);
    fprintf(file, "%20000s\nshort\nlast", ""), fflush(file), SHOW(size), fclose(file);
    file = fmemopen(text, size, "r");
    for (ssize_t length; (length = getline(&line, &room, file)) >= 0;)
        SHOW(length);
    fclose(file);
    file = fmemopen(fixed, sizeof fixed, "a+");
    fputs("cd", file), rewind(file), SHOW_TEXT(fixed), SHOW(fgetc(file)), SHOW(fseek(file, 9, SEEK_SET)), fclose(file);
    SHOW(asprintf(&text, "%s-%d", "a", 1)), SHOW_TEXT(text);
    file = fmemopen(fixed, 4, "w");
    fputs("full", file), fclose(file), SHOW_TEXT(fixed);
}

/* After each of these, the program may free the buffer that it lent. */
static void lent_buffer(void) {
    static char lent[4 * BUFSIZ];
    FILE *file = fopen("first", "w");
    setvbuf(file, lent, _IOFBF, sizeof lent), freopen("lent", "w", file), fputc('x', file), fclose(file);
    file = fopen("lent", "r");
    setvbuf(file, lent, _IOFBF, sizeof lent), setbuf(file, NULL), SHOW(fgetc(file)), fclose(file);
    SHOW(!memchr(lent, 'x', sizeof lent));
}

static void commands(void) {
    char line[16];
    FILE *pipe = popen("echo from; exit 3", "r");
    SHOW(!fgets(line, sizeof line, pipe)), SHOW_TEXT(line), SHOW(WEXITSTATUS(pclose(pipe)));
    fflush(stdout);
    FILE *first = popen("tr a-z A-Z", "w"), *second = popen("cat", "w");
    fputs("to\n", first), pclose(first), pclose(second);
    SHOW(WEXITSTATUS(system("exit 7"))), SHOW(WTERMSIG(system("kill -TERM $$")));
}

static void goodbye(void) { printf("handler "); }
__attribute__((destructor)) static void last(void) { printf("destructor"); }

int main(void) {
    random_use("w+", _IOFBF), random_use("r+", _IOLBF), random_use("a+", _IOFBF), random_use("w+", _IONBF);
    errors(), memory(), lent_buffer();
#ifndef WITHOUT_SH
    commands();
#endif
    SHOW(fileno(freopen("file", "r", stdin))), SHOW(getchar());
    for (int i = 0; i < 70; i++)
        atexit(goodbye);
}
