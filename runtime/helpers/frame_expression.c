/* The DWARF expressions that call frame information may hold (DWARF 5, 2.5.1 and 6.4.2). */
#include "frame.h"

enum { MOST_OPERANDS = 64 };

/* DW_OP_* */
enum {
    ADDR = 0x03, DEREF = 0x06, CONST1U = 0x08, CONST8S = 0x0f, CONSTU, CONSTS, DUP, DROP, OVER, PICK, SWAP, ROT,
    ABS = 0x19, AND, DIV, MINUS, MOD, MUL, NEG, NOT, OR, PLUS, PLUS_UCONST, SHL, SHR, SHRA, XOR, BRA,
    EQ, GE, GT, LE, LT, NE, SKIP, LIT0, BREG0 = 0x70, BREGX = 0x92, DEREF_SIZE = 0x94, NOP = 0x96,
};

typedef struct {
    word values[MOST_OPERANDS];
    word count;
    int has_failed;
} Stack;

static void push(Stack *stack, word value) {
    if (stack->count == MOST_OPERANDS)
        stack->has_failed = 1;
    else
        stack->values[stack->count++] = value;
}

/* The top has the depth 0. */
static word peek(Stack *stack, word depth) {
    stack->has_failed |= depth >= stack->count;
    return stack->has_failed ? 0 : stack->values[stack->count - 1 - depth];
}

static word pop(Stack *stack) {
    word value = peek(stack, 0);
    stack->count -= !stack->has_failed;
    return value;
}

static word combine(Stack *stack, unsigned operation) {
    word right = pop(stack);
    word left = pop(stack);
    if (right == 0 && (operation == DIV || operation == MOD)) {
        stack->has_failed = 1;
        return 0;
    }
    switch (operation) {
    case AND: return left & right;
    case DIV: return right == (word)-1 ? -left : (word)((long)left / (long)right);
    case MINUS: return left - right;
    case MOD: return left % right;
    case MUL: return left * right;
    case OR: return left | right;
    case PLUS: return left + right;
    case SHL: return right < WORD_BITS ? left << right : 0;
    case SHR: return right < WORD_BITS ? left >> right : 0;
    case SHRA: return (long)left >> (right < WORD_BITS ? right : WORD_BITS - 1);
    case XOR: return left ^ right;
    case EQ: return left == right;
    case GE: return (long)left >= (long)right;
    case GT: return (long)left > (long)right;
    case LE: return (long)left <= (long)right;
    case LT: return (long)left < (long)right;
    case NE: return left != right;
    default: stack->has_failed = 1; return 0;
    }
}

static void load(Stack *stack, int size) {
    const u8 *address = (const u8 *)pop(stack);
    if (!stack->has_failed)
        push(stack, __tc_read_fixed(&address, size, 0));
}

static void push_register(Stack *stack, const Frame *frame, word column, const u8 **at) {
    word offset = __tc_read_leb(at, 1);
    if (column < REGISTER_COUNT)
        push(stack, frame->registers[column] + offset);
    else
        stack->has_failed = 1;
}

/* The top becomes the last of so many values. */
static void rotate(Stack *stack, word count) {
    peek(stack, count - 1);
    for (word index = stack->count - 1; !stack->has_failed && index > stack->count - count; index--) {
        word upper = stack->values[index];
        stack->values[index] = stack->values[index - 1];
        stack->values[index - 1] = upper;
    }
}

static void execute(Stack *stack, const Frame *frame, const u8 **at) {
    unsigned operation = *(*at)++;
    switch (operation) {
    case NOP: break;
    case ADDR: push(stack, __tc_read_fixed(at, sizeof(word), 0)); break;
    case CONST1U ... CONST8S: push(stack, __tc_read_fixed(at, 1 << (operation - CONST1U) / 2, operation & 1)); break;
    case CONSTU: case CONSTS: push(stack, __tc_read_leb(at, operation == CONSTS)); break;
    case LIT0 ... LIT0 + 31: push(stack, operation - LIT0); break;
    case BREG0 ... BREG0 + 31: push_register(stack, frame, operation - BREG0, at); break;
    case BREGX: push_register(stack, frame, __tc_read_leb(at, 0), at); break;
    case DEREF: load(stack, sizeof(word)); break;
    case DEREF_SIZE: load(stack, *(*at)++); break;
    case DUP: push(stack, peek(stack, 0)); break;
    case OVER: push(stack, peek(stack, 1)); break;
    case PICK: push(stack, peek(stack, *(*at)++)); break;
    case DROP: pop(stack); break;
    case SWAP: rotate(stack, 2); break;
    case ROT: rotate(stack, 3); break;
    case ABS: push(stack, (long)peek(stack, 0) < 0 ? -pop(stack) : pop(stack)); break;
    case NEG: push(stack, -pop(stack)); break;
    case NOT: push(stack, ~pop(stack)); break;
    case PLUS_UCONST: push(stack, pop(stack) + __tc_read_leb(at, 0)); break;
    case SKIP: case BRA: {
        long distance = __tc_read_fixed(at, 2, 1);
        if (operation == SKIP || pop(stack))
            *at += distance;
        break;
    }
    default: push(stack, combine(stack, operation));
    }
}

int __tc_evaluate(const u8 *at, const Frame *frame, word *value) {
    Stack stack = {{*value}, 1};
    word length = __tc_read_leb(&at, 0);
    for (const u8 *end = at + length; at < end && !stack.has_failed;)
        execute(&stack, frame, &at);
    *value = pop(&stack);
    return !stack.has_failed;
}
