//! Which ELF relocation fills a field (x86-64 psABI 4.4, i386 psABI 3.4).

use goblin::elf::reloc::*;

use crate::isa::{Field, Modifier, Reading, Rewrite};

pub fn x86_64(field: Field, modifier: Modifier, is_relative: bool) -> Option<u32> {
    Some(match (modifier, field.size, is_relative) {
        (Modifier::None, 1, false) => R_X86_64_8,
        (Modifier::None, 2, false) => R_X86_64_16,
        (Modifier::None, 4, false) if field.reading == Reading::SignExtended => R_X86_64_32S,
        (Modifier::None, 4, false) => R_X86_64_32,
        (Modifier::None, 8, false) => R_X86_64_64,
        (Modifier::None, 1, true) => R_X86_64_PC8,
        (Modifier::None, 2, true) => R_X86_64_PC16,
        (Modifier::None, 4, true) => R_X86_64_PC32,
        (Modifier::None, 8, true) => R_X86_64_PC64,
        (Modifier::Plt, 4, _) => R_X86_64_PLT32,
        (Modifier::PltOff, 8, false) => R_X86_64_PLTOFF64,
        (Modifier::Got, 4, false) => R_X86_64_GOT32,
        (Modifier::Got, 8, false) => R_X86_64_GOT64,
        (Modifier::GotPlt, 8, false) => R_X86_64_GOTPLT64,
        (Modifier::GotOff, 8, false) => R_X86_64_GOTOFF64,
        (Modifier::GotPc, 4, _) => R_X86_64_GOTPC32,
        (Modifier::GotPc, 8, _) => R_X86_64_GOTPC64,
        (Modifier::GotPcRel, 4, true) if field.rewrite == Rewrite::Allowed => R_X86_64_GOTPCRELX,
        (Modifier::GotPcRel, 4, true) if field.rewrite == Rewrite::AllowedWithRex => R_X86_64_REX_GOTPCRELX,
        (Modifier::GotPcRel, 4, _) => R_X86_64_GOTPCREL,
        (Modifier::GotPcRel, 8, _) => R_X86_64_GOTPCREL64,
        (Modifier::GotTpOff, 4, true) => R_X86_64_GOTTPOFF,
        (Modifier::TpOff, 4, false) => R_X86_64_TPOFF32,
        (Modifier::TpOff, 8, false) => R_X86_64_TPOFF64,
        (Modifier::DtpOff, 4, false) => R_X86_64_DTPOFF32,
        (Modifier::DtpOff, 8, false) => R_X86_64_DTPOFF64,
        (Modifier::TlsGd, 4, true) => R_X86_64_TLSGD,
        (Modifier::TlsLd, 4, true) => R_X86_64_TLSLD,
        (Modifier::TlsDesc, 4, true) => R_X86_64_GOTPC32_TLSDESC,
        (Modifier::TlsCall, 0, false) => R_X86_64_TLSDESC_CALL,
        (Modifier::Size, 4, false) => R_X86_64_SIZE32,
        (Modifier::Size, 8, false) => R_X86_64_SIZE64,
        _ => return None,
    })
}

pub fn i386(field: Field, modifier: Modifier, is_relative: bool) -> Option<u32> {
    Some(match (modifier, field.size, is_relative) {
        (Modifier::None, 1, false) => R_386_8,
        (Modifier::None, 2, false) => R_386_16,
        (Modifier::None, 4, false) => R_386_32,
        (Modifier::None, 1, true) => R_386_PC8,
        (Modifier::None, 2, true) => R_386_PC16,
        (Modifier::None, 4, true) => R_386_PC32,
        (Modifier::Plt, 4, _) => R_386_PLT32,
        (Modifier::Got, 4, false) if field.rewrite == Rewrite::Allowed => R_386_GOT32X,
        (Modifier::Got, 4, false) => R_386_GOT32,
        (Modifier::GotOff, 4, false) => R_386_GOTOFF,
        (Modifier::GotPc, 4, _) => R_386_GOTPC,
        (Modifier::GotTpOff, 4, false) => R_386_TLS_IE_32,
        (Modifier::GotNtpOff, 4, false) => R_386_TLS_GOTIE,
        (Modifier::IndNtpOff, 4, false) => R_386_TLS_IE,
        (Modifier::TpOff, 4, false) => R_386_TLS_LE_32,
        (Modifier::NtpOff, 4, false) => R_386_TLS_LE,
        (Modifier::DtpOff, 4, false) => R_386_TLS_LDO_32,
        (Modifier::TlsGd, 4, false) => R_386_TLS_GD,
        (Modifier::TlsLdm, 4, false) => R_386_TLS_LDM,
        (Modifier::TlsDesc, 4, false) => R_386_TLS_GOTDESC,
        (Modifier::TlsCall, 0, false) => R_386_TLS_DESC_CALL,
        (Modifier::Size, 4, false) => R_386_SIZE32,
        _ => return None,
    })
}
