/* UTF-8, wide characters and iconv. */

#include "show.h"
#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <time.h>
#include <uchar.h>
#include <wchar.h>
#include <wctype.h>

static void conversions(void) {
    static const char *const TEXTS[] = {
        "", "a", "é", "€", "😀", "\xc3", "\xe2\x82", "\x80", "\xc0\x80", "\xed\xa0\x80", "\xe2(", "a€b"};
    EACH(text, TEXTS) {
        wchar_t wide[8] = {0};
        char back[16] = "";
        printf("%d ", (int)mbrtowc(wide, *text, strlen(*text), &(mbstate_t){0}));
        int count = mbstowcs(wide, *text, 8);
        printf("%d %d ", count, count > 0 ? (int)wcstombs(back, wide, 3) : 0);
        printf("%x %s\n", count > 0 ? (int)wide[0] : 0, back);
    }
    mbstate_t state = {0};
    char16_t units[2];
    char bytes[8] = "";
    SHOW((int)mbrtoc16(units, "😀", 4, &state)), SHOW((int)mbrtoc16(units + 1, "", 0, &state)), SHOW(units[0]),
        SHOW(units[1]);
    SHOW(c16rtomb(bytes, units[0], &state)), SHOW(c16rtomb(bytes, units[1], &state)), SHOW_TEXT(bytes);
}

static void classes(void) {
    for (const wchar_t *c = L"aZ5_ \té\u00a0ßÿΣςжЖ中あ\u0301\u2003\u2028—😀٣\U00010400"; *c; c++)
        printf("%x: %d%d%d%d%d%d%d %x %x %d\n", (int)*c, !iswalpha(*c), !iswupper(*c), !iswlower(*c), !iswspace(*c),
               !iswpunct(*c), !iswprint(*c), !iswctype(*c, wctype("blank")), towupper(*c), towlower(*c), wcwidth(*c));
}

static void formats(void) {
    wchar_t wide[64], word[8];
    int number;
    printf("%5ls|%.3ls|%lc|\n", L"é€", L"é€", L'ж');
    SHOW(swprintf(wide, 64, L"%4s|%-4ls|%.1s|%c|%5.1f€", "é", L"ж", "€x", 'a', 2.25)), printf("%ls\n", wide);
    SHOW(swprintf(wide, 3, L"abc")), SHOW(swscanf(L"ж€ 12", L"%ls%d", word, &number)), printf("%ls %d\n", word, number);
    SHOW(sscanf("жук", "%ls", word)), SHOW(wcslen(word)), SHOW(wcstol(L" 0x1fж", NULL, 0)), SHOW(wcstod(L"1e3", NULL));
    SHOW(wcstol(L"\u2003 12", NULL, 10)), SHOW(wcstod(L"\u30003", NULL));
    SHOW(swscanf(L"a\u2003 7", L"%ls\u2003%d", word, &number)), printf("%ls %d\n", word, number);
    SHOW(wcsftime(wide, 64, L"%Y年%b", &(struct tm){.tm_year = 99})), printf("%ls\n", wide);
    FILE *file = fopen("file", "w+");
    fwprintf(file, L"ж%d€\n", 42), rewind(file), SHOW(fwide(file, 0) > 0), SHOW(ungetwc(fgetwc(file), file));
    SHOW(fwscanf(file, L"ж%d", &number)), SHOW(number), printf("%ls", fgetws(wide, 64, file));
}

static void recode(const char *to, const char *from, char *input, size_t size) {
    char bytes[12], *output = bytes;
    size_t room = sizeof bytes;
    errno = 0;
    int result = iconv(iconv_open(to, from), &input, &size, &output, &room);
    printf("%s: %d %d %zu", to, result, result < 0 ? errno : 0, size);
    for (char *at = bytes; at < output; at++)
        printf(" %02x", *at & 0xff);
    puts("");
}

int main(void) {
    SHOW_TEXT(setlocale(LC_ALL, NULL)), SHOW(MB_CUR_MAX), SHOW_TEXT(setlocale(LC_ALL, "xx_XX.KOI9"));
    SHOW_TEXT(setlocale(LC_CTYPE, "C.UTF-8")), SHOW_TEXT(nl_langinfo(CODESET)), SHOW_TEXT(localeconv()->decimal_point);
    char *mixed = strdup(setlocale(LC_ALL, NULL));
    setlocale(LC_ALL, "C"), setlocale(LC_ALL, mixed), SHOW_TEXT(setlocale(LC_CTYPE, NULL)),
        SHOW_TEXT(setlocale(LC_TIME, NULL));
    uselocale(newlocale(LC_ALL_MASK, "C", NULL)), SHOW(MB_CUR_MAX), uselocale(LC_GLOBAL_LOCALE);
    conversions(), classes(), formats();
    recode("UTF-16BE", "UTF-8", "a😀", 5), recode("UTF-16", "ISO-8859-1", "\xe9", 1), recode("latin1", "utf8", "é€", 5);
    recode("UTF-8", "UTF-16", "\xfe\xff\x20\xac\xd8", 5), recode("UTF-32LE", "ASCII", "abcd", 4);
}
