//! AArch64, after "ELF for the Arm 64-bit Architecture" and its System V ABI.

use super::{
    Architecture, Base, DynamicKinds, Encoding, Field, Formula, Goal, LandingPads, NO_RELOCATION, PltCode, Quantity,
    Rewrite, Site, Slot, Thunks, page,
};
use crate::link::Synthetic;
use crate::link::property::{Feature, Merge, Properties, Report, Rule};
use crate::object::elf::names::*;
use crate::target::Arch;

pub const ARCHITECTURE: Architecture = Architecture {
    arch: Arch::Aarch64,
    emulation: "aarch64linux",
    emulation_aliases: &["aarch64elf"],
    script_names: &["aarch64"],
    narrow_headers: None,
    interpreter: "/lib/ld-linux-aarch64.so.1",
    musl_interpreter: |_| "/lib/ld-musl-aarch64.so.1",
    is_native: false,
    library_folders: &["=/usr/lib/aarch64-linux-gnu", "=/usr/aarch64-linux-gnu/lib", "=/usr/local/lib", "=/usr/lib"],
    image_base: 0x40_0000,
    page_size: 0x1_0000,
    got_base: Synthetic::Got,
    classify,
    private_kinds: &[(THUNK_DISTANCE, R_AARCH64_PREL64)],
    is_branch: |_| false,
    relax,
    shorten: None,
    thunks: Some(Thunks {
        calls: &[R_AARCH64_CALL26, R_AARCH64_JUMP26],
        code: thunk_code,
        align: 8,
        field: 16,
        kind: THUNK_DISTANCE,
        jump: |distance| 0x1400_0000 | (distance >> 2) as u32 & 0x3ff_ffff,
        reach: 1 << 27,
        is_hazard,
    }),
    abi_flags: 0,
    adopt_flags: |_, _| (),
    attributes_section: Some(SHT_AARCH64_ATTRIBUTES),
    range_end_kind: None,
    small_data_start: "",
    redirect_thread_pointer: None,
    // TLS variant I: two words lie between the thread pointer and the executable's block.
    thread_pointer: |block, _, align| block.wrapping_sub(align.max(16)),
    has_real_mode: false,
    swaps_two_words: false,
    module_offset_bias: 0,
    dynamic: DynamicKinds {
        absolute: R_AARCH64_ABS64,
        from_place: None,
        relative: R_AARCH64_RELATIVE,
        indirect: R_AARCH64_IRELATIVE,
        copy: R_AARCH64_COPY,
        slot: R_AARCH64_GLOB_DAT,
        jump_slot: R_AARCH64_JUMP_SLOT,
        module: R_AARCH64_TLS_DTPMOD,
        module_offset: R_AARCH64_TLS_DTPREL,
        thread_offset: R_AARCH64_TLS_TPREL,
        descriptor: R_AARCH64_TLSDESC,
    },
    reserved_slots: 3,
    variant_tag: Some(DT_AARCH64_VARIANT_PCS),
    plt: PLT,
    property_rules: &[Rule { kinds: FEATURE_1_AND..=FEATURE_1_AND, merge: Merge::And }],
    features: &[BTI],
    landing_pads: Some(LandingPads { feature: BTI, plt: GUARDED_PLT }),
    advise_on_range,
    nops: &[&[0], &[0; 2], &[0; 3], &NOP.to_le_bytes()],
};

const NOP: u32 = 0xd503_201f;
/// Only the linker makes it: the distance to a callee, in eight bytes.
const THUNK_DISTANCE: u32 = u32::MAX;
const R_AARCH64_PLT32: u32 = 314;

const FEATURE_1_AND: u32 = GNU_PROPERTY_AARCH64_FEATURE_1_AND;
/// Branch target identification: an indirect branch must land on a `bti`.
const BTI: Feature =
    Feature { keyword: "force-bti", name: "BTI", kind: FEATURE_1_AND, bit: 1, report: Report::WhenForced };
/// The guarded control stack: each `ret` must match a call.
const GCS: Feature = Feature { keyword: "", name: "GCS", kind: FEATURE_1_AND, bit: 4, report: Report::Never };

