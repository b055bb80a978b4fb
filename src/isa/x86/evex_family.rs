//! The shapes that AVX-512's rows share. Most instructions have three rows, for vectors of 16, 32 and 64 bytes.

use std::ops::Add;

use super::form::slots::{self, IMM8, K, R, X, X_M32, X_M64, X_M128, XV, slot};
use super::form::{Form, Place, Slot, Traits, Width, form, shape};
use super::{Op, Size};

const LENGTHS: [(u32, Traits); 3] = [(16, Traits::empty()), (32, Traits::VEX_256), (64, Traits::EVEX_512)];

/// An operand, whose size may follow the row's length. A number is what that length is divided by.
#[derive(Clone, Copy)]
pub enum Arg {
    Register(Place, u32),
    RegisterOrMemory(u32),
    Memory,
    /// Memory with a vector of indices.
    Indexed(u32),
    Fixed(Slot),
}

use Arg::*;

pub const REG: Arg = Register(Place::Reg, 1);
pub const VVVV: Arg = Register(Place::Vvvv, 1);
pub const RM: Arg = RegisterOrMemory(1);

impl Arg {
    fn slot(self, length: u32) -> Slot {
        let pick = |divisor: u32, shapes: [u32; 3]| shapes[(length / divisor / 32) as usize];
        let register = |place, divisor| slot(pick(divisor, [shape::XMM, shape::YMM, shape::ZMM]), place, Width::Any);
        let size = |divisor| Size::from_bytes(length / divisor).expect("it is a power of two");
        match self {
            Register(place, divisor) => register(place, divisor),
            RegisterOrMemory(divisor) => register(Place::Rm, divisor).or_memory(size(divisor)),
            Memory => slots::memory(size(1)),
            Indexed(divisor) => {
                slot(pick(divisor, [shape::XMM_INDEXED, shape::YMM_INDEXED, shape::ZMM_INDEXED]), Place::Rm, Width::Any)
            }
            Fixed(slot) => slot,
        }
    }
}

pub struct Rows(pub Vec<Form>);

impl Add for Rows {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self([self.0, more.0].concat())
    }
}

impl Rows {
    fn map(self, change: impl Fn(Form) -> Form) -> Self {
        Self(self.0.into_iter().map(change).collect())
    }

    pub fn with(self, traits: Traits) -> Self {
        self.map(|form| form.with(traits))
    }

    pub fn w(self) -> Self {
        self.with(Traits::W)
    }

    /// The W bit tells words from bytes, and quadwords from doublewords.
    fn of(self, element: Size, traits: Traits) -> Self {
        let rows = self.map(|form| Form { element, ..form }.with(traits));
        if matches!(element, Size::Word | Size::Qword) { rows.w() } else { rows }
    }

    /// Its elements are doublewords, and one can be broadcast.
    pub fn d(self) -> Self {
        self.of(Size::Dword, Traits::BROADCASTS)
    }

    /// The same for quadwords.
    pub fn q(self) -> Self {
        self.of(Size::Qword, Traits::BROADCASTS)
    }

    pub fn imm8(self) -> Self {
        self.map(|form| form.and(IMM8))
    }

    pub fn unmasked(self) -> Self {
        self.with(Traits::TAKES_NO_MASK)
    }

    /// Leaves out the rows for shorter vectors.
    pub fn from(mut self, length: u32) -> Self {
        self.0.retain(|form| 16 << form.length_bits() >= length);
        self
    }

    /// A rounding mode takes the place of the length, so only the longest row can have one.
    pub fn at_longest(self, traits: Traits) -> Self {
        let longest = self.0.iter().map(Form::length_bits).max();
        self.map(|form| if Some(form.length_bits()) == longest { form.with(traits) } else { form })
    }

    pub fn rounds(self) -> Self {
        self.at_longest(Traits::ROUNDS)
    }

    pub fn sae(self) -> Self {
        self.at_longest(Traits::SUPPRESSES)
    }
}

/// One row, for scalars or for 16 bytes.
pub fn fixed(code: u64, operands: &[Slot]) -> Rows {
    Rows(vec![form(code, operands).with(Traits::EVEX)])
}

pub fn all(code: u64, operands: &[Arg]) -> Rows {
    let row = |&(length, traits): &(u32, Traits)| {
        let slots: Vec<_> = operands.iter().map(|operand| operand.slot(length)).collect();
        form(code, &slots).with(Traits::EVEX | traits)
    };
    Rows(LENGTHS.iter().map(row).collect())
}

