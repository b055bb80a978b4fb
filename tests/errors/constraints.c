// gcc 12 draws the same line between errors and warnings.
enum { LAST = 2147483647, BEYOND };                         // error: overflows
inline int variable;                                        // warning: only a function can be 'inline'
int names_only(a, b);                                       // warning: without their types
void past_type(int n) { goto end; typedef int row[n]; end:; }   // error: jumps into the scope
void decays(void) { register int array[2]; int *p = array; }    // error: has no address
_Alignas(1) int lowered;                                    // error: cannot lower
_Alignas(8) typedef int aligned;                            // error: cannot have '_Alignas'
void parameter(_Alignas(8) int x);                          // error: cannot have '_Alignas'
struct field { _Alignas(8) int x : 3; };                    // error: cannot have '_Alignas'
_Atomic(const int) qualified;                               // error: qualified type
_Thread_local typedef int local;                            // error: can be thread-local
int empty = {};                                             // error: needs a value
int braced = {{1}};                                         // warning: no braces
static int shadowed; void hides(void) { int shadowed; { extern int shadowed; } }    // error: hides that
void tagged(void) { for (struct s { int a; } x;;); }        // error: only automatic variables
void inside(struct unknown *p);                             // warning: in a parameter list
void no_length(int a[static]);                              // error: expected an expression
void inner(int a[3][const 2]);                              // error: first brackets
void unspecified(int a[*]) {}                               // error: no definition
void (*restrict function)(void);                            // error: cannot be 'restrict'
int;                                                        // warning: declares nothing
struct hollow { int; int a; };                              // warning: declares no member
inline int shared(void) { return shadowed; }                // warning: 'shadowed' is static
int twice(a) int a; int a; { return a; }                    // error: redeclaration
int differs(double); int differs(a) int a; { return a; }    // error: the prototype gives
int later(a) int a; { return a; } int later(double);        // error: old-style definition
char large = '\400';                                        // warning: out of range
char *odd = "\q";                                           // warning: no escape sequence
int basic = '\u0041';                                       // error: basic character
double huge = 1e999;                                        // warning: infinite
typedef int open[]; typedef int open[2];                    // error: redeclaration
void from_bool(_Bool b, int *p) { p = b; }                  // error: incompatible types
long texts[1][2] = {"a"};                                   // error: with this string
void function_in_for(void) { for (int f(void);;); }         // error: only automatic variables
double cut_short = 24e-;                                    // error: invalid floating constant
#define TIGHT+1                                             // warning: white space
#ifdef TIGHT too                                            // warning: is ignored
#endif TIGHT                                                // warning: -Wendif-labels