/// `bti c`
const LANDING_PAD: u32 = 0xd503_245f;
/// `stp x16, x30, [sp, #-16]!`
const SAVE_SLOT_AND_LINK: u32 = 0xa9bf_7bf0;

const PLT: PltCode = PltCode {
    header_size: 32,
    entry_size: 16,
    tag: None,
    header: |at, out| {
        out.extend(SAVE_SLOT_AND_LINK.to_le_bytes());
        jump_through(at.got.wrapping_add(16), at.plt.wrapping_add(4), out);
        out.extend(NOP.to_le_bytes().repeat(3));
    },
    entry: |at, out| jump_through(at.slot, at.entry, out),
    lazy_stub: None,
    unbound_target: |at| at.plt,
};

/// Every entry has a landing pad, since it may be a function's address or the target of a thunk.
const GUARDED_PLT: PltCode = PltCode {
    entry_size: 24,
    tag: Some(DT_AARCH64_BTI_PLT),
    header: |at, out| {
        out.extend(LANDING_PAD.to_le_bytes());
        out.extend(SAVE_SLOT_AND_LINK.to_le_bytes());
        jump_through(at.got.wrapping_add(16), at.plt.wrapping_add(8), out);
        out.extend(NOP.to_le_bytes().repeat(2));
    },
    entry: |at, out| {
        out.extend(LANDING_PAD.to_le_bytes());
        jump_through(at.slot, at.entry.wrapping_add(4), out);
        out.extend(NOP.to_le_bytes());
    },
    ..PLT
};

/// `ldr x16, 1f; adr x17, 1f; add x16, x16, x17; br x16; 1: .xword target - .`
///
/// A function that is only called directly has no landing pad. So under BTI the jump is `ret x16`, which needs none.
fn thunk_code(properties: &Properties) -> Option<&'static [u32]> {
    const fn ending_in(jump: u32) -> [u32; 6] {
        [0x5800_0090, 0x1000_0071, 0x8b11_0210, jump, 0, 0]
    }
    match (properties.has(&BTI), properties.has(&GCS)) {
        (false, _) => Some(&const { ending_in(0xd61f_0200) }),
        (true, false) => Some(&const { ending_in(0xd65f_0200) }),
        (true, true) => None,
    }
}

fn advise_on_range(formula: Formula, _: i64) -> &'static str {
    match (formula.base, formula.field) {
        (Base::GotPage, _) => "the GOT is too large for -fpic; compile with -fPIC",
        (Base::Page, _) => "it lies more than 4 GiB away; reach it through the GOT, with -fPIC",
        (_, Field::Encoded(_)) => "the target is too far for this instruction",
        _ => "the field is too narrow; use one of 8 bytes",
    }
}

/// `adrp x16, slot; ldr x17, [x16, :lo12:slot]; add x16, x16, :lo12:slot; br x17`
fn jump_through(slot: u64, place: u64, out: &mut Vec<u8>) {
    let pages = page(slot).wrapping_sub(page(place)) >> 12;
    let low = slot as u32 & 0xfff;
    let code = [0x9000_0010 | address_bits(pages), 0xf940_0211 | low << 7, 0x9100_0210 | low << 10, 0xd61f_0220];
    out.extend(code.map(u32::to_le_bytes).as_flattened());
}

/// Cortex-A53 erratum 843419: an `adrp` in the last two words of a page, any load or store, and within two more
/// instructions one at an offset from that page.
fn is_hazard(code: &[u8], address: u64) -> bool {
    let word = |index: usize| code.as_chunks().0.get(index).copied().map_or(NOP, u32::from_le_bytes);
    let is_from_page = |index| word(index) & 0x3b00_0000 == 0x3900_0000 && word(index) >> 5 & 31 == word(0) & 31;
    address & 0xff8 == 0xff8
        && word(0) & 0x9f00_0000 == 0x9000_0000
        && word(1) & 0x0a00_0000 == 0x0800_0000
        && (is_from_page(2) || is_from_page(3))
}

