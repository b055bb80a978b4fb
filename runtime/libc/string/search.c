/* Finds one string in another in linear time and constant space, by Crochemore and Perrin's two-way algorithm. */

#include "libc.h"

typedef const unsigned char *Bytes;

/* A cut through the needle, and the period of the part on its right. */
struct cut {
    size_t place;
    size_t period;
};

/* Cuts before the suffix that sorts last; with `is_reversed`, under the opposite order of bytes. */
static struct cut greatest_suffix(Bytes needle, size_t length, bool is_reversed) {
    struct cut best = {0, 1};
    size_t rival = 1;
    size_t matched = 0;
    while (rival + matched < length) {
        unsigned ours = needle[best.place + matched];
        unsigned theirs = needle[rival + matched];
        if (ours == theirs) {
            matched++;
            if (matched == best.period) {
                rival += matched;
                matched = 0;
            }
        } else if ((theirs < ours) != is_reversed) {
            rival += matched + 1;
            matched = 0;
            best.period = rival - best.place;
        } else {
            best = (struct cut){rival, 1};
            rival++;
            matched = 0;
        }
    }
    return best;
}

/* `size` bytes of the haystack are known to be there. If it is a string, more are looked for as the search goes. */
static void *two_way(Bytes haystack, size_t size, bool is_string, Bytes needle, size_t length) {
    struct cut cut = greatest_suffix(needle, length, false);
    struct cut other = greatest_suffix(needle, length, true);
    if (other.place > cut.place)
        cut = other;
    bool is_periodic = memcmp(needle, needle + cut.period, cut.place) == 0;
    size_t step = is_periodic ? cut.period : MAX(cut.place, length - cut.place) + 1;

    size_t start = 0;
    /* This many bytes at the start of the needle match already. */
    size_t known = 0;
    for (;;) {
        if (is_string && size < start + length)
            size += strnlen((const char *)haystack + size, start + length - size + 256);
        if (size < start + length)
            return NULL;
        size_t right = MAX(cut.place, known);
        size_t left = cut.place;
        while (right < length && needle[right] == haystack[start + right])
            right++;
        if (right == cut.place) {
            Bytes next = memchr(haystack + start + right, needle[right], size - start - right);
            start = (next ? (size_t)(next - haystack) : size) - right;
            known = 0;
        } else if (right < length) {
            start += right - cut.place + 1;
            known = 0;
        } else {
            while (left > known && needle[left - 1] == haystack[start + left - 1])
                left--;
            if (left <= known)
                return (void *)(haystack + start);
            start += step;
            known = is_periodic ? length - step : 0;
        }
    }
}

void *memmem(const void *haystack, size_t size, const void *needle, size_t length) {
    return length > 0 ? two_way(haystack, size, false, needle, length) : (void *)haystack;
}

char *strstr(const char *haystack, const char *needle) {
    if (!needle[0])
        return (char *)haystack;
    haystack = strchr(haystack, needle[0]);
    return haystack && needle[1] ? two_way((Bytes)haystack, 0, true, (Bytes)needle, strlen(needle)) : (char *)haystack;
}

char *strcasestr(const char *haystack, const char *needle) {
    for (size_t length = strlen(needle); strncasecmp(haystack, needle, length) != 0; haystack++)
        if (!*haystack)
            return NULL;
    return (char *)haystack;
}
