//! Integer division, by shifts or a multiplication where the divisor is a constant (Granlund and Montgomery,
//! "Division by Invariant Integers using Multiplication").

use super::Selector;
use super::instruction::Arg::*;
use super::instruction::{Instruction, width_of};
use super::registers::{AX, DX};
use crate::codegen::mir::{Role, VReg};
use crate::ir::{BinaryOp, Sign, Value};
use crate::isa::x86::Op::*;
use crate::isa::x86::Size;

struct Division {
    quotient: VReg,
    remainder: VReg,
}

impl Selector<'_> {
    pub(super) fn divide(&mut self, op: BinaryOp, dividend: Value, divisor: Value, size: Size) -> VReg {
        let sign = if matches!(op, BinaryOp::Div | BinaryOp::Rem) { Sign::Signed } else { Sign::Unsigned };
        let wants_quotient = matches!(op, BinaryOp::Div | BinaryOp::UnsignedDiv);
        let dividend = self.register(dividend);
        if let Some(constant @ 2..) = self.immediate(divisor, size) {
            if op == BinaryOp::UnsignedRem && constant.count_ones() == 1 {
                return self.modify(And, dividend, Imm(constant - 1), size);
            }
            match self.quotient_by_constant(dividend, constant, sign, size) {
                Some(quotient) if wants_quotient => return quotient,
                Some(quotient) => {
                    let multiple = self.compute(Imul, [Def(size), Use(quotient, size), Imm(constant)]);
                    return self.modify(Sub, dividend, Use(multiple, size), size);
                }
                None => {}
            }
        }
        let divisor = self.register(divisor);
        let Division { quotient, remainder } = self.divide_registers(dividend, divisor, sign, size);
        if wants_quotient { quotient } else { remainder }
    }

    fn divide_registers(&mut self, dividend: VReg, divisor: VReg, sign: Sign, size: Size) -> Division {
        let low = self.detach(dividend);
        let (op, high) = match sign {
            Sign::Unsigned => (Div, self.load_number(0, size)),
            Sign::Signed => {
                self.code.read_in(low, AX);
                let high = self.code.write(Role::Def, DX, width_of(size));
                self.emit(if size == Size::Qword { Cqo } else { Cdq }, []);
                (Idiv, high)
            }
        };
        self.code.read_in(low, AX);
        self.code.read_in(high, DX);
        let plain = self.describe(op, [Use(divisor, size)]);
        let quotient = self.code.write(Role::Def, AX, width_of(size));
        let remainder = self.code.write(Role::Def, DX, width_of(size));
        self.push(Instruction::Plain(plain));
        Division { quotient, remainder }
    }

    /// The divisor is from 2 to `i32::MAX`. Gives `None` where the division instruction is as good.
    fn quotient_by_constant(&mut self, dividend: VReg, divisor: i64, sign: Sign, size: Size) -> Option<VReg> {
        let bits = 8 * size as i64;
        let log = i64::from((divisor - 1).ilog2() + 1);
        Some(match (sign, divisor.count_ones() == 1) {
            (Sign::Unsigned, true) => self.modify(Shr, dividend, Imm(log), size),
            (Sign::Signed, true) => {
                // Adding `divisor - 1` to a negative dividend makes the shift round toward zero.
                let negative = self.modify(Sar, dividend, Imm(bits - 1), size);
                let bias = self.modify(Shr, negative, Imm(bits - log), size);
                let biased = self.modify(Add, bias, Use(dividend, size), size);
                self.modify(Sar, biased, Imm(log), size)
            }
            _ if size == self.word() => return None,
            (Sign::Unsigned, false) => {
                let wide = self.compute(Mov, [Def(size), Use(dividend, size)]);
                let reciprocal = self.load_number((u64::MAX / divisor as u64 + 1) as i64, Size::Qword);
                self.widening_multiply(Sign::Unsigned, reciprocal, wide, self.word()).high
            }
            (Sign::Signed, false) => {
                let wide = self.compute(Movsxd, [Def(Size::Qword), Use(dividend, size)]);
                let reciprocal = self.load_number((1 << (31 + log)) / divisor + 1, Size::Qword);
                let product = self.modify(Imul, wide, Use(reciprocal, Size::Qword), Size::Qword);
                let floor = self.modify(Sar, product, Imm(31 + log), Size::Qword);
                let negative = self.modify(Sar, dividend, Imm(31), size);
                self.modify(Sub, floor, Use(negative, size), size)
            }
        })
    }
}
