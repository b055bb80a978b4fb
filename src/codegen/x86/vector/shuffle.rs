//! Constant shuffles.
//!
//! Most instructions move bytes only within each 16, and do the same in both halves of a `ymm` register. A shuffle of
//! 32 bytes that is not like that first brings the right halves together, or else makes each half by itself.

use super::{Lanes, Source, by_size};
use crate::codegen::mir::VReg;
use crate::codegen::x86::instruction::Arg::*;
use crate::codegen::x86::instruction::VECTOR;
use crate::ir::Type;
use crate::ir::constant::Bits;
use crate::ir::vector::{Half, Origin, Pattern, Permutation, VectorBits};
use crate::isa::x86::Op::*;
use crate::isa::x86::Size;
use crate::target::x86::Extensions;

type Shuffle = Permutation<VReg>;

/// The immediate of `pshufd` and its kin: two bits for each lane.
pub const fn order([a, b, c, d]: [u8; 4]) -> u8 {
    (a % 4) | (b % 4) << 2 | (c % 4) << 4 | (d % 4) << 6
}

/// Copies the upper half of each quadword over the lower.
pub const ODD_DWORDS: u8 = order([1, 1, 3, 3]);
const IN_ORDER: u8 = order([0, 1, 2, 3]);
/// As an index for `pshufb`, it gives zero.
const NO_BYTE: u8 = 0x80;

fn order_of(picks: &[u8]) -> u8 {
    order(picks.try_into().expect("there are four"))
}

/// The immediate of a blend: a bit for each lane that comes from the right operand.
fn blend_mask(shuffle: Shuffle) -> u8 {
    (0..).zip(shuffle.origins()).map(|(index, origin)| u8::from(origin.vector != shuffle.left) << index).sum()
}

impl Lanes<'_, '_> {
    pub(super) fn shuffle(&mut self, shuffle: Shuffle) -> VReg {
        let bytes = shuffle.regrouped(self.size as u8).expect("no byte is torn");
        if self.is_wide() { self.shuffle_32_bytes(bytes) } else { self.shuffle_16_bytes(bytes) }
    }

    pub(super) fn interleave(&mut self, lane: Type, half: Half, left: VReg, right: VReg) -> VReg {
        let ops = match half {
            Half::Low => [Punpcklbw, Punpcklwd, Unpcklps, Unpcklpd],
            Half::High => [Punpckhbw, Punpckhwd, Unpckhps, Unpckhpd],
        };
        self.binary(by_size(lane, ops), left, right)
    }

    /// Does the same to each 16 bytes of the registers.
    fn shuffle_16_bytes(&mut self, bytes: Shuffle) -> VReg {
        let Shuffle { left, right, .. } = bytes;
        if bytes.is_identity() {
            return left;
        }
        if let Some(dwords) = bytes.regrouped(4) {
            return self.shuffle_dwords(dwords);
        }
        let coarsest = bytes.coarsest();
        let lane = if coarsest.pattern.count() == 8 { Type::I16 } else { Type::I8 };
        if let Some(half) = coarsest.interleaved_half() {
            return self.interleave(lane, half, left, right);
        }
        if bytes.is_rotation() {
            return self.rotate(left, right, bytes.pattern[0]);
        }
        if lane == Type::I16 && coarsest.is_blend() && self.has(Extensions::SSE4_1) {
            return self.binary_with(Pblendw, left, right, blend_mask(coarsest));
        }
        match lane {
            _ if self.has(Extensions::SSSE3) => self.look_up_bytes(bytes),
            _ if coarsest.is_every_other() => self.every_other(coarsest, lane),
            Type::I16 => self.shuffle_words(coarsest),
            _ => self.shuffle_bytes_as_words(bytes),
        }
    }

    fn shuffle_dwords(&mut self, dwords: Shuffle) -> VReg {
        let Shuffle { left, right, pattern } = dwords;
        if dwords.has_one_source() {
            return self.unary_with(if self.goes_by_halves() { Vpermilps } else { Pshufd }, left, order_of(&pattern));
        }
        if let Some(half) = dwords.interleaved_half() {
            return self.interleave(Type::I32, half, left, right);
        }
        if dwords.is_blend() && self.has(Extensions::SSE4_1) {
            let mask = blend_mask(dwords);
            return self.binary_with(Blendps, left, right, if self.is_wide() { mask << 4 | mask } else { mask });
        }
        if pattern[..] == [0, 5, 6, 7] {
            return self.binary(Movss, right, left);
        }
        if dwords.is_rotation() && self.has(Extensions::SSSE3) && !self.goes_by_halves() {
            return self.rotate(left, right, 4 * pattern[0]);
        }
        // `shufps` fills the lower half from one register and the upper from another. A half that needs both comes
        // from a `shufps` of its own.
        let mut pair = |index: u8| {
            let first = dwords.origin(index);
            let second = dwords.origin(index + 1);
            if first.vector == second.vector {
                return (first.vector, [first.index, second.index]);
            }
            let both = order([first.index, first.index, second.index, second.index]);
            (self.binary_with(Shufps, first.vector, second.vector, both), [0, 2])
        };
        let (lower, [a, b]) = pair(0);
        let (upper, [c, d]) = pair(2);
        self.binary_with(Shufps, lower, upper, order([a, b, c, d]))
    }

