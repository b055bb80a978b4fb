//! A function as the optimiser holds it: in SSA form, with a list of instructions for each block.
//!
//! [`Function::insts`] is only an arena here. Constants and the addresses of slots and symbols *float*: they are in
//! no block, and equal ones are one value. A block starts with its phis, which have an input for each predecessor.

use std::ops::{Index, IndexMut};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::diag::Loc;
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{
    self, Access, Address, Base, BlockId, EdgeWeight, Function, Inst, Op, PhiId, ScopeId, Sign, SlotId, Type, Value,
    WideId,
};
use crate::opt::Remark;
use crate::opt::analysis::Cache;
use crate::opt::pipeline::{Change, Resting};
use crate::opt::pool::Pool;
use crate::target::intrinsics::Effect;

pub type Inputs = Vec<(BlockId, Value)>;

/// All but `insts` is set by [`Graph::update_cfg`].
#[derive(Clone, Default)]
pub struct Block {
    pub insts: Vec<Value>,
    /// Each appears once, however many edges there are.
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// Its position in [`Graph::order`].
    pub rank: u32,
    /// It dominates the blocks from its own rank up to this one.
    pub last_dominated: u32,
    /// The rank of its immediate dominator.
    pub dominator: u32,
}

#[derive(Clone)]
pub struct Graph {
    pub function: Function,
    pub blocks: Vec<Block>,
    pub entry: BlockId,
    /// The reachable blocks. Each is followed by those that it dominates, and only edges into loops lead back.
    pub order: Vec<BlockId>,
    /// The type of pointers.
    pub word: Type,
    /// Where each call stands among the slots' live ranges. These no longer count instructions, but keep their order.
    pub call_positions: Vec<u32>,
    /// How many levels of calls have been inlined into it.
    pub inlining_depth: u32,
    /// How many scopes of [`ir::Restrict`] it has.
    pub scope_count: u8,
    /// The one among them that is for its own parameters.
    pub parameter_scope: Option<ScopeId>,
    pub remarks: Vec<Remark>,
    /// Set for the late passes.
    pub pool: Option<Pool>,
    pub analyses: Cache,
    pub resting: Resting,
    floating: HashMap<(Op, Type), Value>,
    wide_ids: HashMap<u128, WideId>,
    /// What replaces each value, until [`Graph::apply_replacements`].
    replacements: Vec<Option<Value>>,
}

impl Index<Value> for Graph {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.function.insts[value]
    }
}

impl IndexMut<Value> for Graph {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.function.insts[value]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Graph {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

impl Op {
    /// Whether its result depends on its operands alone, and it has no effect but perhaps to trap.
    #[inline]
    pub(super) fn is_pure(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Address(_)
                | Offset(..)
                | Unary(..)
                | Binary(..)
                | Compare(..)
                | Extend { .. }
                | Truncate(_)
                | IntToFloat(..)
                | FloatToInt(..)
                | FloatToFloat(_)
                | Bitcast(_)
                | Select(..)
                | IsConstant(_)
                | ObjectSize(..)
                | Subobject { .. }
                | Probe { .. }
                | High(_)
                | WideningMul(..)
                | Overflows(_)
                | Vector(..)
                | MulAdd(..)
                | Intrinsic(_)
                | Neon(_)
                | Avx512(_)
        )
    }

    /// Whether it may run where the program would not have run it. Floating-point operations raise exceptions.
    pub(super) fn is_harmless(&self, ty: Type) -> bool {
        use ir::BinaryOp::*;
        let may_trap = matches!(self, Op::Binary(Div | UnsignedDiv | Rem | UnsignedRem, ..) | Op::FloatToInt(..));
        let is_on_integers = match *self {
            Op::Vector(lane, op) => !op.may_raise(lane),
            Op::Neon(instruction) => !instruction.mnemonic.is_floating(),
            Op::Avx512(call) => !call.id.get().is_floating,
            Op::Intrinsic(intrinsic) => intrinsic.id.family().effect == Effect::Pure,
            _ => ty.is_integer(),
        };
        self.is_pure() && is_on_integers && !may_trap
    }

