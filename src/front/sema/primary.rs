//! What names, constants and string literals stand for (C17 6.4.4, 6.4.5, 6.5.1).

use super::builtin::library;
use super::explain::Role;
use super::function::Folded;
use super::gnu::register;
use super::gnu::unavailable::{self, Subject};
use super::scope::{Binding, Meaning, Use};
use super::symbol::InlineStatic;
use super::symbol::Origin;
use super::{Parsed, Sema, emulated, evaluate};
use crate::diag::{Loc, Reported, Warning};
use crate::front::attributes::Marks;
use crate::front::literal::{self, Encoding};
use crate::front::names::Link;
use crate::front::token::Word;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Qualifiers, Type};
use crate::front::{Standard, lint};
use crate::id::Id;
use crate::ir::{Sign, SymbolId};

/// A scalar `constexpr` object or member is a constant. The object is remembered in case its address is wanted.
#[inline]
pub fn folded_if_constexpr(sema: &mut Sema, object: ExprId) -> ExprId {
    let is_constexpr = sema.options.language.standard >= Standard::C23
        && sema.marks_of(sema.root_of(object).0).contains(Marks::CONSTEXPR);
    let Some(value) = is_constexpr.then(|| evaluate::known_contents(sema, object)).flatten() else { return object };
    sema.function.latest_constexpr = Some(Folded { object, constant: value });
    value
}

/// The object that `expr` was folded from, if it was.
pub fn unfolded(sema: &Sema, expr: ExprId) -> ExprId {
    match sema.function.latest_constexpr {
        Some(Folded { object, constant }) if constant == expr && sema.ty(object).unqualified() == sema.ty(expr) => {
            object
        }
        _ => expr,
    }
}

fn function_name(sema: &mut Sema, loc: Loc) -> ExprId {
    let (symbol, ty) = sema.function.name_string.unwrap_or_else(|| {
        let bytes = sema.pp.names.bytes(sema.function.name).to_vec();
        sema.string_object(bytes, Type::CHAR.with(Qualifiers::CONST), loc)
    });
    sema.function.name_string = Some((symbol, ty));
    sema.global(symbol, ty, loc)
}

/// The bytes of adjacent string literals without the final zero, and the class of their characters.
pub fn joined_strings(sema: &mut Sema, parts: &[Word]) -> Parsed<(Vec<u8>, Class)> {
    let mut encoding = Encoding::Plain;
    for part in parts {
        encoding = match (encoding, Encoding::of(sema.pp.names.bytes(part.name))) {
            (Encoding::Plain, other) | (other, Encoding::Plain) => other,
            (a, b) if a == b => a,
            _ => return sema.fail(part.loc, "strings with different prefixes cannot be joined"),
        };
    }
    let unit = encoding.unit(sema.model);
    let mut bytes = Vec::with_capacity(parts.iter().map(|part| sema.pp.names.bytes(part.name).len()).sum());
    for &part in parts {
        check_escapes(sema, part, encoding)?;
        literal::decode(sema.pp.names.bytes(part.name), sema.model.size(unit) as usize, &mut bytes)
            .map_err(|fault| sema.error(part.loc, fault))?;
    }
    Ok((bytes, unit))
}

fn check_escapes(sema: &mut Sema, token: Word, encoding: Encoding) -> Parsed<()> {
    let spelling = sema.pp.names.bytes(token.name);
    let size = sema.model.size(encoding.unit(sema.model));
    let Some((range, flaw)) = literal::flawed_escape(spelling, size) else { return Ok(()) };
    let is_expanded = sema.pp.diag.sources.is_expanded(token.loc);
    let loc = token.loc.plus(if is_expanded { 0 } else { range.start });
    let escape = crate::diag::text(&spelling[range]);
    match flaw {
        literal::Flaw::Unknown => {
            sema.warn(Warning::Violation, loc, format!("'{escape}' is no escape sequence; '\\\\' gives a backslash"))
        }
        literal::Flaw::TooLarge => {
            sema.warn(Warning::Violation, loc, format!("'{escape}' is out of range for a character"))
        }
        literal::Flaw::Basic if sema.options.language.standard >= Standard::C23 => {}
        literal::Flaw::Basic => return sema.fail(loc, format!("'{escape}' may not name a basic character")),
    }
    Ok(())
}

/// Notes a use of a declared name. It `is_assigned` if it starts a statement and `=` follows.
#[inline]
pub fn note_mention(sema: &mut Sema, link: Link, is_assigned: bool, loc: Loc) {
    let binding = &mut sema.scopes.bindings[link.index()];
    binding.usage = if is_assigned && sema.function.statement_expressions == 0 {
        binding.usage.max(Use::Assigned)
    } else {
        Use::Read
    };
    let binding = *binding;
    unavailable::check_use(sema, Subject::of(&binding), binding.name, loc);
    match binding.meaning {
        Meaning::Global(symbol) => {
            let entity = &sema.symbols[symbol];
            if entity.origin == Origin::Internal && sema.function.is_external_inline && sema.quiet == 0 {
                let mention = InlineStatic { function: sema.body.head.symbol, name: entity.name, loc };
                sema.symbols.inline_statics.push(mention);
            }
            sema.report(lint::check_deprecated(sema, symbol, loc));
        }
        Meaning::Local(_) | Meaning::VariableArray(_) if sema.options.has_late_constants && binding.loc != loc => {
            sema.function.automatic_uses.push(loc);
        }
        _ => {}
    }
}

