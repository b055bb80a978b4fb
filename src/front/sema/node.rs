//! Makes the nodes of the tree from operands that have been checked, folding constants on the way.
//!
//! Folding here is what makes a constant expression: it is one exactly if it comes out as a `Constant` node.

use super::gnu::{nested, protection, variable_record};
use super::{Sema, evaluate};
use crate::diag::Loc;
use crate::front::token::{Kind, Operator};
use crate::front::tree::{Expr, ExprId, ExprKind, Intrinsic, PackedBits, Stmt, StmtId};
use crate::front::types::{BitField, Class, Length, Member, Qualifiers, Type};
use crate::id::Id;
use crate::ir::constant::{self, Bits};
use crate::ir::{self, AggregateId, Passing, SlotId, UnaryOp};

impl Sema<'_> {
    #[inline]
    pub fn add(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        ExprId::push(&mut self.body.exprs, Expr { kind, ty, loc })
    }

    #[inline]
    pub fn add_statement(&mut self, statement: Stmt) -> StmtId {
        if self.options.debug != crate::ir::debug::Level::None {
            self.body.ends.push(self.position);
        }
        StmtId::push(&mut self.body.stmts, statement)
    }

    /// Several statements as one, with no variables or guards of its own.
    pub fn group(&mut self, statements: Vec<StmtId>) -> Stmt {
        Stmt::Block {
            statements: self.body.add_list(statements),
            slots: self.body.add_list([]),
            inner: None,
            outer: None,
        }
    }

    /// Appends a statement to the block that is being read.
    #[inline]
    pub fn push_statement(&mut self, statement: Stmt) -> StmtId {
        let id = self.add_statement(statement);
        self.statements.push(id);
        id
    }

    #[inline]
    pub fn kind(&self, expr: ExprId) -> ExprKind {
        self.body.exprs[expr].kind
    }

    #[inline]
    pub fn ty(&self, expr: ExprId) -> Type {
        self.body.exprs[expr].ty
    }

    #[inline]
    pub fn class(&self, expr: ExprId) -> Class {
        self.ty(expr).class()
    }

    #[inline]
    pub fn loc(&self, expr: ExprId) -> Loc {
        self.body.exprs[expr].loc
    }

    pub fn size_t(&self) -> Type {
        Type::basic(self.model.size_t())
    }

    pub fn ptrdiff_t(&self) -> Type {
        Type::basic(self.model.ptrdiff())
    }

    pub fn void_pointer(&mut self) -> Type {
        self.types.pointer_to(Type::VOID)
    }

    #[inline]
    pub fn constant(&mut self, bits: Bits, ty: Type, loc: Loc) -> ExprId {
        self.add(ExprKind::Constant(PackedBits(bits)), ty.unqualified(), loc)
    }

    pub fn int(&mut self, value: impl Into<Bits>, loc: Loc) -> ExprId {
        self.constant(value.into(), Type::INT, loc)
    }

    pub fn size_constant(&mut self, size: u64, loc: Loc) -> ExprId {
        self.constant(size.into(), self.size_t(), loc)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, loc: Loc) -> ExprId {
        self.add(ExprKind::Intrinsic(intrinsic), ty.unqualified(), loc)
    }

    /// The size of a complete type, which for a variable-length array was computed where the type was declared.
    pub fn size_of(&mut self, ty: Type, loc: Loc) -> ExprId {
        match self.types.length(ty) {
            Length::Variable(slot) => {
                let size = self.local(slot, self.size_t(), loc);
                self.not_lvalue(size)
            }
            _ => self.size_constant(self.types.size(ty), loc),
        }
    }

    /// Room for a variable or temporary, until the end of the innermost block.
    pub fn new_slot(&mut self, ty: Type) -> SlotId {
        let id = SlotId::new(self.body.slots.len());
        let slot = self.slot_for(ty);
        self.body.slots.push(slot);
        self.scope_slots.push(id);
        id
    }

    pub fn slot_for(&self, ty: Type) -> ir::Slot {
        let scalar = ty.class().is_scalar().then(|| self.model.machine_type(ty.class()));
        let scalar = scalar.filter(|_| !ty.qualifiers().intersects(Qualifiers::VOLATILE | Qualifiers::ATOMIC));
        let size = self.types.size(ty);
        let align = self.frame_align(ty);
        ir::Slot {
            size,
            align,
            scalar,
            weight: 0,
            live: 0..u32::MAX,
            holds: protection::holds(self, ty),
            is_visible: false,
            is_in_transit: false,
            is_restrict: false,
            is_barrier: false,
        }
    }

    /// Marks a slot that a debugger reads: that of a variable, or of an array's size.
    #[inline]
    pub fn keep_visible(&mut self, slot: SlotId) {
        self.body.slots[slot].is_visible =
            !self.options.is_optimizing || self.options.debug == crate::ir::debug::Level::Full;
    }

    /// The alignment of an automatic object. As in gcc, code that may not use SSE spends no stack on a larger one.
    #[inline]
    pub fn frame_align(&self, ty: Type) -> u32 {
        if ty.is(Class::Array) && self.model.has_vector_registers && self.model.word == ir::Type::I64 {
            self.types.variable_align(ty)
        } else {
            self.types.align(ty)
        }
    }

    #[inline]
    pub fn local(&mut self, slot: SlotId, ty: Type, loc: Loc) -> ExprId {
        self.add(ExprKind::Local(slot), ty, loc)
    }

    pub fn temporary(&mut self, ty: Type, loc: Loc) -> ExprId {
        variable_record::check_fixed_size(self, ty);
        let slot = self.new_slot(ty.unqualified());
        self.local(slot, ty.unqualified(), loc)
    }

    /// An expression for the value of `value` that can be repeated. What must run first is added to `setup`.
    pub fn saved(&mut self, value: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
        let is_repeatable = match self.kind(value) {
            ExprKind::Constant(_) => true,
            ExprKind::AddressOf(place) => matches!(self.kind(place), ExprKind::Local(_) | ExprKind::Global { .. }),
            ExprKind::Elements { elements, .. } => self.body.list(elements).all(|e| self.body.constant(e).is_some()),
            _ => false,
        };
        if is_repeatable {
            return value;
        }
        let temporary = self.temporary(self.ty(value), self.loc(value));
        setup.push(self.store(temporary, value, self.loc(value)));
        temporary
    }

    /// Runs `setup`, and then gives `value`.
    pub fn after(&mut self, setup: Vec<ExprId>, value: ExprId) -> ExprId {
        if setup.is_empty() {
            return value;
        }
        let setup = self.sequence(setup, self.loc(value));
        self.add(ExprKind::Comma(setup, value), self.ty(value).unqualified(), self.loc(value))
    }

    pub fn sequence(&mut self, steps: Vec<ExprId>, loc: Loc) -> ExprId {
        let steps = self.body.add_list(steps);
        self.add(ExprKind::Sequence(steps), Type::VOID, loc)
    }

    /// Stores a value of the target's type, whether or not the target is `const`.
    #[inline]
    pub fn store(&mut self, target: ExprId, value: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(target).unqualified();
        let kind = if ty.class().is_scalar() {
            ExprKind::Assign { target, value }
        } else {
            ExprKind::Copy { target: self.as_whole(target), value, size: self.types.size(ty) }
        };
        self.add(kind, ty, loc)
    }

    /// An aggregate that is accessed as a whole is `volatile` if any part of it is.
    fn as_whole(&mut self, object: ExprId) -> ExprId {
        let ty = self.ty(object);
        if ty.has(Qualifiers::VOLATILE) || !self.types.holds_volatile(ty) {
            return object;
        }
        self.part(object, 0, None, ty.with(Qualifiers::VOLATILE))
    }

    /// Reads a `volatile` aggregate once, into a temporary, however often its value is then used.
    pub fn read_volatile(&mut self, object: ExprId) -> ExprId {
        let ty = self.ty(object).unqualified();
        let loc = self.loc(object);
        let target = self.temporary(ty, loc);
        let value = self.as_whole(object);
        self.add(ExprKind::Copy { target, value, size: self.types.size(ty) }, ty, loc)
    }

    #[inline]
    pub fn deref(&mut self, pointer: ExprId, loc: Loc) -> ExprId {
        let ty = self.types.base(self.ty(pointer));
        self.add(ExprKind::Deref { pointer, align: self.types.align(ty) }, ty, loc)
    }

    #[inline]
    pub fn address_of(&mut self, place: ExprId, loc: Loc) -> ExprId {
        let ty = self.types.pointer_to(self.ty(place));
        self.address_as(place, ty, loc)
    }

    /// The address of `place` as a `pointer`. It is folded if it is a number, as in the classic `offsetof`.
    pub fn address_as(&mut self, place: ExprId, pointer: Type, loc: Loc) -> ExprId {
        let (root, offset) = self.root_of(place);
        if let ExprKind::Deref { pointer: base, .. } = self.kind(root)
            && let Some(base) = self.body.constant(base)
        {
            return self.constant(self.model.wrap(base + Bits::from(offset), Class::Pointer), pointer, loc);
        }
        nested::trampoline(self, place, pointer).unwrap_or_else(|| self.add(ExprKind::AddressOf(place), pointer, loc))
    }

    /// Whether it only follows pointers and selects members, from a variable that is not volatile. Such an operand of
    /// `sizeof` or `typeof` need not be evaluated, and programs rely on that: they name pointers that are not yet set.
    pub fn only_designates(&self, expr: ExprId) -> bool {
        match self.kind(self.root_of(expr).0) {
            _ if self.ty(expr).has(Qualifiers::VOLATILE) => false,
            ExprKind::Local(_) => true,
            ExprKind::Deref { pointer, .. } => self.only_designates(pointer),
            _ => false,
        }
    }

    /// What is left of an expression without its member selections, and the sum of their offsets.
    #[inline]
    pub fn root_of(&self, mut expr: ExprId) -> (ExprId, u64) {
        let mut total = 0_u64;
        while let ExprKind::Member { base, offset, .. } = self.kind(expr) {
            expr = base;
            total = total.wrapping_add(offset);
        }
        (expr, total)
    }

    #[inline]
    pub fn member(&mut self, base: ExprId, member: &Member, loc: Loc) -> ExprId {
        let ty = self.types.qualify(member.ty, self.ty(base).qualifiers() - Qualifiers::ATOMIC);
        let base = member.start.map_or(base, |start| variable_record::later_part(self, base, start, loc));
        let align = member.align.min(self.alignment_of(base));
        self.add(ExprKind::Member { base, offset: member.offset, bits: member.bits, align }, ty, loc)
    }

    /// The bytes at `offset` in `base`, seen as a `ty`.
    pub fn part(&mut self, base: ExprId, offset: u64, bits: Option<BitField>, ty: Type) -> ExprId {
        let align = 1 << (u64::from(self.alignment_of(base)) | offset).trailing_zeros();
        self.add(ExprKind::Member { base, offset, bits, align }, ty, self.loc(base))
    }

    /// What is known of the alignment of the object that `expr` designates.
    #[inline]
    pub fn alignment_of(&self, expr: ExprId) -> u32 {
        self.body.alignment(expr).unwrap_or_else(|| self.types.align(self.ty(expr)))
    }

    /// The alignment that an automatic variable is declared with. Its place in the frame may have more.
    pub fn declared_align(&self, slot: SlotId, ty: Type) -> u32 {
        self.function.stated_alignments.get(&slot).copied().unwrap_or_else(|| self.types.align(ty))
    }

    #[inline]
    pub fn is_lvalue(&self, expr: ExprId) -> bool {
        self.body.exprs[self.root_of(expr).0].kind.is_object()
    }

    /// The value of `expr`, in a form that cannot be assigned to.
    pub fn not_lvalue(&mut self, expr: ExprId) -> ExprId {
        if self.is_lvalue(expr) {
            self.add(ExprKind::Convert(expr), self.ty(expr).unqualified(), self.loc(expr))
        } else {
            expr
        }
    }

    #[inline]
    pub fn bit_field(&self, expr: ExprId) -> Option<BitField> {
        if let ExprKind::Member { bits, .. } = self.kind(expr) { bits } else { None }
    }

    /// Applies a binary operator to scalars of one machine type. The count of a shift is an `int`.
    pub fn arithmetic(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(left).unqualified();
        let machine = self.model.machine_type(ty.class());
        let sign = self.model.sign(ty.class());
        let constants = self.body.constant(left).zip(self.body.constant(right));
        let op = match Operator::new(operator, sign) {
            Operator::Arithmetic(op) => op,
            Operator::Comparison(condition) => {
                return match constants.or_else(|| evaluate::comparable_addresses(self, left, right)) {
                    Some((a, b)) => self.int(constant::compare(condition, machine, a, b), loc),
                    None => self.add(ExprKind::Compare(condition, left, right), Type::INT, loc),
                };
            }
        };
        let folded = constants.and_then(|(a, b)| {
            if machine.is_float() {
                Some(constant::float_binary(op, machine, a, b)).and_then(|(bits, raises)| {
                    (self.is_in_static_initializer || !raises && self.folds_floats()).then_some(bits)
                })
            } else {
                constant::binary(op, machine, sign, a, b)
            }
        });
        match folded {
            Some(bits) => self.constant(bits, ty, loc),
            None => self.add(ExprKind::Binary(op, left, right), ty, loc),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, operand: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(operand).unqualified();
        let machine = self.model.machine_type(ty.class());
        let sign = self.model.sign(ty.class());
        match self.body.constant(operand).and_then(|bits| constant::unary(op, machine, sign, bits)) {
            Some(bits) => self.constant(bits, ty, loc),
            None => self.add(ExprKind::Unary(op, operand), ty, loc),
        }
    }

    /// Compares a scalar with zero.
    pub fn against_zero(&mut self, operator: Kind, operand: ExprId, loc: Loc) -> ExprId {
        let zero = self.constant(0, self.ty(operand), loc);
        self.arithmetic(operator, operand, zero, loc)
    }

    pub fn passing(&mut self, ty: Type) -> Passing {
        match ty.class() {
            Class::Void => Passing::Void,
            class if class.is_scalar() => Passing::Scalar(self.model.machine_type(class), self.model.sign(class)),
            _ => {
                variable_record::check_fixed_size(self, ty);
                Passing::Aggregate(AggregateId::push(&mut self.body.aggregates, self.types.describe(ty)))
            }
        }
    }
}
