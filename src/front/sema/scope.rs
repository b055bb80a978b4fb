//! Scopes (C17 6.2.1). A name points at its innermost binding, and each binding at the one that it hides.

use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::attributes::Marks;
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
    /// Inside a template, what stands for a string literal with this text.
    Text(Name),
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

    /// Starts a scope. [`Sema::close_scope`] takes the result.
    #[inline]
    pub fn open(&mut self) -> OuterScope {
        self.depth += 1;
        OuterScope { start: std::mem::replace(&mut self.start, self.bindings.len()) }
    }
}

/// The scope to go back to.
pub struct OuterScope {
    start: usize,
}

impl Sema<'_> {
    /// Ends the innermost scope: each of its names means again what it did before.
    #[inline]
    pub fn close_scope(&mut self, outer: OuterScope) {
        for index in (self.scopes.start..self.scopes.bindings.len()).rev() {
            let binding = self.scopes.bindings[index];
            *self.link_of(binding.name, binding.meaning) = binding.hidden;
        }
        self.scopes.bindings.truncate(self.scopes.start);
        self.scopes.depth -= 1;
        self.scopes.start = outer.start;
    }

    fn link_of(&mut self, name: Name, meaning: Meaning) -> &mut Option<Link> {
        let entry = &mut self.pp.names[name];
        if meaning == Meaning::Tag { &mut entry.tag } else { &mut entry.ordinary }
    }

    /// Binds a name in the innermost scope, whatever it meant there.
    pub fn bind(&mut self, name: Name, loc: Loc, ty: Type, meaning: Meaning) -> Link {
        let link = Link::new(self.scopes.bindings.len());
        let hidden = self.link_of(name, meaning).replace(link);
        self.scopes.bindings.push(Binding { name, loc, ty, meaning, usage: Use::None, hidden });
        link
    }

    /// Spares a name from more messages, if it may have been declared in text that an error cut short.
    #[cold]
    pub fn presume(&mut self, name: Name) {
        if name != Name::NONE && self.lookup(name).is_none() && !self.pp.names.bytes(name).starts_with(b"__") {
            self.bind(name, Loc::NONE, Type::INT, Meaning::Undeclared);
        }
    }

    /// Binds an ordinary name that must be new to the innermost scope.
    pub fn declare(&mut self, name: Name, loc: Loc, ty: Type, meaning: Meaning) -> Parsed<Link> {
        match self.in_innermost_scope(self.pp.names[name].ordinary) {
            Some(earlier) => self.clash(loc, format!("redeclaration of {}", self.quote(name)), earlier.loc),
            None => Ok(self.bind(name, loc, ty, meaning)),
        }
    }

    /// Gives the visible declaration of an ordinary name a type that says more.
    pub fn retype(&mut self, name: Name, ty: Type) {
        if let Some(link) = self.pp.names[name].ordinary {
            self.scopes.bindings[link.index()].ty = ty;
        }
    }

    #[inline]
    pub fn lookup(&self, name: Name) -> Option<&Binding> {
        self.pp.names[name].ordinary.map(|link| &self.scopes.bindings[link.index()])
    }

    pub fn lookup_tag(&self, name: Name) -> Option<Binding> {
        self.pp.names[name].tag.map(|link| self.scopes.bindings[link.index()])
    }

    pub fn in_innermost_scope(&self, link: Option<Link>) -> Option<Binding> {
        let binding = self.scopes.bindings[link.filter(|link| link.index() >= self.scopes.start)?.index()];
        (binding.meaning != Meaning::Undeclared).then_some(binding)
    }

    #[inline]
    pub fn typedef_named(&self, name: Name) -> Option<Type> {
        self.lookup(name).filter(|binding| binding.meaning == Meaning::Typedef).map(|binding| binding.ty)
    }

    /// Spares a name that was just declared from these warnings, if its attributes ask for that.
    #[inline]
    pub fn excuse(&mut self, name: Name, marks: Marks) {
        if let Some(link) = self.pp.names[name].ordinary.filter(|_| marks.intersects(Marks::UNUSED | Marks::USED)) {
            self.scopes.bindings[link.index()].usage = Use::Read;
        }
    }
}
