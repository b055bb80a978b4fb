/* The string functions at every alignment and next to pages that cannot be read, and sorting. */

#include "show.h"
#include <ctype.h>
#include <libgen.h>
#include <search.h>
#include <sys/mman.h>

enum { SIZE = 8192 };

static char *fenced(void) {
    char *start = mmap(NULL, 3 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + SIZE, SIZE, PROT_READ | PROT_WRITE);
    return start + SIZE;
}

static char *place(char *area, size_t size) {
    return below(2) ? area + below(20) : area + SIZE - size - below(2) * below(20);
}

static unsigned hash(const char *bytes, size_t size) {
    unsigned result = 0;
    while (size > 0)
        result = result * 31 + (unsigned char)bytes[--size];
    return result;
}

static void searches(char *left, char *right) {
    size_t length = below(below(4) ? 40 : 300);
    char *a = place(left, length + 1), *b = place(right, length + 1), needle[8] = "";
    for (size_t i = 0; i < length; i++)
        a[i] = "aab\377"[below(below(8) ? 3 : 4)];
    a[length] = 0;
    strcpy(b, a);
    if (length > 0 && below(3))
        b[below(length)] = "\0ac\200"[below(4)];
    for (size_t i = 0, count = below(sizeof needle); i < count; i++)
        needle[i] = "ab"[below(2)];
#define AT(found) ((found) ? (char *)(found) - a : -1)
    printf("%zu %d %d ", strlen(a), sign(strcmp(a, b)), sign(memcmp(a, b, length)));
    printf("%td %td %td ", AT(strchr(a, 0377)), AT(strrchr(a, 'b')), AT(memchr(a, 0377, length)));
    printf("%td %td %td ", AT(memchr(a, 0, SIZE_MAX)), AT(strstr(a, needle)),
           AT(memmem(a, length, needle, strlen(needle))));
    printf("%zu %zu %d\n", strspn(a, "ab"), strcspn(a, needle), sign(strncmp(a, b, length / 2)));
}

static void copies(char *left, char *right) {
    size_t size = below(below(30) ? 150 : 5000), reach = size + 200;
    for (size_t i = 0; i < reach; i++)
        left[i] = i * 7 + i / 251;
    size_t to = below(100), from = below(100), start = below(40);
    memmove(left + to, left + from, size);
    memset(right, 1, reach);
    memcpy(right + from, left + to, size);
    memset(right + start, 0x1fe, size / 2);
    printf("%x %x\n", hash(left, reach), hash(right, reach));
}

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }
static int by_value(const void *a, const void *b) { return (intptr_t)a - (intptr_t)b; }

static void visit(const void *node, VISIT when, int depth) {
    assert(depth < 12);
    if (when == postorder || when == leaf)
        printf("%d ", (int)*(const intptr_t *)node);
}

static void containers(void) {
    int numbers[1000];
    EACH(number, numbers)
        *number = below(3000);
    qsort(numbers, LENGTH(numbers), sizeof *numbers, by_tens);
    SHOW(hash((char *)numbers, sizeof numbers)),
        SHOW(*(int *)bsearch(numbers + 9, numbers, 1000, sizeof(int), by_tens) / 10);
    void *root = NULL;
    for (intptr_t i = 0; i < 600; i++)
        tsearch((void *)(i / 3), &root, by_value), tdelete((void *)(intptr_t)below(200), &root, by_value);
    twalk(root, visit);
    hcreate(4), hsearch((ENTRY){"a", "1"}, ENTER), hsearch((ENTRY){"a", "2"}, ENTER);
    SHOW_TEXT((char *)hsearch((ENTRY){"a"}, FIND)->data), SHOW(!hsearch((ENTRY){"b"}, FIND));
}

int main(void) {
    char *left = fenced(), *right = fenced();
    for (int i = 0; i < 3000; i++)
        searches(left, right), copies(left, right);
    containers();
    static const char *const VERSIONS[] = {"000", "00", "01",  "010", "09", "0",  "1",
                                           "9",   "10", "a1b", "a12", "a1", "1a", ""};
    EACH(a, VERSIONS)
        EACH(b, VERSIONS)
            printf("%d", sign(strverscmp(*a, *b)));
    static const char *const PATHS[] = {"", "/", "///", "a", "a/", "/a", "/a//b//", "..", "a/b/c"};
    EACH(path, PATHS)
        printf("%s %s\n", dirname(strdup(*path)), basename(strdup(*path)));
    for (int c = EOF; c < 256; c++)
        printf("%d%d%d%d%d%d %d\n", !isalnum(c), !isspace(c), !ispunct(c), !iscntrl(c), !isxdigit(c), !isprint(c),
               toupper(c));
    for (char text[] = ",a,,b c,", *word = strtok(text, ", "); word; word = strtok(NULL, ", "))
        puts(word);
    char pairs[] = "abcde";
    swab(pairs, pairs, 5), puts(pairs);
    for (int error = -1; error < 140; error++)
        puts(strerror(error));
}