/// The instruction's VEX rows, with the other prefix.
pub fn as_vex(op: Op) -> Rows {
    as_vex_from(op, 0)
}

pub fn as_vex_from(op: Op, first: usize) -> Rows {
    Rows(op.forms()[first..].to_vec()).map(|form| Form { traits: form.traits - Traits::VEX, ..form }.with(Traits::EVEX))
}

/// Those, and for each on `ymm` registers one more on `zmm`.
pub fn wider(op: Op) -> Rows {
    let widened = |mut slot: Slot| {
        if slot.accepts & shape::YMM != 0 {
            slot.accepts = slot.accepts & !shape::YMM | shape::ZMM;
            slot.width = if slot.width == Width::Any { Width::Any } else { Width::Fixed(Size::Zmmword) };
        }
        slot
    };
    let longest = as_vex(op).from(32).map(|form| Form {
        slots: form.slots.map(widened),
        traits: (form.traits - Traits::VEX_256) | Traits::EVEX_512,
        ..form
    });
    as_vex(op) + longest
}

pub fn unary(code: u64) -> Rows {
    all(code, &[REG, RM])
}

pub fn binary(code: u64) -> Rows {
    all(code, &[REG, VVVV, RM])
}

pub fn compare(code: u64) -> Rows {
    all(code, &[Fixed(K), VVVV, RM])
}

pub fn to_mask(code: u64) -> Rows {
    all(code, &[Fixed(K), Register(Place::Rm, 1)]).unmasked()
}

pub fn moves(load: u64, store: u64) -> Rows {
    unary(load) + all(store, &[RM, REG])
}

pub fn single(code: u64) -> Rows {
    fixed(code, &[X, XV, X_M32])
}

pub fn double(code: u64) -> Rows {
    fixed(code, &[X, XV, X_M64]).w()
}

pub fn from_integer(code: u64) -> Rows {
    fixed(code, &[X, XV, slots::RM]).map(Form::by_w).unmasked().rounds()
}

pub fn to_integer(code: u64, source: Slot) -> Rows {
    fixed(code, &[R, source]).map(Form::by_w).unmasked()
}

/// Its elements grow by `factor`.
pub fn widening(code: u64, factor: u32) -> Rows {
    all(code, &[REG, RegisterOrMemory(factor)])
}

/// Its elements shrink by half, into a register.
pub fn narrowing(code: u64) -> Rows {
    all(code, &[Register(Place::Reg, 2), RM])
}

/// They shrink by `factor`, into a register or memory.
pub fn truncating(code: u64, factor: u32) -> Rows {
    all(code, &[RegisterOrMemory(factor), REG])
}

pub fn spread(code: u64, source: Slot) -> Rows {
    all(code, &[REG, Fixed(source)])
}

pub fn extract(code: u64, part: Slot) -> Rows {
    all(code, &[Fixed(part), REG]).imm8().from(32)
}

pub fn insert(code: u64, part: Slot) -> Rows {
    all(code, &[REG, VVVV, Fixed(part)]).imm8().from(32)
}

pub fn by_count(code: u64) -> Rows {
    all(code, &[REG, VVVV, Fixed(X_M128)])
}

pub fn by_immediate(code: u64, digit: u8) -> Rows {
    all(code, &[VVVV, RM]).imm8().map(|form| form.digit(digit))
}

pub fn compress(code: u64, element: Size) -> Rows {
    all(code, &[RM, REG]).of(element, Traits::STEPS_BY_ELEMENT)
}

pub fn expand(code: u64, element: Size) -> Rows {
    unary(code).of(element, Traits::STEPS_BY_ELEMENT)
}

/// The register of the elements and the address with their indices. The one with the smaller parts is shorter.
fn indexed_pair(index: Size, element: Size) -> [Arg; 2] {
    let divisor = |own: Size| index.max(element) as u32 / own as u32;
    [Register(Place::Reg, divisor(element)), Indexed(divisor(index))]
}

pub fn gather(code: u64, index: Size, element: Size) -> Rows {
    all(code, &indexed_pair(index, element)).of(element, Traits::STEPS_BY_ELEMENT | Traits::NEEDS_MASK)
}

pub fn scatter(code: u64, index: Size, element: Size) -> Rows {
    let [register, memory] = indexed_pair(index, element);
    all(code, &[memory, register]).of(element, Traits::STEPS_BY_ELEMENT | Traits::NEEDS_MASK)
}
