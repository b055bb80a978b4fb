//! x86-64, after its psABI.

use super::x86::{self, INDIRECT, LEA, MOV, has_no_base, register_of, replace_opcode};
use super::{
    Architecture, Base, DynamicKinds, Field, Formula, Goal, LandingPads, PltSite, Quantity, Rewrite, Site, Slot,
};
use crate::link::Synthetic;
use crate::object::elf::names::*;
use crate::target::Arch;

pub const ARCHITECTURE: Architecture = Architecture {
    arch: Arch::X86_64,
    emulation: "elf_x86_64",
    emulation_aliases: &[],
    script_names: &["i386:x86-64"],
    narrow_headers: Some(Arch::I386),
    interpreter: "/lib64/ld-linux-x86-64.so.2",
    musl_interpreter: |_| "/lib/ld-musl-x86_64.so.1",
    is_native: true,
    library_folders: &[
        "=/usr/local/lib/x86_64-linux-gnu",
        "=/usr/lib/x86_64-linux-gnu",
        "=/usr/local/lib64",
        "=/usr/lib64",
        "=/usr/local/lib",
        "=/usr/lib",
        "=/usr/x86_64-linux-gnu/lib",
    ],
    image_base: 0x40_0000,
    page_size: 0x1000,
    got_base: Synthetic::GotPlt,
    classify,
    private_kinds: &[],
    is_branch,
    relax,
    shorten: None,
    thunks: None,
    abi_flags: 0,
    adopt_flags: |_, _| (),
    attributes_section: None,
    range_end_kind: None,
    small_data_start: "",
    redirect_thread_pointer: Some(redirect_thread_pointer),
    has_real_mode: false,
    swaps_two_words: true,
    module_offset_bias: 0,
    thread_pointer: x86::thread_pointer,
    dynamic: DynamicKinds {
        absolute: R_X86_64_64,
        from_place: None,
        relative: R_X86_64_RELATIVE,
        indirect: R_X86_64_IRELATIVE,
        copy: R_X86_64_COPY,
        slot: R_X86_64_GLOB_DAT,
        jump_slot: R_X86_64_JUMP_SLOT,
        module: R_X86_64_DTPMOD64,
        module_offset: R_X86_64_DTPOFF64,
        thread_offset: R_X86_64_TPOFF64,
        descriptor: R_X86_64_TLSDESC,
    },
    reserved_slots: 3,
    variant_tag: None,
    plt: x86::plt::<LongMode>(),
    property_rules: x86::PROPERTY_RULES,
    features: x86::FEATURES,
    landing_pads: Some(LandingPads { feature: x86::IBT, plt: x86::guarded_plt::<LongMode>() }),
    advise_on_range: x86::advise_on_range,
    nops: &[
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0x00],
        &[0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ],
};

struct LongMode;

impl x86::Mode for LongMode {
    const LANDING_PAD: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
    const WORD_SIZE: u64 = 8;
    const HEADER_PADDING: [u8; 4] = [0x0f, 0x1f, 0x40, 0x00];

    /// `slot(%rip)`
    fn operand(_: &PltSite, slot: u64, end: u64) -> (u8, u64) {
        (0x05, slot.wrapping_sub(end))
    }

    /// The index of its relocation.
    fn function_number(at: &PltSite) -> u64 {
        at.index.into()
    }
}

