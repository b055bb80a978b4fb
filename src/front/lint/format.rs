//! `-Wformat`: compares the conversions of `printf` and `scanf` (C17 7.21.6) with their arguments.

use std::ops::Range;

use super::{Detail, Finding};
use crate::diag::{self, Loc, Warning};
use crate::front::attributes::Format;
use crate::front::sema::symbol::Origin;
use crate::front::sema::{Sema, evaluate};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Model, Qualifiers, Type};
use crate::ir::Sign;

/// The library's functions, which its headers do not mark.
fn format_of(name: &[u8]) -> Option<Format> {
    let string = match name {
        b"printf" | b"scanf" => 1,
        b"fprintf" | b"sprintf" | b"fscanf" | b"sscanf" | b"__printf_chk" => 2,
        b"snprintf" | b"__fprintf_chk" => 3,
        b"__sprintf_chk" => 4,
        b"__snprintf_chk" => 5,
        _ => return None,
    };
    Some(Format { is_scan: name.ends_with(b"scanf"), string, first: string + 1 })
}

/// An argument that a conversion takes.
#[derive(Clone, Copy)]
enum Wanted {
    Value(Class),
    /// To anything, if the class is `Void`.
    Pointer(Class),
}

/// One conversion specification.
struct Conversion {
    bytes: Range<usize>,
    /// Where its length modifier starts.
    modifier: usize,
    /// How many widths and precisions are `*`.
    stars: usize,
    /// `Err` if the conversion is unknown.
    wanted: Result<Option<Wanted>, ()>,
}

/// Reads the specification at `start`. Gives `None` for one that ends the checking, such as `%1$d`.
fn conversion(text: &[u8], start: usize, is_scan: bool, model: Model) -> Option<Conversion> {
    let run =
        |from: usize, letters: &[u8]| from + text[from..].iter().take_while(|byte| letters.contains(byte)).count();
    let modifier = run(start + 1, if is_scan { b"*'I0123456789m" } else { b"-+ #'I0123456789.*" });
    let mut letter = run(modifier, b"hlLqjzZt");
    let flags = &text[start + 1..modifier];
    let length = &text[modifier..letter];
    let integer = match length {
        b"hh" => Class::SignedChar,
        b"h" => Class::Short,
        b"" => Class::Int,
        b"l" => Class::Long,
        b"z" | b"Z" | b"t" => model.ptrdiff(),
        b"j" => model.integer_class(8, Sign::Signed)?,
        _ => Class::LongLong,
    };
    let floating = match length {
        b"" if is_scan => Class::Float,
        b"" | b"l" => Class::Double,
        _ => Class::LongDouble,
    };
    let number = |class: Class| if is_scan { Wanted::Pointer(class) } else { Wanted::Value(class.max(Class::Int)) };
    let wanted = match text.get(letter) {
        Some(b'$' | b'C' | b'S' | b'b' | b'B' | b'H' | b'D' | b'w') => return None,
        Some(b'a') if is_scan => return None,
        Some(b'%' | b'm') => Ok(None),
        Some(b'd' | b'i') => Ok(Some(number(integer))),
        Some(b'o' | b'u' | b'x' | b'X') if is_scan || integer >= Class::Int => {
            Ok(Some(number(integer.with_sign(Sign::Unsigned))))
        }
        Some(b'o' | b'u' | b'x' | b'X') => Ok(Some(number(integer))),
        Some(b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G') => Ok(Some(number(floating))),
        Some(b'n') => Ok(Some(Wanted::Pointer(integer))),
        Some(b'p') => Ok(Some(Wanted::Pointer(Class::Void))),
        Some(b'c') if !is_scan => Ok(Some(Wanted::Value(Class::Int))),
        Some(&kind @ (b'c' | b's' | b'[')) if is_scan || kind == b's' => {
            if kind == b'[' {
                let first = run(letter + 1, b"^").min(letter + 2);
                letter = first + 1 + memchr::memchr(b']', text.get(first + 1..)?)?;
            }
            Ok(Some(Wanted::Pointer(if length.is_empty() && !flags.contains(&b'm') {
                Class::Char
            } else {
                Class::Void
            })))
        }
        _ => Err(()),
    };
    let stars = flags.iter().filter(|&&flag| flag == b'*').count();
    let wanted = wanted.map(|wanted| wanted.filter(|_| !is_scan || stars == 0));
    Some(Conversion {
        bytes: start..text.len().min(letter + 1),
        modifier,
        stars: if is_scan { 0 } else { stars },
        wanted,
    })
}

/// A format that is a string literal.
struct Literal<'a> {
    loc: Loc,
    text: &'a [u8],
    is_scan: bool,
}

