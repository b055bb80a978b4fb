// Calls of the library that the optimiser replaces must still do what the library does.
// stdout: line
// stdout: xtext
// stdout: 100%
// stdout: yabcz
// stdout: count
#define _GNU_SOURCE
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define NOINLINE __attribute__((noinline))
#define SIGN(number) (((number) > 0) - ((number) < 0))
#define HOLDS(bytes) (memcmp(opaque(buffer), bytes, sizeof bytes - 1) == 0)

static const char padded[12] = "abc", unended[3] = "abc";
static char buffer[100];

NOINLINE static char *opaque(const char *text) {
    char *volatile same = (char *)text;
    return same;
}

static char *fresh(void) { return memset(opaque(buffer), '#', sizeof buffer); }

static void copies(void) {
    CHECK(strcpy(fresh(), "text") == buffer && HOLDS("text\0#"));
    CHECK(strcpy(fresh(), padded + 1) == buffer && HOLDS("bc\0#"));
    CHECK(stpcpy(fresh(), "text") == buffer + 4 && HOLDS("text\0#"));
    CHECK(mempcpy(fresh(), "text", 3) == buffer + 3 && HOLDS("tex#"));
    CHECK(strncpy(fresh(), "text", 3) == buffer && HOLDS("tex#"));
    CHECK(strncpy(fresh(), "text", 5) == buffer && HOLDS("text\0#"));
    CHECK(strncpy(fresh(), "a\0b", 7) == buffer && HOLDS("a\0\0\0\0\0\0#"));
    CHECK(strncpy(fresh(), unended, 3) == buffer && HOLDS("abc#"));
    CHECK(strncpy(fresh(), "", 90) == buffer && buffer[89] == 0 && buffer[90] == '#');
    CHECK(strcat(strcpy(fresh(), opaque("ab")), "cd") == buffer && HOLDS("abcd\0#"));
    CHECK(strncat(buffer, "efg", 2) == buffer && strncat(buffer, "h", 5) == buffer && HOLDS("abcdefh\0#"));
    bzero(fresh(), 3);
    bcopy("xy", buffer + 1, 2);
    CHECK(HOLDS("\0xy#"));
}

static void searches(void) {
    const char *text = padded;
    CHECK(strlen(text + 5) == 0 && strnlen(text, 2) == 2 && strnlen(unended, 3) == 3);
    CHECK(strchr(text, 'c') == text + 2 && strchr(text, 0) == text + 3 && !strchr(text, 'z'));
    CHECK(strchr(text, 256 + 'b') == text + 1 && strrchr(text, 0) == text + 3 && strstr(text, "bc") == text + 1);
    CHECK(memchr(text, 0, 12) == text + 3 && !memchr(text, 'c', 2) && strpbrk(text, "zc") == text + 2);
    CHECK(strspn(text, "ba") == 2 && strcspn(text, "c") == 2 && strcspn(text, "z") == 3);
    char *other = opaque("hello");
    CHECK(strchr(other, 0) == other + 5 && strstr(other, "") == other && strstr(other, "l") == other + 2);
    CHECK(!strpbrk(other, "") && strspn(other, "") == 0 && strcspn(other, "") == 5 && strpbrk(other, "o") == other + 4);
    CHECK(strlen(other) && !strlen(other + 5));
}

static void comparisons(void) {
    static const char *const texts[] = {"", "a", "ab", "abc", "abd", "b", "\377", "a\377", "abcd"};
    for (int index = 0; index < COUNT(texts); index++) {
        char *text = opaque(texts[index]), room[8];
        memset(room, '#', sizeof room);
        strcpy(room, text);
#define AGREES(constant) \
    CHECK(SIGN(strcmp(text, constant)) == SIGN(strcmp(text, opaque(constant)))); \
    CHECK(SIGN(strcmp(constant, text)) == SIGN(strcmp(opaque(constant), text))); \
    CHECK(SIGN(strncmp(text, constant, 1)) == SIGN(strncmp(text, opaque(constant), strlen(opaque("1"))))); \
    CHECK(SIGN(strncmp(constant, text, 2)) == SIGN(strncmp(opaque(constant), text, 2))); \
    CHECK(!strcmp(room, constant) == !strcmp(text, opaque(constant))); \
    CHECK(!strncmp(room, constant, 3) == !strncmp(text, opaque(constant), 3))
        CHECK(!strcmp(text, "a") + !strcmp(text, "ab") == (index == 1 || index == 2));
        AGREES("");
        AGREES("a");
        AGREES("ab");
        AGREES("\377");
        AGREES("abcd");
    }
    CHECK(strcmp(padded, "ab\377") < 0 && strncmp(unended, "abcd", 3) == 0 && memcmp(padded, "abc\0\1", 5) < 0);
}

static void print_list(const char *unused, ...) {
    va_list list;
    va_start(list, unused);
    vprintf("z\n", list);
    va_end(list);
}

static void printing(void) {
    const char *line = "line\n";
    printf(line);
    printf("");
    printf("%c", 'x');
    printf("%s\n", opaque("text"));
    printf("%s", "100%\n");
    fputs("y", stdout);
    fprintf(stdout, "ab");
    fprintf(stdout, "%s", opaque("c"));
    print_list("");
    CHECK(fprintf(stdout, "count\n") == 6);
    CHECK(sprintf(fresh(), "plain") == 5 && HOLDS("plain\0#"));
    CHECK(sprintf(fresh(), "%s", opaque("ab")) == 2 && HOLDS("ab\0#"));
    CHECK(sprintf(fresh(), "%%") == 1 && HOLDS("%\0#"));
    CHECK(snprintf(fresh(), 5, "plain") == 5 && HOLDS("plai\0#"));
    CHECK(snprintf(fresh(), 6, "%s", "plain") == 5 && HOLDS("plain\0#"));
}

NOINLINE static char *cleared(size_t size) {
    char *block = malloc(size);
    if (block)
        memset(block, 0, size);
    return block;
}

NOINLINE static char *overwritten(size_t size) {
    char *block = malloc(size);
    block[70] = 1;
    return memset(block, 0, size);
}

NOINLINE static void arithmetic(double x, float y) {
    CHECK(pow(x, 2) == 6.25 && pow(x, 1) == x && pow(x, 0) == 1 && pow(x + 1.5, -1) == 0.25 && pow(x, 3) == 15.625);
    CHECK(floor(y) == -2 && ceil(y) == -1 && round(y) == -2 && rint(y) == -2 && trunc(y) == -1);
    CHECK(copysign(x, y) == -2.5 && copysignf(y, x) == 1.5f && signbit(copysign(0, y)) && (float)sqrt(y * y) == 1.5f);
    CHECK(rint(x) == 2 && nearbyint(x + 1) == 4 && nearbyintf(y) == -2 && fmin(x, NAN) == x);
}

int main(void) {
    copies();
    searches();
    comparisons();
    printing();
    free(opaque(memset(opaque(malloc(200)), 1, 200)));
    CHECK(cleared(200)[199] == 0 && overwritten(200)[70] == 0);
    arithmetic(2.5, -1.5f);
}