/// The expression for a declared name.
#[inline]
pub fn named_value(sema: &mut Sema, binding: &Binding, loc: Loc) -> Parsed<ExprId> {
    let ty = binding.ty;
    match binding.meaning {
        Meaning::Local(slot) => Ok(register::local_mention(sema, slot, ty, loc)),
        Meaning::Global(symbol) => {
            let object = sema.global(symbol, ty, loc);
            Ok(folded_if_constexpr(sema, object))
        }
        Meaning::Enumerator(value) => Ok(sema.constant(sema.model.wrap(value.into(), ty.class()), ty, loc)),
        Meaning::VariableArray(slot) => {
            let pointer = sema.types.pointer_to(ty);
            let pointer = sema.local(slot, pointer, loc);
            let align = sema.declared_align(slot, ty);
            Ok(sema.add(ExprKind::Deref { pointer, align }, ty, loc))
        }
        Meaning::Register(register) => register::global_mention(sema, register, ty, loc),
        Meaning::Argument(expr) => Ok(expr),
        Meaning::Typedef | Meaning::Tag | Meaning::Text(_) | Meaning::Undeclared => Err(Reported),
    }
}

/// What an undeclared name stands for if it is `__func__`, or a library function after `__builtin_`.
pub fn predeclared(sema: &mut Sema, word: Word) -> Parsed<Option<ExprId>> {
    let name = sema.pp.names.bytes(word.name);
    if matches!(name, b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__") {
        return Ok(Some(function_name(sema, word.loc)));
    }
    let Some(name) = name.strip_prefix(b"__builtin_").map(<[u8]>::to_vec) else { return Ok(None) };
    match library::function_named(sema, &name, word.loc)? {
        None => sema.fail(word.loc, format!("tc does not support the builtin {}", sema.quote(word.name))),
        function => Ok(function),
    }
}

/// Reports an undeclared name, once for its scope.
#[cold]
pub fn reject_undeclared(sema: &mut Sema, word: Word, role: Role) -> Reported {
    let name = sema.quote(word.name);
    let message =
        if role == Role::Type { format!("unknown type name {name}") } else { format!("{name} is undeclared") };
    sema.report_unknown(word, role, message, None);
    sema.bind(word.name, word.loc, Type::INT, Meaning::Undeclared);
    Reported
}

#[inline]
pub fn numeric_constant(sema: &mut Sema, spelling: Word) -> Parsed<ExprId> {
    let loc = spelling.loc;
    let number = match literal::number(sema.pp.names.bytes(spelling.name), sema.model) {
        Ok(number) => number,
        Err(fault) => {
            if let Some(constant) = emulated::literal(sema, spelling) {
                return constant;
            }
            sema.pp.reject_stray(spelling)?;
            return sema.fail(loc, fault);
        }
    };
    if let Some((warning, message)) = number.complaint {
        sema.warn(warning, loc, message);
    }
    if number.is_bit_precise {
        let sign = sema.model.sign(number.ty.class());
        let width = number.bits.max(1).ilog2() + 1 + u32::from(sign == Sign::Signed);
        let ty = sema.bit_int_type(width.into(), sign, loc)?;
        return Ok(sema.constant(number.bits, ty, loc));
    }
    let value = sema.constant(number.bits, number.ty, loc);
    if !number.is_imaginary {
        return Ok(value);
    }
    sema.extension(loc, "imaginary constants");
    let zero = sema.constant(0, sema.ty(value), loc);
    let ty = sema.types.complex_of(number.ty);
    Ok(sema.elements(vec![zero, value], ty, loc))
}

pub fn character_constant(sema: &mut Sema, spelling: Word) -> Parsed<ExprId> {
    let Word { name, loc } = spelling;
    let value = literal::character(sema.pp.names.bytes(name), sema.model).map_err(|fault| sema.error(loc, fault))?;
    check_escapes(sema, spelling, Encoding::of(sema.pp.names.bytes(name)))?;
    if value.is_multiple {
        sema.warn(Warning::Multichar, loc, "this constant has more than one character");
    }
    Ok(sema.constant(value.bits, Type::basic(value.class), loc))
}

/// A literal that stands alone. One that is spelled the same twice is one object.
pub fn single_string(sema: &mut Sema, spelling: Word) -> Parsed<ExprId> {
    let (symbol, ty) = match sema.symbols.strings.get(&spelling.name) {
        Some(&known) => known,
        None => {
            let object = joined_object(sema, &[spelling])?;
            sema.symbols.strings.insert(spelling.name, object);
            object
        }
    };
    Ok(sema.global(symbol, ty, spelling.loc))
}

/// A new object for adjacent string literals, and its type.
pub fn joined_object(sema: &mut Sema, parts: &[Word]) -> Parsed<(SymbolId, Type)> {
    let (bytes, unit) = joined_strings(sema, parts)?;
    Ok(sema.string_object(bytes, Type::basic(unit), parts[0].loc))
}
