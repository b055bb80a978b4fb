//! Runs the cleanups of a function while an exception passes through it, or while its thread ends.
//!
//! Each cleanup in force has a record in the frame, which says what to call, and the records form a list. All the
//! function's calls share one landing pad, which walks that list. The pad takes nothing from the rest of the function
//! but through `volatile` memory, so no pass need know that a call can lead there: one edge from the entry keeps it alive.

use super::Builder;
use crate::front::tree::{ExprKind, GuardId, LandingPad};
use crate::id::Id;
use crate::ir::{self, Access, Address, AsmOperand, AsmSource, Base, BlockId, Callee, InlineAsm};
use crate::ir::{Op, Passing, Sign, Type, Value};

/// The words of a record.
#[derive(Clone, Copy)]
enum Field {
    /// The next record in the list.
    Outer,
    Function,
    Variable,
    /// Only for a nested function.
    Closure,
}

fn empty_asm() -> InlineAsm {
    InlineAsm {
        template: [].into(),
        is_basic: false,
        is_intel: false,
        is_volatile: true,
        operands: Vec::new(),
        clobbers: vec![b"memory"[..].into()],
        labels: Vec::new(),
        exits: Vec::new(),
    }
}

impl Builder<'_> {
    /// Empties the list, and gives the pad its block and its edge.
    pub(super) fn prepare_landing_pad(&mut self, pad: LandingPad) -> BlockId {
        self.set_innermost_cleanup(None);
        let block = self.unwinding_block();
        self.out.blocks[block].symbol = Some(pad.symbol);
        let labels = vec![(b"pad"[..].into(), self.target(block))];
        let edge = ir::AsmId::push(&mut self.out.asms, InlineAsm { labels, ..empty_asm() });
        self.emit(Op::Asm(edge), Type::Void);
        let rest = self.new_block();
        self.open(rest);
        block
    }

    /// Fills a guard's record, and puts it at the head of the list.
    pub(super) fn enter_guard(&mut self, guard: GuardId) {
        self.exits.innermost = Some(guard);
        self.fill_record(guard);
        self.set_innermost_cleanup(Some(guard));
    }

    /// Makes the list afresh, where control may have come from any other scope.
    pub(super) fn restate_cleanups(&mut self) {
        if self.body.head.landing_pad.is_some() {
            let body = self.body;
            for guard in body.guards_left(self.exits.innermost, None) {
                self.fill_record(guard);
            }
            self.set_innermost_cleanup(self.exits.innermost);
        }
    }

    /// Runs a guard's action, which an exception from within it must not run again.
    #[inline]
    pub(super) fn run_guard(&mut self, guard: GuardId) {
        let guard = self.body.guards[guard];
        if guard.record.is_some() {
            self.set_innermost_cleanup(guard.parent);
        }
        self.effect(guard.action);
    }

    fn fill_record(&mut self, guard: GuardId) {
        let body = self.body;
        let guard = body.guards[guard];
        let (Some(record), ExprKind::Call(call)) = (guard.record, body.exprs[guard.action].kind) else { return };
        let record = Base::Slot(record);
        let call = &body.calls[call];
        let outer = self.innermost_record(guard.parent);
        self.write_word(self.field(record, Field::Outer), outer);
        let function = self.value(call.callee);
        self.write_word(self.field(record, Field::Function), function);
        let arguments = &body.arguments[call.arguments.start as usize..call.arguments.end as usize];
        for (&(_, argument), field) in arguments.iter().rev().zip([Field::Variable, Field::Closure]) {
            let value = self.value(argument);
            self.write_word(self.field(record, field), value);
        }
    }

    /// The address of the first record from `guard` outward, or null.
    fn innermost_record(&mut self, guard: Option<GuardId>) -> Value {
        let body = self.body;
        match body.guards_left(guard, None).find_map(|guard| body.guards[guard].record) {
            Some(record) => self.address_value(Base::Slot(record).into()),
            None => self.constant(0, self.model.word),
        }
    }

    fn set_innermost_cleanup(&mut self, guard: Option<GuardId>) {
        let pad = self.body.head.landing_pad.expect("the function has cleanups");
        let record = self.innermost_record(guard);
        self.write_word(Base::Slot(pad.state).into(), record);
    }

    /// `while (record = innermost) { innermost = record->outer; record->function(record->variable); }`, and then the
    /// unwinder goes on.
    pub(super) fn place_landing_pad(&mut self, pad: LandingPad, block: BlockId) {
        let innermost = Base::Slot(pad.state).into();
        let exception = self.displaced(innermost, self.model.word.size().into());
        let [test, run, resume] = [(); 3].map(|()| self.unwinding_block());
        self.open(block);
        if self.is_optimizing {
            self.emit(Op::Unlikely, Type::Void);
        }
        let arrived = self.read_register(pad.register);
        self.write_word(exception, arrived);

        self.open(test);
        let condition = self.read_word(innermost);
        self.terminate(Op::Branch { condition, nonzero: run, zero: resume });

        self.open(run);
        let record = Base::Value(self.read_word(innermost));
        let outer = self.read_word(self.field(record, Field::Outer));
        self.write_word(innermost, outer);
        let function = self.read_word(self.field(record, Field::Function));
        let closure = pad.passes_chain.then(|| self.read_word(self.field(record, Field::Closure)));
        let variable = self.read_word(self.field(record, Field::Variable));
        self.call_with_word(Callee::Indirect(function), closure, variable);
        self.jump(test);

        self.open(resume);
        let exception = self.read_word(exception);
        self.call_with_word(Callee::Helper(ir::RESUME_UNWINDING), None, exception);
        self.terminate(Op::Unreachable);
    }

    fn unwinding_block(&mut self) -> BlockId {
        let block = self.new_block();
        self.out.blocks[block].is_unwinding = true;
        block
    }

    fn read_register(&mut self, name: &str) -> Value {
        let output = AsmOperand {
            name: None,
            constraint: b"=r"[..].into(),
            register: Some(name.as_bytes().into()),
            is_assigned: true,
            ty: self.model.word,
            source: AsmSource::None,
            segment: None,
            loc: self.loc,
        };
        let asm = ir::AsmId::push(&mut self.out.asms, InlineAsm { operands: vec![output], ..empty_asm() });
        self.emit(Op::Asm(asm), Type::Void);
        self.emit(Op::AsmOutput(0), self.model.word)
    }

    fn call_with_word(&mut self, callee: Callee, closure: Option<Value>, argument: Value) {
        let passing = Passing::Scalar(self.model.word, Sign::Unsigned);
        let start = self.out.arguments.len() as u32;
        self.out.arguments.extend(closure.into_iter().chain([argument]).map(|value| (passing, value)));
        let arguments = start..self.out.arguments.len() as u32;
        let signature = ir::Signature { has_chain: closure.is_some(), ..Default::default() };
        let call = ir::Call { callee, signature, arguments, result: None, is_tail: false };
        let call = ir::CallId::push(&mut self.out.calls, call);
        self.emit(Op::Call(call), Type::Void);
    }

    fn field(&self, record: Base, field: Field) -> Address {
        Address { base: record, offset: field as i32 * self.model.word.size() as i32 }
    }

    fn read_word(&mut self, from: Address) -> Value {
        self.load(from, Access { is_volatile: true, ..Access::plain(self.model.word) }, Sign::Unsigned)
    }

    fn write_word(&mut self, to: Address, value: Value) {
        self.store(to, value, Access { is_volatile: true, ..Access::plain(self.model.word) });
    }
}