    /// How a load or store reaches memory.
    #[inline]
    pub(super) fn access_mut(&mut self) -> Option<&mut Access> {
        if let Op::Load { access, .. } | Op::Store { access, .. } = self { Some(access) } else { None }
    }
}

impl Inst {
    /// About how many cycles after its operands its result is ready.
    pub(super) fn latency(&self) -> u32 {
        use ir::BinaryOp::*;
        match self.op {
            Op::Binary(Div | UnsignedDiv | Rem | UnsignedRem, ..) | Op::Unary(ir::UnaryOp::SquareRoot, _) => 12,
            Op::Load { .. } => 4,
            Op::Binary(Mul, ..) => 3,
            _ if self.ty.is_float() => 3,
            _ => 1,
        }
    }
}

impl Access {
    /// Whether nothing but this thread's own code can tell if and when it happens.
    #[inline]
    pub(super) fn is_ordinary(self) -> bool {
        !self.is_volatile && self.ordering.is_none()
    }
}

impl Graph {
    pub fn new(function: Function, word: Type) -> Self {
        let Op::Label(entry) = function.insts[0].op else { unreachable!("a function starts with a label") };
        let count = function.insts.len();
        // A function that was read from text may have been a graph before.
        let is_fresh = !function.is_optimized;
        let mut graph = Self {
            blocks: vec![Block::default(); function.blocks.len()],
            entry,
            order: Vec::new(),
            word,
            call_positions: vec![0; function.calls.len()],
            inlining_depth: 0,
            scope_count: 0,
            parameter_scope: None,
            remarks: Vec::new(),
            pool: None,
            analyses: Cache::default(),
            resting: Resting::default(),
            floating: HashMap::new(),
            wide_ids: HashMap::new(),
            replacements: Vec::new(),
            function,
        };
        if is_fresh {
            graph.function.follow_variables();
            graph.keep_variables_for_setjmp();
            graph.receive_parameters();
        }
        graph.fill_blocks(count);
        if is_fresh {
            graph.join_indirect_jumps();
        }
        graph.update_cfg();
        graph.apply_replacements();
        graph
    }

    fn keep_variables_for_setjmp(&mut self) {
        if self.function.calls_returns_twice {
            for slot in &mut self.function.slots {
                slot.scalar = None;
            }
        }
    }

    /// Sorts the first `count` instructions into their blocks, and lets the constants among them float.
    fn fill_blocks(&mut self, count: usize) {
        let mut block = self.entry;
        for value in (0..count).map(Value::new) {
            match self[value] {
                Inst { op: Op::Label(label), .. } => block = label,
                Inst { op, ty, .. } if op.floats() => {
                    let shared = match op {
                        Op::WideConst(id) => self.constant(self.function.wide_constants[id.index()] as Bits, ty),
                        _ => self.float(op, ty),
                    };
                    self.replace(value, shared);
                }
                Inst { op, .. } => {
                    match op {
                        Op::Call(call) => self.call_positions[call.index()] = value.0,
                        Op::EnterScope(scope) => self.scope_count = self.scope_count.max(scope.0.saturating_add(1)),
                        _ => {}
                    }
                    self[block].insts.push(value);
                }
            }
        }
    }

    /// Gives each scalar parameter a slot that is only read, so that its variable is like any other.
    fn receive_parameters(&mut self) {
        for index in 0..self.function.parameters.len() {
            let (passing, variable) = self.function.parameters[index];
            let ir::Passing::Scalar(ty, sign) = passing else { continue };
            if self.function.slots[variable].scalar.is_none() {
                continue;
            }
            let incoming = self.new_variable(ty);
            let entry = self.entry;
            self.function.slots[incoming].is_restrict = self.function.slots[variable].is_restrict;
            self.function.parameters[index] = (passing, incoming);
            self.function.origins.bindings.note_parameter(variable, incoming);
            let from = Base::Slot(incoming).into();
            let value = self.add(Op::Load { from, access: Access::plain(ty), sign }, ty.widened(), self.function.loc);
            let store = self.store_variable(variable, value);
            self[entry].insts.extend([value, store]);
        }
    }

