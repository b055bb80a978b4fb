//! Which ELF relocation fills a field (AAELF64, "Relocation"), and the modifiers that choose it.

use super::{Immediate, Shape};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Fixup, Modifier, Reading, Value};
use crate::object::elf::names::*;

/// Which bits of which of a symbol's addresses are meant, as in `:lo12:symbol`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Lo12,
    Page,
    UncheckedPage,
    Got,
    GotLo12,
    GotPageLo15,
    /// Sixteen bits, by their group from 0 to 3: checked, unchecked, and checked with a sign.
    Abs(u8),
    UncheckedAbs(u8),
    SignedAbs(u8),
    TprelHi12,
    TprelLo12,
    UncheckedTprelLo12,
    Tprel(u8),
    UncheckedTprel(u8),
    GotTprel,
    GotTprelLo12,
    TlsGd,
    TlsGdLo12,
    TlsDesc,
    TlsDescLo12,
    TlsDescCall,
}

impl Part {
    /// As spelled between colons.
    #[rustfmt::skip]
    pub const NAMES: &[(&str, Self)] = &[
        ("lo12", Self::Lo12), ("pg_hi21", Self::Page), ("pg_hi21_nc", Self::UncheckedPage),
        ("got", Self::Got), ("got_lo12", Self::GotLo12), ("gotpage_lo15", Self::GotPageLo15),
        ("abs_g0", Self::Abs(0)), ("abs_g1", Self::Abs(1)), ("abs_g2", Self::Abs(2)), ("abs_g3", Self::Abs(3)),
        ("abs_g0_nc", Self::UncheckedAbs(0)), ("abs_g1_nc", Self::UncheckedAbs(1)), ("abs_g2_nc", Self::UncheckedAbs(2)),
        ("abs_g0_s", Self::SignedAbs(0)), ("abs_g1_s", Self::SignedAbs(1)), ("abs_g2_s", Self::SignedAbs(2)),
        ("tprel_hi12", Self::TprelHi12), ("tprel_lo12", Self::TprelLo12), ("tprel_lo12_nc", Self::UncheckedTprelLo12),
        ("tprel_g0", Self::Tprel(0)), ("tprel_g1", Self::Tprel(1)), ("tprel_g2", Self::Tprel(2)),
        ("tprel_g0_nc", Self::UncheckedTprel(0)), ("tprel_g1_nc", Self::UncheckedTprel(1)),
        ("gottprel", Self::GotTprel), ("gottprel_lo12", Self::GotTprelLo12),
        ("tlsgd", Self::TlsGd), ("tlsgd_lo12", Self::TlsGdLo12),
        ("tlsdesc", Self::TlsDesc), ("tlsdesc_lo12", Self::TlsDescLo12),
    ];

    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|&&(_, known)| known == self).map(|&(name, _)| name)
    }

    /// Whether it takes bits of the symbol's own address, which a section and an offset can stand for.
    pub fn is_of_address(self) -> bool {
        use Part::*;
        matches!(self, Lo12 | Page | UncheckedPage | Abs(_) | UncheckedAbs(_) | SignedAbs(_))
    }

    pub fn is_thread_local(self) -> bool {
        !self.is_of_address() && !matches!(self, Self::Got | Self::GotLo12 | Self::GotPageLo15)
    }
}

impl From<Part> for Modifier {
    fn from(part: Part) -> Self {
        Self::Aarch64(part)
    }
}

/// Whether some relocation fills it.
pub fn is_fillable(immediate: Immediate) -> bool {
    matches!(immediate, Immediate::Page | Immediate::Twelve | Immediate::Offset | Immediate::Half)
        || is_relative(immediate)
}

/// Whether it is the distance to its target. That of `adrp` is not, and depends on where the section goes.
pub fn is_relative(immediate: Immediate) -> bool {
    use Immediate::*;
    matches!(immediate, Jump | Call | Branch | Test | Literal | Address)
}

/// The shift that a modifier implies, in its place.
pub fn preset(modifier: Modifier) -> u32 {
    use Part::*;
    match modifier {
        Modifier::Aarch64(
            Abs(group) | UncheckedAbs(group) | SignedAbs(group) | Tprel(group) | UncheckedTprel(group),
        ) => u32::from(group) << 21,
        Modifier::Aarch64(TprelHi12) => 1 << 22,
        _ => 0,
    }
}

/// Says that the next instruction calls through the TLS descriptor of `symbol`.
pub fn mark_descriptor_call(symbol: Value, loc: Loc, out: &mut Buffer) {
    let field = Field { size: 0, ..Field::aarch64(Immediate::Marker, super::register::shapes::X) };
    out.fixups.push(Fixup { offset: out.data.len(), field, value: symbol.with(Part::TlsDescCall.into()), loc });
}

pub fn kind(field: Field, modifier: Modifier, is_relative: bool) -> Option<u32> {
    match (field.reading, modifier) {
        (Reading::Aarch64(..), _) if is_relative != field.is_relative() => None,
        (Reading::Aarch64(immediate, shape), Modifier::Aarch64(part)) => of_part(immediate, shape, part),
        (Reading::Aarch64(immediate, _), Modifier::None) => Some(match immediate {
            Immediate::Jump => R_AARCH64_JUMP26,
            Immediate::Call => R_AARCH64_CALL26,
            Immediate::Branch => R_AARCH64_CONDBR19,
            Immediate::Test => R_AARCH64_TSTBR14,
            Immediate::Literal => R_AARCH64_LD_PREL_LO19,
            Immediate::Address => R_AARCH64_ADR_PREL_LO21,
            Immediate::Page => R_AARCH64_ADR_PREL_PG_HI21,
            _ => return None,
        }),
        (_, Modifier::None) => Some(match (field.size, is_relative) {
            (8, false) => R_AARCH64_ABS64,
            (4, false) => R_AARCH64_ABS32,
            (2, false) => R_AARCH64_ABS16,
            (8, true) => R_AARCH64_PREL64,
            (4, true) => R_AARCH64_PREL32,
            (2, true) => R_AARCH64_PREL16,
            _ => return None,
        }),
        _ => None,
    }
}

