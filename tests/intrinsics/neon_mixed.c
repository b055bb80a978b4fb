/* Intrinsics as programs use them together. With CALLER it is `main`, and without it the functions that `main` calls. */
#include <arm_neon.h>
#include <stdio.h>

uint8x16x4_t turn(uint8x16x4_t first, int16x4x3_t second, uint8x16x2_t on_stack, float64x1_t last);
void swap_channels(uint8_t *to, const uint8_t *from, int pixels);
void translate(uint8_t *text, const uint8_t *tables, int length);
int16x8_t filter(int16x8_t samples, int16x4_t taps);
uint8x16_t across_call(uint8x16_t full, uint8x8_t half, void (*call)(void));
uint8x16_t encrypt(uint8x16_t block, uint8x16_t key);

#ifndef CALLER

uint8x16x4_t turn(uint8x16x4_t first, int16x4x3_t second, uint8x16x2_t on_stack, float64x1_t last) {
    uint8x16_t joined = vcombine_u8(vreinterpret_u8_s16(second.val[2]), vreinterpret_u8_f64(last));
    return (uint8x16x4_t){{first.val[3], on_stack.val[1], joined, vsubq_u8(first.val[0], on_stack.val[0])}};
}

void swap_channels(uint8_t *to, const uint8_t *from, int pixels) {
    for (int i = 0; i < pixels; i += 16) {
        uint8x16x3_t rgb = vld3q_u8(from + 3 * i);
        uint8x16x4_t bgra = {{rgb.val[2], rgb.val[1], rgb.val[0], vdupq_n_u8(255)}};
        vst4q_u8(to + 4 * i, bgra);
        to[4 * i + 3] += to[4 * i];
    }
}

void translate(uint8_t *text, const uint8_t *tables, int length) {
    uint8x16x4_t low = vld1q_u8_x4(tables);
    uint8x16x4_t high = vld1q_u8_x4(tables + 64);
    uint8x16x2_t twice = {{low.val[1], low.val[1]}};
    for (int i = 0; i < length; i += 16) {
        uint8x16_t bytes = vld1q_u8(text + i);
        uint8x16_t found = vqtbx4q_u8(vqtbl4q_u8(low, bytes), high, vsubq_u8(bytes, vdupq_n_u8(64)));
        vst1q_u8(text + i, veorq_u8(found, vqtbl2q_u8(twice, vshrq_n_u8(bytes, 3))));
    }
}

int16x8_t filter(int16x8_t samples, int16x4_t taps) {
    int32x4_t low = vmull_lane_s16(vget_low_s16(samples), taps, 1);
    int32x4_t high = vmull_lane_s16(vget_high_s16(samples), taps, 1);
    high = vmlal_n_s16(high, vget_high_s16(samples), -77);
    high = vaddw_s16(vsubq_s32(high, vshll_n_s16(vget_high_s16(samples), 16)), vget_high_s16(samples));
    low = vmlsl_s16(low, vget_high_s16(samples), vcreate_s16(0x0001000200030004));
    return vcombine_s16(vqrshrn_n_s32(low, 14), vaddhn_s32(high, low));
}

/* A call preserves only the low halves of registers. */
uint8x16_t across_call(uint8x16_t full, uint8x8_t half, void (*call)(void)) {
    uint8x16_t joined = vcombine_u8(half, vqmovn_u16(vreinterpretq_u16_u8(full)));
    uint8x8_t low = vget_low_u8(vrbitq_u8(full));
    call();
    return vaddq_u8(joined, vcombine_u8(low, half));
}

__attribute__((target("+crypto"))) uint8x16_t encrypt(uint8x16_t block, uint8x16_t key) {
    poly128_t product = vmull_p64((poly64_t)vget_low_u8(block), (poly64_t)vget_high_u8(key));
    return vaesmcq_u8(vaeseq_u8(vreinterpretq_u8_p128(product + 1), key));
}

#else

static void show(const void *object, int size) {
    for (int i = 0; i < size; i++) printf("%02x", ((const uint8_t *)object)[i]);
    puts("");
}
#define SHOW(value) do { __auto_type shown = value; show(&shown, sizeof shown); } while (0)

static void spoil(void) {
    __asm__ volatile("ins v8.d[1], xzr; ins v9.d[1], xzr; ins v10.d[1], xzr; ins v14.d[1], xzr; ins v15.d[1], xzr");
}

int main(void) {
    _Alignas(16) uint8_t bytes[256], pixels[128];
    for (int i = 0; i < 256; i++) bytes[i] = i * 73 + (i >> 3);
    const int16_t *shorts = (const int16_t *)bytes;
    SHOW(turn(vld4q_u8(bytes), vld3_s16(shorts + 40), vld1q_u8_x2(bytes + 100), vdup_n_f64(1.25)));
    SHOW(filter(vld1q_s16(shorts), vld1_s16(shorts + 9)));
    SHOW(across_call(vld1q_u8(bytes + 1), vld1_u8(bytes + 50), spoil));
    SHOW(encrypt(vld1q_u8(bytes), vld1q_u8(bytes + 16)));
    swap_channels(pixels, bytes, 32);
    show(pixels, sizeof pixels);
    translate(pixels, bytes, sizeof pixels);
    show(pixels, sizeof pixels);
}

#endif
