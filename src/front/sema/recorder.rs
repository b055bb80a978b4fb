//! Notes what the source declares, for `-g`. Without that flag, each function here returns at once.
//!
//! A type gets its number when it is first mentioned, and is described at the end of the file, when it is as complete
//! as it will be.

use hashbrown::HashMap;

use super::Sema;
use super::declarator::Declarator;
use super::scope::{Binding, Meaning};
use super::symbol::{Origin, Symbols};
use crate::diag::Loc;
use crate::front::Options;
use crate::front::names::{Name, Names};
use crate::front::tree::StmtId;
use crate::front::types::{Class, Emulated, Length, Model, Precision, Qualifiers, RecordKind, Type, Types};
use crate::id::Id;
use crate::ir::debug::{self, Encoding, FunctionId, Level, Qualifier, Scope, Storage, TypeId, Variable};
use crate::ir::{Sign, SymbolId};

const QUALIFIERS: [(Qualifiers, Qualifier); 4] = [
    (Qualifiers::CONST, Qualifier::Const),
    (Qualifiers::VOLATILE, Qualifier::Volatile),
    (Qualifiers::RESTRICT, Qualifier::Restrict),
    (Qualifiers::ATOMIC, Qualifier::Atomic),
];

#[derive(Clone, Copy)]
struct Typedef {
    name: Name,
    loc: Loc,
    /// The type that it stands for.
    of: Type,
}

#[derive(Default)]
pub struct Notes {
    declarations: debug::Declarations,
    /// In the order of their numbers.
    mentioned: Vec<Type>,
    numbers: HashMap<Type, TypeId>,
    /// By the unqualified handle that each was given.
    aliases: HashMap<Type, Typedef>,
    /// The blocks that have ended inside those still open.
    pub scopes: Vec<Scope>,
}

/// Writes the notes, and changes nothing else.
pub struct Recorder<'a> {
    notes: &'a mut Notes,
    types: &'a Types,
    names: &'a Names,
    symbols: &'a Symbols,
    model: Model,
    options: &'a Options,
}

impl<'a> Recorder<'a> {
    pub fn new(sema: &'a mut Sema) -> Self {
        Self {
            notes: &mut sema.notes,
            types: &sema.types,
            names: &sema.pp.names,
            symbols: &sema.symbols,
            model: sema.model,
            options: sema.options,
        }
    }
}

#[inline]
fn notes_everything(sema: &Sema) -> bool {
    sema.options.debug == Level::Full
}

/// The type to bind a `typedef` to: `ty`, under a handle that remembers the name.
#[inline]
pub fn note_alias(sema: &mut Sema, name: Name, loc: Loc, ty: Type) -> Type {
    // `void`, `_Float32` and their kin are known by their one handle, and an enumerated type changes its handle
    // when it is completed.
    if ty.name().is_some() || !(ty.class() >= Class::Pointer || sema.types.is_complete(ty)) {
        return ty;
    }
    let alias = sema.types.duplicate(ty, name);
    if notes_everything(sema) {
        sema.notes.aliases.insert(alias.unqualified(), Typedef { name, loc, of: ty });
    }
    alias
}

/// An enumeration is of use in a debugger even if nothing has its type, unless it is one of the system's many.
#[inline]
pub fn note_enumeration(sema: &mut Sema, ty: Type, loc: Loc) {
    if notes_everything(sema) && sema.pp.diag.sources.position(loc).is_some_and(|at| !at.is_system) {
        let id = Recorder::new(sema).mention(ty);
        sema.notes.declarations.kept_types.extend(id);
    }
}

/// Takes the variables of the innermost scope, whose blocks are `notes.scopes[first_inner..]`.
#[inline]
pub fn note_block(sema: &mut Sema, block: StmtId, first_inner: usize) {
    if !notes_everything(sema) {
        return;
    }
    let mut variables = Vec::new();
    // All tokens of a builtin's template are in one place. Its variables are not the program's.
    let declared = sema.scopes.innermost().iter().filter(|binding| binding.loc != sema.position);
    for binding in declared.copied().collect::<Vec<_>>() {
        Recorder::new(sema).add_variable(binding, &mut variables);
    }
    if !variables.is_empty() {
        let number = sema.body.scopes.len();
        let inner = sema.notes.scopes.split_off(first_inner);
        sema.body.scopes.push(block);
        sema.notes.scopes.push(Scope { number, variables, inner });
    }
}