pub fn of_part(immediate: Immediate, shape: Shape, part: Part) -> Option<u32> {
    use Immediate::{Half, Literal, Marker, Offset, Page, Twelve};
    const BY_SIZE: [u32; 5] = [
        R_AARCH64_LDST8_ABS_LO12_NC,
        R_AARCH64_LDST16_ABS_LO12_NC,
        R_AARCH64_LDST32_ABS_LO12_NC,
        R_AARCH64_LDST64_ABS_LO12_NC,
        R_AARCH64_LDST128_ABS_LO12_NC,
    ];
    let size = u32::from(shape.size);
    let is_word = shape.size == 3;
    // Each checked kind is followed by its unchecked one.
    Some(match (immediate, part) {
        (Half, _) if preset(part.into()) >> 22 > shape.is_x() => return None,
        (Page, Part::Page) => R_AARCH64_ADR_PREL_PG_HI21,
        (Page, Part::UncheckedPage) => R_AARCH64_ADR_PREL_PG_HI21_NC,
        (Twelve, Part::Lo12) => R_AARCH64_ADD_ABS_LO12_NC,
        (Offset, Part::Lo12) => BY_SIZE[size as usize],
        (Half, Part::Abs(group)) => R_AARCH64_MOVW_UABS_G0 + 2 * u32::from(group),
        (Half, Part::UncheckedAbs(group)) => R_AARCH64_MOVW_UABS_G0_NC + 2 * u32::from(group),
        (Half, Part::SignedAbs(group)) => R_AARCH64_MOVW_SABS_G0 + u32::from(group),
        (Page, Part::Got) => R_AARCH64_ADR_GOT_PAGE,
        (Literal, Part::Got) => R_AARCH64_GOT_LD_PREL19,
        (Offset, Part::GotLo12) if is_word => R_AARCH64_LD64_GOT_LO12_NC,
        (Offset, Part::GotPageLo15) if is_word => R_AARCH64_LD64_GOTPAGE_LO15,
        (Twelve, Part::TprelHi12) => R_AARCH64_TLSLE_ADD_TPREL_HI12,
        (Twelve, Part::TprelLo12) => R_AARCH64_TLSLE_ADD_TPREL_LO12,
        (Twelve, Part::UncheckedTprelLo12) => R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        (Offset, Part::TprelLo12) if size < 4 => R_AARCH64_TLSLE_LDST8_TPREL_LO12 + 2 * size,
        (Offset, Part::UncheckedTprelLo12) if size < 4 => R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC + 2 * size,
        (Half, Part::Tprel(2)) => R_AARCH64_TLSLE_MOVW_TPREL_G2,
        (Half, Part::Tprel(group)) => R_AARCH64_TLSLE_MOVW_TPREL_G0 - 2 * u32::from(group),
        (Half, Part::UncheckedTprel(group)) => R_AARCH64_TLSLE_MOVW_TPREL_G0_NC - 2 * u32::from(group),
        (Page, Part::GotTprel) => R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
        (Literal, Part::GotTprel) => R_AARCH64_TLSIE_LD_GOTTPREL_PREL19,
        (Offset, Part::GotTprelLo12) if is_word => R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
        (Page, Part::TlsGd) => R_AARCH64_TLSGD_ADR_PAGE21,
        (Twelve, Part::TlsGdLo12) => R_AARCH64_TLSGD_ADD_LO12_NC,
        (Page, Part::TlsDesc) => R_AARCH64_TLSDESC_ADR_PAGE21,
        (Offset, Part::TlsDescLo12) if is_word => R_AARCH64_TLSDESC_LD64_LO12,
        (Twelve, Part::TlsDescLo12) => R_AARCH64_TLSDESC_ADD_LO12,
        (Marker, Part::TlsDescCall) => R_AARCH64_TLSDESC_CALL,
        _ => return None,
    })
}

/// Fills in the operand of the instruction in `bytes`.
pub fn fill(
    immediate: Immediate,
    shape: Shape,
    modifier: Modifier,
    number: i64,
    bytes: &mut [u8],
) -> Result<(), String> {
    const IS_MOVZ: u32 = 1 << 30;
    let (operand, flipped) = match modifier {
        Modifier::None if immediate != Immediate::Page => (number, 0),
        Modifier::Aarch64(Part::Lo12) => (number & 0xfff, 0),
        Modifier::Aarch64(Part::SignedAbs(group)) if number < 0 => (!number >> (16 * group), IS_MOVZ),
        Modifier::Aarch64(Part::Abs(group) | Part::SignedAbs(group)) => ((number as u64 >> (16 * group)) as i64, 0),
        Modifier::Aarch64(Part::UncheckedAbs(group)) => (number >> (16 * group) & 0xffff, 0),
        _ => return Err("this operand needs a symbol, not a number".into()),
    };
    let bits = immediate.encode(operand, shape, 0).ok_or_else(|| {
        if is_relative(immediate) {
            format!("the target is {number} bytes away, which this instruction cannot reach")
        } else {
            format!("the value {number} does not fit this instruction")
        }
    })?;
    for (byte, bits) in bytes.iter_mut().zip((bits | flipped).to_le_bytes()) {
        *byte ^= bits;
    }
    Ok(())
}
