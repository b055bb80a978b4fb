// `__builtin_bswap128` reverses 16 bytes, and exists exactly where `__int128` does.
#if __has_builtin(__builtin_bswap128) != defined __SIZEOF_INT128__
#error "the builtin and the type come together"
#endif

#ifdef __SIZEOF_INT128__
#define WIDE(high, low) ((unsigned __int128) (high) << 64 | (low))
#define FORWARD WIDE(0x8001020304050607, 0x08090a0b0c0d0eff)
#define BACKWARD WIDE(0xff0e0d0c0b0a0908, 0x0706050403020180)

static unsigned __int128 folded = __builtin_bswap128(FORWARD);
static volatile unsigned __int128 values[2] = {FORWARD};
_Static_assert(_Generic(__builtin_bswap128(1), unsigned __int128: 1, default: 0), "the result's type");
#endif

int main(void)
{
#ifdef __SIZEOF_INT128__
    int index = 0;
    if (folded != BACKWARD) return 1;
    if (__builtin_bswap128(values[index++]) != BACKWARD) return 2;
    if (index != 1) return 3;
    if (__builtin_bswap128(-2) != WIDE(0xfeffffffffffffff, 0xffffffffffffffff)) return 4;
#endif
    return 0;
}
