//! Profiles: counts how often each function is called and each edge is taken, and later turns the counts into weights.
//!
//! Both work on the IR as it comes from lowering, which is the same in both builds. A unit's counters are a table of
//! 64-bit words, which `runtime/helpers/profile.c` adds to a file of the same form when the program ends:
//!
//! | Words | Meaning |
//! |---|---|
//! | 4 | [`MAGIC`], a hash of all the keys, the number of words, and the greatest count of the whole program |
//! | 2 for each function | Its key, which is a hash of its name and its branches, and the number of its counts |
//! | then its counts | Its calls, and then each way out of each branch and switch |
//!
//! Counts only ever become weights, so a wrong one costs speed and nothing else.

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Context;
use super::rewriter::{Rewriter, rewrite};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{
    Access, Address, Base, BinaryOp, Block, BlockId, Contents, Data, DataKind, EdgeWeight, Function, Inst, Module, Op,
    Piece, Reach, Sign, Symbol, SymbolId, SymbolKind, SymbolRef, Type, Value,
};

const MAGIC: u64 = u64::from_le_bytes(*b"tc-prof1");
const HEADER_WORDS: usize = 4;
/// In memory, the runtime keeps a link and the file's path in front of the table.
const RUNTIME_WORDS: usize = 2;
const WORD_BYTES: usize = 8;
/// Code is hot if the program's busiest edge is taken at most this many times as often.
const HOT_RATIO: f32 = 2000.0;
/// Before the program's own constructors, which may end it.
const CONSTRUCTOR_PRIORITY: u16 = 100;

/// The blocks that an instruction chooses between, each once. Empty if it makes no choice.
fn ways(function: &Function, op: &Op) -> Vec<BlockId> {
    let mut ways = Vec::new();
    if matches!(op, Op::Branch { .. } | Op::Switch(..)) {
        let mut seen = HashSet::new();
        function.for_each_target(op, |target| ways.extend(seen.insert(target).then_some(target)));
    }
    // A counter may need a register that a landing pad does not have.
    ways.retain(|&way| !function.blocks[way].is_unwinding);
    if ways.len() > 1 { ways } else { Vec::new() }
}

/// What a function's counts are filed under.
struct Record {
    key: u64,
    count: usize,
}

impl Record {
    fn of(function: &Function, module: &Module) -> Self {
        let mut key = xxh3_64(module.symbols[function.symbol].name.as_deref().unwrap_or_default());
        let mut count = 1;
        for way in function.insts.iter().flat_map(|inst| ways(function, &inst.op)) {
            key = xxh3_64_with_seed(&way.0.to_le_bytes(), key);
            count += 1;
        }
        Self { key, count }
    }
}

/// Adds counters to the functions, and their table to the module. Returns a constructor that tells the runtime of it.
pub fn add_counters(functions: Vec<&mut Function>, module: &mut Module, path: &[u8], context: Context) -> Function {
    let table = new_symbol(module, Symbol { align: WORD_BYTES as u32, ..Symbol::default() });
    let mut pieces = Vec::new();
    let mut length = HEADER_WORDS;
    let mut keys = 0;
    // The constructor must keep to the same registers and instructions as the rest.
    let (restrictions, extensions) = functions.first().map(|it| (it.restrictions, it.extensions)).unwrap_or_default();
    for function in functions {
        let Record { key, count } = Record::of(function, module);
        pieces.push(piece(length, &[key, count as u64]));
        count_edges(function, table, length + 2, context);
        keys = xxh3_64_with_seed(&key.to_le_bytes(), keys);
        length += 2 + count;
    }
    pieces.insert(0, piece(0, &[MAGIC, keys, length as u64]));
    let size = offset_of(length) as u64;
    module.data.push(Data {
        symbol: table.id,
        size,
        kind: DataKind::Writable,
        is_on_demand: true,
        is_spelled_out: false,
        pieces,
    });

    let name = new_symbol(module, Symbol::default());
    let pieces = vec![Piece { offset: 0, contents: Contents::Bytes(path.into()) }];
    let size = path.len() as u64 + 1;
    module.data.push(Data {
        symbol: name.id,
        size,
        kind: DataKind::String,
        is_on_demand: true,
        is_spelled_out: false,
        pieces,
    });
    Function { restrictions, extensions, ..constructor(module, [table, name], context) }
}

fn new_symbol(module: &mut Module, symbol: Symbol) -> SymbolRef {
    let align = symbol.align.max(1) as u8;
    let id = SymbolId::push(&mut module.symbols, symbol);
    SymbolRef { id, reach: Reach::Local, thread_local: None, align, may_be_absent: false }
}

