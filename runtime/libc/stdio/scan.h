/* The input of scanf. It looks one character ahead, and so never has to give one back. */
#pragma once

#include "text/text.h"
#include <stdarg.h>
#include <stdio.h>

struct scanner {
    /* The next character, or EOF. */
    int (*peek)(struct scanner *);
    void (*skip)(struct scanner *);
    /* They read one of these. */
    FILE *stream;
    struct text text;
    /* How many characters have been taken. */
    size_t count;
    /* How many more the current field may have. */
    size_t field_room;
};

/* The input is as wide as the format. */
int __scan(struct scanner *scanner, struct text format, va_list arguments);
