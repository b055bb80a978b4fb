//! Reads IR, and checks that every name in it is defined. [`Function::verify`] checks the rest.

use anyhow::{Result, anyhow, bail, ensure};
use hashbrown::{HashMap, HashSet};

use super::lexer::{self, LINE_END, Token};
use super::syntax::Syntax;
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{
    Block, BlockId, Data, Function, Inst, Linkage, Module, Op, Passing, Slot, SlotId, Symbol, SymbolId, SymbolKind,
    Type, Value,
};

const PLACEHOLDER: Inst = Inst { op: Op::Unreachable, ty: Type::Void, loc: Loc::NONE };

pub struct Parser<'a> {
    /// The type of pointers.
    pub word: Type,
    /// The one that is being read. Its values are numbered by first mention until its end.
    pub function: Function,
    body: Body<'a>,
    module: Module,
    symbols: HashMap<Vec<u8>, SymbolId>,
    tokens: Vec<Token<'a>>,
    position: usize,
    /// The furthest position that any attempt has reached, which is where a fault in the syntax is.
    furthest: usize,
}

/// What is known of the function that is being read.
#[derive(Default)]
struct Body<'a> {
    values: HashMap<&'a str, Value>,
    slots: HashMap<&'a str, SlotId>,
    blocks: HashMap<&'a str, BlockId>,
    declared_slots: HashSet<SlotId>,
    /// The instructions in the order of their lines.
    lines: Vec<Value>,
    /// Those that are written as operands.
    constants: Vec<Value>,
}

/// An error starts with the number of its line. A symbol that is not declared is external.
pub fn parse(text: &str, word: Type) -> Result<(Module, Vec<Function>)> {
    let mut parser = Parser {
        word,
        function: Function::default(),
        body: Body::default(),
        module: Module::default(),
        symbols: HashMap::new(),
        tokens: lexer::tokens(text),
        position: 0,
        furthest: 0,
    };
    let mut functions = Vec::new();
    while let Some(&Token { line, .. }) = parser.tokens.get(parser.position) {
        if parser.accept("function") {
            parser.definition().ok_or_else(|| parser.syntax_error())?;
            functions.push(parser.finish_function().map_err(|error| anyhow!("{line}: in this function, {error}"))?);
        } else {
            parser.declaration().ok_or_else(|| parser.syntax_error())?;
        }
    }
    Ok((parser.module, functions))
}

