//! C's types (C17 6.2.5).
//!
//! A [`Type`] carries its qualifiers and class in its own bits, so most questions need no table. That is also what
//! lets a function be lowered without the table. Handles are not unique: compare them with [`Types::compatible`].

mod class;
mod compatible;
mod describe;
mod display;
mod record;

use std::cell::RefCell;
use std::ops::Range;

pub use self::class::{Class, Model, Scalar};
pub use self::record::{BitField, Container, Declared, Member, Packing, Record, RecordId, RecordKind};
use super::names::Name;
use crate::id::Id;
use crate::ir::{Convention, Segment, Sign, SlotId};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
        const SEG_FS = 16;
        const SEG_GS = 32;
    }
}

impl Qualifiers {
    pub const SEGMENTS: Self = Self::SEG_FS.union(Self::SEG_GS);

    #[inline]
    pub fn segment(self) -> Option<Segment> {
        self.intersects(Self::SEGMENTS).then(|| if self.contains(Self::SEG_FS) { Segment::Fs } else { Segment::Gs })
    }
}

/// The default is `void`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

const QUALIFIER_BITS: u32 = 6;
const CLASS_BITS: u32 = 5;
/// How many types a handle can tell apart.
pub const MOST_TYPES: usize = 1 << (32 - QUALIFIER_BITS - CLASS_BITS);

/// The types that are held as a basic one is, and yet are distinct from it. They follow those in the table.
const NAMED: [(&str, Class); 5] = [
    ("nullptr_t", Class::Pointer),
    ("_Float32", Class::Float),
    ("_Float64", Class::Double),
    ("_Float32x", Class::Double),
    ("_Float64x", Class::LongDouble),
];

impl Type {
    pub const VOID: Self = Self::basic(Class::Void);
    pub const BOOL: Self = Self::basic(Class::Bool);
    pub const CHAR: Self = Self::basic(Class::Char);
    pub const INT: Self = Self::basic(Class::Int);
    pub const NULLPTR: Self = Self::new(Class::Pointer, Class::Pointer as usize);

    /// One of [`NAMED`].
    pub fn named(name: &[u8]) -> Option<Self> {
        let position = NAMED.iter().position(|row| row.0.as_bytes() == name)?;
        Some(Self::new(NAMED[position].1, Class::Pointer as usize + position))
    }

    /// The name of one of [`NAMED`].
    #[inline]
    pub fn name(self) -> Option<&'static str> {
        NAMED.get(self.index().wrapping_sub(Class::Pointer as usize)).map(|row| row.0)
    }

    /// `void`, or an integer or real floating type.
    pub const fn basic(class: Class) -> Self {
        Self::new(class, class as usize)
    }

    const fn new(class: Class, index: usize) -> Self {
        Self(((index as u32) << CLASS_BITS | class as u32) << QUALIFIER_BITS)
    }

    fn index(self) -> usize {
        (self.0 >> (QUALIFIER_BITS + CLASS_BITS)) as usize
    }

    #[inline]
    pub fn class(self) -> Class {
        let class = (self.0 >> QUALIFIER_BITS) as usize % (1 << CLASS_BITS);
        Class::ALL.get(class).copied().unwrap_or(Class::Void)
    }

    #[inline]
    pub fn is(self, class: Class) -> bool {
        self.class() == class
    }

    /// An array has none of its own: its elements have them.
    #[inline]
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_truncate(self.0 as u8)
    }

    #[inline]
    pub fn has(self, qualifier: Qualifiers) -> bool {
        self.qualifiers().contains(qualifier)
    }

    #[inline]
    pub fn unqualified(self) -> Self {
        Self(self.0 & !u32::from(Qualifiers::all().bits()))
    }

    /// For arrays, see [`Types::qualify`].
    #[inline]
    pub fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | u32::from(qualifiers.bits()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Known(u64),
    Unknown,
    /// The array or its element has a variable length. The slot holds the whole size in bytes.
    Variable(SlotId),
}

#[derive(Clone)]
pub struct Signature {
    /// A range of [`Types::parameter_types`].
    pub parameters: Range<u32>,
    pub is_variadic: bool,
    pub is_prototype: bool,
    pub convention: Convention,
}

id_type!(pub EnumId => Enum);

pub struct Enum {
    pub tag: Name,
    pub is_complete: bool,
    pub enumerators: Vec<Enumerator>,
    /// The type whose definition this one repeats, as C23 allows.
    pub repeats: Option<Type>,
}

pub struct Enumerator {
    pub name: Name,
    pub value: crate::ir::constant::Bits,
    pub may_be_unused: bool,
}