    /// The bytes of `left` from `first` on, and then those of `right`.
    fn rotate(&mut self, left: VReg, right: VReg, first: u8) -> VReg {
        if self.has(Extensions::SSSE3) {
            return self.binary_with(Palignr, right, left, first);
        }
        let lower = self.shift(Psrldq, left, first);
        let upper = self.shift(Pslldq, right, 16 - first);
        self.binary(Por, lower, upper)
    }

    /// One `pshufb` for each operand.
    fn look_up_bytes(&mut self, bytes: Shuffle) -> VReg {
        let mut look_up = |vector: VReg| {
            let index = |origin: Origin<VReg>| if origin.vector == vector { origin.index } else { NO_BYTE };
            let indices = self.constant_of(Type::I8, &bytes.origins().map(index).collect::<Pattern>());
            self.binary(Pshufb, vector, indices)
        };
        let left = look_up(bytes.left);
        if bytes.has_one_source() {
            return left;
        }
        let right = look_up(bytes.right);
        self.binary(Por, left, right)
    }

    /// The constant whose lanes are these numbers, over and over.
    fn constant_of(&mut self, lane: Type, numbers: &[u8]) -> Source {
        let number = |index: u8| Some(Bits::from(numbers[usize::from(index) % numbers.len()]));
        self.constant(VectorBits::from_lanes(Type::V256, lane, number).expect("every lane is given"))
    }

    /// The even lanes are the lower parts of lanes of twice the size, and the odd ones the upper parts.
    fn every_other(&mut self, shuffle: Shuffle, lane: Type) -> VReg {
        let Shuffle { left, right, pattern } = shuffle;
        if pattern[0] == 0 {
            return self.truncate(if lane == Type::I8 { Type::I16 } else { Type::I32 }, left.into(), right.into());
        }
        let [left, right] =
            [left, right].map(|it| self.shift(by_size(lane, [Psraw, Psrad]), it, 8 * lane.size() as u8));
        self.binary(by_size(lane, [Packsswb, Packssdw]), left, right)
    }

    fn shuffle_words(&mut self, words: Shuffle) -> VReg {
        if let Some(result) = self.permute_words(words) {
            return result;
        }
        let mut result = words.left;
        for (index, origin) in (0..).zip(words.origins()) {
            if origin != (Origin { vector: words.left, index }) {
                let word = Use(self.lane_register(origin.vector, Type::I16, origin.index), Size::Dword);
                result = self.selector.compute(Pinsrw, [Modify(result, VECTOR), word, Imm(index.into())]);
            }
        }
        result
    }

    /// Brings to each half the two doublewords that it needs, and then orders its words. `None` if it needs more.
    fn permute_words(&mut self, words: Shuffle) -> Option<VReg> {
        if !words.has_one_source() {
            return None;
        }
        let mut dwords = Vec::new();
        let mut orders = Vec::new();
        for half in words.pattern.chunks(4) {
            let lowest = half.iter().min()? / 2;
            let highest = half.iter().max()? / 2;
            let place =
                |&word: &u8| Some(2 * [lowest, highest].iter().position(|&it| it == word / 2)? as u8 + word % 2);
            orders.push(order_of(&half.iter().map(place).collect::<Option<Pattern>>()?));
            dwords.extend([lowest, highest]);
        }
        let mut result = words.left;
        for (op, order) in [(Pshufd, order_of(&dwords)), (Pshuflw, orders[0]), (Pshufhw, orders[1])] {
            if order != IN_ORDER {
                result = self.unary_with(op, result, order);
            }
        }
        Some(result)
    }

    /// For the even bytes and then the odd, brings the word that has each into place, and shifts it if need be.
    fn shuffle_bytes_as_words(&mut self, bytes: Shuffle) -> VReg {
        let picks_for = |side: usize| bytes.pattern.iter().skip(side).step_by(2);
        let [even, odd] = [0, 1].map(|side| picks_for(side).map(|pick| pick / 2).collect::<Pattern>());
        let even_words = self.shuffle(Shuffle::new(bytes.left, bytes.right, even));
        let odd_words = if odd == even { even_words } else { self.shuffle(Shuffle::new(bytes.left, bytes.right, odd)) };
        let mut parts = Vec::new();
        for (side, words) in [even_words, odd_words].into_iter().enumerate() {
            for is_shifted in [false, true] {
                let is_wanted = |pick: &u8| (usize::from(pick % 2) != side) == is_shifted;
                if !picks_for(side).any(is_wanted) {
                    continue;
                }
                let mut part = if is_shifted { self.shift([Psrlw, Psllw][side], words, 8) } else { words };
                if !(is_shifted && picks_for(side).all(is_wanted)) {
                    let keep = |(index, pick)| if index % 2 == side && is_wanted(pick) { u8::MAX } else { 0 };
                    let mask =
                        self.constant_of(Type::I8, &bytes.pattern.iter().enumerate().map(keep).collect::<Pattern>());
                    part = self.binary(Pand, part, mask);
                }
                parts.push(part);
            }
        }
        parts.into_iter().reduce(|sum, part| self.binary(Por, sum, part)).expect("each byte is in a part")
    }

