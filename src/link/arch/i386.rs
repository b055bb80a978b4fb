//! i386, after its psABI. Position-independent code reaches the GOT through a register, and its PLT through `%ebx`.

use super::x86::{
    self, ADD, ARITHMETIC_IMMEDIATE, INDIRECT, LEA, MOV, MOV_IMMEDIATE, TEST, TEST_IMMEDIATE, has_no_base, register_of,
    replace_opcode,
};
use super::{
    Architecture, Base, DynamicKinds, Field, Formula, Goal, LandingPads, PltSite, Quantity, Rewrite, Site, Slot,
};
use crate::link::Synthetic;
use crate::object::elf::names::*;
use crate::target::Arch;

/// `R_386_GOT32` in an instruction with no base register, where it means the address of the slot. No file holds
/// this number, since ELF32 has only eight bits for one.
const ABSOLUTE_SLOT: u32 = 0x100;

pub const ARCHITECTURE: Architecture = Architecture {
    arch: Arch::I386,
    emulation: "elf_i386",
    emulation_aliases: &[],
    script_names: &["i386", "i386:i386", "i386:intel", "i8086"],
    narrow_headers: None,
    interpreter: "/lib/ld-linux.so.2",
    musl_interpreter: |_| "/lib/ld-musl-i386.so.1",
    is_native: true,
    library_folders: &[
        "=/usr/local/lib/i386-linux-gnu",
        "=/usr/lib/i386-linux-gnu",
        "=/usr/lib32",
        "=/usr/local/lib",
        "=/usr/lib",
        "=/usr/i686-linux-gnu/lib",
    ],
    image_base: 0x804_8000,
    page_size: 0x1000,
    got_base: Synthetic::GotPlt,
    classify,
    private_kinds: &[(ABSOLUTE_SLOT, R_386_GOT32)],
    is_branch: |_| false,
    relax,
    shorten: None,
    thunks: None,
    abi_flags: 0,
    adopt_flags: |_, _| (),
    attributes_section: None,
    range_end_kind: None,
    small_data_start: "",
    redirect_thread_pointer: None,
    has_real_mode: true,
    swaps_two_words: true,
    module_offset_bias: 0,
    thread_pointer: x86::thread_pointer,
    dynamic: DynamicKinds {
        absolute: R_386_32,
        from_place: Some(R_386_PC32),
        relative: R_386_RELATIVE,
        indirect: R_386_IRELATIVE,
        copy: R_386_COPY,
        slot: R_386_GLOB_DAT,
        jump_slot: R_386_JMP_SLOT,
        module: R_386_TLS_DTPMOD32,
        module_offset: R_386_TLS_DTPOFF32,
        thread_offset: R_386_TLS_TPOFF,
        descriptor: R_386_TLS_DESC,
    },
    reserved_slots: 3,
    variant_tag: None,
    plt: x86::plt::<ProtectedMode>(),
    property_rules: x86::PROPERTY_RULES,
    features: x86::FEATURES,
    landing_pads: Some(LandingPads { feature: x86::IBT, plt: x86::guarded_plt::<ProtectedMode>() }),
    advise_on_range: x86::advise_on_range,
    // The long forms need a Pentium Pro.
    nops: &[&[0x90], &[0x66, 0x90]],
};

struct ProtectedMode;

impl x86::Mode for ProtectedMode {
    const LANDING_PAD: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfb];
    const WORD_SIZE: u64 = 4;
    const HEADER_PADDING: [u8; 4] = [0; 4];

    /// `offset(%ebx)`, or else the slot's own address.
    fn operand(at: &PltSite, slot: u64, _: u64) -> (u8, u64) {
        if at.is_position_independent { (0x83, slot.wrapping_sub(at.got)) } else { (0x05, slot) }
    }

    /// The offset of its relocation.
    fn function_number(at: &PltSite) -> u64 {
        8 * u64::from(at.index)
    }
}