    /// Leaves one `IndirectJump`, which is the only way into the blocks that have symbols. With one for each of an
    /// interpreter's instructions, the number of edges would be quadratic.
    fn join_indirect_jumps(&mut self) {
        let ends_indirectly = |block: &BlockId| {
            self[*block].insts.last().is_some_and(|&last| matches!(self[last].op, Op::IndirectJump(_)))
        };
        let jumping: Vec<_> = (0..self.blocks.len()).map(BlockId::new).filter(ends_indirectly).collect();
        if jumping.is_empty() {
            return;
        }
        for labelled in (0..self.blocks.len()).map(BlockId::new) {
            let described = &mut self.function.blocks[labelled];
            if let Some(symbol) = described.symbol.take_if(|_| !described.is_unwinding) {
                let door = self.new_block_before(labelled);
                self.function.blocks[door].symbol = Some(symbol);
            }
        }
        let dispatch = self.new_block();
        let target = self.new_variable(self.word);
        for block in jumping {
            let jump = self.terminator(block);
            let Op::IndirectJump(address) = std::mem::replace(&mut self[jump].op, Op::Jump(dispatch)) else { continue };
            let store = self.store_variable(target, address);
            self.insert_before_exit(block, store);
        }
        let address = self.load_variable(target);
        self[dispatch].insts = vec![address, self.add(Op::IndirectJump(address), Type::Void, Loc::NONE)];
    }

    /// An instruction that is in no block yet.
    #[inline]
    pub fn add(&mut self, op: Op, ty: Type, loc: Loc) -> Value {
        Value::push(&mut self.function.insts, Inst { op, ty, loc })
    }

    pub fn float(&mut self, op: Op, ty: Type) -> Value {
        *self
            .floating
            .entry((op, ty))
            .or_insert_with(|| Value::push(&mut self.function.insts, Inst { op, ty, loc: Loc::NONE }))
    }

    /// Each constant and constant address that the function has ever used.
    pub fn floating_ops(&self) -> impl Iterator<Item = Op> {
        self.floating.keys().map(|&(op, _)| op)
    }

    /// Of any scalar type, reduced to its width.
    pub fn constant(&mut self, bits: impl Into<Bits>, ty: Type) -> Value {
        let op = match (bits.into(), ty) {
            (bits, Type::I32) => Op::Const((bits as i32).into()),
            (bits, Type::F32) => Op::Const((bits as u32).into()),
            (bits, Type::I64 | Type::F64) => Op::Const(bits as i64),
            (bits, _) => Op::WideConst(self.wide_constant(bits as u128)),
        };
        self.float(op, ty)
    }

    /// Equal bits get one id, so that equal operations on them are found.
    fn wide_constant(&mut self, bits: u128) -> WideId {
        *self.wide_ids.entry(bits).or_insert_with(|| WideId::push(&mut self.function.wide_constants, bits))
    }

    /// The bits of a constant. Those of an integer are sign-extended.
    #[inline]
    pub fn bits(&self, value: Value) -> Option<Bits> {
        match self[value] {
            Inst { op: Op::Const(bits), ty: Type::F64, .. } => Some((bits as u64).into()),
            Inst { op: Op::Const(bits), .. } => Some(bits.into()),
            Inst { op: Op::WideConst(id), .. } => Some(self.function.wide_constants[id.index()] as Bits),
            _ => None,
        }
    }

    /// The value of an `I32` or `I64` constant.
    #[inline]
    pub fn integer(&self, value: Value) -> Option<i64> {
        if let Inst { op: Op::Const(bits), ty: Type::I32 | Type::I64, .. } = self[value] { Some(bits) } else { None }
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::push(&mut self.function.blocks, ir::Block::default())
    }

