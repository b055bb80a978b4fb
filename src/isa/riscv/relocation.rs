//! Which ELF relocation fills a field (RISC-V psABI, "Relocations"), and the modifiers that choose it.

use super::Immediate;
use super::immediate::split;
use crate::isa::{Field, Modifier, Reading};
use crate::object::elf::names::*;

/// As spelled after `%`.
pub const MODIFIERS: &[(&str, Modifier)] = &[
    ("hi", Modifier::Hi),
    ("lo", Modifier::Lo),
    ("pcrel_hi", Modifier::PcrelHi),
    ("pcrel_lo", Modifier::PcrelLo),
    ("got_pcrel_hi", Modifier::GotPcrelHi),
    ("tprel_hi", Modifier::TprelHi),
    ("tprel_lo", Modifier::TprelLo),
    ("tprel_add", Modifier::TprelAdd),
    ("tls_ie_pcrel_hi", Modifier::TlsIePcrelHi),
    ("tls_gd_pcrel_hi", Modifier::TlsGdPcrelHi),
];

pub fn kind(field: Field, modifier: Modifier, is_relative: bool) -> Option<u32> {
    let Reading::Riscv(immediate) = field.reading else {
        return Some(match (modifier, field.size, is_relative) {
            (Modifier::None, 4, false) => R_RISCV_32,
            (Modifier::None, 8, false) => R_RISCV_64,
            (Modifier::None, 4, true) => R_RISCV_32_PCREL,
            (Modifier::Plt, 4, true) => R_RISCV_PLT32,
            (Modifier::DtpOff, 4, false) => R_RISCV_TLS_DTPREL32,
            (Modifier::DtpOff, 8, false) => R_RISCV_TLS_DTPREL64,
            _ => return None,
        });
    };
    Some(match (immediate, modifier) {
        _ if is_relative != immediate.is_relative() => return None,
        (Immediate::B, Modifier::None) => R_RISCV_BRANCH,
        (Immediate::J, Modifier::None | Modifier::Plt) => R_RISCV_JAL,
        (Immediate::Cb, Modifier::None) => R_RISCV_RVC_BRANCH,
        (Immediate::Cj, Modifier::None) => R_RISCV_RVC_JUMP,
        (Immediate::Call, Modifier::None | Modifier::Plt) => R_RISCV_CALL_PLT,
        (Immediate::U, Modifier::Hi) => R_RISCV_HI20,
        (Immediate::I, Modifier::Lo) => R_RISCV_LO12_I,
        (Immediate::S, Modifier::Lo) => R_RISCV_LO12_S,
        (Immediate::U, Modifier::PcrelHi) => R_RISCV_PCREL_HI20,
        (Immediate::I, Modifier::PcrelLo) => R_RISCV_PCREL_LO12_I,
        (Immediate::S, Modifier::PcrelLo) => R_RISCV_PCREL_LO12_S,
        (Immediate::U, Modifier::GotPcrelHi) => R_RISCV_GOT_HI20,
        (Immediate::U, Modifier::TprelHi) => R_RISCV_TPREL_HI20,
        (Immediate::I, Modifier::TprelLo) => R_RISCV_TPREL_LO12_I,
        (Immediate::S, Modifier::TprelLo) => R_RISCV_TPREL_LO12_S,
        (Immediate::Marker, Modifier::TprelAdd) => R_RISCV_TPREL_ADD,
        (Immediate::U, Modifier::TlsIePcrelHi) => R_RISCV_TLS_GOT_HI20,
        (Immediate::U, Modifier::TlsGdPcrelHi) => R_RISCV_TLS_GD_HI20,
        _ => return None,
    })
}

/// The two relocations that put the difference of any two addresses in a datum.
pub fn difference(field: Field) -> Option<[u32; 2]> {
    match field.size {
        _ if field.reading != Reading::Plain => None,
        1 => Some([R_RISCV_ADD8, R_RISCV_SUB8]),
        2 => Some([R_RISCV_ADD16, R_RISCV_SUB16]),
        4 => Some([R_RISCV_ADD32, R_RISCV_SUB32]),
        8 => Some([R_RISCV_ADD64, R_RISCV_SUB64]),
        _ => None,
    }
}

/// What `%hi` or `%lo` make of a number.
pub fn apply(modifier: Modifier, number: i64) -> Result<i64, String> {
    match modifier {
        Modifier::None | Modifier::Plt => Ok(number),
        Modifier::Hi => Ok(split(number).0),
        Modifier::Lo => Ok(split(number).1),
        _ => Err("this modifier needs a symbol, not a number".into()),
    }
}

/// Fills in the immediate of the instruction in `bytes`.
pub fn fill(immediate: Immediate, modifier: Modifier, number: i64, bytes: &mut [u8]) -> Result<(), String> {
    let number = apply(modifier, number)?;
    if immediate == Immediate::Call {
        i32::try_from(number.saturating_add(0x800)).map_err(|_| "the target is more than 2 GiB away")?;
        fill(Immediate::U, Modifier::Hi, number, bytes)?;
        return fill(Immediate::I, Modifier::Lo, number, &mut bytes[4..]);
    }
    let bits = immediate.encode(number).ok_or_else(|| {
        if immediate.is_relative() {
            format!("the target is {number} bytes away, which this jump cannot reach")
        } else {
            format!("the value {number} does not fit this instruction")
        }
    })?;
    for (byte, bits) in bytes.iter_mut().zip(bits.to_le_bytes()) {
        *byte |= bits;
    }
    Ok(())
}