#[rustfmt::skip]
fn classify(kind: u32) -> Option<Formula> {
    use Field::{Signed, SignedOrUnsigned, Wrapping};
    let (quantity, base, field) = match kind {
        R_386_NONE          => (Quantity::Nothing,                   Base::Zero,  Wrapping(0)),
        R_386_32            => (Quantity::Address,                   Base::Zero,  Wrapping(4)),
        R_386_16            => (Quantity::Address,                   Base::Zero,  SignedOrUnsigned(2)),
        R_386_8             => (Quantity::Address,                   Base::Zero,  SignedOrUnsigned(1)),
        R_386_PC32          => (Quantity::Address,                   Base::Place, Wrapping(4)),
        R_386_PC16          => (Quantity::Address,                   Base::Place, SignedOrUnsigned(2)),
        R_386_PC8           => (Quantity::Address,                   Base::Place, Signed(1)),
        R_386_GOTOFF        => (Quantity::Address,                   Base::Got,   Wrapping(4)),
        R_386_PLT32         => (Quantity::Callee,                    Base::Place, Wrapping(4)),
        R_386_SIZE32        => (Quantity::Size,                      Base::Zero,  Wrapping(4)),
        R_386_GOTPC         => (Quantity::Got,                       Base::Place, Wrapping(4)),
        R_386_GOT32 |
        R_386_GOT32X        => (Quantity::Slot(Slot::Address),       Base::Got,   Wrapping(4)),
        ABSOLUTE_SLOT       => (Quantity::Slot(Slot::Address),       Base::Zero,  Wrapping(4)),
        R_386_TLS_IE        => (Quantity::Slot(Slot::ThreadOffset),  Base::Zero,  Wrapping(4)),
        R_386_TLS_GOTIE     => (Quantity::Slot(Slot::ThreadOffset),  Base::Got,   Wrapping(4)),
        R_386_TLS_GD        => (Quantity::Slot(Slot::TlsIndex),      Base::Got,   Wrapping(4)),
        R_386_TLS_GOTDESC   => (Quantity::Slot(Slot::TlsDescriptor), Base::Got,   Wrapping(4)),
        R_386_TLS_DESC_CALL => (Quantity::DescriptorCall,            Base::Zero,  Wrapping(0)),
        R_386_TLS_LDM       => (Quantity::ModuleSlot,                Base::Got,   Wrapping(4)),
        R_386_TLS_LDO_32    => (Quantity::ModuleOffset,              Base::Zero,  Wrapping(4)),
        R_386_TLS_LE        => (Quantity::ThreadOffset,              Base::Zero,  Wrapping(4)),
        R_386_TLS_LE_32     => (Quantity::NegatedThreadOffset,       Base::Zero,  Wrapping(4)),
        _ => return None,
    };
    Some(Formula { quantity, base, field })
}

fn relax(site: &Site, goal: Goal) -> Option<Rewrite> {
    match (site.relocation.kind, goal) {
        (R_386_GOT32X, Goal::Direct) => bypass_got(site).or_else(|| without_base(site)),
        (R_386_GOT32 | R_386_GOT32X, _) => without_base(site),
        (_, Goal::Indirect | Goal::Direct) => None,
        (R_386_TLS_DESC_CALL, _) => x86::drop_descriptor_call(site),
        _ if site.relocation.addend != 0 => None,
        (R_386_TLS_GD, _) => general_dynamic(site, goal),
        (R_386_TLS_LDM, _) => local_dynamic(site),
        // mov slot, %eax -> mov $offset, %eax
        (R_386_TLS_IE, Goal::LocalExec) if site.bytes(-1)? == [0xa1] => {
            Some(site.rewrite(-1, &[0xb8, 0, 0, 0, 0], R_386_TLS_LE, 0))
        }
        (R_386_TLS_IE | R_386_TLS_GOTIE | R_386_TLS_GOTDESC, Goal::LocalExec) => {
            let [opcode, modrm] = site.bytes(-2)?;
            Some(replace_opcode(site, [x86::with_immediate(opcode)?, register_of(modrm)], R_386_TLS_LE, 0))
        }
        (R_386_TLS_GOTDESC, Goal::InitialExec) => x86::load_thread_offset(site, R_386_TLS_GOTIE),
        _ => None,
    }
}