    /// A block that only jumps to `target`, whose phis the caller must see to.
    pub fn new_block_before(&mut self, target: BlockId) -> BlockId {
        let block = self.new_block();
        let jump = self.add(Op::Jump(target), Type::Void, Loc::NONE);
        self[block].insts.push(jump);
        block
    }

    /// `None` if the function has as many as there can be.
    pub fn new_scope(&mut self) -> Option<ScopeId> {
        let scope = ScopeId(self.scope_count);
        self.scope_count = self.scope_count.checked_add(1)?;
        Some(scope)
    }

    pub fn new_variable(&mut self, ty: Type) -> SlotId {
        SlotId::push(&mut self.function.slots, ir::Slot::variable(ty))
    }

    /// Whether an access there may be merged with its neighbours. One to a variable or an argument may not.
    pub fn is_in_memory(&self, address: Address) -> bool {
        let Base::Slot(slot) = address.base else { return true };
        self.function.slots[slot].scalar.is_none() && !self.function.slots[slot].is_in_transit
    }

    pub fn load_variable(&mut self, slot: SlotId) -> Value {
        let ty = self.function.slots[slot].scalar.expect("it is a variable");
        self.add(
            Op::Load { from: Base::Slot(slot).into(), access: Access::plain(ty), sign: Sign::Signed },
            ty.widened(),
            Loc::NONE,
        )
    }

    pub fn store_variable(&mut self, slot: SlotId, value: Value) -> Value {
        let ty = self.function.slots[slot].scalar.expect("it is a variable");
        self.add(Op::Store { to: Base::Slot(slot).into(), value, access: Access::plain(ty) }, Type::Void, Loc::NONE)
    }

    /// A call that stands where another does.
    pub fn add_call(&mut self, call: ir::Call, beside: ir::CallId) -> ir::CallId {
        self.call_positions.push(self.call_positions[beside.index()]);
        ir::CallId::push(&mut self.function.calls, call)
    }

    pub fn new_phi(&mut self, inputs: Inputs, ty: Type) -> Value {
        let phi = PhiId::push(&mut self.function.phis, inputs);
        self.add(Op::Phi(phi), ty, Loc::NONE)
    }

    /// The phis of a block, each with its inputs' id.
    pub fn phis(&self, block: BlockId) -> SmallVec<[(Value, PhiId); 4]> {
        let as_phi = |&value: &Value| if let Op::Phi(phi) = self[value].op { Some((value, phi)) } else { None };
        self[block].insts.iter().map_while(as_phi).collect()
    }

    #[inline]
    pub fn has_phis(&self, block: BlockId) -> bool {
        matches!(self[self[block].insts[0]].op, Op::Phi(_))
    }

    /// Changes which blocks the inputs of a block's phis come from.
    #[inline]
    pub fn map_phi_sources(&mut self, block: BlockId, replace: impl Fn(BlockId) -> BlockId) {
        for &value in &self.blocks[block.index()].insts {
            let Op::Phi(phi) = self.function.insts[value].op else { break };
            for (from, _) in &mut self.function.phis[phi] {
                *from = replace(*from);
            }
        }
    }

    /// For a block with one predecessor. Returns the number of its phis.
    pub fn replace_phis_by_sole_inputs(&mut self, block: BlockId) -> usize {
        let phis = self.phis(block);
        for &(value, phi) in &phis {
            let (_, input) = self.function.phis[phi][0];
            self.replace(value, input);
        }
        phis.len()
    }

