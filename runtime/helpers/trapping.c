/* The signed arithmetic of gcc's -ftrapv. */
#include "helper.h"

#define CHECKED(name, type, parameters, operation, left, right)     \
    HELPER type name parameters {                                   \
        type result;                                                \
        if (__builtin_##operation##_overflow(left, right, &result)) \
            __builtin_trap();                                       \
        return result;                                              \
    }

#define TRAPPING(mode, type)                                    \
    CHECKED(__addv##mode##3, type, (type a, type b), add, a, b) \
    CHECKED(__subv##mode##3, type, (type a, type b), sub, a, b) \
    CHECKED(__mulv##mode##3, type, (type a, type b), mul, a, b) \
    CHECKED(__negv##mode##2, type, (type a), sub, (type)0, a)   \
    HELPER type __absv##mode##2(type a) { return a < 0 ? __negv##mode##2(a) : a; }

TRAPPING(si, int)
TRAPPING(di, s64)
