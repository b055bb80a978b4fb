/* The functions that only call others, and so also work on top of a program's own allocator. */

#include "block.h"
#include "os/os.h"
#include <malloc.h>

void *calloc(size_t count, size_t each) {
    size_t size;
    if (__builtin_mul_overflow(count, each, &size))
        return fail_null(ENOMEM);
    __untouched_block = NULL;
    void *contents = malloc(size);
    if (contents && contents != __untouched_block)
        memset(contents, 0, size);
    return contents;
}

void *reallocarray(void *contents, size_t count, size_t each) {
    size_t size;
    return __builtin_mul_overflow(count, each, &size) ? fail_null(ENOMEM) : realloc(contents, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    void *contents = alignment < sizeof(void *) ? fail_null(EINVAL) : aligned_alloc(alignment, size);
    if (!contents)
        return errno;
    *result = contents;
    return 0;
}

/* As in glibc, the alignment is rounded up to a power of two. */
void *memalign(size_t alignment, size_t size) {
    size_t power = 1;
    while (power < alignment && power <= PTRDIFF_MAX)
        power *= 2;
    return aligned_alloc(power, size);
}

void *valloc(size_t size) { return aligned_alloc(__program.page_size, size); }

bool __grow_array(void *address_of_array, size_t *room, size_t count, size_t each) {
    size_t new_room = MAX(count, *room + *room / 2 + 16);
    void *array;
    memcpy(&array, address_of_array, sizeof array);
    array = reallocarray(array, new_room, each);
    if (!array)
        return false;
    memcpy(address_of_array, &array, sizeof array);
    *room = new_room;
    return true;
}
