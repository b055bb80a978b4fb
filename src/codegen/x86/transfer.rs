//! Writes entries, returns and indirect branches, with whatever the flags add to them against attacks and for tracing.

use super::instruction::VECTOR;
use super::registers::{MICROSOFT_SAVED, R11, SP, is_vector, physical};
use super::{Emitter, masks};
use crate::asm::{Modifier, Value};
use crate::codegen::emit::Landing;
use crate::codegen::mir::RegSet;
use crate::codegen::{CodeModel, Position, Speculation, Tracing};
use crate::ir::{Role, Thunk, Wiping};
use crate::isa::x86::Op::{self, *};
use crate::isa::x86::{self, Mem, Operand, Size};
use crate::target::x86::Extensions;

const CODE_SEGMENT: u8 = 0x2e;
/// As long as a call.
const FIVE_BYTE_NOP: [u8; 5] = [0x0f, 0x1f, 0x44, 0, 0];
const X87_REGISTERS: u8 = 8;

macro_rules! thunks {
    ($($register:literal)*) => { [$(concat!("__x86_indirect_thunk_", $register)),*] };
}

/// By the number of the register.
const THUNKS: [&str; 16] =
    thunks!("rax" "rcx" "rdx" "rbx" "rsp" "rbp" "rsi" "rdi" "r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15");
const THUNKS_OF_I386: [&str; 8] = thunks!("eax" "ecx" "edx" "ebx" "esp" "ebp" "esi" "edi");

