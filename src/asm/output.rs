//! Turns an assembler's sections into an [`Object`]: each fixup becomes bytes or a relocation.

use std::borrow::Cow;

use goblin::elf::section_header::{SHF_MERGE, SHF_TLS};
use goblin::elf::sym::{STT_FILE, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_SECTION, STT_TLS};

use super::assembler::{Assembler, ExplicitRelocation, LARGEST_OBJECT, ObjectStyle};
use super::stream::PlacedGap;
use super::stream::{GapKind, Resolver, Stream};
use super::symbol::{Definition, Sum, Symbol, SymbolRef, Term};
use crate::diag::{self, Diagnostics, Loc, Reported};
use crate::id::Id;
use crate::isa::aarch64::relocation as aarch64;
use crate::isa::riscv::relocation as riscv;
use crate::isa::{Buffer, Fixup, Modifier, PsAbi, Reading, Ref, Rewrite, Value};
use crate::object::elf::Machine;
use crate::object::elf::names::STO_VARIANT_CONVENTION;
use crate::object::{self, Binding, Group, Object, Place, Relocation, SectionId, SymbolId};

/// What GNU as calls a place with no name that a relocation needs. Linkers and `nm` pass over it.
const NAMELESS: &[u8] = b".L0 ";
const GOT: &[u8] = b"_GLOBAL_OFFSET_TABLE_";

impl Assembler {
    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Result<Object<'static>, Reported> {
        self.allow_shortening();
        self.estimate();
        self.lay_out(diagnostics)?;
        self.write_frames().map_err(|(loc, message)| diagnostics.error(loc, message))?;
        self.write_lines();
        let abi = PsAbi::of(self.arch);
        if abi.records_extensions && !(self.style.omits_attributes && self.attributes.is_empty()) {
            self.write_attributes();
        }
        self.lay_out(diagnostics)?;
        let mut writer = Writer {
            assembler: &self,
            abi,
            symbols: Vec::new(),
            ids: vec![None; self.symbols.all.len()],
            section_symbols: vec![None; self.sections.len() + 1],
            got: self.symbols.find(GOT),
            diagnostics,
        };
        let object = writer.object();
        if diagnostics.has_errors() { Err(Reported) } else { Ok(object) }
    }
}

struct Writer<'a> {
    assembler: &'a Assembler,
    abi: &'static PsAbi,
    symbols: Vec<object::Symbol<'static>>,
    /// Where each of the assembler's symbols is in `symbols`.
    ids: Vec<Option<SymbolId>>,
    /// One for each section, and a last one for absolute addresses.
    section_symbols: Vec<Option<SymbolId>>,
    got: Option<SymbolRef>,
    diagnostics: &'a mut Diagnostics,
}

