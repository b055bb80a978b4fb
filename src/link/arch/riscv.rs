//! RV64 and RV32, after the RISC-V ELF psABI.

use super::{
    Architecture, Base, Change, DynamicKinds, Encoding, Field, Formula, Patch, PltCode, Quantity, Rewrite, Slot,
    Stretch,
};
use crate::link::Synthetic;
use crate::object::Relocation;
use crate::object::elf::names::*;
use crate::target::riscv::{Extensions, FloatAbi};
use crate::target::{Arch, Target};

pub const RV64: Architecture = Architecture {
    arch: Arch::Riscv64,
    emulation: "elf64lriscv",
    emulation_aliases: &[],
    script_names: &["riscv", "riscv:rv64"],
    narrow_headers: None,
    interpreter: "/lib/ld-linux-riscv64-lp64d.so.1",
    musl_interpreter: |target| match target.riscv.abi {
        FloatAbi::Double => "/lib/ld-musl-riscv64.so.1",
        FloatAbi::Single => "/lib/ld-musl-riscv64-sp.so.1",
        FloatAbi::Soft => "/lib/ld-musl-riscv64-sf.so.1",
    },
    is_native: false,
    library_folders: &["=/usr/lib/riscv64-linux-gnu", "=/usr/riscv64-linux-gnu/lib", "=/usr/local/lib", "=/usr/lib"],
    image_base: 0x1_0000,
    page_size: 0x1000,
    got_base: Synthetic::GotPlt,
    classify,
    private_kinds: &[],
    is_branch: |_| false,
    relax: |_, _| None,
    shorten: Some(shorten),
    thunks: None,
    abi_flags: EF_RISCV_FLOAT_ABI,
    adopt_flags,
    attributes_section: Some(SHT_RISCV_ATTRIBUTES),
    range_end_kind: Some(R_RISCV_ADD64),
    small_data_start: "PROVIDE(__global_pointer$ = . + 0x800);",
    redirect_thread_pointer: None,
    thread_pointer: |block, _, _| block,
    has_real_mode: false,
    swaps_two_words: false,
    module_offset_bias: 0x800,
    dynamic: DynamicKinds {
        absolute: R_RISCV_64,
        from_place: None,
        relative: R_RISCV_RELATIVE,
        indirect: R_RISCV_IRELATIVE,
        copy: R_RISCV_COPY,
        slot: R_RISCV_64,
        jump_slot: R_RISCV_JUMP_SLOT,
        module: R_RISCV_TLS_DTPMOD64,
        module_offset: R_RISCV_TLS_DTPREL64,
        thread_offset: R_RISCV_TLS_TPREL64,
        descriptor: R_RISCV_NONE,
    },
    reserved_slots: 2,
    variant_tag: Some(DT_RISCV_VARIANT_CC),
    plt: plt::<8>(),
    property_rules: &[],
    features: &[],
    landing_pads: None,
    advise_on_range,
    nops: &[&[0]],
};

pub const RV32: Architecture = Architecture {
    arch: Arch::Riscv32,
    emulation: "elf32lriscv",
    emulation_aliases: &["elf32lriscv_ilp32", "elf32lriscv_ilp32f"],
    script_names: &["riscv", "riscv:rv32"],
    interpreter: "/lib/ld-linux-riscv32-ilp32d.so.1",
    musl_interpreter: |target| match target.riscv.abi {
        FloatAbi::Double => "/lib/ld-musl-riscv32.so.1",
        FloatAbi::Single => "/lib/ld-musl-riscv32-sp.so.1",
        FloatAbi::Soft => "/lib/ld-musl-riscv32-sf.so.1",
    },
    library_folders: &["=/usr/lib/riscv32-linux-gnu", "=/usr/riscv32-linux-gnu/lib", "=/usr/local/lib", "=/usr/lib"],
    classify: classify_narrow,
    range_end_kind: Some(R_RISCV_ADD32),
    dynamic: DynamicKinds {
        absolute: R_RISCV_32,
        slot: R_RISCV_32,
        module: R_RISCV_TLS_DTPMOD32,
        module_offset: R_RISCV_TLS_DTPREL32,
        thread_offset: R_RISCV_TLS_TPREL32,
        ..RV64.dynamic
    },
    plt: plt::<4>(),
    ..RV64
};

