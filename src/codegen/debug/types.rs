//! The debugging entries of types (DWARF 5 chapter 5).

use gimli::constants::*;

use super::entries::Writer;
use crate::asm::dwarf::{Datum, Key};
use crate::ir::debug::{Encoding, Member, Name, Qualifier, Signature, Type, TypeId};

fn type_key(ty: TypeId) -> Key {
    (DW_AT_type, ty.0)
}

/// Of the variable that holds an array's length.
pub fn length_key(array: TypeId) -> Key {
    (DW_AT_count, array.0)
}

impl Writer<'_> {
    pub fn of_type(&mut self, ty: Option<TypeId>) -> (DwAt, Datum<'static>) {
        self.wanted.extend(ty);
        (DW_AT_type, ty.map_or(Datum::Absent, |ty| Datum::Entry(type_key(ty))))
    }

    /// Writes the types that are wanted, and those that they want in turn.
    pub fn types(&mut self) {
        self.wanted.extend(&self.module.debug.kept_types);
        while let Some(id) = self.wanted.pop() {
            if !self.entries.has_key(type_key(id)) {
                self.entries.key(type_key(id));
                self.ty(id);
            }
        }
    }

    fn ty(&mut self, id: TypeId) {
        match self.module.debug.types[id] {
            Type::Basic { ref name, size, encoding } => {
                let encoding = (DW_AT_encoding, Datum::Number(encoding_number(encoding).0.into()));
                let attributes = [(DW_AT_name, Datum::Text(name)), (DW_AT_byte_size, Datum::Number(size)), encoding];
                self.entries.leaf(DW_TAG_base_type, &attributes);
            }
            Type::Pointer(to) => {
                let attributes = [(DW_AT_byte_size, Datum::Number(self.arch.word_size().into())), self.of_type(to)];
                self.entries.leaf(DW_TAG_pointer_type, &attributes);
            }
            Type::Qualified(qualifier, of) => {
                let of = self.of_type(of);
                self.entries.leaf(qualifier_tag(qualifier), &[of]);
            }
            Type::Alias { ref name, loc, of } => {
                let [file, line] = self.declared_at(loc);
                let of = self.of_type(of);
                self.entries.leaf(DW_TAG_typedef, &[(DW_AT_name, Datum::Text(name)), file, line, of]);
            }
            Type::Array { element, length, is_vector } => {
                let attributes = [self.of_type(element), (DW_AT_GNU_vector, Datum::Flag(is_vector))];
                let is_variable = self.entries.has_key(length_key(id));
                let count = if is_variable { Datum::Entry(length_key(id)) } else { length.into() };
                self.entries.open(DW_TAG_array_type, &attributes);
                self.entries.leaf(DW_TAG_subrange_type, &[(DW_AT_count, count)]);
                self.entries.close();
            }
            Type::Record { ref name, is_union, size, ref members } => {
                let tag = if is_union { DW_TAG_union_type } else { DW_TAG_structure_type };
                self.with_children(tag, &tagged(name, size), members, Self::member);
            }
            Type::Enum { ref name, size, base, ref values } => {
                let [name, size, is_declaration] = tagged(name, size);
                let attributes = [name, size, is_declaration, self.of_type(base)];
                self.with_children(DW_TAG_enumeration_type, &attributes, values, Self::enumerator);
            }
            Type::Function(signature, ref parameters) => self.function_type(signature, parameters),
        }
    }

    fn with_children<T>(&mut self, tag: DwTag, attributes: &[(DwAt, Datum)], children: &[T], write: fn(&mut Self, &T)) {
        self.entries.open(tag, attributes);
        children.iter().for_each(|child| write(self, child));
        self.entries.close();
    }

    fn member(&mut self, &Member { ref name, ty, offset, bits }: &Member) {
        let attributes = [
            (DW_AT_name, Datum::Text(name)),
            self.of_type(ty),
            (DW_AT_data_member_location, bits.is_none().then_some(offset).into()),
            (DW_AT_data_bit_offset, bits.map(|(shift, _)| offset.wrapping_mul(8) + shift).into()),
            (DW_AT_bit_size, bits.map(|(_, width)| width).into()),
        ];
        self.entries.leaf(DW_TAG_member, &attributes);
    }

    fn enumerator(&mut self, (name, value): &(Name, i128)) {
        let value = u64::try_from(*value).map_or(Datum::Signed(*value as i64), Datum::Number);
        self.entries.leaf(DW_TAG_enumerator, &[(DW_AT_name, Datum::Text(name)), (DW_AT_const_value, value)]);
    }

    fn function_type(&mut self, signature: Signature, parameters: &[Option<TypeId>]) {
        let attributes = [(DW_AT_prototyped, Datum::Flag(signature.is_prototype)), self.of_type(signature.result)];
        let mut children: Vec<_> = parameters.iter().map(|&ty| (DW_TAG_formal_parameter, ty)).collect();
        if signature.is_variadic {
            children.push((DW_TAG_unspecified_parameters, None));
        }
        self.with_children(DW_TAG_subroutine_type, &attributes, &children, |this, &(tag, ty)| {
            let ty = this.of_type(ty);
            this.entries.leaf(tag, &[ty]);
        });
    }
}

/// What structs, unions and enumerations have in common.
fn tagged(name: &Name, size: Option<u64>) -> [(DwAt, Datum<'_>); 3] {
    [(DW_AT_name, Datum::Text(name)), (DW_AT_byte_size, size.into()), (DW_AT_declaration, Datum::Flag(size.is_none()))]
}

fn encoding_number(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::SignedCharacter => DW_ATE_signed_char,
        Encoding::UnsignedCharacter => DW_ATE_unsigned_char,
        Encoding::Float => DW_ATE_float,
        Encoding::ComplexFloat => DW_ATE_complex_float,
        // DWARF has none, and this is gcc's choice.
        Encoding::ComplexInteger => DW_ATE_lo_user,
    }
}

fn qualifier_tag(qualifier: Qualifier) -> DwTag {
    match qualifier {
        Qualifier::Const => DW_TAG_const_type,
        Qualifier::Volatile => DW_TAG_volatile_type,
        Qualifier::Restrict => DW_TAG_restrict_type,
        Qualifier::Atomic => DW_TAG_atomic_type,
    }
}
