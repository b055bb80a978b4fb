/* Wide characters on streams. The buffer holds bytes in the locale's encoding, whatever the orientation. */

#include "stream.h"
#include "text/text.h"

int fwide(FILE *stream, int wanted) {
    HOLD(stream);
    if (stream->orientation == 0)
        stream->orientation = (wanted > 0) - (wanted < 0);
    return stream->orientation;
}

static wint_t fail_to_convert(FILE *stream) {
    stream->has_error = true;
    return fail(EILSEQ);
}

wint_t fgetwc(FILE *stream) {
    HOLD(stream);
    fwide(stream, 1);
    mbstate_t state = {0};
    for (bool is_first = true;; is_first = false) {
        if (peek_byte(stream) == EOF)
            return is_first ? WEOF : fail_to_convert(stream);
        wchar_t character;
        size_t length = mbrtowc(&character, (char *)stream->read_at, 1, &state);
        /* A byte that cuts a character short may start the next. */
        stream->read_at += length != INVALID || is_first;
        if (length != INCOMPLETE)
            return length == INVALID ? fail_to_convert(stream) : (wint_t)character;
    }
}

ALIAS(getwc, fgetwc);
wint_t getwchar(void) { return fgetwc(stdin); }

wint_t ungetwc(wint_t character, FILE *stream) {
    HOLD(stream);
    fwide(stream, 1);
    char bytes[MB_LEN_MAX];
    size_t length = character == WEOF ? INVALID : wcrtomb(bytes, character, NULL);
    if (length == INVALID || !__start_reading(stream) || stream->read_at < stream->buffer - PUSHBACK + length)
        return WEOF;
    stream->read_at -= length;
    memcpy(stream->read_at, bytes, length);
    stream->is_at_end = false;
    return character;
}

wint_t fputwc(wchar_t character, FILE *stream) {
    HOLD(stream);
    fwide(stream, 1);
    char bytes[MB_LEN_MAX];
    size_t length = wcrtomb(bytes, character, NULL);
    if (length == INVALID)
        return fail_to_convert(stream);
    return __write_bytes(stream, bytes, length) == length ? (wint_t)character : WEOF;
}

ALIAS(putwc, fputwc);
wint_t putwchar(wchar_t character) { return fputwc(character, stdout); }

wchar_t *fgetws(wchar_t *line, int room, FILE *stream) {
    if (room <= 0)
        return NULL;
    HOLD(stream);
    int length = 0;
    while (length < room - 1 && (length == 0 || line[length - 1] != '\n')) {
        wint_t character = fgetwc(stream);
        if (character == WEOF && (length == 0 || !stream->is_at_end))
            return NULL;
        if (character == WEOF)
            break;
        line[length++] = character;
    }
    line[length] = 0;
    return line;
}

int fputws(const wchar_t *text, FILE *stream) {
    HOLD(stream);
    for (; *text; text++)
        if (fputwc(*text, stream) == WEOF)
            return EOF;
    return 1;
}
