/* The four functions that compiled code may call even where there is no C library. */

/* A kernel may define some and take the others from here, and a shared library must not offer them. */
#define FALLBACK __attribute__((weak, visibility("hidden")))

typedef __SIZE_TYPE__ size_t;

#if defined __x86_64__ || defined __i386__
static void copy_upward(char *to, const char *from, size_t size) {
    __asm__ __volatile__("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static void fill(char *to, int byte, size_t size) {
    __asm__ __volatile__("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}
#else
typedef size_t __attribute__((may_alias)) word;

/* Goes by words only where they are aligned, since other accesses may trap. */
static void copy_upward(char *to, const char *from, size_t size) {
    if (((size_t)to | (size_t)from) % sizeof(word) == 0)
        for (; size >= sizeof(word); to += sizeof(word), from += sizeof(word), size -= sizeof(word))
            *(word *)to = *(const word *)from;
    while (size-- > 0)
        *to++ = *from++;
}

static void fill(char *to, int byte, size_t size) {
    word bytes = (unsigned char)byte * ((word)-1 / 255);
    if ((size_t)to % sizeof(word) == 0)
        for (; size >= sizeof(word); to += sizeof(word), size -= sizeof(word))
            *(word *)to = bytes;
    while (size-- > 0)
        *to++ = (char)byte;
}
#endif

FALLBACK void *memcpy(void *restrict to, const void *restrict from, size_t size) {
    copy_upward(to, from, size);
    return to;
}

FALLBACK void *memset(void *to, int byte, size_t size) {
    fill(to, byte, size);
    return to;
}

/* Never sets x86's direction flag, which a kernel's interrupt handlers may forget to clear. */
FALLBACK void *memmove(void *to, const void *from, size_t size) {
    if ((size_t)to - (size_t)from >= size)
        copy_upward(to, from, size);
    else
        while (size-- > 0)
            ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

FALLBACK int memcmp(const void *left, const void *right, size_t size) {
    for (const unsigned char *a = left, *b = right; size > 0; a++, b++, size--)
        if (*a != *b)
            return *a - *b;
    return 0;
}