/// For addresses of so many bytes.
const fn plt<const WORD: u32>() -> PltCode {
    PltCode {
        header_size: 32,
        entry_size: 16,
        tag: None,
        header: |at, out| {
            let distance = at.got.wrapping_sub(at.plt);
            let load = WORD.ilog2() << 12;
            let code = [
                0x0000_0397 | upper(distance),           // auipc t2, .got.plt
                0x41c3_0333,                             // sub   t1, t1, t3
                0x0003_8e03 | load | lower_i(distance),  // ld    t3, .got.plt(t2)
                0xfd43_0313,                             // addi  t1, t1, -(32 + 12)
                0x0003_8293 | lower_i(distance),         // addi  t0, t2, .got.plt
                0x0003_5313 | (16 / WORD).ilog2() << 20, // srli  t1, t1, log2(16 / WORD)
                0x0002_8283 | load | WORD << 20,         // ld    t0, WORD(t0)
                0x000e_0067,                             // jr    t3
            ];
            out.extend(code.map(u32::to_le_bytes).as_flattened());
        },
        // auipc t3, slot; ld t3, slot(t3); jalr t1, t3; nop
        entry: |at, out| {
            let distance = at.slot.wrapping_sub(at.entry);
            let load = WORD.ilog2() << 12;
            let code = [0x0000_0e17 | upper(distance), 0x000e_0e03 | load | lower_i(distance), 0x000e_0367, NOP];
            out.extend(code.map(u32::to_le_bytes).as_flattened());
        },
        lazy_stub: None,
        unbound_target: |at| at.plt,
    }
}

fn adopt_flags(target: &mut Target, flags: u32) {
    target.riscv.extensions.set(Extensions::COMPRESSED, flags & EF_RISCV_RVC != 0);
    let (abi, absent) = match flags & EF_RISCV_FLOAT_ABI {
        0 => (FloatAbi::Soft, Extensions::SINGLE | Extensions::DOUBLE),
        2 => (FloatAbi::Single, Extensions::DOUBLE),
        _ => return,
    };
    target.riscv.extensions -= absent;
    target.riscv.abi = abi;
}

const NOP: u32 = 0x13;
const SHORT_NOP: u16 = 0x0001;
const SHORT_JUMP: u16 = 0xa001;
const JAL: u32 = 0x6f;
const LUI: u8 = 0x37;
const DESTINATION: u32 = 31 << 7;

/// Moves runs of a value's bits into an instruction. Each is its lowest bit, its length and where it goes.
#[inline]
fn scatter<const RUNS: usize>(value: u64, runs: [(u32, u32, u32); RUNS]) -> u32 {
    runs.into_iter().fold(0, |bits, (from, count, to)| bits | ((value >> from) as u32 & ((1 << count) - 1)) << to)
}

/// The lower 12 bits count as signed, so the upper ones are rounded.
fn upper(value: u64) -> u32 {
    (value as u32).wrapping_add(0x800) & 0xffff_f000
}

fn lower_i(value: u64) -> u32 {
    scatter(value, [(0, 12, 20)])
}

/// Replaces the bits under `mask` in the first `SIZE` bytes.
#[inline]
fn insert<const SIZE: usize>(bytes: &mut [u8], mask: u32, bits: u32) -> Option<()> {
    let mask = mask.to_le_bytes();
    let bits = bits.to_le_bytes();
    for (index, byte) in bytes.first_chunk_mut::<SIZE>()?.iter_mut().enumerate() {
        *byte = *byte & !mask[index] | bits[index];
    }
    Some(())
}

