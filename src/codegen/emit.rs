//! Hands a function's allocated instructions to the assembler.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::address::{Constant, Memory, Target};
use super::call_sites::{CallSites, may_throw};
use super::debug::{Point, Spot};
use super::mir::{self, Allocation, Edit, FrameOp, Kind, Label, Operand, Reg, RegSet};
use super::select::{Machine, Tables};
use super::{EntryPadding, FlowProtection, Options};
use crate::asm::{self, Cfi, TableKind, UnitSymbol, Value};
use crate::diag::Fault;
use crate::id::Id;
use crate::ir::{Function, Role, SymbolId};

pub struct Emitter<'a, M: Machine> {
    pub options: &'a Options,
    pub function: &'a Function,
    pub machine: &'a M,
    pub tables: &'a Tables,
    pub code: &'a mir::Code<M::Op>,
    pub layout: M::Layout,
    /// The registers to clear before each return.
    pub wiped: RegSet,
    /// Whether the instruction in hand runs after the prologue.
    pub has_frame: bool,
    /// Empty without `-g`.
    pub points: &'a [(Spot, Point)],
    pub points_passed: usize,
    pub out: &'a mut asm::Code,
}

/// How a target's emitter moves the stack pointer.
pub trait Framing {
    fn prologue(&mut self);
    fn epilogue(&mut self);
    /// `size` and `address` may be the same register.
    fn alloca(&mut self, size: Reg, address: Reg, align: u32);
    /// The unwind record that says where the stack arguments start, with or without the frame.
    fn frame_address(&self, has_frame: bool) -> Cfi;
    fn saved_registers(&self) -> impl Iterator<Item = SavedRegister>;
}

/// Where the prologue puts a register, for the unwinder.
#[derive(Clone, Copy)]
pub struct SavedRegister {
    /// In DWARF.
    pub number: u16,
    /// From the stack arguments.
    pub offset: i64,
}

/// How an indirect branch arrives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Landing {
    Call,
    /// At a label whose address is taken.
    Jump,
    TableJump,
}

/// What else a target's emitter provides.
pub trait Emit<T>: Framing {
    /// The alignment of functions and of hot loops, where speed counts for more than space.
    const FETCH_ALIGN: u64;
    /// Whether [`Self::pair`] is worth asking.
    const HAS_PAIRS: bool = false;

    /// The alignment that any instruction needs.
    fn instruction_align(&self) -> u64;
    fn table_kind(&self) -> TableKind {
        TableKind::Relative
    }
    /// Under [`FlowProtection::BRANCH`], comes first wherever an indirect branch may arrive.
    fn mark_landing(&mut self, landing: Landing);
    /// What comes before the prologue, and after the padding.
    fn begin(&mut self);
    fn edit(&mut self, edit: Edit);
    fn instruction(&mut self, instruction: &T, operands: &[Operand]) -> Result<(), Fault>;

    /// Writes an edit and the instruction after it as one, if it can.
    fn fuse(&mut self, _: Edit, _: &Kind<T>, _: &[Operand]) -> bool {
        false
    }
    /// Writes two instructions in a row as one, if it can.
    fn pair(&mut self, _: [(&T, &[Operand]); 2]) -> bool {
        false
    }
}

pub fn unit_symbol(symbol: SymbolId) -> UnitSymbol {
    UnitSymbol(symbol.0)
}

/// The assembler's first labels have the numbers of the code's.
pub fn label(label: Label) -> asm::Label {
    asm::Label(label.0)
}

