#include <complex.h>
#include <stdalign.h>
#include <stddef.h>
#include "check.h"

enum Small { NEGATIVE = -1 } __attribute__((packed));
enum Large { HUGE = 1LL << 40 };
typedef int Vector __attribute__((vector_size(16)));
typedef unsigned Byte __attribute__((mode(QI)));
typedef union { int *i; const char *c; } Either __attribute__((transparent_union));
struct Aligned { char c; alignas(32) char d; };
struct Large3 { long items[3]; };
typedef int Name;

static int first_byte(Either pointer) { return *pointer.c; }
static struct Large3 make(long start) { return (struct Large3){{start, start + 1, start + 2}}; }
static int (*(*pick(void))[2])(Either) { static int (*both[2])(Either) = {0, first_byte}; return &both; }

int main(void) {
    CHECK(sizeof(enum Small) == 1 && sizeof HUGE == 8 && sizeof(Byte) == 1 && (Byte)-1 > 0);
    CHECK(alignof(struct Aligned) == 32 && sizeof(struct Aligned) == 64 && alignof(max_align_t) == 16);
    CHECK(first_byte("a") == 'a' && (*pick())[1]("b") == 'b');
    CHECK(make(1).items[2] == 3 && (make(0).items[0] ? make(5) : make(7)).items[1] == 8);

    const char text[] = "";
    __auto_type decayed = text;
    typeof(text) same;
    CHECK(HAS_TYPE(decayed, const char *) && HAS_TYPE(&same, const char (*)[1]) && HAS_TYPE(1 ? decayed : NULL, const char *));
    {
        Name Name = 2;
        CHECK(Name * Name == 4);
    }

    volatile double complex z = 1 + 2 * I;
    CHECK(z * z == -3 + 4 * I && (z * z) / z == z && cimag(conj(z)) == -2 && cabs(z + 2 + 2 * I) == 5);
    Vector v = {1, 2, 3, 4};
    v = (v * v + 1) & (v > 2);
    CHECK(v[1] == 0 && v[3] == 17);
}
