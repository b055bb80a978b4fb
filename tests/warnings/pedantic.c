// flags: -pedantic -Wno-unused
#include <assert.h>
#include <complex.h>
#include <stdlib.h>

struct Empty {};                                    // warning: without members
struct Tail { int length, items[0]; };              // warning: without elements
struct Loose { int a;; };                           // warning: semicolons
union Either { int i; float f; };
enum Later *later;                                  // warning: before their definition
enum { LARGE = 0x80000000 };                        // warning: 'int' cannot hold
__int128 wide;                                      // warning: '__int128'
int range[] = {[0 ... 2] = 1};                      // warning: ranges
int none[2] = {};                                   // warning: empty initializers
union Either old = {f: 1};                          // warning: designators
void nothing(void) {};                              // warning: semicolons
void passes(void) { return nothing(); }             // warning: after 'return'

int extensions(int a, void *p)
{
    __label__ here;                                 // warning: local labels
    int inner(void) { return a; }                   // warning: nested functions
    struct { int many[a]; } *record;                // warning: not constant
    a = ({ a + 1; });                               // warning: statement expressions
    a = a ?: 2;                                     // warning: middle operand
    a += sizeof(void);                              // warning: 'void'
    p++;                                            // warning: 'void'
    a = ((union Either) a).f;                       // warning: casts to unions
    a = 2i;                                         // warning: imaginary
    switch (a) { case 1 ... 3: return 0; }          // warning: ranges
    p = &&here;                                     // warning: addresses of labels
    goto *p;                                        // warning: jumps
here:
    return a;
}

__extension__ typedef __int128 Wide;
struct Excused { int a; __extension__ int items[0]; };

int excused(int a, void *p)
{
    __extension__ int zeros[2] = {};
    for (__extension__ __int128 i = 0; i < 1; i++)
        a += __extension__ ({ a ?: *(char *) (p + 1); });
    assert(a);
    Wide w = __builtin_add_overflow(a, a, &a);
    return a * I + w;
}
