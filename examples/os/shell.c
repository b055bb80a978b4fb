/* Reads commands from the console. */

#include "kernel.h"

static void help(const char *argument);

static void list(const char *argument) {
    union sector directory;
    if (!read_sector(DIRECTORY_SECTOR, &directory))
        return print("cannot read the disk\n");
    for (int index = 0; index < MOST_FILES && directory.files[index].name[0]; index++)
        print("%s\t%u\n", directory.files[index].name, directory.files[index].size);
}

static void show(const char *name) {
    struct file file;
    union sector sector;
    if (!fs_find(name, &file))
        return print("no such file: %s\n", name);
    for (uint32_t offset = 0; offset < file.size; offset++) {
        if (offset % SECTOR_SIZE == 0 && !read_sector(file.sector + offset / SECTOR_SIZE, &sector))
            return print("cannot read the disk\n");
        put_char(sector.bytes[offset % SECTOR_SIZE]);
    }
}

static void echo(const char *text) {
    print("%s\n", text);
}

static void uptime(const char *argument) {
    print("%u ms\n", ticks * (1000 / TICKS_PER_SECOND));
}

static void quit(const char *argument) {
    power_off();
}

static const struct command {
    const char *name;
    void (*run)(const char *argument);
} commands[] = {{"help", help}, {"ls", list}, {"cat", show}, {"echo", echo}, {"uptime", uptime}, {"quit", quit}, {0}};

static void help(const char *argument) {
    for (const struct command *command = commands; command->name; command++)
        print("%s\n", command->name);
}

static void read_line(char *line, int capacity) {
    int length = 0;
    for (char c; (c = get_char()) != '\r' && c != '\n';) {
        if (c == '\b' || c == 0x7f) {
            if (length > 0)
                length--, print("\b \b");
        } else if (length < capacity - 1) {
            put_char(line[length++] = c);
        }
    }
    line[length] = 0;
    put_char('\n');
}

static void run(char *line) {
    char *argument = line;
    while (*argument && *argument != ' ')
        argument++;
    if (*argument)
        *argument++ = 0;
    for (const struct command *command = commands; command->name; command++)
        if (is_same(command->name, line))
            return command->run(argument);
    if (*line)
        print("unknown command: %s\n", line);
}

_Noreturn void shell(void) {
    for (;;) {
        char line[80];
        print("> ");
        read_line(line, sizeof line);
        run(line);
    }
}
