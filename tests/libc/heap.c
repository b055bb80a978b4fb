/* Blocks keep their contents, across threads too, and memory that is freed is used again. */

#include "show.h"
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

static struct block {
    size_t size;
    unsigned char mark, bytes[];
} *shared[500];

static void check(const struct block *block, size_t most) {
    for (size_t i = 0; i < block->size && i < most; i += 1 + i / 64)
        assert(block->bytes[i] == block->mark);
}

static struct block *replace(struct block *block, unsigned *seed) {
    size_t size = rand_r(seed)
                  % (rand_r(seed) % 8    ? 200
                     : rand_r(seed) % 32 ? 5000
                                         : 600000),
           whole = sizeof *block + size;
    size_t alignment = 16 << rand_r(seed) % 10;
    if (block)
        check(block, SIZE_MAX);
    int way = block ? rand_r(seed) % 4 : 0;
    if (way == 1) {
        check(block = realloc(block, whole), size);
    } else {
        free(block);
        block = way == 0 ? malloc(whole) : way == 2 ? calloc(1, whole) : aligned_alloc(alignment, whole);
        assert((uintptr_t)block % (way == 3 ? alignment : 16) == 0);
        if (way == 2)
            block->size = size, check(block, size), assert(block->mark == 0);
    }
    assert(malloc_usable_size(block) >= whole);
    block->size = size;
    memset(block->bytes, block->mark = 1 + rand_r(seed) % 255, size);
    return block;
}

static void *churn(void *number) {
    unsigned seed = (uintptr_t)number;
    for (int i = 0; i < 20000; i++) {
        struct block **slot = &shared[rand_r(&seed) % LENGTH(shared)];
        struct block *block = replace(__atomic_exchange_n(slot, NULL, __ATOMIC_ACQ_REL), &seed);
        free(__atomic_exchange_n(slot, block, __ATOMIC_ACQ_REL));
    }
    return NULL;
}

/* Small blocks must merge to serve ever larger ones. */
static void reuse(void) {
    static void *blocks[1 << 18];
    for (size_t size = 64; size < 20000; size += size / 4) {
        size_t count = (16 << 20) / size;
        for (size_t i = 0; i < count; i++)
            *(char *)(blocks[i] = malloc(size)) = 1;
        for (size_t i = 0; i < count; i++)
            free(blocks[i]);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    SHOW(usage.ru_maxrss < 150000);
}

int main(void) {
    reuse(), churn(NULL);
    pthread_t threads[4];
    EACH(thread, threads)
        pthread_create(thread, NULL, churn, (void *)(thread - threads + 1));
    EACH(thread, threads)
        pthread_join(*thread, NULL);
    volatile size_t huge = SIZE_MAX - 8;
    void *block = malloc(0), *volatile result;
    SHOW(!block), SHOW_ERROR(result = malloc(huge)), SHOW_ERROR(result = calloc(huge / 2, 3));
    SHOW_ERROR(result = realloc(block, huge)), SHOW(posix_memalign(&block, 24, 8)),
        SHOW(posix_memalign(&block, 64, huge));
    SHOW((block = memalign(48, 8)) && (uintptr_t)block % 64 == 0), SHOW(!memalign(0, 8));
}
