// Operands whose type or value is easy to get wrong.
#include "check.h"
#include <string.h>

// Within its list, an enumerator that 'int' cannot hold has the type of its value.
enum { HIGH = 1ULL << 31, HIGHER = HIGH << 1 };
enum { BIG = 0x80000000LL, NEGATED = -BIG };
enum { HUGE = 1ULL << 40, STAYS_UNSIGNED = -HUGE > 0 };

static const int length = strlen("abc");

// The second has no value, although its last statement has the number of the first one's.
static void assigns(int a) { a = 1; a = 2; }
static void leaves(int a) { ({ if (a) return; }); }

int main(void)
{
    CHECK(HIGHER == 1LL << 32 && NEGATED == -0x80000000LL && STAYS_UNSIGNED && length == 3);
    assigns(0), leaves(1);

    struct { unsigned bits : 3; } s = {1};
    CHECK((1 ? s.bits++ : 0u) - 9 > 0 && (1 ? (s.bits = 1) : 0u) - 9 > 0 && ({ s.bits; }) - 2 < 0);

    volatile _Float32 tiny = 1e-40f;
    volatile _Float64 tinier = 1e-310;
    CHECK(!__builtin_isnormal(tiny) && __builtin_fpclassify(0, 1, 2, 3, 4, tinier) == 3);
    CHECK(HAS_TYPE(__builtin_complex(tiny, tiny), _Complex _Float32));

    volatile _Complex double one = 1;
    volatile double two = 2;
    CHECK(__builtin_signbit(__imag__(two - one)));

    int count = 3;
    static int size = sizeof((int[]){count, count});
    CHECK(size == 2 * sizeof(int));
    __auto_type rows = ({ int columns = count + 4; (int (*)[columns]) 0; });
    { volatile long others[8] = {1, 1, 1, 1, 1, 1, 1, 1}; }
    CHECK(sizeof *rows == 7 * sizeof(int));
    CHECK(__builtin_offsetof(struct { int many[count], last; }, last) == 3 * sizeof(int));
}
