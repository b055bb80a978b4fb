//! What i386 and x86-64 share: their properties, the form of the PLT, and the instructions that relaxation rewrites.

use super::{Base, Field, Formula, NO_RELOCATION, PltCode, PltSite, Rewrite, Site};
use crate::link::property::{Feature, Merge, Report, Rule};
use crate::object::elf::names::*;

pub const PROPERTY_RULES: &[Rule] = &[
    // The first two are the old numbers for the instructions that are used, and that are needed.
    Rule { kinds: 0xc000_0000..=0xc000_0000, merge: Merge::OrIfInAll },
    Rule { kinds: 0xc000_0001..=0xc000_0001, merge: Merge::Or },
    Rule { kinds: 0xc000_0002..=0xc000_7fff, merge: Merge::And },
    Rule { kinds: 0xc000_8000..=0xc000_ffff, merge: Merge::Or },
    Rule { kinds: 0xc001_0000..=0xc001_7fff, merge: Merge::OrIfInAll },
];

const fn protection(keyword: &'static str, name: &'static str, bit: u64) -> Feature {
    Feature { keyword, name, kind: GNU_PROPERTY_X86_FEATURE_1_AND, bit, report: Report::OnRequest }
}

const fn level(name: &'static str, bit: u64) -> Feature {
    Feature { keyword: name, name, kind: GNU_PROPERTY_X86_ISA_1_NEEDED, bit, report: Report::Never }
}

/// Indirect branch tracking: an indirect jump or call must land on an `endbr`.
pub const IBT: Feature = protection("ibt", "IBT", 1);

pub const FEATURES: &[Feature] = &[
    IBT,
    protection("shstk", "SHSTK", 2),
    level("x86-64-baseline", 1),
    level("x86-64-v2", 2),
    level("x86-64-v3", 4),
    level("x86-64-v4", 8),
];

/// TLS variant II: the thread pointer lies just past the executable's block.
pub fn thread_pointer(address: u64, size: u64, align: u64) -> u64 {
    address.wrapping_add(size).wrapping_add(align - 1) & !(align - 1)
}

// Opcodes that take a ModRM byte.
pub const ADD: u8 = 0x03;
pub const ARITHMETIC_IMMEDIATE: u8 = 0x81;
pub const TEST: u8 = 0x85;
pub const MOV: u8 = 0x8b;
pub const LEA: u8 = 0x8d;
pub const MOV_IMMEDIATE: u8 = 0xc7;
pub const TEST_IMMEDIATE: u8 = 0xf7;
/// The reg field of its ModRM byte is [`CALL`], [`JUMP`] or [`PUSH`].
pub const INDIRECT: u8 = 0xff;

pub const CALL: u8 = 2;
pub const JUMP: u8 = 4;
const PUSH: u8 = 6;

const PUSH_IMMEDIATE: u8 = 0x68;
const JUMP_RELATIVE: u8 = 0xe9;
const TWO_BYTE_NOP: [u8; 2] = [0x66, 0x90];

pub fn reg_field(modrm: u8) -> u8 {
    modrm >> 3 & 7
}

/// The ModRM byte whose operand is the register in the reg field of `modrm`.
pub fn register_of(modrm: u8) -> u8 {
    0xc0 | reg_field(modrm)
}

/// Whether `modrm` means a bare `disp32`, which on x86-64 counts from `%rip`.
pub fn has_no_base(modrm: u8) -> bool {
    modrm & 0xc7 == 0x05
}

/// The form with an immediate of a `mov`, `lea` or `add`.
pub fn with_immediate(opcode: u8) -> Option<u8> {
    match opcode {
        MOV | LEA => Some(MOV_IMMEDIATE),
        ADD => Some(ARITHMETIC_IMMEDIATE),
        _ => None,
    }
}

/// Replaces the two bytes before the relocated field, and the relocation.
pub fn replace_opcode(site: &Site, [opcode, modrm]: [u8; 2], kind: u32, addend: i64) -> Rewrite {
    site.rewrite(-2, &[opcode, modrm, 0, 0, 0, 0], kind, addend)
}

/// `call *slot` as `addr32 call symbol`, or `jmp *slot` as `nop; jmp symbol`. `kind` is the 32-bit distance.
pub fn branch_directly(site: &Site, modrm: u8, kind: u32) -> Option<Rewrite> {
    let opcode = match reg_field(modrm) {
        CALL => [0x67, 0xe8],
        JUMP => [0x90, JUMP_RELATIVE],
        _ => return None,
    };
    Some(replace_opcode(site, opcode, kind, -4))
}

