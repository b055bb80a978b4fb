//! Linker scripts in GNU ld's language, as trees. `link::layout` gives them their meaning.

mod builtin;
mod expression;
mod glob;
mod parse;
mod scanner;
mod version;

pub use builtin::builtin;
pub use expression::number;
pub use glob::{Glob, Head};
pub use parse::{Insertion, Parsed, Reader};
pub use version::{Language, Spellings, SymbolPattern, VersionNode};

use super::Name;
use crate::diag::{Fault, Loc};

/// What all the scripts of a link say, together.
#[derive(Default)]
pub struct Script {
    pub commands: Vec<Command>,
    pub regions: Vec<Region>,
    pub region_aliases: Vec<RegionAlias>,
    /// `PHDRS`
    pub segments: Vec<SegmentRule>,
    pub versions: Vec<VersionNode>,
    pub entry: Option<Name>,
    /// `EXTERN`
    pub externs: Vec<Name>,
    pub barriers: Vec<Barrier>,
    /// Whether `SIZEOF_HEADERS` is used, which asks for the ELF headers to be loaded.
    pub loads_headers: bool,
    pub input_rule_count: u32,
    /// No `-T` script has replaced the built-in one.
    pub is_builtin: bool,
}

/// `REGION_ALIAS(alias, region)`
pub struct RegionAlias {
    pub alias: Name,
    pub region: Name,
}

/// `NOCROSSREFS`: the output sections `from` must not refer to those `to`, except each to itself.
pub struct Barrier {
    pub from: Vec<Name>,
    pub to: Vec<Name>,
}

impl Script {
    fn forbid_references_among(&mut self, sections: Vec<Name>) {
        self.barriers.push(Barrier { from: sections.clone(), to: sections });
    }

    /// The index in `regions` of the one with this name or alias.
    pub fn find_region(&self, name: Name) -> Option<usize> {
        let name = self.region_aliases.iter().find(|it| it.alias == name).map_or(name, |it| it.region);
        self.regions.iter().position(|region| region.name == name)
    }
}

pub enum Command {
    Assign(Assignment),
    /// An expression that is there for the `ASSERT` in it.
    Check(Expr),
    Output(Box<OutputRule>),
    Inputs(InputRule),
    /// `BYTE` to `QUAD`
    Data {
        size: u8,
        value: Expr,
    },
    Fill(Fill),
}

impl Command {
    /// Its own expressions, without those of the commands inside it.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let operands = match self {
            Self::Assign(Assignment { value, .. })
            | Self::Check(value)
            | Self::Data { value, .. }
            | Self::Fill(Fill::Value(value)) => [Some(value), None, None],
            Self::Output(rule) => [&rule.address, &rule.load_address, &rule.align].map(Option::as_ref),
            Self::Inputs(_) | Self::Fill(Fill::Bytes(_)) => [None; 3],
        };
        operands.into_iter().flatten()
    }
}

/// Each command, outside and inside output sections, with whether it is inside one.
pub fn walk(commands: &[Command]) -> Vec<(&Command, bool)> {
    let mut all = Vec::new();
    for command in commands {
        all.push((command, false));
        if let Command::Output(rule) = command {
            all.extend(rule.body.iter().map(|inner| (inner, true)));
        }
    }
    all
}

pub struct Assignment {
    pub loc: Loc,
    /// `None` for the location counter.
    pub symbol: Option<Name>,
    pub value: Expr,
    /// `PROVIDE`: takes effect only if the symbol is used and has no other definition.
    pub is_provided: bool,
    pub is_hidden: bool,
}

pub enum Fill {
    /// A plain hexadecimal number, as wide as it was written.
    Bytes(Vec<u8>),
    /// Four bytes, most significant first.
    Value(Expr),
}

#[derive(Default)]
pub struct OutputRule {
    pub loc: Loc,
    pub name: Name,
    pub address: Option<Expr>,
    pub kind: OutputKind,
    /// `AT(...)`
    pub load_address: Option<Expr>,
    pub align: Option<Expr>,
    /// `ALIGN_WITH_INPUT`
    pub pads_load_address: bool,
    pub input_align: Option<Expr>,
    /// `ONLY_IF_RW` or `ONLY_IF_RO`
    pub only_if_writable: Option<bool>,
    pub body: Vec<Command>,
    pub region: Option<Name>,
    pub load_region: Option<Name>,
    pub segments: Vec<Name>,
    pub fill: Option<Fill>,
    /// It was made up for a section that the script does not mention.
    pub is_orphan: bool,
    /// It is part of an `OVERLAY`, and so shares its address.
    pub is_overlaid: bool,
}

impl OutputRule {
    pub fn discards(&self) -> bool {
        self.name == b"/DISCARD/"
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.body.iter().filter_map(|command| if let Command::Assign(it) = command { Some(it) } else { None })
    }

    pub fn moves_dot(&self) -> bool {
        self.assignments().any(|assignment| assignment.symbol.is_none())
    }

    pub fn has_data(&self) -> bool {
        self.body.iter().any(|command| matches!(command, Command::Data { .. }))
    }

    /// Moving `.` keeps a section even if it is empty, except with the idiom `. = ALIGN(. != 0 ? n : 1)`.
    pub fn keeps_empty(&self) -> bool {
        self.assignments().any(|assignment| match &assignment.value {
            Expr::Call(Function::AlignDot, arguments) if matches!(arguments[..], [Expr::Conditional(_)]) => false,
            _ => assignment.symbol.is_none(),
        })
    }

