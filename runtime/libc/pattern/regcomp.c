/* Compiles basic and extended regular expressions, with GNU's \| \+ \? \< \> \b \B \w \W \s and \S. */

#include "program.h"

enum { MOST_STEPS = 1 << 22, DEEPEST_GROUP = 1000, UNBOUNDED = INT_MAX };

struct compiler {
    struct __regex *program;
    const char *at;
    const char *end;
    bool is_extended;
    int group_count;
    int depth;
    int error;
    /* A bit for each of the first nine groups that has ended. */
    unsigned closed_groups;
};

static bool refuse(struct compiler *compiler, int error) {
    if (!compiler->error)
        compiler->error = error;
    return false;
}

/* Opens a gap of `count` steps at `place`. */
static struct step *make_room(struct compiler *compiler, size_t place, size_t count) {
    struct __regex *program = compiler->program;
    size_t moved = program->step_count - place;
    size_t total = program->step_count + count;
    if (total > MOST_STEPS || !RESERVE(program->steps, program->step_room, total)) {
        refuse(compiler, REG_ESPACE);
        return NULL;
    }
    memmove(program->steps + place + count, program->steps + place, moved * sizeof(struct step));
    program->step_count = total;
    return program->steps + place;
}

static size_t here(const struct compiler *compiler) { return compiler->program->step_count; }

static bool insert(struct compiler *compiler, size_t place, enum operation operation, int argument) {
    struct step *step = make_room(compiler, place, 1);
    if (step)
        *step = (struct step){operation, argument};
    return step;
}

static bool emit(struct compiler *compiler, enum operation operation, int argument) {
    return insert(compiler, here(compiler), operation, argument);
}

/* The length of an operator, which in a basic expression follows a backslash, or 0 if it does not come next. */
static size_t operator_length(const struct compiler *compiler, const char *at, char operator) {
    bool is_escaped = !compiler->is_extended && operator != '*';
    return (!is_escaped || *at == '\\') && at[is_escaped] == operator ? 1 + is_escaped : 0;
}

static bool take_operator(struct compiler *compiler, char operator) {
    size_t length = operator_length(compiler, compiler->at, operator);
    compiler->at += length;
    return length > 0;
}

static bool is_branch_end(const struct compiler *compiler, const char *at) {
    bool closes = (compiler->depth > 0 || !compiler->is_extended) && operator_length(compiler, at, ')');
    return !*at || closes || operator_length(compiler, at, '|');
}

/* `*text` moves past the set. */
static bool emit_set(struct compiler *compiler, const char **text, bool bars_newline) {
    struct __regex *program = compiler->program;
    struct set set = {*text};
    const char *end = *text + strlen(*text);
    for (int c = 0; c < 0x80; c++) {
        *text = set.text;
        int result = __match_bracket(text, end, c, bracket_flags(program));
        if (result < 0)
            return refuse(compiler, -result);
        set.ascii[c / 32] |= (uint32_t)(result && !(c == '\n' && bars_newline)) << c % 32;
    }
    if (!RESERVE(program->sets, program->set_room, program->set_count + 1))
        return refuse(compiler, REG_ESPACE);
    program->sets[program->set_count] = set;
    return emit(compiler, SET, program->set_count++);
}

static bool escape(struct compiler *compiler) {
    if (!*compiler->at)
        return refuse(compiler, REG_EESCAPE);
    wchar_t c = __next_character(&compiler->at, compiler->end);
    switch (c) {
    case '<': return emit(compiler, WORD_START, 0);
    case '>': return emit(compiler, WORD_END, 0);
    case 'b': return emit(compiler, WORD_EDGE, 0);
    case 'B': return emit(compiler, NO_WORD_EDGE, 0);
    case 'w': return emit_set(compiler, &(const char *){"[:alnum:]_]"}, false);
    case 'W': return emit_set(compiler, &(const char *){"^[:alnum:]_]"}, false);
    case 's': return emit_set(compiler, &(const char *){"[:space:]]"}, false);
    case 'S': return emit_set(compiler, &(const char *){"^[:space:]]"}, false);
    case '1' ... '9':
        compiler->program->has_back_references = true;
        if (!(compiler->closed_groups >> (c - '0') & 1))
            return refuse(compiler, REG_ESUBREG);
        return emit(compiler, BACK_REFERENCE, c - '0');
    default: return emit(compiler, CHARACTER, c);
    }
}

