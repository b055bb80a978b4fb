//! What the linker must know about each architecture. The rest of it sees only the neutral terms defined here.

mod aarch64;
mod i386;
mod riscv;
mod x86;
mod x86_64;

use smallvec::SmallVec;

use super::Synthetic;
use super::property::{Feature, Properties, Rule};
use crate::object::Relocation;
use crate::object::elf::Machine;
use crate::target::{Arch, Target};

pub const ARCHITECTURES: &[&Architecture] =
    &[&x86_64::ARCHITECTURE, &i386::ARCHITECTURE, &riscv::RV64, &riscv::RV32, &aarch64::ARCHITECTURE];

/// `R_*_NONE` on every architecture.
pub const NO_RELOCATION: u32 = 0;

pub struct Architecture {
    pub arch: Arch,
    /// Its name for `-m`.
    pub emulation: &'static str,
    /// Other names that `-m` takes for it.
    pub emulation_aliases: &'static [&'static str],
    /// Its names for `OUTPUT_ARCH`.
    pub script_names: &'static [&'static str],
    /// The architecture whose 32-bit ELF headers its kernels may have, for old boot loaders.
    pub narrow_headers: Option<Arch>,
    /// The dynamic loader of glibc, and that of musl.
    pub interpreter: &'static str,
    pub musl_interpreter: fn(Target) -> &'static str,
    /// gcc for it is no cross compiler, and so searches the folders of `LIBRARY_PATH`.
    pub is_native: bool,
    /// Searched after those of `-L`.
    pub library_folders: &'static [&'static str],
    /// Where an executable that is not position-independent starts.
    pub image_base: u64,
    /// The largest that a system may have.
    pub page_size: u64,
    /// The table that `_GLOBAL_OFFSET_TABLE_` is the start of.
    pub got_base: Synthetic,
    pub classify: fn(u32) -> Option<Formula>,
    /// The kinds that only the linker knows, each with the nearest one that a file may hold.
    pub private_kinds: &'static [(u32, u32)],
    /// Whether a relocation of an address is in a call or jump, where a PLT entry can stand in for the function.
    pub is_branch: fn(&Site) -> bool,
    /// Rewrites the code at a relocation that uses the GOT. `None` leaves it as it is.
    pub relax: fn(&Site, Goal) -> Option<Rewrite>,
    /// Where the linker decides the size of code: replaces the code at a relocation by some that is no longer.
    pub shorten: Option<fn(&Stretch) -> Option<Change>>,
    pub thunks: Option<Thunks>,
    /// The `EF_*` on which all code must agree.
    pub abi_flags: u32,
    /// Narrows a target to what the inputs' `EF_*` say.
    pub adopt_flags: fn(&mut Target, u32),
    /// The `SHT_*` of the sections that list an object's extensions. They are dropped.
    pub attributes_section: Option<u32>,
    /// The relocation that adds the end of a range of code, where the linker works out the lengths of such ranges.
    pub range_end_kind: Option<u32>,
    /// What the built-in script puts at the start of `.sdata`.
    pub small_data_start: &'static str,
    /// Makes code find the thread pointer in a slot, as the half of a portable executable that Windows runs must.
    pub redirect_thread_pointer: Option<fn(&mut [u8], u32)>,
    /// Its position-independent images may hold 16-bit code.
    pub has_real_mode: bool,
    /// Whether atomic objects of two words need no lock.
    pub swaps_two_words: bool,
    /// What the ABI takes off an offset in a module's TLS block.
    pub module_offset_bias: u64,
    /// Where the thread pointer points, given the address, size and alignment of the TLS segment.
    pub thread_pointer: fn(u64, u64, u64) -> u64,
    pub dynamic: DynamicKinds,
    /// The words at the start of `.got.plt` that belong to the loader.
    pub reserved_slots: u64,
    /// The `DT_*` that makes the loader bind functions with `STO_VARIANT_CONVENTION` at once.
    pub variant_tag: Option<u64>,
    pub plt: PltCode,
    /// For the kinds of properties that its psABI adds.
    pub property_rules: &'static [Rule],
    pub features: &'static [Feature],
    pub landing_pads: Option<LandingPads>,
    /// What is likely to help when a value does not fit its field.
    pub advise_on_range: fn(Formula, i64) -> &'static str,
    /// What fills gaps in code, by size from one byte up.
    pub nops: &'static [&'static [u8]],
}

