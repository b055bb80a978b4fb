//! Functions and objects with static storage: linkage (C17 6.2.2), and what is known of each by the end of the file.

use std::sync::Arc;

use hashbrown::HashMap;

use super::builtin::library;
use super::declarator::Declarator;
use super::gnu::always_inline::ForcedBodies;
use super::gnu::pinned::PinnedStatic;
use super::gnu::unavailable::{self, Subject};
use super::gnu::versions::{self, Version};
use super::scope::Meaning;
use super::specifier::{Specifiers, Storage};
use super::{Parsed, Sema};
use crate::diag::{Loc, Warning};
use crate::front::attributes::{Attributes, Marks};
use crate::front::names::{Link, Name};
use crate::front::tree::{Body, ExprId, ExprKind};
use crate::front::types::{Class, Length, Qualifiers, Type};
use crate::id::Id;
use crate::ir::{self, Contents, DataKind, Piece, Reach, SlotId, SymbolId, SymbolRef, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    External,
    Internal,
    /// Declared `static` in a function.
    Block,
    String,
    CompoundLiteral,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// tc declared it by itself, for a call. The program's own declaration takes precedence.
    Assumed,
    Declared,
    Tentative,
    Defined,
    /// The object's contents are `Symbols::data[index]`.
    Initialized(u32),
}

pub struct Entity {
    pub name: Name,
    pub asm_name: Option<Name>,
    pub loc: Loc,
    pub ty: Type,
    pub origin: Origin,
    pub state: State,
    pub attributes: Attributes,
    pub is_thread_local: bool,
    pub is_referenced: bool,
    /// Something other than the code of an `inline` function mentions it.
    pub is_needed: bool,
    /// A call by name may be compiled in place.
    pub is_builtin: bool,
    /// A call has found that its type is that of the library's function.
    pub has_library_type: bool,
    /// A declaration at file scope asks for an external definition, even if the definition is `inline`.
    pub needs_external_definition: bool,
    /// Stands for the inline definition in calls by name, so that they work without an external one.
    pub inline_copy: Option<SymbolId>,
    /// Set for a nested function.
    pub closure: Option<SlotId>,
}

impl Entity {
    pub fn is_weak(&self) -> bool {
        self.attributes.marks.intersects(Marks::WEAK | Marks::WEAK_REFERENCE)
    }

    pub fn is_defined(&self) -> bool {
        matches!(self.state, State::Defined | State::Initialized(_))
    }

    /// Whether this file defines it, or makes it an alias.
    pub fn is_here(&self) -> bool {
        self.is_defined() || self.attributes.alias.is_some()
    }
}

/// A use of something `static` in an `inline` function with external linkage.
pub struct InlineStatic {
    pub function: SymbolId,
    pub name: Name,
    pub loc: Loc,
}

#[derive(Default)]
pub struct Symbols {
    /// Indexed by [`SymbolId`].
    pub entities: Vec<Entity>,
    pub data: Vec<ir::Data>,
    /// String literals, by their spelling.
    pub strings: HashMap<Name, (SymbolId, Type)>,
    /// The bodies of inline functions. Whether each is emitted is settled at the end of the file.
    pub inline_bodies: Vec<Arc<Body>>,
    pub forced: ForcedBodies,
    pub inline_statics: Vec<InlineStatic>,
    pub pinned_statics: Vec<PinnedStatic>,
    pub versions: Vec<Version>,
    /// How many functions and `asm` declarations have been handed over.
    pub emitted: usize,
    pub anchors: Vec<ir::Anchor>,
    /// A global register variable is declared after some function has been handed over.
    pub has_late_register: bool,
    /// The types of the library's functions, as far as they have been read.
    pub library_types: HashMap<Name, Type>,
    /// The promoted types of the parameters of each old-style definition.
    pub old_style_parameters: HashMap<SymbolId, Vec<Type>>,
}

impl std::ops::Index<SymbolId> for Symbols {
    type Output = Entity;

    #[inline]
    fn index(&self, symbol: SymbolId) -> &Entity {
        &self.entities[symbol.index()]
    }
}

impl std::ops::IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, symbol: SymbolId) -> &mut Entity {
        &mut self.entities[symbol.index()]
    }
}

