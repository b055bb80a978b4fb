/* Runs a program's constructors, its main and its destructors, and exits with main's result. */

typedef void (*Routine)(void);
extern const Routine __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];

int main(int argc, char **argv, char **envp);

_Noreturn void __tc_start(long *stack) {
    int argc = stack[0];
    char **argv = (char **)&stack[1];

    for (const Routine *constructor = __init_array_start; constructor < __init_array_end; constructor++)
        (*constructor)();
    int status = main(argc, argv, argv + argc + 1);
    for (const Routine *destructor = __fini_array_end; destructor > __fini_array_start;)
        (*--destructor)();
    __sys_exit(status);
}