impl Architecture {
    pub fn of(arch: Arch) -> &'static Self {
        ARCHITECTURES.iter().find(|known| known.arch == arch).expect("every architecture has a row")
    }

    pub fn machine(&self) -> &'static Machine {
        Machine::of(self.arch)
    }

    #[inline]
    pub fn word_size(&self) -> u64 {
        self.arch.word_size().into()
    }

    /// Whether it is the first half of a portable executable, which Windows can run too.
    pub fn runs_on_windows(&self) -> bool {
        self.redirect_thread_pointer.is_some()
    }

    /// The highest address.
    pub fn address_mask(&self) -> u64 {
        u64::MAX >> (64 - 8 * self.word_size())
    }

    pub fn relocation_name(&self, kind: u32) -> String {
        self.machine().relocation_name(kind).unwrap_or_else(|| format!("type {kind}"))
    }
}

/// A relocation stores `quantity + addend - base` in a field.
#[derive(Clone, Copy)]
pub struct Formula {
    pub quantity: Quantity,
    pub base: Base,
    pub field: Field,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Nothing,
    Address,
    /// The symbol's PLT entry if it has one, and else its address.
    Callee,
    Size,
    /// An address that is one side of a difference, and so does not depend on where the image is loaded.
    Term,
    /// The value of another relocation, whose place the symbol marks.
    Paired,
    /// The address of the GOT itself.
    Got,
    /// The address of one of the symbol's GOT slots.
    Slot(Slot),
    /// The slot of the `Slot::TlsIndex` for the start of this module's TLS block.
    ModuleSlot,
    /// The distance from the thread pointer up to the symbol.
    ThreadOffset,
    NegatedThreadOffset,
    /// The distance from the start of this module's TLS block.
    ModuleOffset,
    /// Marks the call through a TLS descriptor, and stores nothing.
    DescriptorCall,
}

/// What a GOT slot holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Address,
    ThreadOffset,
    /// Two words, a module and an offset, for `__tls_get_addr`.
    TlsIndex,
    /// Two words, a function and its argument.
    TlsDescriptor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Zero,
    /// The address of the field.
    Place,
    Got,
    /// The [`page`] of the field, taken from that of the value.
    Page,
    /// The value's own page.
    InPage,
    /// The page of the GOT.
    GotPage,
}

/// The smallest page of every architecture.
pub const COMMON_PAGE_SIZE: u64 = 0x1000;

pub fn page(address: u64) -> u64 {
    address - address % COMMON_PAGE_SIZE
}

/// Where a value goes: mostly into a little-endian integer of so many bytes.
#[derive(Clone, Copy)]
pub enum Field {
    /// Any value, cut to fit.
    Wrapping(u8),
    Signed(u8),
    Unsigned(u8),
    SignedOrUnsigned(u8),
    Encoded(&'static Encoding),
}

/// A field that is part of an instruction, or that combines the value with what it holds.
pub struct Encoding {
    size: u8,
    /// A value must be a multiple of `step`, and must fit so many `bits`, with its sign, once `bias` is added.
    bits: u8,
    bias: i64,
    step: i64,
    store: fn(&mut [u8], u64) -> Option<()>,
}

impl Field {
    #[inline]
    pub fn size(self) -> usize {
        let (Self::Wrapping(size)
        | Self::Signed(size)
        | Self::Unsigned(size)
        | Self::SignedOrUnsigned(size)
        | Self::Encoded(&Encoding { size, .. })) = self;
        size.into()
    }

    pub fn bits(self) -> usize {
        if let Self::Encoded(encoding) = self { encoding.bits.into() } else { 8 * self.size() }
    }

    #[inline]
    pub fn holds(self, value: i64) -> bool {
        let fits_signed = |value: i64, bits: u8| matches!(value >> (bits - 1), 0 | -1);
        match self {
            Self::Wrapping(_) => true,
            Self::Signed(size) => fits_signed(value, 8 * size),
            Self::Unsigned(size) => value >> (8 * size) == 0,
            Self::SignedOrUnsigned(size) => fits_signed(value, 8 * size + 1),
            Self::Encoded(it) => fits_signed(value.wrapping_add(it.bias), it.bits) && value & (it.step - 1) == 0,
        }
    }

    /// What a value must be a multiple of.
    pub fn step(self) -> i64 {
        if let Self::Encoded(encoding) = self { encoding.step } else { 1 }
    }

    /// Stores `value` at the start of `bytes`, unless they are too few.
    #[inline]
    pub fn store(self, bytes: &mut [u8], value: u64) -> Option<()> {
        match self.size() {
            _ if let Self::Encoded(encoding) = self => (encoding.store)(bytes, value)?,
            4 => *bytes.first_chunk_mut()? = (value as u32).to_le_bytes(),
            8 => *bytes.first_chunk_mut()? = value.to_le_bytes(),
            size => bytes.get_mut(..size)?.copy_from_slice(&value.to_le_bytes()[..size]),
        }
        Some(())
    }
}

/// The cheapest access that the symbol allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// It must go through the GOT.
    Indirect,
    /// Its address is at a known distance.
    Direct,
    /// Its offset from the thread pointer is known at load time.
    InitialExec,
    /// Its offset from the thread pointer is known now.
    LocalExec,
}

