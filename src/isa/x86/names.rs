//! Finds instructions, registers and prefixes by the names that every syntax shares, in any letter case.
//!
//! The maps are built on first use, so a C file with no `asm` never pays for them.

use std::sync::LazyLock;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::form::{Place, Slot, Width};
use super::{Class, Condition, Op, Operand, Prefixes, Reg, Size};

pub type Operands = SmallVec<[Operand; 4]>;

/// An instruction, and what its spelling says besides.
#[derive(Clone, Copy)]
pub struct Mnemonic {
    pub op: Op,
    pub size: Option<Size>,
    /// The last operand, as in `cmpltps`.
    immediate: Option<u8>,
}

const SYNONYMS: &[(&str, Op)] = &[
    ("sal", Op::Shl),
    ("wait", Op::Fwait),
    ("xlat", Op::Xlatb),
    ("icebp", Op::Int1),
    ("int01", Op::Int1),
    ("int03", Op::Int3),
    ("ud2a", Op::Ud2),
    ("ud2b", Op::Ud1),
    ("retn", Op::Ret),
    ("loopz", Op::Loope),
    ("loopnz", Op::Loopne),
    ("fcompi", Op::Fcomip),
    ("fucompi", Op::Fucomip),
    ("fxsaveq", Op::Fxsave64),
    ("fxrstorq", Op::Fxrstor64),
    ("xsaveq", Op::Xsave64),
    ("xrstorq", Op::Xrstor64),
    ("xsaveoptq", Op::Xsaveopt64),
    ("xstorerng", Op::Xstore),
    ("pmulhrwa", Op::Pmulhrw),
];

/// Names that may end in `w`, `d` or `q` for the operand size.
const SIZED: &[(&str, Op)] = &[
    ("pushf", Op::Pushf),
    ("popf", Op::Popf),
    ("pusha", Op::Pusha),
    ("popa", Op::Popa),
    ("iret", Op::Iret),
    ("ret", Op::Ret),
    ("retn", Op::Ret),
    ("retf", Op::Retf),
];

/// The predicates of `vcmpps` and its kin, by number. SSE has the first eight.
const PREDICATES: [&str; 32] = [
    "eq eq_oq",
    "lt lt_os",
    "le le_os",
    "unord unord_q",
    "neq neq_uq",
    "nlt nlt_us",
    "nle nle_us",
    "ord ord_q",
    "eq_uq",
    "nge nge_us",
    "ngt ngt_us",
    "false false_oq",
    "neq_oq",
    "ge ge_os",
    "gt gt_os",
    "true true_uq",
    "eq_os",
    "lt_oq",
    "le_oq",
    "unord_s",
    "neq_us",
    "nlt_uq",
    "nle_uq",
    "ord_s",
    "eq_us",
    "nge_uq",
    "ngt_uq",
    "false_os",
    "neq_os",
    "ge_oq",
    "gt_oq",
    "true_us",
];

const COMPARISONS: [(&str, Op, Op); 4] = [
    ("ps", Op::Cmpps, Op::Vcmpps),
    ("pd", Op::Cmppd, Op::Vcmppd),
    ("ss", Op::Cmpss, Op::Vcmpss),
    ("sd", Op::Cmpsd, Op::Vcmpsd),
];

/// Which halves `pclmulqdq` multiplies.
const HALVES: [(&str, u8); 4] = [("lqlq", 0), ("hqlq", 1), ("lqhq", 0x10), ("hqhq", 0x11)];

/// The predicates of `vpcmpd` and its kin, by number. For signed equality there are instructions of their own.
const INTEGER_PREDICATES: [(&str, u8); 6] = [("eq", 0), ("lt", 1), ("le", 2), ("neq", 4), ("nlt", 5), ("nle", 6)];

/// Those of XOP's `vpcomd` and its kin, by number.
const XOP_PREDICATES: [&str; 8] = ["lt", "le", "gt", "ge", "eq", "neq", "false", "true"];

/// A name of up to 18 ASCII characters as one number, in lower case.
#[inline]
fn key(name: &[u8]) -> Option<u128> {
    let fits = name.len() <= 18 && name.is_ascii();
    fits.then(|| name.iter().fold(0, |key, byte| key << 7 | u128::from(byte.to_ascii_lowercase())))
}

