/* The four functions that compiled code may call even where there is no C library. */

/* A kernel may define some and take the others from here, and a shared library must not offer them. */
#define FALLBACK __attribute__((weak, visibility("hidden")))

typedef __SIZE_TYPE__ size_t;

FALLBACK void *memcpy(void *restrict to, const void *restrict from, size_t size) {
    void *next = to;
    __asm__ __volatile__("rep movsb" : "+D"(next), "+S"(from), "+c"(size) : : "memory");
    return to;
}

FALLBACK void *memset(void *to, int byte, size_t size) {
    void *next = to;
    __asm__ __volatile__("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
    return to;
}

/* Never sets the direction flag, which a kernel's interrupt handlers may forget to clear. */
FALLBACK void *memmove(void *to, const void *from, size_t size) {
    volatile char *bytes = to;
    if ((size_t)to - (size_t)from >= size)
        __asm__ __volatile__("rep movsb" : "+D"(bytes), "+S"(from), "+c"(size) : : "memory");
    while (size-- > 0)
        bytes[size] = ((const char *)from)[size];
    return to;
}

FALLBACK int memcmp(const void *left, const void *right, size_t size) {
    for (const unsigned char *a = left, *b = right; size > 0; a++, b++, size--)
        if (*a != *b)
            return *a - *b;
    return 0;
}
