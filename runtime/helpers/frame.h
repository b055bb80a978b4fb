/* Stack frames as the unwind tables describe them (Linux Standard Base, "Exception Frames"). */
#pragma once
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
typedef struct {
    word registers[REGISTER_COUNT];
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
INTERNAL word __tc_read_leb(const u8 **at, int is_signed);
INTERNAL word __tc_read_encoded(const u8 **at, int encoding);