#[rustfmt::skip]
fn classify(kind: u32) -> Option<Formula> {
    use Field::{Signed, SignedOrUnsigned, Unsigned, Wrapping};
    let (quantity, base, field) = match kind {
        R_X86_64_NONE            => (Quantity::Nothing,                   Base::Zero,  Wrapping(0)),
        R_X86_64_64              => (Quantity::Address,                   Base::Zero,  Wrapping(8)),
        R_X86_64_32              => (Quantity::Address,                   Base::Zero,  Unsigned(4)),
        R_X86_64_32S             => (Quantity::Address,                   Base::Zero,  Signed(4)),
        R_X86_64_16              => (Quantity::Address,                   Base::Zero,  SignedOrUnsigned(2)),
        R_X86_64_8               => (Quantity::Address,                   Base::Zero,  SignedOrUnsigned(1)),
        R_X86_64_PC64            => (Quantity::Address,                   Base::Place, Wrapping(8)),
        R_X86_64_PC32            => (Quantity::Address,                   Base::Place, Signed(4)),
        R_X86_64_PC16            => (Quantity::Address,                   Base::Place, SignedOrUnsigned(2)),
        R_X86_64_PC8             => (Quantity::Address,                   Base::Place, Signed(1)),
        R_X86_64_GOTOFF64        => (Quantity::Address,                   Base::Got,   Wrapping(8)),
        R_X86_64_PLT32           => (Quantity::Callee,                    Base::Place, Signed(4)),
        R_X86_64_PLTOFF64        => (Quantity::Callee,                    Base::Got,   Wrapping(8)),
        R_X86_64_SIZE32          => (Quantity::Size,                      Base::Zero,  Unsigned(4)),
        R_X86_64_SIZE64          => (Quantity::Size,                      Base::Zero,  Wrapping(8)),
        R_X86_64_GOTPC32         => (Quantity::Got,                       Base::Place, Signed(4)),
        R_X86_64_GOTPC64         => (Quantity::Got,                       Base::Place, Wrapping(8)),
        R_X86_64_GOT32           => (Quantity::Slot(Slot::Address),       Base::Got,   Signed(4)),
        R_X86_64_GOT64 |
        R_X86_64_GOTPLT64        => (Quantity::Slot(Slot::Address),       Base::Got,   Wrapping(8)),
        R_X86_64_GOTPCREL |
        R_X86_64_GOTPCRELX |
        R_X86_64_REX_GOTPCRELX   => (Quantity::Slot(Slot::Address),       Base::Place, Signed(4)),
        R_X86_64_GOTPCREL64      => (Quantity::Slot(Slot::Address),       Base::Place, Wrapping(8)),
        R_X86_64_GOTTPOFF        => (Quantity::Slot(Slot::ThreadOffset),  Base::Place, Signed(4)),
        R_X86_64_TLSGD           => (Quantity::Slot(Slot::TlsIndex),      Base::Place, Signed(4)),
        R_X86_64_GOTPC32_TLSDESC => (Quantity::Slot(Slot::TlsDescriptor), Base::Place, Signed(4)),
        R_X86_64_TLSDESC_CALL    => (Quantity::DescriptorCall,            Base::Zero,  Wrapping(0)),
        R_X86_64_TLSLD           => (Quantity::ModuleSlot,                Base::Place, Signed(4)),
        R_X86_64_DTPOFF32        => (Quantity::ModuleOffset,              Base::Zero,  Signed(4)),
        R_X86_64_DTPOFF64        => (Quantity::ModuleOffset,              Base::Zero,  Wrapping(8)),
        R_X86_64_TPOFF32         => (Quantity::ThreadOffset,              Base::Zero,  Signed(4)),
        R_X86_64_TPOFF64         => (Quantity::ThreadOffset,              Base::Zero,  Wrapping(8)),
        _ => return None,
    };
    Some(Formula { quantity, base, field })
}

/// NASM and old versions of GNU as give `call`, `jmp` and `jcc` the relocation of a plain address.
fn is_branch(site: &Site) -> bool {
    site.relocation.kind == R_X86_64_PC32
        && (matches!(site.bytes(-1), Some([0xe8 | 0xe9])) || matches!(site.bytes(-2), Some([0x0f, 0x80..=0x8f])))
}

fn relax(site: &Site, goal: Goal) -> Option<Rewrite> {
    if site.relocation.kind == R_X86_64_TLSDESC_CALL {
        return if goal == Goal::Indirect { None } else { x86::drop_descriptor_call(site) };
    }
    // Any other addend means that the code does not read the whole slot.
    if site.relocation.addend != -4 {
        return None;
    }
    match (site.relocation.kind, goal) {
        (_, Goal::Indirect) => None,
        (R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX, Goal::Direct) => bypass_got(site),
        (R_X86_64_TLSGD, _) => general_dynamic(site, goal),
        (R_X86_64_TLSLD, Goal::LocalExec) => local_dynamic(site),
        (R_X86_64_GOTTPOFF | R_X86_64_GOTPC32_TLSDESC, Goal::LocalExec) => to_immediate(site, R_X86_64_TPOFF32),
        (R_X86_64_GOTPC32_TLSDESC, Goal::InitialExec) => x86::load_thread_offset(site, R_X86_64_GOTTPOFF),
        _ => None,
    }
}

