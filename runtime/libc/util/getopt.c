/* Parsing command lines. As in GNU's tools, options may follow operands, which end up last in argv. */

#include "libc.h"
#include <getopt.h>
#include <stdio.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt = '?';

/* What is left of a word with several short options. */
static char *cluster;
/* The operands that have been passed over. */
static int operands_start = 1;
static int operands_end = 1;

struct command {
    int argc;
    char **argv;
    const char *letters;
    const struct option *options;
    int *index;
    /* Whether a long option may have just one dash. */
    bool allows_one_dash;
    bool is_quiet;
};

static int complain(const struct command *command, int result, const char *format, const char *dashes, int length,
                    const char *name) {
    if (opterr && !command->is_quiet)
        fprintf(stderr, format, command->argv[0], dashes, length, name);
    return result == ':' && !command->is_quiet ? '?' : result;
}

static bool is_option(const char *word) { return word[0] == '-' && word[1]; }

/* Moves the words that have been parsed since the last operands in front of those. */
static void gather_operands(char **argv) {
    for (; operands_end < optind; operands_start++, operands_end++) {
        char *word = argv[operands_end];
        if (operands_start < operands_end) {
            memmove(argv + operands_start + 1, argv + operands_start, (operands_end - operands_start) * sizeof *argv);
            argv[operands_start] = word;
        }
    }
}

/* Moves to the next word with options. At the end, moves to the first operand instead. */
static bool find_option(const struct command *command, bool passes_operands) {
    if (operands_end > optind || optind > command->argc)
        operands_start = operands_end = optind;
    gather_operands(command->argv);
    while (passes_operands && optind < command->argc && !is_option(command->argv[optind]))
        operands_end = ++optind;
    if (optind < command->argc && command->argv[optind]) {
        if (strcmp(command->argv[optind], "--") != 0)
            return true;
        optind++;
        gather_operands(command->argv);
    }
    optind = operands_end = operands_start;
    return false;
}

static int short_option(const struct command *command) {
    const char *letter = cluster++;
    const char *known = *letter == ':' ? NULL : strchr(command->letters, *letter);
    bool takes_argument = known && known[1] == ':';
    if (takes_argument && *cluster)
        optarg = cluster;
    if (takes_argument || !*cluster) {
        cluster = NULL;
        optind++;
    }
    if (known && (!takes_argument || optarg || known[2] == ':'))
        return (unsigned char)*letter;
    if (known && optind < command->argc) {
        optarg = command->argv[optind++];
        return (unsigned char)*letter;
    }
    optopt = (unsigned char)*letter;
    if (known)
        return complain(command, ':', "%s: option requires an argument -- '%s%.*s'\n", "", 1, letter);
    return complain(command, '?', "%s: invalid option -- '%s%.*s'\n", "", 1, letter);
}

/* A name may be cut short, as long as all that start so mean the same. */
static const struct option *find_long(const struct option *option, const char *name, size_t length,
                                      bool *is_ambiguous) {
    const struct option *found = NULL;
    for (*is_ambiguous = false; option->name; option++) {
        if (strncmp(option->name, name, length) != 0)
            continue;
        if (!option->name[length]) {
            *is_ambiguous = false;
            return option;
        }
        if (!found)
            found = option;
        *is_ambiguous |= option->has_arg != found->has_arg || option->flag != found->flag || option->val != found->val;
    }
    return found;
}

static int long_option(const struct command *command, const char *dashes, char *name) {
    bool is_ambiguous;
    size_t length = strcspn(name, "=");
    const struct option *option = find_long(command->options, name, length, &is_ambiguous);
    if (!option && !dashes[1] && strchr(command->letters, *name)) {
        cluster = name;
        return short_option(command);
    }
    optind++;
    if (!option || is_ambiguous) {
        optopt = 0;
        const char *format = option ? "%s: option '%s%.*s' is ambiguous\n" : "%s: unrecognized option '%s%.*s'\n";
        return complain(command, '?', format, dashes, INT_MAX, name);
    }
    if (name[length] && option->has_arg == no_argument) {
        optopt = option->val;
        return complain(command, '?', "%s: option '%s%.*s' doesn't allow an argument\n", dashes, INT_MAX, option->name);
    }
    if (!name[length] && option->has_arg == required_argument && optind >= command->argc) {
        optopt = option->val;
        return complain(command, ':', "%s: option '%s%.*s' requires an argument\n", dashes, INT_MAX, option->name);
    }
    if (name[length])
        optarg = name + length + 1;
    else
        optarg = option->has_arg == required_argument ? command->argv[optind++] : NULL;
    if (command->index)
        *command->index = option - command->options;
    if (!option->flag)
        return option->val;
    *option->flag = option->val;
    return 0;
}

/* The letters may start with + to stop at the first operand, or - to get each as the argument of option 1. */
static int next_option(struct command command) {
    int mode = getenv("POSIXLY_CORRECT") ? '+' : 0;
    if (*command.letters == '+' || *command.letters == '-')
        mode = *command.letters++;
    command.is_quiet = *command.letters == ':';
    optarg = NULL;
    if (optind == 0) {
        optind = operands_start = operands_end = 1;
        cluster = NULL;
    }
    if (cluster)
        return short_option(&command);
    if (!find_option(&command, mode == 0))
        return -1;
    char *word = command.argv[optind];
    if (!is_option(word)) {
        if (mode != '-')
            return -1;
        /* In this mode, an operand is returned as the argument of option 1. */
        optarg = command.argv[optind++];
        return 1;
    }
    if (command.options && word[1] == '-')
        return long_option(&command, "--", word + 2);
    if (command.options && command.allows_one_dash && (word[2] || !strchr(command.letters, word[1])))
        return long_option(&command, "-", word + 1);
    cluster = word + 1;
    return short_option(&command);
}

int getopt(int argc, char *const argv[], const char *letters) {
    return next_option((struct command){argc, (char **)argv, letters});
}

int getopt_long(int argc, char *const argv[], const char *letters, const struct option *options, int *index) {
    return next_option((struct command){argc, (char **)argv, letters, options, index});
}

int getopt_long_only(int argc, char *const argv[], const char *letters, const struct option *options, int *index) {
    return next_option((struct command){argc, (char **)argv, letters, options, index, true});
}

int getsubopt(char **rest, char *const *names, char **value) {
    char *item = *rest;
    char *end = strchrnul(item, ',');
    *rest = end + (*end != 0);
    *end = 0;
    size_t length = strcspn(item, "=");
    for (int i = 0; names[i]; i++) {
        if (strncmp(names[i], item, length) == 0 && !names[i][length]) {
            *value = item[length] ? item + length + 1 : NULL;
            return i;
        }
    }
    *value = item;
    return -1;
}
