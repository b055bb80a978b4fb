#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>

int next(void);
void fill(int *);

int falls(int a) { if (a) return 1; }                           // warning: -Wreturn-type
int breaks(void) { for (;;) if (next()) break; }                // warning: -Wreturn-type
int lacks_default(int a) { switch (a) { case 1: return 1; } }   // warning: -Wreturn-type
int both(int a) { if (a) return 1; else return 2; }
int forever(void) { while (1) if (next()) return 1; }
int aborts(int a) { if (a) return 1; abort(); }
int asserts(int a) { if (a) return 1; assert(!"unreachable"); }
int jumps(void) { again: if (next()) return 1; goto again; }
int once(void) { do return 1; while (0); }
int covered(int a) { switch (a) { case 1: return 1; default: return 2; } }

int unset(void) { int a; return a + 1; }                        // warning: -Wuninitialized
int sometimes(void) { int a; if (next()) return a; return a = 0, next(); }  // warning: uninitialized
int filled(void) { int a; fill(&a); return a; }
int measured(void) { int a; (void) a; return sizeof a; }
int in_loop(void) { int a; for (int i = 0;; i++) { if (i) return a; a = next(); } }
int after_label(void) { int a, i = 0; again: if (i++) return a; a = 1; goto again; }
int dead(void) { int a; if (0) return a; return 0 && a; }
int by_asm(void) { int a; __asm__("" : "=r"(a)); return a; }
int sized(int n) { struct { char head[n]; int tail; } *p; __typeof__(*p) *q = 0; return sizeof *p + !q; }
int exposed(void) { int a; if (next()) return a; fill(&a); return a; }