impl<'a> Parser<'a> {
    /// Takes the next token, if `read` makes something of it.
    pub fn token<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let result = read(self.tokens.get(self.position)?.text)?;
        self.position += 1;
        self.furthest = self.furthest.max(self.position);
        Some(result)
    }

    pub fn expect(&mut self, word: &str) -> Option<()> {
        self.token(|text| (text == word).then_some(()))
    }

    pub fn accept(&mut self, word: &str) -> bool {
        self.expect(word).is_some()
    }

    /// A name after its sign, as in `%sum`.
    pub fn name(&mut self, sign: char) -> Option<&'a str> {
        self.token(|text| text.strip_prefix(sign))
    }

    /// Goes back to where it was if `parse` fails.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = parse(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    pub fn list<T>(&mut self, open: &str, close: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.accept(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    pub fn value(&mut self, name: &'a str) -> Value {
        *self.body.values.entry(name).or_insert_with(|| Value::push(&mut self.function.insts, PLACEHOLDER))
    }

    pub fn constant(&mut self, op: Op, ty: Type) -> Value {
        let value = Value::push(&mut self.function.insts, Inst { op, ty, loc: Loc::NONE });
        self.body.constants.push(value);
        value
    }

    pub fn slot(&mut self, name: &'a str) -> SlotId {
        *self.body.slots.entry(name).or_insert_with(|| SlotId::push(&mut self.function.slots, Slot::default()))
    }

    pub fn block(&mut self) -> Option<BlockId> {
        let name = self.token(|text| text.starts_with(char::is_alphabetic).then_some(text))?;
        Some(
            *self.body.blocks.entry(name).or_insert_with(|| BlockId::push(&mut self.function.blocks, Block::default())),
        )
    }

    pub fn symbol(&mut self, name: Vec<u8>) -> SymbolId {
        *self.symbols.entry(name).or_insert_with_key(|name| {
            let symbol = Symbol { name: Some(name[..].into()), linkage: Linkage::External, ..Symbol::default() };
            SymbolId::push(&mut self.module.symbols, symbol)
        })
    }

    fn syntax_error(&self) -> anyhow::Error {
        match self.tokens.get(self.furthest) {
            Some(Token { text: LINE_END, line }) => anyhow!("{line}: the line ends too soon"),
            Some(Token { text, line }) => anyhow!("{line}: unexpected '{text}'"),
            None => anyhow!("{}: the text ends inside a function", self.tokens.last().map_or(1, |last| last.line)),
        }
    }

    /// `symbol @name ...` or `data @name ...`
    fn declaration(&mut self) -> Option<()> {
        if self.accept("data") {
            let data = Data::parse(self)?;
            self.module.data.push(data);
        } else {
            self.expect("symbol")?;
            let id = SymbolId::parse(self)?;
            let declared = Symbol::parse(self)?;
            let symbol = &mut self.module.symbols[id];
            *symbol = Symbol { name: symbol.name.take(), ..declared };
        }
        self.expect(LINE_END)
    }

    /// `@name ( parameters ) signature { lines }`
    fn definition(&mut self) -> Option<()> {
        let symbol = SymbolId::parse(self)?;
        self.module.symbols[symbol].kind = SymbolKind::Function;
        let parameters = self.list("(", ")", Self::parameter)?;
        let heading = Function::parse(self)?;
        let is_optimized = !self.accept("unoptimized");
        let Function { slots, aggregates, .. } = std::mem::take(&mut self.function);
        self.function = Function { symbol, parameters, slots, aggregates, is_optimized, ..heading };
        self.expect("{")?;
        self.number_indirect_targets();
        self.expect(LINE_END)?;
        while !self.accept("}") {
            self.attempt(Self::slot_declaration)
                .or_else(|| self.attempt(Self::label))
                .or_else(|| self.instruction())?;
            self.expect(LINE_END)?;
        }
        self.expect(LINE_END)
    }

    /// An indirect jump names no targets, so their numbers decide their order. It must be that of the text.
    fn number_indirect_targets(&mut self) {
        for words in self.tokens[self.position..].windows(4) {
            match [0, 1, 2, 3].map(|index| words[index].text) {
                [LINE_END, "}", ..] => break,
                [LINE_END, name, ":", "symbol"] => {
                    self.body.blocks.insert(name, BlockId::push(&mut self.function.blocks, Block::default()));
                }
                _ => {}
            }
        }
    }

    /// `$name : passing`. The slot of a scalar needs no other declaration.
    fn parameter(&mut self) -> Option<(Passing, SlotId)> {
        let (slot, passing) = Syntax::parse(self)?;
        if let Passing::Scalar(ty, _) = passing {
            self.declare(slot, Slot::variable(ty));
        }
        Some((passing, slot))
    }

    /// `$name = slot`
    fn slot_declaration(&mut self) -> Option<()> {
        let id = SlotId::parse(self)?;
        self.expect("=")?;
        let slot = Slot::parse(self)?;
        self.declare(id, slot);
        Some(())
    }

    fn declare(&mut self, id: SlotId, slot: Slot) {
        self.function.slots[id] = slot;
        self.body.declared_slots.insert(id);
    }

    /// `name : attributes`
    fn label(&mut self) -> Option<()> {
        self.tokens.get(self.position + 1).filter(|next| next.text == ":")?;
        let block = self.block()?;
        self.expect(":")?;
        self.function.blocks[block] = Block::parse(self)?;
        self.body.lines.push(Value::push(&mut self.function.insts, Inst { op: Op::Label(block), ..PLACEHOLDER }));
        Some(())
    }

    /// `%name : type = operation`, or an operation alone
    fn instruction(&mut self) -> Option<()> {
        let mut ty = Type::Void;
        let value = match self.name('%') {
            Some(name) => {
                self.expect(":")?;
                ty = Type::parse(self)?;
                self.expect("=")?;
                self.value(name)
            }
            None => Value::push(&mut self.function.insts, PLACEHOLDER),
        };
        let op = Op::parse(self)?;
        self.function.insts[value] = Inst { op, ty, loc: Loc::NONE };
        self.body.lines.push(value);
        if self.accept("weights") {
            let weights = Vec::parse(self)?;
            self.function.edge_weights.insert(value, weights);
        }
        Some(())
    }

    /// Puts the instructions in order, with the constants after the first label.
    fn finish_function(&mut self) -> Result<Function> {
        let mut function = std::mem::take(&mut self.function);
        let body = std::mem::take(&mut self.body);
        let Some((entry, rest)) = body.lines.split_first() else { bail!("there are no instructions") };
        let mut insts = Vec::new();
        let mut positions = HashMap::new();
        let mut labelled = HashSet::new();
        for &value in [entry].into_iter().chain(&body.constants).chain(rest) {
            let inst = function.insts[value];
            ensure!(positions.insert(value, Value::push(&mut insts, inst)).is_none(), "a value is defined twice");
            if let Op::Label(block) = inst.op {
                labelled.insert(block);
            }
        }
        require_all(&body.values, "%", |value| positions.contains_key(value))?;
        require_all(&body.slots, "$", |slot| body.declared_slots.contains(slot))?;
        require_all(&body.blocks, "", |block| labelled.contains(block))?;

        for inst in &mut insts {
            function.map_operands(&mut inst.op, |operand| positions[&operand]);
        }
        let edge_weights = function.edge_weights.drain().map(|(value, weights)| (positions[&value], weights)).collect();
        Ok(Function { insts, edge_weights, ..function })
    }
}

fn require_all<T>(names: &HashMap<&str, T>, sign: &str, is_defined: impl Fn(&T) -> bool) -> Result<()> {
    match names.iter().filter(|(_, item)| !is_defined(item)).map(|(name, _)| name).min() {
        Some(name) => bail!("'{sign}{name}' is not defined"),
        None => Ok(()),
    }
}
