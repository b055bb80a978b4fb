int function(int);
long function(int);             // error: conflicts
int twice = 1, twice = 2;       // error: redefinition of 'twice'
int external;
static int external;            // error: 'static' after
int computed = function(1);     // error: must be constant
int negative[-1];               // error: negative
int variable[twice];            // error: not constant
int table[2] = {[2] = 1};       // error: outside
int extra[1] = {1, 2};          // warning: one too many
struct Twice { int a, a; };     // error: duplicate member 'a'
struct Wide { int a : 33; };    // error: from 0 to 32
struct Absent absent;           // error: incomplete type
unsigned float mixed;           // error: do not go together
Unknown name;                   // error: unknown type name 'Unknown'
_Static_assert(0, "why");       // error: static assertion failed: why
int lost(void) __attribute__((alias("nowhere")));   // error: not defined in this file
void bare(void) __attribute__((ms_hook_prologue));  // error: does not support the attribute
register double stack __asm__("rsp");               // error: a global register cannot hold
void body(void) {}
void body(void) {}              // error: redefinition of 'body'

void outer(int parameter) {
    int parameter;              // error: redeclaration
    static void inner(void) {}  // error: no storage class but 'auto'
    char sized[twice] = {0};    // error: no initializer but
    void empty;                 // error: incomplete type
}
int uncallable(void unit);      // warning: has type 'void'
int unnamed(int, void);         // error: only parameter
int *moded __attribute__((mode(QI))); // error: 'mode'
static int index;
char *found(void) { return __builtin_index("a", 1); } // error: variable of that name
