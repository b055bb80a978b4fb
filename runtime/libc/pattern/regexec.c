/* Finds the leftmost, longest match of a regular expression.
 *
 * What can follow a choice depends only on the position, so each choice is tried once at each: the time is at most the
 * product of the two lengths. Back references break that, and with them every path is tried. */

#include "program.h"

/* An entry of the backtracking stack: a step and position that are still to be tried, or a slot and its old value. */
struct backtrack {
    bool is_slot;
    int index;
    int position;
};

struct matcher {
    const struct __regex *program;
    const char *text;
    int start;
    int end;
    int flags;
    /* Positions: where each group starts and ends, and then where the current path last made each choice. */
    int *slots;
    /* The groups' slots of the longest match so far. */
    int *best;
    size_t group_slots;
    struct backtrack *backtracks;
    size_t backtrack_count;
    size_t backtrack_room;
    /* A bit for each position and choice. It grows as the search goes. */
    unsigned char *tried;
    size_t tried_room;
    bool wants_longest;
    bool is_out_of_memory;
};

static bool run_out_of_memory(struct matcher *matcher) {
    matcher->is_out_of_memory = true;
    return false;
}

static bool remember(struct matcher *matcher, struct backtrack entry) {
    if (!RESERVE(matcher->backtracks, matcher->backtrack_room, matcher->backtrack_count + 1))
        return run_out_of_memory(matcher);
    matcher->backtracks[matcher->backtrack_count++] = entry;
    return true;
}

static bool set_slot(struct matcher *matcher, int index, int position) {
    struct backtrack old = {true, index, matcher->slots[index]};
    matcher->slots[index] = position;
    return remember(matcher, old);
}

static bool is_new_choice(struct matcher *matcher, int choice, int position) {
    if (matcher->program->has_back_references) {
        int slot = matcher->group_slots + choice;
        return matcher->slots[slot] != position && set_slot(matcher, slot, position);
    }
    uint64_t bit = (uint64_t)(position - matcher->start) * matcher->program->choice_count + choice;
    size_t byte = bit / 8;
    size_t old_room = matcher->tried_room;
    if (bit / 8 >= old_room) {
        if (bit / 8 > PTRDIFF_MAX || !RESERVE(matcher->tried, matcher->tried_room, byte + 1))
            return run_out_of_memory(matcher);
        memset(matcher->tried + old_room, 0, matcher->tried_room - old_room);
    }
    bool is_new = !(matcher->tried[byte] >> bit % 8 & 1);
    matcher->tried[byte] |= 1 << bit % 8;
    return is_new;
}

static inline wchar_t next_character(const struct matcher *matcher, int *position) {
    const char *at = matcher->text + *position;
    wchar_t character = *at & 0x80 ? __next_character(&at, matcher->text + matcher->end) : *at++;
    *position = at - matcher->text;
    return character;
}

static bool is_word_at(const struct matcher *matcher, int position) {
    if (position < 0 || position >= matcher->end)
        return false;
    for (int back = 1; back < MB_LEN_MAX && position > 0 && (matcher->text[position] & 0xc0) == 0x80; back++)
        position -= __is_utf8();
    wchar_t character = next_character(matcher, &position);
    return character == '_' || iswalnum(character);
}

static bool holds_at(const struct matcher *matcher, enum operation operation, int position) {
    bool has_lines = matcher->program->flags & REG_NEWLINE;
    if (operation == LINE_START)
        return (position == matcher->start && !(matcher->flags & REG_NOTBOL))
               || (has_lines && position > 0 && matcher->text[position - 1] == '\n');
    if (operation == LINE_END)
        return position == matcher->end ? !(matcher->flags & REG_NOTEOL) : has_lines && matcher->text[position] == '\n';
    bool before = is_word_at(matcher, position - 1);
    bool after = is_word_at(matcher, position);
    if (operation == WORD_START || operation == WORD_END)
        return before != after && after == (operation == WORD_START);
    return (before != after) == (operation == WORD_EDGE);
}

static inline bool is_same(const struct matcher *matcher, wchar_t a, wchar_t b) {
    return a == b || (matcher->program->flags & REG_ICASE && is_same_letter(a, b));
}

