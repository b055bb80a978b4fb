/* In a portable executable, `os_call(name, ...)` goes to the kernel on Linux, and to the function `__windows_name` on
 * Windows. A program gets the translations of only those calls that it makes. */
#pragma once

#include "layout.h"

extern bool __is_windows;
#define ON_WINDOWS __is_windows

/* The first argument is a call's number on Linux, and its function on Windows. */
long __portable_call(long call, ...);
long __portable_wait(long call, ...);

#define WINDOWS_FUNCTION(name) ({ extern char windows_##name[] __asm__("__windows_" #name); (long)windows_##name; })

#undef os_call
#undef os_wait
#define os_call(name, ...) __portable_call(AS_WORDS(ON_WINDOWS ? WINDOWS_FUNCTION(name) : SYS_##name, ##__VA_ARGS__))
#define os_wait(name, ...) __portable_wait(AS_WORDS(ON_WINDOWS ? WINDOWS_FUNCTION(name) : SYS_##name, ##__VA_ARGS__))

/* Starts a function that has a namesake for Windows, in place of the system calls that it would make. */
#define DEFER_TO_WINDOWS(name, ...) \
    if (ON_WINDOWS) \
        return __portable_call(AS_WORDS(WINDOWS_FUNCTION(name), ##__VA_ARGS__))
