//! Labels, assignments, and the directives that describe symbols.

use std::collections::BTreeMap;

use goblin::elf::sym::{STT_COMMON, STT_FUNC, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_TLS};
use hashbrown::HashMap;

use super::cursor::{Cursor, is_name_byte};
use super::{Parsed, Parser};
use crate::asm::listing;
use crate::asm::section::{Identity, SectionSpec, alignment};
use crate::asm::stream::Fill;
use crate::asm::symbol::{Definition, Name, Symbol, SymbolRef, Symbols};
use crate::diag::{self, Diagnostics, Loc};
use crate::object::{Binding, Visibility};

const TYPES: &[(&str, &str, u8)] = &[
    ("function", "STT_FUNC", STT_FUNC),
    ("object", "STT_OBJECT", STT_OBJECT),
    ("gnu_unique_object", "STT_OBJECT", STT_OBJECT),
    ("tls_object", "STT_TLS", STT_TLS),
    ("notype", "STT_NOTYPE", STT_NOTYPE),
    ("common", "STT_COMMON", STT_COMMON),
    ("gnu_indirect_function", "STT_GNU_IFUNC", STT_GNU_IFUNC),
];

/// The labels with one number, on either side of the current statement.
#[derive(Default)]
struct Numbered {
    before: Option<SymbolRef>,
    /// With its first use.
    after: Option<(SymbolRef, Loc)>,
}

#[derive(Default)]
pub struct State {
    numbered: BTreeMap<u64, Numbered>,
    /// From `.eqv`: the text of each expression, which is read again at every use.
    pub formulas: HashMap<Vec<u8>, Vec<u8>>,
    versions: Vec<Version>,
    weak_references: Vec<WeakReference>,
}

/// `.symver symbol, name [, remove]`
struct Version {
    symbol: SymbolRef,
    name: Name,
    /// The symbol's plain name is left out of the object.
    removes: bool,
}

/// `.weakref alias, name`
struct WeakReference {
    alias: SymbolRef,
    name: Vec<u8>,
}

impl State {
    /// Settles what depends on whether a symbol is defined or used anywhere.
    pub fn finish(self, symbols: &mut Symbols, diagnostics: &mut Diagnostics) {
        for (number, (_, loc)) in self.numbered.iter().filter_map(|(number, labels)| Some((number, labels.after?))) {
            diagnostics.error(loc, format!("no label '{number}:' comes after this"));
        }
        for WeakReference { alias, name } in self.weak_references {
            let target = match symbols.find(&name) {
                Some(target) => target,
                None => {
                    let target = symbols.named(&name, Loc::NONE);
                    symbols[target].binding = Some(Binding::Weak);
                    target
                }
            };
            symbols[alias].definition = Definition::Merged(target);
            symbols.take_name(alias);
        }
        for Version { symbol, mut name, removes } in self.versions {
            let Symbol { binding, visibility, loc, .. } = symbols[symbol];
            let is_defined = symbols[symbol].is_defined();
            let triple = memchr::memmem::find(&name, b"@@@");
            if let Some(at) = triple {
                name.drain(at..at + if is_defined { 1 } else { 2 });
            }
            if is_defined && !removes && triple.is_none() {
                let definition = Definition::Equal(symbol.into());
                symbols.all.push(Symbol { name, definition, binding, visibility, loc, ..Symbol::default() });
            } else {
                symbols.take_name(symbol);
                symbols[symbol].name = name;
            }
        }
    }
}

fn label_number(digits: &[u8]) -> Parsed<u64> {
    diag::text(digits).parse().map_err(|_| format!("'{}' is not a valid label", diag::text(digits)))
}

