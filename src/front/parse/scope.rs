//! Scopes (C17 6.2.1). A name points at its innermost binding, and each binding at the one that it hides.

use super::{Parsed, Parser};
use crate::diag::Loc;
use crate::front::names::{Link, Name};
use crate::front::tree::ExprId;
use crate::front::types::Type;
use crate::id::Id;
use crate::ir::{SlotId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Local(SlotId),
    /// The slot holds the array's address.
    VariableArray(SlotId),
    Global(SymbolId),
    /// A global variable in this register.
    Register(Name),
    Typedef,
    /// The value's low 64 bits.
    Enumerator(i64),
    Tag,
    /// An argument of a builtin, inside its template.
    Argument(ExprId),
    /// Its use without a declaration has been reported.
    Undeclared,
}

/// How a variable has been mentioned. A `typedef` is `Read` if it has the attribute `unused`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    None,
    Assigned,
    Read,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub name: Name,
    pub loc: Loc,
    pub ty: Type,
    pub meaning: Meaning,
    pub usage: Use,
    hidden: Option<Link>,
}

#[derive(Default)]
pub struct Scopes {
    pub bindings: Vec<Binding>,
    /// The first binding of the innermost scope.
    start: usize,
    depth: usize,
}

impl Scopes {
    pub fn is_file_scope(&self) -> bool {
        self.depth == 0
    }

    pub fn innermost(&self) -> &[Binding] {
        &self.bindings[self.start..]
    }
}

impl Parser<'_, '_> {
    /// Runs a rule in a scope of its own.
    #[inline]
    pub(super) fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer_start = std::mem::replace(&mut self.scopes.start, self.scopes.bindings.len());
        self.scopes.depth += 1;
        let result = rule(self);
        for index in (self.scopes.start..self.scopes.bindings.len()).rev() {
            let binding = self.scopes.bindings[index];
            *self.link_of(binding.name, binding.meaning) = binding.hidden;
        }
        self.scopes.bindings.truncate(self.scopes.start);
        self.scopes.depth -= 1;
        self.scopes.start = outer_start;
        result
    }

    fn link_of(&mut self, name: Name, meaning: Meaning) -> &mut Option<Link> {
        let entry = &mut self.pp.names[name];
        if meaning == Meaning::Tag { &mut entry.tag } else { &mut entry.ordinary }
    }

    /// Binds a name in the innermost scope, whatever it meant there.
    pub(super) fn bind(&mut self, name: Name, loc: Loc, ty: Type, meaning: Meaning) -> Link {
        let link = Link::new(self.scopes.bindings.len());
        let hidden = self.link_of(name, meaning).replace(link);
        self.scopes.bindings.push(Binding { name, loc, ty, meaning, usage: Use::None, hidden });
        link
    }

    /// Spares a name from more messages, if it may have been declared in text that an error cut short.
    #[cold]
    pub(super) fn presume(&mut self, name: Name) {
        if name != Name::NONE && self.lookup(name).is_none() && !self.pp.names.bytes(name).starts_with(b"__") {
            self.bind(name, Loc::NONE, Type::INT, Meaning::Undeclared);
        }
    }

    /// Binds an ordinary name that must be new to the innermost scope.
    pub(super) fn declare(&mut self, name: Name, loc: Loc, ty: Type, meaning: Meaning) -> Parsed<Link> {
        match self.in_innermost_scope(self.pp.names[name].ordinary) {
            Some(earlier) => self.clash(loc, format!("redeclaration of {}", self.quote(name)), earlier.loc),
            None => Ok(self.bind(name, loc, ty, meaning)),
        }
    }

    /// Gives the visible declaration of an ordinary name a type that says more.
    pub(super) fn retype(&mut self, name: Name, ty: Type) {
        if let Some(link) = self.pp.names[name].ordinary {
            self.scopes.bindings[link.index()].ty = ty;
        }
    }

    #[inline]
    pub(super) fn lookup(&self, name: Name) -> Option<&Binding> {
        self.pp.names[name].ordinary.map(|link| &self.scopes.bindings[link.index()])
    }

    pub(super) fn lookup_tag(&self, name: Name) -> Option<Binding> {
        self.pp.names[name].tag.map(|link| self.scopes.bindings[link.index()])
    }

    pub(super) fn in_innermost_scope(&self, link: Option<Link>) -> Option<Binding> {
        let binding = self.scopes.bindings[link.filter(|link| link.index() >= self.scopes.start)?.index()];
        (binding.meaning != Meaning::Undeclared).then_some(binding)
    }

    #[inline]
    pub(super) fn typedef_named(&self, name: Name) -> Option<Type> {
        self.lookup(name).filter(|binding| binding.meaning == Meaning::Typedef).map(|binding| binding.ty)
    }
}
