//! Prints IR. Values, slots and blocks are numbered afresh in the order in which they appear, so two functions that
//! differ only in their names have the same text.

use std::fmt;

use hashbrown::HashMap;

use super::syntax::Syntax;
use crate::id::Id;
use crate::ir::{BlockId, Function, Inst, Module, Op, Passing, Slot, SlotId, Symbol, SymbolId, Type, Value};

pub struct Printer<'a> {
    pub function: &'a Function,
    pub symbols: &'a [Symbol],
    text: String,
    value_numbers: HashMap<Value, usize>,
    block_numbers: HashMap<BlockId, usize>,
    slot_numbers: HashMap<SlotId, usize>,
    /// Those that have numbers, in that order.
    slots: Vec<SlotId>,
}

/// Symbols beyond those given go by their numbers.
pub fn print_function(function: &Function, symbols: &[Symbol]) -> String {
    let mut printer = Printer::new(function, symbols);
    let heading = printer.part(Printer::heading);
    // Only the slots that the code mentions are declared.
    let code = printer.part(Printer::code);
    let slots = printer.part(Printer::slot_declarations);
    format!("{heading}{slots}{code}}}\n")
}

/// The symbols and data of a unit.
pub fn print_declarations(module: &Module) -> String {
    let no_function = Function::default();
    let mut printer = Printer::new(&no_function, &module.symbols);
    for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
        printer.word("symbol");
        id.print(&mut printer);
        symbol.print(&mut printer);
        printer.end_line();
    }
    for data in &module.data {
        printer.word("data");
        data.print(&mut printer);
        printer.end_line();
    }
    printer.text
}

impl fmt::Display for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&print_function(self, &[]))
    }
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, symbols: &'a [Symbol]) -> Self {
        let mut value_numbers = HashMap::new();
        let mut block_numbers = HashMap::new();
        for (value, inst) in (0..).map(Value).zip(&function.insts) {
            if let Op::Label(block) = inst.op {
                block_numbers.insert(block, block_numbers.len());
            } else if inst.ty != Type::Void && !stands_inline(function, inst) {
                value_numbers.insert(value, value_numbers.len());
            }
        }
        let slot_numbers = HashMap::new();
        Self { function, symbols, text: String::new(), value_numbers, block_numbers, slot_numbers, slots: Vec::new() }
    }

    /// Adds a token, with a space in front where one reads better.
    pub fn word(&mut self, word: &str) {
        let is_attached = matches!(word, "," | ":" | "(" | ")" | "]" | "}");
        if !is_attached && !self.text.is_empty() && !self.text.ends_with([' ', '\n', '(', '[', '{', '&']) {
            self.text.push(' ');
        }
        self.attach(word);
    }

    pub fn attach(&mut self, word: &str) {
        self.text += word;
    }

    pub fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        print: impl Fn(&mut Self, T),
    ) {
        self.word(open);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.word(",");
            }
            print(self, item);
        }
        self.word(close);
    }

    pub fn value_number(&self, value: Value) -> Option<usize> {
        self.value_numbers.get(&value).copied()
    }

    pub fn block_number(&self, block: BlockId) -> Option<usize> {
        self.block_numbers.get(&block).copied()
    }

    pub fn slot_number(&mut self, slot: SlotId) -> usize {
        *self.slot_numbers.entry(slot).or_insert_with(|| {
            self.slots.push(slot);
            self.slots.len() - 1
        })
    }

    fn end_line(&mut self) {
        self.text.push('\n');
    }

    fn part(&mut self, print: fn(&mut Self)) -> String {
        print(self);
        std::mem::take(&mut self.text)
    }

    fn heading(&mut self) {
        let function = self.function;
        self.word("function");
        function.symbol.print(self);
        self.list("(", &function.parameters, ")", |printer, &(passing, slot)| (slot, passing).print(printer));
        function.print(self);
        if !function.is_optimized {
            self.word("unoptimized");
        }
        self.word("{");
        self.end_line();
    }

    fn slot_declarations(&mut self) {
        let function = self.function;
        for (number, id) in self.slots.clone().into_iter().enumerate() {
            let slot = &function.slots[id];
            if let Some(&(Passing::Scalar(ty, _), _)) = function.parameters.get(number)
                && *slot == Slot::variable(ty)
            {
                continue;
            }
            self.attach("  ");
            id.print(self);
            self.word("=");
            slot.print(self);
            self.end_line();
        }
    }

    fn code(&mut self) {
        let function = self.function;
        for (index, inst) in function.insts.iter().enumerate() {
            if !stands_inline(function, inst) {
                self.instruction(Value::new(index), inst);
                self.end_line();
            }
        }
    }

    fn instruction(&mut self, value: Value, inst: &Inst) {
        let function = self.function;
        if let Op::Label(block) = inst.op {
            inst.op.print(self);
            return function.blocks[block].print(self);
        }
        self.attach("  ");
        if inst.ty != Type::Void {
            (value, inst.ty).print(self);
            self.word("=");
        }
        inst.op.print(self);
        if let Some(weights) = function.edge_weights.get(&value) {
            self.word("weights");
            weights.print(self);
        }
    }
}

/// In optimised code a constant has no place of its own, so it is written where it is used.
fn stands_inline(function: &Function, inst: &Inst) -> bool {
    function.is_optimized && inst.op.floats()
}
