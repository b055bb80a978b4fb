/* Regular expressions, shell patterns and command lines. */

#include "show.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <glob.h>
#include <locale.h>
#include <regex.h>
#include <sys/stat.h>

static void match(const char *pattern, int flags, const char *text, size_t count) {
    regex_t regex;
    regmatch_t groups[4];
    int error = regcomp(&regex, pattern, flags), result = error ? 0 : regexec(&regex, text, count, groups, 0);
    printf("%s on %.20s: %d %d", pattern, text, error, result);
    for (size_t i = 0; !error && !result && i < count; i++)
        printf(" %d-%d", groups[i].rm_so, groups[i].rm_eo);
    puts("");
    if (!error)
        regfree(&regex);
}

static char *pick(char *to, const char *const *parts, size_t count, int length) {
    for (*to = 0; length > 0; length--)
        to = stpcpy(to, parts[below(count)]);
    return to;
}

static char *random_regex(char *to, int depth) {
    static const char *const ATOMS[] = {"a", "b", "c", ".", "[ab]", "[^a]"}, *const REPEATS[] = {
                                                                                 "",  "",    "",      "*",   "+",
                                                                                 "?", "{2}", "{0,2}", "{1,}"};
    for (int pieces = 1 + below(3); pieces > 0; pieces--) {
        to = depth > 0 && below(3) == 0 ? stpcpy(random_regex(stpcpy(to, "("), depth - 1), ")")
                                        : pick(to, ATOMS, LENGTH(ATOMS), 1);
        to = stpcpy(pick(to, REPEATS, LENGTH(REPEATS), 1), pieces > 1 && below(3) == 0 ? "|" : "");
    }
    return to;
}

static void regular(void) {
    static const char *const BASIC[][2] =
        {
            {"\\(a*\\)b\\1", "xaabaa"},
            {"^*a\\{2,3\\}$", "*aaa"},
            {"a^b$c+", "a^b$c+"},
            {"\\(a\\|bc\\)\\+", "bca"},
            {"\\<b\\w*\\>", "ab bc_ d"},
            {"\\(", ""},
            {"a\\)", ""},
            {"\\1", ""},
            {"a\\{2,1\\}", ""},
            {"a\\{1", ""},
            {"[z-a]", ""},
            {"[[:no:]]", ""},
            {"[ab", ""},
            {"a\\", ""},
            {"[]a[:digit:][.-.]]*", "]1-ax"},
            {"\\(a*\\)\\1b", "aaab"},
        },
                             *const EXTENDED[][2] = {
                                 {"(a|ab)(c|bcd)", "abcd"},
                                 {"(a*)*", "b"},
                                 {"(a*)+", "aab"},
                                 {"(a)|(b)", "b"},
                                 {"(a|b)*c{0}", "abc"},
                                 {"()a|", "b"},
                                 {"*a", ""},
                                 {"(.*)=(.*)", "a=b=c"},
                                 {"é+[[:alpha:]].", "xééüж"},
                                 {"(x+x+)+y", "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"},
                             };
    EACH(test, BASIC)
        match((*test)[0], 0, (*test)[1], 3);
    EACH(test, EXTENDED)
        match((*test)[0], REG_EXTENDED, (*test)[1], 3);
    match("^b.*[^x]$", REG_NEWLINE, "a\nbcd\ne", 1), match("Ж[éa-c].", REG_ICASE, "xжÉ€", 1);
    match("a\\Wb", REG_NEWLINE, "a\nb", 1);
    for (int i = 0; i < 1500; i++) {
        char pattern[600], text[16];
        random_regex(pattern, 2), pick(text, (const char *[]){"a", "b", "c"}, 3, below(12));
        match(pattern, REG_EXTENDED, text, 1);
    }
}

static void shell(void) {
    static const char *const PIECES[] = {"a", "b", "*", "*", "?", "/", ".", "[ab]", "[!a]", "\\*", "[[:upper:]]"};
    static const char *const LETTERS[] = {"a", "b", "A", "/", ".", "*"};
    static const int FLAGS[] = {0, FNM_PATHNAME, FNM_NOESCAPE, FNM_PATHNAME | FNM_LEADING_DIR};
    for (int i = 0; i < 4000; i++) {
        char pattern[64], name[16];
        pick(pattern, PIECES, LENGTH(PIECES), below(4)), pick(name, LETTERS, LENGTH(LETTERS), below(4));
        int flags = FLAGS[below(LENGTH(FLAGS))];
        printf("%s %s %d: %d\n", pattern, name, flags, fnmatch(pattern, name, flags));
    }
    SHOW(fnmatch("?[é]A", "жéa", FNM_CASEFOLD)), SHOW(fnmatch("[a", "[a", 0));
    SHOW(fnmatch("*/?a", "b/.a", FNM_PERIOD)), SHOW(fnmatch("*/?a", "b/.a", FNM_PERIOD | FNM_PATHNAME));
    mkdir("t", 0777), mkdir("t/a", 0777), mkdir("t/a/x", 0777), mkdir("t/b", 0777);
    creat("t/a/1.c", 0666), creat("t/b/2.c", 0666), creat("t/.h", 0666), creat("t/[", 0666);
    static const char *const PATTERNS[] = {"t/*", "t/*/*.c", "t/*/", "t/\\[", "t/.h*", "t/[ab]/x", "none/*", "t/a"};
    EACH(pattern, PATTERNS) {
        glob_t found;
        int result = glob(*pattern, GLOB_MARK, NULL, &found);
        printf("%s: %d", *pattern, result);
        for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
            printf(" %s", found.gl_pathv[i]);
        puts(""), globfree(&found);
    }
}

static void options(void) {
    static int flag;
    static const struct option LONG[] = {{"all", 0, &flag, 7}, {"alpha", 1, NULL, 'A'}, {"color", 2, NULL, 'C'}, {0}};
    static char *const WORDS[] = {"-a",      "-ab",     "-bx",  "-c", "-cy", "-z",  "--all", "--al", "--alp",
                                  "--col=x", "--all=1", "--no", "--", "-",   "one", "two",   "-alp"};
    static const char *const LETTERS[] = {"ab:c::", ":ab:c::", "+ab:", "-ab:"};
    dup2(STDOUT_FILENO, STDERR_FILENO);
    for (int i = 0; i < 600; i++) {
        char *argv[8] = {"program"};
        int argc = 1 + below(6), option;
        for (int j = 1; j < argc; j++)
            argv[j] = WORDS[below(LENGTH(WORDS))];
        optind = opterr = 0;
        while ((option = (i % 3 ? getopt_long : getopt_long_only)(argc, argv, LETTERS[i % 4], LONG, NULL)) != -1)
            printf("%d %s %d, ", option, optarg ?: "-", optind);
        for (int j = 1; j < argc; j++)
            printf("%s%s ", j == optind ? "|" : "", argv[j]);
        puts("");
    }
    fflush(stdout), optind = 0, opterr = 1;
    while (getopt_long(5, (char *[]){"program", "-z", "--no", "--all=1", "-b"}, "b:", LONG, NULL) != -1) {}
}

int main(void) {
    setlocale(LC_ALL, "C.UTF-8");
    regular(), shell(), options();
}