    pub fn input_rules(&self) -> impl Iterator<Item = &InputRule> {
        self.body.iter().filter_map(|command| if let Command::Inputs(rule) = command { Some(rule) } else { None })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OutputKind {
    #[default]
    Ordinary,
    NoLoad,
    ReadOnly,
    /// `COPY`, `INFO` and their synonyms
    Unallocated,
}

/// `file(section ...)`
pub struct InputRule {
    /// A section goes to the rule with the lowest number that matches it.
    pub number: u32,
    pub file: FilePattern,
    pub excluded: Vec<FilePattern>,
    pub sorts_files: bool,
    pub sections: Vec<SectionPattern>,
    pub flags: FlagTest,
    pub keeps: bool,
}

/// `INPUT_SECTION_FLAGS`: the `SHF_*` that must be set, and those that must be clear.
#[derive(Default)]
pub struct FlagTest {
    pub set: u64,
    pub clear: u64,
}

pub struct FilePattern {
    /// The part before the colon in `archive:member`.
    pub archive: Option<Glob>,
    pub name: Glob,
}

pub struct SectionPattern {
    pub name: Glob,
    pub excluded: Vec<FilePattern>,
    /// The most significant first.
    pub sort: Vec<SortKey>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SortKey {
    Name,
    Alignment,
    InitPriority,
}

/// A line of `MEMORY`.
pub struct Region {
    pub name: Name,
    pub attributes: Name,
    pub origin: Expr,
    pub length: Expr,
}

/// A line of `PHDRS`.
#[derive(Default)]
pub struct SegmentRule {
    pub name: Name,
    pub kind: u32,
    pub has_headers: bool,
    pub load_address: Option<Expr>,
    pub flags: Option<Expr>,
}

pub enum Expr {
    Number(u64),
    Dot,
    Symbol(Loc, Name),
    Binary(Loc, Operator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    /// A function of values.
    Call(Function, Vec<Expr>),
    /// A function of a section, region or symbol.
    Query(Loc, Query, Name),
    Assert(Loc, Box<Expr>, Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
    Max,
    Min,
    /// `ALIGN(value, alignment)`
    Align,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Negate,
    Complement,
    Not,
    Absolute,
    AlignDot,
    Log2Ceiling,
    HeadersSize,
    MaxPageSize,
    CommonPageSize,
    /// `SEGMENT_START("name", default)`
    SegmentStart(Name),
    DataSegmentAlign,
    DataSegmentRelroEnd,
    DataSegmentEnd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Address,
    LoadAddress,
    Size,
    Alignment,
    Origin,
    Length,
    Defined,
}

impl Expr {
    pub fn as_symbol(&self) -> Option<Name> {
        if let Self::Symbol(_, name) = self { Some(name) } else { None }
    }

    /// The operand, if this is a call of `ABSOLUTE`.
    pub fn as_absolute(&self) -> Option<&Self> {
        if let Self::Call(Function::Absolute, operands) = self { operands.first() } else { None }
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Symbol(..) | Self::Number(_) | Self::Dot | Self::Query(..) => &[],
            Self::Binary(_, _, operands) => &operands[..],
            Self::Conditional(operands) => &operands[..],
            Self::Call(_, operands) => operands,
            Self::Assert(_, condition, _) => std::slice::from_ref(condition),
        }
    }

    /// Visits it and all expressions inside it.
    fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        visitor(self);
        for operand in self.operands() {
            operand.visit(visitor);
        }
    }

    /// The symbols whose values it uses.
    pub fn symbols(&self) -> Vec<Name> {
        let mut names = Vec::new();
        self.visit(&mut |expr| names.extend(expr.as_symbol()));
        names
    }

    /// The name in each `SEGMENT_START`.
    pub fn segments(&self) -> Vec<Name> {
        let mut names = Vec::new();
        self.visit(&mut |expr| {
            if let Self::Call(Function::SegmentStart(name), _) = expr {
                names.push(*name);
            }
        });
        names
    }

    /// Whether it asks if the symbol is defined, and so can do without it.
    pub fn tests(&self, symbol: Name) -> bool {
        matches!(*self, Self::Query(_, Query::Defined, name) if name == symbol)
            || self.operands().iter().any(|operand| operand.tests(symbol))
    }

    /// Whether the value moves with a position-independent image, given which symbols do.
    pub fn moves(&self, symbol_moves: &impl Fn(Name) -> bool) -> bool {
        let any = |operands: &[Self]| operands.iter().any(|operand| operand.moves(symbol_moves));
        match self {
            Self::Dot | Self::Query(_, Query::Address, _) => true,
            Self::Call(function, _) => matches!(function, Function::AlignDot | Function::SegmentStart(_)),
            Self::Symbol(_, name) => symbol_moves(name),
            Self::Binary(_, Operator::Subtract, operands) => any(&operands[..1]) && !any(&operands[1..]),
            Self::Binary(_, Operator::Add | Operator::And | Operator::Align | Operator::Max | Operator::Min, both) => {
                any(&both[..])
            }
            Self::Conditional(operands) => any(&operands[1..]),
            _ => false,
        }
    }
}

/// A fault at a place in a script, as an error that the link shows with the script's text.
#[derive(Debug)]
pub struct ScriptFault(pub Fault);

impl std::fmt::Display for ScriptFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for ScriptFault {}

pub fn fault(loc: Loc, message: impl Into<String>) -> anyhow::Error {
    ScriptFault(Fault::new(loc, message)).into()
}
