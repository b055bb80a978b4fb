/* The unwinder of the Itanium ABI: exceptions, the forced unwinding that ends a thread, and backtraces.

   A shared glibc loads libgcc_s.so.1 for the last two, whose frames and ours cannot be mixed. So in a program with a
   dynamic loader, each routine hands over to that library, if it is there. */
#include "frame.h"

typedef _Unwind_Reason_Code Reason;
/* In forced unwinding, its private words hold the stop function and the argument for that. Otherwise they hold 0 and
   the identity of the frame that has the handler. */
typedef struct _Unwind_Exception Exception;

enum { VERSION = 1 };

unsigned long getauxval(unsigned long key);
__attribute__((weak)) void *dlopen(const char *path, int flags);
__attribute__((weak)) void *dlsym(void *library, const char *name);
void *malloc(__SIZE_TYPE__ size);
void free(void *memory);

/* Looks only once, and keeps the answer in *known. */
static void *system_routine(const char *name, void **known) {
    enum { AT_BASE = 7, RTLD_NOW = 2 };
    void *const absent = known;
    void *routine = __atomic_load_n(known, __ATOMIC_ACQUIRE);
    if (!routine) {
        void *library = getauxval(AT_BASE) && dlopen ? dlopen("libgcc_s.so.1", RTLD_NOW) : 0;
        routine = library ? dlsym(library, name) : 0;
        __atomic_store_n(known, routine ? routine : absent, __ATOMIC_RELEASE);
    }
    return routine == absent ? 0 : routine;
}

