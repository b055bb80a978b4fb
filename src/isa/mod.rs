//! Instruction sets: for each, its forms, encoder, decoder and relocations.
//!
//! An encoder appends to a [`Buffer`]. Where a [`Value`] is not yet a number it leaves zeros and a [`Fixup`].

pub mod aarch64;
mod branch;
mod nops;
mod psabi;
pub mod riscv;
pub mod x86;

pub use branch::Branch;
pub use nops::Nops;
pub use psabi::PsAbi;

use crate::diag::Loc;
use crate::target::Arch;

id_type!(
    /// A symbol of the C file, numbered densely from 0 by the front end. Its name comes at the end of the file.
    pub UnitSymbol
);
id_type!(
    /// A place in one function.
    pub Label
);

/// What a [`Value`] counts from. Encoders only ask whether it is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ref {
    #[default]
    None,
    Unit(UnitSymbol),
    Label(Label),
    /// One of a function's fixed names, such as `memcpy`.
    Name(u32),
    /// An entry in the assembler's own table.
    Symbol(u32),
}

/// Which of a symbol's addresses is meant: `@PLT`, `@GOTPCREL` and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Modifier {
    #[default]
    None,
    Plt,
    PltOff,
    Got,
    GotOff,
    /// The distance to the GOT. A plain reference to `_GLOBAL_OFFSET_TABLE_` implies it.
    GotPc,
    /// Becomes `GOTPCRELX` or `REX_GOTPCRELX` where the instruction allows.
    GotPcRel,
    GotPlt,
    GotTpOff,
    GotNtpOff,
    IndNtpOff,
    TpOff,
    NtpOff,
    DtpOff,
    TlsGd,
    TlsLd,
    TlsLdm,
    TlsDesc,
    TlsCall,
    Size,
    // RISC-V writes these around the value, as in `%hi(symbol)`.
    Hi,
    Lo,
    PcrelHi,
    /// Its symbol is the label of the `auipc` that has the upper part.
    PcrelLo,
    GotPcrelHi,
    TprelHi,
    TprelLo,
    TprelAdd,
    TlsIePcrelHi,
    TlsGdPcrelHi,
    /// Written before the value, as in `:lo12:symbol`.
    Aarch64(aarch64::Part),
}

impl Modifier {
    /// As spelled after `@`.
    pub const NAMES: &[(&str, Self)] = &[
        ("PLT", Self::Plt),
        ("PLTOFF", Self::PltOff),
        ("GOT", Self::Got),
        ("GOTOFF", Self::GotOff),
        ("GOTPCREL", Self::GotPcRel),
        ("GOTPLT", Self::GotPlt),
        ("gottpoff", Self::GotTpOff),
        ("gotntpoff", Self::GotNtpOff),
        ("indntpoff", Self::IndNtpOff),
        ("tpoff", Self::TpOff),
        ("ntpoff", Self::NtpOff),
        ("dtpoff", Self::DtpOff),
        ("tlsgd", Self::TlsGd),
        ("tlsld", Self::TlsLd),
        ("tlsldm", Self::TlsLdm),
        ("tlsdesc", Self::TlsDesc),
        ("tlscall", Self::TlsCall),
        ("SIZE", Self::Size),
    ];

    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|&&(_, known)| known == self).map(|&(name, _)| name)
    }

    pub fn is_thread_local(self) -> bool {
        use Modifier::*;
        matches!(self, GotTpOff | GotNtpOff | IndNtpOff | TpOff | NtpOff | DtpOff)
            || matches!(self, TlsGd | TlsLd | TlsLdm | TlsDesc | TlsCall)
            || matches!(self, TprelHi | TprelLo | TprelAdd | TlsIePcrelHi | TlsGdPcrelHi)
            || matches!(self, Aarch64(part) if part.is_thread_local())
    }
}

/// A number, or `target@modifier + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub target: Ref,
    pub addend: i64,
    pub modifier: Modifier,
}

impl Value {
    #[inline]
    pub const fn number(addend: i64) -> Self {
        Self { target: Ref::None, addend, modifier: Modifier::None }
    }

    #[inline]
    pub fn plus(self, offset: i64) -> Self {
        Self { addend: self.addend.wrapping_add(offset), ..self }
    }

    #[inline]
    pub fn with(self, modifier: Modifier) -> Self {
        Self { modifier, ..self }
    }

