//! The rows that whole families of instructions share, given the opcode that tells the members apart.

use super::Size;
use super::form::sizes::{B, D, Q, W};
use super::form::slots::*;
use super::form::{Form, Place, Slot, Traits, form, vex};

/// Turns the code of an MMX or single-precision instruction into that of its 0x66 sibling.
const fn with_66(code: u64) -> u64 {
    0x66 << (8 * (code.ilog2() / 8 + 1)) | code
}

pub const fn bare(code: u64) -> [Form; 1] {
    [form(code, &[])]
}

/// No operands, and one operand size.
pub const fn sized(code: u64, size: u8) -> [Form; 1] {
    [form(code, &[]).sizes(size)]
}

/// `code /digit` with one operand.
pub const fn group(code: u64, digit: u8, operand: Slot) -> [Form; 1] {
    [form(code, &[operand]).digit(digit)]
}

pub const fn arithmetic(digit: u8) -> [Form; 5] {
    let code = (digit as u64) << 3;
    [
        form(code, &[RM, R]).or_byte(),
        form(code + 2, &[R, RM]).or_byte().rewritable(),
        form(0x83, &[RM, SIMM8]).digit(digit),
        form(code + 4, &[ACC, IMM]).or_byte(),
        form(0x80, &[RM, IMM]).digit(digit).or_byte(),
    ]
}

pub const fn unary(digit: u8) -> [Form; 1] {
    [form(0xf6, &[RM]).digit(digit).or_byte()]
}

pub const fn divide(digit: u8) -> [Form; 2] {
    [unary(digit)[0], form(0xf6, &[ACC, RM]).digit(digit).or_byte().gnu_only().alias()]
}

pub const fn step(digit: u8) -> [Form; 2] {
    [form(0x40 + 8 * digit as u64, &[R_IN_OPCODE]).not_64(), form(0xfe, &[RM]).digit(digit).or_byte()]
}

pub const fn shift(digit: u8) -> [Form; 4] {
    [
        form(0xd0, &[RM]).digit(digit).or_byte().gnu_only(),
        form(0xd0, &[RM, ONE]).digit(digit).or_byte().alias(),
        form(0xc0, &[RM, IMM8]).digit(digit).or_byte(),
        form(0xd2, &[RM, CL]).digit(digit).or_byte(),
    ]
}

pub const fn double_shift(code: u64) -> [Form; 3] {
    [form(code, &[RM, R, IMM8]), form(code + 1, &[RM, R, CL]), form(code + 1, &[RM, R]).gnu_only().alias()]
}

pub const fn bit_test(digit: u8) -> [Form; 2] {
    [form(0x0f83 + 8 * digit as u64, &[RM, R]), form(0x0fba, &[RM, IMM8]).digit(digit)]
}

/// `register, register or memory` in every size but a byte.
pub const fn load(code: u64) -> [Form; 1] {
    [form(code, &[R, RM])]
}

pub const fn jump(condition: u64) -> [Form; 2] {
    [form(0x0f80 + condition, &[REL]).stack(), form(0x70 + condition, &[REL8])]
}

pub const fn set(condition: u64) -> [Form; 1] {
    [form(0x0f90 + condition, &[RM]).sizes(B)]
}

pub const fn far_branch(direct: u64, digit: u8) -> [Form; 2] {
    [form(direct, &[IMM, IMM16]).default_size().not_64(), form(0xff, &[MEM]).digit(digit).default_size()]
}

/// Stores a selector or status word, which fills a register but only a word of memory.
pub const fn store_word(code: u64, digit: u8) -> [Form; 3] {
    [
        form(code, &[R_IN_RM]).digit(digit).with(if digit == 4 { Traits::empty() } else { Traits::NO_W }).gnu_only(),
        form(code, &[R_IN_RM]).digit(digit).nasm_only(),
        form(code, &[M]).digit(digit).sizes(W).size_ignored(),
    ]
}

pub const fn load_word(code: u64, digit: u8) -> [Form; 1] {
    [form(code, &[RM]).digit(digit).sizes(W).size_ignored()]
}

pub const fn descriptor_table(digit: u8) -> [Form; 1] {
    [form(0x0f01, &[MEM]).digit(digit).stack()]
}

/// Saves or restores processor state in its 64-bit layout.
pub const fn state_64(code: u64, digit: u8) -> [Form; 1] {
    [form(code, &[MEM]).digit(digit).w().only_64()]
}

pub const fn segment_base(digit: u8) -> [Form; 1] {
    [form(0xf30fae, &[R_IN_RM]).digit(digit).by_w().only_64()]
}

/// BMI with the VEX register as the middle operand.
pub const fn bmi(code: u64) -> [Form; 1] {
    [vex(code, &[R, R_IN_VEX, RM]).by_w()]
}