/// A relocation in code.
pub struct Site<'a> {
    pub code: &'a [u8],
    pub relocation: Relocation,
    pub is_position_independent: bool,
}

impl Site<'_> {
    /// The `N` bytes that start `from` bytes after the relocated field does.
    fn bytes<const N: usize>(&self, from: i64) -> Option<[u8; N]> {
        self.code.get(self.relocation.offset.checked_add_signed(from)? as usize..)?.first_chunk().copied()
    }

    /// New `code` that starts `from` bytes after the old field, and whose last four bytes are the new one.
    fn rewrite(&self, from: i64, code: &[u8], kind: u32, addend: i64) -> Rewrite {
        let start = self.relocation.offset.wrapping_add_signed(from);
        let offset = start + code.len().saturating_sub(4) as u64;
        Rewrite {
            patch: Patch { start, code: code.into() },
            relocation: Relocation { offset, kind, addend, ..self.relocation },
        }
    }
}

/// Code that replaces what is at `start`, and with it any further relocations there.
pub struct Patch {
    pub start: u64,
    pub code: SmallVec<[u8; 16]>,
}

impl Patch {
    #[inline]
    pub fn covers(&self, offset: u64) -> bool {
        (self.start..self.start + self.code.len() as u64).contains(&offset)
    }
}

pub struct Rewrite {
    pub patch: Patch,
    pub relocation: Relocation,
}

/// A relocation in code whose size is still open.
pub struct Stretch<'a> {
    pub code: &'a [u8],
    pub relocation: Relocation,
    /// The kind of the next relocation, if it is at the same place.
    pub next_kind: Option<u32>,
    /// Where the place is, after the changes before it.
    pub new_offset: u64,
    /// How far it reaches, if it is a call that may be shortened.
    pub distance: Option<i64>,
    /// Its symbol is weak and undefined.
    pub is_absent: bool,
    /// The `EF_*` of its file.
    pub file_flags: u32,
}

/// Code that replaces `old_size` bytes, and that relies on its section being aligned to `align`.
pub struct Change {
    pub rewrite: Rewrite,
    pub old_size: u64,
    pub align: u64,
}

/// How a call gets to a target beyond its reach.
pub struct Thunks {
    /// The relocations of the calls that may go through one.
    pub calls: &'static [u32],
    /// The instructions that suit an output with these properties, if any do.
    pub code: fn(&Properties) -> Option<&'static [u32]>,
    pub align: usize,
    /// The place and the kind of the code's relocation against the target.
    pub field: u64,
    pub kind: u32,
    /// The instruction that jumps over a distance, and how far that may be.
    pub jump: fn(i32) -> u32,
    pub reach: u64,
    /// Whether some processors get this code wrong at this address, unless its first instruction moves elsewhere.
    pub is_hazard: fn(&[u8], u64) -> bool,
}

/// The `R_*` that the dynamic loader applies.
pub struct DynamicKinds {
    pub absolute: u32,
    /// Only where code that is not position-independent may call into shared libraries without a PLT.
    pub from_place: Option<u32>,
    pub relative: u32,
    pub indirect: u32,
    pub copy: u32,
    pub slot: u32,
    pub jump_slot: u32,
    pub module: u32,
    pub module_offset: u32,
    pub thread_offset: u32,
    pub descriptor: u32,
}

/// Appends a piece of a PLT.
pub type WritePlt = fn(&PltSite, &mut Vec<u8>);

/// The code of a PLT.
pub struct PltCode {
    pub header_size: u64,
    pub entry_size: u64,
    /// The `DT_*` that tells tools of this form.
    pub tag: Option<u64>,
    pub header: WritePlt,
    pub entry: WritePlt,
    /// The code that has the loader bind a function, if that is no part of its entry. These stubs are as large as
    /// entries and follow the header, and the entries move to `.plt.sec`.
    pub lazy_stub: Option<WritePlt>,
    /// What an entry's slot holds until the function is bound.
    pub unbound_target: fn(&PltSite) -> u64,
}

/// A protection under which an indirect branch must land on a special instruction.
pub struct LandingPads {
    pub feature: Feature,
    /// The PLT that has those instructions.
    pub plt: PltCode,
}

/// The addresses that a PLT entry is made from.
pub struct PltSite {
    pub plt: u64,
    pub got: u64,
    pub entry: u64,
    /// The address of its lazy stub.
    pub stub: u64,
    pub slot: u64,
    pub index: u32,
    pub is_position_independent: bool,
}