impl Parser<'_> {
    pub(super) fn symbol(&mut self, name: &[u8]) -> SymbolRef {
        let symbols = &mut self.assembler.symbols;
        let placeholder = listing::placeholder(name).filter(|found| found.length == name.len());
        let known = placeholder.and_then(|found| (self.placeholders)(found.letter, found.number, symbols));
        known.unwrap_or_else(|| symbols.named(name, self.loc))
    }

    /// `1b` or `1f`
    pub(super) fn numbered_label(&mut self, digits: &[u8], direction: u8) -> Parsed<SymbolRef> {
        let number = label_number(digits)?;
        let labels = self.state.symbols.numbered.entry(number).or_default();
        if direction == b'b' {
            return labels.before.ok_or_else(|| format!("no label '{number}:' comes before this"));
        }
        if let Some((symbol, _)) = labels.after {
            return Ok(symbol);
        }
        let symbol = self.assembler.symbols.nameless(Definition::Undefined);
        labels.after = Some((symbol, self.loc));
        Ok(symbol)
    }

    /// `NAME:`
    pub(super) fn label(&mut self, name: &[u8]) -> Parsed {
        let symbol = if name[0].is_ascii_digit() {
            let symbol = self.numbered_label(name, b'f')?;
            self.state.symbols.numbered.insert(label_number(name)?, Numbered { before: Some(symbol), after: None });
            symbol
        } else {
            let symbol = self.symbol(name);
            self.assembler.symbols.reopen(symbol)
        };
        let here = self.assembler.position();
        let definition = match (self.state.sections.offset, self.assembler.symbols[symbol].definition) {
            (Some(offset), _) => Definition::Equal(offset.into()),
            (None, Definition::At(known)) if known == here => return Ok(()),
            (None, _) => Definition::At(here),
        };
        self.assembler.symbols.define(symbol, definition, self.loc)
    }

    /// What follows `NAME =`. Earlier uses keep the earlier value.
    pub(super) fn assign(&mut self, name: &[u8], cursor: &mut Cursor) -> Parsed {
        if name == b"." {
            return self.origin(cursor);
        }
        if self.state.symbols.formulas.contains_key(name) {
            return Err(format!("symbol '{}' is already defined", diag::text(name)));
        }
        let mut after = *cursor;
        if let Some(register) = self.register(&mut after).filter(|_| after.is_at_end()) {
            self.state.register_names.insert(name.to_vec(), register);
            *cursor = after;
            return Ok(());
        }
        let value = self.expression(cursor)?;
        self.state.register_names.remove(name);
        let symbol = self.symbol(name);
        let symbol = self.assembler.symbols.reopen(symbol);
        self.assembler.symbols[symbol].is_redefinable = true;
        self.assembler.symbols.define(symbol, Definition::Equal(value), self.loc)
    }

    /// `.set NAME, VALUE`
    pub(super) fn set(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = cursor.name()?;
        cursor.expect(b',')?;
        self.assign(name, cursor)
    }

    /// `.equiv NAME, VALUE`
    pub(super) fn set_once(&mut self, cursor: &mut Cursor) -> Parsed {
        let symbol = self.first_symbol(cursor)?;
        let value = self.expression(cursor)?;
        self.assembler.symbols.define(symbol, Definition::Equal(value), self.loc)
    }

    /// `.eqv NAME, VALUE`
    pub(super) fn set_formula(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = cursor.name()?;
        cursor.expect(b',')?;
        self.define_formula(name, cursor)
    }

    /// What follows `NAME ==`. Each later use sees the values that the symbols in it have by then.
    pub(super) fn define_formula(&mut self, name: &[u8], cursor: &mut Cursor) -> Parsed {
        let text = cursor.rest();
        if self.register(&mut { *cursor }).is_some() {
            return self.assign(name, cursor);
        }
        let value = self.expression(cursor)?;
        let symbol = self.symbol(name);
        self.assembler.symbols.define(symbol, Definition::Equal(value), self.loc)?;
        self.state.symbols.formulas.insert(name.to_vec(), text.to_vec());
        Ok(())
    }

    /// `NAME,`
    fn first_symbol(&mut self, cursor: &mut Cursor) -> Parsed<SymbolRef> {
        let symbol = self.symbol(cursor.name()?);
        cursor.expect(b',').map(|()| symbol)
    }

    fn change_each(&mut self, cursor: &mut Cursor, change: impl Fn(&mut Symbol)) -> Parsed {
        cursor.list(|cursor| {
            let symbol = self.symbol(cursor.name()?);
            change(&mut self.assembler.symbols[symbol]);
            Ok(())
        })
    }

    /// A weak symbol stays weak.
    pub(super) fn bind(&mut self, cursor: &mut Cursor, binding: Binding) -> Parsed {
        self.change_each(cursor, |symbol| {
            if (symbol.binding, binding) != (Some(Binding::Weak), Binding::Global) {
                symbol.binding = Some(binding);
            }
        })
    }

    pub(super) fn restrict(&mut self, cursor: &mut Cursor, visibility: Visibility) -> Parsed {
        self.change_each(cursor, |symbol| symbol.visibility = visibility)
    }

    /// `.variant_pcs NAME` and `.variant_cc NAME`
    pub(super) fn mark_variant_convention(&mut self, cursor: &mut Cursor) -> Parsed {
        self.change_each(cursor, |symbol| symbol.has_variant_convention = true)
    }

    /// `.type NAME, @TYPE`
    pub(super) fn symbol_type(&mut self, cursor: &mut Cursor) -> Parsed {
        let symbol = self.symbol(cursor.name()?);
        cursor.eat(b',');
        let _ = cursor.eat(b'@') || cursor.eat(b'%');
        let name = diag::text(cursor.name()?);
        let row = TYPES.iter().find(|&&(word, elf_name, _)| word == name || elf_name == name);
        let &(_, _, kind) = row.ok_or_else(|| format!("unsupported symbol type '{name}'"))?;
        let symbol = &mut self.assembler.symbols[symbol];
        symbol.kind = kind;
        if name == "gnu_unique_object" {
            symbol.is_unique = true;
            symbol.binding = symbol.binding.or(Some(Binding::Global));
        }
        Ok(())
    }

    /// `.size NAME, SIZE`
    pub(super) fn symbol_size(&mut self, cursor: &mut Cursor) -> Parsed {
        let symbol = self.first_symbol(cursor)?;
        self.assembler.symbols[symbol].size = self.expression(cursor)?;
        Ok(())
    }

    /// `.comm NAME, SIZE [, ALIGNMENT]`. A local block goes to the end of `.bss`.
    pub(super) fn common(&mut self, cursor: &mut Cursor, binding: Option<Binding>) -> Parsed {
        let id = self.first_symbol(cursor)?;
        let size: u64 = self.bounded(cursor)?;
        let given = self.optional_number(cursor)?.map(alignment).transpose()?;
        let assembler = &mut *self.assembler;
        let loc = self.loc;
        let symbol = &mut assembler.symbols[id];
        let is_repeated = matches!(symbol.definition, Definition::Common { .. }) && symbol.size == (size as i64).into();
        symbol.size = (size as i64).into();
        symbol.kind = STT_OBJECT;
        if binding.or(symbol.binding) != Some(Binding::Local) {
            let align = given.unwrap_or(size.min(16).next_power_of_two());
            return if is_repeated { Ok(()) } else { assembler.symbols.define(id, Definition::Common { align }, loc) };
        }
        let natural = if binding.is_some() { 1 << size.clamp(1, 8).ilog2() } else { 1 };
        let current = assembler.current;
        let bss = assembler.section(SectionSpec::named(b".bss"), Identity::default());
        assembler.switch_to(bss, 1);
        assembler.align(given.unwrap_or(natural), u64::MAX, None, loc);
        let place = Definition::At(assembler.position());
        let outcome = assembler.fill(size, Fill::byte(0));
        assembler.current = current;
        outcome.and(assembler.symbols.define(id, place, loc))
    }

    /// `.tls_common NAME, SIZE [, ALIGNMENT]`
    pub(super) fn thread_local_common(&mut self, cursor: &mut Cursor) -> Parsed {
        let mut ahead = *cursor;
        let id = self.first_symbol(&mut ahead)?;
        if self.assembler.symbols[id].binding == Some(Binding::Local) {
            return Err("a local symbol cannot be common and thread-local; define it in '.tbss'".into());
        }
        self.common(cursor, None)?;
        self.assembler.symbols[id].kind = STT_TLS;
        Ok(())
    }

    /// `.symver NAME, NAME@VERSION [, remove]`
    pub(super) fn symbol_version(&mut self, cursor: &mut Cursor) -> Parsed {
        let symbol = self.first_symbol(cursor)?;
        let name = cursor.take_while(|byte| is_name_byte(byte) || byte == b'@');
        if !name.contains(&b'@') {
            return Err("expected a name with a version, as in 'name@VERSION'".into());
        }
        let removes = cursor.eat(b',') && cursor.eat_word("remove");
        self.state.symbols.versions.push(Version { symbol, name: Name::from_slice(name), removes });
        Ok(())
    }

    /// `.weakref ALIAS, TARGET`
    pub(super) fn weak_reference(&mut self, cursor: &mut Cursor) -> Parsed {
        let alias = self.first_symbol(cursor)?;
        self.state.symbols.weak_references.push(WeakReference { alias, name: cursor.name()?.to_vec() });
        Ok(())
    }
}