/// BMI with the VEX register as the last operand.
pub const fn bmi_by_count(code: u64) -> [Form; 1] {
    [vex(code, &[R, RM, R_IN_VEX]).by_w()]
}

pub const fn bmi_lowest_bit(digit: u8) -> [Form; 1] {
    [vex(0x0f38f3, &[R_IN_VEX, RM]).digit(digit).by_w()]
}

/// With `st(i)` as the destination, the digits of subtraction and division swap with those of their reverses.
const fn reversed(digit: u8) -> u8 {
    if digit >= 4 { digit ^ 1 } else { digit }
}

pub const fn x87_arithmetic(digit: u8) -> [Form; 7] {
    [
        form(0xd8, &[M32]).digit(digit),
        form(0xdc, &[M64]).digit(digit),
        form(0xdc, &[STI, ST0]).digit(reversed(digit)).nasm_only(),
        form(0xd8, &[ST0, STI]).digit(digit),
        form(0xdc, &[STI, ST0]).digit(reversed(digit)),
        form(0xd8, &[STI]).digit(digit).alias(),
        x87_popping(digit)[2],
    ]
}

pub const fn x87_popping(digit: u8) -> [Form; 3] {
    let digit = reversed(digit);
    [
        form(0xde, &[STI, ST0]).digit(digit),
        form(0xde, &[STI]).digit(digit).alias(),
        form(0xdec1 + 8 * digit as u64, &[]).alias(),
    ]
}

pub const fn x87_integer(digit: u8) -> [Form; 2] {
    [form(0xde, &[M16]).digit(digit), form(0xda, &[M32]).digit(digit)]
}

/// Works on `st(0)` and another register, which is `st(1)` unless given. The first row is the usual spelling.
pub const fn x87_pair(code: u64, digit: u8) -> [Form; 3] {
    [
        form(code, &[ST0, STI]).digit(digit),
        form(code, &[STI]).digit(digit).alias(),
        form(code << 8 | (0xc1 + 8 * digit as u64), &[]).alias(),
    ]
}

/// Like [`x87_pair`], where `st(0)` is usually left out.
pub const fn x87_other(code: u64, digit: u8) -> [Form; 3] {
    let [both, _, neither] = x87_pair(code, digit);
    [form(code, &[STI]).digit(digit), both.alias(), neither]
}

pub const fn x87_compare(digit: u8) -> [Form; 5] {
    let [other, both, neither] = x87_other(0xd8, digit);
    [form(0xd8, &[M32]).digit(digit), form(0xdc, &[M64]).digit(digit), other, both, neither]
}

pub const fn x87_status(wait: u64) -> [Form; 3] {
    [
        form(wait << 8 | 0xdd, &[M]).digit(7).sizes(W).size_ignored(),
        form(wait << 16 | 0xdfe0, &[ACC]).sizes(W).size_ignored(),
        form(wait << 16 | 0xdfe0, &[]).alias(),
    ]
}

/// The rows of an SSE instruction, and those of its AVX sibling.
pub struct Pair<const SSE: usize, const AVX: usize> {
    pub sse: [Form; SSE],
    pub avx: [Form; AVX],
}

pub const fn pair<const SSE: usize, const AVX: usize>(sse: [Form; SSE], avx: [Form; AVX]) -> Pair<SSE, AVX> {
    Pair { sse, avx }
}

/// Adds a last operand to every row.
pub const fn all_with<const N: usize>(mut forms: [Form; N], slot: Slot) -> [Form; N] {
    let mut index = 0;
    while index < N {
        forms[index] = forms[index].and(slot);
        index += 1;
    }
    forms
}

pub const fn with_imm8<const SSE: usize, const AVX: usize>(pair: Pair<SSE, AVX>) -> Pair<SSE, AVX> {
    Pair { sse: all_with(pair.sse, IMM8), avx: all_with(pair.avx, IMM8) }
}

pub const fn avx_binary(code: u64) -> [Form; 2] {
    [vex(code, &[X, XV, X_M128]), vex(code, &[Y, YV, Y_M256])]
}

pub const fn avx_binary_w(code: u64) -> [Form; 2] {
    [avx_binary(code)[0].w(), avx_binary(code)[1].w()]
}

pub const fn avx_unary(code: u64) -> [Form; 2] {
    [vex(code, &[X, X_M128]), vex(code, &[Y, Y_M256])]
}

/// Combines two vectors.
pub const fn packed(code: u64) -> Pair<1, 2> {
    Pair { sse: [form(code, &[X, X_M128])], avx: avx_binary(code) }
}

/// Multiplies bytes by a matrix of bits, and adds a constant.
pub const fn affine(code: u64) -> Pair<1, 2> {
    with_imm8(pair(packed(code).sse, avx_binary_w(code)))
}

