// flags: -std=c23
struct point { int x; };
struct point { long x; };                                        // error: with other contents
enum color { RED };
enum color { RED = 1 };                                          // error: with other contents
__attribute__((symver("plain"))) void unversioned(void);         // error: neither NAME@VERSION
__attribute__((symver("f@V1"))) void elsewhere(void);            // error: must be defined here
__attribute__((target_clones("avx2"))) void no_default(void);    // error: must be 'default'
__attribute__((target_clones("default", "z"))) void odd(void);   // error: for the target 'z'
_BitInt(65536) too_wide;                                         // error: 2 to 65535 bits
struct { _BitInt(200) field : 3; } bits;                         // error: a bit-field cannot have
int known = __builtin_has_attribute(elsewhere, nonnull);         // error: cannot tell
_Float16 half = 1.0f16 % 2;                                      // error: cannot be applied
void f(void) { (thread_local int){1}; }                          // error: this storage class
