/* The shared heap. Free neighbours merge at once, and free blocks wait in bins by size, so that taking and giving
 * both cost constant time. Memory comes from the system in regions, and a region goes back when all of it is free. */

#include "block.h"
#include "os/os.h"

/* Each power of two is split into 16 bins, so a bin's sizes differ by at most a sixteenth. */
enum { SPLIT_BITS = 4, SPLITS = 1 << SPLIT_BITS, EXACT_BITS = 8, LEVELS = 24, BINS = LEVELS * SPLITS };
enum { SMALLEST_REGION = 1 << 20, LARGEST_REGION = 64 << 20 };

static struct block *bins[BINS];
/* Which levels, and which bins of each, hold a block. */
static unsigned filled_levels;
static unsigned filled_bins[LEVELS];
static size_t heap_size;
/* One empty region is kept, so that a program at the edge of one does not map and unmap it over and over. */
static struct block *spare;

static inline unsigned highest_bit(size_t size) { return LONG_BIT - 1 - __builtin_clzl(size); }

static inline unsigned bin_of(size_t size) {
    if (size < 1 << EXACT_BITS)
        return size / ALIGNMENT;
    unsigned top = highest_bit(size);
    return (top - EXACT_BITS) * SPLITS + (size >> (top - SPLIT_BITS));
}

/* The first filled bin from `first` on, or BINS. */
static inline unsigned next_filled(unsigned first) {
    unsigned level = first / SPLITS;
    unsigned rest = filled_bins[level] >> first % SPLITS;
    if (rest)
        return first + __builtin_ctz(rest);
    unsigned higher = filled_levels >> (level + 1);
    if (!higher)
        return BINS;
    level += 1 + __builtin_ctz(higher);
    return level * SPLITS + __builtin_ctz(filled_bins[level]);
}

static inline void add_to_bin(struct block *block, size_t size) {
    unsigned bin = bin_of(size);
    block->next = bins[bin];
    block->link = &bins[bin];
    bins[bin] = block;
    if (block->next) {
        block->next->link = &block->next;
    } else {
        filled_bins[bin / SPLITS] |= 1 << bin % SPLITS;
        filled_levels |= 1 << bin / SPLITS;
    }
}

static inline void remove_from_bin(struct block *block) {
    if (*block->link != block)
        __panic("the heap is damaged");
    *block->link = block->next;
    size_t bin = ((uintptr_t)block->link - (uintptr_t)bins) / sizeof *bins;
    if (block->next) {
        block->next->link = block->link;
    } else if (bin < BINS) {
        /* The block was alone in its bin. */
        filled_bins[bin / SPLITS] &= ~(1 << bin % SPLITS);
        if (filled_bins[bin / SPLITS] == 0)
            filled_levels &= ~(1 << bin / SPLITS);
    }
}

/* Neither of its neighbours may be free. */
static inline void make_free(struct block *block, size_t size, size_t flags) {
    struct block *after = block_at(block, size);
    block->size_and_flags = size | flags;
    ((size_t *)after)[-1] = size;
    after->size_and_flags |= FOLLOWS_FREE;
    add_to_bin(block, size);
}

/* Makes a used block from the first `size` of `total` bytes, and frees the rest. What follows must be in use. */
static inline void carve(struct block *block, size_t total, size_t size) {
    size_t flags = (block->size_and_flags & FLAGS) | IS_USED;
    if (total - size >= SMALLEST_BLOCK) {
        block->size_and_flags = size | flags;
        make_free(block_at(block, size), total - size, 0);
    } else {
        block->size_and_flags = total | flags;
        block_at(block, total)->size_and_flags &= ~(size_t)FOLLOWS_FREE;
    }
}

/* A region is padding up to its first block, and ends in a used block of size zero. Regions grow with the heap. */
static NOINLINE struct block *add_region(size_t needed) {
    size_t least = round_up(needed + ALIGNMENT, __program.page_size);
    size_t size = MAX(least, MIN(MAX(round_up(heap_size, SMALLEST_REGION), SMALLEST_REGION), LARGEST_REGION));
    char *region = __os_allocate(size);
    if (!region) {
        size = least;
        region = __os_allocate(size);
    }
    if (!region)
        return NULL;
    heap_size += size;
    struct block *block = block_at(region, ALIGNMENT - HEADER);
    block_at(region, size - HEADER)->size_and_flags = IS_USED;
    make_free(block, size - ALIGNMENT, IS_FIRST);
    return block;
}

/* `block` fills its region. Keeps the larger of it and the spare region, and gives the other back to the system. */
static NOINLINE void retire_region(struct block *block) {
    if (spare) {
        struct block *smaller = size_of(spare) < size_of(block) ? spare : block;
        block = smaller == spare ? block : spare;
        remove_from_bin(smaller);
        heap_size -= size_of(smaller) + ALIGNMENT;
        os_call(munmap, (char *)smaller + HEADER - ALIGNMENT, size_of(smaller) + ALIGNMENT);
    }
    spare = block;
}

struct block *__heap_take(size_t size) {
    unsigned bin = bin_of(size);
    struct block *block = bins[bin];
    if (!block || size_of(block) < size) {
        bin = next_filled(bin + 1);
        block = bin < BINS ? bins[bin] : add_region(size);
        if (!block)
            return NULL;
    }
    if (block == spare)
        spare = NULL;
    remove_from_bin(block);
    carve(block, size_of(block), size);
    return block;
}

void __heap_give(struct block *block) {
    size_t size = size_of(block);
    struct block *after = block_at(block, size);
    if (!(after->size_and_flags & IS_USED)) {
        remove_from_bin(after);
        size += size_of(after);
    }
    if (block->size_and_flags & FOLLOWS_FREE) {
        /* Its header is left behind, where a second free would find it. */
        block->size_and_flags = 0;
        block = block_at(block, -((size_t *)block)[-1]);
        remove_from_bin(block);
        size += size_of(block);
    }
    make_free(block, size, block->size_and_flags & IS_FIRST);
    if (block->size_and_flags & IS_FIRST && size_of(block_at(block, size)) == 0)
        retire_region(block);
}

bool __heap_resize(struct block *block, size_t size) {
    struct block *after = block_at(block, size_of(block));
    size_t free_after = after->size_and_flags & IS_USED ? 0 : size_of(after);
    if (size > size_of(block) + free_after)
        return false;
    if (free_after)
        remove_from_bin(after);
    carve(block, size_of(block) + free_after, size);
    return true;
}

struct block *__heap_drop_front(struct block *block, size_t size) {
    struct block *rest = block_at(block, size);
    rest->size_and_flags = (size_of(block) - size) | IS_USED;
    block->size_and_flags = size | (block->size_and_flags & FLAGS);
    __heap_give(block);
    return rest;
}