fn bypass_got(site: &Site) -> Option<Rewrite> {
    match site.bytes(-2)? {
        // mov slot(%rip), %reg -> lea symbol(%rip), %reg
        [MOV, modrm] => Some(replace_opcode(site, [LEA, modrm], R_X86_64_PC32, -4)),
        [INDIRECT, modrm] if has_no_base(modrm) => x86::branch_directly(site, modrm, R_X86_64_PC32),
        _ => None,
    }
}

/// `mov`, `lea` or `add` of `slot(%rip)` to a 64-bit register, as a `mov` or `add` of an immediate.
fn to_immediate(site: &Site, kind: u32) -> Option<Rewrite> {
    let [rex @ (0x48 | 0x4c), opcode, modrm] = site.bytes(-3)? else { return None };
    // The register moves from ModRM.reg and REX.R to ModRM.rm and REX.B.
    let rex = 0x48 | (rex >> 2 & 1);
    Some(site.rewrite(-3, &[rex, x86::with_immediate(opcode)?, register_of(modrm), 0, 0, 0, 0], kind, 0))
}

/// `lea index(%rip), %rdi; call __tls_get_addr`, padded to 16 bytes, as `mov %fs:0, %rax` and an addition.
fn general_dynamic(site: &Site, goal: Goal) -> Option<Rewrite> {
    let [0x66, 0x48, 0x8d, 0x3d, _, _, _, _, call @ .., _, _, _, _] = site.bytes::<16>(-4)? else { return None };
    let ([0x66, 0x66, 0x48, 0xe8] | [0x66, 0x48, 0xff, 0x15] | [0x66, 0x48, 0x67, 0xe8]) = call else { return None };
    let ([opcode, modrm], kind, addend) = match goal {
        Goal::LocalExec => ([0x8d, 0x80], R_X86_64_TPOFF32, 0),
        _ => ([0x03, 0x05], R_X86_64_GOTTPOFF, -4),
    };
    Some(site.rewrite(-4, &[0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0, 0x48, opcode, modrm, 0, 0, 0, 0], kind, addend))
}

/// `lea index(%rip), %rdi; call __tls_get_addr` as `xor %eax, %eax; mov %fs:(%rax), %rax; add $block, %rax`.
fn local_dynamic(site: &Site) -> Option<Rewrite> {
    const CODE: [u8; 13] = [0x90, 0x31, 0xc0, 0x64, 0x48, 0x8b, 0x00, 0x48, 0x05, 0, 0, 0, 0];
    let code = match site.bytes::<12>(-3)? {
        [0x48, 0x8d, 0x3d, _, _, _, _, 0xe8, ..] => &CODE[1..],
        [0x48, 0x8d, 0x3d, _, _, _, _, 0xff, 0x15, ..] if site.bytes::<13>(-3).is_some() => &CODE,
        _ => return None,
    };
    Some(site.rewrite(-3, code, R_X86_64_TPOFF32, 0))
}

/// Makes each `mov %fs:0, REG` and `add %fs:0, REG` read `%gs:slot`, as the specification of portable executables
/// describes. Compilers use no other access to `%fs` under `-mno-tls-direct-seg-refs`, and nor does relaxation.
fn redirect_thread_pointer(code: &mut [u8], slot: u32) {
    const FS: u8 = 0x64;
    const GS: u8 = 0x65;
    let mut start = 0;
    while let Some(found) = memchr::memchr(FS, &code[start..]) {
        if let [prefix, 0x48 | 0x4c, 0x8b | 0x03, operands, 0x25, rest @ ..] = &mut code[start + found..]
            && *operands & 0xc7 == 0x04
            && let Some(displacement @ [0, 0, 0, 0]) = rest.first_chunk_mut()
        {
            *prefix = GS;
            *displacement = slot.to_le_bytes();
        }
        start += found + 1;
    }
}
