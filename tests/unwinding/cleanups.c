/* Prints the cleanups that run when a thread ends or is cancelled, and when the stack is unwound by force. */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

#ifndef __EXCEPTIONS
#error "-fexceptions defines __EXCEPTIONS"
#endif

#define GUARDED __attribute__((cleanup(show)))

static void show(int *value) { printf(" %d", *value); }
static void show_text(void *text) { printf(" %s", (char *)text); }

static jmp_buf unwound;
static void (*volatile leave)(void);
static volatile int one = 1;

static void leave_thread(void) { pthread_exit(0); }

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception, struct _Unwind_Context *context, void *limit) {
    if (actions & _UA_END_OF_STACK || _Unwind_GetCFA(context) > (_Unwind_Word)limit)
        longjmp(unwound, 1);
    return _URC_NO_REASON;
}

static void *stack_limit;

static void leave_by_force(void) {
    static struct _Unwind_Exception exception;
    _Unwind_ForcedUnwind(&exception, stop, stack_limit);
}

static inline void inlined(int value) {
    int guarded GUARDED = value;
    leave();
}

static void scopes(void) {
    int outer GUARDED = 1;
    { int closed GUARDED = 2; }
    for (int round GUARDED = 0;; round++) {
        int each GUARDED = 10 + round;
        outer += 100;
        if (round == 2 * one)
            inlined(3);
    }
}

static void before_the_declaration(void) {
    leave();
    int later GUARDED = 4;
}

static void show_constant(int *unset) { printf(" 5"); }

static void entered_by_jumps(void) {
    goto inside;
    int skipped __attribute__((cleanup(show_constant)));
inside:
    switch (one) {
        int also_skipped __attribute__((cleanup(show_constant)));
    case 1:
        leave();
    }
}

static void entered_by_address(void) {
    static void *const places[] = {&&first, &&second};
    int value GUARDED = 6;
    goto *places[one];
first:
    value = 0;
second:
    leave();
}

static void after_longjmp(void) {
    static jmp_buf back;
    int kept GUARDED = 7;
    if (setjmp(back))
        leave();
    int abandoned GUARDED = 8;
    longjmp(back, 1);
}

static void show_array(int (*array)[]) { printf(" %d", (*array)[1]); }

static void large_frame(void) {
    _Alignas(64) volatile char room[70000];
    int array[one + 1] __attribute__((cleanup(show_array)));
    room[0] = 9;
    array[1] = room[0];
    leave();
}

static void nested_function(void) {
    int outer = 10;
    void add(int *value) { printf(" %d", *value + outer); }
    int plain GUARDED = 11;
    int value __attribute__((cleanup(add))) = 2;
    leave();
}

static void leave_too(int *value) {
    show(value);
    leave();
}

static void from_a_cleanup(void) {
    int outer GUARDED = 13;
    int inner __attribute__((cleanup(leave_too))) = 14;
}

static int many_guards(int way) {
    int a GUARDED = 1, b __attribute__((cleanup(leave_too))) = 2, c GUARDED = 3, d GUARDED = 4, e GUARDED = 5;
    if (way == 2)
        return 1;
    int f GUARDED = 6;
    return way;
}

static void shared_exits(void) { many_guards(one); }

static void *start(void *test) {
    ((void (*)(void))test)();
    return 0;
}

static void wait_for_cancellation(void) {
    int value GUARDED = 15;
    pthread_cleanup_push(show_text, "pushed");
    pthread_cancel(pthread_self());
    pause();
    pthread_cleanup_pop(0);
}

static void in_thread(void (*test)(void)) {
    pthread_t thread;
    pthread_create(&thread, 0, start, test);
    pthread_join(thread, 0);
}

static void by_force(void (*test)(void)) {
    char limit;
    stack_limit = &limit;
    if (!setjmp(unwound))
        test();
}

int main(void) {
    static void (*const tests[])(void) = {scopes,      before_the_declaration, entered_by_jumps, entered_by_address,
                                          after_longjmp, large_frame,          nested_function,  from_a_cleanup,
                                          shared_exits};
    for (unsigned index = 0; index < sizeof tests / sizeof *tests; index++) {
        leave = leave_by_force;
        by_force(tests[index]);
#ifdef __GLIBC__
        printf(" |");
        leave = leave_thread;
        in_thread(tests[index]);
#endif
        printf("\n");
    }
#ifdef __GLIBC__
    in_thread(wait_for_cancellation);
#endif
}
