// flags: -std=c23
// peer: none, since gcc 12 has little of C23. The values are the standard's.
#include <stdarg.h>
#include <stdbool.h>
#include <stdckdint.h>
#include <stddef.h>

#define CHECK(condition) ((condition) ? (void) 0 : __builtin_trap())
#define IS(value, type) _Generic(value, type: true, default: false)

static_assert(__STDC_VERSION__ == 202311L && IS(true, bool) && IS(nullptr, nullptr_t) && !IS(nullptr, void *));
static_assert(IS(u8"a"[0], unsigned char) && IS("a" u8"b", unsigned char *));
static_assert(1'000'000 == 1000000 && 0b1'01 == 5 && 0x1'0p1 == 32 && 1.2'5e1 == 12.5 && IS(u8'a', unsigned char));
static_assert(alignof(struct { alignas(32) char c; }) == 32);
#if !true || false || __has_c_attribute(nodiscard) < 202003 || !__has_c_attribute(gnu::packed) || __has_c_attribute(packed)
#error
#endif

constexpr int width = 3, area = width * width;
constexpr struct { int low, high; } range = {1, area};
constexpr auto half = 0.5f;
static char cells[range.high];
static_assert(sizeof cells == 9 && IS(half, float) && IS(&width, const int *) && IS((typeof(width) *) 0, const int *));
static_assert(IS((typeof_unqual(const volatile int) *) 0, int *) && IS(*(typeof_unqual(const int[2]) *) 0, int *));

enum colour : unsigned char;
static_assert(sizeof(enum colour) == 1);
enum colour : unsigned char { RED = 254, GREEN };
enum : long long { HUGE = 1LL << 40 };
struct [[gnu::packed]] tight { char tag; [[maybe_unused]] int value; enum colour colour : 8; };
static_assert(sizeof GREEN == 1 && GREEN == 255 && IS(HUGE, long long) && sizeof(struct tight) == 6);

static const unsigned char start[] = {
#embed __FILE__ limit(2 + 1) prefix('<',) suffix(, '>')
    ,
#embed __FILE__ limit(0) prefix(1,) if_empty(42)
};
#if __has_embed(__FILE__) != __STDC_EMBED_FOUND__ || __has_embed("missing") || __has_embed(__FILE__ limit(0)) != 2 \
    || __has_embed(__FILE__ vendor::unknown(1))
#error
#endif

static thread_local int calls [[maybe_unused]] = {};
[[nodiscard("a reason")]] static int nothing() { return 0; }
[[noreturn]] static void stop(int) { unreachable(); }

static int second(...) {
    va_list list;
    va_start(list);
    va_arg(list, int);
    return va_arg(list, int);
}

static int sum_of_cleared(int count) {
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        int values[count][2] = {};
        for (int i = 0; i < count; i++) sum += values[i][1]++;
    }
    return sum;
}

int main() {
    CHECK(sum_of_cleared(50) == 0);
    for (constexpr int none = 0; none;) {
        static_assert(IS(none ? nullptr : (void *) 0, void *) && IS(*(typeof(int(...)) *) 0, int (*)(...)));
    }
    constexpr long steps = area + 1;
    auto pointer = &steps;
    int sum, zeros[2] = {};
    void *null = nullptr;
    CHECK(IS(pointer, const long *) && *pointer == 10 && !null && null == nullptr && !zeros[1]);
    CHECK(sizeof start == 6 && start[0] == '<' && start[1] == '/' && start[3] == ' ' && start[4] == '>' && start[5] == 42);
    CHECK(ckd_add(&sum, 0x7fffffff, 1) && !ckd_mul(&sum, 6, 7) && sum == 42 && second(1, 2) == 2);
    [[maybe_unused]] unreached:
    [[]] sum++;
    if (sum) [[]] sum--;
    switch (sum) {
    case area:
        stop(0);
        [[fallthrough]];
    default:
        int result = nothing();
        return result;
    }
}