#define HAND_OVER(name, ...)                                   \
    static void *known;                                        \
    __typeof__(name) *routine = system_routine(#name, &known); \
    if (routine)                                               \
    return routine(__VA_ARGS__)

HELPER _Unwind_Word _Unwind_GetGR(Frame *frame, int number) {
    HAND_OVER(_Unwind_GetGR, frame, number);
    return frame->registers[number];
}

HELPER void _Unwind_SetGR(Frame *frame, int number, _Unwind_Word value) {
    HAND_OVER(_Unwind_SetGR, frame, number, value);
    frame->registers[number] = value;
}

HELPER _Unwind_Word _Unwind_GetIP(Frame *frame) {
    HAND_OVER(_Unwind_GetIP, frame);
    return frame->registers[RETURN_ADDRESS];
}

HELPER _Unwind_Word _Unwind_GetIPInfo(Frame *frame, int *is_interrupted) {
    HAND_OVER(_Unwind_GetIPInfo, frame, is_interrupted);
    *is_interrupted = frame->is_interrupted;
    return frame->registers[RETURN_ADDRESS];
}

HELPER void _Unwind_SetIP(Frame *frame, _Unwind_Ptr address) {
    HAND_OVER(_Unwind_SetIP, frame, address);
    frame->registers[RETURN_ADDRESS] = address;
}

/* Despite its name, it gives the stack pointer at the frame's call. */
HELPER _Unwind_Word _Unwind_GetCFA(Frame *frame) {
    HAND_OVER(_Unwind_GetCFA, frame);
    return frame->registers[STACK_POINTER];
}

HELPER void *_Unwind_GetLanguageSpecificData(Frame *frame) {
    HAND_OVER(_Unwind_GetLanguageSpecificData, frame);
    return (void *)frame->language_data;
}

HELPER _Unwind_Word _Unwind_GetRegionStart(Frame *frame) {
    HAND_OVER(_Unwind_GetRegionStart, frame);
    return frame->function;
}

/* Compilers for tc's targets write no address that counts from this base, or from the next. */
HELPER _Unwind_Word _Unwind_GetDataRelBase(Frame *frame) {
    HAND_OVER(_Unwind_GetDataRelBase, frame);
    return 0;
}

HELPER _Unwind_Word _Unwind_GetTextRelBase(Frame *frame) {
    HAND_OVER(_Unwind_GetTextRelBase, frame);
    return 0;
}

/* Takes a return address. */
HELPER void *_Unwind_FindEnclosingFunction(void *address) {
    HAND_OVER(_Unwind_FindEnclosingFunction, address);
    Description description;
    return __tc_describe((word)address - 1, &description) ? (void *)description.function : 0;
}

typedef struct {
    word text;
    word data;
    word function;
} Bases;

HELPER const void *_Unwind_Find_FDE(void *address, Bases *bases) {
    HAND_OVER(_Unwind_Find_FDE, address, bases);
    Description description;
    if (!__tc_describe((word)address, &description))
        return 0;
    *bases = (Bases){.function = description.function};
    return description.start;
}

HELPER void __register_frame_info(const void *entries, Registration *room) {
    HAND_OVER(__register_frame_info, entries, room);
    __tc_register(entries, room);
}

HELPER void *__deregister_frame_info(const void *entries) {
    HAND_OVER(__deregister_frame_info, entries);
    return __tc_deregister(entries);
}

HELPER void __register_frame(void *entries) {
    HAND_OVER(__register_frame, entries);
    Registration *room = malloc(sizeof *room);
    if (!room)
        __builtin_trap();
    __tc_register(entries, room);
}

HELPER void __deregister_frame(void *entries) {
    HAND_OVER(__deregister_frame, entries);
    free(__tc_deregister(entries));
}

HELPER void _Unwind_DeleteException(Exception *exception) {
    if (exception->exception_cleanup)
        exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

/* Declares the frame of the function that called this routine. It is at the end of the stack if it cannot be found. */
#define FRAME_OF_CALLER(name)                \
    Frame own = {0};                         \
    Frame name = {0};                        \
    __tc_save_registers(own.registers);      \
    if (!__tc_step(&own, &name))             \
    name.registers[RETURN_ADDRESS] = 0

/* A function that a signal has stopped may have the stack pointer of its caller. */
static word identity(const Frame *frame) {
    return frame->registers[STACK_POINTER] - frame->is_interrupted;
}

static Reason ask_personality(Exception *exception, _Unwind_Action actions, Frame *frame) {
    _Unwind_Personality_Fn personality = (_Unwind_Personality_Fn)frame->personality;
    if (!personality)
        return _URC_CONTINUE_UNWIND;
    return personality(VERSION, actions, exception->exception_class, exception, frame);
}

/* The first phase, which changes no frame. */
static Reason find_handler(Exception *exception, Frame frame) {
    for (Frame caller; __tc_step(&frame, &caller); frame = caller) {
        Reason reason = ask_personality(exception, _UA_SEARCH_PHASE, &frame);
        if (reason == _URC_HANDLER_FOUND) {
            exception->private_1 = 0;
            exception->private_2 = identity(&frame);
            return reason;
        }
        if (reason != _URC_CONTINUE_UNWIND)
            return _URC_FATAL_PHASE1_ERROR;
    }
    return _URC_END_OF_STACK;
}

/* The second phase. It goes on at the next landing pad, and returns only if there is none. */
static Reason unwind(Exception *exception, Frame frame) {
    _Unwind_Stop_Fn stop = (_Unwind_Stop_Fn)exception->private_1;
    for (Frame caller;; frame = caller) {
        int is_last = !__tc_step(&frame, &caller);
        _Unwind_Action actions = _UA_CLEANUP_PHASE;
        if (stop) {
            actions |= _UA_FORCE_UNWIND | (is_last ? _UA_END_OF_STACK : 0);
            void *argument = (void *)exception->private_2;
            if (stop(VERSION, actions, exception->exception_class, exception, &frame, argument) != _URC_NO_REASON)
                return _URC_FATAL_PHASE2_ERROR;
        } else if (identity(&frame) == exception->private_2) {
            actions |= _UA_HANDLER_FRAME;
        }
        if (is_last)
            return stop ? _URC_END_OF_STACK : _URC_FATAL_PHASE2_ERROR;
        Reason reason = ask_personality(exception, actions, &frame);
        if (reason == _URC_INSTALL_CONTEXT) {
            frame.registers[STACK_POINTER] += frame.pushed_arguments;
            __tc_load_registers(frame.registers);
        }
        if (reason != _URC_CONTINUE_UNWIND || actions & _UA_HANDLER_FRAME)
            return _URC_FATAL_PHASE2_ERROR;
    }
}

static Reason throw(Exception *exception, Frame frame) {
    Reason reason = find_handler(exception, frame);
    return reason == _URC_HANDLER_FOUND ? unwind(exception, frame) : reason;
}

HELPER Reason _Unwind_RaiseException(Exception *exception) {
    HAND_OVER(_Unwind_RaiseException, exception);
    FRAME_OF_CALLER(frame);
    return throw(exception, frame);
}

HELPER Reason _Unwind_ForcedUnwind(Exception *exception, _Unwind_Stop_Fn stop, void *argument) {
    HAND_OVER(_Unwind_ForcedUnwind, exception, stop, argument);
    FRAME_OF_CALLER(frame);
    exception->private_1 = (word)stop;
    exception->private_2 = (word)argument;
    return unwind(exception, frame);
}

/* A landing pad ends with this. */
HELPER void _Unwind_Resume(Exception *exception) {
    HAND_OVER(_Unwind_Resume, exception);
    FRAME_OF_CALLER(frame);
    unwind(exception, frame);
    __builtin_trap();
}

HELPER Reason _Unwind_Resume_or_Rethrow(Exception *exception) {
    HAND_OVER(_Unwind_Resume_or_Rethrow, exception);
    FRAME_OF_CALLER(frame);
    return exception->private_1 ? unwind(exception, frame) : throw(exception, frame);
}

HELPER Reason _Unwind_Backtrace(_Unwind_Trace_Fn trace, void *argument) {
    HAND_OVER(_Unwind_Backtrace, trace, argument);
    FRAME_OF_CALLER(frame);
    for (Frame caller;; frame = caller) {
        int is_last = !__tc_step(&frame, &caller);
        if (trace(&frame, argument) != _URC_NO_REASON)
            return _URC_FATAL_PHASE1_ERROR;
        if (is_last)
            return _URC_END_OF_STACK;
    }
}
