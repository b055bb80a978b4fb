/* Reading the tables in /etc. */

#include "table.h"

static bool split(struct table *table, char separator) {
    bool has_words = separator == ' ';
    table->line[strcspn(table->line, has_words ? "#\n" : "\n")] = 0;
    table->count = 0;
    const char *separators = has_words ? " \t\r" : (char[]){separator, 0};
    char *rest = table->line;
    while (rest) {
        char *field = strsep(&rest, separators);
        if (!RESERVE(table->fields, table->field_room, table->count + 2))
            return false;
        table->fields[table->count] = field;
        table->count += *field || !has_words;
        table->fields[table->count] = NULL;
    }
    return true;
}

bool __next_row(struct table *table, const char *path, char separator, size_t least) {
    if (!table->file)
        table->file = fopen(path, "re");
    if (!table->file)
        return false;
    while (getline(&table->line, &table->line_room, table->file) >= 0 && split(table, separator))
        if (table->count >= least && *table->line != '#')
            return true;
    return false;
}

void __rewind_table(struct table *table) {
    if (table->file)
        fclose(table->file);
    table->file = NULL;
}

void __free_table(struct table *table) {
    __rewind_table(table);
    free(table->line);
    free(table->fields);
}
