/* Stack frames as the unwind tables describe them (Linux Standard Base, "Exception Frames"). */
#pragma once
#include <unwind.h>

#include "helper.h"

/* DWARF's numbers. RETURN_ADDRESS holds where a frame goes on, and EXCEPTION what a landing pad reads. */
#ifdef __x86_64__
enum { EXCEPTION = 0, STACK_POINTER = 7, RETURN_ADDRESS = 16, REGISTER_COUNT };
#elif defined __i386__
enum { EXCEPTION = 0, STACK_POINTER = 4, RETURN_ADDRESS = 8, REGISTER_COUNT };
#elif defined __aarch64__
enum { EXCEPTION = 0, STACK_POINTER = 31, RETURN_ADDRESS = 80, REGISTER_COUNT };
#else
enum { STACK_POINTER = 2, EXCEPTION = 10, RETURN_ADDRESS = 64, REGISTER_COUNT };
#endif

/* One activation of a function. */
typedef struct _Unwind_Context {
    word registers[REGISTER_COUNT];
    /* On x86-64, the pointer into its shadow stack, or 0 if the thread has none. */
    word shadow_stack;
    /* A signal stopped it, so its address is that of the next instruction and not that after a call. */
    int is_interrupted;
    /* The rest comes from the tables. */
    word function;
    const u8 *language_data;
    word personality;
    /* The bytes of outgoing arguments that a landing pad expects to be gone. */
    word pushed_arguments;
} Frame;

/* Completes `frame` and works out its caller's registers. Fails at the end of the stack or of the tables. */
INTERNAL int __tc_step(Frame *frame, Frame *caller);

/* Stores the registers that the caller will have after this call. */
INTERNAL void __tc_save_registers(word *registers);
/* Loads those that calls preserve and the two that landing pads read, and jumps. */
INTERNAL _Noreturn void __tc_load_registers(const word *registers);

enum { ENCODING_OMITTED = 0xff };

/* These read at *at and move it on. */
INTERNAL word __tc_read_fixed(const u8 **at, int size, int is_signed);
INTERNAL word __tc_read_leb(const u8 **at, int is_signed);
INTERNAL word __tc_read_encoded(const u8 **at, int encoding);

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

/* A frame description entry (FDE), which is about one function. */
typedef struct {
    Common common;
    const u8 *start;
    word function;
    word function_size;
    const u8 *language_data;
    const u8 *instructions;
    const u8 *end;
} Description;

/* Fails if no table describes the function that holds the address. */
INTERNAL int __tc_describe(word address, Description *description);

/* A table that a program has registered, as one that makes code at run time does. The program supplies the room. */
typedef struct Registration {
    const u8 *entries;
    struct Registration *next;
} Registration;

INTERNAL void __tc_register(const void *entries, Registration *room);
/* Gives the room back, or 0 if those entries were not registered. */
INTERNAL Registration *__tc_deregister(const void *entries);

/* Runs a DWARF expression whose stack starts with *value, and leaves the result there. Fails if it is invalid. */
INTERNAL int __tc_evaluate(const u8 *at, const Frame *frame, word *value);
