/* Saves the counts of code that is built with -fprofile-generate. src/instrument/profile.rs describes the table. */
#include "helper.h"

#if defined __linux__ || defined __unix__
typedef __SIZE_TYPE__ size;
typedef struct file file;

file *fopen(const char *, const char *);
size fread(void *, size, size, file *);
size fwrite(const void *, size, size, file *);
void rewind(file *);
int fileno(file *);
int fclose(file *);
int flock(int, int);
int mkdir(const char *, unsigned);
void perror(const char *);

enum { EXCLUSIVE_LOCK = 2, LONGEST_PATH = 4096 };

/* The words of the header, and those that open a function's record. */
enum { MAGIC, KEYS, LENGTH, GREATEST, HEADER_WORDS };
enum { KEY, COUNT, RECORD_WORDS };

struct unit {
    union {
        struct unit *next;
        u64 room_for_next;
    };
    union {
        const char *path;
        u64 room_for_path;
    };
    u64 words[];
};

static struct unit *units;

INTERNAL void __tc_profile_register(struct unit *unit, const char *path) {
    unit->path = path;
    unit->next = units;
    units = unit;
}

static u64 greatest_count(const u64 *words) {
    u64 greatest = 0;
    for (size at = HEADER_WORDS; at < words[LENGTH];) {
        size end = at + RECORD_WORDS + words[at + COUNT];
        for (at += RECORD_WORDS; at < end; at++)
            if (words[at] > greatest)
                greatest = words[at];
    }
    return greatest;
}

/* Adds the counts of earlier runs, unless they are of another version of the unit. */
static void add_earlier_runs(u64 *words, file *stream) {
    u64 earlier[HEADER_WORDS];
    if (fread(earlier, sizeof earlier, 1, stream) != 1)
        return;
    if (earlier[MAGIC] != words[MAGIC] || earlier[KEYS] != words[KEYS] || earlier[LENGTH] != words[LENGTH])
        return;
    words[GREATEST] += earlier[GREATEST];
    for (size at = HEADER_WORDS; at < words[LENGTH];) {
        size first_count = at + RECORD_WORDS;
        size end = first_count + words[at + COUNT];
        for (; at < end; at++) {
            u64 word;
            if (fread(&word, sizeof word, 1, stream) != 1)
                return;
            if (at >= first_count)
                words[at] += word;
        }
    }
}

static void make_folders(const char *path) {
    char folder[LONGEST_PATH];
    for (size length = 0; path[length] && length < sizeof folder; length++) {
        folder[length] = 0;
        if (length > 0 && path[length] == '/')
            mkdir(folder, 0777);
        folder[length] = path[length];
    }
}

/* For reading and writing. No mode of fopen does that and also makes a file without emptying one that is there. */
static file *open_or_make(const char *path) {
    file *stream = fopen(path, "r+b");
    if (stream)
        return stream;
    make_folders(path);
    stream = fopen(path, "ab");
    if (stream)
        fclose(stream);
    return fopen(path, "r+b");
}

static void save(struct unit *unit) {
    file *stream = open_or_make(unit->path);
    if (!stream) {
        perror(unit->path);
        return;
    }
    /* Several processes of one program may end at once. */
    flock(fileno(stream), EXCLUSIVE_LOCK);
    add_earlier_runs(unit->words, stream);
    rewind(stream);
    size written = fwrite(unit->words, sizeof(u64), unit->words[LENGTH], stream);
    if (fclose(stream) != 0 || written != unit->words[LENGTH])
        perror(unit->path);
}

/* The lowest priority that a program may use is 101, so this runs after its destructors. */
__attribute__((destructor(100))) static void save_all(void) {
    u64 greatest = 0;
    for (struct unit *unit = units; unit; unit = unit->next) {
        u64 own = greatest_count(unit->words);
        if (own > greatest)
            greatest = own;
    }
    for (struct unit *unit = units; unit; unit = unit->next) {
        unit->words[GREATEST] = greatest;
        save(unit);
    }
}
#endif
