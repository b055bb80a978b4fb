//! Joins a unit's functions, data and symbols into one object or listing, and chooses their sections.

use std::sync::Arc;

use goblin::elf::section_header::{
    SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHF_TLS, SHF_WRITE, SHT_NOBITS, SHT_PROGBITS,
};
use hashbrown::HashMap;

use super::debug::Recorder;
use super::emit::unit_symbol;
use super::{CompiledFunction, Options, Output, Position};
use crate::asm::{self, Declaration, SectionSpec, Unit, Value};
use crate::diag::{self, Diagnostics, Loc, Reported};
use crate::id::Id;
use crate::ir::{Anchor, Contents, Data, DataKind, Linkage, Module, Symbol, SymbolId, SymbolKind, Visibility};
use crate::object::elf::names::SHF_GNU_RETAIN;
use crate::object::{self, Binding, SectionId};

/// Something that goes in the unit's text, in source order.
#[expect(clippy::large_enum_variant, reason = "nearly every item is a function")]
pub enum Item {
    Function(CompiledFunction),
    /// Top-level `asm`.
    Asm(Arc<[u8]>, Loc),
}

/// The sections that things go in unless they name their own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usual {
    Text,
    Data,
    Zeros,
    ReadOnly,
    /// Constant once the dynamic linker has filled in its addresses.
    Relocated,
    ThreadData,
    ThreadZeros,
}

impl Usual {
    const NAMES: [&str; 7] = [".text", ".data", ".bss", ".rodata", ".data.rel.ro", ".tdata", ".tbss"];

    fn spec(self) -> SectionSpec<'static> {
        SectionSpec::named(Self::NAMES[self as usize].as_bytes())
    }
}

/// `None` if the unit must be compiled to text: see [`Unit::finish`].
pub fn finish(
    options: &Options,
    assembler: &asm::gnu::Options,
    source_name: &[u8],
    items: Vec<Item>,
    module: Module,
    diagnostics: &mut Diagnostics,
) -> Result<Option<Output>, Reported> {
    let unit = Unit::new(options.target, options.format, assembler);
    let symbols = &module.symbols[..];
    let named_flags = HashMap::new();
    let anchored = HashMap::new();
    let mut joiner = Joiner {
        options,
        symbols,
        unit,
        usual: Default::default(),
        named_flags,
        anchored,
        recorder: None,
        diagnostics,
    };
    joiner.unit.file(source_name);
    if let Some(paths) = &options.debug {
        joiner.recorder = Some(Recorder::new(paths, source_name, &module, &mut joiner.unit));
        if !options.unwind_tables {
            joiner.unit.assembly(b"\t.cfi_sections .debug_frame", Loc::NONE, joiner.diagnostics);
        }
    }
    joiner.find_named_flags(&items, &module.data);
    if !module.anchors.is_empty() {
        joiner.anchored = module.anchors.iter().map(|anchor| (anchor.symbol, None)).collect();
        for data in &module.data {
            joiner.anchored.entry(data.symbol).and_modify(|own| *own = Some(data));
        }
    }
    let mut anchors = &module.anchors[..];
    for (position, item) in items.into_iter().enumerate() {
        joiner.place_anchors(&mut anchors, position);
        joiner.item(item);
    }
    joiner.place_anchors(&mut anchors, usize::MAX);
    joiner.run_lists();
    joiner.all_data(&module.data);
    if let Some(recorder) = joiner.recorder.take() {
        recorder.finish(options, &joiner.diagnostics.sources, &mut joiner.unit);
    }
    joiner.declare_all();
    if options.target.is_linux() {
        let note = joiner.unit.section(SectionSpec::named(b".note.GNU-stack"));
        joiner.unit.switch_to(note);
    }
    if !options.flow_protection.is_empty() {
        let word = options.word().size();
        let bits = options.flow_protection.bits();
        let property = options.target.machine_flags().protection_property;
        let note = format!(
            "\t.pushsection .note.gnu.property, \"a\"; .balign {word}; .long 4, 8 + {word}, 5; .asciz \"GNU\"; \
             .long {property:#x}, 4, {bits}; .balign {word}; .popsection"
        );
        joiner.unit.assembly(note.as_bytes(), Loc::NONE, joiner.diagnostics);
    }
    let Joiner { unit, diagnostics, .. } = joiner;
    let output = unit.finish(diagnostics)?;
    if diagnostics.has_errors() { Err(Reported) } else { Ok(output) }
}

