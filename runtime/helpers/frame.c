/* Finds a function's unwind record through .eh_frame_hdr, and runs its call frame instructions (DWARF 5, 6.4). */
#include "frame.h"

/* Compilers nest DW_CFA_remember_state only once, and write short expressions. */
enum { MOST_STATES = 4, MOST_OPERANDS = 16 };

/* How the caller's value of a register is found. An offset counts from the canonical frame address. */
typedef enum { SAME, UNDEFINED, AT_OFFSET, IS_OFFSET, IN_REGISTER, AT_EXPRESSION, IS_EXPRESSION } How;

typedef struct {
    How how;
    word operand;
} Rule;

/* The rules that hold at one address in a function. */
typedef struct {
    Rule rules[REGISTER_COUNT];
    /* The canonical frame address: a register plus an offset, or else an expression. */
    word cfa_register;
    word cfa_offset;
    const u8 *cfa_expression;
} Row;

/* What a common information entry (CIE) says of all the functions that share it. */
typedef struct {
    word code_factor;
    word data_factor;
    word return_column;
    word personality;
    int address_encoding;
    int language_encoding;
    int has_augmentation;
    int is_signal_handler;
    const u8 *instructions;
    const u8 *end;
} Common;

word __tc_read_leb(const u8 **at, int is_signed) {
    word value = 0;
    int shift = 0;
    u8 byte;
    do {
        byte = *(*at)++;
        if (shift < WORD_BITS)
            value |= (word)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && byte & 0x40 && shift < WORD_BITS)
        value |= (word)-1 << shift;
    return value;
}

static word read_fixed(const u8 **at, int size, int is_signed) {
    u64 value = is_signed && (*at)[size - 1] & 0x80 ? -1 : 0;
    for (int index = size; index-- > 0;)
        value = value << 8 | (*at)[index];
    *at += size;
    return (word)value;
}

word __tc_read_encoded(const u8 **at, int encoding) {
    enum { SIGNED = 8, BASE = 0x70, FROM_HERE = 0x10, INDIRECT = 0x80 };
    static const u8 SIZES[8] = {sizeof(word), 0, 2, 4, 8};
    word here = (word)*at;
    word size = SIZES[encoding & 7];
    word value = size ? read_fixed(at, size, encoding & SIGNED) : __tc_read_leb(at, encoding & SIGNED);
    if (value && (encoding & BASE) == FROM_HERE)
        value += here;
    if (value && encoding & INDIRECT)
        value = *(word *)value;
    return value;
}

/* The start of glibc's struct dl_phdr_info, and ElfW(Phdr). */
typedef struct {
    word base;
    const char *name;
    const struct Segment {
#ifdef __LP64__
        u32 kind;
        u32 flags;
        word offset;
        word address;
        word load_address;
        word file_size;
        word memory_size;
        word align;
#else
        word kind;
        word offset;
        word address;
        word load_address;
        word file_size;
        word memory_size;
        word flags;
        word align;
#endif
    } *segments;
    u16 segment_count;
} Module;

int dl_iterate_phdr(int (*visit)(Module *, word, void *), void *argument);

/* The search for the .eh_frame_hdr of the module that holds an address. */
typedef struct {
    word address;
    const u8 *header;
} Search;

static int find_header(Module *module, word size, void *argument) {
    enum { PT_LOAD = 1, PT_GNU_EH_FRAME = 0x6474e550 };
    Search *search = argument;
    int holds_address = 0;
    word header = 0;
    for (const struct Segment *it = module->segments; it < module->segments + module->segment_count; it++) {
        holds_address |= it->kind == PT_LOAD && search->address - module->base - it->address < it->memory_size;
        if (it->kind == PT_GNU_EH_FRAME)
            header = module->base + it->address;
    }
    search->header = holds_address ? (const u8 *)header : 0;
    return holds_address;
}