/// Maps one vector.
pub const fn packed_unary(code: u64) -> Pair<1, 2> {
    Pair { sse: [form(code, &[X, X_M128])], avx: avx_unary(code) }
}

/// Combines the low elements of two vectors.
pub const fn scalar(code: u64, size: Size) -> Pair<1, 1> {
    Pair { sse: [form(code, &[X, X.or_memory(size)])], avx: [vex(code, &[X, XV, X.or_memory(size)])] }
}

/// Has the same operands with VEX as without.
pub const fn alike(code: u64, operands: &[Slot]) -> Pair<1, 1> {
    Pair { sse: [form(code, operands)], avx: [vex(code, operands)] }
}

/// Like [`alike`], with a general register or memory whose size is in the W bit.
pub const fn alike_by_w(code: u64, operands: &[Slot]) -> Pair<1, 1> {
    Pair { sse: [form(code, operands).by_w()], avx: [vex(code, operands).by_w()] }
}

/// Combines two vectors of integers, in MMX registers too.
pub const fn integer(code: u64) -> Pair<2, 2> {
    Pair { sse: [form(with_66(code), &[X, X_M128]), form(code, &[MM, MM_M64])], avx: avx_binary(with_66(code)) }
}

/// Like [`integer`], but MMX reads only the low half of its source.
pub const fn unpack_low(code: u64) -> Pair<2, 2> {
    Pair { sse: [integer(code).sse[0], form(code, &[MM, MM.or_memory(Size::Dword)])], avx: integer(code).avx }
}

pub const fn integer_unary(code: u64) -> Pair<2, 2> {
    Pair { sse: integer(code).sse, avx: avx_unary(with_66(code)) }
}

pub const fn vector_shift(by_register: u64, by_immediate: u64, digit: u8) -> Pair<4, 4> {
    let [xmm, mmx] = integer(by_register).sse;
    let Pair { sse: [xmm_immediate], avx: [avx_128, avx_256] } = byte_shift(with_66(by_immediate), digit);
    let code = with_66(by_register);
    Pair {
        sse: [xmm, xmm_immediate, mmx, form(by_immediate, &[MM_IN_RM, IMM8]).digit(digit)],
        avx: [vex(code, &[X, XV, X_M128]), vex(code, &[Y, YV, X_M128]), avx_128, avx_256],
    }
}

pub const fn byte_shift(code: u64, digit: u8) -> Pair<1, 2> {
    Pair {
        sse: [form(code, &[X_IN_RM, IMM8]).digit(digit)],
        avx: [vex(code, &[XV, X_IN_RM, IMM8]).digit(digit), vex(code, &[YV, Y_IN_RM, IMM8]).digit(digit)],
    }
}

pub const fn vector_move(load: u64, store: u64) -> Pair<2, 4> {
    let [load_128, load_256] = avx_unary(load);
    Pair {
        sse: [form(load, &[X, X_M128]), form(store, &[X_M128, X])],
        avx: [load_128, load_256, vex(store, &[X_M128, X]), vex(store, &[Y_M256, Y])],
    }
}

pub const fn scalar_move(code: u64, size: Size) -> Pair<2, 4> {
    Pair {
        sse: [form(code, &[X, X.or_memory(size)]), form(code + 1, &[X.or_memory(size), X])],
        avx: [
            vex(code, &[X, memory(size)]),
            vex(code + 1, &[memory(size), X]),
            vex(code, &[X, XV, X_IN_RM]),
            vex(code + 1, &[X_IN_RM, XV, X]),
        ],
    }
}

pub const fn half_move(code: u64) -> Pair<2, 2> {
    Pair {
        sse: [form(code, &[X, M64]), form(code + 1, &[M64, X])],
        avx: [vex(code, &[X, XV, M64]), vex(code + 1, &[M64, X])],
    }
}

pub const fn streaming_store(code: u64) -> Pair<1, 2> {
    Pair { sse: [form(code, &[M128, X])], avx: [vex(code, &[M128, X]), vex(code, &[M256, Y])] }
}

pub const fn vector_load(code: u64) -> Pair<1, 2> {
    Pair { sse: [form(code, &[X, M128])], avx: [vex(code, &[X, M128]), vex(code, &[Y, M256])] }
}

pub const fn sign_mask(code: u64) -> Pair<1, 2> {
    Pair { sse: [form(code, &[R32_64, X_IN_RM])], avx: [vex(code, &[R32_64, X_IN_RM]), vex(code, &[R32_64, Y_IN_RM])] }
}

/// Makes larger elements from `size` bytes of source, or twice that for a `ymm` register.
pub const fn widening(code: u64, size: Size) -> Pair<1, 2> {
    let source = X.or_memory(size);
    let double = X.or_memory(Size::from_bytes(2 * size as u32).unwrap());
    Pair { sse: [form(code, &[X, source])], avx: [vex(code, &[X, source]), vex(code, &[Y, double])] }
}

