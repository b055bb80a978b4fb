/* malloc, free and realloc: each thread's cache of small blocks, and the mappings of huge ones. */

#include "block.h"
#include "thread/thread.h"
#include <malloc.h>
#include <sys/mman.h>

enum { LARGEST_CACHED = 1024, CACHED_BYTES_PER_SIZE = 16 << 10 };
/* With threads, blocks come from the heap several at a time, to take its lock less often. */
enum { BATCH = 8 };

/* Larger blocks get a mapping. Fresh pages are slow to touch, so a size that is freed comes from the heap next time. */
static size_t largest_in_heap = 256 << 10;
enum { LARGEST_EVER_IN_HEAP = 32 << 20 };

/* To the heap, cached blocks are in use. Their `link` points at their shelf, which gives a second free away. */
static _Thread_local struct shelf {
    struct block *first;
    size_t bytes;
} shelves[LARGEST_CACHED / ALIGNMENT + 1];

_Thread_local void *__untouched_block;

static inline size_t block_size_for(size_t request) {
    return MAX(round_up(request + HEADER, ALIGNMENT), (size_t)SMALLEST_BLOCK);
}

static inline void shelve(struct shelf *shelf, struct block *block, size_t size) {
    block->next = shelf->first;
    block->link = &shelf->first;
    shelf->first = block;
    shelf->bytes += size;
}

static inline struct block *unshelve(struct shelf *shelf, size_t size) {
    struct block *block = shelf->first;
    shelf->first = block->next;
    shelf->bytes -= size;
    block->link = NULL;
    return block;
}

static NOINLINE void thin_out(struct shelf *shelf, size_t size, size_t kept_bytes) {
    lock(&__heap_lock);
    while (shelf->bytes > kept_bytes)
        __heap_give(unshelve(shelf, size));
    unlock(&__heap_lock);
}

static void return_cached_blocks(void) {
    for (size_t i = 0; i < LENGTH(shelves); i++)
        if (shelves[i].first)
            thin_out(&shelves[i], i * ALIGNMENT, 0);
}

/* A mapped block's size is that of its mapping, and the word before it says how far into that its contents start. */
static size_t *offset_in_mapping(struct block *block) { return (size_t *)block - 1; }
static char *mapping_of(struct block *block) { return (char *)contents_of(block) - *offset_in_mapping(block); }

static void *place_in_mapping(char *mapping, size_t size, size_t offset) {
    struct block *block = block_of(mapping + offset);
    block->size_and_flags = size | IS_MAPPED | IS_USED;
    *offset_in_mapping(block) = offset;
    return mapping + offset;
}

static void *allocate_mapping(size_t request, size_t alignment) {
    size_t size = round_up(request + alignment, __program.page_size);
    char *mapping = request <= PTRDIFF_MAX - alignment ? __os_allocate(size) : NULL;
    if (!mapping)
        return fail_null(ENOMEM);
    size_t offset = round_up((uintptr_t)mapping + ALIGNMENT, alignment) - (uintptr_t)mapping;
    __untouched_block = place_in_mapping(mapping, size, offset);
    return __untouched_block;
}

static NOINLINE void *allocate_slowly(size_t request) {
    if (request > largest_in_heap)
        return allocate_mapping(request, ALIGNMENT);
    size_t size = block_size_for(request);
    lock(&__heap_lock);
    __return_cached_blocks = return_cached_blocks;
    struct block *block = __heap_take(size);
    if (__is_threaded && size <= LARGEST_CACHED) {
        for (int i = 1; i < BATCH; i++) {
            struct block *extra = __heap_take(size);
            if (!extra)
                break;
            shelve(&shelves[size / ALIGNMENT], extra, size);
        }
    }
    unlock(&__heap_lock);
    if (!block)
        return fail_null(ENOMEM);
    block->link = NULL;
    return contents_of(block);
}

void *malloc(size_t request) {
    if (request <= LARGEST_CACHED - HEADER) {
        size_t size = block_size_for(request);
        struct shelf *shelf = &shelves[size / ALIGNMENT];
        if (shelf->first)
            return contents_of(unshelve(shelf, size));
    }
    return allocate_slowly(request);
}