/// The operand of `adr` or `adrp`.
fn address_bits(value: u64) -> u32 {
    (value as u32 & 3) << 29 | (value as u32 >> 2 & 0x7_ffff) << 5
}

#[inline]
fn insert(bytes: &mut [u8], mask: u32, bits: u32) -> Option<()> {
    let word = bytes.first_chunk_mut()?;
    *word = (u32::from_le_bytes(*word) & !mask | bits & mask).to_le_bytes();
    Some(())
}

/// The values that fit `bits` bits, with their sign, once `bias` is added.
struct ValueRange {
    bits: u8,
    bias: i64,
}

const ANY: ValueRange = signed(64);

const fn signed(bits: u8) -> ValueRange {
    ValueRange { bits, bias: 0 }
}

const fn unsigned(bits: u8) -> ValueRange {
    ValueRange { bits, bias: -1 << (bits - 1) }
}

/// A value in `$range` that is a multiple of `$step`.
macro_rules! encoded {
    ($range:expr, $step:expr, $store:expr) => {
        Field::Encoded(
            &const { Encoding { size: 4, bits: $range.bits, bias: $range.bias, step: $step, store: $store } },
        )
    };
}

/// A value as for `encoded!`, whose bits from `$low` up to `$high` go to `$at`.
macro_rules! bits {
    ($range:expr, $step:expr, $low:literal..$high:literal, $at:literal) => {
        encoded!($range, $step, |bytes, value| insert(
            bytes,
            !(!0 << ($high - $low)) << $at,
            ((value >> $low) as u32) << $at
        ))
    };
}

/// Sixteen bits of a value with a sign, which chooses between `movz` and `movn`.
macro_rules! signed_half {
    ($low:literal) => {
        encoded!(signed($low + 17), 1, |bytes, value| {
            let (opcode, value) = if (value as i64) < 0 { (0, !value) } else { (1 << 30, value) };
            insert(bytes, 1 << 30 | 0xffff << 5, opcode | u32::from((value >> $low) as u16) << 5)
        })
    };
}

const ADDRESS: Field = encoded!(signed(21), 1, |bytes, value| insert(bytes, address_bits(!0), address_bits(value)));
const PAGE: Field = encoded!(signed(33), 1, |bytes, value| ADDRESS.store(bytes, value >> 12));
const ANY_PAGE: Field = encoded!(ANY, 1, |bytes, value| ADDRESS.store(bytes, value >> 12));
const JUMP: Field = bits!(signed(28), 4, 2..28, 0);
const BRANCH: Field = bits!(signed(21), 4, 2..21, 5);
const TEST: Field = bits!(signed(16), 4, 2..16, 5);
/// The low twelve bits, in units of an access of each size.
const LOW: [Field; 5] = [
    bits!(ANY, 1, 0..12, 10),
    bits!(ANY, 2, 1..12, 10),
    bits!(ANY, 4, 2..12, 10),
    bits!(ANY, 8, 3..12, 10),
    bits!(ANY, 16, 4..12, 10),
];
const SMALL: [Field; 4] = [
    bits!(unsigned(12), 1, 0..12, 10),
    bits!(unsigned(12), 2, 1..12, 10),
    bits!(unsigned(12), 4, 2..12, 10),
    bits!(unsigned(12), 8, 3..12, 10),
];
const HIGH: Field = bits!(unsigned(24), 1, 12..24, 10);
const SMALL_GOT: Field = bits!(unsigned(15), 8, 3..15, 10);
/// Each group of sixteen bits: of any value, and as the highest of one without and with a sign.
const HALF: [Field; 4] =
    [bits!(ANY, 1, 0..16, 5), bits!(ANY, 1, 16..32, 5), bits!(ANY, 1, 32..48, 5), bits!(ANY, 1, 48..64, 5)];
const TOP_HALF: [Field; 3] =
    [bits!(unsigned(16), 1, 0..16, 5), bits!(unsigned(32), 1, 16..32, 5), bits!(unsigned(48), 1, 32..48, 5)];
const SIGNED_HALF: [Field; 3] = [signed_half!(0), signed_half!(16), signed_half!(32)];