impl<M: Machine> Emitter<'_, M>
where
    Self: Emit<M::Op>,
{
    pub fn run(mut self, allocation: &Allocation) -> Result<(), Fault> {
        let symbol = unit_symbol(self.function.symbol);
        for _ in 0..self.code.label_count {
            self.out.new_label();
        }
        self.constants();
        self.out.align(
            self.asked_align(self.options.alignment.functions, self.fetch_align()).max(self.instruction_align()),
        );
        self.begin_patchable_entry();
        self.out.define(symbol);
        self.pass(Spot::START);
        self.cfi(Cfi::Start);
        let mut call_sites = self.begin_call_sites()?;
        if self.tracks_branches() {
            self.mark_landing(Landing::Call);
        }
        self.nops(self.options.entry_padding_of(self.function).after);
        self.begin();
        self.instructions(&allocation.edits, call_sites.as_mut())?;
        if let Some(call_sites) = &call_sites {
            self.write_call_sites(call_sites);
        }
        self.cfi(Cfi::End);
        self.out.set_size(symbol);
        Ok(())
    }

    fn instructions(&mut self, mut edits: &[(u32, Edit)], mut call_sites: Option<&mut CallSites>) -> Result<(), Fault> {
        let code = self.code;
        let jump_targets = self.find_jump_targets();
        let table_targets = self.find_table_targets();
        let mut spot = Spot::FIRST;
        // An instruction that has been written already, together with an earlier instruction or edit.
        let mut written = None;
        for (index, inst) in code.insts.iter().enumerate() {
            let operands = code.operands_of(inst);
            let is_own = |edit: Option<&(u32, Edit)>| edit.is_some_and(|&(before, _)| before as usize == index);
            while is_own(edits.first()) {
                let (_, edit) = edits[0];
                edits = &edits[1..];
                self.pass(spot);
                spot = spot.next();
                if !is_own(edits.first()) && self.fuse(edit, &inst.kind, operands) {
                    written = Some(index);
                } else {
                    self.edit(edit);
                }
            }
            if !self.points.is_empty() {
                self.pass(spot);
                self.pass(spot.closing());
            }
            spot = spot.next();
            match &inst.kind {
                Kind::Machine(_) if written == Some(index) => {}
                Kind::Machine(op)
                    if let Some(sites) = &mut call_sites
                        && may_throw::<M>(self.function, inst) =>
                {
                    let start = self.label_here();
                    self.instruction(op, operands)?;
                    sites.calls.push((start, self.label_here()));
                }
                Kind::Machine(op) => match self.pair_with_next(index, (op, operands), edits) {
                    Some(next) => written = Some(next),
                    None => self.instruction(op, operands)?,
                },
                Kind::Label(place) => {
                    self.bind(*place, &jump_targets);
                    if self.tracks_branches() {
                        self.mark_label(*place, &table_targets);
                    }
                }
                Kind::Frame(op) => self.frame_op(*op),
                Kind::Nothing | Kind::Copy | Kind::InFrame(_) | Kind::Reserve(_) | Kind::Assign => {}
            }
        }
        self.pass(spot);
        Ok(())
    }

    fn frame_op(&mut self, op: FrameOp) {
        match op {
            FrameOp::Prologue if self.function.boundary.role == Role::Naked => {}
            FrameOp::Prologue => {
                self.has_frame = true;
                self.prologue();
            }
            FrameOp::Epilogue => self.epilogue(),
            FrameOp::RememberUnwindState => self.cfi(Cfi::RememberState),
            FrameOp::RestoreUnwindState => self.cfi(Cfi::RestoreState),
            FrameOp::DescribeFrame | FrameOp::DescribeNoFrame => {
                self.has_frame = op == FrameOp::DescribeFrame;
                self.cfi(self.frame_address(self.has_frame));
                self.describe_saved_registers(self.has_frame);
            }
        }
    }

    /// Writes the instruction at `index` together with the next that does anything, and gives the index of that.
    #[inline]
    fn pair_with_next(&mut self, index: usize, first: (&M::Op, &[Operand]), edits: &[(u32, Edit)]) -> Option<usize> {
        let code = Some(self.code).filter(|_| Self::HAS_PAIRS)?;
        let next = (index + 1..code.insts.len())
            .find(|&at| matches!(code.insts[at].kind, Kind::Machine(_) | Kind::Label(_) | Kind::Frame(_)))?;
        let Kind::Machine(second) = &code.insts[next].kind else { return None };
        let is_adjacent = edits.first().is_none_or(|edit| edit.0 as usize > next);
        (is_adjacent && self.pair([first, (second, code.operands_of(&code.insts[next]))])).then_some(next)
    }

    /// As with gcc, a section lists the places that may be patched.
    fn begin_patchable_entry(&mut self) {
        if self.options.entry_padding_of(self.function) == EntryPadding::default() {
            return;
        }
        let label = format!(".Lpatchable{}", self.function.symbol.0);
        self.record_place(&label, &format!("__patchable_function_entries, \"awo\", @progbits, {label}"));
        self.nops(self.options.entry_padding_of(self.function).before);
    }

    #[inline]
    fn nops(&mut self, count: u16) {
        if count > 0 {
            self.out.inline_asm(format!(".rept {count}; nop; .endr").into(), self.function.loc);
        }
    }

    /// Their labels follow those of the code, in order.
    fn constants(&mut self) {
        for constant in &self.tables.constants {
            match constant {
                Constant::Bits(bits, ty) => {
                    self.out.constant(&bits.to_le_bytes()[..ty.size() as usize], ty.size().next_power_of_two().into())
                }
                Constant::Wide(parts) => {
                    let bytes: Vec<u8> = parts.iter().flat_map(|part| part.to_le_bytes()).collect();
                    self.out.constant(&bytes, bytes.len() as u64)
                }
                Constant::JumpTable(targets) => {
                    self.out.jump_table(self.table_kind(), targets.iter().copied().map(label))
                }
            };
        }
    }

    /// Bare metal, where space is dearer, goes without.
    fn fetch_align(&self) -> u64 {
        if self.options.target.is_linux() && !self.options.is_compact { Self::FETCH_ALIGN } else { 1 }
    }

    /// For a field of [`Alignment`](super::Alignment).
    fn asked_align(&self, asked: Option<u32>, usual: u64) -> u64 {
        asked.map_or(usual, |bytes| if bytes == 0 { Self::FETCH_ALIGN } else { bytes.into() })
    }

    /// The labels that `-falign-jumps` applies to.
    fn find_jump_targets(&self) -> HashSet<Label> {
        let pairs = self.code.blocks.windows(2).take_while(|_| self.options.alignment.jumps.is_some());
        pairs.filter(|pair| !pair[0].flow.falls_through()).filter_map(|pair| pair[1].label).collect()
    }

    /// The labels in jump tables, if they need marks.
    fn find_table_targets(&self) -> HashSet<Label> {
        let tables = self.tables.constants.iter().take_while(|_| self.tracks_branches());
        let targets =
            tables.filter_map(|constant| if let Constant::JumpTable(all) = constant { Some(all) } else { None });
        targets.flatten().copied().collect()
    }

    fn mark_label(&mut self, place: Label, table_targets: &HashSet<Label>) {
        if self.function.blocks.get(place.index()).is_some_and(|block| block.symbol.is_some()) {
            self.mark_landing(Landing::Jump);
        } else if table_targets.contains(&place) {
            self.mark_landing(Landing::TableJump);
        }
    }

    #[inline]
    fn bind(&mut self, place: Label, jump_targets: &HashSet<Label>) {
        let block = self.function.blocks.get(place.index());
        let asked = self.options.alignment;
        let mut align = if block.is_some() && place.index() > 0 { self.asked_align(asked.labels, 1) } else { 1 };
        if block.is_some_and(|block| block.starts_hot_loop) {
            align = align.max(self.asked_align(asked.loops, self.fetch_align()));
        }
        if jump_targets.contains(&place) {
            align = align.max(self.asked_align(asked.jumps, 1));
        }
        if align > 1 {
            self.out.align(align);
        }
        self.out.bind(label(place));
        if let Some(symbol) = block.and_then(|block| block.symbol) {
            self.out.define(unit_symbol(symbol));
        }
    }

    /// Marks the point at `spot`, if there is one. Spots come in order.
    #[inline]
    fn pass(&mut self, spot: Spot) {
        if self.points.get(self.points_passed).is_some_and(|&(next, _)| next == spot) {
            self.out.point(self.points_passed as u32);
            self.points_passed += 1;
        }
    }
}