static bool alternatives(struct compiler *compiler);

/* `( alternatives )` */
static bool group(struct compiler *compiler) {
    int number = ++compiler->group_count;
    if (++compiler->depth > DEEPEST_GROUP)
        return refuse(compiler, REG_ESPACE);
    if (!emit(compiler, SAVE, 2 * number) || !alternatives(compiler))
        return false;
    compiler->depth--;
    if (number <= 9)
        compiler->closed_groups |= 1 << number;
    return take_operator(compiler, ')') ? emit(compiler, SAVE, 2 * number + 1) : refuse(compiler, REG_EPAREN);
}

/* In a basic expression, ^ and $ are anchors only at the ends of a branch, and * at its start is a character. */
static bool atom(struct compiler *compiler, bool is_first) {
    if (take_operator(compiler, '('))
        return group(compiler);
    if (take_operator(compiler, '{') || (compiler->is_extended && strchr("*+?", *compiler->at)))
        return refuse(compiler, REG_BADRPT);
    wchar_t c = __next_character(&compiler->at, compiler->end);
    if (c == '^' && (compiler->is_extended || is_first))
        return emit(compiler, LINE_START, 0);
    if (c == '$' && (compiler->is_extended || is_branch_end(compiler, compiler->at)))
        return emit(compiler, LINE_END, 0);
    if (c == '[')
        return emit_set(compiler, &compiler->at, *compiler->at == '^' && compiler->program->flags & REG_NEWLINE);
    return c == '\\' ? escape(compiler) : emit(compiler, c == '.' ? ANY : CHARACTER, c);
}

/* Repeats the code from `start` on: x{2,4} becomes xx(x(x)?)?, and x* becomes (x+)?. */
static bool repeat(struct compiler *compiler, size_t start, int least, int most) {
    struct __regex *program = compiler->program;
    size_t size = here(compiler) - start;
    size_t copies = most == UNBOUNDED ? MAX(least, 1) : most;
    if (copies == 0)
        program->step_count = start;
    for (size_t i = 1; i < copies; i++) {
        if (i >= (size_t)least && !emit(compiler, MAY_SKIP, 0))
            return false;
        struct step *copy = make_room(compiler, here(compiler), size);
        if (!copy)
            return false;
        memcpy(copy, program->steps + start, size * sizeof *copy);
    }
    /* Each optional copy may be skipped, and with it all that follow. */
    for (size_t left = 1; left + MAX(least, 1) <= copies; left++)
        program->steps[here(compiler) - left * (size + 1)].argument = left * (size + 1);
    if (most == UNBOUNDED && !emit(compiler, MAY_REPEAT, -(int)size))
        return false;
    return least > 0 || copies == 0 || insert(compiler, start, MAY_SKIP, here(compiler) - start + 1);
}

/* `{ [least] [, [most]] }` */
static bool interval(struct compiler *compiler, size_t start) {
    struct text text = narrow(compiler->at);
    unsigned least = __take_count(&text);
    unsigned most = least;
    bool is_open = false;
    if (take(&text, ',')) {
        is_open = !is_digit(peek(&text));
        if (!is_open)
            most = __take_count(&text);
    }
    bool is_empty = text.at == compiler->at;
    compiler->at = text.at;
    if (!take_operator(compiler, '}'))
        return refuse(compiler, strchr(compiler->at, '}') ? REG_BADBR : REG_EBRACE);
    if (is_empty || least > most || most > RE_DUP_MAX)
        return refuse(compiler, REG_BADBR);
    return repeat(compiler, start, least, is_open ? UNBOUNDED : (int)most);
}

