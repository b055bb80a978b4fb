/* A compiled regular expression: the program of a backtracking matcher. */
#pragma once

#include "bracket.h"
#include <regex.h>

enum operation {
    /* These take one character, or the text of a group. */
    CHARACTER, ANY, SET, BACK_REFERENCE,
    /* These look at the characters on both sides. */
    LINE_START, LINE_END, WORD_START, WORD_END, WORD_EDGE, NO_WORD_EDGE,
    /* Notes the position. Group n has the slots 2n and 2n + 1. */
    SAVE,
    /* These go `argument` steps ahead: always, as the second choice, or as the first. Distances stay right when code is
     * moved or copied. */
    JUMP, MAY_SKIP, MAY_REPEAT,
    ACCEPT,
};

struct step {
    enum operation operation;
    int argument;
    /* Numbers the steps that have a choice. */
    int choice;
};

struct set {
    /* What follows the opening bracket, and what that says of ASCII. */
    const char *text;
    uint32_t ascii[4];
};

struct __regex {
    struct step *steps;
    struct set *sets;
    size_t step_count;
    size_t step_room;
    size_t set_count;
    size_t set_room;
    size_t choice_count;
    int flags;
    bool has_back_references;
    char pattern[];
};

static inline int bracket_flags(const struct __regex *program) {
    return program->flags & REG_ICASE ? BRACKET_FOLDS_CASE : 0;
}
