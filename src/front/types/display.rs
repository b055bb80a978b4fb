//! Spells types for messages.

use super::{Class, Length, Qualifiers, RecordKind, Type, Types};
use crate::front::names::{Name, Names};
use crate::ir::Sign;

const QUALIFIER_WORDS: [(Qualifiers, &str); 4] = [
    (Qualifiers::CONST, "const "),
    (Qualifiers::VOLATILE, "volatile "),
    (Qualifiers::RESTRICT, "restrict "),
    (Qualifiers::ATOMIC, "_Atomic "),
];

impl Qualifiers {
    /// Each word is followed by a space.
    pub fn spelling(self) -> String {
        QUALIFIER_WORDS.into_iter().filter(|&(qualifier, _)| self.contains(qualifier)).map(|(_, word)| word).collect()
    }
}

impl Types {
    pub fn show(&self, mut ty: Type, names: &Names) -> String {
        let mut declarator = String::new();
        loop {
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
                (Class::Function, _) => declarator += &format!("({})", self.show_parameters(ty, names)),
                _ => break,
            }
            ty = self.base(ty);
        }
        format!("{}{} {declarator}", ty.qualifiers().spelling(), self.show_specifier(ty, names)).trim_end().to_owned()
    }

    fn show_parameters(&self, function: Type, names: &Names) -> String {
        let signature = self.signature(function);
        let mut words: Vec<String> = self.parameters(signature).iter().map(|&ty| self.show(ty, names)).collect();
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
        match (ty.class(), self.enum_id(ty)) {
            (_, Some(id)) => tagged("enum", self.enums[id].tag),
            (Class::Record, _) if self.record(ty).kind == RecordKind::Union => tagged("union", self.record(ty).tag),
            (Class::Record, _) => tagged("struct", self.record(ty).tag),
            (class, _) if let Some(width) = self.bit_width(ty) => {
                format!("{}_BitInt({width})", if self.model.sign(class) == Sign::Unsigned { "unsigned " } else { "" })
            }
            (Class::Complex, _) => format!("_Complex {}", self.show(self.base(ty), names)),
            (Class::Vector, _) => {
                format!("{} __attribute__((vector_size({})))", self.show(self.base(ty), names), self.size(ty))
            }
            (class, _) => ty.name().unwrap_or(class.spelling()).to_owned(),
        }
    }
}