/// Whether `modrm` means `disp32(%base)`.
fn has_base(modrm: u8) -> bool {
    modrm & 0xc0 == 0x80 && modrm & 7 != 4
}

/// Whether it is `add`, `or`, `adc`, `sbb`, `and`, `sub`, `xor` or `cmp` into a register.
fn is_arithmetic(opcode: u8) -> bool {
    opcode & 0xc7 == ADD
}

fn without_base(site: &Site) -> Option<Rewrite> {
    let [opcode, modrm] = site.bytes(-2)?;
    let reads_slot = is_arithmetic(opcode) || matches!(opcode, TEST | MOV | INDIRECT);
    (reads_slot && has_no_base(modrm)).then(|| site.rewrite(0, &[0; 4], ABSOLUTE_SLOT, site.relocation.addend))
}

fn bypass_got(site: &Site) -> Option<Rewrite> {
    let [opcode, modrm] = site.bytes(-2)?;
    if site.relocation.addend != 0 || !(has_base(modrm) || has_no_base(modrm)) {
        return None;
    }
    if opcode == INDIRECT {
        return x86::branch_directly(site, modrm, R_386_PC32);
    }
    if site.is_position_independent {
        return (opcode == MOV && has_base(modrm)).then(|| replace_opcode(site, [LEA, modrm], R_386_GOTOFF, 0));
    }
    // These all have forms that take the address as an immediate.
    let immediate_form = match opcode {
        MOV => [MOV_IMMEDIATE, register_of(modrm)],
        TEST => [TEST_IMMEDIATE, register_of(modrm)],
        _ if is_arithmetic(opcode) => [ARITHMETIC_IMMEDIATE, register_of(modrm) | opcode & 0x38],
        _ => return None,
    };
    Some(replace_opcode(site, immediate_form, R_386_32, 0))
}

/// `lea index(%base), %eax; call ___tls_get_addr`, in 12 bytes, as `mov %gs:0, %eax` and an addition.
fn general_dynamic(site: &Site, goal: Goal) -> Option<Rewrite> {
    let (from, base) = match (site.bytes::<12>(-3), site.bytes::<12>(-2)) {
        (Some([0x8d, 0x04, sib, _, _, _, _, 0xe8, ..]), _) => (-3, sib >> 3 & 7),
        (_, Some([0x8d, modrm, _, _, _, _, 0xff, ..] | [0x8d, modrm, _, _, _, _, 0xe8, .., 0x90])) => (-2, modrm & 7),
        _ => return None,
    };
    let (opcode, modrm, kind) = match goal {
        Goal::LocalExec => (ARITHMETIC_IMMEDIATE, 0xc0, R_386_TLS_LE),
        // The first instruction would destroy a base in %eax.
        _ if base == 0 => return None,
        _ => (ADD, 0x80 | base, R_386_TLS_GOTIE),
    };
    Some(site.rewrite(from, &[0x65, 0xa1, 0, 0, 0, 0, opcode, modrm, 0, 0, 0, 0], kind, 0))
}

/// `lea index(%base), %eax; call ___tls_get_addr` as `xor %eax, %eax; mov %gs:(%eax), %eax; add $block, %eax`.
fn local_dynamic(site: &Site) -> Option<Rewrite> {
    const CODE: [u8; 12] = [0x90, 0x31, 0xc0, 0x65, 0x8b, 0x00, 0x81, 0xc0, 0, 0, 0, 0];
    let code = match site.bytes::<11>(-2)? {
        [0x8d, _, _, _, _, _, 0xe8, ..] => &CODE[1..],
        [0x8d, _, _, _, _, _, 0xff, ..] if site.bytes::<12>(-2).is_some() => &CODE,
        _ => return None,
    };
    Some(site.rewrite(-2, code, R_386_TLS_LE, 0))
}
