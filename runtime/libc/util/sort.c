/* Sorting and searching arrays. */

#include "libc.h"
#include <search.h>

typedef int Compare(const void *, const void *);
typedef unsigned long __attribute__((may_alias)) Word;
typedef unsigned __attribute__((may_alias)) Int;

struct sort {
    size_t size;
    /* One of the two is set. */
    Compare *compare;
    int (*compare_with)(const void *, const void *, void *);
    void *context;
    /* The size, if an element is one aligned word or int. */
    size_t scalar_size;
};

static inline bool is_after(const struct sort *sort, const void *a, const void *b) {
    return (sort->compare ? sort->compare(a, b) : sort->compare_with(a, b, sort->context)) > 0;
}

static inline void copy(const struct sort *sort, void *to, const void *from) {
    if (sort->scalar_size == sizeof(Word))
        *(Word *)to = *(const Word *)from;
    else if (sort->scalar_size == sizeof(Int))
        *(Int *)to = *(const Int *)from;
    else
        memcpy(to, from, sort->size);
}

/* The comparison only ever sees elements of the array itself, as C requires. */
static void merge_sort(const struct sort *sort, char *start, size_t count, char *scratch) {
    size_t size = sort->size;
    char *const middle = start + count / 2 * size;
    char *const end = start + count * size;
    if (count / 2 > 1)
        merge_sort(sort, start, count / 2, scratch);
    if (count - count / 2 > 1)
        merge_sort(sort, middle, count - count / 2, scratch);
    char *left = start;
    char *right = middle;
    char *to = scratch;
    for (; left < middle && right < end; to += size) {
        size_t right_step = is_after(sort, left, right) ? size : 0;
        copy(sort, to, right_step ? right : left);
        right += right_step;
        left += size - right_step;
    }
    if (right > middle) {
        memmove(start + (to - scratch), left, middle - left);
        memcpy(start, scratch, to - scratch);
    }
}

static void swap(char *a, char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

static void sift_down(const struct sort *sort, char *heap, size_t parent, size_t count) {
    size_t size = sort->size;
    while (2 * parent + 1 < count) {
        size_t child = 2 * parent + 1;
        if (child + 1 < count && is_after(sort, heap + (child + 1) * size, heap + child * size))
            child++;
        if (!is_after(sort, heap + child * size, heap + parent * size))
            return;
        swap(heap + child * size, heap + parent * size, size);
        parent = child;
    }
}

static void heap_sort(const struct sort *sort, char *array, size_t count) {
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(sort, array, parent, count);
    while (--count > 0) {
        swap(array, array + count * sort->size, sort->size);
        sift_down(sort, array, 0, count);
    }
}

/* Merging needs few comparisons and keeps equal elements in order. Without memory for it, a heap does. */
static void sort_array(struct sort sort, void *array, size_t count) {
    Word small[128];
    if (count < 2 || sort.size == 0)
        return;
    int error = errno;
    void *scratch = count * sort.size <= sizeof small ? small : malloc(count * sort.size);
    errno = error;
    sort.scalar_size = (uintptr_t)array % sort.size == 0 ? sort.size : 0;
    if (scratch)
        merge_sort(&sort, array, count, scratch);
    else
        heap_sort(&sort, array, count);
    if (scratch != small)
        free(scratch);
}

void qsort(void *array, size_t count, size_t size, Compare *compare) {
    sort_array((struct sort){size, compare}, array, count);
}

void qsort_r(void *array, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context) {
    sort_array((struct sort){size, NULL, compare, context}, array, count);
}

void *bsearch(const void *key, const void *array, size_t count, size_t size, Compare *compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare(key, (const char *)array + middle * size);
        if (order == 0)
            return (char *)array + middle * size;
        if (order > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

void *lfind(const void *key, const void *array, size_t *count, size_t size, Compare *compare) {
    for (size_t i = 0; i < *count; i++)
        if (compare(key, (const char *)array + i * size) == 0)
            return (char *)array + i * size;
    return NULL;
}

void *lsearch(const void *key, void *array, size_t *count, size_t size, Compare *compare) {
    return lfind(key, array, count, size, compare) ?: memcpy((char *)array + (*count)++ * size, key, size);
}
