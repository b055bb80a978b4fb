//! What the source declares, for a debugger. The front end makes it for `-g`, and `codegen::debug` writes it as DWARF.

use std::sync::Arc;

use super::{Inst, SlotId, SymbolId};
use crate::diag::Loc;
use crate::id::Id;

id_type!(pub TypeId => Type);
id_type!(pub FunctionId => Function);
id_type!(pub SiteId => Site);

/// Empty for something that has none.
pub type Name = Arc<[u8]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    None,
    /// Lines and functions: enough for a backtrace.
    Lines,
    /// Also types, scopes and variables.
    Full,
}

#[derive(Default)]
pub struct Declarations {
    /// One is written only if something that is written refers to it.
    pub types: Vec<Type>,
    /// Those to write in any case.
    pub kept_types: Vec<TypeId>,
    /// One for each definition, compiled or not.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

/// Wherever a type is an `Option`, `None` is `void`.
pub enum Type {
    Basic {
        name: Name,
        size: u64,
        encoding: Encoding,
    },
    Pointer(Option<TypeId>),
    Qualified(Qualifier, Option<TypeId>),
    Alias {
        name: Name,
        loc: Loc,
        of: Option<TypeId>,
    },
    /// A length that is known only at run time is a variable with [`Storage::Length`].
    Array {
        element: Option<TypeId>,
        length: Option<u64>,
        is_vector: bool,
    },
    /// An incomplete one has no size.
    Record {
        name: Name,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        name: Name,
        size: Option<u64>,
        base: Option<TypeId>,
        values: Vec<(Name, i128)>,
    },
    Function(Signature, Vec<Option<TypeId>>),
}

#[derive(Clone, Copy)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedCharacter,
    UnsignedCharacter,
    Float,
    ComplexFloat,
    ComplexInteger,
}

#[derive(Clone, Copy)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
    Atomic,
}

pub struct Member {
    pub name: Name,
    pub ty: Option<TypeId>,
    pub offset: u64,
    /// Of a bit-field: its first bit in the byte at `offset`, and its width.
    pub bits: Option<(u64, u64)>,
}

#[derive(Clone, Copy, Default)]
pub struct Signature {
    pub result: Option<TypeId>,
    pub is_prototype: bool,
    pub is_variadic: bool,
}

pub struct Function {
    pub name: Name,
    pub loc: Loc,
    /// Of the closing brace.
    pub end: Loc,
    pub signature: Signature,
    pub parameters: Vec<Variable>,
    pub body: Scope,
}

/// A block that declares something.
#[derive(Default)]
pub struct Scope {
    /// An index into [`super::Function::scopes`].
    pub number: usize,
    pub variables: Vec<Variable>,
    pub inner: Vec<Scope>,
}

pub struct Variable {
    pub name: Name,
    pub loc: Loc,
    pub ty: Option<TypeId>,
    pub storage: Storage,
}

#[derive(Clone, Copy)]
pub enum Storage {
    /// Left to the optimiser.
    Unknown,
    Static(SymbolId),
    Slot(SlotId),
    /// The slot holds the variable's address.
    Behind(SlotId),
    /// The length of the type `array`, whose size in bytes is in the slot.
    Length {
        array: TypeId,
        size: SlotId,
        element_size: u64,
    },
}

/// A call that was replaced by its callee's code.
#[derive(Clone, Copy)]
pub struct Site {
    pub callee: FunctionId,
    pub call: Loc,
    /// Set if the call itself is in inlined code. It is an earlier site.
    pub outer: Option<SiteId>,
    /// Set at `-O0`.
    pub numbering: Option<Numbering>,
}

/// What to add to the numbers of an inlined function's slots and scopes, to get those in its caller.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    pub first_slot: u32,
    pub first_scope: usize,
}

impl Numbering {
    fn within(self, outer: Self) -> Self {
        Self { first_slot: outer.first_slot + self.first_slot, first_scope: outer.first_scope + self.first_scope }
    }
}

/// The calls that were inlined into a function.
///
/// An inlined instruction has a spare [`Loc`], which stands for a real one and a site. So the passes, which hand on
/// locations anyway, need not know of sites.
#[derive(Clone, Default)]
pub struct Inlined {
    pub sites: Vec<Site>,
    origins: Vec<(Loc, SiteId)>,
}

impl Inlined {
    pub fn clear(&mut self) {
        self.sites.clear();
        self.origins.clear();
    }

    fn origin(&self, loc: Loc) -> (Loc, Option<SiteId>) {
        let origin = loc.0.checked_sub(Loc::FIRST_SPARE.0).map(|index| self.origins[index as usize]);
        origin.map_or((loc, None), |(loc, site)| (loc, Some(site)))
    }

    /// Notes that `copies` of the instructions of `callee` replace the call at `call`.
    pub fn add(&mut self, callee: &super::Function, call: Loc, numbering: Option<Numbering>, copies: &mut [Inst]) {
        let Some(id) = callee.debug else { return };
        let (call, outer) = self.origin(call);
        let site = SiteId::push(&mut self.sites, Site { callee: id, call, outer, numbering });
        // At `-O0` every site has variables. Otherwise those with no code left are dropped, or they could double at each
        // level of inlining.
        let is_kept =
            if numbering.is_some() { vec![true; callee.inlined.sites.len()] } else { callee.inlined.sites_of(copies) };
        let mut new_ids = vec![site; is_kept.len()];
        for (index, inner) in callee.inlined.sites.iter().enumerate().filter(|&(index, _)| is_kept[index]) {
            let numbering = inner.numbering.zip(numbering).map(|(inner, outer)| inner.within(outer));
            let outer = inner.outer.map_or(site, |outer| new_ids[outer.index()]);
            new_ids[index] = SiteId::push(&mut self.sites, Site { outer: Some(outer), numbering, ..*inner });
        }
        let adopted = |inner: Option<SiteId>| inner.map_or(site, |inner| new_ids[inner.index()]);
        for copy in copies.iter_mut().filter(|copy| copy.loc != Loc::NONE) {
            let (loc, inner) = callee.inlined.origin(copy.loc);
            copy.loc = Loc::FIRST_SPARE.plus(self.origins.len());
            self.origins.push((loc, adopted(inner)));
        }
    }

    /// For each site, whether any of the instructions is in it or in a site within it.
    fn sites_of(&self, insts: &[Inst]) -> Vec<bool> {
        let mut has_code = vec![false; self.sites.len()];
        for inst in insts.iter().filter(|inst| inst.loc != Loc::NONE) {
            let (_, mut next) = self.origin(inst.loc);
            while let Some(site) = next.filter(|site| !has_code[site.index()]) {
                has_code[site.index()] = true;
                next = self.sites[site.index()].outer;
            }
        }
        has_code
    }

    /// Gives the instructions their real locations back, and the site of each. Gives none if nothing was inlined.
    pub fn separate(&self, insts: &mut [Inst]) -> Vec<Option<SiteId>> {
        let separate = |inst: &mut Inst| {
            let (loc, site) = self.origin(inst.loc);
            inst.loc = loc;
            site
        };
        if self.sites.is_empty() { Vec::new() } else { insts.iter_mut().map(separate).collect() }
    }
}