static MNEMONICS: LazyLock<HashMap<Option<u128>, Mnemonic>> = LazyLock::new(|| {
    let mut map = HashMap::with_capacity(3000);
    let mut add = |parts: &[&str], mnemonic| map.insert(key(parts.concat().as_bytes()), mnemonic);
    let with_immediate = |op, immediate| Mnemonic { immediate: Some(immediate), ..Mnemonic::from(op) };
    for op in [Op::Vpcmpb, Op::Vpcmpw, Op::Vpcmpd, Op::Vpcmpq, Op::Vpcmpub, Op::Vpcmpuw, Op::Vpcmpud, Op::Vpcmpuq] {
        for (name, number) in INTEGER_PREDICATES {
            add(&["vpcmp", name, &op.name()["vpcmp".len()..]], with_immediate(op, number));
        }
    }
    for op in [Op::Vpcomb, Op::Vpcomw, Op::Vpcomd, Op::Vpcomq, Op::Vpcomub, Op::Vpcomuw, Op::Vpcomud, Op::Vpcomuq] {
        for (number, name) in (0..).zip(XOP_PREDICATES) {
            add(&["vpcom", name, &op.name()["vpcom".len()..]], with_immediate(op, number));
        }
    }
    for (name, op) in Op::all().map(|op| (op.name(), op)).chain(SYNONYMS.iter().copied()) {
        add(&[name], op.into());
    }
    for (condition, names) in Condition::ALL {
        for name in &names[1..] {
            add(&["j", name], Op::jump(condition).into());
            add(&["set", name], Op::set(condition).into());
            add(&["cmov", name], Op::cmov(condition).into());
        }
    }
    for &(name, op) in SIZED {
        for (letter, size) in [("w", Size::Word), ("d", Size::Dword), ("q", Size::Qword)] {
            add(&[name, letter], Mnemonic { size: Some(size), ..op.into() });
        }
    }
    for (number, names) in (0..).zip(PREDICATES) {
        for (position, name) in names.split(' ').enumerate() {
            for (kind, sse, avx) in COMPARISONS {
                add(&["vcmp", name, kind], with_immediate(avx, number));
                if number < 8 && position == 0 {
                    add(&["cmp", name, kind], with_immediate(sse, number));
                }
            }
        }
    }
    for (name, number) in HALVES {
        add(&["pclmul", name, "dq"], with_immediate(Op::Pclmulqdq, number));
        add(&["vpclmul", name, "dq"], with_immediate(Op::Vpclmulqdq, number));
    }
    map
});

static REGISTERS: LazyLock<HashMap<Option<u128>, Reg>> = LazyLock::new(|| {
    let names = Reg::all().map(|reg| (reg.to_string(), reg));
    names.map(|(name, reg)| (key(name.as_bytes()), reg)).collect()
});

impl From<Op> for Mnemonic {
    fn from(op: Op) -> Self {
        Self { op, size: None, immediate: None }
    }
}

impl Mnemonic {
    pub fn find(name: &[u8]) -> Option<Self> {
        MNEMONICS.get(&key(name)).copied()
    }

    /// Adds the operands that the text may leave out.
    pub fn complete(self, operands: &mut Operands) {
        operands.extend(self.immediate.map(|immediate| i64::from(immediate).into()));
        if let (Op::Imul, &[product @ Operand::Reg(_), Operand::Imm(_)]) = (self.op, &operands[..]) {
            operands.insert(0, product);
        }
    }
}

impl Op {
    /// Whether a form has its first source in VEX's register field, or its destination if that has an immediate.
    pub fn has_vex_source(self) -> bool {
        self.all_forms().any(|form| form.slots[..2].iter().any(|slot| slot.place == Place::Vvvv))
    }

    /// Whether a form has an immediate of the operand size.
    pub fn has_full_immediate(self) -> bool {
        let is_full = |slot: &Slot| (slot.place, slot.width) == (Place::Immediate, Width::Operand);
        self.forms().iter().any(|form| form.slots.iter().any(is_full))
    }
}

impl Reg {
    pub fn find(name: &[u8]) -> Option<Self> {
        REGISTERS.get(&key(name)).copied()
    }

    /// Whether it exists only in 64-bit mode.
    pub fn needs_64(self) -> bool {
        matches!(self.class, Class::Qword | Class::Pointer)
            || self.number >= if self.class == Class::Byte { 4 } else { 8 }
    }
}

impl Prefixes {
    pub fn find(name: &[u8]) -> Option<Self> {
        const NAMES: &[(&str, Prefixes)] = &[
            ("lock", Prefixes::LOCK),
            ("rep", Prefixes::REP),
            ("repe", Prefixes::REP),
            ("repz", Prefixes::REP),
            ("xrelease", Prefixes::REP),
            ("repne", Prefixes::REPNE),
            ("repnz", Prefixes::REPNE),
            ("xacquire", Prefixes::REPNE),
        ];
        NAMES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes())).map(|&(_, meaning)| meaning)
    }
}
