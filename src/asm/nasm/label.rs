//! Labels, which outlast a pass: one that is used before its line has the value that the previous pass gave it.

use hashbrown::HashMap;

use super::expression::{Factor, Linear, Special, Term};
use super::program::Program;
use super::token::Cursor;
use super::{Format, Parsed};
use crate::asm::symbol::{Definition, SymbolRef};
use crate::diag::{self, Loc};
use crate::id::Id;
use crate::isa::{Modifier, Value};
use crate::object::elf::names::{STT_FUNC, STT_NOTYPE, STT_OBJECT};
use crate::object::{Binding, SectionId, Visibility};
use crate::target::Arch;

id_type!(pub LabelId => Label);

/// An address that only the layout of the file, or the linker, settles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Section(SectionId),
    /// Where a section lies in a flat file, which need not be where it runs.
    Stored(SectionId),
    External(LabelId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub base: Option<Base>,
    pub offset: i64,
}

#[derive(Default)]
pub struct Label {
    name: Vec<u8>,
    previous: Option<Address>,
    now: Facts,
}

/// What one pass has seen of a label.
#[derive(Default)]
struct Facts {
    value: Option<Address>,
    is_defined: bool,
    is_used: bool,
    /// Its value was taken from the previous pass.
    is_used_early: bool,
    is_external: bool,
    /// It stood alone with no colon, so it may be a mistyped instruction.
    is_orphan: bool,
    loc: Loc,
}

#[derive(Default)]
pub struct Labels {
    all: Vec<Label>,
    by_name: HashMap<Vec<u8>, LabelId>,
    /// The last label with no dot, which those with one belong to.
    scope: Vec<u8>,
    passes: u32,
    /// How far the latest label lies from where the previous pass had it.
    drift: i64,
}

/// NASM takes a label that is still to come to lie where the previous pass had it, and doing likewise gives the same
/// jumps. In a large file that takes hundreds of passes, so later ones move it as far as the code before it has moved.
const MOST_PLAIN_PASSES: u32 = 8;

impl Labels {
    fn id(&mut self, name: &[u8]) -> LabelId {
        let name = match name.strip_prefix(b"$").unwrap_or(name) {
            local @ [b'.', rest @ ..] if !rest.starts_with(b".") => &[&self.scope, local].concat(),
            name => name,
        };
        let make = || LabelId::push(&mut self.all, Label { name: name.to_vec(), ..Label::default() });
        *self.by_name.entry_ref(name).or_insert_with(make)
    }

    /// A label that was used with a value which this pass then changed.
    pub fn unsettled(&self) -> Option<(&[u8], Loc)> {
        let label = self.all.iter().find(|label| label.now.is_used_early && label.now.value != label.previous)?;
        Some((&label.name, label.now.loc))
    }

    /// What to add to a label's value, to foresee where this pass will put it.
    pub fn expected_drift(&self, label: LabelId) -> i64 {
        if self.all[label].now.is_defined || self.passes <= MOST_PLAIN_PASSES { 0 } else { self.drift }
    }

    pub fn start_pass(&mut self) {
        self.passes += 1;
        for label in &mut self.all {
            label.previous = label.now.value;
        }
        self.restart_pass();
    }

    /// Forgets what this pass has seen.
    pub fn restart_pass(&mut self) {
        self.scope.clear();
        self.drift = 0;
        for label in &mut self.all {
            label.now = Facts::default();
        }
    }
}

const KINDS: &[(&str, u8)] =
    &[("function", STT_FUNC), ("data", STT_OBJECT), ("object", STT_OBJECT), ("notype", STT_NOTYPE)];
const BINDINGS: &[(&str, Binding)] = &[("weak", Binding::Weak), ("strong", Binding::Global)];
const VISIBILITIES: &[(&str, Visibility)] = &[
    ("default", Visibility::Default),
    ("internal", Visibility::Internal),
    ("hidden", Visibility::Hidden),
    ("protected", Visibility::Protected),
];

