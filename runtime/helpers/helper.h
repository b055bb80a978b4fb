/* What all helper routines share. They go by libgcc's names, so gcc's objects can call them too. */
#pragma once

/* Weak, so that a program may define some routines of a file and take the others from here. */
#define HELPER __attribute__((weak, visibility("hidden")))

/* Declares what one file of helpers offers another. A weak reference would not bring that file into the link. */
#define INTERNAL __attribute__((visibility("hidden")))

#if defined __x86_64__ || defined __i386__
#define X86
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long s64;

/* A word fills a register, and a pair fills two. PAIR(__div, 3) names a routine that works on pairs. */
typedef unsigned long word;
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 pair;
typedef __int128 signed_pair;
#define PAIR(stem, suffix) stem##ti##suffix
#define WORD(stem, suffix) stem##di##suffix
#else
typedef u64 pair;
typedef s64 signed_pair;
#define PAIR(stem, suffix) stem##di##suffix
#define WORD(stem, suffix) stem##si##suffix
#endif

enum { WORD_BITS = 8 * sizeof(word) };

static inline word high_word(pair value) { return (word)(value >> WORD_BITS); }
static inline pair make_pair(word high, word low) { return (pair)high << WORD_BITS | low; }
