//! The assembler's symbols, and expressions over them.
//!
//! A [`Value`] holds one symbol at most. Anything richer, such as `(end - start) / 4`, is a nameless symbol that is
//! defined as an operation on two values, and is worked out once the layout is known.

use std::hash::BuildHasher;

use goblin::elf::sym::STT_GNU_IFUNC;
use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::stream::Position;
use crate::diag::{self, Loc};
use crate::id::Id;
use crate::isa::{Modifier, Ref, Value};
use crate::object::{Binding, Visibility};

/// Definitions that lean on each other deeper than this are taken to be circular.
const DEEPEST_DEFINITION: u32 = 500;
/// A definition that names another twice, which does the same, takes exponential time.
const MOST_VISITS: u32 = 1 << 16;

id_type!(pub SymbolRef => Symbol);

impl From<SymbolRef> for Value {
    fn from(symbol: SymbolRef) -> Self {
        Ref::Symbol(symbol.0).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    OrNot,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

impl Operator {
    /// As in GNU as, a true comparison is -1.
    pub fn apply(self, left: i64, right: i64) -> Result<i64, String> {
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Self::Divide | Self::Remainder if right == 0 => return Err("division by zero".into()),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.unbounded_shl(count),
            Self::ShiftRight => (left as u64).unbounded_shr(count) as i64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::OrNot => left | !right,
            Self::Xor => left ^ right,
            Self::Equal => -i64::from(left == right),
            Self::NotEqual => -i64::from(left != right),
            Self::Less => -i64::from(left < right),
            Self::LessOrEqual => -i64::from(left <= right),
            Self::Greater => -i64::from(left > right),
            Self::GreaterOrEqual => -i64::from(left >= right),
            Self::LogicalAnd => i64::from(left != 0 && right != 0),
            Self::LogicalOr => i64::from(left != 0 || right != 0),
        })
    }

    fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Definition {
    #[default]
    Undefined,
    At(Position),
    Equal(Value),
    Operation(Operator, Value, Value),
    Common {
        align: u64,
    },
    /// It turned out to have the name of another symbol, and is that one.
    Merged(SymbolRef),
}

/// Most names lie within their symbol, which saves an allocation, and a cache miss at each use.
pub type Name = SmallVec<[u8; 16]>;

#[derive(Default)]
pub struct Symbol {
    /// Empty for a place or expression that nobody named.
    pub name: Name,
    pub definition: Definition,
    /// Unless declared, a defined symbol is local and an undefined one global.
    pub binding: Option<Binding>,
    pub visibility: Visibility,
    pub is_unique: bool,
    /// It was given its value with `=` or `.set`, so its name may be defined again.
    pub is_redefinable: bool,
    /// A function whose calling convention keeps more registers than the usual one.
    pub has_variant_convention: bool,
    /// `STT_*`
    pub kind: u8,
    pub size: Value,
    /// Where it was defined, or else first used.
    pub loc: Loc,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Undefined)
    }

    pub fn equated(&self) -> Option<Value> {
        if let Definition::Equal(value) = self.definition { Some(value) } else { None }
    }

    pub fn is_equated(&self) -> bool {
        self.equated().is_some()
    }

    /// Whether it stays out of the symbol table unless something needs it there.
    pub fn is_temporary(&self) -> bool {
        self.name.is_empty() || self.name.starts_with(b".L")
    }

    pub fn is_local(&self) -> bool {
        match self.binding {
            Some(binding) => binding == Binding::Local && self.is_defined(),
            None => !matches!(self.definition, Definition::Undefined | Definition::Common { .. }),
        }
    }

    pub fn shown(&self) -> std::borrow::Cow<'_, str> {
        if self.name.is_empty() { ".".into() } else { diag::text(&self.name) }
    }
}

/// A number of bytes after a position.
#[derive(Clone, Copy)]
pub struct Location {
    pub position: Position,
    pub offset: i64,
}

/// An address: a symbol, and where it is if it is defined here.
#[derive(Clone, Copy)]
pub struct Term {
    pub symbol: SymbolRef,
    pub place: Option<Location>,
}

/// `plus@modifier - minus + addend`
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub plus: Option<Term>,
    pub minus: Option<Term>,
    pub addend: i64,
    pub modifier: Modifier,
}

impl Sum {
    pub fn constant(&self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.addend)
    }
}

/// How far the first position lies after the second, if that is known.
pub type Distance<'a> = &'a dyn Fn(Position, Position) -> Option<i64>;

/// The [`Distance`] before layout, which is known only where no gap lies between.
pub fn fixed_distance(to: Position, from: Position) -> Option<i64> {
    (to.stream == from.stream && to.gaps == from.gaps).then(|| to.offset.wrapping_sub(from.offset) as i64)
}

