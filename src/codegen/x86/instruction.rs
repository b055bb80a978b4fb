//! x86's machine instructions between selection and emission, and how selection writes them down.
//!
//! Selection names an [`Op`] and its [`Arg`]s. Their virtual registers become the operands that the allocator sees,
//! and what stays behind in a [`Plain`] refers to those by position.

use smallvec::SmallVec;

use super::Selector;
use super::condition::Flags;
use super::registers::ABCD;
use crate::codegen::address::{Base, Memory};
use crate::codegen::mir::{FrameOffset, Label, RegSet, Role, VReg, Width};
use crate::ir::{SymbolId, Type};
use crate::isa::Modifier;
use crate::isa::x86::{self, Decorations, Op, Prefixes, Rounding, Size};
use crate::target::x86::Extensions;

/// As the size of a register, it means a vector register, whatever part of it is used.
pub const VECTOR: Size = Size::Xmmword;

/// The same, for all 32 bytes of one.
pub const WIDE_VECTOR: Size = Size::Ymmword;

/// The same, for all 64.
pub const WIDEST_VECTOR: Size = Size::Zmmword;

/// The size of a type in memory.
#[inline]
pub fn size_of(ty: Type) -> Size {
    Size::from_bytes(ty.size()).unwrap_or(Size::Byte)
}

/// The size of the register that holds a type.
#[inline]
pub fn register_size(ty: Type) -> Size {
    if ty.is_integer() || ty.is_vector() { size_of(ty) } else { VECTOR }
}

/// The width of what an instruction of this size writes to a register.
#[inline]
pub fn width_of(size: Size) -> Width {
    Width::holding(size as u32)
}

/// An operand as selection states it. Only the first of an instruction's may be written, and only one is memory.
#[derive(Clone, Copy, Debug)]
pub enum Arg {
    Use(VReg, Size),
    /// A new virtual register.
    Def(Size),
    /// A new virtual register that starts with the value of this one.
    Modify(VReg, Size),
    /// The same register as the first operand.
    Again,
    /// A register that the allocator does not manage, or that was demanded of it apart.
    Fixed(x86::Reg),
    Mem(Memory, Size),
    Imm(i64),
    /// The address of a symbol as an immediate.
    Address(Memory),
}

/// An operand as it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    None,
    /// The register of the operand at this position.
    Register(u8, Size),
    Fixed(x86::Reg),
    Memory(Size),
    Immediate,
    Address,
}

/// One instruction that needs nothing but its registers and the layout of the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    pub op: Op,
    pub prefixes: Prefixes,
    pub fields: [Field; 4],
    pub memory: Memory<u8>,
    pub immediate: i64,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Ordinary,
    /// The epilogue comes first.
    TailCall,
    /// An indirect jump that the processor need not track, since its table is read-only.
    TableJump,
    /// A call that needs no `vzeroupper`.
    CleanCall,
    /// Its flags are read, so it must not become a `lea` or an `inc`.
    Flags,
}

impl Plain {
    /// The index, operand and size of a register that is only read, and for which memory would do.
    pub fn foldable_field(&self) -> Option<(usize, u8, Size)> {
        use Op::*;
        let index = match (self.op, self.fields) {
            (Test, [Field::Register(a, _), Field::Register(b, _), ..]) if a == b => 0,
            (Cmp | Test, [_, Field::Immediate, ..]) | (Call | Push | Mul | Div | Idiv, _) => 0,
            (
                Add | Sub | And | Or | Xor | Cmp | Imul | Mov | Movzx | Movsx | Movsxd,
                [Field::Register(a, _), Field::Register(b, _), ..],
            ) if a != b => 1,
            _ => return None,
        };
        let Field::Register(position, size) = self.fields[index] else { return None };
        Some((index, position, size))
    }

    /// The operation that gives the same result of this width from the two registers the other way round.
    #[inline]
    pub fn commuted_op(&self, width: Width) -> Option<Op> {
        use Op::*;
        let [Field::Register(0, size), Field::Register(1, other_size), Field::None, _] = self.fields else {
            return None;
        };
        match self.op {
            // Narrow operations, and scalar ones on vectors, keep the rest of their first operand.
            _ if size != other_size || size < Size::Dword => None,
            Addss | Addsd | Mulss | Mulsd => (width <= Width::Bytes8).then_some(self.op),
            Add | And | Or | Xor | Imul | Pand | Por | Pxor | Paddb | Paddw | Paddd | Paddq | Pmullw => Some(self.op),
            Addps | Addpd | Mulps | Mulpd => Some(self.op),
            op => op.negated_cmov(),
        }
    }

    /// Makes that field a place in the frame.
    pub fn fold(&mut self, offset: FrameOffset) {
        let (index, _, size) = self.foldable_field().expect("the allocator has asked");
        if let (Op::Test, Field::Register(..)) = (self.op, self.fields[1]) {
            self.op = Op::Cmp;
            self.fields[1] = Field::Immediate;
            self.immediate = 0;
        }
        self.fields[index] = Field::Memory(size);
        self.memory = Memory::in_frame(offset);
    }
}

/// An instruction of AVX-512. It is like a [`Plain`], but has a mask and a rounding mode in place of a long immediate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decorated {
    pub op: Op,
    pub fields: [Field; 4],
    pub memory: Memory<u8>,
    pub immediate: u8,
    mask: u8,
    zeroes: bool,
    rounding: Option<Rounding>,
}

impl Decorated {
    pub fn new(Plain { op, fields, memory, immediate, .. }: Plain, decorations: Decorations) -> Self {
        let Decorations { mask, zeroes, rounding, .. } = decorations;
        Self { op, fields, memory, immediate: immediate as u8, mask, zeroes, rounding }
    }

