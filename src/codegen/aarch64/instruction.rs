//! AArch64's machine instructions between selection and emission, and how selection writes them down.

use super::Selector;
use crate::codegen::address::{Base, Memory};
use crate::codegen::load_store;
use crate::codegen::mir::{Label, Role, VReg};
use crate::ir::{AtomicOp, Ordering, SymbolId, Type};
use crate::isa::aarch64::register::ZR;
use crate::isa::aarch64::{Condition, Form, Shape};

/// What is fixed is a number, or the number of a register.
pub type Source = load_store::Source<i64>;
pub type Field = load_store::Field<i64>;

pub const ZERO: Source = Source::Fixed(ZR);

impl From<i64> for Source {
    fn from(number: i64) -> Self {
        Self::Fixed(number)
    }
}

impl From<Condition> for Source {
    fn from(condition: Condition) -> Self {
        Self::Fixed(condition.0.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Store,
    Load,
    SignedLoad,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer {
    pub direction: Direction,
    pub shape: Shape,
    pub register: Field,
    pub memory: Memory<u8>,
    /// It must not become half of a pair.
    pub is_volatile: bool,
}

/// What a conditional jump looks at. Its one use is any register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Flags,
    Register(Shape),
    Bit(u8),
}

/// Besides those of [`load_store::Op`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Plain {
        form: &'static Form,
        shape: Shape,
        fields: [Field; 4],
    },
    Transfer(Transfer),
    /// Defines a register that holds this place in the frame, or the address of a symbol.
    Address(Memory<u8>),
    Constant(i64),
    /// Defines `x0` as the variable's distance from the thread pointer.
    Descriptor(SymbolId),
    /// Uses a saved return address, and defines it without its signature.
    StripSignature,
    /// For a register or a bit, the condition is `EQ` or `NE`, and compares it with zero.
    Branch {
        cue: Cue,
        condition: Condition,
        target: Label,
    },
    /// Uses an address and an operand, and defines the old value and a scratch register.
    AtomicUpdate {
        op: AtomicOp,
        shape: Shape,
        ordering: Ordering,
    },
    /// Uses an address, the expected value and the new one, and defines the old value.
    CompareExchange {
        shape: Shape,
        ordering: Ordering,
    },
}

impl Instruction {
    pub fn needs_frame(&self) -> bool {
        match self {
            Self::Transfer(Transfer { memory, .. }) | Self::Address(memory) => {
                matches!(memory.base, Base::Locals | Base::Outgoing)
            }
            Self::Descriptor(_) | Self::StripSignature => true,
            _ => false,
        }
    }
}

/// For arithmetic on a value, and for an access to memory.
#[inline]
pub fn shape_of(ty: Type) -> Shape {
    let general = match ty {
        Type::I64 => 64,
        _ if ty.is_integer() => 32,
        _ => 0,
    };
    Shape::mixed(general, ty.size().ilog2() as u8)
}

impl Selector<'_> {
    /// Adds an instruction whose first operand is a new register, of the class for `ty`.
    #[inline]
    pub(super) fn convert(&mut self, form: &'static Form, shape: Shape, ty: Type, sources: &[Source]) -> VReg {
        let mut fields = [Field::Fixed(0); 4];
        fields[1..].iter_mut().zip(sources).for_each(|(field, &source)| *field = self.field(source));
        let (result, field) = self.define(Role::Def, ty);
        fields[0] = field;
        self.push(Instruction::Plain { form, shape, fields });
        result
    }

    /// The same, where the shape is that of `ty`.
    #[inline]
    pub(super) fn compute(&mut self, form: &'static Form, ty: Type, sources: &[Source]) -> VReg {
        self.convert(form, shape_of(ty), ty, sources)
    }

    /// Adds an instruction that writes no virtual register.
    #[inline]
    pub(super) fn emit(&mut self, form: &'static Form, shape: Shape, sources: &[Source]) {
        let mut fields = [Field::Fixed(0); 4];
        fields.iter_mut().zip(sources).for_each(|(field, &source)| *field = self.field(source));
        self.push(Instruction::Plain { form, shape, fields });
    }
}
