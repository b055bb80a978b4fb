//! The intrinsics of `<arm_neon.h>` that load and store.
//!
//! Most become plain accesses, which the optimiser understands. `ld2` to `st4` take a list of neighbouring registers,
//! and a load has several results. Only an `asm` statement can say that, so they become one.

use smallvec::smallvec;

use super::{Values, lane_type, register_type};
use crate::front::lower::Builder;
use crate::id::Id;
use crate::ir::{self, Access, Address, AsmOperand, AsmSource, Base, InlineAsm, Op, Sign, Type, Value};
use crate::target::neon::{Arrangement, Intrinsic, Mnemonic, Operand, Recipe};

/// Where lists of registers start. Statements take them in turn, so that the results of one need not make way for the
/// next. No call preserves these or passes anything in them.
const FIRST_REGISTERS: [usize; 4] = [16, 20, 24, 28];

/// One instruction that moves a list of registers.
struct Structures<'a> {
    mnemonic: Mnemonic,
    arrangement: Arrangement,
    count: usize,
    is_load: bool,
    /// What the registers hold beforehand. Empty if that does not matter.
    inputs: &'a [Value],
    /// The only lane that is moved.
    lane: Option<Value>,
}

/// Programs pass addresses that do not even suit the elements.
fn unaligned(ty: Type) -> Access {
    Access { is_unaligned: true, ..Access::plain(ty) }
}

impl Builder<'_> {
    /// `rest` are the operands after the pointer.
    pub(super) fn transfer_vectors(&mut self, intrinsic: &Intrinsic, pointer: Value, rest: &[Value]) -> Values {
        let address = Base::Value(pointer).into();
        let is_load = intrinsic.result != Operand::Void;
        let moved = if is_load { intrinsic.result } else { intrinsic.parameters[1] };
        let (vector, count) = moved.vectors().expect("it moves vectors");
        let count = usize::from(count);
        let element = unaligned(lane_type(vector.element));
        let (inputs, lane) = (rest.get(..count).unwrap_or_default(), rest.get(count).copied());
        let structures =
            |mnemonic| Structures { mnemonic, arrangement: intrinsic.arrangement, count, is_load, inputs, lane };
        // Vectors of one lane have nothing to interleave.
        let is_plain =
            |mnemonic: Mnemonic| vector.lane_count() == 1 && lane.is_none() && !mnemonic.name().ends_with('r');
        let ty = register_type(vector.size);
        match (intrinsic.recipe, intrinsic.mnemonic) {
            (Recipe::LoadRepeated, _) => {
                let scalar = self.load(address, element, Sign::Unsigned);
                smallvec![self.in_every_lane(scalar, vector)]
            }
            (Recipe::LoadLane, _) => {
                let scalar = self.load(address, element, Sign::Unsigned);
                smallvec![self.set_lane(rest[0], rest[1], scalar, vector)]
            }
            (Recipe::StoreLane, _) => {
                let scalar = self.get_lane(rest[0], rest[1], vector.element);
                self.store(address, scalar, element);
                Values::new()
            }
            (_, Some(mnemonic)) if !is_plain(mnemonic) => self.transfer_structures(structures(mnemonic), address, ty),
            // Unlike `ldr`, `ld1` asks only for the alignment of one element.
            _ if !self.model.allows_unaligned_access(self.body.head.features) && vector.lane_count() > 1 => {
                self.transfer_structures(structures(Mnemonic::known(if is_load { "ld1" } else { "st1" })), address, ty)
            }
            _ => self.transfer_whole(address, ty, count, inputs),
        }
    }

    /// Stores the `inputs` if there are any, and otherwise loads.
    fn transfer_whole(&mut self, start: Address, ty: Type, count: usize, inputs: &[Value]) -> Values {
        let mut loaded = Values::new();
        for index in 0..count {
            let address = self.piece_at(start, ty, index);
            match inputs.get(index) {
                Some(&value) => self.store(address, value, unaligned(ty)),
                None => loaded.push(self.load(address, unaligned(ty), Sign::Unsigned)),
            }
        }
        loaded
    }

    fn transfer_structures(&mut self, structures: Structures, address: Address, ty: Type) -> Values {
        let Structures { count, is_load, inputs, lane, .. } = structures;
        let loc = self.loc;
        let operand = |constraint: &str, ty: Type, source: AsmSource| AsmOperand::unnamed(constraint, ty, source, loc);
        let first_register = FIRST_REGISTERS[self.out.asms.len() % FIRST_REGISTERS.len()];
        let register = |index: usize| {
            let (constraint, source) = match inputs.get(index) {
                Some(&input) => (if is_load { "+w" } else { "w" }, AsmSource::Value(input)),
                None => ("=w", AsmSource::None),
            };
            let name = format!("v{}", first_register + index);
            AsmOperand { register: Some(name.as_bytes().into()), ..operand(constraint, ty, source) }
        };
        let mut operands: Vec<_> = (0..count).map(register).collect();
        let memory = operand(if is_load { "Q" } else { "=Q" }, Type::Void, AsmSource::Memory(address));
        operands.insert(if is_load { count } else { 0 }, memory);
        operands.extend(lane.map(|lane| operand("n", Type::I32, AsmSource::Value(lane))));
        let asm = InlineAsm {
            template: structures.template().as_bytes().into(),
            is_basic: false,
            is_intel: false,
            is_volatile: false,
            operands,
            clobbers: Vec::new(),
            labels: Vec::new(),
            exits: Vec::new(),
        };
        let id = ir::AsmId::push(&mut self.out.asms, asm);
        self.emit(Op::Asm(id), Type::Void);
        (0..if is_load { count as u32 } else { 0 }).map(|index| self.emit(Op::AsmOutput(index), ty)).collect()
    }
}

impl Structures<'_> {
    /// Such as `ld2 {%0.8b-%1.8b}, %2`. The outputs come first among the operands, and the lane last.
    fn template(&self) -> String {
        let (first, memory) = if self.is_load { (0, self.count) } else { (1, 0) };
        let last = first + self.count - 1;
        let (lanes, index) = match (self.lane, self.arrangement) {
            (Some(_), arrangement) => (arrangement.one_lane().name(), format!("[%c{}]", self.count + 1)),
            (None, Arrangement::D) => ("1d", String::new()),
            (None, arrangement) => (arrangement.name(), String::new()),
        };
        format!("{}\t{{%{first}.{lanes}-%{last}.{lanes}}}{index}, %{memory}", self.mnemonic.name())
    }
}