/// The arithmetic types that the IR lacks. A value is held in memory as a row of unsigned *limbs*, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulated {
    Float16,
    BitInt(Precision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precision {
    pub width: u16,
    pub sign: Sign,
}

#[derive(Clone)]
enum Shape {
    Plain,
    Enum(EnumId),
    /// `_BitInt` of this width.
    Bits(u8),
    /// The base is the type of its limbs.
    Emulated(Emulated),
    Record(RecordId),
    /// Of arrays, vectors and complex numbers.
    Elements {
        length: Length,
        size: u64,
        /// Known even where only the elements have a variable length.
        count: Option<u64>,
    },
    Function(Signature),
}

#[derive(Clone)]
struct Entry {
    /// The pointee, element or result.
    base: Type,
    /// Set by an attribute; 0 for the natural alignment.
    align: u32,
    shape: Shape,
    /// The pointers to the plain and to the `const` type, once made; `VOID` until then.
    pointers: [Type; 2],
    /// The type that this is another handle for: see [`Types::duplicate`].
    original: Option<Type>,
    /// The `typedef` that made this handle.
    alias: Name,
}

pub struct Types {
    model: Model,
    entries: Vec<Entry>,
    pub parameter_types: Vec<Type>,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    bit_ints: Vec<Type>,
    emulated: Vec<Type>,
    /// The pairs of structs and unions that the comparison under way takes for compatible, so that it ends.
    assumed_compatible: RefCell<Vec<(RecordId, RecordId)>>,
}

impl Types {
    pub fn new(model: Model) -> Self {
        let basic = Entry {
            base: Type::VOID,
            align: 0,
            shape: Shape::Plain,
            pointers: [Type::VOID; 2],
            original: None,
            alias: Name::NONE,
        };
        let entries = vec![basic; Class::Pointer as usize + NAMED.len()];
        Self {
            model,
            entries,
            parameter_types: Vec::new(),
            records: Vec::new(),
            enums: Vec::new(),
            bit_ints: Vec::new(),
            emulated: Vec::new(),
            assumed_compatible: RefCell::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    fn add(&mut self, class: Class, base: Type, align: u32, shape: Shape) -> Type {
        self.entries.push(Entry { base, align, shape, pointers: [Type::VOID; 2], original: None, alias: Name::NONE });
        Type::new(class, self.entries.len() - 1)
    }

    #[inline]
    fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.index()]
    }

    #[inline]
    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        let variant = usize::from(pointee.qualifiers().bits());
        if let Some(&known) = self.entry(pointee).pointers.get(variant).filter(|&&known| known != Type::VOID) {
            return known;
        }
        let pointer = self.add(Class::Pointer, pointee, 0, Shape::Plain);
        if let Some(cached) = self.entries[pointee.index()].pointers.get_mut(variant) {
            *cached = pointer;
            if let Some(original) = self.entry(pointee).original {
                self.entries[pointer.index()].original = Some(self.pointer_to(original.with(pointee.qualifiers())));
            }
        }
        pointer
    }

    /// The caller has checked that the size does not overflow.
    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        self.sequence_of(Class::Array, element, length)
    }

    pub fn vector_of(&mut self, element: Type, count: u64) -> Type {
        self.sequence_of(Class::Vector, element, Length::Known(count))
    }

    pub fn complex_of(&mut self, part: Type) -> Type {
        self.sequence_of(Class::Complex, part, Length::Known(2))
    }

    fn sequence_of(&mut self, class: Class, element: Type, length: Length) -> Type {
        let count = if let Length::Known(count) = length { Some(count) } else { None };
        let size = count.map_or(0, |count| count * self.size(element));
        self.add(class, element, 0, Shape::Elements { length, size, count })
    }

    /// An array whose size is in a slot. Its own `count` may still be a constant.
    pub fn variable_array_of(&mut self, element: Type, size: SlotId, count: Option<u64>) -> Type {
        self.add(Class::Array, element, 0, Shape::Elements { length: Length::Variable(size), size: 0, count })
    }

    /// The number of elements, if it is a constant.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        if let Shape::Elements { count, .. } = self.entry(ty).shape { count } else { None }
    }

    pub fn function_returning(&mut self, result: Type, signature: Signature) -> Type {
        self.add(Class::Function, result, 0, Shape::Function(signature))
    }

    pub fn bit_int(&mut self, width: u8, sign: Sign) -> Type {
        let size = width.div_ceil(8).next_power_of_two();
        let class = self.model.integer_class(size.into(), sign).expect("the width is within the limit");
        let known = self.bit_ints.iter().copied().find(|&ty| ty.is(class) && self.bit_width(ty) == Some(width));
        if let Some(ty) = known {
            return ty;
        }
        let ty = self.add(class, Type::VOID, 0, Shape::Bits(width));
        self.bit_ints.push(ty);
        ty
    }

    /// Of a `_BitInt`.
    #[inline]
    pub fn bit_width(&self, ty: Type) -> Option<u8> {
        if !self.bit_ints.is_empty()
            && let Shape::Bits(width) = self.entry(ty).shape
        {
            Some(width)
        } else {
            None
        }
    }

    pub fn emulated_type(&mut self, kind: Emulated) -> Type {
        if let Some(&known) = self.emulated.iter().find(|&&ty| self.emulated(ty) == Some(kind)) {
            return known;
        }
        let limb = if kind == Emulated::Float16 { Class::UnsignedShort } else { Class::UnsignedLong };
        let ty = self.add(Class::Emulated, Type::basic(limb), 0, Shape::Emulated(kind));
        self.emulated.push(ty);
        ty
    }

    #[inline]
    pub fn emulated(&self, ty: Type) -> Option<Emulated> {
        if let Shape::Emulated(kind) = self.entry(ty).shape { Some(kind) } else { None }
    }

    /// The unit of its size, which is also its alignment.
    fn chunk_size(&self, kind: Emulated) -> u64 {
        if kind == Emulated::Float16 { 2 } else { self.model.layout.bit_int_chunk.into() }
    }

    /// A new enumerated type, which is `unsigned int` until its values are known.
    pub fn new_enum(&mut self, tag: Name) -> Type {
        let id =
            EnumId::push(&mut self.enums, Enum { tag, is_complete: false, enumerators: Vec::new(), repeats: None });
        self.add(Class::UnsignedInt, Type::VOID, 0, Shape::Enum(id))
    }

    /// Gives an enumerated type its underlying class. The result replaces `ty`, also in types derived from it.
    pub fn complete_enum(&mut self, ty: Type, class: Class) -> Type {
        let id = self.enum_id(ty).expect("it is an enumerated type");
        self.enums[id].is_complete = true;
        let complete = Type::new(class, ty.index());
        let bases = self.entries[ty.index()..].iter_mut().map(|entry| &mut entry.base);
        if complete != ty {
            let uses = bases.chain(&mut self.parameter_types).filter(|other| other.unqualified() == ty);
            for stale in uses {
                *stale = complete.with(stale.qualifiers());
            }
        }
        complete
    }

    /// Adds qualifiers, which an array passes on to its elements.
    #[inline]
    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        if qualifiers.is_empty() || ty.class() < Class::Array {
            return ty.with(qualifiers);
        }
        if ty.is(Class::Function) {
            return ty;
        }
        let Entry { base, align, shape, .. } = self.entry(ty).clone();
        let element = self.qualify(base, qualifiers);
        self.add(Class::Array, element, align, shape)
    }

    /// Without any qualifiers, even those of an array's elements.
    pub fn stripped(&mut self, ty: Type) -> Type {
        if !ty.is(Class::Array) {
            return ty.unqualified();
        }
        let Entry { base, align, shape, .. } = self.entry(ty).clone();
        let element = self.stripped(base);
        self.add(Class::Array, element, align, shape)
    }

    /// The same type with another alignment, as a typedef may ask for.
    pub fn realigned(&mut self, ty: Type, align: u32) -> Type {
        let Entry { base, shape, .. } = self.entry(ty).clone();
        self.add(ty.class(), base, align, shape).with(ty.qualifiers())
    }

    /// The same type under a new handle, by which messages and `-g` tell a `typedef` from what it stands for.
    pub fn duplicate(&mut self, ty: Type, alias: Name) -> Type {
        let duplicate = self.realigned(ty, self.entry(ty).align);
        self.entries[duplicate.index()].original = Some(self.original(ty).unqualified());
        self.entries[duplicate.index()].alias = alias;
        duplicate
    }

    fn original(&self, ty: Type) -> Type {
        self.entry(ty).original.map_or(ty, |original| original.with(ty.qualifiers()))
    }

    /// Whether two handles would be equal without duplicates.
    #[inline]
    pub fn same(&self, a: Type, b: Type) -> bool {
        a == b || (a.class() == b.class() && self.original(a) == self.original(b))
    }

    /// What a pointer points to, an array, vector or complex number holds, or a function returns.
    #[inline]
    pub fn base(&self, ty: Type) -> Type {
        self.entry(ty).base
    }

    /// What is left of an array type without all its dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while ty.is(Class::Array) {
            ty = self.base(ty);
        }
        ty
    }

    /// `Unknown` for a type that has no elements, unless it is a struct or union of variable size.
    #[inline]
    pub fn length(&self, ty: Type) -> Length {
        match self.entry(ty).shape {
            Shape::Elements { length, .. } => length,
            Shape::Record(id) => self.records[id].variable_size.map_or(Length::Unknown, Length::Variable),
            _ => Length::Unknown,
        }
    }

    #[inline]
    pub fn signature(&self, function: Type) -> &Signature {
        let Shape::Function(signature) = &self.entry(function).shape else { unreachable!("not a function type") };
        signature
    }

    pub fn parameters(&self, signature: &Signature) -> &[Type] {
        &self.parameter_types[signature.parameters.start as usize..signature.parameters.end as usize]
    }

    pub fn enum_id(&self, ty: Type) -> Option<EnumId> {
        if let Shape::Enum(id) = self.entry(ty).shape { Some(id) } else { None }
    }

    #[inline]
    pub fn record_id(&self, record: Type) -> RecordId {
        let Shape::Record(id) = self.entry(record).shape else { unreachable!("not a struct or union") };
        id
    }

    #[inline]
    pub fn record(&self, record: Type) -> &Record {
        &self.records[self.record_id(record)]
    }

    /// Whether objects can have this type.
    #[inline]
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.entry(ty).shape {
            Shape::Plain | Shape::Bits(_) | Shape::Emulated(_) => !ty.is(Class::Void),
            Shape::Enum(id) => self.enums[id].is_complete,
            Shape::Record(id) => self.records[id].is_complete,
            Shape::Elements { length, .. } => length != Length::Unknown,
            Shape::Function(_) => false,
        }
    }

    /// Whether a variable-length array is somewhere in the type's derivation.
    pub fn is_variably_modified(&self, mut ty: Type) -> bool {
        while matches!(ty.class(), Class::Pointer | Class::Array | Class::Function) {
            if let Length::Variable(_) = self.length(ty) {
                return true;
            }
            ty = self.base(ty);
        }
        matches!(self.length(ty), Length::Variable(_))
    }

    /// Zero for an incomplete aggregate or a variable-length array.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        match self.entry(ty).shape {
            Shape::Record(id) => self.records[id].size,
            Shape::Elements { size, .. } => size,
            Shape::Emulated(kind @ Emulated::Float16) => self.chunk_size(kind),
            Shape::Emulated(kind @ Emulated::BitInt(precision)) => {
                u64::from(precision.width.div_ceil(8)).next_multiple_of(self.chunk_size(kind))
            }
            _ => self.model.size(ty.class()).into(),
        }
    }

    /// Of a scalar, without the bytes that pad the x87's format.
    pub fn significant_size(&self, ty: Type) -> u64 {
        if ty.is(Class::LongDouble) { self.model.machine_type(ty.class()).size().into() } else { self.size(ty) }
    }

    /// What an attribute of a `typedef` asks for; otherwise 0.
    pub fn stated_align(&self, ty: Type) -> u32 {
        self.entry(ty).align
    }

    /// The alignment of a whole object, which on i386 exceeds that of a member for the 8-byte scalars.
    pub fn preferred_align(&self, ty: Type) -> u32 {
        let element = self.innermost(ty);
        let scalar = if element.is(Class::Complex) { self.base(element) } else { element };
        let is_wide = (scalar.class().is_scalar() || scalar.is(Class::Vector))
            && self.size(scalar) == 8
            && self.entry(element).align == 0;
        self.align(ty).max(if is_wide { 8 } else { 1 })
    }

    /// The alignment of a variable. The x86-64 psABI aligns an array of at least 16 bytes, or of variable length, to
    /// 16, and code that uses SSE relies on that.
    pub fn variable_align(&self, ty: Type) -> u32 {
        const LARGE_ARRAY: u32 = 16;
        let is_large = self.size(ty) >= LARGE_ARRAY.into() || matches!(self.length(ty), Length::Variable(_));
        let is_raised = self.model.layout.aligns_large_arrays && ty.is(Class::Array) && is_large;
        self.preferred_align(ty).max(if is_raised { LARGE_ARRAY } else { 1 })
    }

    pub fn align(&self, ty: Type) -> u32 {
        let entry = self.entry(ty);
        let natural = match entry.shape {
            _ if entry.align != 0 => entry.align,
            Shape::Record(id) => self.records[id].align,
            Shape::Elements { size, .. } if ty.is(Class::Vector) => {
                self.model.vector_align(size as u32, entry.base.class())
            }
            Shape::Elements { .. } => self.align(entry.base),
            Shape::Emulated(kind) => self.chunk_size(kind) as u32,
            _ => self.model.align(ty.class()),
        };
        match ty.has(Qualifiers::ATOMIC).then(|| self.size(ty)) {
            Some(size @ (2 | 4 | 8 | 16)) => natural.max(size as u32),
            _ => natural,
        }
    }
}