/// Takes the function whose body has just been read. Its blocks are `notes.scopes[first_scope..]`.
#[inline]
pub fn note_function(sema: &mut Sema, declarator: &Declarator, first_scope: usize) {
    if sema.options.debug == Level::None {
        return;
    }
    let mut body = Scope { inner: sema.notes.scopes.split_off(first_scope), ..Scope::default() };
    if sema.body.scopes.last() == sema.body.head.root.as_ref() {
        body = body.inner.pop().unwrap_or_default();
    }
    let named = sema.function.parameters.iter().filter(|parameter| parameter.name != Name::NONE).count();
    let parameters = body.variables.extract_if(.., |variable| !variable.name.is_empty()).take(named);
    let parameters = parameters.collect();
    let end = sema.position;
    let signature =
        if notes_everything(sema) { Recorder::new(sema).signature_of(declarator.ty) } else { Default::default() };
    let name = Recorder::new(sema).spelled(declarator.name);
    let loc = declarator.loc;
    let function = debug::Function { name, loc, end, signature, parameters, body };
    sema.body.head.debug = Some(FunctionId::push(&mut sema.notes.declarations.functions, function));
}

/// The function that was just read is to be compiled once more, and needs a description of its own.
pub fn repeat_function(sema: &mut Sema) {
    let functions = &mut sema.notes.declarations.functions;
    if let Some(described) = &mut sema.body.head.debug {
        let copy = functions[*described].clone();
        *described = FunctionId::push(functions, copy);
    }
}