    /// This searches all inputs, so asking for each of many predecessors takes quadratic time.
    pub fn input(&self, phi: PhiId, predecessor: BlockId) -> Value {
        let found = self.function.phis[phi].iter().find(|&&(from, _)| from == predecessor);
        let &(_, input) = found.expect("it has one for each predecessor");
        input
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> Value {
        *self[block].insts.last().expect("a block is closed")
    }

    /// The instructions that leave a block: its terminator, and any `asm goto` with its outputs before that.
    #[inline]
    pub fn exit(&self, block: BlockId) -> &[Value] {
        let insts = &self[block].insts[..];
        if self.function.asms.is_empty() { &insts[insts.len() - 1..] } else { self.exit_among(insts) }
    }

    #[inline(never)]
    fn exit_among<'a>(&self, insts: &'a [Value]) -> &'a [Value] {
        let jumps = |value: Value| matches!(self[value].op, Op::Asm(asm) if !self.function.asms[asm].labels.is_empty());
        let before = insts[..insts.len() - 1].iter().rposition(|&value| !matches!(self[value].op, Op::AsmOutput(_)));
        &insts[before.filter(|&position| jumps(insts[position])).unwrap_or(insts.len() - 1)..]
    }

    /// Where a block goes, if it ends in nothing but a `Jump`.
    #[inline]
    pub fn sole_jump(&self, block: BlockId) -> Option<BlockId> {
        match *self.exit(block) {
            [jump] if let Op::Jump(target) = self[jump].op => Some(target),
            _ => None,
        }
    }

    /// Whether one edge is the only way to a block, and its address is not taken.
    #[inline]
    pub fn has_one_way_in(&self, block: BlockId) -> bool {
        self[block].predecessors.len() == 1 && self.function.blocks[block].symbol.is_none()
    }

    /// Whether an edge leads on in [`Graph::order`], and so closes no cycle.
    #[inline]
    pub fn is_forward(&self, from: BlockId, to: BlockId) -> bool {
        self[from].rank < self[to].rank
    }

    /// The weights of a block's edges, if it has any. They belong to its terminator and name their targets, so they
    /// survive when blocks are cut or joined, and when a test is inverted. Some may be of edges that are gone.
    #[inline]
    pub fn weights(&self, block: BlockId) -> Option<&[EdgeWeight]> {
        self.function.edge_weights.get(&self.terminator(block)).map(Vec::as_slice)
    }

    /// The same, for the edges that there still are.
    pub fn live_weights(&self, block: BlockId) -> Option<Vec<EdgeWeight>> {
        let weights = self.weights(block)?;
        let successors: HashSet<_> = self[block].successors.iter().collect();
        let live = weights.iter().copied().filter(|edge| successors.contains(&edge.target));
        (successors.len() > 1).then(|| live.collect())
    }

    pub fn insert_before_exit(&mut self, block: BlockId, value: Value) {
        let position = self[block].insts.len() - self.exit(block).len();
        self[block].insts.insert(position, value);
    }

    /// This searches the block for `next`.
    pub fn insert_before(&mut self, block: BlockId, next: Value, value: Value) {
        let position = self[block].insts.iter().position(|&other| other == next).expect("it is in the block");
        self[block].insts.insert(position, value);
    }

    /// Changes where the edges of a block lead. They keep their weights, and phis are left alone.
    pub fn map_targets(&mut self, block: BlockId, mut replace: impl FnMut(BlockId) -> BlockId) {
        for value in SmallVec::<[Value; 2]>::from_slice(self.exit(block)) {
            let mut op = self[value].op;
            self.function.map_targets(&mut op, &mut replace);
            self[value].op = op;
        }
        let terminator = self.terminator(block);
        for edge in self.function.edge_weights.get_mut(&terminator).into_iter().flatten() {
            edge.target = replace(edge.target);
        }
    }

    pub fn redirect(&mut self, block: BlockId, old_target: BlockId, new_target: BlockId) {
        self.map_targets(block, |target| if target == old_target { new_target } else { target });
    }

    #[inline]
    pub fn map_operands(&mut self, value: Value, replace: impl FnMut(Value) -> Value) {
        self.function.map_operands_of(value, replace);
    }

    #[inline]
    pub fn for_each_operand(&self, value: Value, visit: impl FnMut(Value)) {
        self.function.for_each_operand(&self[value].op, visit);
    }

