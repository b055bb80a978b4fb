//! Calls and intrinsics.

use smallvec::SmallVec;

use super::memory::atomic;
use super::{Builder, NO_VALUE};
use crate::diag::Fault;
use crate::front::tree::{CallId, ExprId, ExprKind, Intrinsic};
use crate::front::types::Class;
use crate::id::Id;
use crate::ir::{self, Base, Callee, Op, Passing, SlotId, Type, Value};
use crate::target::x86::Extensions;

impl Builder<'_> {
    /// Refuses `expr` if any of the extensions that it needs are `missing`.
    #[inline]
    pub(super) fn has_extensions(&mut self, missing: Extensions, expr: ExprId) -> bool {
        if self.is_live()
            && let Some(name) = missing.latest_name()
        {
            let message =
                format!("this needs '-m{name}', or the attribute 'target(\"{name}\")' on the function that it is in");
            self.fault.get_or_insert(Fault::new(self.body.exprs[expr].loc, message));
        }
        missing.is_empty()
    }

    /// Gives the scalar result, if there is one, with unspecified upper bits.
    pub(super) fn call(&mut self, call: CallId, expr: ExprId) -> Value {
        let body = self.body;
        let call = &self.body.calls[call];
        let arguments = &body.arguments[call.arguments.start as usize..call.arguments.end as usize];
        let mut values = SmallVec::<[Value; 8]>::from_elem(NO_VALUE, arguments.len());
        // Last first, as gcc does on x86. What needs no computing waits until the end, so that it holds no register.
        for is_late in [false, true] {
            for (value, &(passing, argument)) in values.iter_mut().zip(arguments).rev() {
                if self.is_at_hand(argument) == is_late {
                    *value = self.operand(argument, passing);
                }
            }
        }
        let callee = match body.exprs[call.callee].kind {
            ExprKind::AddressOf(function) if let ExprKind::Global { symbol, .. } = body.exprs[function].kind => {
                Callee::Direct(symbol)
            }
            _ => Callee::Indirect(self.value(call.callee)),
        };
        if !self.is_live() {
            return NO_VALUE;
        }
        self.has_extensions(call.missing_extensions, expr);
        self.receive_in(call.result);
        let start = self.out.arguments.len() as u32;
        self.out.arguments.extend(arguments.iter().map(|&(passing, _)| passing).zip(values));
        let arguments = start..self.out.arguments.len() as u32;
        let id = ir::CallId::push(
            &mut self.out.calls,
            ir::Call { callee, signature: call.signature, arguments, result: call.result, is_tail: false },
        );
        self.loc = body.exprs[expr].loc;
        let result = self.emit(Op::Call(id), scalar_type(call.signature.result));
        if call.never_returns {
            self.terminate(Op::Unreachable);
        } else if call.returns_twice {
            self.restate_cleanups();
        }
        result
    }

    /// Whether nothing that other arguments do can change the value of this one.
    fn is_at_hand(&self, argument: ExprId) -> bool {
        let is_named =
            |object: ExprId| matches!(self.body.exprs[object].kind, ExprKind::Local(_) | ExprKind::Global { .. });
        match self.body.exprs[argument].kind {
            ExprKind::Constant(_) => true,
            ExprKind::AddressOf(object) => is_named(object),
            _ => self.body.exprs[argument].ty.class() > Class::Pointer && is_named(argument),
        }
    }

    fn receive_in(&mut self, slot: Option<SlotId>) {
        if let Some(slot) = slot {
            self.touch(Base::Slot(slot).into(), None);
        }
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, expr: ExprId) -> Value {
        let ty = self.machine_type(expr);
        let op = match intrinsic {
            Intrinsic::Expect { value, .. } => return self.value(value),
            Intrinsic::Checked(checked) => return self.checked(checked, expr),
            Intrinsic::ObjectSize(pointer, question) => Op::ObjectSize(self.value(pointer), question),
            Intrinsic::Subobject { start, size } => Op::Subobject { start: self.value(start), size },
            Intrinsic::Probe { pointer, size } => Op::Probe { pointer: self.value(pointer), size },
            Intrinsic::ArgumentPack { is_count } => Op::ArgumentPack { is_count },
            Intrinsic::IsConstant(value) => Op::IsConstant(self.value(value)),
            Intrinsic::VaStart(list) => Op::VaStart(self.value(list)),
            Intrinsic::VaArg { list, passing, into } => {
                self.receive_in(into);
                Op::VaArg { list: self.value(list), passing, into }
            }
            Intrinsic::Alloca { size, align } => Op::Alloca { size: self.value(size), align },
            Intrinsic::StackSave => Op::StackSave,
            Intrinsic::StackRestore(top) => Op::StackRestore(self.value(top)),
            Intrinsic::FrameAddress(level) => Op::FrameAddress(level),
            Intrinsic::ReturnAddress(level) => Op::ReturnAddress(level),
            Intrinsic::Fence(ordering) => Op::Fence(ordering),
            Intrinsic::Prefetch(pointer) => Op::Prefetch(self.value(pointer)),
            Intrinsic::CompareExchange { pointer, expected, new, ordering } => Op::CompareExchange {
                address: self.value(pointer),
                expected: self.value(expected),
                new: self.value(new),
                access: atomic(ty, ordering),
            },
            Intrinsic::Overflows(op, left, right) => Op::Overflows(ir::Checked {
                op,
                sign: self.sign(left),
                left: self.value(left),
                right: self.value(right),
            }),
            Intrinsic::MulAdd(left, right, addend) => {
                Op::MulAdd(self.value(left), self.value(right), self.value(addend))
            }
            Intrinsic::Trap => Op::Trap,
            Intrinsic::Unreachable => Op::Unreachable,
        };
        self.loc = self.body.exprs[expr].loc;
        if op.is_terminator() {
            self.terminate(op);
            return NO_VALUE;
        }
        let result = self.emit_arithmetic(op, ty.widened());
        if matches!(op, Op::Alloca { .. } | Op::StackRestore(_)) {
            for &record in &self.body.head.stack_records {
                let top = self.emit(Op::StackSave, self.model.word);
                self.store(record, top, ir::Access::plain(self.model.word));
            }
        }
        self.extended(result, ty, self.sign(expr))
    }
}

fn scalar_type(passing: Passing) -> Type {
    if let Passing::Scalar(ty, _) = passing { ty.widened() } else { Type::Void }
}