fn offset_of(word: usize) -> usize {
    (RUNTIME_WORDS + word) * WORD_BYTES
}

fn piece(first_word: usize, words: &[u64]) -> Piece {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Piece { offset: offset_of(first_word) as u64, contents: Contents::Bytes(bytes) }
}

fn constructor(module: &mut Module, arguments: [SymbolRef; 2], context: Context) -> Function {
    let name = Some(b"__tc_profile_unit"[..].into());
    let symbol =
        Symbol { name, kind: SymbolKind::Function, constructor: Some(CONSTRUCTOR_PRIORITY), ..Symbol::default() };
    let insts = [Op::Label(BlockId(0)), Op::Return(None)].map(|op| Inst { op, ty: Type::Void, loc: Loc::NONE });
    let mut function = Function {
        symbol: new_symbol(module, symbol).id,
        insts: insts.into(),
        blocks: vec![Block::default()],
        ..Function::default()
    };
    rewrite(&mut function, context, |out, op| {
        if let Op::Return(_) = op {
            let arguments = arguments.map(|symbol| out.emit(Op::Address(Base::Symbol(symbol).into()), out.word));
            out.call("__tc_profile_register", &arguments);
        }
        None
    });
    function
}

/// Leads each edge through a block of its own that counts it. The function's counts start at `first_word`.
fn count_edges(function: &mut Function, table: SymbolRef, first_word: usize, context: Context) {
    let mut next_word = first_word;
    rewrite(function, context, |out, mut op| {
        let is_entry = next_word == first_word;
        let mut count = |out: &mut Rewriter| {
            increment(out, Address { base: Base::Symbol(table), offset: offset_of(next_word) as i32 });
            next_word += 1;
        };
        if is_entry {
            let label = out.emit(op, Type::Void);
            count(out);
            return Some(label);
        }
        let ways = ways(out.function, &op);
        if ways.is_empty() {
            return None;
        }
        let detours: HashMap<_, _> = ways.iter().map(|&way| (way, out.new_block())).collect();
        out.function.map_targets(&mut op, |way| detours[&way]);
        let choice = out.emit(op, Type::Void);
        for way in ways {
            out.emit(Op::Label(detours[&way]), Type::Void);
            count(out);
            out.emit(Op::Jump(way), Type::Void);
        }
        Some(choice)
    });
}

fn increment(out: &mut Rewriter, counter: Address) {
    let access = Access::plain(Type::I64);
    let old = out.emit(Op::Load { from: counter, access, sign: Sign::Unsigned }, Type::I64);
    let value = out.binary_with(BinaryOp::Add, old, 1);
    out.emit(Op::Store { to: counter, value, access }, Type::Void);
}

/// The counts of one unit, from its file.
pub struct Profile {
    counts: HashMap<u64, Vec<u64>>,
    greatest: u64,
}

impl Profile {
    /// `None` if the file is not a whole profile.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
        let &[MAGIC, _, length, greatest] = words.first_chunk::<HEADER_WORDS>()? else { return None };
        let mut rest = words.get(HEADER_WORDS..usize::try_from(length).ok()?)?;
        let mut counts = HashMap::new();
        while let Some((&[key, count], after)) = rest.split_first_chunk() {
            let own;
            (own, rest) = after.split_at_checked(usize::try_from(count).ok()?)?;
            counts.insert(key, own.to_vec());
        }
        Some(Self { counts, greatest })
    }

    /// Gives a function its heat, and its edges their weights. Returns false if it has changed since it was counted.
    pub fn apply(&self, function: &mut Function, module: &Module) -> bool {
        let Record { key, count } = Record::of(function, module);
        let Some(counts) = self.counts.get(&key).filter(|counts| counts.len() == count) else { return false };
        let hot_count = (self.greatest as f32 / HOT_RATIO).max(2.0);
        function.heat = Some(counts[0] as f32 / hot_count);
        let mut rest = &counts[1..];
        for value in (0..function.insts.len()).map(Value::new) {
            let ways = ways(function, &function.insts[value].op);
            let own = rest.split_off(..ways.len()).expect("they were counted");
            if let Some(greatest) = own.iter().copied().max().filter(|&greatest| greatest > 0) {
                // Rounding up keeps an edge that was taken apart from one that never was.
                let scale = greatest.div_ceil(u16::MAX.into());
                let weight =
                    |(target, count): (BlockId, &u64)| EdgeWeight { target, weight: count.div_ceil(scale) as u32 };
                function.edge_weights.insert(value, ways.into_iter().zip(own).map(weight).collect());
            }
        }
        true
    }
}
