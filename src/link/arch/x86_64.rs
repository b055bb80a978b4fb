//! x86-64, after its psABI.

use super::{
    Architecture, Base, DynamicKinds, Field, Formula, Goal, PltShape, Quantity, Rewrite, Site, Slot, after_tls_block,
    put_instructions,
};
use crate::link::Synthetic;
use crate::object::elf::names::*;
use crate::target::Arch;

pub const ARCHITECTURE: Architecture = Architecture {
    arch: Arch::X86_64,
    emulation: "elf_x86_64",
    interpreter: "/lib64/ld-linux-x86-64.so.2",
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
    swaps_two_words: true,
    module_offset_bias: 0,
    thread_pointer: after_tls_block,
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
    plt: PltShape {
        header_size: 16,
        entry_size: 16,
        reserved_slots: 3,
        // push GOT+8(%rip); jmp *GOT+16(%rip); nop
        variant_tag: None,
        header: |at, out| {
            let to = |slot: u64, next: u64| (at.got + slot).wrapping_sub(at.plt + next);
            put_instructions(out, &[(&[0xff, 0x35], to(8, 6)), (&[0xff, 0x25], to(16, 12))]);
            out.extend([0x0f, 0x1f, 0x40, 0x00]);
        },
        // jmp *slot(%rip); push $index; jmp header
        entry: |at, out| {
            let (slot, header) = (at.slot.wrapping_sub(at.entry + 6), at.plt.wrapping_sub(at.entry + 16));
            put_instructions(out, &[(&[0xff, 0x25], slot), (&[0x68], at.index.into()), (&[0xe9], header)]);
        },
        unbound_target: |at| at.entry + 6,
    },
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
        // call *(%rax) -> nop
        let is_relaxed = goal != Goal::Indirect && site.bytes(0)? == [0xff, 0x10];
        return is_relaxed.then(|| site.rewrite(0, &[0x66, 0x90], R_X86_64_NONE, 0));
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
        // lea descriptor(%rip), %reg -> mov slot(%rip), %reg
        (R_X86_64_GOTPC32_TLSDESC, Goal::InitialExec) => {
            let [0x8d, modrm] = site.bytes(-2)? else { return None };
            Some(site.rewrite(-2, &[0x8b, modrm, 0, 0, 0, 0], R_X86_64_GOTTPOFF, -4))
        }
        _ => None,
    }
}

fn bypass_got(site: &Site) -> Option<Rewrite> {
    let opcode = match site.bytes(-2)? {
        // mov slot(%rip), %reg -> lea symbol(%rip), %reg
        [0x8b, modrm] => [0x8d, modrm],
        // call *slot(%rip) -> addr32 call symbol
        [0xff, 0x15] => [0x67, 0xe8],
        // jmp *slot(%rip) -> nop; jmp symbol
        [0xff, 0x25] => [0x90, 0xe9],
        _ => return None,
    };
    Some(site.rewrite(-2, &[opcode[0], opcode[1], 0, 0, 0, 0], R_X86_64_PC32, -4))
}

/// `mov`, `lea` or `add` of `slot(%rip)` to a 64-bit register, as a `mov` or `add` of an immediate.
fn to_immediate(site: &Site, kind: u32) -> Option<Rewrite> {
    let [rex @ (0x48 | 0x4c), opcode, modrm] = site.bytes(-3)? else { return None };
    let opcode = match opcode {
        0x8b | 0x8d => 0xc7,
        0x03 => 0x81,
        _ => return None,
    };
    // The register moves from ModRM.reg and REX.R to ModRM.rm and REX.B.
    Some(site.rewrite(-3, &[0x48 | (rex >> 2 & 1), opcode, 0xc0 | (modrm >> 3 & 7), 0, 0, 0, 0], kind, 0))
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
pub fn redirect_thread_pointer(code: &mut [u8], slot: u32) {
    const FS: u8 = 0x64;
    const GS: u8 = 0x65;
    let mut start = 0;
    while let Some(found) = memchr::memchr(FS, &code[start..]) {
        if let [prefix, 0x48 | 0x4c, 0x8b | 0x03, operands, 0x25, rest @ ..] = &mut code[start + found..]
            && *operands & 0xc7 == 0x04
            && let Some(displacement @ [0, 0, 0, 0]) = rest.first_chunk_mut()
        {
            (*prefix, *displacement) = (GS, slot.to_le_bytes());
        }
        start += found + 1;
    }
}