impl Emitter<'_> {
    /// A jump through a table is not tracked.
    pub(super) fn mark_branch_target(&mut self, landing: Landing) {
        match landing {
            Landing::TableJump => {}
            Landing::Call if self.function.boundary.is_only_called => {}
            _ => self.out.op0(if self.layout.word == Size::Qword { Endbr64 } else { Endbr32 }),
        }
    }

    #[inline]
    pub(super) fn start(&mut self) {
        let boundary = self.function.boundary;
        // The code that was interrupted may have set the direction flag.
        if boundary.role.is_x86_handler() {
            self.out.op0(Cld);
        }
        if boundary.calls_tracer && self.options.tracing.contains(Tracing::AT_ENTRY) {
            self.call_tracer();
        }
    }

    fn call_tracer(&mut self) {
        if self.options.tracing.contains(Tracing::RECORDED) {
            self.record_place(&format!(".Lmcount{}", self.function.symbol.0), "__mcount_loc, \"a\", @progbits");
        }
        match self.options.position {
            _ if self.options.tracing.contains(Tracing::AS_NOP) => self.out.bytes(&FIVE_BYTE_NOP),
            Position::Fixed => self.call_helper("__fentry__", Modifier::None),
            // The dynamic linker's lazy binding would overwrite the static chain.
            Position::Pie | Position::Pic => self.call_helper("__fentry__", Modifier::GotPcRel),
        }
    }

    pub(super) fn call_helper(&mut self, name: &'static str, modifier: Modifier) {
        let helper = self.out.name(name);
        let is_far = self.options.code_model == CodeModel::Large && self.options.position == Position::Fixed;
        let entry = Mem::rip(helper.with(modifier)).sized(Size::Qword);
        let scratch = physical(R11, Size::Qword);
        match modifier {
            _ if is_far => self.out.op2(Movabs, scratch, helper),
            Modifier::GotPcRel if self.function.boundary.branch_thunk != Thunk::None => {
                self.out.op2(Mov, scratch, entry)
            }
            Modifier::GotPcRel => return self.out.op1(Call, entry),
            _ => return self.out.op1(Call, helper.with(modifier)),
        }
        self.branch_indirectly(Call, scratch.into());
    }

    /// `op` is `Call` or `Jmp`. Under a thunk, selection has put the target in a register.
    pub(super) fn branch_indirectly(&mut self, op: Op, target: Operand) {
        match (self.function.boundary.branch_thunk, target) {
            (Thunk::None, _) => self.out.op1(op, target),
            (Thunk::External, Operand::Reg(reg)) => {
                if reg.number >= 8 && self.options.speculation.contains(Speculation::PADS_THUNKS) {
                    self.out.bytes(&[CODE_SEGMENT]);
                }
                let names = if self.layout.word == Size::Qword { &THUNKS[..] } else { &THUNKS_OF_I386 };
                let thunk = self.out.name(names[usize::from(reg.number)]);
                self.out.op1(op, thunk);
            }
            (Thunk::Inline, Operand::Reg(reg)) if op == Call => {
                let jump = self.out.new_label();
                let call = self.out.new_label();
                self.out.jump(call);
                self.out.bind(jump);
                self.retpoline(Some(reg));
                self.out.bind(call);
                self.out.op1(Call, jump);
            }
            (Thunk::Inline, Operand::Reg(reg)) => self.retpoline(Some(reg)),
            _ => unreachable!("a thunk takes its target in a register"),
        }
        if op == Jmp {
            self.stop_speculation(Speculation::STOPS_AFTER_JUMP);
        }
    }

    /// Jumps to `target`, or else returns. The processor predicts that the `ret` leads to the endless loop.
    fn retpoline(&mut self, target: Option<x86::Reg>) {
        let sp = self.whole(SP);
        let trap = self.out.new_label();
        let leave = self.out.new_label();
        self.out.op1(Call, leave);
        self.out.bind(trap);
        self.out.op0(Pause);
        self.out.op0(Lfence);
        self.out.jump(trap);
        self.out.bind(leave);
        match target {
            Some(target) => self.out.op2(Mov, Mem::at(sp, 0), target),
            None => self.out.op2(Lea, sp, Mem::at(sp, self.layout.word as i64)),
        }
        self.out.op0(Ret);
    }

    #[inline]
    fn stop_speculation(&mut self, wanted: Speculation) {
        if self.options.speculation.contains(wanted) {
            self.out.op0(Int3);
        }
    }

    pub(super) fn ret(&mut self) {
        let boundary = self.function.boundary;
        if boundary.role.is_x86_handler() {
            return self.return_from_interrupt();
        }
        if !self.wiped.is_empty() {
            self.wipe();
        }
        match (i64::from(self.machine.entry.popped), boundary.return_thunk) {
            (0, Thunk::None) => self.out.op0(Ret),
            (0, Thunk::Inline) => self.retpoline(None),
            (0, Thunk::External) => return self.jump_to_return_thunk(),
            (popped @ ..=0xffff, Thunk::None) => self.out.op1(Ret, popped),
            (popped, thunk) => self.pop_and_return(popped, thunk),
        }
        self.stop_speculation(Speculation::STOPS_AFTER_RETURN);
    }

    fn jump_to_return_thunk(&mut self) {
        let thunk: Value = self.out.name("__x86_return_thunk");
        self.out.op1(Jmp, thunk);
    }

    /// Only a plain `ret` pops arguments, and at most 16 bits' worth. Otherwise the return address moves above them.
    fn pop_and_return(&mut self, popped: i64, thunk: Thunk) {
        let scratch = x86::Reg::general(x86::RCX, self.layout.word);
        self.out.op1(Pop, scratch);
        self.out.op2(Add, self.whole(SP), popped);
        self.out.op1(Push, scratch);
        match thunk {
            Thunk::None => self.out.op0(Ret),
            Thunk::Inline => self.retpoline(None),
            Thunk::External => self.jump_to_return_thunk(),
        }
    }

    fn return_from_interrupt(&mut self) {
        if self.function.boundary.role == Role::Exception {
            self.out.op2(Add, self.whole(SP), self.layout.word as i64);
        }
        let text = if self.layout.word == Size::Qword { "iretq" } else { "iret" };
        self.out.inline_asm(text.into(), self.function.loc);
    }

    fn wipe(&mut self) {
        let preserved =
            if super::call::is_microsoft(&self.function.signature) { MICROSOFT_SAVED } else { RegSet::EMPTY };
        for reg in (self.wiped - preserved).iter() {
            let low = physical(reg, if is_vector(reg) { VECTOR } else { Size::Dword });
            match is_vector(reg) {
                true if self.machine.uses_vex => self.out.emit(Vxorps, &[low.into(); 3]),
                true => self.out.op2(Xorps, low, low),
                false => self.out.op2(Xor, low, low),
            }
        }
        if self.options.x86.contains(Extensions::AVX512F) && self.function.boundary.wiping.contains(Wiping::FLOATING) {
            self.wipe_avx512_registers();
        }
        if self.options.x87 && self.function.boundary.wiping.contains(Wiping::FLOATING) {
            let free = X87_REGISTERS - self.machine.entry.results_on_x87();
            (0..free).for_each(|_| self.out.op0(Fldz));
            (0..free).for_each(|_| self.out.op1(Fstp, x86::Reg::st(0)));
        }
    }

    /// Those that the allocator knows nothing of: the masks, and `zmm16` to `zmm31`, which only an `asm` can have used.
    fn wipe_avx512_registers(&mut self) {
        for number in 0..=*masks::USABLE.end() {
            self.out.emit(Kxorw, &[x86::Reg::new(x86::Class::Mask, number).into(); 3]);
        }
        let are_unused = self.function.boundary.wiping.contains(Wiping::ONLY_USED) && self.function.asms.is_empty();
        if self.layout.word == Size::Qword && !are_unused {
            for number in 16..32 {
                let register = x86::Reg::new(x86::Class::Zmm, number);
                self.out.decorated(x86::Decorations::default(), Vpxord, &[register.into(); 3]);
            }
        }
    }
}