impl Program<'_> {
    pub(super) fn label_value(&mut self, name: &[u8]) -> Linear {
        let id = self.labels.id(name);
        let label = &mut self.labels.all[id];
        label.now.is_used = true;
        label.now.is_used_early = label.now.is_used_early || !label.now.is_defined;
        if let Some(address) = if label.now.is_defined { label.now.value } else { label.previous.or(label.now.value) } {
            return Linear { label: Some(id), ..address.into() };
        }
        let fault = if label.now.is_defined { "has no value" } else { "is not defined" };
        let label = &self.labels.all[id];
        let others = self.labels.all.iter().take_while(|_| !label.now.is_defined && self.suggests());
        let others = others.filter(|it| it.now.is_defined || it.previous.is_some()).map(|it| &it.name);
        let message =
            format!("symbol '{}' {fault}{}", diag::text(&label.name), diag::did_you_mean(&label.name, others));
        self.error(message);
        Linear::unknown()
    }

    /// Gives a label a value, or none if this pass cannot know it.
    pub(super) fn define(&mut self, name: &[u8], value: Option<Address>) -> Parsed<LabelId> {
        let id = self.labels.id(name);
        let Label { name, now, .. } = &mut self.labels.all[id];
        if now.is_defined && now.value != value {
            return Err(format!("symbol '{}' is already defined", diag::text(name)));
        }
        now.is_defined = true;
        now.value = value;
        now.loc = self.place.loc;
        Ok(id)
    }

    /// Puts a label here.
    pub(super) fn label(&mut self, name: &[u8], is_orphan: bool) -> Parsed {
        let id = self.define(name, Some(self.here()))?;
        let label = &mut self.labels.all[id];
        self.labels.drift =
            label.now.value.zip(label.previous).map_or(0, |(now, before)| now.offset.wrapping_sub(before.offset));
        if !matches!(name, [b'.', ..] | [b'$', b'.', ..]) {
            label.now.is_orphan = is_orphan;
            self.labels.scope.clone_from(&label.name);
        }
        Ok(())
    }

    fn symbol(&mut self, id: LabelId) -> SymbolRef {
        self.assembler.symbols.named(&self.labels.all[id].name, self.place.loc)
    }

    /// `NAME[:ATTRIBUTE...], ...` after `global` or `static`, or with no binding after `extern`.
    pub(super) fn declare(&mut self, cursor: &mut Cursor, binding: Option<Binding>) -> Parsed {
        while !cursor.is_at_end() {
            let id = self.labels.id(cursor.name()?);
            let symbol = self.symbol(id);
            let facts = &mut self.labels.all[id].now;
            let entry = &mut self.assembler.symbols[symbol];
            facts.is_used = true;
            entry.binding = entry.binding.or(binding);
            if binding.is_none() {
                facts.is_external = true;
                facts.value.get_or_insert(Address { base: Some(Base::External(id)), offset: 0 });
            }
            let has_attributes = cursor.eat(":");
            while has_attributes && !cursor.is_at_end() && !cursor.is_at(",") {
                let entry = &mut self.assembler.symbols[symbol];
                if let Some(kind) = cursor.keyword(KINDS) {
                    entry.kind = kind;
                } else if let Some(binding) = cursor.keyword(BINDINGS) {
                    entry.binding = Some(binding);
                } else if let Some(visibility) = cursor.keyword(VISIBILITIES) {
                    entry.visibility = visibility;
                } else {
                    self.assembler.symbols[symbol].size = self.number(cursor)?.into();
                }
            }
            if !cursor.eat(",") {
                break;
            }
        }
        Ok(())
    }

    /// `common NAME SIZE[:ALIGNMENT]`
    pub(super) fn common(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = cursor.name()?;
        let id = self.labels.id(name);
        let size = self.number(cursor)?;
        let align = crate::asm::section::alignment(if cursor.eat(":") { self.number(cursor)? } else { 1 })?;
        self.define(name, Some(Address { base: Some(Base::External(id)), offset: 0 }))?;
        let symbol = self.symbol(id);
        self.assembler.symbols[symbol].size = size.into();
        self.assembler.symbols.define(symbol, Definition::Common { align }, self.place.loc)
    }

    /// `address` in the assembler's terms.
    pub(super) fn anchored(&mut self, address: Address) -> Value {
        let symbol = match address.base {
            None => return address.offset.into(),
            Some(Base::External(id)) => self.symbol(id),
            Some(base) => {
                *self.anchors.entry(base).or_insert_with(|| self.assembler.symbols.nameless(Definition::Undefined))
            }
        };
        Value::from(symbol).plus(address.offset)
    }

    /// What to put in a field. It may be an address minus one in the current section.
    pub(super) fn field_value(&mut self, mut linear: Linear, is_relative: bool) -> Parsed<Value> {
        let own_start = Address { offset: 0, ..self.here() };
        let is_own = |term: &Term| term.times == -1 && own_start.base.map(Factor::Base) == Some(term.factor);
        let subtracts = linear.terms.iter().any(is_own);
        linear.terms.retain(|term| !is_own(term));
        let address = linear.address()?;
        let value = match (linear.special, linear.label) {
            (Some(Special::ImageBase), _) => return Err("'..imagebase' needs 'dd' in an object for win64".into()),
            (Some(_), _) if !matches!(self.format, Format::Elf(_)) => return Err("'wrt' needs an ELF object".into()),
            (None | Some(Special::GotPc), _) | (_, None) => self.anchored(address),
            (Some(special), Some(id)) => {
                let label = &self.labels.all[id];
                let own = if label.now.is_defined { label.now.value } else { label.previous };
                let modifier = match (special, self.assembler.arch) {
                    (Special::Plt, _) => Modifier::Plt,
                    (Special::Got, _) if is_relative => Modifier::GotPcRel,
                    (Special::Got, _) => Modifier::Got,
                    (Special::GotOff, _) => Modifier::GotOff,
                    (Special::InitialExec, Arch::I386) => Modifier::IndNtpOff,
                    (Special::InitialExec, _) => Modifier::GotTpOff,
                    _ => Modifier::None,
                };
                Value::from(self.symbol(id))
                    .plus(address.offset.wrapping_sub(own.map_or(0, |own| own.offset)))
                    .with(modifier)
            }
        };
        if !subtracts && linear.special != Some(Special::GotPc) {
            return Ok(value);
        }
        let start = self.anchored(own_start);
        Ok(self.assembler.difference(value, start))
    }

    /// Hands the labels to the assembler, after the last pass.
    pub(super) fn publish_labels(&mut self) {
        for id in (0..self.labels.all.len()).map(LabelId::new) {
            let symbol = self.symbol(id);
            let Label { name, now, .. } = &self.labels.all[id];
            let Facts { value, is_defined, is_external, loc, .. } = *now;
            let entry = &mut self.assembler.symbols[symbol];
            if now.is_orphan && !now.is_used {
                self.diagnostics
                    .error(loc, format!("unknown instruction '{}' (a label needs a colon)", diag::text(name)));
            }
            match value {
                None if entry.binding == Some(Binding::Global) => {
                    self.diagnostics.error(entry.loc, format!("global symbol '{}' is not defined", diag::text(name)));
                }
                Some(address) if is_defined && !entry.is_defined() => {
                    entry.binding = entry.binding.or(is_external.then_some(Binding::Global));
                    self.assembler.symbols[symbol].definition = Definition::Equal(self.anchored(address));
                }
                _ => {}
            }
        }
        for (&base, &symbol) in &self.anchors {
            if let Base::Section(section) = base {
                let start = self.assembler.sections[section.index()].start();
                self.assembler.symbols[symbol].definition = Definition::At(start);
            }
        }
    }
}
