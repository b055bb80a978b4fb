// Attributes inside a declarator belong to the type derived so far, and pragmas to what follows them.
#include "check.h"

#if defined __x86_64__
#define FOREIGN __attribute__((ms_abi))
#elif defined __i386__
#define FOREIGN __attribute__((fastcall))
#else
#define FOREIGN
#endif

static int FOREIGN twice(int x) { return 2 * x; }
static int (FOREIGN *before_star(int key))(int) { return key == 3 ? twice : 0; }
static int (*FOREIGN after_star(int key))(int) { return key == 3 ? twice : 0; }
static char *FOREIGN passed_on(char *text) { return text + 1; }
static int (FOREIGN around_name)(int x) { return x + 1; }

static void stop(void) { __builtin_exit(1); }
static void (__attribute__((noreturn)) *stopper(void))(void) { return stop; }

struct ToAligned { char c; int *__attribute__((aligned(32))) *p; };
struct AlsoToAligned { char c; int (__attribute__((aligned(32))) *p); };
struct Aligned { char c; int *__attribute__((aligned(32))) const p; };
struct Lowered { char c; int *__attribute__((aligned(2))) p; };
struct NotPacked { char c; int *__attribute__((packed)) p; };
struct Anonymous { char c; __attribute__((packed, aligned(16))) struct { int i; }; };
struct AlignedAnonymous { char c; _Alignas(16) struct { int i; }; };

#pragma pack(push, outer, 1)
#pragma pack(push, 2)
#pragma pack(pop, outer)
struct Natural { char c; int i; };
#pragma pack(push, 2, last)
struct ByTwo { char c; int i; };
#pragma pack(pop)

#pragma weak absent
extern void absent(void);

typedef int Wide __attribute__((vector_size(32)));
struct WithWide { char c; Wide v; };

enum Later;
extern enum Later later;
enum Later { MINUS = -1 } later = MINUS;

int main(void)
{
    char *(FOREIGN *skip)(char *) = passed_on;
    int (FOREIGN *next)(int) = around_name;
    CHECK(before_star(3)(4) == 8 && after_star(3)(5) == 10 && *skip("ab") == 'b' && next(1) == 2);
    CHECK(stopper() == stop);

    enum { WORD = sizeof(void *) };
    CHECK(sizeof(struct ToAligned) == 2 * WORD && sizeof(struct AlsoToAligned) == 2 * WORD);
    CHECK(sizeof(struct Aligned) == 64 && sizeof(struct Lowered) == 2 + WORD && sizeof(struct NotPacked) == 2 * WORD);
    CHECK(sizeof(struct Natural) == 8 && sizeof(struct ByTwo) == 6);
    CHECK(sizeof(struct Anonymous) == 8 && sizeof(struct AlignedAnonymous) == 32);
    CHECK(!absent && later < 0);
#ifdef __aarch64__
    CHECK(sizeof(struct WithWide) == 48);
#else
    CHECK(sizeof(struct WithWide) == 64);
#endif
}
