// Frames, block moves, thread-local storage, atomics and the ways to reach a symbol.
int printf(const char *, ...);
void *memset(void *, int, __SIZE_TYPE__);

extern int missing __attribute__((weak));
_Thread_local int shared = 3;
static _Thread_local long long own[4];
static const char *const names[] = {"first", "second"};
static int started;

__attribute__((constructor)) static void start(void) { started = 1; }

static unsigned sum(const void *bytes, unsigned size) {
    unsigned total = 0;
    for (unsigned i = 0; i < size; i++) total = total * 31 + ((const unsigned char *)bytes)[i];
    return total;
}

#define BLOCK(size) { \
    struct { char before; struct block##size { char bytes[size]; } block; char after; } a, b; \
    memset(&a, 1, sizeof a), memset(&b, 2, sizeof b); \
    a.block = b.block; \
    b.block = (struct block##size){{9}}; \
    printf("%x %x\n", sum(&a, sizeof a), sum(&b, sizeof b)); \
}

static void blocks(void) { BLOCK(1) BLOCK(7) BLOCK(23) BLOCK(64) BLOCK(127) BLOCK(129) BLOCK(132) BLOCK(4096) }

static int many(int a, int b, int c, int d, int e, int f, int g, int h, int i) { return a + b + c + d + e + f + g * h - i; }

static void frames(int length) {
    _Alignas(128) char aligned[3] = {1, 2, 3};
    for (int round = 0; round < 100000; round++) {
        char varying[length + round % 64];
        memset(varying, 5, sizeof varying);
        if (many(1, 2, 3, 4, 5, 6, 7, 8, varying[0]) != 72 || varying[0] != 5) printf("overwritten\n");
    }
    char *grown = __builtin_alloca(length);
    memset(grown, 7, length);
    printf("%d %d %x\n", (int)((__SIZE_TYPE__)aligned % 128), many(1, 2, 3, 4, 5, 6, 7, 8, aligned[2]), sum(grown, length));
}

#define ATOMICS(T) { \
    T cell = -2, expected = 5; \
    long long added = __atomic_fetch_add(&cell, 7, __ATOMIC_SEQ_CST); \
    int first = __atomic_compare_exchange_n(&cell, &expected, -9, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    int second = __atomic_compare_exchange_n(&cell, &expected, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    long long swapped = __atomic_exchange_n(&cell, 6, __ATOMIC_ACQ_REL), masked = __sync_and_and_fetch(&cell, 3); \
    __atomic_store_n(&cell, expected, __ATOMIC_SEQ_CST); \
    __sync_synchronize(); \
    printf("%lld %d %d %lld %lld %lld\n", added, first, second, swapped, masked, (long long)__atomic_load_n(&cell, __ATOMIC_ACQUIRE)); \
}

static void atomics(void) { ATOMICS(signed char) ATOMICS(unsigned short) ATOMICS(int) ATOMICS(long long) }

static int interpret(const char *program) {
    static const void *const steps[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *steps[*program++ - '0'];
add:
    value += 3;
    goto *steps[*program++ - '0'];
twice:
    value *= 2;
    goto *steps[*program++ - '0'];
stop:
    return value;
}

int main(void) {
    blocks(), frames(1000), atomics();
    for (int i = 0; i < 4; i++) own[i] = shared++ * i;
    printf("%lld %d %d %s %d %d\n", own[3], shared, &missing == 0, names[started], started, interpret("01012"));
    return 0;
}