impl<M: Machine> Emitter<'_, M> {
    #[inline]
    pub fn tracks_branches(&self) -> bool {
        self.options.flow_protection.contains(FlowProtection::BRANCH)
    }

    /// Defines a label here, and adds its address to a section.
    pub fn record_place(&mut self, label: &str, section: &str) {
        let word = self.options.word().size();
        let text = format!("{label}: .pushsection {section}; .balign {word}; .{word}byte {label}; .popsection");
        self.out.inline_asm(text.into(), self.function.loc);
    }

    #[inline]
    pub fn cfi(&mut self, record: Cfi) {
        if self.options.unwind_tables || self.options.debug.is_some() {
            self.out.cfi(record);
        }
    }

    /// Tells the unwinder that the saved registers are in the frame, or else that they have their callers' values.
    pub fn describe_saved_registers(&mut self, are_in_frame: bool)
    where
        Self: Framing,
    {
        for SavedRegister { number, offset } in self.saved_registers().collect::<SmallVec<[_; 16]>>() {
            self.cfi(if are_in_frame { Cfi::Offset(number, offset) } else { Cfi::Restore(number) });
        }
    }

    /// What an address adds to its registers.
    #[inline]
    pub fn displacement(&self, memory: &Memory<u8>) -> Value {
        let target = match memory.target {
            Target::None => return i64::from(memory.offset).into(),
            Target::Symbol(symbol) => Value::from(unit_symbol(symbol)),
            Target::Constant(index) => asm::Label(self.code.label_count + index).into(),
        };
        target.with(memory.modifier).plus(memory.offset.into())
    }
}
