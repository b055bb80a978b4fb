/* What the cases of `tests/neon.rs` share with their driver. */
#include <stdint.h>

enum { OPERANDS = 4 };

/* Room for four full vectors. */
typedef union __attribute__((aligned(16))) {
    uint8_t int8[64];
    uint16_t int16[32];
    uint32_t int32[16];
    uint64_t int64[8];
    float float32[16];
    double float64[8];
} Bytes;

/* For each kind of element, the value of each operand. */
typedef struct {
    Bytes int8[OPERANDS], int16[OPERANDS], int32[OPERANDS], int64[OPERANDS], float32[OPERANDS], float64[OPERANDS];
} Inputs;

typedef struct {
    const char *name;
    void (*run)(void);
} Case;

extern Inputs in;
extern Bytes out;
/* The last has no name. */
extern const Case cases[];