/// An immediate of `$bits` bits, or of any size if that is 64, whose runs are scattered over an instruction.
macro_rules! immediate {
    ($size:literal, $bits:literal, $step:literal, $runs:expr) => {
        Field::Encoded(&Encoding {
            size: $size,
            bits: $bits,
            bias: 0,
            step: $step,
            store: |bytes, value| insert::<$size>(bytes, scatter(u64::MAX, $runs), scatter(value, $runs)),
        })
    };
}

const I_TYPE: Field = immediate!(4, 64, 1, [(0, 12, 20)]);
const S_TYPE: Field = immediate!(4, 64, 1, [(0, 5, 7), (5, 7, 25)]);
const B_TYPE: Field = immediate!(4, 13, 2, [(11, 1, 7), (1, 4, 8), (5, 6, 25), (12, 1, 31)]);
const J_TYPE: Field = immediate!(4, 21, 2, [(12, 8, 12), (11, 1, 20), (1, 10, 21), (20, 1, 31)]);
const CB_TYPE: Field = immediate!(2, 9, 2, [(5, 1, 2), (1, 2, 3), (6, 2, 5), (3, 2, 10), (8, 1, 12)]);
const CJ_TYPE: Field =
    immediate!(2, 12, 2, [(5, 1, 2), (1, 3, 3), (7, 1, 6), (6, 1, 7), (10, 1, 8), (8, 2, 9), (4, 1, 11), (11, 1, 12)]);
const SIX_BITS: Field = immediate!(1, 64, 1, [(0, 6, 0)]);

const UPPER: Encoding = Encoding {
    size: 4,
    bits: 32,
    bias: 0x800,
    step: 1,
    store: |bytes, value| insert::<4>(bytes, !0xfff, upper(value)),
};
const U_TYPE: Field = Field::Encoded(&UPPER);
/// `auipc` and `jalr`
const BOTH_PARTS: Encoding = Encoding {
    size: 8,
    store: |bytes, value| U_TYPE.store(bytes, value).and(I_TYPE.store(bytes.get_mut(4..)?, value)),
    ..UPPER
};
const CALL: Field = Field::Encoded(&BOTH_PARTS);

/// A field that keeps its size, and takes any value modulo that.
macro_rules! wrapping {
    ($size:literal, $store:expr) => {
        Field::Encoded(&Encoding { size: $size, bits: 64, bias: 0, step: 1, store: $store })
    };
}

fn add<const SIZE: usize>(bytes: &mut [u8], value: u64) -> Option<()> {
    let old = bytes.first_chunk::<SIZE>()?.iter().rfold(0, |old, &byte| old << 8 | u64::from(byte));
    Field::Wrapping(SIZE as u8).store(bytes, old.wrapping_add(value))
}

fn subtract<const SIZE: usize>(bytes: &mut [u8], value: u64) -> Option<()> {
    add::<SIZE>(bytes, value.wrapping_neg())
}

fn update_leb(bytes: &mut [u8], change: impl FnOnce(u64) -> u64) -> Option<()> {
    let last = bytes.iter().position(|byte| byte & 0x80 == 0)?;
    let mut value = change(bytes[..=last].iter().rfold(0, |old, &byte| old << 7 | u64::from(byte & 0x7f)));
    for byte in &mut bytes[..=last] {
        *byte = *byte & 0x80 | value as u8 & 0x7f;
        value >>= 7;
    }
    Some(())
}

const SUBTRACT_SIX_BITS: Field =
    wrapping!(1, |bytes, value| SIX_BITS.store(bytes, u64::from(*bytes.first()?).wrapping_sub(value)));
const LEB: Field = wrapping!(1, |bytes, value| update_leb(bytes, |_| value));
const SUBTRACT_LEB: Field = wrapping!(1, |bytes, value| update_leb(bytes, |old| old.wrapping_sub(value)));