struct Joiner<'a> {
    options: &'a Options,
    symbols: &'a [Symbol],
    unit: Unit,
    usual: [Option<SectionId>; Usual::NAMES.len()],
    /// For each section that an attribute names, the flags that all its contents need together.
    named_flags: HashMap<&'a [u8], u32>,
    /// The objects that go among the functions, with their data until that is written.
    anchored: HashMap<SymbolId, Option<&'a Data>>,
    recorder: Option<Recorder<'a>>,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Joiner<'a> {
    fn find_named_flags(&mut self, items: &[Item], data: &[Data]) {
        let functions = items.iter().filter_map(|item| match item {
            Item::Function(function) => Some((function.symbol, None)),
            Item::Asm(..) => None,
        });
        for (symbol, data) in functions.chain(data.iter().map(|data| (data.symbol, Some(data)))) {
            if let Some(name) = &self.symbols[symbol].section {
                let usual = data.map_or(Usual::Text, |data| self.usual_for(data));
                *self.named_flags.entry(name).or_default() |= usual.spec().flags | retention(&self.symbols[symbol]);
            }
        }
    }

    fn usual_for(&self, data: &Data) -> Usual {
        let has_addresses = data.pieces.iter().any(|piece| matches!(piece.contents, Contents::Address { .. }));
        let is_blank = !data.is_spelled_out && is_zero(data);
        match (self.symbols[data.symbol].kind, data.kind) {
            (SymbolKind::ThreadLocal, _) if is_blank => Usual::ThreadZeros,
            (SymbolKind::ThreadLocal, _) => Usual::ThreadData,
            (_, DataKind::Writable) if is_blank => Usual::Zeros,
            (_, DataKind::Writable) => Usual::Data,
            _ if has_addresses && self.options.position != Position::Fixed => Usual::Relocated,
            _ => Usual::ReadOnly,
        }
    }

    fn named_spec(&self, name: &'a [u8]) -> SectionSpec<'a> {
        let spec = SectionSpec::named(name);
        let needed = self.named_flags[name];
        let flags = spec.flags | needed & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | SHF_GNU_RETAIN as u32);
        SectionSpec { flags, kind: if flags & SHF_EXECINSTR != 0 { SHT_PROGBITS } else { spec.kind }, ..spec }
    }

    /// With `owner`, a section for that symbol alone.
    fn usual_section(&mut self, usual: Usual, owner: Option<&[u8]>) -> SectionId {
        match owner {
            Some(owner) => {
                let spec = usual.spec();
                self.unit.section(SectionSpec { name: &[spec.name, b".", owner].concat(), ..spec })
            }
            None => *self.usual[usual as usize].get_or_insert_with(|| self.unit.section(usual.spec())),
        }
    }

    /// Goes to where `symbol` belongs.
    fn open(&mut self, symbol: &'a Symbol, usual: Usual, owner: Option<&[u8]>) {
        match &symbol.section {
            Some(name) if holds_assembly(name) => {
                self.unit.switch_as_written(self.named_spec(name), symbol.loc, self.diagnostics);
            }
            Some(name) => {
                let section = self.unit.section(self.named_spec(name));
                self.unit.switch_to(section);
            }
            None if symbol.is_retained => {
                let spec = usual.spec();
                let name = &[spec.name, b".", symbol.name.as_deref().unwrap_or_default()].concat();
                let section = self.unit.section(SectionSpec { name, flags: spec.flags | retention(symbol), ..spec });
                self.unit.switch_to(section);
            }
            None => {
                let section = self.usual_section(usual, owner);
                self.unit.switch_to(section);
            }
        }
        self.unit.align(symbol.align.max(1).into());
    }

    /// Goes to where a string literal belongs. A linker keeps one copy of each string from such sections.
    fn open_strings(&mut self, literal: SymbolId) {
        let mut name = String::from(".rodata.str1.1");
        if self.options.data_sections {
            name += &format!(".{}", literal.index());
        }
        let flags = SHF_ALLOC | SHF_MERGE | SHF_STRINGS;
        let section =
            self.unit.section(SectionSpec { name: name.as_bytes(), kind: SHT_PROGBITS, flags, entry_size: 1 });
        self.unit.switch_to(section);
    }

    /// Writes the objects that come before the item at this position.
    #[inline]
    fn place_anchors(&mut self, anchors: &mut &[Anchor], position: usize) {
        while anchors.first().is_some_and(|anchor| anchor.position <= position) {
            let anchor = anchors.split_off_first().expect("there is one");
            if let Some(data) = self.anchored.get_mut(&anchor.symbol).and_then(Option::take) {
                self.data(data);
            }
        }
    }

    fn item(&mut self, item: Item) {
        match item {
            Item::Function(function) => {
                let symbol = &self.symbols[function.symbol];
                let owner = symbol.name.as_deref().filter(|_| self.options.function_sections);
                let constants = self.usual_section(Usual::ReadOnly, owner.filter(|_| function.code.has_constants()));
                self.open(symbol, Usual::Text, owner);
                let points = self.recorder.as_mut().zip(function.trace).map_or(Vec::new(), |(recorder, trace)| {
                    recorder.place(function.symbol, *trace, &self.diagnostics.sources, &mut self.unit)
                });
                self.unit.append(&function.code, constants, &points, self.diagnostics);
            }
            Item::Asm(text, loc) => {
                let section = self.usual_section(Usual::Text, None);
                self.unit.switch_to(section);
                self.unit.assembly(&text, loc, self.diagnostics);
            }
        }
    }

    /// Lists the constructors and destructors.
    fn run_lists(&mut self) {
        let word = self.options.word().size();
        for (index, symbol) in self.symbols.iter().enumerate() {
            for (list, priority) in [(".init_array", symbol.constructor), (".fini_array", symbol.destructor)] {
                let name = match priority {
                    None => continue,
                    Some(Symbol::DEFAULT_PRIORITY) => list.to_owned(),
                    Some(priority) => format!("{list}.{priority:05}"),
                };
                let section = self.unit.section(SectionSpec::named(name.as_bytes()));
                self.unit.switch_to(section);
                self.unit.align(word.into());
                self.unit.value(unit_symbol(SymbolId::new(index)).into(), word as u8);
            }
        }
    }

    /// Emits the data that is needed, in source order.
    fn all_data(&mut self, data: &[Data]) {
        let mut waiting = vec![None; self.symbols.len()];
        let mut work = Vec::new();
        for (index, data) in data.iter().enumerate() {
            if data.is_on_demand && !self.unit.is_referenced(unit_symbol(data.symbol)) {
                waiting[data.symbol.index()] = Some(index);
            } else {
                work.push(index);
            }
        }
        work.extend(self.symbols.iter().filter_map(|symbol| waiting[symbol.alias_of?.index()].take()));
        while let Some(index) = work.pop() {
            for piece in &data[index].pieces {
                if let Contents::Address { symbol, minus, .. } = piece.contents {
                    work.extend(minus.iter().chain([&symbol]).filter_map(|symbol| waiting[symbol.index()].take()));
                }
            }
        }
        for data in data.iter().filter(|data| waiting[data.symbol.index()].is_none()) {
            if !self.anchored.contains_key(&data.symbol) {
                self.data(data);
            }
        }
    }

    fn data(&mut self, data: &Data) {
        let symbol = &self.symbols[data.symbol];
        let id = unit_symbol(data.symbol);
        if symbol.linkage == Linkage::Common {
            return self.unit.common(id, data.size, symbol.align.max(1).into());
        }
        if data.kind == DataKind::String && self.options.merges_strings && symbol.align <= 1 {
            self.open_strings(data.symbol);
        } else {
            self.open(symbol, self.usual_for(data), symbol.name.as_deref().filter(|_| self.options.data_sections));
        }
        // Objects that a program gathers in a section of its own must follow each other without gaps.
        let may_be_padded = symbol.section.is_none() && symbol.name.is_some() && is_zero(data);
        if let Some(align) = self.options.target.data_model().buffer_align
            && may_be_padded
            && data.size >= align
        {
            self.unit.align(align);
        }
        self.unit.define(id);
        let pieces = if is_zero(data) { &[] } else { &data.pieces[..] };
        if let Some(name) = symbol.section.as_deref().filter(|_| !pieces.is_empty())
            && self.named_spec(name).kind == SHT_NOBITS
        {
            self.diagnostics
                .error(symbol.loc, format!("only zero initializers are allowed in section '{}'", diag::text(name)));
            return;
        }
        let mut written = 0;
        for piece in pieces {
            self.zeros(piece.offset - written);
            written = piece.offset + self.contents(&piece.contents);
        }
        self.zeros(data.size.saturating_sub(written));
        if symbol.name.is_some() {
            self.unit.set_size(id);
        }
    }

    fn zeros(&mut self, count: u64) {
        if count > 0 {
            self.unit.zeros(count);
        }
    }

    /// Gives the number of bytes written.
    fn contents(&mut self, contents: &Contents) -> u64 {
        match *contents {
            Contents::Bytes(ref bytes) => {
                self.unit.bytes(bytes);
                bytes.len() as u64
            }
            Contents::Address { symbol, minus, addend, size } => {
                let value = Value::from(unit_symbol(symbol)).plus(addend);
                match minus {
                    Some(minus) => self.unit.difference(value, unit_symbol(minus).into(), size as u8),
                    None => self.unit.value(value, size as u8),
                }
                size.into()
            }
        }
    }

    fn declare_all(&mut self) {
        for (index, symbol) in self.symbols.iter().enumerate() {
            let is_defined = symbol.alias_of.is_some() || self.unit.is_defined(unit_symbol(SymbolId::new(index)));
            if let Some(name) = symbol.name.as_deref().filter(|_| is_defined) {
                self.unit.reopen(name);
            }
        }
        for (index, symbol) in self.symbols.iter().enumerate() {
            let (id, Some(name)) = (unit_symbol(SymbolId::new(index)), &symbol.name) else { continue };
            if let Some(target) = symbol.alias_of.and_then(|target| self.symbols[target].name.as_ref()) {
                self.unit.alias(id, target);
            }
            self.unit.declare(id, &declaration(name, symbol));
        }
    }
}