    fn shuffle_32_bytes(&mut self, bytes: Shuffle) -> VReg {
        let Shuffle { left, right, .. } = bytes;
        if let Some(dwords) = bytes.regrouped(8).filter(|it| it.is_blend() && !it.has_one_source()) {
            return self.binary_with(Blendps, left, right, blend_mask(dwords));
        }
        let has_avx2 = self.has(Extensions::AVX2);
        let stays_in_halves = (0..).zip(bytes.origins()).all(|(index, origin)| origin.index / 16 == index / 16);
        if has_avx2 && bytes.has_one_source() && !stays_in_halves {
            if let Some(qwords) = bytes.regrouped(4) {
                return self.unary_with(Vpermq, left, order_of(&qwords.pattern));
            }
            if let Some(dwords) = bytes.regrouped(8) {
                let indices = self.constant_of(Type::I32, &dwords.pattern);
                return self.three_operands(Vpermd, indices, left);
            }
        }
        // Each half of the result, as a shuffle of the operands' four halves.
        let in_halves = |picks: &[u8]| {
            Permutation::gathering(picks.iter().map(|pick| Origin { vector: pick / 16, index: pick % 16 }))
        };
        if let (Some(low), Some(high)) = (in_halves(&bytes.pattern[..16]), in_halves(&bytes.pattern[16..])) {
            let are_alike = low.pattern == high.pattern && (has_avx2 || low.regrouped(4).is_some());
            if are_alike || (has_avx2 && bytes.coarsest().interleaved_half().is_none()) {
                let first = self.pick_halves(bytes, low.left, high.left);
                let has_one_source = low.has_one_source() && high.has_one_source();
                let second = if has_one_source { first } else { self.pick_halves(bytes, low.right, high.right) };
                if are_alike {
                    return self.shuffle_16_bytes(Shuffle::new(first, second, low.pattern));
                }
                // `pshufb` counts from the start of each half.
                let picks = low.pattern.iter().chain(&high.pattern[..]).map(|pick| pick / 16 * 32 + pick % 16);
                return self.look_up_bytes(Shuffle { left: first, right: second, pattern: picks.collect() });
            }
        }
        self.shuffle_by_halves(bytes)
    }

    /// The vector of these two halves, of which 0 and 1 are the left operand's, and 2 and 3 the right's.
    fn pick_halves(&mut self, operands: Shuffle, low: u8, high: u8) -> VReg {
        let Shuffle { left, right, .. } = operands;
        match [low, high] {
            [0, 1] => left,
            [2, 3] => right,
            _ => {
                let op = if self.has(Extensions::AVX2) { Vperm2i128 } else { Vperm2f128 };
                let choice = Imm((high << 4 | low).into());
                self.selector.compute(op, [Def(self.size), Use(left, self.size), Use(right, self.size), choice])
            }
        }
    }

    fn shuffle_by_halves(&mut self, bytes: Shuffle) -> VReg {
        let mut sources = [Some(bytes.left), None, Some(bytes.right), None];
        let mut origins = Vec::new();
        for &pick in bytes.pattern.iter() {
            let vector = *sources[usize::from(pick / 16)].get_or_insert_with(|| {
                let whole = if pick < 32 { bytes.left } else { bytes.right };
                let upper = self.half_of(whole.into(), Half::High);
                self.halves().register(upper)
            });
            origins.push(Origin { vector, index: pick % 16 });
        }
        self.by_halves(|lanes, half| {
            let range = 16 * half as usize..16 * (half as usize + 1);
            let origins = &origins[range.clone()];
            if let Some(shuffle) = Shuffle::gathering(origins.iter().copied()) {
                return lanes.shuffle_16_bytes(shuffle);
            }
            // More than two halves take part: those of each operand are shuffled, and the results blended.
            let operand_of: Pattern = bytes.pattern[range].iter().map(|pick| pick / 32).collect();
            let [left, right] = [0, 1].map(|operand| {
                let filler = origins[operand_of.iter().position(|&it| it == operand).expect("it takes part")];
                let own = |(&origin, &from): (&Origin<VReg>, &u8)| if from == operand { origin } else { filler };
                let shuffle = Shuffle::gathering(origins.iter().zip(operand_of.iter()).map(own));
                lanes.shuffle_16_bytes(shuffle.expect("an operand has two halves"))
            });
            let blend = (0..).zip(operand_of.iter()).map(|(index, operand)| 16 * operand + index);
            lanes.shuffle_16_bytes(Shuffle::new(left, right, blend.collect()))
        })
    }
}
