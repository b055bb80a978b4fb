#define TWO(a, b) a b
#define GLUE(a, b) a##b
#define BAD(a) #b               // error: '#'
#warning careful                // warning: careful
#error stop here                // error: stop here
#frobnicate                     // error: 
#if 1 +                         // error: 
#endif
#if 1 / 0                       // error: zero
#endif
#endif                          // error: 
int a TWO(;);                   // error: TWO
#define UNUSED(a) __VA_ARGS__   // warning: '__VA_ARGS__' needs
#define IDLE __VA_OPT__(a)      // warning: '__VA_OPT__' needs
#ifdef TWO                      // error: stray space
#endif
#if GLUE || 1                   // error: stray space
#endif
int silent = 1;                 // error: stray space
int product = 2×3;              // error: stray '×'
int café;
#include "absent.h"             // error: No such file