    /// The instructions of all reachable blocks.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.instructions_of(&self.order)
    }

    pub fn instructions_of(&self, blocks: &[BlockId]) -> impl Iterator<Item = Value> {
        blocks.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    pub fn instruction_count(&self) -> usize {
        self.order.iter().map(|&block| self[block].insts.len()).sum()
    }

    /// Notes that `new` is to stand for `old`, which is to leave its block.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replace_for_users(old, new);
        self.function.origins.bindings.note_replacement(old, new);
    }

    /// The same for a `new` that differs from `old` in a way that no user can tell. A debugger could, and so gets neither.
    #[inline]
    pub fn replace_for_users(&mut self, old: Value, new: Value) {
        if self.replacements.len() <= old.index() {
            self.replacements.resize(self.function.insts.len(), None);
        }
        self.replacements[old.index()] = Some(self.current(new)).filter(|&new| new != old);
    }

    /// What stands for `value` now.
    #[inline]
    pub fn current(&self, value: Value) -> Value {
        follow(&self.replacements, value)
    }

    /// Brings the operands of one instruction up to date.
    #[inline]
    pub fn refresh(&mut self, value: Value) {
        if !self.replacements.is_empty() {
            self.function.map_operands_of(value, |operand| follow(&self.replacements, operand));
        }
    }

    /// Brings all operands up to date, and takes what was replaced out of its block.
    pub fn apply_replacements(&mut self) -> Change {
        if self.replacements.is_empty() {
            return Change::Nothing;
        }
        let Self { function, blocks, order, replacements, .. } = self;
        for block in order {
            blocks[block.index()].insts.retain(|&value| {
                let stays = follow(replacements, value) == value;
                if stays {
                    function.map_operands_of(value, |operand| follow(replacements, operand));
                }
                stays
            });
        }
        self.replacements.clear();
        Change::Values
    }

    /// Does the same after a walk in [`Graph::order`] that has dropped what it replaced and refreshed the rest: only
    /// phis can use what comes later.
    pub fn finish_replacing_walk(&mut self) -> Change {
        if self.replacements.is_empty() {
            return Change::Nothing;
        }
        for &block in &self.order {
            for &value in &self.blocks[block.index()].insts {
                let Op::Phi(phi) = self.function.insts[value].op else { break };
                for (_, input) in &mut self.function.phis[phi] {
                    *input = follow(&self.replacements, *input);
                }
            }
        }
        self.replacements.clear();
        Change::Values
    }

    /// For a function that is to wait, or to be copied: frees what `-g` knows of instructions that are gone.
    pub fn prune_bindings(&mut self) {
        if self.function.origins.bindings.are_followed() {
            let mut is_alive = vec![false; self.function.insts.len()];
            self.instructions().for_each(|value| is_alive[value.index()] = true);
            self.function.prune_bindings(&is_alive);
        }
    }

    /// Takes the other instructions out of their blocks, and says whether there were any.
    pub fn retain(&mut self, mut stays: impl FnMut(Value) -> bool) -> bool {
        let mut has_removed = false;
        for &block in &self.order {
            let insts = &mut self.blocks[block.index()].insts;
            let before = insts.len();
            insts.retain(|&value| stays(value));
            has_removed |= insts.len() < before;
        }
        has_removed
    }

    /// Gives each block the instructions that `rewrite` appends for each of its present ones.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Self, BlockId, Value, &mut Vec<Value>)) {
        let mut spare = Vec::new();
        for rank in 0..self.order.len() {
            let block = self.order[rank];
            let mut old = std::mem::take(&mut self[block].insts);
            for value in old.drain(..) {
                rewrite(self, block, value, &mut spare);
            }
            self[block].insts = std::mem::replace(&mut spare, old);
        }
    }
}

#[inline]
fn follow(replacements: &[Option<Value>], mut value: Value) -> Value {
    while let Some(&Some(next)) = replacements.get(value.index()) {
        value = next;
    }
    value
}
