#pragma GCC poison risky
int risky(void);                        // error: 'risky' is poisoned
#define LATER risky                     // error: 'risky' is poisoned
#ifdef risky                            // error: 'risky' is poisoned
#endif

int gone(void) __attribute__((unavailable("use another")));
extern int gone_object __attribute__((unavailable));
typedef int gone_type __attribute__((unavailable));
struct __attribute__((unavailable)) gone_record { int member; };
struct record { int kept, gone_member __attribute__((unavailable)); };
enum { GONE __attribute__((unavailable)), KEPT };

int use(struct record *record, int gone_parameter __attribute__((unavailable))) {
    gone();                             // error: 'gone' is unavailable: use another
    gone_object++;                      // error: 'gone_object' is unavailable
    gone_type a;                        // error: 'gone_type' is unavailable
    struct gone_record *b;              // error: 'gone_record' is unavailable
    record->gone_member++;              // error: 'gone_member' is unavailable
    gone_parameter++;                   // error: 'gone_parameter' is unavailable
    return GONE + KEPT + record->kept;  // error: 'GONE' is unavailable
}

int jumps(int value) {
    int placed __attribute__((section("fast")));    // error: has no section
    goto inside;                        // error: into a statement expression
    switch (value) {
        ({ case 1:; });                 // error: into a statement expression
    }
    return ({ inside: value; });
}

struct flexible { int count, items[]; };
struct flexible many[2] = {{1, {2}}, {3}};  // error: only at the end of its object

__attribute__((optimize("trapv"))) void traps(void);                // error: does not support
__attribute__((ms_hook_prologue)) void hooked(void);                // error: does not support
#pragma GCC optimize("pack-struct")                                 // error: does not support
#pragma STDC FENV_ROUND FE_UPWARD                                   // error: does not support
