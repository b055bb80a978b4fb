//! Spells types for messages.

use super::{Class, Emulated, Length, Qualifiers, RecordKind, Type, Types};
use crate::front::names::{Name, Names};
use crate::ir::Sign;

/// The rest of a longer declarator is summed up in a word.
const LONGEST: usize = 500;

const QUALIFIER_WORDS: [(Qualifiers, &str); 6] = [
    (Qualifiers::CONST, "const "),
    (Qualifiers::VOLATILE, "volatile "),
    (Qualifiers::RESTRICT, "restrict "),
    (Qualifiers::ATOMIC, "_Atomic "),
    (Qualifiers::SEG_FS, "__seg_fs "),
    (Qualifiers::SEG_GS, "__seg_gs "),
];

impl Qualifiers {
    /// Each word is followed by a space.
    pub fn spelling(self) -> String {
        QUALIFIER_WORDS.into_iter().filter(|&(qualifier, _)| self.contains(qualifier)).map(|(_, word)| word).collect()
    }
}

impl Types {
    /// With the names of `typedef`s, as it was written.
    pub fn show(&self, ty: Type, names: &Names) -> String {
        self.spell(ty, names, true)
    }

    /// In quotes, and also without `typedef`s if that tells more.
    pub fn show_fully(&self, ty: Type, names: &Names) -> String {
        let written = self.spell(ty, names, true);
        let plain = self.spell(ty, names, false);
        if written == plain || plain.contains('<') {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{plain}')")
        }
    }

    fn spell(&self, mut ty: Type, names: &Names, has_aliases: bool) -> String {
        let mut declarator = String::new();
        let alias = |ty| Some(self.entry(ty).alias).filter(|&it| has_aliases && it != Name::NONE);
        while alias(ty).is_none() && declarator.len() < LONGEST {
            if matches!(ty.class(), Class::Array | Class::Function) && declarator.starts_with('*') {
                declarator = format!("({})", declarator.trim_end());
            }
            match (ty.class(), self.length(ty)) {
                (Class::Pointer, _) if ty.name().is_none() => {
                    declarator = format!("*{}{declarator}", ty.qualifiers().spelling())
                }
                (Class::Array, Length::Known(count)) => declarator += &format!("[{count}]"),
                (Class::Array, Length::Unknown) => declarator += "[]",
                (Class::Array, Length::Variable(_)) => declarator += "[*]",
                (Class::Function, _) => declarator += &format!("({})", self.show_parameters(ty, names, has_aliases)),
                _ => break,
            }
            ty = self.base(ty);
        }
        let specifier =
            alias(ty).map_or_else(|| self.show_specifier(ty, names), |alias| names.show(alias).into_owned());
        let gap = if declarator.starts_with('[') { "" } else { " " };
        format!("{}{specifier}{gap}{declarator}", ty.qualifiers().spelling()).trim_end().to_owned()
    }

    fn show_parameters(&self, function: Type, names: &Names, has_aliases: bool) -> String {
        let signature = self.signature(function);
        // Spelled out, `typedef`s of functions that take each other could be of any length.
        let is_nested = |ty: Type| self.base(ty).class() >= Class::Pointer;
        let parameters = self.parameters(signature).iter();
        let mut words: Vec<String> =
            parameters.map(|&ty| self.spell(ty, names, has_aliases || is_nested(ty))).collect();
        if signature.is_variadic || (signature.is_prototype && words.is_empty()) {
            words.push(if signature.is_variadic { "..." } else { "void" }.to_owned());
        }
        words.join(", ")
    }

    fn show_specifier(&self, ty: Type, names: &Names) -> String {
        let tagged = |keyword: &str, tag: Name| match tag {
            Name::NONE => format!("{keyword} <anonymous>"),
            _ => format!("{keyword} {}", names.show(tag)),
        };
        let bit_int =
            |width: u16, sign| format!("{}_BitInt({width})", if sign == Sign::Unsigned { "unsigned " } else { "" });
        match (ty.class(), self.enum_id(ty)) {
            (_, Some(id)) => tagged("enum", self.enums[id].tag),
            (Class::Record, _) if self.record(ty).kind == RecordKind::Union => tagged("union", self.record(ty).tag),
            (Class::Record, _) => tagged("struct", self.record(ty).tag),
            (class, _) if let Some(width) = self.bit_width(ty) => bit_int(width.into(), self.model.sign(class)),
            _ if let Some(Emulated::BitInt(precision)) = self.emulated(ty) => bit_int(precision.width, precision.sign),
            (Class::Emulated, _) => "_Float16".to_owned(),
            (Class::Complex, _) => format!("_Complex {}", self.show(self.base(ty), names)),
            (Class::Vector, _) => {
                format!("{} __attribute__((vector_size({})))", self.show(self.base(ty), names), self.size(ty))
            }
            (class, _) => ty.name().unwrap_or(class.spelling()).to_owned(),
        }
    }
}