#[rustfmt::skip]
fn classify(kind: u32) -> Option<Formula> {
    use Base::{GotPage, InPage, Page, Place, Zero};
    use Field::{Signed, SignedOrUnsigned, Wrapping};
    use Quantity::{Address, Callee, ThreadOffset};
    let got = Quantity::Slot(Slot::Address);
    let initial = Quantity::Slot(Slot::ThreadOffset);
    let index = Quantity::Slot(Slot::TlsIndex);
    let descriptor = Quantity::Slot(Slot::TlsDescriptor);
    let (quantity, base, field) = match kind {
        NO_RELOCATION                         => (Quantity::Nothing, Zero, Wrapping(0)),
        R_AARCH64_ABS64                       => (Address,      Zero,    Wrapping(8)),
        R_AARCH64_ABS32                       => (Address,      Zero,    SignedOrUnsigned(4)),
        R_AARCH64_ABS16                       => (Address,      Zero,    SignedOrUnsigned(2)),
        R_AARCH64_PREL64                      => (Address,      Place,   Wrapping(8)),
        R_AARCH64_PREL32                      => (Address,      Place,   Signed(4)),
        R_AARCH64_PREL16                      => (Address,      Place,   Signed(2)),
        R_AARCH64_MOVW_UABS_G0                => (Address,      Zero,    TOP_HALF[0]),
        R_AARCH64_MOVW_UABS_G1                => (Address,      Zero,    TOP_HALF[1]),
        R_AARCH64_MOVW_UABS_G2                => (Address,      Zero,    TOP_HALF[2]),
        R_AARCH64_MOVW_UABS_G0_NC             => (Address,      Zero,    HALF[0]),
        R_AARCH64_MOVW_UABS_G1_NC             => (Address,      Zero,    HALF[1]),
        R_AARCH64_MOVW_UABS_G2_NC             => (Address,      Zero,    HALF[2]),
        R_AARCH64_MOVW_UABS_G3                => (Address,      Zero,    HALF[3]),
        R_AARCH64_MOVW_SABS_G0                => (Address,      Zero,    SIGNED_HALF[0]),
        R_AARCH64_MOVW_SABS_G1                => (Address,      Zero,    SIGNED_HALF[1]),
        R_AARCH64_MOVW_SABS_G2                => (Address,      Zero,    SIGNED_HALF[2]),
        R_AARCH64_LD_PREL_LO19                => (Address,      Place,   BRANCH),
        R_AARCH64_ADR_PREL_LO21               => (Address,      Place,   ADDRESS),
        R_AARCH64_ADR_PREL_PG_HI21            => (Address,      Page,    PAGE),
        R_AARCH64_ADR_PREL_PG_HI21_NC         => (Address,      Page,    ANY_PAGE),
        R_AARCH64_ADD_ABS_LO12_NC |
        R_AARCH64_LDST8_ABS_LO12_NC           => (Address,      InPage,  LOW[0]),
        R_AARCH64_LDST16_ABS_LO12_NC          => (Address,      InPage,  LOW[1]),
        R_AARCH64_LDST32_ABS_LO12_NC          => (Address,      InPage,  LOW[2]),
        R_AARCH64_LDST64_ABS_LO12_NC          => (Address,      InPage,  LOW[3]),
        R_AARCH64_LDST128_ABS_LO12_NC         => (Address,      InPage,  LOW[4]),
        R_AARCH64_TSTBR14                     => (Callee,       Place,   TEST),
        R_AARCH64_CONDBR19                    => (Callee,       Place,   BRANCH),
        R_AARCH64_JUMP26 | R_AARCH64_CALL26   => (Callee,       Place,   JUMP),
        R_AARCH64_PLT32                       => (Callee,       Place,   Signed(4)),
        THUNK_DISTANCE                        => (Callee,       Place,   Wrapping(8)),
        R_AARCH64_GOT_LD_PREL19               => (got,          Place,   BRANCH),
        R_AARCH64_ADR_GOT_PAGE                => (got,          Page,    PAGE),
        R_AARCH64_LD64_GOT_LO12_NC            => (got,          InPage,  LOW[3]),
        R_AARCH64_LD64_GOTPAGE_LO15           => (got,          GotPage, SMALL_GOT),
        R_AARCH64_TLSGD_ADR_PAGE21            => (index,        Page,    PAGE),
        R_AARCH64_TLSGD_ADD_LO12_NC           => (index,        InPage,  LOW[0]),
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21   => (initial,      Page,    PAGE),
        R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => (initial,      InPage,  LOW[3]),
        R_AARCH64_TLSIE_LD_GOTTPREL_PREL19    => (initial,      Place,   BRANCH),
        R_AARCH64_TLSLE_MOVW_TPREL_G0         => (ThreadOffset, Zero,    SIGNED_HALF[0]),
        R_AARCH64_TLSLE_MOVW_TPREL_G1         => (ThreadOffset, Zero,    SIGNED_HALF[1]),
        R_AARCH64_TLSLE_MOVW_TPREL_G2         => (ThreadOffset, Zero,    SIGNED_HALF[2]),
        R_AARCH64_TLSLE_MOVW_TPREL_G0_NC      => (ThreadOffset, Zero,    HALF[0]),
        R_AARCH64_TLSLE_MOVW_TPREL_G1_NC      => (ThreadOffset, Zero,    HALF[1]),
        R_AARCH64_TLSLE_ADD_TPREL_HI12        => (ThreadOffset, Zero,    HIGH),
        R_AARCH64_TLSLE_ADD_TPREL_LO12 |
        R_AARCH64_TLSLE_LDST8_TPREL_LO12      => (ThreadOffset, Zero,    SMALL[0]),
        R_AARCH64_TLSLE_LDST16_TPREL_LO12     => (ThreadOffset, Zero,    SMALL[1]),
        R_AARCH64_TLSLE_LDST32_TPREL_LO12     => (ThreadOffset, Zero,    SMALL[2]),
        R_AARCH64_TLSLE_LDST64_TPREL_LO12     => (ThreadOffset, Zero,    SMALL[3]),
        R_AARCH64_TLSLE_ADD_TPREL_LO12_NC |
        R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC   => (ThreadOffset, Zero,    LOW[0]),
        R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC  => (ThreadOffset, Zero,    LOW[1]),
        R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC  => (ThreadOffset, Zero,    LOW[2]),
        R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC  => (ThreadOffset, Zero,    LOW[3]),
        R_AARCH64_TLSDESC_ADR_PAGE21          => (descriptor,   Page,    PAGE),
        R_AARCH64_TLSDESC_LD64_LO12           => (descriptor,   InPage,  LOW[3]),
        R_AARCH64_TLSDESC_ADD_LO12            => (descriptor,   InPage,  LOW[0]),
        R_AARCH64_TLSDESC_CALL                => (Quantity::DescriptorCall, Zero, Wrapping(0)),
        _ => return None,
    };
    Some(Formula { quantity, base, field })
}

/// In an executable, the four instructions that call through a descriptor become two that make `x0`.
fn relax(site: &Site, goal: Goal) -> Option<Rewrite> {
    let (instruction, kind): (u32, _) = match (site.relocation.kind, goal) {
        (_, Goal::Indirect | Goal::Direct) => return None,
        (R_AARCH64_TLSDESC_ADR_PAGE21, Goal::LocalExec) => (0xd2a0_0000, R_AARCH64_TLSLE_MOVW_TPREL_G1), // movz
        (R_AARCH64_TLSDESC_LD64_LO12, Goal::LocalExec) => (0xf280_0000, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC), // movk
        (R_AARCH64_TLSDESC_ADR_PAGE21, _) => (0x9000_0000, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21),         // adrp
        (R_AARCH64_TLSDESC_LD64_LO12, _) => (0xf940_0000, R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC),        // ldr
        (R_AARCH64_TLSDESC_ADD_LO12 | R_AARCH64_TLSDESC_CALL, _) => (NOP, NO_RELOCATION),
        _ => return None,
    };
    Some(site.rewrite(0, &instruction.to_le_bytes(), kind, site.relocation.addend))
}
