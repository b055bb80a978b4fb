/* Works out a caller's registers, by running a function's call frame instructions (DWARF 5, 6.4). */
#include "frame.h"

/* Compilers nest DW_CFA_remember_state only once. */
enum { MOST_STATES = 4 };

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
        NEGATE_RA_STATE = 0x2d, ARGS_SIZE, ADVANCE_LOC = 0x40, OFFSET = 0x80, RESTORE = 0xc0,
    };
    /* A bit for each instruction whose first operand is a register. */
    const u32 TAKES_REGISTER = 0x7733e0;
    unsigned operation = *(*at)++;
    word column = operation < 32 && TAKES_REGISTER >> operation & 1 ? __tc_read_leb(at, 0) : operation & 0x3f;
    word code = machine->common->code_factor;
    word data = machine->common->data_factor;
    Row *row = &machine->row;
    switch (operation < ADVANCE_LOC ? operation : operation & 0xc0) {
    /* A signature is taken off every return address, whether or not the tables tell of one. */
    case NOP: case NEGATE_RA_STATE: break;
    case SET_LOC: machine->location = __tc_read_encoded(at, machine->common->address_encoding); break;
    case ADVANCE_LOC: machine->location += code * column; break;
    case ADVANCE_LOC1 ... ADVANCE_LOC4:
        machine->location += code * __tc_read_fixed(at, 1 << (operation - ADVANCE_LOC1), 0);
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
    if (row->cfa_expression && !__tc_evaluate(row->cfa_expression, frame, &cfa))
        return 0;
    for (int column = 0; column < REGISTER_COUNT; column++) {
        Rule rule = row->rules[column];
        word value = cfa;
        if (rule.how >= AT_EXPRESSION && !__tc_evaluate((const u8 *)rule.operand, frame, &value))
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

static word without_signature(word address) {
#ifdef __aarch64__
    /* xpaclri, which does nothing on a processor that signs no addresses */
    __asm__("mov x30, %0; hint 7; mov %0, x30" : "+r"(address) : : "x30");
#endif
    return address;
}

static int step_at(word address, Frame *frame, Frame *caller) {
    Description description;
    if (!__tc_describe(address, &description))
        return 0;
    const Common *common = &description.common;
    frame->function = description.function;
    frame->personality = common->personality;
    frame->language_data = description.language_data;
    Machine machine = {common, frame, frame->function};
    if (common->return_column >= REGISTER_COUNT || !run(&machine, common->instructions, common->end, address))
        return 0;
    machine.initial = machine.row;
    *caller = (Frame){.is_interrupted = common->is_signal_handler};
    if (!run(&machine, description.instructions, description.end, address) || !apply(&machine.row, frame, caller))
        return 0;
    caller->registers[RETURN_ADDRESS] = without_signature(caller->registers[common->return_column]);
    if (frame->shadow_stack)
        caller->shadow_stack = frame->shadow_stack + sizeof(word);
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