impl Writer<'_> {
    fn object(&mut self) -> Object<'static> {
        let assembler = self.assembler;
        let all = || assembler.symbols.all.iter().enumerate().map(|(index, symbol)| (SymbolRef::new(index), symbol));
        // ELF wants the name of a file before that file's local symbols.
        let files = all().filter(|(_, symbol)| symbol.kind == STT_FILE);
        let others = all().filter(|(_, symbol)| is_always_listed(symbol, assembler.style));
        for (symbol, _) in files.chain(others) {
            if !self.is_mere_alias(symbol) {
                self.symbol(symbol);
            }
        }
        let mut room = LARGEST_OBJECT;
        let mut sections: Vec<_> =
            (0..assembler.sections.len()).map(|index| self.section(SectionId::new(index), &mut room)).collect();
        for asked in &assembler.relocations {
            if let Err(message) = self.add_explicit(asked, &mut sections) {
                self.diagnostics.error(asked.loc, message);
            }
        }
        let groups = self.groups();
        let flags = if self.abi.records_extensions { assembler.riscv.elf_flags() } else { 0 };
        Object { arch: assembler.arch, flags, sections, symbols: std::mem::take(&mut self.symbols), groups }
    }

    /// Whether `symbol` stands for something that no symbol table entry can say, such as an undefined symbol.
    fn is_mere_alias(&self, symbol: SymbolRef) -> bool {
        matches!(self.assembler.symbols[symbol].definition, Definition::Equal(_))
            && self
                .assembler
                .evaluate(&symbol.into())
                .is_ok_and(|sum| sum.minus.is_some() || sum.plus.is_some_and(|term| term.symbol != symbol))
    }

    fn section(&mut self, id: SectionId, room: &mut u64) -> object::Section<'static> {
        let assembler = self.assembler;
        let section = &assembler.sections[id.index()];
        let size = assembler.size_of(id);
        for stream in assembler.streams_of(section) {
            self.check_gaps(stream);
        }
        let mut contents = Buffer::default();
        let name = diag::text(&section.name);
        if section.stores_nothing() {
            let has_data =
                |stream: &Stream| !stream.buffer.fixups.is_empty() || stream.buffer.data.iter().any(|&b| b != 0);
            if assembler.streams_of(section).any(has_data) {
                self.diagnostics.error(Loc::NONE, format!("section '{name}' can hold only zeros"));
            }
        } else if size > *room {
            self.diagnostics
                .error(Loc::NONE, format!("section '{name}' passes the limit of {LARGEST_OBJECT} bytes for an object"));
        } else {
            *room -= size;
            for stream in assembler.streams_of(section) {
                stream.flatten(assembler, &mut contents);
            }
        }
        let mut relocations = Vec::with_capacity(contents.fixups.len());
        for fixup in &contents.fixups {
            if let Err(message) = self.resolve(id, fixup, &mut contents.data, &mut relocations) {
                self.diagnostics.error(fixup.loc, message);
            }
        }
        for stream in assembler.streams_of(section).filter(|stream| stream.is_relaxable) {
            let symbol = self.section_symbol(None);
            relocations.extend(stream.relaxations(symbol));
            relocations.sort_by_key(|relocation| relocation.offset);
        }
        let linked = section.identity.link.and_then(|symbol| assembler.evaluate(&symbol.into()).ok()?.plus);
        object::Section {
            name: section.name.clone().into(),
            kind: section.kind,
            flags: section.flags.into(),
            align: section.align,
            entry_size: section.entry_size,
            size,
            data: contents.data.into(),
            relocations,
            link: linked.and_then(|term| assembler.locate(term)).map(|(section, _)| section),
        }
    }

    fn add_explicit(&mut self, asked: &ExplicitRelocation, sections: &mut [object::Section]) -> Result<(), String> {
        let assembler = self.assembler;
        let kind = asked.kind;
        let place = assembler.evaluate(&asked.place)?;
        let base = place.plus.map_or(Some((asked.section, 0)), |term| assembler.locate(term));
        let (section, start) = base.filter(|_| place.minus.is_none()).ok_or("the place is not in this file")?;
        let section = &mut sections[section.index()];
        let offset = start.wrapping_add(place.addend) as u64;
        let stored = Machine::of(assembler.arch).implicit_addend_size.map_or(0, |size_of| size_of(kind));
        if offset.saturating_add(stored as u64) > section.data.len() as u64 {
            return Err("the place is outside the contents of its section".into());
        }
        let Sum { plus, minus: None, mut addend, modifier: Modifier::None } = assembler.evaluate(&asked.target)? else {
            return Err("the target must be a symbol plus a number".into());
        };
        let is_nameless = |term: Term| assembler.symbols[term.symbol].is_temporary() && !self.abi.linker_deletes_code;
        let symbol = match plus.map(|term| (term, assembler.locate(term).filter(|_| is_nameless(term)))) {
            None => self.section_symbol(None),
            Some((term, None)) => self.target(term)?,
            Some((_, Some((section, address)))) => {
                addend = addend.wrapping_add(address);
                self.section_symbol(Some(section))
            }
        };
        let index = section.relocations.partition_point(|relocation| relocation.offset <= offset);
        section.relocations.insert(index, Relocation { offset, kind, symbol, addend });
        Ok(())
    }

    /// Reports the gaps whose size layout could not find.
    fn check_gaps(&mut self, stream: &Stream) {
        for PlacedGap { address, gap, .. } in stream.placed_gaps() {
            let number = |value| self.assembler.evaluate(value).map(|sum| sum.constant());
            let outcome = match &gap.kind {
                GapKind::Origin(target, _) => Ok(self.assembler.number(stream, target)),
                GapKind::Space(value, _) | GapKind::Leb128 { value, .. } => number(value),
                _ => continue,
            };
            let message = match (outcome, &gap.kind) {
                (Err(message), _) => message,
                (Ok(None), _) => "this needs a number, not an address or an undefined symbol".into(),
                (Ok(Some(target)), GapKind::Origin(..)) if target < address as i64 => {
                    let excess = target.abs_diff(address as i64);
                    format!("'.org' cannot move backwards: the section is {excess} bytes too long")
                }
                (Ok(Some(count @ ..0)), GapKind::Space(..)) => {
                    format!("the size is negative: what comes before is {} bytes too long", count.unsigned_abs())
                }
                _ => continue,
            };
            self.diagnostics.error(gap.loc, message);
        }
    }

    /// A weak symbol that is a number stays a symbol, since another object may give it another number.
    fn target_of(&self, value: &Value) -> Result<Sum, String> {
        let sum = self.assembler.evaluate_for_linker(value)?;
        let Ref::Symbol(index) = value.target else { return Ok(sum) };
        let symbol = SymbolRef(index);
        if sum.constant().is_none() || self.assembler.symbols[symbol].binding != Some(Binding::Weak) {
            return Ok(sum);
        }
        Ok(Sum { plus: Some(Term { symbol, place: None }), addend: value.addend, ..sum })
    }

    /// Fills in a field, or adds the relocation that will.
    fn resolve(
        &mut self,
        section: SectionId,
        fixup: &Fixup,
        data: &mut [u8],
        relocations: &mut Vec<Relocation>,
    ) -> Result<(), String> {
        let assembler = self.assembler;
        let field = fixup.field;
        let offset = fixup.offset as i64;
        let Sum { plus, minus, mut addend, modifier } = self.target_of(&fixup.value)?;
        let has_fixed_distances =
            !assembler.streams_of(&assembler.sections[section.index()]).any(|stream| stream.is_relaxable);
        let mut is_relative = field.is_relative();
        if is_relative {
            addend = addend.wrapping_sub(field.rest.into());
        }
        if let Some(minus) = minus {
            let is_here = |term| assembler.locate(term).is_some_and(|place| place.0 == section);
            if let (Some(difference), Modifier::None, Some(plus)) = (self.abi.difference, modifier, plus)
                && let Some(kinds) = difference(field)
                && (field.size != 4 || !has_fixed_distances || !is_here(minus))
            {
                for (kind, (term, addend)) in kinds.into_iter().zip([(plus, addend), (minus, 0)]) {
                    relocations.push(Relocation { offset: offset as u64, kind, symbol: self.target(term)?, addend });
                }
                return Ok(());
            }
            let Some((_, address)) = assembler.locate(minus).filter(|place| place.0 == section && !is_relative) else {
                let name = assembler.symbols[minus.symbol].shown();
                return Err(format!("cannot subtract '{name}', which is not defined in this section"));
            };
            addend = addend.wrapping_add(offset.wrapping_sub(address));
            is_relative = true;
        }
        let number = match plus {
            None => Some(addend).filter(|_| !is_relative),
            Some(term) if is_relative && has_fixed_distances && self.is_bound_here(term, modifier) => assembler
                .locate(term)
                .filter(|place| place.0 == section)
                .map(|(_, address)| address.wrapping_add(addend).wrapping_sub(offset)),
            Some(_) => None,
        };
        let Some(number) = number else {
            relocations.push(self.relocation(fixup, Sum { plus, minus: None, addend, modifier }, is_relative)?);
            return Ok(());
        };
        let bytes = &mut data[fixup.offset..][..field.size.into()];
        match field.reading {
            Reading::Riscv(immediate) => return riscv::fill(immediate, modifier, number, bytes),
            Reading::Aarch64(immediate, shape) => {
                return aarch64::fill(immediate, shape, fixup.value.modifier, number, bytes);
            }
            _ if field.holds(number) => {}
            Reading::Branch => return Err(format!("the target is {number} bytes away, too far for this jump")),
            _ => return Err(format!("the value {number} does not fit in {} bits", 8 * field.size)),
        }
        bytes.copy_from_slice(&number.to_le_bytes()[..bytes.len()]);
        Ok(())
    }

    /// Whether `term@modifier` is the term's own address, whatever the linker meets.
    fn is_bound_here(&self, term: Term, modifier: Modifier) -> bool {
        let symbols = &self.assembler.symbols;
        matches!(modifier, Modifier::None | Modifier::Plt)
            && symbols[term.symbol].is_local()
            && !symbols.is_indirect(term.symbol)
    }

    fn relocation(&mut self, fixup: &Fixup, sum: Sum, is_relative: bool) -> Result<Relocation, String> {
        let assembler = self.assembler;
        let mut field = fixup.field;
        if assembler.style.keeps_got_loads {
            field.rewrite = Rewrite::Never;
        }
        let Sum { mut addend, mut modifier, .. } = sum;
        // A distance from the GOT can be taken from the section too, which GNU as does in instructions.
        let is_got_offset = modifier == Modifier::GotOff && self.abi.takes_got_offsets_from_sections && field.lead != 0;
        let suits_sections = is_got_offset || matches!(modifier, Modifier::Aarch64(part) if part.is_of_address());
        let binding = if suits_sections { Modifier::None } else { modifier };
        let symbol = match sum.plus {
            None => self.section_symbol(None),
            Some(term) if self.abi.linker_deletes_code => self.target(term)?,
            Some(term) => match assembler.locate(term) {
                // The linker finds a piece of a mergeable section by the symbol, so no addend may blur that.
                Some((section, address))
                    if self.is_bound_here(term, binding)
                        && (addend == 0 && !is_relative && !is_got_offset
                            || assembler.sections[section.index()].flags & SHF_MERGE == 0) =>
                {
                    addend = addend.wrapping_add(address);
                    modifier = if suits_sections { modifier } else { Modifier::None };
                    self.section_symbol(Some(section))
                }
                _ => {
                    if modifier == Modifier::None && Some(term.symbol) == self.got {
                        modifier = Modifier::GotPc;
                        addend = addend.wrapping_add(if is_relative { 0 } else { field.lead.into() });
                    } else if modifier == Modifier::None && field.reading == Reading::Branch {
                        let is_call = self.abi.branches_through_plt && field.size == 4 && addend == -4;
                        modifier = if is_call { Modifier::Plt } else { modifier };
                    }
                    self.target(term)?
                }
            },
        };
        if modifier.is_thread_local() {
            self.symbols[symbol.index()].kind = STT_TLS;
        }
        let kind = field.relocation(assembler.arch, modifier, is_relative).ok_or_else(|| {
            let modifier = modifier.name().map(|name| format!(" with @{name}")).unwrap_or_default();
            format!("no relocation puts an address{modifier} in this {}-bit field", 8 * field.size)
        })?;
        Ok(Relocation { offset: fixup.offset as u64, kind, symbol, addend })
    }

    /// The symbol by which a relocation names `term`.
    fn target(&mut self, term: Term) -> Result<SymbolId, String> {
        let symbol = &self.assembler.symbols[term.symbol];
        if symbol.is_temporary() && !symbol.is_defined() {
            return Err(format!("local label '{}' is not defined", symbol.shown()));
        }
        Ok(self.symbol(term.symbol))
    }

    fn section_symbol(&mut self, section: Option<SectionId>) -> SymbolId {
        let index = section.map_or(self.assembler.sections.len(), SectionId::index);
        *self.section_symbols[index].get_or_insert_with(|| {
            // A relocation that has no target names ELF's null symbol.
            let (place, kind) = section.map_or((Place::Undefined, STT_NOTYPE), |id| (Place::Section(id), STT_SECTION));
            SymbolId::push(&mut self.symbols, object::Symbol { place, kind, ..object::Symbol::default() })
        })
    }

    /// Puts `symbol` in the table, unless it is there.
    #[inline]
    fn symbol(&mut self, symbol: SymbolRef) -> SymbolId {
        if let Some(id) = self.ids[symbol.index()] {
            return id;
        }
        let entry = match self.entry(symbol) {
            Ok(entry) => entry,
            Err(message) => {
                self.diagnostics.error(self.assembler.symbols[symbol].loc, message);
                object::Symbol::default()
            }
        };
        let id = SymbolId::push(&mut self.symbols, entry);
        self.ids[symbol.index()] = Some(id);
        id
    }

    fn entry(&self, id: SymbolRef) -> Result<object::Symbol<'static>, String> {
        let assembler = self.assembler;
        let symbol = &self.assembler.symbols[id];
        let sum = assembler.evaluate(&id.into())?;
        let (place, value) = match (symbol.definition, sum.plus.and_then(|term| assembler.locate(term))) {
            (Definition::Undefined, _) => (Place::Undefined, 0),
            (Definition::Common { align }, _) => (Place::Common, align),
            (_, Some((section, address))) => (Place::Section(section), address as u64),
            (_, None) => (Place::Absolute, sum.addend as u64),
        };
        // An alias has the type and size of what it stands for, unless it has its own.
        let lineage = || assembler.symbols.lineage(id);
        let size = lineage().map(|it| &it.size).find(|size| size.constant() != Some(0)).unwrap_or(&symbol.size);
        let size = assembler.evaluate(size)?.constant();
        let kind = match (place, lineage().map(|it| it.kind).find(|&kind| kind != STT_NOTYPE).unwrap_or(STT_NOTYPE)) {
            _ if assembler.symbols.is_indirect(id) => STT_GNU_IFUNC,
            (Place::Section(section), _) if assembler.sections[section.index()].flags & SHF_TLS != 0 => STT_TLS,
            (Place::Common, STT_NOTYPE) => STT_OBJECT,
            (_, kind) => kind,
        };
        let binding = match symbol.binding {
            _ if symbol.is_unique => Binding::Global,
            Some(Binding::Weak) => Binding::Weak,
            _ if symbol.is_local() => Binding::Local,
            _ => Binding::Global,
        };
        let size = size.ok_or_else(|| format!("the size of '{}' is not a number", symbol.shown()))? as u64;
        if place == Place::Common && size > assembler.largest_size() {
            return Err(format!("'{}' passes the limit of {} bytes", symbol.shown(), assembler.largest_size()));
        }
        let name = if symbol.name.is_empty() { Cow::Borrowed(NAMELESS) } else { Cow::Owned(symbol.name.to_vec()) };
        let Symbol { visibility, is_unique, .. } = *symbol;
        let is_variant = lineage().any(|it| it.has_variant_convention);
        let machine_flags = if is_variant { STO_VARIANT_CONVENTION } else { 0 };
        Ok(object::Symbol { name, place, value, size, kind, binding, visibility, is_unique, machine_flags })
    }

    fn groups(&mut self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut by_signature = hashbrown::HashMap::new();
        for (index, section) in self.assembler.sections.iter().enumerate() {
            let Some(name) = section.identity.group else { continue };
            let group = *by_signature.entry(name).or_insert_with(|| {
                let is_new = self.ids[name.index()].is_none();
                let signature = self.symbol(name);
                // A signature that nothing defines or uses is only a name.
                if let entry @ object::Symbol { place: Place::Undefined, .. } = &mut self.symbols[signature.index()]
                    && is_new
                {
                    entry.place = Place::Section(SectionId::new(index));
                    entry.binding = Binding::Local;
                }
                groups.push(Group { signature, is_comdat: section.is_comdat, sections: Vec::new() });
                groups.len() - 1
            });
            groups[group].sections.push(SectionId::new(index));
        }
        groups
    }
}

/// Whether a symbol is in the table even if no relocation names it.
fn is_always_listed(symbol: &Symbol, style: ObjectStyle) -> bool {
    match symbol.binding {
        _ if symbol.name.is_empty() => false,
        Some(Binding::Global) => true,
        Some(Binding::Weak) => symbol.is_defined(),
        _ => symbol.is_defined() && (!symbol.is_temporary() || style.keeps_labels),
    }
}