impl Symbols {
    /// Changes the kind of the object that was just defined.
    pub fn make_latest(&mut self, kind: ir::DataKind) {
        self.data.last_mut().expect("it was just defined").kind = kind;
    }
}

impl Sema<'_> {
    pub fn define_object(&mut self, symbol: SymbolId, size: u64, pieces: Vec<Piece>) {
        let index = self.symbols.data.len() as u32;
        let entity = &mut self.symbols[symbol];
        let qualifiers = self.types.innermost(entity.ty).qualifiers();
        let is_constant = qualifiers.contains(Qualifiers::CONST) && !qualifiers.contains(Qualifiers::VOLATILE);
        let is_pinned = entity.attributes.marks.contains(Marks::USED) || entity.attributes.section.is_some();
        let is_on_demand = !matches!(entity.origin, Origin::External | Origin::Internal) && !is_pinned;
        let kind = if is_constant || entity.origin == Origin::String { DataKind::Constant } else { DataKind::Writable };
        entity.attributes.marks -= Marks::COMMON;
        entity.state = State::Initialized(index);
        self.symbols.data.push(ir::Data { symbol, size, kind, is_on_demand, is_spelled_out: false, pieces });
    }

    /// For `-fno-toplevel-reorder`, which also keeps an object that nothing uses.
    pub fn anchor(&mut self, symbol: SymbolId) {
        if self.options.keeps_source_order && self.symbols[symbol].origin != Origin::Block {
            self.symbols[symbol].attributes.marks |= Marks::USED;
            self.symbols.anchors.push(ir::Anchor { symbol, position: self.symbols.emitted });
        }
    }

    /// An array of `unit` that holds `bytes` and a final zero.
    pub fn string_object(&mut self, mut bytes: Vec<u8>, unit: Type, loc: Loc) -> (SymbolId, Type) {
        let unit_size = self.types.size(unit);
        let is_mergeable = unit_size == 1 && !bytes.contains(&0);
        bytes.resize(bytes.len() + unit_size as usize, 0);
        let size = bytes.len() as u64;
        let ty = self.types.array_of(unit, Length::Known(size / unit_size));
        let symbol = self.new_entity(Name::NONE, loc, ty, Origin::String);
        self.define_object(symbol, size, vec![Piece { offset: 0, contents: Contents::Bytes(bytes) }]);
        if is_mergeable {
            self.symbols.make_latest(DataKind::String);
        }
        (symbol, ty)
    }

    pub fn is_string(&self, expr: ExprId) -> bool {
        self.named_entity(expr).is_some_and(|entity| entity.origin == Origin::String)
    }

    #[inline]
    pub fn entity(&mut self, symbol: SymbolId) -> &mut Entity {
        &mut self.symbols[symbol]
    }

    pub fn new_entity(&mut self, name: Name, loc: Loc, ty: Type, origin: Origin) -> SymbolId {
        let entity = Entity {
            name,
            asm_name: None,
            loc,
            ty,
            origin,
            state: State::Declared,
            attributes: Attributes::default(),
            is_thread_local: false,
            is_referenced: false,
            is_needed: false,
            is_builtin: false,
            has_library_type: false,
            needs_external_definition: false,
            inline_copy: None,
            closure: None,
        };
        SymbolId::push(&mut self.symbols.entities, entity)
    }

    /// The function or object with static storage that an expression names, if it is just such a name.
    #[inline]
    pub fn named_entity(&self, expr: ExprId) -> Option<&Entity> {
        if let ExprKind::Global { symbol, .. } = self.kind(expr) { Some(&self.symbols[symbol.id]) } else { None }
    }

    /// The function or object with linkage that has this name.
    pub fn linked(&self, name: Name) -> Option<SymbolId> {
        self.pp.names[name].linked.map(|link| SymbolId::new(link.index()))
    }

    /// The entity that is linked as `name`. If the program has declared none, one of type `ty` is assumed.
    pub fn linked_or_assumed(&mut self, name: Name, ty: Type, loc: Loc) -> SymbolId {
        self.linked(name).unwrap_or_else(|| {
            let symbol = self.new_entity(name, loc, ty, Origin::External);
            self.pp.names[name].linked = Some(Link::new(symbol.index()));
            self.symbols[symbol].state = State::Assumed;
            library::recognize(self, symbol);
            symbol
        })
    }

    /// The lvalue or function designator for a symbol.
    #[inline]
    pub fn global(&mut self, id: SymbolId, ty: Type, loc: Loc) -> ExprId {
        let entity = &mut self.symbols[id];
        entity.is_referenced = true;
        entity.is_needed |= !self.function.is_inline || self.is_in_static_initializer;
        let reach = match entity.origin {
            _ if entity.is_weak() || entity.attributes.marks.contains(Marks::INDIRECT_FUNCTION) => Reach::Anywhere,
            Origin::External if entity.attributes.visibility.is_none_or(|it| it == Visibility::Default) => {
                let is_here =
                    entity.is_defined() || (entity.state == State::Tentative && !self.options.has_common_symbols);
                if is_here && !entity.attributes.marks.contains(Marks::COMMON) {
                    Reach::Defined
                } else if self.options.may_copy_objects && !entity.is_thread_local && !ty.is(Class::Function) {
                    Reach::Copyable
                } else {
                    Reach::Anywhere
                }
            }
            _ => Reach::Local,
        };
        let thread_local =
            entity.is_thread_local.then(|| entity.attributes.tls_model.unwrap_or(self.options.tls_model));
        let align = if entity.attributes.align == 0 { self.types.align(ty) } else { entity.attributes.align };
        let may_be_absent = entity.is_weak() && !entity.is_defined();
        let symbol = SymbolRef { id, reach, thread_local, align: align.clamp(1, 16) as u8, may_be_absent };
        self.add(ExprKind::Global { symbol, align }, ty, loc)
    }

    /// Declares a function or object with linkage in the current scope, or adds to what is known of it.
    pub fn declare_linked(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<SymbolId> {
        let &Declarator { name, loc, ty, .. } = declarator;
        let visible = self.in_innermost_scope(self.pp.names[name].ordinary);
        if let Some(earlier) = visible.filter(|earlier| !self.has_linkage(earlier.meaning)) {
            return self.clash(
                loc,
                format!("{} is redeclared as a different kind of thing", self.quote(name)),
                earlier.loc,
            );
        }
        let symbol = self.linked_or_assumed(name, ty, loc);
        let ty = match self.symbols[symbol].state {
            State::Assumed => self.first_declaration(symbol, specifiers, declarator)?,
            _ => self.redeclaration(symbol, specifiers, declarator)?,
        };
        let entity = &mut self.symbols[symbol];
        entity.ty = ty;
        // The pragma counts at any declaration, until one has given a visibility.
        if entity.origin != Origin::Internal {
            entity.attributes.visibility = entity.attributes.visibility.or(self.pragmas.visibilities.last().copied());
        }
        let had_gnu_inline = self.has_gnu_inline(symbol);
        self.add_attributes(symbol, declarator)?;
        if had_gnu_inline != self.has_gnu_inline(symbol) {
            // Earlier declarations were judged by the other rules.
            self.symbols[symbol].needs_external_definition = false;
        }
        if ty.is(Class::Function) && self.scopes.is_file_scope() {
            let is_extern = specifiers.storage == Storage::Extern;
            let is_inline_only = specifiers.is_inline && is_extern == self.has_gnu_inline(symbol);
            // Under the GNU rules, a declaration without `inline` says nothing about an inline definition.
            let counts = specifiers.is_inline || !self.has_gnu_inline(symbol);
            self.symbols[symbol].needs_external_definition |= counts && !is_inline_only;
        }
        if visible.is_some() {
            self.retype(name, ty);
        } else {
            self.bind(name, loc, ty, Meaning::Global(symbol));
        }
        Ok(symbol)
    }

    fn has_linkage(&self, meaning: Meaning) -> bool {
        matches!(meaning, Meaning::Global(symbol) if self.symbols[symbol].origin != Origin::Block)
    }

    pub fn has_gnu_inline(&self, symbol: SymbolId) -> bool {
        self.options.has_gnu89_inline() || self.symbols[symbol].attributes.marks.contains(Marks::GNU_INLINE)
    }

    fn first_declaration(
        &mut self,
        symbol: SymbolId,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Parsed<Type> {
        let &Declarator { name, loc, ty, .. } = declarator;
        let assumed = self.symbols[symbol].ty;
        // Calls that were made on the assumption of an `int` result must not turn out wrong.
        if assumed.is(Class::Function)
            && !self.types.signature(assumed).is_prototype
            && !self.types.compatible(assumed, ty)
        {
            let message = format!("{} conflicts with its implicit declaration", self.quote(name));
            if !ty.is(Class::Function) || !self.types.base(ty).is(Class::Void) {
                let earlier = self.symbols[symbol].loc;
                return self.clash(loc, message, earlier);
            }
            self.warn(Warning::Unnamed, loc, message);
        }
        let entity = self.entity(symbol);
        entity.state = State::Declared;
        entity.loc = loc;
        entity.is_thread_local = specifiers.is_thread_local;
        if specifiers.storage == Storage::Static {
            entity.origin = Origin::Internal;
            entity.is_builtin = false;
        }
        Ok(ty)
    }

    fn redeclaration(&mut self, symbol: SymbolId, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<Type> {
        let &Declarator { name, loc, ty, .. } = declarator;
        let earlier = &self.symbols[symbol];
        let is_hidden = self.lookup(name).is_some_and(|visible| !self.has_linkage(visible.meaning));
        let problem = match (earlier.origin, specifiers.storage) {
            _ if !self.types.compatible(earlier.ty, ty) => {
                return self.conflict(name, loc, ty, earlier.loc, earlier.ty);
            }
            _ if !self.agrees_with_old_style(symbol, ty) => {
                "has a prototype that conflicts with its old-style definition"
            }
            (Origin::Internal, Storage::Extern) if is_hidden && !ty.is(Class::Function) => {
                "is 'static', but a local declaration hides that"
            }
            _ if earlier.is_thread_local != specifiers.is_thread_local => "is thread-local in only one declaration",
            (Origin::External, Storage::Static) => "is declared 'static' after a declaration that is not",
            (Origin::Internal, Storage::None) if !ty.is(Class::Function) => "was declared 'static' before",
            _ => return Ok(self.types.composite(earlier.ty, ty)),
        };
        self.clash(loc, format!("{} {problem}", self.quote(name)), earlier.loc)
    }

    /// C17 6.7.6.3p15
    fn agrees_with_old_style(&self, symbol: SymbolId, ty: Type) -> bool {
        let Some(defined) = self.symbols.old_style_parameters.get(&symbol) else { return true };
        let signature = self.types.signature(ty);
        let given = self.types.parameters(self.types.signature(ty));
        !signature.is_prototype
            || given.len() == defined.len() && given.iter().zip(defined).all(|(&a, &b)| self.types.compatible(a, b))
    }

    /// Reports that `name` is declared with a type that is incompatible with the one that it had at `earlier`.
    #[cold]
    pub fn conflict<T>(&mut self, name: Name, loc: Loc, ty: Type, earlier: Loc, earlier_type: Type) -> Parsed<T> {
        let message = format!(
            "{} has type {}, which conflicts with {}",
            self.quote(name),
            self.show(ty),
            self.show(earlier_type)
        );
        self.clash(loc, message, earlier)
    }

    pub fn add_attributes(&mut self, symbol: SymbolId, declarator: &Declarator) -> Parsed<()> {
        let new = &declarator.attributes;
        unavailable::note(self, Subject::Symbol(symbol), new);
        let entity = self.entity(symbol);

        entity.attributes.merge(new);
        entity.asm_name = entity.asm_name.or(declarator.asm_name);
        if new.marks.contains(Marks::WEAK) && entity.origin != Origin::External {
            return self.fail(declarator.loc, "only something with external linkage can be weak");
        }
        if new.versions != Name::NONE {
            versions::note(self, symbol, new.versions, declarator.loc)?;
        }
        Ok(())
    }

    /// Fails if the symbol already has a definition.
    pub fn check_undefined(&mut self, symbol: SymbolId, loc: Loc) -> Parsed<()> {
        let entity = &self.symbols[symbol];
        if entity.is_here() {
            self.clash(loc, format!("redefinition of {}", self.quote(entity.name)), entity.loc)
        } else {
            Ok(())
        }
    }
}