/// Takes a call's arguments after their conversions.
pub fn check_format(sema: &Sema, function: ExprId, arguments: &[ExprId]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let last = compare_arguments(sema, function, arguments, &mut findings);
    findings.extend(last);
    findings
}

/// Adds the arguments of the wrong type to `findings`. Returns the finding that ends the comparison, if one does.
fn compare_arguments(
    sema: &Sema,
    function: ExprId,
    arguments: &[ExprId],
    findings: &mut Vec<Finding>,
) -> Option<Finding> {
    let entity = sema.named_entity(function)?;
    let is_library = entity.origin == Origin::External && !sema.options.has_no_builtins;
    let format =
        entity.attributes.format.or_else(|| format_of(sema.pp.names.bytes(entity.name)).filter(|_| is_library))?;
    let string = *arguments.get(usize::from(format.string).checked_sub(1)?)?;
    let mut rest = arguments.get(usize::from(format.first).checked_sub(1)?..)?;
    let Some(text) =
        evaluate::known_text(sema, string).filter(|_| sema.types.size(sema.types.base(sema.ty(string))) == 1)
    else {
        return if rest.is_empty() { check_lone_format(sema, string) } else { None };
    };
    let literal = Literal { loc: sema.loc(string), text: &text, is_scan: format.is_scan };
    let mut next = 0;
    while let Some(percent) = memchr::memchr(b'%', &text[next..]) {
        let conversion = conversion(&text, next + percent, format.is_scan, sema.model)?;
        next = conversion.bytes.end;
        let Ok(wanted) = conversion.wanted else {
            return Some(faulty_conversion(sema, &literal, &conversion, "is no conversion; '%%' gives a percent sign"));
        };
        for wanted in std::iter::repeat_n(Wanted::Value(Class::Int), conversion.stars).chain(wanted) {
            let Some(&argument) = rest.split_off_first() else {
                let problem = format!("takes {}, but there is no argument for it", show_wanted(sema, wanted));
                return Some(faulty_conversion(sema, &literal, &conversion, &problem));
            };
            if !suits(sema, argument, wanted) {
                findings.push(wrong_argument(sema, &literal, &conversion, argument, wanted));
            }
        }
    }
    let extra = *rest.first().filter(|_| sema.wants(Warning::FormatExtraArguments))?;
    Some(Finding::new(Warning::FormatExtraArguments, sema.loc(extra), "the format has no conversion for this argument"))
}

/// For a format that is no literal, and that no argument follows.
fn check_lone_format(sema: &Sema, string: ExprId) -> Option<Finding> {
    let is_variable = matches!(sema.kind(string), ExprKind::Local(_)) && !sema.ty(string).has(Qualifiers::CONST);
    if !is_variable || !sema.wants(Warning::FormatSecurity) {
        return None;
    }
    let message = "this format is no string literal, and may hold a '%'";
    let advice = Detail::Advice("pass it as the argument of \"%s\"");
    Some(Finding::new(Warning::FormatSecurity, sema.loc(string), message).with(advice))
}

/// Where a conversion is in the source, if it stands on the string's first line.
fn place_of(sema: &Sema, literal: &Literal, conversion: &Conversion) -> Option<Loc> {
    let sources = &sema.pp.diag.sources;
    let at = sources.position(literal.loc).filter(|_| !sources.is_expanded(literal.loc))?;
    let line = at.source.text[at.offset..].split(|&byte| byte == b'\n').next()?;
    let spelling = &literal.text[conversion.bytes.clone()];
    let earlier = memchr::memmem::find_iter(&literal.text[..conversion.bytes.start], spelling).count();
    let offset = memchr::memmem::find_iter(line, spelling).nth(earlier)?;
    Some(literal.loc.plus(offset))
}