static NOINLINE void free_slowly(struct block *block) {
    size_t size = size_of(block);
    if (!(block->size_and_flags & IS_USED))
        __panic("free was given a block that is not in use");
    if (block->size_and_flags & IS_MAPPED) {
        if (size > largest_in_heap && size <= LARGEST_EVER_IN_HEAP)
            largest_in_heap = size;
        os_call(munmap, mapping_of(block), size);
        return;
    }
    lock(&__heap_lock);
    __heap_give(block);
    unlock(&__heap_lock);
}

static NOINLINE void check_not_shelved(const struct shelf *shelf, const struct block *block) {
    for (const struct block *cached = shelf->first; cached; cached = cached->next)
        if (cached == block)
            __panic("free was given a block that is not in use");
}

void free(void *contents) {
    if (!contents)
        return;
    struct block *block = block_of(contents);
    size_t size = size_of(block);
    if (size > LARGEST_CACHED || !(block->size_and_flags & IS_USED))
        return free_slowly(block);
    struct shelf *shelf = &shelves[size / ALIGNMENT];
    if (block->link == &shelf->first)
        check_not_shelved(shelf, block);
    shelve(shelf, block, size);
    if (shelf->bytes > CACHED_BYTES_PER_SIZE)
        thin_out(shelf, size, CACHED_BYTES_PER_SIZE / 2);
}

size_t malloc_usable_size(void *contents) {
    if (!contents)
        return 0;
    struct block *block = block_of(contents);
    return size_of(block) - (block->size_and_flags & IS_MAPPED ? *offset_in_mapping(block) : HEADER);
}

/* Returns null if it would take a copy. */
static void *resize(struct block *block, size_t request) {
    if (block->size_and_flags & IS_MAPPED) {
        size_t offset = *offset_in_mapping(block);
        size_t size = round_up(request + offset, __program.page_size);
        if (size == size_of(block))
            return contents_of(block);
        long moved = os_call(mremap, mapping_of(block), size_of(block), size, MREMAP_MAYMOVE);
        return os_failed(moved) ? NULL : place_in_mapping((char *)moved, size, offset);
    }
    size_t size = block_size_for(request);
    if (size == size_of(block))
        return contents_of(block);
    /* Moving between shelves takes no lock. */
    if (size <= LARGEST_CACHED && size > size_of(block) && shelves[size / ALIGNMENT].first)
        return NULL;
    lock(&__heap_lock);
    bool is_resized = __heap_resize(block, size);
    unlock(&__heap_lock);
    return is_resized ? contents_of(block) : NULL;
}

/* As in glibc, a size of zero frees the block. */
void *realloc(void *contents, size_t request) {
    if (!contents)
        return malloc(request);
    if (request > PTRDIFF_MAX)
        return fail_null(ENOMEM);
    void *result = NULL;
    if (request > 0) {
        result = resize(block_of(contents), request);
        if (result)
            return result;
        result = malloc(request);
        if (!result)
            return NULL;
        size_t old_size = malloc_usable_size(contents);
        memcpy(result, contents, MIN(old_size, request));
    }
    free(contents);
    return result;
}

void *aligned_alloc(size_t alignment, size_t request) {
    if (alignment == 0 || alignment & (alignment - 1) || alignment > PTRDIFF_MAX)
        return fail_null(EINVAL);
    if (alignment <= ALIGNMENT)
        return malloc(request);
    if (request > largest_in_heap || alignment > largest_in_heap)
        return allocate_mapping(request, alignment);
    size_t size = block_size_for(request);
    lock(&__heap_lock);
    __return_cached_blocks = return_cached_blocks;
    struct block *block = __heap_take(size + alignment + SMALLEST_BLOCK);
    if (block) {
        uintptr_t start = (uintptr_t)contents_of(block);
        block = __heap_drop_front(block, round_up(start + SMALLEST_BLOCK, alignment) - start);
        __heap_resize(block, size);
    }
    unlock(&__heap_lock);
    return block ? contents_of(block) : fail_null(ENOMEM);
}
