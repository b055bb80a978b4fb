/* What every program of mixed.py starts with. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef long iw;
typedef unsigned long uw;
typedef long double ld;
#ifdef __SIZEOF_INT128__
typedef __int128 i128;
typedef unsigned __int128 u128;
#endif

#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

static u64 hash;
static volatile int sink;

NOINLINE static void mix(u64 value) {
    hash = (hash ^ value) * 0x100000001b3ULL;
    hash ^= hash >> 29;
}

/* All NaNs count as one. */
NOINLINE static void mixf(ld value) {
    double narrow = value;
    u64 bits = 1;
    if (value == value) memcpy(&bits, &narrow, 8);
    mix(bits);
}

NOINLINE static void mixb(const volatile void *start, int count) {
    for (int i = 0; i < count; i++) mix(((const volatile u8 *) start)[i]);
}

NOINLINE static void mix_misalignment(const void *start, uw align) {
    mix((uw) start % align);
}

static inline void leave(int *variable) {
    mix(*variable);
}

ALWAYS_INLINE void *inlined_return_address(void) {
    return __builtin_return_address(0);
}

/* ADDRESS_OF takes an address as a "p" operand. JUMP_IF jumps to the label `taken` unless operand 1 is zero. */
#if defined __x86_64__ || defined __i386__
#define ADDRESS_OF "lea %a1, %0"
#define JUMP_IF "mov %1, %0; test %1, %1; jnz %l[taken]"
#define NAMED_REGISTER "esi"
#elif defined __aarch64__
#define JUMP_IF "mov %w0, %w1; cbnz %w1, %l[taken]"
#define NAMED_REGISTER "x10"
#else
#define JUMP_IF "mv %0, %1; beqz %1, 1f; j %l[taken]; 1:"
#define NAMED_REGISTER "a5"
#endif

#ifdef ADDRESS_OF
#define THROUGH_ASM(pointer) ({ void *result; __asm__(ADDRESS_OF : "=r"(result) : "p"(pointer) : "memory"); result; })
#else
#define THROUGH_ASM(pointer) ((void *) (pointer))
#endif

/* Of an array of at least 16 bytes. */
#ifdef __x86_64__
#define ARRAY_ALIGN 16
#else
#define ARRAY_ALIGN 1
#endif