/// `call *(%eax)`, through a TLS descriptor, as a `nop`.
pub fn drop_descriptor_call(site: &Site) -> Option<Rewrite> {
    let [INDIRECT, 0x10] = site.bytes(0)? else { return None };
    Some(site.rewrite(0, &TWO_BYTE_NOP, NO_RELOCATION, 0))
}

/// `lea descriptor, %reg` as `mov slot, %reg`, where the slot holds an offset from the thread pointer.
pub fn load_thread_offset(site: &Site, kind: u32) -> Option<Rewrite> {
    let [LEA, modrm] = site.bytes(-2)? else { return None };
    Some(replace_opcode(site, [MOV, modrm], kind, site.relocation.addend))
}

/// How the code of a PLT differs between the two architectures.
pub trait Mode {
    /// `endbr32` or `endbr64`
    const LANDING_PAD: [u8; 4];
    const WORD_SIZE: u64;
    /// Fills the header up. It is never run.
    const HEADER_PADDING: [u8; 4];

    /// The ModRM byte and the displacement that name `slot`, in an instruction that ends at `end`.
    fn operand(at: &PltSite, slot: u64, end: u64) -> (u8, u64);
    /// What tells the loader which function to bind.
    fn function_number(at: &PltSite) -> u64;
}

/// The size of an instruction that [`through_slot`] writes.
const THROUGH_SLOT_SIZE: u64 = 6;
const ENTRY_SIZE: u64 = 16;

pub const fn plt<M: Mode>() -> PltCode {
    PltCode {
        header_size: 16,
        entry_size: ENTRY_SIZE,
        tag: None,
        header: plt_header::<M>,
        entry: |at, out| {
            through_slot::<M>(at, JUMP, at.slot, at.entry, out);
            enter_loader::<M>(at, at.entry + THROUGH_SLOT_SIZE, out);
        },
        lazy_stub: None,
        unbound_target: |at| at.entry + THROUGH_SLOT_SIZE,
    }
}

/// Under IBT both halves of an entry need a landing pad, so the psABIs put them in two tables.
pub const fn guarded_plt<M: Mode>() -> PltCode {
    PltCode {
        entry: |at, out| {
            out.extend(M::LANDING_PAD);
            through_slot::<M>(at, JUMP, at.slot, at.entry + M::LANDING_PAD.len() as u64, out);
            out.extend([0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00]); // nop
        },
        lazy_stub: Some(|at, out| {
            out.extend(M::LANDING_PAD);
            enter_loader::<M>(at, at.stub + M::LANDING_PAD.len() as u64, out);
            out.extend(TWO_BYTE_NOP);
        }),
        unbound_target: |at| at.stub,
        ..plt::<M>()
    }
}

/// `push GOT[1]; jmp *GOT[2]`
fn plt_header<M: Mode>(at: &PltSite, out: &mut Vec<u8>) {
    through_slot::<M>(at, PUSH, at.got + M::WORD_SIZE, at.plt, out);
    through_slot::<M>(at, JUMP, at.got + 2 * M::WORD_SIZE, at.plt + THROUGH_SLOT_SIZE, out);
    out.extend(M::HEADER_PADDING);
}

/// `push slot` or `jmp *slot`, at the address `place`.
fn through_slot<M: Mode>(at: &PltSite, operation: u8, slot: u64, place: u64, out: &mut Vec<u8>) {
    let (modrm, displacement) = M::operand(at, slot, place + THROUGH_SLOT_SIZE);
    out.extend([INDIRECT, modrm | operation << 3]);
    out.extend((displacement as u32).to_le_bytes());
}

/// `push $number; jmp header`, at the address `place`.
fn enter_loader<M: Mode>(at: &PltSite, place: u64, out: &mut Vec<u8>) {
    const SIZE: u64 = 10;
    out.push(PUSH_IMMEDIATE);
    out.extend((M::function_number(at) as u32).to_le_bytes());
    out.push(JUMP_RELATIVE);
    out.extend((at.plt.wrapping_sub(place + SIZE) as u32).to_le_bytes());
}

/// What is likely to help when a value does not fit its field.
pub fn advise_on_range(formula: Formula, value: i64) -> &'static str {
    match formula.field {
        field if field.size() == 1 => "only a short jump or a byte is there; use a wider one",
        field if field.size() == 2 => "16-bit code reaches only the first 64 KiB; link it lower, as with -Ttext",
        Field::Unsigned(_) if i32::try_from(value).is_ok() => "for the top 2 GiB, compile with -mcmodel=kernel",
        _ if formula.base == Base::Zero => "the code assumes addresses below 2 GiB; compile with -fPIE",
        _ => {
            "it lies more than 2 GiB away; allocate large arrays at run time, or reach a global symbol through the \
             GOT: compile with -fPIC and link with --no-relax"
        }
    }
}
