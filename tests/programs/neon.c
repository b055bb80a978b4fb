// targets: aarch64
/* Halves of vectors, which the optimiser merges with their users. */
#include <arm_neon.h>

static volatile uint8_t step = 3;

static inline __attribute__((always_inline)) uint16x8_t blend(uint8x16_t a, uint8x16_t b) {
    uint16x8_t sum = vmull_u8(vget_high_u8(a), vget_high_u8(b));
    /* Only one operand is an upper half here. */
    sum = vmlal_u8(sum, vget_high_u8(a), vget_low_u8(b));
    return vmlsl_u8(sum, vget_high_u8(b), vdup_n_u8(step));
}

int main(void) {
    uint8_t a[16], b[16], narrowed[16];
    uint16_t sums[8];
    for (int i = 0; i < 16; i++) {
        a[i] = 7 * i + step;
        b[i] = 200 - step * i;
    }
    uint16x8_t sum = blend(vld1q_u8(a), vld1q_u8(b));
    vst1q_u16(sums, sum);
    vst1q_u8(narrowed, vcombine_u8(vget_high_u8(vld1q_u8(a)), vshrn_n_u16(sum, 8)));
    for (int i = 0; i < 8; i++) {
        uint16_t expected = a[8 + i] * b[8 + i] + a[8 + i] * b[i] - b[8 + i] * step;
        if (sums[i] != expected) return 1;
        if (narrowed[i] != a[8 + i] || narrowed[8 + i] != expected >> 8) return 2;
    }
    return 0;
}
