/* What the parts of printf share. */
#pragma once

#include "number/exact.h"
#include "text/text.h"
#include <stdarg.h>

/* Where the output goes. */
struct printer {
    /* Bytes are copied here while they fit. Otherwise `spill` gets them. */
    char *at;
    size_t room;
    void (*spill)(struct printer *, const char *bytes, size_t size);
    /* Set if the output is wide. There is no room then, so all else comes through `spill`, as ASCII. */
    void (*put_wide)(struct printer *, wchar_t);
    size_t count;
    bool has_failed;
};

/* `% [position$] flags [width] [.precision] size letter` */
struct conversion {
    bool is_left;
    bool is_alternative;
    bool pads_with_zeros;
    /* What a number that is not negative starts with: nothing, a plus or a space. */
    char plus;
    int width;
    /* Negative if none is given. */
    int precision;
    enum size size;
    int letter;
};

/* Returns the length of the output, or -1 and sets errno. */
int __print(struct printer *printer, struct text format, va_list arguments);

void __put(struct printer *printer, const char *bytes, size_t size);
void __put_repeated(struct printer *printer, char byte, size_t count);
/* Puts what comes before `length` characters: spaces, the prefix and zeros. Returns how many spaces must follow. */
size_t __open_field(struct printer *printer, const struct conversion *conversion, const char *prefix, size_t length);
void __print_float(struct printer *printer, struct conversion conversion, union floating value);