/* `atom { * | + | ? | interval }` */
static bool piece(struct compiler *compiler, bool is_first) {
    size_t start = here(compiler);
    bool is_fine = atom(compiler, is_first);
    while (is_fine && compiler->program->steps[start].operation != LINE_START) {
        if (take_operator(compiler, '*'))
            is_fine = repeat(compiler, start, 0, UNBOUNDED);
        else if (take_operator(compiler, '+'))
            is_fine = repeat(compiler, start, 1, UNBOUNDED);
        else if (take_operator(compiler, '?'))
            is_fine = repeat(compiler, start, 0, 1);
        else if (take_operator(compiler, '{'))
            is_fine = interval(compiler, start);
        else
            break;
    }
    return is_fine;
}

/* `{ piece } { | { piece } }`. Each branch ends in a jump to the end of the next, which is another such jump. */
static bool alternatives(struct compiler *compiler) {
    size_t first = here(compiler);
    for (;;) {
        size_t start = here(compiler);
        const char *beginning = compiler->at;
        while (!is_branch_end(compiler, compiler->at))
            if (!piece(compiler, compiler->at == beginning))
                return false;
        bool has_more = take_operator(compiler, '|');
        if (has_more && !insert(compiler, start, MAY_SKIP, here(compiler) - start + 2))
            return false;
        if (start > first)
            compiler->program->steps[start - 1].argument = here(compiler) - (start - 1);
        if (!has_more)
            return true;
        if (!emit(compiler, JUMP, 0))
            return false;
    }
}

int regcomp(regex_t *regex, const char *pattern, int flags) {
    size_t length = strlen(pattern);
    struct __regex *program = calloc(1, sizeof *program + length + 1);
    regex->__program = program;
    if (!program)
        return REG_ESPACE;
    program->flags = flags;
    strcpy(program->pattern, pattern);
    struct compiler compiler = {
        .program = program,
        .at = program->pattern,
        .end = program->pattern + length,
        .is_extended = flags & REG_EXTENDED,
    };
    if (alternatives(&compiler) && *compiler.at)
        refuse(&compiler, REG_EPAREN);
    if (compiler.error || !emit(&compiler, ACCEPT, 0)) {
        regfree(regex);
        return compiler.error;
    }
    for (struct step *step = program->steps; step->operation != ACCEPT; step++)
        if (step->operation == MAY_SKIP || step->operation == MAY_REPEAT)
            step->choice = program->choice_count++;
    regex->re_nsub = compiler.group_count;
    return 0;
}

void regfree(regex_t *regex) {
    if (regex->__program) {
        free(regex->__program->steps);
        free(regex->__program->sets);
    }
    free(regex->__program);
    regex->__program = NULL;
}

size_t regerror(int error, const regex_t *regex, char *buffer, size_t room) {
    static const char *const MESSAGES[] = {
        [0] = "Success",
        [REG_NOMATCH] = "No match",
        [REG_BADPAT] = "Invalid regular expression",
        [REG_ECOLLATE] = "Invalid collating element",
        [REG_ECTYPE] = "Invalid character class",
        [REG_EESCAPE] = "Trailing backslash",
        [REG_ESUBREG] = "Invalid back reference",
        [REG_EBRACK] = "Unmatched [",
        [REG_EPAREN] = "Unmatched parenthesis",
        [REG_EBRACE] = "Unmatched {",
        [REG_BADBR] = "Invalid count between braces",
        [REG_ERANGE] = "Invalid range end",
        [REG_ESPACE] = "Out of memory",
        [REG_BADRPT] = "Nothing to repeat",
    };
    return strlcpy(buffer, (unsigned)error < LENGTH(MESSAGES) ? MESSAGES[error] : "Unknown error", room) + 1;
}
