//! `-Wformat`: compares the conversions of `printf` and `scanf` (C17 7.21.6) with their arguments.

use std::ops::Range;

use super::Parser;
use super::symbol::Origin;
use crate::diag::{self, Extent, Loc, Warning};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Model, Qualifiers, Type};

use crate::ir::Sign;

/// What the attribute `format` says. Arguments are counted from 1, and `first` is 0 for a `va_list`.
#[derive(Clone, Copy)]
pub struct Format {
    pub is_scan: bool,
    pub string: u8,
    pub first: u8,
}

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
    let (flags, length) = (&text[start + 1..modifier], &text[modifier..letter]);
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

impl Parser<'_, '_> {
    /// Takes a call's arguments after their conversions.
    pub(super) fn check_format(&mut self, function: ExprId, arguments: &[ExprId]) -> Option<()> {
        let entity = self.named_entity(function)?;
        let is_library = entity.origin == Origin::External && !self.options.has_no_builtins;
        let format =
            entity.attributes.format.or_else(|| format_of(self.pp.names.bytes(entity.name)).filter(|_| is_library))?;
        let string = *arguments.get(usize::from(format.string).checked_sub(1)?)?;
        let mut rest = arguments.get(usize::from(format.first).checked_sub(1)?..)?;
        let Some(text) = self.known_text(string).filter(|_| self.types.size(self.types.base(self.ty(string))) == 1)
        else {
            let is_variable =
                matches!(self.kind(string), ExprKind::Local(_)) && !self.ty(string).has(Qualifiers::CONST);
            if rest.is_empty() && is_variable && self.lints(Warning::FormatSecurity) {
                self.warn(
                    Warning::FormatSecurity,
                    self.loc(string),
                    "this format is no string literal, and may hold a '%'",
                );
                self.pp.diag.advise("pass it as the argument of \"%s\"");
            }
            return None;
        };
        let mut next = 0;
        while let Some(percent) = memchr::memchr(b'%', &text[next..]) {
            let conversion = conversion(&text, next + percent, format.is_scan, self.model)?;
            next = conversion.bytes.end;
            let Ok(wanted) = conversion.wanted else {
                self.warn_of_conversion(string, &text, &conversion, "is no conversion; '%%' gives a percent sign");
                return None;
            };
            for wanted in std::iter::repeat_n(Wanted::Value(Class::Int), conversion.stars).chain(wanted) {
                let Some(&argument) = rest.split_off_first() else {
                    let problem = format!("takes {}, but there is no argument for it", self.show_wanted(wanted));
                    self.warn_of_conversion(string, &text, &conversion, &problem);
                    return None;
                };
                if !self.suits(argument, wanted) {
                    self.wrong_argument(string, &text, &conversion, (argument, wanted), format.is_scan);
                }
            }
        }
        self.lint(
            Warning::FormatExtraArguments,
            self.loc(*rest.first()?),
            "the format has no conversion for this argument",
            &[],
        );
        Some(())
    }

    /// As in gcc, signedness does not count.
    fn suits(&self, argument: ExprId, wanted: Wanted) -> bool {
        let rank = |class: Class| {
            if class.is_integer() && class != Class::Bool { class.with_sign(Sign::Signed) } else { class }
        };
        let (ty, pointee) = (self.ty(argument), self.types.base(self.ty(argument)).class());
        match wanted {
            Wanted::Value(class) => rank(ty.class()) == rank(class),
            Wanted::Pointer(class) => {
                ty.is(Class::Pointer) && (rank(pointee) == rank(class) || [class, pointee].contains(&Class::Void))
            }
        }
    }

    fn show_wanted(&self, wanted: Wanted) -> String {
        match wanted {
            Wanted::Value(class) => self.show(Type::basic(class)),
            Wanted::Pointer(class) => format!("'{} *'", class.spelling()),
        }
    }

    /// Returns where the conversion is, if it stands on the string's first line.
    fn warn_of_conversion(
        &mut self,
        string: ExprId,
        text: &[u8],
        conversion: &Conversion,
        problem: &str,
    ) -> Option<Loc> {
        let (loc, spelling) = (self.loc(string), &text[conversion.bytes.clone()]);
        let at = self.pp.diag.sources.position(loc).filter(|_| !self.pp.diag.sources.is_expanded(loc));
        let offset = at.and_then(|at| {
            let line = at.source.text[at.offset..].split(|&byte| byte == b'\n').next()?;
            let earlier = memchr::memmem::find_iter(&text[..conversion.bytes.start], spelling).count();
            memchr::memmem::find_iter(line, spelling).nth(earlier)
        });
        let found = offset.map(|offset| loc.plus(offset));
        self.warn(
            Warning::Format,
            found.unwrap_or(loc),
            format!("'{}' {problem}", diag::text(spelling).escape_debug()),
        );
        found.inspect(|&found| self.pp.diag.label(Extent::Bytes(found, spelling.len()), ""))
    }

    fn wrong_argument(
        &mut self,
        string: ExprId,
        text: &[u8],
        conversion: &Conversion,
        (argument, wanted): (ExprId, Wanted),
        is_scan: bool,
    ) {
        let ty = self.ty(argument).unqualified();
        let problem = format!("takes {}, but its argument has type {}", self.show_wanted(wanted), self.show(ty));
        let found = self.warn_of_conversion(string, text, conversion, &problem);
        self.label_types(&[argument]);
        let value = if is_scan { Some(self.types.base(ty)).filter(|_| ty.is(Class::Pointer)) } else { Some(ty) };
        let Some(value) = value else { return self.pp.diag.advise("take its address with '&'") };
        let (flags, letter) = (&text[conversion.bytes.start..conversion.modifier], text[conversion.bytes.end - 1]);
        if let Some((loc, better)) =
            found.zip(self.conversion_for(value, letter, is_scan)).filter(|_| conversion.stars == 0)
        {
            self.pp.diag.fix(loc, conversion.bytes.len(), format!("{}{better}", diag::text(flags)));
        }
    }

    /// The length modifier and letter that suit a type, with the given `letter` if that can stay.
    fn conversion_for(&self, ty: Type, letter: u8, is_scan: bool) -> Option<String> {
        let class = ty.class();
        let length = match class {
            Class::Pointer if self.types.base(ty).is(Class::Char) && !is_scan => return Some("s".into()),
            Class::Pointer => return Some("p".into()),
            _ if self.types.show(ty, &self.pp.names).ends_with("size_t") => "z",
            Class::Short | Class::UnsignedShort => "h",
            Class::Double if is_scan => "l",
            Class::Int | Class::UnsignedInt | Class::Float | Class::Double => "",
            Class::Long | Class::UnsignedLong => "l",
            Class::LongLong | Class::UnsignedLongLong => "ll",
            Class::LongDouble => "L",
            _ => return None,
        };
        let letters: &[u8] = match self.model.sign(class) {
            _ if class.is_floating() => b"faAeEFgG",
            Sign::Signed => b"dioxX",
            Sign::Unsigned => b"uoxX",
        };
        Some(format!("{length}{}", char::from(if letters.contains(&letter) { letter } else { letters[0] })))
    }
}