pub const fn narrowing(code: u64) -> Pair<1, 2> {
    Pair { sse: [form(code, &[X, X_M128])], avx: [vex(code, &[X, X_M128]), vex(code, &[X, Y_M256])] }
}

pub const fn from_integer(code: u64) -> Pair<1, 1> {
    Pair { sse: [form(code, &[X, RM]).by_w()], avx: [vex(code, &[X, XV, RM]).by_w()] }
}

pub const fn insert(code: u64, source: Slot) -> Pair<1, 1> {
    Pair { sse: [form(code, &[X, source, IMM8])], avx: [vex(code, &[X, XV, source, IMM8])] }
}

/// The 64-bit sibling of an instruction that moves 32 bits.
pub const fn with_w(pair: Pair<1, 1>) -> Pair<1, 1> {
    Pair { sse: [pair.sse[0].w().only_64()], avx: [pair.avx[0].w().only_64()] }
}

pub const fn variable_blend(code: u64, avx: u64) -> Pair<2, 2> {
    let [narrow, wide] = avx_binary(avx);
    Pair {
        sse: [form(code, &[X, X_M128, XMM0]), form(code, &[X, X_M128]).alias()],
        avx: [narrow.and(X.at(Place::LastByte)), wide.and(Y.at(Place::LastByte))],
    }
}

pub const fn broadcast(code: u64, size: Size) -> [Form; 2] {
    [vex(code, &[X, X.or_memory(size)]), vex(code, &[Y, X.or_memory(size)])]
}

pub const fn masked_move(load: u64, store: u64, traits: Traits) -> [Form; 4] {
    [
        vex(load, &[X, XV, M128]).with(traits),
        vex(load, &[Y, YV, M256]).with(traits),
        vex(store, &[M128, XV, X]).with(traits),
        vex(store, &[M256, YV, Y]).with(traits),
    ]
}

pub const fn permute_in_lanes(by_register: u64, by_immediate: u64) -> [Form; 4] {
    let [narrow, wide] = avx_binary(by_register);
    let [narrow_immediate, wide_immediate] = avx_unary(by_immediate);
    [narrow, wide, narrow_immediate.and(IMM8), wide_immediate.and(IMM8)]
}

/// `index` and `element` are the sizes of one of each, as `D` or `Q`.
pub const fn gather(code: u64, index: u8, element: u8) -> [Form; 2] {
    let wide = match (index, element) {
        (D, Q) => [Y, XMM_INDEXED, YV],
        (Q, D) => [X, YMM_INDEXED, XV],
        _ => [Y, YMM_INDEXED, YV],
    };
    let traits = if element == Q { Traits::W } else { Traits::empty() };
    [vex(code, &[X, XMM_INDEXED, XV]).with(traits), vex(code, &wide).with(traits)]
}

pub const fn fused_single(code: u64) -> [Form; 1] {
    scalar(code, Size::Dword).avx
}

pub const fn fused_double(code: u64) -> [Form; 1] {
    [scalar(code, Size::Qword).avx[0].w()]
}

/// An instruction on masks has the 0x66 prefix for bytes and doublewords, and the W bit for the two larger sizes.
const fn on_masks(code: u64, size: Size, operands: &[Slot]) -> Form {
    let form = vex(if matches!(size, Size::Byte | Size::Dword) { with_66(code) } else { code }, operands);
    if matches!(size, Size::Dword | Size::Qword) { form.w() } else { form }
}

pub const fn mask_unary(code: u64, size: Size) -> [Form; 1] {
    [on_masks(code, size, &[K, K_IN_RM])]
}

pub const fn mask_binary(code: u64, size: Size) -> [Form; 1] {
    [on_masks(code, size, &[K, KV, K_IN_RM]).with(Traits::VEX_256)]
}

pub const fn mask_shift(code: u64, size: Size) -> [Form; 1] {
    let form = vex(code + matches!(size, Size::Dword | Size::Qword) as u64, &[K, K_IN_RM, IMM8]);
    [if matches!(size, Size::Word | Size::Qword) { form.w() } else { form }]
}

pub const fn mask_move(size: Size) -> [Form; 4] {
    let (code, general, traits) = match size {
        Size::Byte => (0x660f92, R32, Traits::empty()),
        Size::Word => (0x0f92, R32, Traits::empty()),
        Size::Dword => (0xf20f92, R32, Traits::empty()),
        _ => (0xf20f92, R64, Traits::W.union(Traits::ONLY_64)),
    };
    [
        on_masks(0x0f90, size, &[K, K.or_memory(size)]),
        on_masks(0x0f91, size, &[memory(size), K]),
        vex(code, &[K, general.at(Place::Rm)]).with(traits),
        vex(code + 1, &[general, K_IN_RM]).with(traits),
    ]
}