/* The last frame description entry (FDE) that starts at or before the address. */
static const u8 *find_record(word address) {
    enum { OFFSETS_FROM_HEADER = 0x3b };
    Search search = {address, 0};
    dl_iterate_phdr(find_header, &search);
    const u8 *header = search.header;
    if (!header || header[3] != OFFSETS_FROM_HEADER)
        return 0;
    const u8 *at = header + 4;
    __tc_read_encoded(&at, header[1]);
    word low = 0;
    word high = __tc_read_encoded(&at, header[2]);
    const struct { int function, record; } *table = (const void *)at;
    while (low < high) {
        word middle = (low + high) / 2;
        if ((word)header + table[middle].function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? header + table[low - 1].record : 0;
}

static void read_common(const u8 *at, Common *common) {
    word length = read_fixed(&at, 4, 0);
    *common = (Common){.language_encoding = ENCODING_OMITTED, .end = at + length};
    /* The id and the version come first. */
    at += 5;
    const u8 *letters = at;
    while (*at++) {}
    common->code_factor = __tc_read_leb(&at, 0);
    common->data_factor = __tc_read_leb(&at, 1);
    common->return_column = *at++;
    common->instructions = at;
    for (; *letters; letters++) {
        switch (*letters) {
        case 'z':
            length = __tc_read_leb(&at, 0);
            common->instructions = at + length;
            common->has_augmentation = 1;
            break;
        case 'P': {
            int encoding = *at++;
            common->personality = __tc_read_encoded(&at, encoding);
            break;
        }
        case 'L': common->language_encoding = *at++; break;
        case 'R': common->address_encoding = *at++; break;
        case 'S': common->is_signal_handler = 1; break;
        }
    }
}

/* The operations of DWARF expressions that describe signal frames, PLT entries and realigned stacks. */
enum { DEREF = 0x06, CONST1U = 0x08, CONST8S = 0x0f, AND = 0x1a, MINUS = 0x1c, PLUS = 0x22, PLUS_UCONST, SHL };
enum { GE = 0x2a, LIT0 = 0x30, BREG0 = 0x70 };

static word combine(unsigned operation, word left, word right) {
    switch (operation) {
    case AND: return left & right;
    case MINUS: return left - right;
    case PLUS: return left + right;
    case SHL: return left << right;
    default: return (long)left >= (long)right;
    }
}

/* Runs an expression whose stack starts with *value, and leaves the result there. Fails at an unknown operation. */
static int evaluate(const u8 *at, const Frame *frame, word *value) {
    word stack[MOST_OPERANDS] = {0, *value};
    word *top = stack + 1;
    word length = __tc_read_leb(&at, 0);
    for (const u8 *end = at + length; at < end;) {
        unsigned operation = *at++;
        if (top == stack || top == stack + MOST_OPERANDS - 1)
            return 0;
        switch (operation) {
        case DEREF: *top = *(word *)*top; break;
        case PLUS_UCONST: *top += __tc_read_leb(&at, 0); break;
        case AND: case MINUS: case PLUS: case SHL: case GE:
            top--;
            top[0] = combine(operation, top[0], top[1]);
            break;
        case CONST1U ... CONST8S: *++top = read_fixed(&at, 1 << (operation - CONST1U) / 2, operation & 1); break;
        case LIT0 ... LIT0 + 31: *++top = operation - LIT0; break;
        case BREG0 ... BREG0 + (RETURN_ADDRESS < 31 ? RETURN_ADDRESS : 31):
            *++top = frame->registers[operation - BREG0] + __tc_read_leb(&at, 1);
            break;
        default: return 0;
        }
    }
    *value = *top;
    return 1;
}

/* The state while call frame instructions run. */
typedef struct {
    const Common *common;
    Frame *frame;
    word location;
    Row row;
    Row initial;
    Row saved[MOST_STATES];
    int depth;
} Machine;

static void set_rule(Machine *machine, word column, How how, word operand) {
    if (column < REGISTER_COUNT)
        machine->row.rules[column] = (Rule){how, operand};
}

static void restore_rule(Machine *machine, word column) {
    if (column < REGISTER_COUNT)
        machine->row.rules[column] = machine->initial.rules[column];
}

static const u8 *skip_block(const u8 **at) {
    const u8 *start = *at;
    word length = __tc_read_leb(at, 0);
    *at += length;
    return start;
}

/* Runs one instruction, and fails if it is unknown. */
static int execute(Machine *machine, const u8 **at) {
    enum {
        NOP, SET_LOC, ADVANCE_LOC1, ADVANCE_LOC2, ADVANCE_LOC4, OFFSET_EXTENDED, RESTORE_EXTENDED, UNDEFINE, SAME_VALUE,
        REGISTER, REMEMBER_STATE, RESTORE_STATE, DEF_CFA, DEF_CFA_REGISTER, DEF_CFA_OFFSET, DEF_CFA_EXPRESSION,
        EXPRESSION, OFFSET_EXTENDED_SF, DEF_CFA_SF, DEF_CFA_OFFSET_SF, VAL_OFFSET, VAL_OFFSET_SF, VAL_EXPRESSION,
        ARGS_SIZE = 0x2e, ADVANCE_LOC = 0x40, OFFSET = 0x80, RESTORE = 0xc0,
    };
    /* A bit for each instruction whose first operand is a register. */
    const u32 TAKES_REGISTER = 0x7733e0;
    unsigned operation = *(*at)++;
    word column = operation < 32 && TAKES_REGISTER >> operation & 1 ? __tc_read_leb(at, 0) : operation & 0x3f;
    word code = machine->common->code_factor;
    word data = machine->common->data_factor;
    Row *row = &machine->row;
    switch (operation < ADVANCE_LOC ? operation : operation & 0xc0) {
    case NOP: break;
    case SET_LOC: machine->location = __tc_read_encoded(at, machine->common->address_encoding); break;
    case ADVANCE_LOC: machine->location += code * column; break;
    case ADVANCE_LOC1 ... ADVANCE_LOC4:
        machine->location += code * read_fixed(at, 1 << (operation - ADVANCE_LOC1), 0);
        break;
    case OFFSET: case OFFSET_EXTENDED: set_rule(machine, column, AT_OFFSET, data * __tc_read_leb(at, 0)); break;
    case OFFSET_EXTENDED_SF: set_rule(machine, column, AT_OFFSET, data * __tc_read_leb(at, 1)); break;
    case VAL_OFFSET: set_rule(machine, column, IS_OFFSET, data * __tc_read_leb(at, 0)); break;
    case VAL_OFFSET_SF: set_rule(machine, column, IS_OFFSET, data * __tc_read_leb(at, 1)); break;
    case RESTORE: case RESTORE_EXTENDED: restore_rule(machine, column); break;
    case UNDEFINE: set_rule(machine, column, UNDEFINED, 0); break;
    case SAME_VALUE: set_rule(machine, column, SAME, 0); break;
    case REGISTER: set_rule(machine, column, IN_REGISTER, __tc_read_leb(at, 0)); break;
    case EXPRESSION: set_rule(machine, column, AT_EXPRESSION, (word)skip_block(at)); break;
    case VAL_EXPRESSION: set_rule(machine, column, IS_EXPRESSION, (word)skip_block(at)); break;
    case DEF_CFA_OFFSET: case DEF_CFA: row->cfa_offset = __tc_read_leb(at, 0); break;
    case DEF_CFA_OFFSET_SF: case DEF_CFA_SF: row->cfa_offset = data * __tc_read_leb(at, 1); break;
    case DEF_CFA_REGISTER: break;
    case DEF_CFA_EXPRESSION: row->cfa_expression = skip_block(at); break;
    case ARGS_SIZE: machine->frame->pushed_arguments = __tc_read_leb(at, 0); break;
    case REMEMBER_STATE:
        if (machine->depth == MOST_STATES)
            return 0;
        machine->saved[machine->depth++] = *row;
        break;
    case RESTORE_STATE:
        if (machine->depth == 0)
            return 0;
        *row = machine->saved[--machine->depth];
        break;
    default: return 0;
    }
    if (operation == DEF_CFA || operation == DEF_CFA_SF || operation == DEF_CFA_REGISTER) {
        row->cfa_register = column;
        row->cfa_expression = 0;
    }
    return 1;
}

static int run(Machine *machine, const u8 *at, const u8 *end, word address) {
    while (at < end && machine->location <= address)
        if (!execute(machine, &at))
            return 0;
    return 1;
}

static int apply(const Row *row, const Frame *frame, Frame *caller) {
    word cfa = row->cfa_register < REGISTER_COUNT ? frame->registers[row->cfa_register] + row->cfa_offset : 0;
    if (row->cfa_expression && !evaluate(row->cfa_expression, frame, &cfa))
        return 0;
    for (int column = 0; column < REGISTER_COUNT; column++) {
        Rule rule = row->rules[column];
        word value = cfa;
        if (rule.how >= AT_EXPRESSION && !evaluate((const u8 *)rule.operand, frame, &value))
            return 0;
        switch (rule.how) {
        case SAME: value = column == STACK_POINTER ? cfa : frame->registers[column]; break;
        case UNDEFINED: value = 0; break;
        case AT_OFFSET: value = *(word *)(cfa + rule.operand); break;
        case IS_OFFSET: value = cfa + rule.operand; break;
        case IN_REGISTER: value = rule.operand < REGISTER_COUNT ? frame->registers[rule.operand] : 0; break;
        case AT_EXPRESSION: value = *(word *)value; break;
        case IS_EXPRESSION: break;
        }
        caller->registers[column] = value;
    }
    return 1;
}

static int step_at(word address, Frame *frame, Frame *caller) {
    const u8 *at = find_record(address);
    if (!at)
        return 0;
    word length = read_fixed(&at, 4, 0);
    const u8 *end = at + length;
    const u8 *start = at;
    Common common;
    read_common(start - read_fixed(&at, 4, 0), &common);
    frame->function = __tc_read_encoded(&at, common.address_encoding);
    if (address - frame->function >= __tc_read_encoded(&at, common.address_encoding & 0xf))
        return 0;
    frame->personality = common.personality;
    if (common.has_augmentation) {
        const u8 *data = skip_block(&at);
        __tc_read_leb(&data, 0);
        if (common.language_encoding != ENCODING_OMITTED)
            frame->language_data = (const u8 *)__tc_read_encoded(&data, common.language_encoding);
    }
    Machine machine = {&common, frame, frame->function};
    if (!run(&machine, common.instructions, common.end, address))
        return 0;
    machine.initial = machine.row;
    *caller = (Frame){.is_interrupted = common.is_signal_handler};
    if (!run(&machine, at, end, address) || !apply(&machine.row, frame, caller))
        return 0;
    caller->registers[RETURN_ADDRESS] = caller->registers[common.return_column];
    return 1;
}

#ifndef X86
/* No table describes Linux's signal frame. It is known by the code that the handler returns to. */
static int step_over_signal(const Frame *frame, Frame *caller) {
    /* The registers follow a siginfo_t and the start of a ucontext_t. */
    enum { CONTEXT_START = sizeof(word) == 8 ? 176 : 160 };
    const word *saved = (const word *)(frame->registers[STACK_POINTER] + 128 + CONTEXT_START);
#ifdef __riscv
    /* li a7, SYS_rt_sigreturn; ecall */
    static const u16 CODE[] = {0x0893, 0x08b0, 0x0073, 0x0000};
    /* On RV32 a column has no room for a floating-point register. */
    enum { FIRST = 1, COUNT = sizeof(word) == 8 ? 64 : 32, PLACE = 0 };
#else
    /* mov x8, SYS_rt_sigreturn; svc 0 */
    static const u16 CODE[] = {0x1168, 0xd280, 0x0001, 0xd400};
    enum { FIRST = 0, COUNT = 32, PLACE = 32 };
    saved++;
#endif
    for (int index = 0; index < 4; index++)
        if (((const u16 *)frame->registers[RETURN_ADDRESS])[index] != CODE[index])
            return 0;
    *caller = (Frame){.is_interrupted = 1};
    for (int column = FIRST; column < COUNT; column++)
        caller->registers[column] = saved[column];
    caller->registers[RETURN_ADDRESS] = saved[PLACE];
    return 1;
}
#endif

int __tc_step(Frame *frame, Frame *caller) {
    word address = frame->registers[RETURN_ADDRESS];
#ifndef X86
    if (address && step_over_signal(frame, caller))
        return 1;
#endif
    /* A call may be the last instruction of its function, but a signal handler returns to the first of another. */
    return address && (step_at(address - !frame->is_interrupted, frame, caller) || step_at(address, frame, caller));
}