    pub fn decorations(&self) -> Decorations {
        Decorations { mask: self.mask, zeroes: self.zeroes, rounding: self.rounding, ..Decorations::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Plain(Plain),
    Decorated(Decorated),
    Jump(Label),
    JumpIf(Flags, Label),
    CallHelper(&'static str, Modifier),
    /// Its uses are the results.
    Return,
    /// Uses the size, and defines the address.
    Alloca {
        align: u32,
    },
    /// Defines the address of the global offset table, on i386.
    FindGot,
    /// The sequence that asks the dynamic linker for a thread-local variable. Linkers know it byte by byte.
    FindThreadLocal(SymbolId),
    /// An index into the function's `asm` statements.
    Asm(u32),
}

const _: () = assert!(std::mem::size_of::<Instruction>() <= 48);

impl Selector<'_> {
    #[inline]
    pub(super) fn is_64_bit(&self) -> bool {
        self.registers.word_size == 8
    }

    #[inline]
    pub(super) fn word(&self) -> Size {
        if self.is_64_bit() { Size::Qword } else { Size::Dword }
    }

    #[inline]
    pub(super) fn has(&self, extension: Extensions) -> bool {
        self.options.x86.contains(extension)
    }

    /// The registers that have a part of this size.
    #[inline]
    pub(super) fn class(&self, size: Size) -> RegSet {
        match size {
            VECTOR | WIDE_VECTOR | WIDEST_VECTOR => self.registers.vector,
            Size::Byte if !self.is_64_bit() => ABCD,
            _ => self.registers.general,
        }
    }

    /// Adds an instruction that writes no virtual register.
    #[inline(always)]
    pub(super) fn emit<const N: usize>(&mut self, op: Op, args: [Arg; N]) {
        let plain = self.describe(op, args);
        self.push(Instruction::Plain(plain));
    }

    /// The same, where the number of operands is not fixed.
    pub(super) fn emit_slice(&mut self, op: Op, args: &[Arg]) {
        let plain = self.describe_slice(op, args);
        self.push(Instruction::Plain(plain));
    }

    /// Adds an instruction whose first operand is a `Def` or `Modify`, and gives what it writes.
    #[inline(always)]
    pub(super) fn compute<const N: usize>(&mut self, op: Op, args: [Arg; N]) -> VReg {
        self.emit(op, args);
        self.code.newest()
    }

    /// States the operands in `args`. The caller may state fixed uses before and fixed definitions after.
    ///
    /// Where there is AVX, an SSE instruction becomes its VEX form.
    #[inline(always)]
    pub(super) fn describe<const N: usize>(&mut self, op: Op, args: [Arg; N]) -> Plain {
        self.describe_slice(op, &args)
    }

    #[inline(always)]
    pub(super) fn describe_slice(&mut self, op: Op, args: &[Arg]) -> Plain {
        // Without operands, `movsd` is the string instruction.
        match op.vex_form() {
            Some(op) if !args.is_empty() && self.machine.uses_vex => self.describe_vex(op, args),
            _ => self.describe_exactly(op, args),
        }
    }

    /// Where an SSE instruction overwrites its first source, its VEX form has a destination of its own.
    fn describe_vex(&mut self, op: Op, args: &[Arg]) -> Plain {
        let mut separate = SmallVec::<[Arg; 4]>::new();
        match *args {
            [Arg::Def(size), Arg::Again] => separate.extend([Arg::Def(size), Arg::Again, Arg::Again]),
            [Arg::Modify(old, size), ref rest @ ..] => {
                separate.extend([Arg::Def(size), Arg::Use(old, size)]);
                separate.extend_from_slice(rest);
            }
            _ => separate.extend_from_slice(args),
        }
        self.describe_exactly(op, &separate)
    }

    #[inline(always)]
    fn describe_exactly(&mut self, op: Op, args: &[Arg]) -> Plain {
        let mut plain = Plain {
            op,
            prefixes: Prefixes::empty(),
            fields: [Field::None; 4],
            memory: Memory::new(Base::Absolute, 0),
            immediate: 0,
            purpose: Purpose::Ordinary,
        };
        let first = self.code.next_operand();
        for (field, &arg) in plain.fields.iter_mut().zip(args) {
            *field = match arg {
                Arg::Use(vreg, size) | Arg::Modify(vreg, size) => {
                    Field::Register(self.read(vreg, self.class(size)), size)
                }
                Arg::Def(_) | Arg::Again => Field::None,
                Arg::Fixed(reg) => Field::Fixed(reg),
                Arg::Mem(memory, size) => {
                    plain.memory = self.read_address(memory, self.registers.general);
                    Field::Memory(size)
                }
                Arg::Imm(number) => {
                    plain.immediate = number;
                    Field::Immediate
                }
                Arg::Address(memory) => {
                    plain.memory = self.read_address(memory, RegSet::EMPTY);
                    Field::Address
                }
            };
        }
        match args.first() {
            Some(&Arg::Def(size)) => {
                plain.fields[0] = Field::Register(self.code.next_operand(), size);
                self.code.write(Role::Def, self.class(size), width_of(size));
            }
            Some(&Arg::Modify(old, size)) => {
                // An instruction on one or two bytes keeps the rest of its register.
                let width = if size < Size::Dword { self.code.width(old) } else { width_of(size) };
                self.code.write(Role::TiedDef(first), self.class(size), width);
            }
            _ => {}
        }
        for (index, arg) in args.iter().enumerate() {
            if let Arg::Again = arg {
                plain.fields[index] = plain.fields[0];
            }
        }
        plain
    }
}
