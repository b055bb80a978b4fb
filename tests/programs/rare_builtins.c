#include "check.h"

int plain, special __attribute__((aligned(32), section("own")));
extern int follower __attribute__((copy(special)));
int follower = 1;
struct __attribute__((packed)) tight { char a; int b; };
struct __attribute__((copy((struct tight *)0))) also_tight { char a; int b; };

static __thread int in_thread;

static int of_float(float x) { return 1; }
static int of_double(double x) { return 2; }
static int of_complex(_Complex double x) { return 3; }
#define GENERIC(x) __builtin_tgmath(of_float, of_double, of_complex, x)

struct padded { char a; short b; unsigned c : 3, : 6, d : 2; };

static void check_padding(void) {
    static const unsigned char kept[] = {0xff, 0, 0xff, 0xff, 0x07, 0x06, 0, 0};
    struct padded one, many[3];
    __builtin_memset(&one, 0xff, sizeof one);
    __builtin_memset(many, 0xff, sizeof many);
    __builtin_clear_padding(&one);
    __builtin_clear_padding(&many);
    CHECK(__builtin_memcmp(&one, kept, sizeof one) == 0 && __builtin_memcmp(&many[2], kept, sizeof one) == 0);
}

/* The numbers that each psABI gives its registers in DWARF. */
static void check_register_numbers(void) {
#if defined __x86_64__
    enum { STACK = 7, EXCEPTION = 0, SELECTOR = 1 };
#elif defined __i386__
    enum { STACK = 4, EXCEPTION = 0, SELECTOR = 2 };
#elif defined __aarch64__
    enum { STACK = 31, EXCEPTION = 0, SELECTOR = 1 };
#else
    enum { STACK = 2, EXCEPTION = 10, SELECTOR = 11 };
#endif
    CHECK(__builtin_dwarf_sp_column() == STACK);
    CHECK(__builtin_eh_return_data_regno(0) == EXCEPTION && __builtin_eh_return_data_regno(1) == SELECTOR);
    CHECK(__builtin_eh_return_data_regno(4) == -1);
}

int main(int count, char **words) {
    CHECK(__builtin_LINE() == __LINE__ && SAME_TEXT(__builtin_FILE(), __FILE__) && SAME_TEXT(__builtin_FUNCTION(), "main"));
    CHECK((unsigned long)__builtin_alloca_with_align(count + 8, 2048) % 256 == 0);
    CHECK(__builtin_powi(count + 1, 10) == 1024 && __builtin_powif(2, -count) == 0.5 && __builtin_powil(3, count + 1) == 9);
    CHECK(__builtin_speculation_safe_value(count) == 1 && __builtin_speculation_safe_value(words, (char **)0) == words);
    CHECK(__builtin_labs((char *)&in_thread - (char *)__builtin_thread_pointer()) < 4096);
    __builtin_unwind_init();
    CHECK(GENERIC(1.0f) == 1 && GENERIC(1) == 2 && GENERIC(1.0i) == 3);
    check_padding();
    check_register_numbers();

    CHECK(!__builtin_has_attribute(plain, aligned) && __builtin_has_attribute(special, aligned(32)));
    CHECK(__builtin_has_attribute(follower, section("own")) && (unsigned long)&follower % 32 == 0);
    CHECK(__builtin_has_attribute(struct tight, packed) && sizeof(struct also_tight) == 5);

#ifdef __x86_64__
    typedef double two_doubles __attribute__((vector_size(16)));
    CHECK(__builtin_ia32_cvtpd2ps(((two_doubles){0.5, count}))[1] == 1);
#endif

    unsigned word = 5;
    CHECK(__atomic_fetch_add_4((void *)&word, 2, __ATOMIC_SEQ_CST) == 5 && __atomic_load_4(&word, __ATOMIC_RELAXED) == 7);
}