fn faulty_conversion(sema: &Sema, literal: &Literal, conversion: &Conversion, problem: &str) -> Finding {
    let spelling = &literal.text[conversion.bytes.clone()];
    let message = format!("'{}' {problem}", diag::text(spelling).escape_debug());
    match place_of(sema, literal, conversion) {
        Some(start) => {
            Finding::new(Warning::Format, start, message).with(Detail::Bytes { start, length: spelling.len() })
        }
        None => Finding::new(Warning::Format, literal.loc, message),
    }
}

/// As in gcc, signedness does not count.
fn suits(sema: &Sema, argument: ExprId, wanted: Wanted) -> bool {
    let rank = |class: Class| {
        if class.is_integer() && class != Class::Bool { class.with_sign(Sign::Signed) } else { class }
    };
    let ty = sema.ty(argument);
    let pointee = sema.types.base(sema.ty(argument)).class();
    match wanted {
        Wanted::Value(class) => rank(ty.class()) == rank(class),
        Wanted::Pointer(class) => {
            ty.is(Class::Pointer) && (rank(pointee) == rank(class) || [class, pointee].contains(&Class::Void))
        }
    }
}

fn show_wanted(sema: &Sema, wanted: Wanted) -> String {
    match wanted {
        Wanted::Value(class) => sema.show(Type::basic(class)),
        Wanted::Pointer(class) => format!("'{} *'", class.spelling()),
    }
}

fn wrong_argument(
    sema: &Sema,
    literal: &Literal,
    conversion: &Conversion,
    argument: ExprId,
    wanted: Wanted,
) -> Finding {
    let ty = sema.ty(argument).unqualified();
    let problem = format!("takes {}, but its argument has type {}", show_wanted(sema, wanted), sema.show(ty));
    let finding = faulty_conversion(sema, literal, conversion, &problem).with(Detail::TypedOperand(argument));
    if literal.is_scan && !ty.is(Class::Pointer) {
        return finding.with(Detail::Advice("take its address with '&'"));
    }
    let value = if literal.is_scan { sema.types.base(ty) } else { ty };
    let letter = literal.text[conversion.bytes.end - 1];
    if conversion.stars == 0
        && let Some(start) = place_of(sema, literal, conversion)
        && let Some(better) = conversion_for(sema, value, letter, literal.is_scan)
    {
        let flags = diag::text(&literal.text[conversion.bytes.start..conversion.modifier]);
        return finding.with(Detail::Fix { start, length: conversion.bytes.len(), text: format!("{flags}{better}") });
    }
    finding
}

/// The length modifier and letter that suit a type, with the given `letter` if that can stay.
fn conversion_for(sema: &Sema, ty: Type, letter: u8, is_scan: bool) -> Option<String> {
    let class = ty.class();
    let length = match class {
        Class::Pointer if sema.types.base(ty).is(Class::Char) && !is_scan => return Some("s".into()),
        Class::Pointer => return Some("p".into()),
        _ if sema.types.show(ty, &sema.pp.names).ends_with("size_t") => "z",
        Class::Short | Class::UnsignedShort => "h",
        Class::Double if is_scan => "l",
        Class::Int | Class::UnsignedInt | Class::Float | Class::Double => "",
        Class::Long | Class::UnsignedLong => "l",
        Class::LongLong | Class::UnsignedLongLong => "ll",
        Class::LongDouble => "L",
        _ => return None,
    };
    let letters: &[u8] = match sema.model.sign(class) {
        _ if class.is_floating() => b"faAeEFgG",
        Sign::Signed => b"dioxX",
        Sign::Unsigned => b"uoxX",
    };
    Some(format!("{length}{}", char::from(if letters.contains(&letter) { letter } else { letters[0] })))
}
