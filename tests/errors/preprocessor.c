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
#include "absent.h"             // error: No such file
