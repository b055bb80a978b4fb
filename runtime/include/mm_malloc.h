/* Aligned memory for vectors. */
#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

extern int __tc_posix_memalign(void **, size_t, size_t) __asm__("posix_memalign");

static __inline__ void *_mm_malloc(size_t __size, size_t __alignment) {
    void *__block;
    if (__alignment == 1 || __alignment == 2 || __alignment == 4) __alignment = sizeof(void *);
    return __tc_posix_memalign(&__block, __alignment, __size) ? NULL : __block;
}

static __inline__ void _mm_free(void *__block) { free(__block); }

#endif
