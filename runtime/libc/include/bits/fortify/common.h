/* What the checks of _FORTIFY_SOURCE share. Each header in this folder wraps the functions of the one with its name. */
#pragma once

__TC_NORETURN void __chk_fail(void);

/* The bytes from a pointer to the end of its object, or all ones. Strings must also stay in their member. */
#if _FORTIFY_SOURCE > 2
#define __TC_ROOM(pointer) __builtin_dynamic_object_size(pointer, 0)
#define __TC_TEXT_ROOM(pointer) __builtin_dynamic_object_size(pointer, 1)
#else
#define __TC_ROOM(pointer) __builtin_object_size(pointer, 0)
#define __TC_TEXT_ROOM(pointer) __builtin_object_size(pointer, _FORTIFY_SOURCE > 1)
#endif

/* Whether so many elements fit at a pointer. */
#define __TC_FITS(count, room, pointer) \
    (room(pointer) == (size_t)-1 || (size_t)(count) <= room(pointer) / sizeof *(pointer))

#define __TC_WRAPPER extern __inline__ __attribute__((__always_inline__, __gnu_inline__, __artificial__))

/* Calls by name test `is_safe`, and then go on to the library's function. */
#define __TC_CHECKED(Result, name, parameters, arguments, is_safe) \
    Result __unchecked_##name parameters __asm__(#name); \
    __TC_WRAPPER Result name parameters { \
        if (!(is_safe)) \
            __chk_fail(); \
        return __unchecked_##name arguments; \
    }