#[derive(Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    /// Each with its hash, so that growing the table reads no symbol.
    by_name: HashTable<(SymbolRef, u32)>,
    hasher: DefaultHashBuilder,
}

impl std::ops::Index<SymbolRef> for Symbols {
    type Output = Symbol;

    fn index(&self, symbol: SymbolRef) -> &Symbol {
        &self.all[symbol]
    }
}

impl std::ops::IndexMut<SymbolRef> for Symbols {
    fn index_mut(&mut self, symbol: SymbolRef) -> &mut Symbol {
        &mut self.all[symbol]
    }
}

impl Symbols {
    pub fn nameless(&mut self, definition: Definition) -> SymbolRef {
        SymbolRef::push(&mut self.all, Symbol { definition, ..Symbol::default() })
    }

    fn hash(&self, name: &[u8]) -> u32 {
        self.hasher.hash_one(name) as u32
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolRef> {
        let hash = self.hash(name);
        let is_it = |&(symbol, known_hash): &(SymbolRef, u32)| known_hash == hash && *self.all[symbol].name == *name;
        self.by_name.find(widen(hash), is_it).map(|&(symbol, _)| symbol)
    }

    /// The symbol of this name, which is made if it is new.
    pub fn named(&mut self, name: &[u8], loc: Loc) -> SymbolRef {
        self.find(name).unwrap_or_else(|| {
            let symbol = SymbolRef::push(&mut self.all, Symbol { loc, ..Symbol::default() });
            self.give_name(symbol, name);
            symbol
        })
    }

    /// Names a nameless symbol. The name must be free.
    pub fn give_name(&mut self, symbol: SymbolRef, name: &[u8]) {
        self.all[symbol].name = Name::from_slice(name);
        let hash = self.hash(name);
        self.by_name.insert_unique(widen(hash), (symbol, hash), |&(_, hash)| widen(hash));
    }

    /// Frees a symbol's name. What already refers to the symbol still does.
    pub fn take_name(&mut self, symbol: SymbolRef) {
        let name = std::mem::take(&mut self.all[symbol].name);
        if let Ok(entry) = self.by_name.find_entry(widen(self.hash(&name)), |&(known, _)| known == symbol) {
            entry.remove();
        }
    }

    /// The symbol that the next definition of this one's name defines. If the name was given a value with `=`, that is a
    /// new symbol with the same attributes, and earlier uses keep the earlier value.
    pub fn reopen(&mut self, symbol: SymbolRef) -> SymbolRef {
        if !self[symbol].is_redefinable {
            return symbol;
        }
        let name = self[symbol].name.clone();
        let Symbol { binding, visibility, kind, size, loc, .. } = self[symbol];
        self.take_name(symbol);
        self[symbol].binding = None;
        let fresh = self.named(&name, loc);
        self[fresh].binding = binding;
        self[fresh].visibility = visibility;
        self[fresh].kind = kind;
        self[fresh].size = size;
        fresh
    }

    /// `symbol`, what it is an alias of, and so on.
    pub fn lineage(&self, symbol: SymbolRef) -> impl Iterator<Item = &Symbol> {
        let original = |alias: &&Symbol| match alias.definition {
            Definition::Equal(Value { target: Ref::Symbol(index), .. }) => Some(&self[SymbolRef(index)]),
            Definition::Merged(other) => Some(&self[other]),
            _ => None,
        };
        std::iter::successors(Some(&self[symbol]), original).take(DEEPEST_DEFINITION as usize)
    }

    /// Whether it is an `ifunc` or an alias of one, whose place is only that of the resolver.
    #[inline]
    pub fn is_indirect(&self, symbol: SymbolRef) -> bool {
        self[symbol].kind == STT_GNU_IFUNC
            || self[symbol].is_equated() && self.lineage(symbol).any(|it| it.kind == STT_GNU_IFUNC)
    }

    pub fn define(&mut self, symbol: SymbolRef, definition: Definition, loc: Loc) -> Result<(), String> {
        let symbol = &mut self.all[symbol];
        if symbol.is_defined() {
            return Err(format!("symbol '{}' is already defined", symbol.shown()));
        }
        symbol.definition = definition;
        symbol.loc = loc;
        Ok(())
    }

    /// `left operator right`, as a number if it is one already.
    pub fn combine(&mut self, operator: Operator, left: Value, right: Value) -> Result<Value, String> {
        Ok(match (operator, left.constant(), right.constant()) {
            (_, Some(left), Some(right)) => operator.apply(left, right)?.into(),
            (Operator::Add, _, Some(right)) => left.plus(right),
            (Operator::Add, Some(left), _) => right.plus(left),
            (Operator::Subtract, _, Some(right)) => left.plus(right.wrapping_neg()),
            _ => match self
                .operate(operator, &left, &right, &fixed_distance, 0, &mut 0)
                .ok()
                .and_then(|sum| sum.constant())
            {
                Some(number) => number.into(),
                None => self.nameless(Definition::Operation(operator, left, right)).into(),
            },
        })
    }

    #[inline]
    pub fn evaluate(&self, value: &Value, distance: Distance) -> Result<Sum, String> {
        self.evaluate_within(value, distance, 0, &mut 0)
    }

    fn evaluate_within(&self, value: &Value, distance: Distance, depth: u32, visits: &mut u32) -> Result<Sum, String> {
        let Ref::Symbol(index) = value.target else { return Ok(Sum { addend: value.addend, ..Sum::default() }) };
        let symbol = SymbolRef(index);
        if depth > DEEPEST_DEFINITION {
            return Err(format!(
                "'{}' is defined in terms of itself, or passes the limit of {DEEPEST_DEFINITION} steps",
                self[symbol].shown()
            ));
        }
        *visits += 1;
        if *visits > MOST_VISITS {
            return Err(format!("this value passes the limit of {MOST_VISITS} uses of symbols"));
        }
        let address = |place| Sum { plus: Some(Term { symbol, place }), ..Sum::default() };
        let mut sum = match &self[symbol].definition {
            Definition::Undefined | Definition::Common { .. } => address(None),
            Definition::At(position) => address(Some(Location { position: *position, offset: 0 })),
            Definition::Merged(other) => self.evaluate_within(&(*other).into(), distance, depth + 1, visits)?,
            Definition::Operation(operator, left, right) => {
                self.operate(*operator, left, right, distance, depth + 1, visits)?
            }
            // An alias of a place has its own binding, so relocations name it and not what it stands for.
            Definition::Equal(value) => match self.evaluate_within(value, distance, depth + 1, visits)? {
                Sum {
                    plus: Some(Term { place: Some(Location { position, offset }), .. }),
                    minus: None,
                    addend,
                    modifier: Modifier::None,
                } => address(Some(Location { position, offset: offset.wrapping_add(addend) })),
                sum => sum,
            },
        };
        sum.addend = sum.addend.wrapping_add(value.addend);
        if value.modifier != Modifier::None {
            sum.modifier = value.modifier;
        }
        Ok(sum)
    }

    fn operate(
        &self,
        operator: Operator,
        left: &Value,
        right: &Value,
        distance: Distance,
        depth: u32,
        visits: &mut u32,
    ) -> Result<Sum, String> {
        let left = self.evaluate_within(left, distance, depth, visits)?;
        let right = self.evaluate_within(right, distance, depth, visits)?;
        let negated = Sum { plus: right.minus, minus: right.plus, addend: right.addend.wrapping_neg(), ..right };
        let number = match (operator, left.constant(), right.constant()) {
            (_, Some(left), Some(right)) => Some(operator.apply(left, right)?),
            (Operator::Add, ..) => return add(left, right, distance),
            (Operator::Subtract, ..) if right.modifier == Modifier::None => return add(left, negated, distance),
            _ if operator.compares() => {
                add(left, negated, distance)?.constant().map(|difference| operator.apply(difference, 0)).transpose()?
            }
            _ => None,
        };
        number.map(|addend| Sum { addend, ..Sum::default() }).ok_or_else(|| {
            let term = [left.plus, left.minus, right.plus, right.minus].into_iter().flatten().next();
            let name = term.map(|term| self[term.symbol].shown()).unwrap_or_default();
            format!("this operator needs numbers, and '{name}' is an address or is undefined")
        })
    }
}

/// The table uses both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Adds two sums, cancelling the addresses whose distance is known.
fn add(left: Sum, right: Sum, distance: Distance) -> Result<Sum, String> {
    let mut added = [left.plus, right.plus];
    let mut subtracted = [left.minus, right.minus];
    let mut addend = left.addend.wrapping_add(right.addend);
    for (plus, modifier) in added.iter_mut().zip([left.modifier, right.modifier]) {
        for minus in subtracted.iter_mut().filter(|_| modifier == Modifier::None) {
            let (Some(to), Some(from)) = (*plus, *minus) else { continue };
            let difference = match (to.place, from.place) {
                (Some(to), Some(from)) => distance(to.position, from.position)
                    .map(|gap| gap.wrapping_add(to.offset).wrapping_sub(from.offset)),
                _ => (to.symbol == from.symbol).then_some(0),
            };
            if let Some(difference) = difference {
                *plus = None;
                *minus = None;
                addend = addend.wrapping_add(difference);
            }
        }
    }
    if added.iter().all(Option::is_some) || subtracted.iter().all(Option::is_some) {
        return Err("the sum of two addresses has no value".into());
    }
    let modifier = if left.modifier == Modifier::None { right.modifier } else { left.modifier };
    Ok(Sum { plus: added[0].or(added[1]), minus: subtracted[0].or(subtracted[1]), addend, modifier })
}
