/* The part of the Itanium ABI's unwinder that C uses: forced unwinding, which runs cleanups when a thread exits or is
   cancelled, and backtraces.

   A shared glibc loads libgcc_s.so.1 for that, whose frames and ours cannot be mixed. So in a program with a dynamic
   loader, each routine hands over to that library. */
#include "frame.h"

typedef enum { NO_REASON, PHASE2_ERROR = 2, PHASE1_ERROR, END_OF_STACK = 5, INSTALL_CONTEXT = 7, CONTINUE } Reason;
enum { VERSION = 1, CLEANUP_PHASE = 2, FORCE_UNWIND = 8, AT_END_OF_STACK = 16 };

typedef struct Exception Exception;
typedef Reason Stop(int version, int actions, u64 class, Exception *, Frame *, void *argument);
typedef Reason Personality(int version, int actions, u64 class, Exception *, Frame *);
typedef Reason Trace(Frame *, void *argument);

struct Exception {
    u64 class;
    void (*cleanup)(Reason, Exception *);
    /* These two are the unwinder's own. */
    Stop *stop;
    void *argument;
};

unsigned long getauxval(unsigned long key);
__attribute__((weak)) void *dlopen(const char *path, int flags);
__attribute__((weak)) void *dlsym(void *library, const char *name);

static void *system_routine(const char *name) {
    enum { AT_BASE = 7, RTLD_NOW = 2 };
    void *library = getauxval(AT_BASE) && dlopen ? dlopen("libgcc_s.so.1", RTLD_NOW) : 0;
    return library ? dlsym(library, name) : 0;
}

#define HAND_OVER(name, ...)                           \
    __typeof__(name) *routine = system_routine(#name); \
    if (routine)                                       \
    return routine(__VA_ARGS__)

HELPER word _Unwind_GetGR(Frame *frame, int number) {
    HAND_OVER(_Unwind_GetGR, frame, number);
    return frame->registers[number];
}

HELPER word _Unwind_GetIP(Frame *frame) {
    HAND_OVER(_Unwind_GetIP, frame);
    return frame->registers[RETURN_ADDRESS];
}

/* Despite its name, it gives the stack pointer at the frame's call. */
HELPER word _Unwind_GetCFA(Frame *frame) {
    HAND_OVER(_Unwind_GetCFA, frame);
    return frame->registers[STACK_POINTER];
}

/* Needs the registers of a routine of this file, and leaves those of its caller. */
static int leave_own_frame(Frame *frame) {
    Frame own = *frame;
    return __tc_step(&own, frame);
}

static Reason unwind(Exception *exception, Frame frame) {
    if (!leave_own_frame(&frame))
        frame.registers[RETURN_ADDRESS] = 0;
    for (Frame caller;; frame = caller) {
        int is_last = !__tc_step(&frame, &caller);
        int actions = FORCE_UNWIND | CLEANUP_PHASE | (is_last ? AT_END_OF_STACK : 0);
        if (exception->stop(VERSION, actions, exception->class, exception, &frame, exception->argument) != NO_REASON)
            return PHASE2_ERROR;
        if (is_last)
            return END_OF_STACK;
        Personality *personality = (Personality *)frame.personality;
        Reason reason = personality ? personality(VERSION, actions, exception->class, exception, &frame) : CONTINUE;
        if (reason == INSTALL_CONTEXT) {
            frame.registers[STACK_POINTER] += frame.pushed_arguments;
            __tc_load_registers(frame.registers);
        }
        if (reason != CONTINUE)
            return PHASE2_ERROR;
    }
}

HELPER Reason _Unwind_ForcedUnwind(Exception *exception, Stop *stop, void *argument) {
    HAND_OVER(_Unwind_ForcedUnwind, exception, stop, argument);
    Frame frame = {0};
    exception->stop = stop;
    exception->argument = argument;
    __tc_save_registers(frame.registers);
    /* Being volatile keeps this frame, whose registers were saved, from ending in a tail call. */
    volatile Reason reason = unwind(exception, frame);
    return reason;
}

/* A landing pad ends with this. */
HELPER void _Unwind_Resume(Exception *exception) {
    HAND_OVER(_Unwind_Resume, exception);
    Frame frame = {0};
    __tc_save_registers(frame.registers);
    unwind(exception, frame);
    __builtin_trap();
}

HELPER Reason _Unwind_Backtrace(Trace *trace, void *argument) {
    HAND_OVER(_Unwind_Backtrace, trace, argument);
    Frame frame = {0};
    __tc_save_registers(frame.registers);
    if (!leave_own_frame(&frame))
        return PHASE1_ERROR;
    for (Frame caller;; frame = caller) {
        int is_last = !__tc_step(&frame, &caller);
        if (trace(&frame, argument) != NO_REASON)
            return PHASE1_ERROR;
        if (is_last)
            return END_OF_STACK;
    }
}

/* The landing pad for the call that a frame is in, from gcc's table of call sites, or 0. */
static word find_landing_pad(const Frame *frame) {
    const u8 *at = frame->language_data;
    int encoding = *at++;
    word base = encoding == ENCODING_OMITTED ? frame->function : __tc_read_encoded(&at, encoding);
    /* C has no use for the table of types. */
    if (*at++ != ENCODING_OMITTED)
        __tc_read_leb(&at, 0);
    encoding = *at++;
    word size = __tc_read_leb(&at, 0);
    word offset = frame->registers[RETURN_ADDRESS] - !frame->is_interrupted - frame->function;
    for (const u8 *end = at + size; at < end; __tc_read_leb(&at, 0)) {
        word start = __tc_read_encoded(&at, encoding);
        word length = __tc_read_encoded(&at, encoding);
        word pad = __tc_read_encoded(&at, encoding);
        if (offset - start < length)
            return pad ? base + pad : 0;
    }
    return 0;
}

/* Runs the cleanups of C code that gcc compiled with -fexceptions, as parts of glibc are. */
HELPER Reason __gcc_personality_v0(int version, int actions, u64 class, Exception *exception, Frame *frame) {
    HAND_OVER(__gcc_personality_v0, version, actions, class, exception, frame);
    word pad = actions & CLEANUP_PHASE && frame->language_data ? find_landing_pad(frame) : 0;
    if (!pad)
        return CONTINUE;
    frame->registers[EXCEPTION] = (word)exception;
    frame->registers[RETURN_ADDRESS] = pad;
    return INSTALL_CONTEXT;
}
