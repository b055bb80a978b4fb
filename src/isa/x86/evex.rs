//! What AVX-512 adds to an instruction: masks, broadcasts and rounding, and the EVEX prefix that holds them (Intel SDM
//! volume 2, section 2.7).

use super::form::{Form, Place, Traits, Width, shape};
use super::{Dialect, Instruction, Mem, Mismatch, Operand, Reg, Size};

/// In the order of their numbers in the prefix.
const ROUNDINGS: [&str; 4] = ["rn-sae", "rd-sae", "ru-sae", "rz-sae"];

/// Both turn floating-point exceptions off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// `{sae}`
    Usual,
    /// An index into [`ROUNDINGS`].
    Mode(u8),
}

impl Rounding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Usual => "sae",
            Self::Mode(mode) => ROUNDINGS[usize::from(mode)],
        }
    }
}

/// The words in braces among the operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decorations {
    /// The number of the register that chooses the elements to write. 0 is for all.
    pub mask: u8,
    /// `{z}`: the others become zero.
    pub zeroes: bool,
    /// `{1toN}`. The count is 0 if it is not given.
    pub broadcast: Option<u8>,
    pub rounding: Option<Rounding>,
    /// `{evex}`: not VEX, although that would do.
    pub is_forced: bool,
}

impl Decorations {
    /// Notes the word between two braces. `None` if it means nothing, or repeats another.
    pub fn add(&mut self, word: &[u8]) -> Option<()> {
        let word = str::from_utf8(word).ok()?.trim().to_ascii_lowercase();
        let was_there = match word.trim_start_matches('%').as_bytes() {
            b"z" => std::mem::replace(&mut self.zeroes, true),
            &[b'k', digit @ b'1'..=b'7'] => std::mem::replace(&mut self.mask, digit - b'0') != 0,
            b"sae" => self.rounding.replace(Rounding::Usual).is_some(),
            [b'1', b't', b'o', ..] => {
                let count = word.strip_prefix("1to")?.parse().ok().filter(|&count| count != 0)?;
                self.broadcast.replace(count).is_some_and(|earlier| earlier != 0)
            }
            _ => self.rounding.replace(Rounding::Mode(ROUNDINGS.iter().position(|&it| it == word)? as u8)).is_some(),
        };
        (!was_there).then_some(())
    }
}

impl Form {
    /// The size of its whole operand in memory.
    fn memory_size(&self) -> Option<Size> {
        match self.slots.iter().find(|slot| slot.place == Place::Rm)?.width {
            Width::Fixed(size) => Some(size),
            Width::Any | Width::Operand => None,
        }
    }

    /// How many times a broadcast repeats its element.
    pub(super) fn broadcast_count(&self) -> u8 {
        self.memory_size().map_or(0, |size| size as u8 / self.element as u8)
    }

    /// What a displacement of one byte is multiplied by.
    #[inline]
    pub(super) fn displacement_unit(&self, operand_size: Option<Size>, broadcasts: bool) -> i64 {
        if !self.has(Traits::EVEX) {
            1
        } else if broadcasts || self.has(Traits::STEPS_BY_ELEMENT) {
            self.element as i64
        } else {
            self.memory_size().or(operand_size).map_or(1, |size| size as i64)
        }
    }

    /// The field `L'L`.
    pub(super) fn length_bits(&self) -> u8 {
        u8::from(self.has(Traits::EVEX_512)) << 1 | u8::from(self.has(Traits::VEX_256))
    }
}

impl Instruction<'_> {
    /// Whether it has something that no other encoding has room for.
    #[inline]
    pub(super) fn needs_evex(&self) -> bool {
        let is_high = |operand: &Operand| match operand {
            Operand::Reg(Reg { number, .. }) | Operand::Mem(Mem { index: Some(Reg { number, .. }), .. }) => {
                *number >= 16
            }
            _ => false,
        };
        self.decorations != Decorations::default() || self.operands.iter().any(is_high)
    }

    /// Whether an EVEX row whose operands fit also takes the decorations.
    pub(super) fn check_decorations(&self, form: &Form) -> Result<(), Mismatch> {
        let Decorations { mask, zeroes, broadcast, rounding, .. } = self.decorations;
        let has_memory = self.operands.iter().any(|operand| matches!(operand, Operand::Mem(_)));
        let takes_mask = !form.has(if mask == 0 { Traits::NEEDS_MASK } else { Traits::TAKES_NO_MASK });
        let writes_vector = matches!(self.operands, [Operand::Reg(_), ..]) && form.slots[0].accepts != shape::MASK;
        // No processor runs a store that zeroes. But NASM encodes it, and builds use one to probe for AVX-512.
        let is_nasm_store = self.dialect == Dialect::Nasm && matches!(self.operands, [Operand::Mem(_), ..]);
        let takes_zeroes = !zeroes || mask != 0 && (writes_vector || is_nasm_store) && !form.has(Traits::NEEDS_MASK);
        let takes_broadcast = broadcast.is_none_or(|count| {
            has_memory && form.has(Traits::BROADCASTS) && [0, form.broadcast_count()].contains(&count)
        });
        let takes_rounding = rounding.is_none_or(|rounding| {
            !has_memory && form.has(if rounding == Rounding::Usual { Traits::SUPPRESSES } else { Traits::ROUNDS })
        });
        if takes_mask && takes_zeroes && takes_broadcast && takes_rounding {
            Ok(())
        } else {
            Err(Mismatch::Decorations)
        }
    }

    /// The last byte of the prefix. `high_source` is the fifth bit of the register in `vvvv`, or of a vector index.
    pub(super) fn evex_controls(&self, form: &Form, high_source: u8) -> u8 {
        let Decorations { mask, zeroes, broadcast, rounding, .. } = self.decorations;
        let length = match rounding {
            Some(Rounding::Mode(mode)) => mode,
            Some(Rounding::Usual) => 0,
            None => form.length_bits(),
        };
        let is_embedded = broadcast.is_some() || rounding.is_some();
        u8::from(zeroes) << 7 | length << 5 | u8::from(is_embedded) << 4 | (high_source ^ 1) << 3 | mask
    }
}

impl Decorations {
    /// Reads the last byte of a prefix for a row. `None` if the row has another length.
    pub(super) fn decode(controls: u8, form: &Form, has_memory: bool) -> Option<Self> {
        let length = controls >> 5 & 3;
        let mut decorations = Self { mask: controls & 7, zeroes: controls >> 7 != 0, ..Self::default() };
        if controls & 0x10 != 0 && !has_memory {
            decorations.rounding =
                Some(if form.has(Traits::ROUNDS) { Rounding::Mode(length) } else { Rounding::Usual });
            return form.has(Traits::ROUNDS | Traits::SUPPRESSES).then_some(decorations);
        }
        if controls & 0x10 != 0 {
            decorations.broadcast = Some(form.has(Traits::BROADCASTS).then(|| form.broadcast_count())?);
        }
        (length == form.length_bits()).then_some(decorations)
    }
}