impl Recorder<'_> {
    fn spelled(&self, name: Name) -> debug::Name {
        if name == Name::NONE { debug::Name::default() } else { self.names.bytes(name).into() }
    }

    fn mention(&mut self, ty: Type) -> Option<TypeId> {
        let Notes { mentioned, numbers, .. } = &mut self.notes;
        (!ty.is(Class::Void) || !ty.qualifiers().is_empty())
            .then(|| *numbers.entry(ty).or_insert_with(|| TypeId::push(mentioned, ty)))
    }

    fn add_variable(&mut self, Binding { name, loc, ty, meaning, .. }: Binding, variables: &mut Vec<Variable>) {
        let storage = match meaning {
            Meaning::Local(slot) => Storage::Slot(slot),
            Meaning::VariableArray(slot) => Storage::Behind(slot),
            Meaning::Global(symbol) if self.symbols[symbol].origin == Origin::Block => Storage::Static(symbol),
            _ => return,
        };
        variables.push(Variable { name: self.spelled(name), loc, ty: self.mention(ty), storage });
        let mut ty = ty;
        while matches!(ty.class(), Class::Pointer | Class::Array) && !self.options.is_optimizing {
            let element_size = self.types.size(self.types.base(ty));
            if let (Length::Variable(size), 1..) = (self.types.length(ty), element_size)
                && let Some(array) = self.mention(ty)
            {
                let ty = self.mention(Type::basic(self.model.size_t()));
                let storage = Storage::Length { array, size, element_size };
                variables.push(Variable { name: debug::Name::default(), loc, ty, storage });
            }
            ty = self.types.base(ty);
        }
    }

    pub fn finish_notes(&mut self) -> debug::Declarations {
        if self.options.debug == Level::Full {
            for symbol in (0..self.symbols.entities.len()).map(SymbolId::new) {
                self.note_global(symbol);
            }
        }
        while let Some(&ty) = self.notes.mentioned.get(self.notes.declarations.types.len()) {
            let described = self.described(ty);
            self.notes.declarations.types.push(described);
        }
        std::mem::take(&mut self.notes.declarations)
    }

    fn note_global(&mut self, symbol: SymbolId) {
        let entity = &self.symbols[symbol];
        let name = entity.name;
        let loc = entity.loc;
        let ty = entity.ty;
        if matches!(entity.origin, Origin::External | Origin::Internal)
            && entity.is_defined()
            && !ty.is(Class::Function)
        {
            let name = self.spelled(name);
            let ty = self.mention(ty);
            self.notes.declarations.variables.push(Variable { name, loc, ty, storage: Storage::Static(symbol) });
        }
    }

    fn signature_of(&mut self, function: Type) -> debug::Signature {
        let result = self.mention(self.types.base(function));
        let signature = self.types.signature(function);
        debug::Signature { result, is_prototype: signature.is_prototype, is_variadic: signature.is_variadic }
    }

    fn described(&mut self, ty: Type) -> debug::Type {
        let alias = self.notes.aliases.get(&ty.unqualified()).copied();
        let inherited = alias.map_or(Qualifiers::empty(), |alias| alias.of.qualifiers());
        if let Some(&(flag, qualifier)) = QUALIFIERS.iter().find(|row| (ty.qualifiers() - inherited).contains(row.0)) {
            return debug::Type::Qualified(qualifier, self.mention(ty.unqualified().with(ty.qualifiers() - flag)));
        }
        if let Some(Typedef { name, loc, of }) = alias {
            return debug::Type::Alias { name: self.spelled(name), loc, of: self.mention(of) };
        }
        let base = self.types.base(ty);
        let size = self.types.is_complete(ty).then(|| self.types.size(ty));
        match (ty.class(), self.types.enum_id(ty)) {
            (class, Some(id)) => debug::Type::Enum {
                name: self.spelled(self.types.enums[id].tag),
                size,
                base: size.and_then(|_| self.mention(Type::basic(class))),
                values: self.types.enums[id].enumerators.iter().map(|it| (self.spelled(it.name), it.value)).collect(),
            },
            (Class::Pointer, _) => debug::Type::Pointer(self.mention(base)),
            (Class::Array | Class::Vector, _) => debug::Type::Array {
                element: self.mention(base),
                length: self.types.element_count(ty),
                is_vector: ty.is(Class::Vector),
            },
            (Class::Record, _) => self.described_record(ty, size),
            (Class::Function, _) => {
                let parameters = self.types.parameters(self.types.signature(ty)).to_vec();
                debug::Type::Function(self.signature_of(ty), parameters.iter().map(|&ty| self.mention(ty)).collect())
            }
            _ => {
                let name = self.types.show(ty, self.names).as_bytes().into();
                debug::Type::Basic { name, size: self.types.size(ty), encoding: self.encoding(ty) }
            }
        }
    }

    fn described_record(&mut self, ty: Type, size: Option<u64>) -> debug::Type {
        let record = self.types.record(ty);
        let name = self.spelled(record.tag);
        let is_union = record.kind == RecordKind::Union;
        let members = record.members.clone().into_iter().filter(|member| !member.is_padding());
        let members = members.map(|member| debug::Member {
            name: self.spelled(member.name),
            ty: self.mention(member.ty),
            offset: member.offset,
            bits: member.bits.map(|bits| (bits.shift.into(), bits.width.into())),
        });
        debug::Type::Record { name, is_union, size, members: members.collect() }
    }

    fn encoding(&self, ty: Type) -> Encoding {
        match ty.class() {
            Class::Bool => Encoding::Boolean,
            Class::Complex if self.types.base(ty).class().is_floating() => Encoding::ComplexFloat,
            Class::Complex => Encoding::ComplexInteger,
            Class::Emulated => match self.types.emulated(ty) {
                Some(Emulated::BitInt(Precision { sign: Sign::Signed, .. })) => Encoding::Signed,
                Some(Emulated::BitInt(_)) => Encoding::Unsigned,
                _ => Encoding::Float,
            },
            class if class.is_floating() => Encoding::Float,
            class => match (self.model.sign(class), self.types.size(ty)) {
                (Sign::Signed, 1) => Encoding::SignedCharacter,
                (Sign::Unsigned, 1) => Encoding::UnsignedCharacter,
                (Sign::Signed, _) => Encoding::Signed,
                (Sign::Unsigned, _) => Encoding::Unsigned,
            },
        }
    }
}