static inline bool admits(const struct matcher *matcher, const struct step *step, wchar_t character) {
    const struct __regex *program = matcher->program;
    if (step->operation == CHARACTER)
        return is_same(matcher, character, step->argument);
    if (step->operation == ANY)
        return character != '\n' || !(program->flags & REG_NEWLINE);
    const struct set *set = &program->sets[step->argument];
    if (character < 0x80)
        return set->ascii[character / 32] >> character % 32 & 1;
    const char *text = set->text;
    return __match_bracket(&text, text + strlen(text), character, bracket_flags(program)) > 0;
}

static bool take_group_again(const struct matcher *matcher, int group, int *position) {
    int at = matcher->slots[2 * group];
    int end = matcher->slots[2 * group + 1];
    while (at < end)
        if (*position == matcher->end
            || !is_same(matcher, next_character(matcher, &at), next_character(matcher, position)))
            return false;
    return end >= 0;
}

/* Follows one path, always taking the first choice. Returns the position at which it matches, or -1. */
static int follow(struct matcher *matcher, int index, int position) {
    for (bool goes_on = true; goes_on;) {
        const struct step *step = &matcher->program->steps[index];
        int next = index + 1;
        int other = index + step->argument;
        switch (step->operation) {
        case CHARACTER: case ANY: case SET:
            goes_on = position < matcher->end && admits(matcher, step, next_character(matcher, &position));
            break;
        case BACK_REFERENCE:
            goes_on = take_group_again(matcher, step->argument, &position);
            break;
        case SAVE:
            goes_on = set_slot(matcher, step->argument, position);
            break;
        case JUMP:
            next = other;
            break;
        case MAY_REPEAT:
            next = other;
            other = index + 1;
            /* fall through */
        case MAY_SKIP:
            goes_on = is_new_choice(matcher, step->choice, position)
                      && remember(matcher, (struct backtrack){false, other, position});
            break;
        case ACCEPT:
            return position;
        default:
            goes_on = holds_at(matcher, step->operation, position);
        }
        index = next;
    }
    return -1;
}

/* Of the paths that give the longest match, the first counts. */
static bool match_at(struct matcher *matcher, int start) {
    struct backtrack entry = {.index = 0, .position = start};
    for (;;) {
        int end = -1;
        if (entry.is_slot)
            matcher->slots[entry.index] = entry.position;
        else
            end = follow(matcher, entry.index, entry.position);
        if (end > matcher->best[1]) {
            memcpy(matcher->best, matcher->slots, matcher->group_slots * sizeof *matcher->best);
            matcher->best[0] = start;
            matcher->best[1] = end;
        }
        bool is_settled = end == matcher->end || (end >= 0 && !matcher->wants_longest);
        if (is_settled || matcher->backtrack_count == 0 || matcher->is_out_of_memory)
            return matcher->best[1] >= 0;
        entry = matcher->backtracks[--matcher->backtrack_count];
    }
}

static int search(struct matcher *matcher) {
    for (int start = matcher->start;; next_character(matcher, &start)) {
        bool is_found = match_at(matcher, start);
        if (matcher->is_out_of_memory)
            return REG_ESPACE;
        if (is_found)
            return 0;
        if (start >= matcher->end)
            return REG_NOMATCH;
    }
}

int regexec(const regex_t *regex, const char *text, size_t count, regmatch_t groups[], int flags) {
    const struct __regex *program = regex->__program;
    size_t end = flags & REG_STARTEND ? (size_t)groups[0].rm_eo : strlen(text);
    size_t group_slots = 2 * (regex->re_nsub + 1);
    size_t all_size = (2 * group_slots + program->choice_count) * sizeof(int);
    int *all = end < INT_MAX ? malloc(all_size) : NULL;
    if (!all)
        return REG_ESPACE;
    memset(all, -1, all_size);
    if (program->flags & REG_NOSUB)
        count = 0;
    struct matcher matcher = {
        .program = program,
        .text = text,
        .start = flags & REG_STARTEND ? groups[0].rm_so : 0,
        .end = end,
        .flags = flags,
        .best = all,
        .slots = all + group_slots,
        .group_slots = group_slots,
        .wants_longest = count > 0,
    };
    int result = search(&matcher);
    for (size_t i = 0; result == 0 && i < count; i++)
        groups[i] = i <= regex->re_nsub ? (regmatch_t){all[2 * i], all[2 * i + 1]} : (regmatch_t){-1, -1};
    free(matcher.backtracks);
    free(matcher.tried);
    free(all);
    return result;
}