    #[inline]
    pub fn constant(&self) -> Option<i64> {
        matches!(self.target, Ref::None).then_some(self.addend)
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(addend: i64) -> Self {
        Self::number(addend)
    }
}

impl From<Ref> for Value {
    #[inline]
    fn from(target: Ref) -> Self {
        Self { target, ..Self::default() }
    }
}

impl From<UnitSymbol> for Value {
    #[inline]
    fn from(symbol: UnitSymbol) -> Self {
        Ref::Unit(symbol).into()
    }
}

impl From<Label> for Value {
    #[inline]
    fn from(label: Label) -> Self {
        Ref::Label(label).into()
    }
}

/// How the machine reads a [`Field`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// As it is, signed or not.
    Plain,
    SignExtended,
    /// As a distance from the end of the instruction.
    Relative,
    /// Like `Relative`, by a call or jump, which may go through the PLT.
    Branch,
    /// As bits strewn over the instruction, which is the field.
    Riscv(riscv::Immediate),
    Aarch64(aarch64::Immediate, aarch64::Shape),
}

/// Whether a linker may rewrite an instruction that reads the GOT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    Never,
    Allowed,
    AllowedWithRex,
}

/// The bytes of an instruction or datum that hold a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub size: u8,
    pub reading: Reading,
    pub rewrite: Rewrite,
    /// The bytes of the instruction before the field.
    pub lead: u8,
    /// The bytes from the start of the field to the end of the instruction.
    pub rest: u8,
}

impl Field {
    pub const fn data(size: u8) -> Self {
        Self { size, reading: Reading::Plain, rewrite: Rewrite::Never, lead: 0, rest: 0 }
    }

    pub const fn riscv(immediate: riscv::Immediate, size: u8) -> Self {
        Self { reading: Reading::Riscv(immediate), ..Self::data(size) }
    }

    pub const fn aarch64(immediate: aarch64::Immediate, shape: aarch64::Shape) -> Self {
        Self { reading: Reading::Aarch64(immediate, shape), ..Self::data(4) }
    }

    pub fn is_relative(self) -> bool {
        match self.reading {
            Reading::Riscv(immediate) => immediate.is_relative(),
            Reading::Aarch64(immediate, _) => aarch64::relocation::is_relative(immediate),
            reading => matches!(reading, Reading::Relative | Reading::Branch),
        }
    }

    pub fn holds(self, number: i64) -> bool {
        let bits = 8 * u32::from(self.size);
        match self.reading {
            _ if bits >= 64 || bits == 0 => true,
            Reading::Plain => matches!(number >> bits, 0 | -1),
            // A 16-bit instruction pointer wraps around.
            Reading::Branch if bits == 16 => matches!(number >> bits, 0 | -1),
            _ => matches!(number >> (bits - 1), 0 | -1),
        }
    }

    /// The ELF relocation that fills it. `is_relative` says that the value is a distance from the field, which a
    /// datum such as `x - .` can be too.
    pub fn relocation(self, arch: Arch, modifier: Modifier, is_relative: bool) -> Option<u32> {
        (PsAbi::of(arch).relocation)(self, modifier, is_relative)
    }
}

/// A field that waits for its value.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub offset: usize,
    pub field: Field,
    pub value: Value,
    pub loc: Loc,
}

/// Bytes, and their fixups in order of offset.
#[derive(Default)]
pub struct Buffer {
    pub data: Vec<u8>,
    pub fixups: Vec<Fixup>,
}

impl Buffer {
    /// Appends the low `size` bytes of `number`, at most 8.
    #[inline]
    pub fn integer(&mut self, number: i64, size: usize) {
        let end = self.data.len() + size;
        self.data.extend_from_slice(&number.to_le_bytes());
        self.data.truncate(end);
    }

    /// Appends a field of zeros, and the fixup that fills it.
    #[inline]
    pub fn hole(&mut self, field: Field, value: Value, loc: Loc) {
        self.fixups.push(Fixup { offset: self.data.len(), field, value, loc });
        self.integer(0, field.size.into());
    }

    pub fn unsigned_leb128(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.data.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.data.push(number as u8);
    }

    pub fn signed_leb128(&mut self, mut number: i64) {
        while !(-0x40..0x40).contains(&number) {
            self.data.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.data.push(number as u8 & 0x7f);
    }
}
