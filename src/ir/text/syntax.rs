//! The means of writing a piece of syntax once, for both the printer and the parser.
//!
//! A row of a table lists items in the order in which they stand:
//!
//! | Item | Stands for |
//! |---|---|
//! | `"word"` | that word or mark |
//! | `field` | the field, in the syntax of its type |
//! | `("word" field)` | both, or nothing if the field has its default value. A `bool` is just the word. |

use std::ops::Range;
use std::sync::Arc;

use super::parser::Parser;
use super::printer::Printer;

pub trait Syntax: Sized {
    fn print(&self, printer: &mut Printer);

    /// `None` if the text does not fit. The parser remembers how far it got.
    fn parse(parser: &mut Parser) -> Option<Self>;
}

/// A type whose default value need not be written.
pub trait Omissible: Default {
    fn is_default(&self) -> bool;
}

macro_rules! print_item {
    ($printer:ident, $word:literal) => {
        $printer.word($word)
    };
    ($printer:ident, $field:ident) => {
        Syntax::print($field, $printer)
    };
    ($printer:ident, ($word:literal $field:ident)) => {
        if !Omissible::is_default($field) {
            $printer.word($word);
            Syntax::print($field, $printer);
        }
    };
}

macro_rules! parse_item {
    ($parser:ident, $word:literal) => {
        $parser.expect($word)?;
    };
    ($parser:ident, $field:ident) => {
        let $field = Syntax::parse($parser)?;
    };
    ($parser:ident, ($word:literal $field:ident)) => {
        let $field = if $parser.accept($word) { Syntax::parse($parser)? } else { Default::default() };
    };
}

/// The syntax of an enum, with a row for each variant. The parser takes the first row that fits.
macro_rules! variants {
    ($type:ident: $($variant:ident $(($($part:ident),*))? $({$($field:ident),*})? => [$($item:tt)*],)*) => {
        impl Syntax for $type {
            fn print(&self, printer: &mut Printer) {
                match self {
                    $(Self::$variant $(($($part),*))? $({$($field),*})? => { $(print_item!(printer, $item);)* })*
                }
            }

            fn parse(parser: &mut Parser) -> Option<Self> {
                let rows: &[fn(&mut Parser) -> Option<Self>] = &[$(|_parser| {
                    $(parse_item!(_parser, $item);)*
                    Some(Self::$variant $(($($part),*))? $({$($field),*})?)
                }),*];
                rows.iter().find_map(|row| parser.attempt(row))
            }
        }
    };
}

/// The syntax of a struct. The fields after a `;` are left out of the text, and get the values given there.
macro_rules! record {
    ($type:ident { $($field:ident),* $(; $($rest:tt)*)? } => [$($item:tt)*]) => {
        impl Syntax for $type {
            fn print(&self, printer: &mut Printer) {
                let Self { $($field,)* .. } = self;
                $(print_item!(printer, $item);)*
            }

            fn parse(parser: &mut Parser) -> Option<Self> {
                $(parse_item!(parser, $item);)*
                Some(Self { $($field,)* $($($rest)*)? })
            }
        }
    };
}

macro_rules! omissible {
    ($($type:ty),*) => {$(
        impl Omissible for $type {
            fn is_default(&self) -> bool {
                *self == Self::default()
            }
        }
    )*};
}

/// Sets of flags are lists of their names in lower case.
macro_rules! flag_sets {
    ($($type:ty),*) => {$(
        omissible!($type);

        impl Syntax for $type {
            fn print(&self, printer: &mut Printer) {
                printer.list("[", self.iter_names(), "]", |printer, (name, _)| printer.word(&name.to_lowercase()));
            }

            fn parse(parser: &mut Parser) -> Option<Self> {
                let flag = |parser: &mut Parser| parser.token(|word| Self::from_name(&word.to_uppercase()));
                Some(parser.list("[", "]", flag)?.into_iter().collect())
            }
        }
    )*};
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        omissible!($type);

        impl Syntax for $type {
            fn print(&self, printer: &mut Printer) {
                printer.word(&self.to_string());
            }

            fn parse(parser: &mut Parser) -> Option<Self> {
                parser.token(|word| word.parse().ok())
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, usize, i32, i64, f32);
omissible!(bool);

/// The word in front of it says all.
impl Syntax for bool {
    fn print(&self, _: &mut Printer) {}

    fn parse(_: &mut Parser) -> Option<Self> {
        Some(true)
    }
}

impl<T: Syntax> Syntax for Option<T> {
    fn print(&self, printer: &mut Printer) {
        if let Some(inner) = self {
            inner.print(printer);
        }
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        Some(parser.attempt(T::parse))
    }
}

impl<T> Omissible for Option<T> {
    fn is_default(&self) -> bool {
        self.is_none()
    }
}

/// `[a, b, c]`
impl<T: Syntax> Syntax for Vec<T> {
    fn print(&self, printer: &mut Printer) {
        printer.list("[", self, "]", |printer, item| item.print(printer));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        parser.list("[", "]", T::parse)
    }
}

impl<T> Omissible for Vec<T> {
    fn is_default(&self) -> bool {
        self.is_empty()
    }
}

/// `a: b`
impl<A: Syntax, B: Syntax> Syntax for (A, B) {
    fn print(&self, printer: &mut Printer) {
        self.0.print(printer);
        printer.word(":");
        self.1.print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let first = A::parse(parser)?;
        parser.expect(":")?;
        Some((first, B::parse(parser)?))
    }
}

/// `start to end`
impl<T: Syntax> Syntax for Range<T> {
    fn print(&self, printer: &mut Printer) {
        self.start.print(printer);
        printer.word("to");
        self.end.print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let start = T::parse(parser)?;
        parser.expect("to")?;
        Some(start..T::parse(parser)?)
    }
}

/// A string in quotes.
impl Syntax for Arc<[u8]> {
    fn print(&self, printer: &mut Printer) {
        printer.word(&super::lexer::quoted(self));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        parser.token(super::lexer::unquoted).map(Self::from)
    }
}

impl<T: Syntax + Clone, const N: usize> Syntax for [T; N] {
    fn print(&self, printer: &mut Printer) {
        self.to_vec().print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        Vec::parse(parser)?.try_into().ok()
    }
}
