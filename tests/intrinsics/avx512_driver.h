/* What the cases of `tests/avx512_intrinsics.rs` share with their driver. */
enum { OPERANDS = 6 };

/* Room for a vector, or for what a scatter reaches. */
typedef union __attribute__((aligned(64))) {
    unsigned char bytes[128];
    unsigned short int16[64];
    unsigned int32[32];
    unsigned long long int64[16];
    float float32[32];
    double float64[16];
} Bytes;

/* For each kind of element, the value of each operand. */
typedef struct {
    Bytes int8[OPERANDS], int16[OPERANDS], int32[OPERANDS], int64[OPERANDS], float32[OPERANDS], float64[OPERANDS];
    /* Floats of which none is a NaN. */
    Bytes number32[OPERANDS], number64[OPERANDS];
    Bytes index32, index64;
    unsigned long long mask[OPERANDS];
} Inputs;

/* Some calls that need the same extensions. Each has its own place for a result, or for what it stores. */
typedef struct {
    void (*run)(Inputs *in, Bytes *out);
    int (*is_supported)(void);
    /* Those of the intrinsics, each followed by a space. */
    const char *names;
} Batch;

enum { MOST_CALLS = 32 };

/* The last has no names. */
extern const Batch batches[];