#[rustfmt::skip]
fn classify(kind: u32) -> Option<Formula> {
    use Field::{Signed, SignedOrUnsigned, Wrapping};
    let (quantity, base, field) = match kind {
        R_RISCV_NONE | R_RISCV_RELAX | R_RISCV_ALIGN |
        R_RISCV_TPREL_ADD    => (Quantity::Nothing,                  Base::Zero,  Wrapping(0)),
        R_RISCV_64           => (Quantity::Address,                  Base::Zero,  Wrapping(8)),
        R_RISCV_32           => (Quantity::Address,                  Base::Zero,  SignedOrUnsigned(4)),
        R_RISCV_HI20         => (Quantity::Address,                  Base::Zero,  U_TYPE),
        R_RISCV_LO12_I       => (Quantity::Address,                  Base::Zero,  I_TYPE),
        R_RISCV_LO12_S       => (Quantity::Address,                  Base::Zero,  S_TYPE),
        R_RISCV_32_PCREL     => (Quantity::Address,                  Base::Place, Signed(4)),
        R_RISCV_PCREL_HI20   => (Quantity::Address,                  Base::Place, U_TYPE),
        R_RISCV_PCREL_LO12_I => (Quantity::Paired,                   Base::Zero,  I_TYPE),
        R_RISCV_PCREL_LO12_S => (Quantity::Paired,                   Base::Zero,  S_TYPE),
        R_RISCV_BRANCH       => (Quantity::Callee,                   Base::Place, B_TYPE),
        R_RISCV_JAL          => (Quantity::Callee,                   Base::Place, J_TYPE),
        R_RISCV_RVC_BRANCH   => (Quantity::Callee,                   Base::Place, CB_TYPE),
        R_RISCV_RVC_JUMP     => (Quantity::Callee,                   Base::Place, CJ_TYPE),
        R_RISCV_CALL |
        R_RISCV_CALL_PLT     => (Quantity::Callee,                   Base::Place, CALL),
        R_RISCV_PLT32        => (Quantity::Callee,                   Base::Place, Signed(4)),
        R_RISCV_GOT_HI20     => (Quantity::Slot(Slot::Address),      Base::Place, U_TYPE),
        R_RISCV_TLS_GOT_HI20 => (Quantity::Slot(Slot::ThreadOffset), Base::Place, U_TYPE),
        R_RISCV_TLS_GD_HI20  => (Quantity::Slot(Slot::TlsIndex),     Base::Place, U_TYPE),
        R_RISCV_TPREL_HI20   => (Quantity::ThreadOffset,             Base::Zero,  U_TYPE),
        R_RISCV_TPREL_LO12_I => (Quantity::ThreadOffset,             Base::Zero,  I_TYPE),
        R_RISCV_TPREL_LO12_S => (Quantity::ThreadOffset,             Base::Zero,  S_TYPE),
        R_RISCV_TLS_DTPREL32 => (Quantity::ModuleOffset,             Base::Zero,  Signed(4)),
        R_RISCV_TLS_DTPREL64 => (Quantity::ModuleOffset,             Base::Zero,  Wrapping(8)),
        R_RISCV_SET6         => (Quantity::Term,                     Base::Zero,  SIX_BITS),
        R_RISCV_SET8         => (Quantity::Term,                     Base::Zero,  Wrapping(1)),
        R_RISCV_SET16        => (Quantity::Term,                     Base::Zero,  Wrapping(2)),
        R_RISCV_SET32        => (Quantity::Term,                     Base::Zero,  Wrapping(4)),
        R_RISCV_SET_ULEB128  => (Quantity::Term,                     Base::Zero,  LEB),
        R_RISCV_ADD8         => (Quantity::Term,                     Base::Zero,  wrapping!(1, add::<1>)),
        R_RISCV_ADD16        => (Quantity::Term,                     Base::Zero,  wrapping!(2, add::<2>)),
        R_RISCV_ADD32        => (Quantity::Term,                     Base::Zero,  wrapping!(4, add::<4>)),
        R_RISCV_ADD64        => (Quantity::Term,                     Base::Zero,  wrapping!(8, add::<8>)),
        R_RISCV_SUB6         => (Quantity::Term,                     Base::Zero,  SUBTRACT_SIX_BITS),
        R_RISCV_SUB8         => (Quantity::Term,                     Base::Zero,  wrapping!(1, subtract::<1>)),
        R_RISCV_SUB16        => (Quantity::Term,                     Base::Zero,  wrapping!(2, subtract::<2>)),
        R_RISCV_SUB32        => (Quantity::Term,                     Base::Zero,  wrapping!(4, subtract::<4>)),
        R_RISCV_SUB64        => (Quantity::Term,                     Base::Zero,  wrapping!(8, subtract::<8>)),
        R_RISCV_SUB_ULEB128  => (Quantity::Term,                     Base::Zero,  SUBTRACT_LEB),
        _ => return None,
    };
    Some(Formula { quantity, base, field })
}

