/* The allocator has three layers: a cache of small blocks for each thread (malloc.c), a heap that all threads share
 * under a lock (heap.c), and a mapping of its own for each huge block.
 *
 * A block is the word before the address that a program sees, which holds its size and flags, and what follows. */
#pragma once

#include "libc.h"

struct block {
    size_t size_and_flags;
    /* While it is free or cached. A free block also ends in its size. */
    struct block *next;
    struct block **link;
};

enum { IS_USED = 1, FOLLOWS_FREE = 2, IS_MAPPED = 4, IS_FIRST = 8, FLAGS = 15 };
enum { ALIGNMENT = 16, HEADER = sizeof(size_t), SMALLEST_BLOCK = 4 * sizeof(size_t) };

static inline size_t size_of(const struct block *block) { return block->size_and_flags & ~(size_t)FLAGS; }
static inline struct block *block_at(const void *start, size_t offset) { return (void *)((char *)start + offset); }
static inline struct block *block_of(void *contents) { return block_at(contents, -(size_t)HEADER); }
static inline void *contents_of(struct block *block) { return (char *)block + HEADER; }

/* These need the lock. Sizes are those of whole blocks. */
struct block *__heap_take(size_t size);
void __heap_give(struct block *block);
/* Grows or shrinks a block where it is, if it can. */
bool __heap_resize(struct block *block, size_t size);
/* Frees the start of a block, and returns the rest. */
struct block *__heap_drop_front(struct block *block, size_t size);

/* The last block for which this thread got fresh pages, which calloc need not clear. */
extern _Thread_local void *__untouched_block;
