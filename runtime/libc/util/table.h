/* Reading the tables in /etc, which have a record on each line. */
#pragma once

#include "libc.h"
#include <stdio.h>

/* One that is all zeros is closed. */
struct table {
    FILE *file;
    char *line;
    size_t line_room;
    /* The fields of the current line, and then a null pointer. */
    char **fields;
    size_t count;
    size_t field_room;
};

/* Reads the next line that has at least `least` fields, opening the file if need be. With the separator ' ', fields
 * are words and # starts a comment. */
bool __next_row(struct table *table, const char *path, char separator, size_t least);
/* The next read starts from the top. The current row stays. */
void __rewind_table(struct table *table);
void __free_table(struct table *table);