/// Addresses of 32 bits wrap around, so an upper part reaches them all.
fn classify_narrow(kind: u32) -> Option<Formula> {
    let formula = classify(kind)?;
    let field = match formula.field {
        _ if kind == R_RISCV_32 => Field::Wrapping(4),
        Field::Encoded(Encoding { size: 4, bits: 32, .. }) => Field::Encoded(&Encoding { bits: 64, ..UPPER }),
        Field::Encoded(Encoding { size: 8, bits: 32, .. }) => Field::Encoded(&Encoding { bits: 64, ..BOTH_PARTS }),
        field => field,
    };
    Some(Formula { field, ..formula })
}

fn advise_on_range(Formula { field, base, .. }: Formula, value: i64) -> &'static str {
    let is_instruction = matches!(field, Field::Encoded(_));
    match base {
        Base::Zero if is_instruction => "the code assumes addresses below 2 GiB; compile with -mcmodel=medany",
        _ if !is_instruction => "the field is too narrow; use one of 8 bytes",
        _ if field.bits() >= 32 => "it lies more than 2 GiB away; reach it through the GOT, with -fPIC",
        _ if value % 2 != 0 => "its target is at an odd address",
        _ => "the target is too far for this instruction; use 'call' or 'tail'",
    }
}

fn shorten(stretch: &Stretch) -> Option<Change> {
    let Relocation { offset, kind, addend, .. } = stretch.relocation;
    let code = stretch.code.get(offset as usize..)?;
    let change = |old_size, code: &[u8], kind, align| {
        let rewrite = Rewrite {
            patch: Patch { start: offset, code: code.into() },
            relocation: Relocation { kind, ..stretch.relocation },
        };
        Some(Change { rewrite, old_size, align })
    };
    match kind {
        // The assembler left the most padding that could be needed.
        R_RISCV_ALIGN => {
            let most = code.get(..usize::try_from(addend).ok()?)?.len() as u64;
            let align = (most + 1).next_power_of_two();
            let size = (stretch.new_offset.wrapping_neg() % align) as usize;
            // Data may have left an odd offset.
            let mut padding = vec![0; size % 2];
            if size & 2 != 0 {
                padding.extend(SHORT_NOP.to_le_bytes());
            }
            padding.extend(NOP.to_le_bytes().repeat(size / 4));
            change(most, &padding, R_RISCV_NONE, align)
        }
        R_RISCV_CALL | R_RISCV_CALL_PLT if stretch.next_kind == Some(R_RISCV_RELAX) => {
            let link = u32::from_le_bytes(*code.get(4..)?.first_chunk()?) & DESTINATION;
            let distance = stretch.distance?;
            if link == 0 && stretch.file_flags & EF_RISCV_RVC != 0 && CJ_TYPE.holds(distance) {
                change(8, &SHORT_JUMP.to_le_bytes(), R_RISCV_RVC_JUMP, 1)
            } else if J_TYPE.holds(distance) {
                change(8, &(JAL | link).to_le_bytes(), R_RISCV_JAL, 1)
            } else {
                None
            }
        }
        // Address 0 may be out of the reach of `auipc`, but never of `lui`.
        R_RISCV_PCREL_HI20 if stretch.is_absent => {
            let &[opcode, second, third, fourth] = code.first_chunk()?;
            change(4, &[opcode & 0x80 | LUI, second, third, fourth], R_RISCV_HI20, 1)
        }
        _ => None,
    }
}
