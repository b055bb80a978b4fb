//! Operations on whole vectors. A vector that no register holds is worked on in pieces of the widest size that one does.

use smallvec::{SmallVec, smallvec};

use super::{Builder, NO_VALUE};
use crate::front::tree::{ExprId, ExprKind, Instruction, LaneOperation, Lanewise};
use crate::ir::vector::{self, Half, Origin, Pattern, Permutation, Picks, VectorOp};
use crate::ir::{Access, Address, Base, Intrinsic, Op, Sign, Type, Value};
use crate::target::intrinsics::Effect;

/// The values that make up a vector, in order.
type Pieces = SmallVec<[Value; 2]>;

/// The size of a vector that travels as an `F64`.
const SMALLEST: u64 = Lanewise::SMALLEST as u64;

impl Builder<'_> {
    /// Puts the result in the operation's slot.
    pub(super) fn lanewise_object(&mut self, expr: ExprId, operation: Lanewise) -> Address {
        let start = Base::Slot(operation.slot).into();
        let size = self.out.slots[operation.slot].size;
        let ty = self.piece_type(size);
        let pieces = self.lanewise(expr, operation);
        if size == SMALLEST {
            let half = self.emit(Op::Vector(Type::F64, VectorOp::Extract { vector: pieces[0], index: 0 }), Type::F64);
            self.store(start, half, Access::plain(Type::F64));
            return start;
        }
        for (index, piece) in pieces.into_iter().enumerate() {
            let to = self.piece_at(start, ty, index);
            self.store(to, piece, Access::plain(ty));
        }
        start
    }

    /// The value of an operation that gives a scalar.
    pub(super) fn reduced(&mut self, expr: ExprId, node: Lanewise) -> Value {
        let Lanewise { operation: LaneOperation::Reduce(reduction), lane, .. } = node else {
            unreachable!("any other gives a vector")
        };
        let pieces = self.operand_pieces(node).concat();
        self.loc = self.body.exprs[expr].loc;
        let (pieces, ty) = self.movable(pieces.into(), self.piece_type(node.size.into()));
        let mut total = pieces[0];
        for &piece in &pieces[1..] {
            total = self.emit(Op::Vector(lane, reduction.step(total, piece)), ty);
        }
        let scalar = self.emit(Op::Vector(lane, VectorOp::Reduce(reduction, total)), lane.widened());
        self.extended(scalar, lane, self.sign(expr))
    }

    /// The result of one of the target's own instructions.
    pub(super) fn instruction(&mut self, expr: ExprId, instruction: Instruction) -> Value {
        let Instruction { id, is_wide, .. } = instruction;
        let family = id.family();
        if !self.has_extensions(family.needs(is_wide) - self.body.head.features.extensions, expr) {
            return NO_VALUE;
        }
        let mut operands = SmallVec::<[Value; 3]>::new();
        for (operand, &shape) in self.body.list(instruction.operands).zip(family.operands) {
            let ty = Type::of_shape(shape, is_wide);
            operands.push(if ty.is_vector() {
                let lane = if self.is_scalar(operand) { self.machine_type(operand) } else { ty };
                self.pieces(operand, lane, ty.size().into())[0]
            } else {
                self.value(operand)
            });
        }
        self.loc = self.body.exprs[expr].loc;
        let must_stay = family.effect == Effect::Floating && self.accesses_float_environment() && self.is_live();
        if must_stay {
            operands[0] = self.through_memory(operands[0]);
        }
        let intrinsic = Intrinsic::new(id, is_wide, &operands).expect("the call was checked");
        let result = self.emit(Op::Intrinsic(intrinsic), Type::of_shape(family.result, is_wide));
        if must_stay { self.through_memory(result) } else { result }
    }

    /// Puts a result that is a vector in the instruction's slot.
    pub(super) fn instruction_object(&mut self, expr: ExprId, instruction: Instruction) -> Address {
        let start = Base::Slot(instruction.slot.expect("it gives a vector")).into();
        let result = self.instruction(expr, instruction);
        self.store(start, result, Access::plain(Type::of_shape(instruction.id.family().result, instruction.is_wide)));
        start
    }

    /// The type of the pieces of a vector of this size.
    pub(super) fn piece_type(&self, size: u64) -> Type {
        let widest = self.model.vectors(self.body.head.features).map_or(Type::V128, |support| support.widest());
        let fits = |ty: &Type| ty.size() <= widest.size() && size.is_multiple_of(ty.size().into());
        [Type::V512, Type::V256].into_iter().find(fits).unwrap_or(Type::V128)
    }

    fn lanewise(&mut self, expr: ExprId, node: Lanewise) -> Pieces {
        let Lanewise { operation, lane, .. } = node;
        let ty = self.piece_type(node.size.into());
        let operands = self.operand_pieces(node);
        self.loc = self.body.exprs[expr].loc;
        match operation {
            LaneOperation::Convert { to, .. } if to.size() == lane.size() => {
                let convert = |&vector: &Value| Op::Vector(lane, VectorOp::Convert { to, vector });
                operands[0].iter().map(|piece| self.emit(convert(piece), ty)).collect()
            }
            LaneOperation::Shuffle | LaneOperation::Convert { .. } => {
                let (sources, ty) = self.movable(operands.concat().into(), ty);
                let whole = self.piece_type(self.out.slots[node.slot].size);
                if whole != Type::V512 {
                    return self.move_lanes(node, sources, ty, whole);
                }
                let halves = self.move_lanes(node, sources, ty, Type::V256);
                self.joined(&halves, whole)
            }
            _ => {
                let on_piece = |piece: usize| operation.on(|index| operands[index][piece]).expect("it is one step");
                (0..operands[0].len()).map(|piece| self.emit(Op::Vector(lane, on_piece(piece)), ty)).collect()
            }
        }
    }

    /// Pieces of type `ty` as pieces that have the operations which move lanes, with their type.
    fn movable(&mut self, pieces: Pieces, ty: Type) -> (Pieces, Type) {
        if ty == Type::V512 { (self.halves(&pieces, ty), Type::V256) } else { (pieces, ty) }
    }

    /// A shuffle, or a conversion that changes the size of the lanes. The `sources` have the type `ty`.
    fn move_lanes(&mut self, node: Lanewise, sources: Pieces, ty: Type, result_type: Type) -> Pieces {
        let lane = node.lane;
        match node.operation {
            LaneOperation::Convert { to, sign } if to.size() > lane.size() => {
                let widen = |half, vector| Op::Vector(lane, VectorOp::Widen { to, sign, half, vector });
                if node.size == Lanewise::SMALLEST {
                    return smallvec![self.emit(widen(Half::Low, sources[0]), ty)];
                }
                if ty != result_type {
                    let doubled = self.emit(Op::Vector(ty, VectorOp::Splat(sources[0])), result_type);
                    return smallvec![self.emit(widen(Half::Low, doubled), result_type)];
                }
                let halves = sources.iter().flat_map(|&piece| Half::BOTH.map(|half| widen(half, piece)));
                halves.map(|op| self.emit(op, ty)).collect()
            }
            LaneOperation::Convert { to, .. } => {
                let pieces = match self.out.slots[node.slot].size {
                    SMALLEST => smallvec![sources[0]; 2],
                    _ if ty == result_type => sources,
                    _ => self.halves(&sources, ty),
                };
                let narrow = |pair: &[Value]| Op::Vector(lane, VectorOp::Narrow { to, low: pair[0], high: pair[1] });
                pieces.chunks(2).map(|pair| self.emit(narrow(pair), result_type)).collect()
            }
            _ => self.shuffle(node, sources, ty, result_type),
        }
    }

    /// For each operand, its pieces. The count of a shift is repeated instead, and a shuffle's picks are left out.
    fn operand_pieces(&mut self, node: Lanewise) -> SmallVec<[Pieces; 3]> {
        let ty = self.piece_type(node.size.into());
        let count = usize::from(node.size).div_ceil(ty.size() as usize);
        let mut operands = SmallVec::new();
        for operand in self.body.list(node.operands) {
            operands.push(match node.operation {
                LaneOperation::Shuffle if self.is_scalar(operand) => break,
                LaneOperation::Shift(_) if operands.len() == 1 => smallvec![self.value(operand); count],
                _ => self.pieces(operand, node.lane, node.size.into()),
            });
        }
        operands
    }

    /// Those of a vector, or of one that has a scalar in every lane.
    pub(super) fn pieces(&mut self, operand: ExprId, lane: Type, size: u64) -> Pieces {
        let ty = self.piece_type(size);
        let count = size.div_ceil(ty.size().into()) as usize;
        match self.body.exprs[operand].kind {
            ExprKind::Constant(bits) => smallvec![self.constant(vector::splat(bits.get(), lane), ty); count],
            _ if self.is_scalar(operand) => {
                let scalar = self.value(operand);
                smallvec![self.emit(Op::Vector(lane, VectorOp::Splat(scalar)), ty); count]
            }
            ExprKind::Lanewise(operation) => {
                self.descend(operand, smallvec![NO_VALUE; count], |this| this.lanewise(operand, operation))
            }
            ExprKind::Instruction(instruction) if count == 1 => {
                smallvec![self.descend(operand, NO_VALUE, |this| this.instruction(operand, instruction))]
            }
            ExprKind::Avx512(call) if count == 1 => {
                smallvec![self.descend(operand, NO_VALUE, |this| this.avx512(operand, call))]
            }
            _ if size == SMALLEST => {
                let object = self.side(operand);
                let half = self.load(object.address, object.access(Type::F64), Sign::Unsigned);
                smallvec![self.emit(Op::Vector(Type::F64, VectorOp::Splat(half)), ty)]
            }
            _ => {
                let object = self.side(operand);
                let load = |index| {
                    let from = self.piece_at(object.address, ty, index);
                    self.load(from, object.access(ty), Sign::Unsigned)
                };
                (0..count).map(load).collect()
            }
        }
    }

    /// `sources` are the pieces of both operands, and `ty` is the type of the result's.
    fn shuffle(&mut self, node: Lanewise, sources: Pieces, source_type: Type, ty: Type) -> Pieces {
        let picks = self.body.list(node.operands).filter_map(|operand| self.body.constant(operand));
        let picks: Vec<usize> = picks.map(|pick| pick as usize).collect();
        if source_type == ty
            && let Some(pieces) = self.pick(&sources, ty, node.lane, &picks)
        {
            return pieces;
        }
        let sources = if source_type == Type::V128 { sources } else { self.halves(&sources, source_type) };
        let halves = self.pick(&sources, Type::V128, node.lane, &picks).expect("any shuffle of 16 bytes will do");
        if ty == Type::V128 { halves } else { self.joined(&halves, ty) }
    }

    /// The pieces that have these lanes of the `sources`. `None` if an instruction cannot hold some pattern.
    fn pick(&mut self, sources: &[Value], ty: Type, lane: Type, picks: &[usize]) -> Option<Pieces> {
        let count = usize::from(vector::lane_count(ty, lane));
        let origin = |pick: &usize| Origin { vector: sources[pick / count], index: (pick % count) as u8 };
        picks.chunks(count).map(|picks| self.gather(picks.iter().map(origin).collect(), ty, lane)).collect()
    }

    /// While the lanes are in more than two vectors, a shuffle brings those of the first two into one.
    fn gather(&mut self, mut origins: Vec<Origin<Value>>, ty: Type, lane: Type) -> Option<Value> {
        loop {
            let left = origins[0].vector;
            let right = origins.iter().map(|origin| origin.vector).find(|&vector| vector != left).unwrap_or(left);
            let is_taken = |origin: Origin<Value>| origin.vector == left || origin.vector == right;
            let taken = origins.iter().map(|&origin| if is_taken(origin) { origin } else { origins[0] });
            let pattern: Pattern = Permutation::gathering(taken)?.pattern;
            let shuffle = VectorOp::Shuffle { left, right, picks: Picks::new(pattern)? };
            let vector = self.emit(Op::Vector(lane, shuffle), ty);
            if origins.iter().copied().all(is_taken) {
                return Some(vector);
            }
            for (index, origin) in (0..).zip(&mut origins).filter(|(_, origin)| is_taken(**origin)) {
                *origin = Origin { vector, index };
            }
        }
    }

    /// The vectors of type `whole` that have these halves.
    pub(super) fn joined(&mut self, halves: &[Value], whole: Type) -> Pieces {
        let join = |pair: &[Value]| {
            let vector = self.emit(Op::Vector(whole.half(), VectorOp::Splat(pair[0])), whole);
            self.emit(Op::Vector(whole.half(), VectorOp::Insert { vector, index: 1, scalar: pair[1] }), whole)
        };
        halves.chunks(2).map(join).collect()
    }

    /// The reverse.
    pub(super) fn halves(&mut self, pieces: &[Value], whole: Type) -> Pieces {
        let halves = pieces.iter().flat_map(|&vector| [0, 1].map(|index| VectorOp::Extract { vector, index }));
        halves.map(|extract| self.emit(Op::Vector(whole.half(), extract), whole.half())).collect()
    }

    pub(super) fn piece_at(&mut self, start: Address, ty: Type, index: usize) -> Address {
        self.displaced(start, index as i64 * i64::from(ty.size()))
    }

    fn is_scalar(&self, expr: ExprId) -> bool {
        self.body.exprs[expr].ty.class().is_scalar()
    }
}