/// gcc copies a section's name into a directive, and programs use that to give flags: `.name,"aw",@nobits#`.
fn holds_assembly(section_name: &[u8]) -> bool {
    section_name.iter().any(|byte| b",\"#;\n".contains(byte))
}

fn retention(symbol: &Symbol) -> u32 {
    if symbol.is_retained { SHF_GNU_RETAIN as u32 } else { 0 }
}

fn is_zero(data: &Data) -> bool {
    data.pieces
        .iter()
        .all(|piece| matches!(&piece.contents, Contents::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0)))
}

fn declaration<'a>(name: &'a [u8], symbol: &Symbol) -> Declaration<'a> {
    let kind = match symbol.kind {
        SymbolKind::Object => asm::SymbolKind::Object,
        SymbolKind::ThreadLocal => asm::SymbolKind::ThreadLocal,
        SymbolKind::Function => asm::SymbolKind::Function,
        SymbolKind::IndirectFunction => asm::SymbolKind::Indirect,
        SymbolKind::Label => asm::SymbolKind::Unknown,
    };
    let binding = match symbol.linkage {
        Linkage::Internal => Binding::Local,
        Linkage::External | Linkage::Common => Binding::Global,
        Linkage::Weak => Binding::Weak,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => object::Visibility::Default,
        Visibility::Internal => object::Visibility::Internal,
        Visibility::Hidden => object::Visibility::Hidden,
        Visibility::Protected => object::Visibility::Protected,
    };
    Declaration { name, kind, binding, visibility, loc: symbol.loc }
}
