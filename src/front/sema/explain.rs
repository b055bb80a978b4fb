//! Errors and warnings, and what makes them helpful: underlined operands, the declarations that they speak of, and
//! guesses at what was meant.

use super::scope::Meaning;
use super::{Parsed, Sema, record};
use crate::diag::{self, Extent, Loc, Reported, Warning};
use crate::front::lint::{Detail, Finding};
use crate::front::names::Name;
use crate::front::token::{Kind, Word};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Type};
use crate::front::{Standard, USUAL_HEADERS};

/// So many nodes are enough to find the ends of an expression's first line.
const MOST_NODES: usize = 64;
/// Each guess looks at every name, and old programs call thousands of undeclared functions.
const MOST_GUESSES: u32 = 100;

/// What an unknown name is used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    Function,
    Type,
}

/// Whether a line of one of tc's headers declares `name`.
fn declares(line: &[u8], name: &[u8]) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    memchr::memmem::find_iter(line, name).any(|start| {
        let before = &line[..start];
        let after = &line[start + name.len()..];
        let is_object = [&b"typedef "[..], b"extern ", b"} "].iter().any(|word| before.starts_with(word))
            && !before.contains(&b'{');
        let is_declarator = matches!(after, [b'(', ..]) && is_in_word(&line[0])
            || after.starts_with(b"##")
            || is_object && matches!(after, [b';' | b',' | b'[', ..]);
        !before.last().is_some_and(is_in_word)
            && !after.first().is_some_and(is_in_word)
            && (before == b"#define " || is_declarator)
    })
}

impl Sema<'_> {
    /// Underlines an expression in the last message.
    #[cold]
    pub fn underline(&mut self, expr: ExprId, label: impl Into<String>) {
        let mut locs = Vec::new();
        let mut pending = vec![expr];
        while let Some(node) = pending.pop().filter(|_| locs.len() < MOST_NODES) {
            locs.push(self.loc(node));
            pending.extend(self.body.operands(node));
        }
        self.pp.diag.label(Extent::Expression(locs), label);
    }

    /// The same, with their types as labels.
    #[cold]
    pub fn label_types(&mut self, operands: &[ExprId]) {
        for &operand in operands {
            self.underline(operand, self.types.show(self.ty(operand), &self.pp.names));
        }
    }

    /// Reports an error about the types of some operands.
    #[cold]
    pub fn bad_operands<T>(&mut self, loc: Loc, message: String, operands: &[ExprId]) -> Result<T, Reported> {
        self.error(loc, message);
        self.label_types(operands);
        Err(Reported)
    }

    /// The variable or function that an expression is, or is a member of, and where it is declared.
    pub fn declaration_of(&self, expr: ExprId) -> Option<(Name, Loc)> {
        let found = match self.kind(self.root_of(expr).0) {
            ExprKind::Local(slot) => {
                let binding = self.scopes.bindings.iter().rfind(|binding| binding.meaning == Meaning::Local(slot))?;
                (binding.name, binding.loc)
            }
            ExprKind::Global { symbol, .. } => (self.symbols[symbol.id].name, self.symbols[symbol.id].loc),
            _ => return None,
        };
        Some(found).filter(|&(name, _)| name != Name::NONE)
    }

    /// Its name in quotes if it is a plain one, or else `otherwise`.
    pub fn name_of(&self, expr: ExprId, otherwise: &str) -> String {
        let declared = self.declaration_of(expr).filter(|_| self.root_of(expr).0 == expr);
        declared.map_or_else(|| otherwise.to_owned(), |(name, _)| self.quote(name))
    }

    #[cold]
    pub fn note_declaration(&mut self, expr: ExprId) {
        if let Some((name, loc)) = self.declaration_of(expr).filter(|&(_, loc)| loc != self.loc(expr)) {
            self.pp.diag.note(loc, format!("{} is declared here", self.quote(name)));
        }
    }

    /// Reports a name that nothing declares: as an error, unless a `warning` is given.
    #[cold]
    pub fn report_unknown(&mut self, Word { name, loc }: Word, role: Role, message: String, warning: Option<Warning>) {
        self.guesses += 1;
        let word = self.pp.names.bytes(name).to_vec();
        let header = (self.guesses <= MOST_GUESSES).then(|| self.header_of(&word)).flatten();
        let tag =
            self.lookup_tag(name).filter(|_| role == Role::Type).map(|tag| self.types.show(tag.ty, &self.pp.names));
        let guess = tag
            .or_else(|| (header.is_none() && self.guesses <= MOST_GUESSES).then(|| self.similar_name(&word, role))?);
        let message = message + &guess.as_ref().map(|guess| format!("; did you mean '{guess}'?")).unwrap_or_default();
        self.warn_or_fail(warning, loc, message);
        if let Some(guess) = guess {
            self.pp.diag.fix(loc, word.len(), guess);
        } else if let Some(header) = header {
            self.pp.diag.advise(format!("{} is declared in <{header}>; add '#include <{header}>'", self.quote(name)));
        }
    }

    fn header_of(&self, word: &[u8]) -> Option<&'static str> {
        let read = self.options.search_path.built_in?;
        let folders = &["include", "libc/include"][..if self.options.is_freestanding { 1 } else { 2 }];
        USUAL_HEADERS.split_ascii_whitespace().find(|header| {
            let texts = folders.iter().filter_map(|folder| read(format!("{folder}/{header}").as_bytes()));
            texts.flat_map(|text| text.split(|&byte| byte == b'\n')).any(|line| declares(line, word))
        })
    }

    /// Inner declarations are preferred, and reserved names are offered only for one that looks reserved.
    fn similar_name(&self, word: &[u8], role: Role) -> Option<String> {
        let declared = self.scopes.bindings.iter().rev().filter(|binding| match (binding.meaning, role) {
            (Meaning::Tag | Meaning::Undeclared, _) => false,
            (meaning, Role::Type) => meaning == Meaning::Typedef,
            (meaning, Role::Value) => meaning != Meaning::Typedef,
            (_, Role::Function) => matches!(binding.ty.class(), Class::Function | Class::Pointer),
        });
        let others =
            self.pp.names.all().filter(|&name| self.pp.names[name].macro_definition.is_some() && role != Role::Type);
        let keywords = Kind::KEYWORDS.iter().filter(|keyword| role == Role::Type || !keyword.starts_declaration());
        let names = declared.map(|binding| binding.name).chain(others).map(|name| self.pp.names.bytes(name));
        let candidates = names
            .chain(keywords.map(|keyword| keyword.spelling()))
            .filter(|it| word[0] == b'_' || !it.starts_with(b"_"));
        diag::closest(word, candidates).map(|name| diag::text(name).into_owned())
    }

    #[cold]
    pub fn no_member(&mut self, ty: Type, name: Name, loc: Loc) -> Reported {
        let mut members = Vec::new();
        if ty.is(Class::Record) {
            if self.types.record(ty).has_faulty_members {
                return Reported;
            }
            record::member_names(self, ty, loc, &mut members);
        }
        let guess =
            diag::closest(self.pp.names.bytes(name), members.iter().map(|member| self.pp.names.bytes(member.0)));
        let guess = guess.map(|guess| diag::text(guess).into_owned());
        let reason = match ty.class() {
            _ if let Some(guess) = &guess => &format!("; did you mean '{guess}'?"),
            Class::Record if self.types.is_complete(ty) => "",
            Class::Record => ", since it is incomplete",
            _ => ", since it is no struct or union",
        };
        self.error(loc, format!("{} has no member {}{reason}", self.show(ty), self.quote(name)));
        if let Some(guess) = guess {
            self.pp.diag.fix(loc, self.pp.names.bytes(name).len(), guess);
        }
        self.note_incomplete(ty);
        Reported
    }

    /// Reports an incomplete type, after words such as "this has".
    #[cold]
    pub fn incomplete(&mut self, loc: Loc, words: &str, ty: Type) -> Reported {
        self.error(loc, format!("{words} the incomplete type {}", self.show(ty)));
        self.note_incomplete(ty);
        Reported
    }

    /// Says where the tag of an incomplete struct or union is declared.
    #[cold]
    pub fn note_incomplete(&mut self, ty: Type) {
        let tag =
            (ty.is(Class::Record) && !self.types.is_complete(ty)).then(|| self.lookup_tag(self.types.record(ty).tag));
        if let Some(tag) = tag.flatten() {
            self.pp.diag.note(tag.loc, format!("{} is declared here, without its members", self.show(tag.ty)));
        }
    }

    /// Suggests `&` or `*`, if that would give `value` the type `wanted`.
    #[cold]
    pub fn suggest_indirection(&mut self, value: ExprId, wanted: Type) {
        let points_to = |pointer: Type, ty: Type| {
            pointer.is(Class::Pointer) && self.types.compatible_unqualified(self.types.base(pointer), ty)
        };
        if points_to(wanted, self.ty(value)) && self.is_lvalue(value) {
            self.pp.diag.advise("take its address with '&'");
        } else if points_to(self.ty(value), wanted) {
            self.pp.diag.advise("'*' gives what it points to");
        }
    }

    /// Whether a warning is on, and may be given here. None is in `sizeof`, a dead operand or a builtin's line of C.
    #[inline]
    pub fn wants(&self, warning: Warning) -> bool {
        self.quiet == 0 && self.pp.diag.policy().shows(warning)
    }

    /// Gives a message as an error, unless a `warning` is named.
    pub fn warn_or_fail(&mut self, warning: Option<Warning>, loc: Loc, message: String) {
        if let Some(warning) = warning {
            self.warn(warning, loc, message);
        } else {
            self.error(loc, message);
        }
    }

    /// Gives the warnings that a lint has found.
    #[inline]
    pub fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.report_finding(finding);
        }
    }

    #[cold]
    fn report_finding(&mut self, finding: Finding) {
        self.warn(finding.warning, finding.loc, finding.message);
        for detail in finding.details {
            match detail {
                Detail::Operand(expr) => self.underline(expr, ""),
                Detail::TypedOperand(expr) => self.label_types(&[expr]),
                Detail::Bytes { start, length } => self.pp.diag.label(Extent::Bytes(start, length), ""),
                Detail::Fix { start, length, text } => self.pp.diag.fix(start, length, text),
                Detail::Advice(text) => self.pp.diag.advise(text),
                Detail::Note(loc, text) => self.pp.diag.note(loc, text),
                Detail::Declaration(expr) => self.note_declaration(expr),
            }
        }
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl AsRef<str>) -> Reported {
        self.pp.error(loc, message)
    }

    pub fn has_failed(&self) -> bool {
        self.pp.diag.has_mistakes()
    }

    /// Reports an error, as a result.
    #[cold]
    pub fn fail<T>(&mut self, loc: Loc, message: impl AsRef<str>) -> Parsed<T> {
        Err(self.error(loc, message))
    }

    /// Reports an error about something that clashes with an earlier declaration.
    #[cold]
    pub fn clash<T>(&mut self, loc: Loc, message: impl AsRef<str>, earlier: Loc) -> Parsed<T> {
        self.error(loc, message);
        self.pp.diag.note(earlier, "the earlier one is here");
        Err(Reported)
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl AsRef<str>) {
        self.pp.diag.warn(warning, loc, message);
    }

    /// A type in quotes, for a message.
    pub fn show(&self, ty: Type) -> String {
        self.types.show_fully(ty, &self.pp.names)
    }

    /// A name in quotes, for a message.
    pub fn quote(&self, name: Name) -> String {
        format!("'{}'", self.pp.names.show(name))
    }

    /// Notes the use of an extension. `what` names its kind, in the plural.
    pub fn extension(&mut self, loc: Loc, what: &str) {
        self.warn_of_extension(Warning::Pedantic, loc, what);
    }

    /// The same, for one that a later standard adopted.
    pub fn extension_before(&mut self, adopted: Standard, loc: Loc, what: &str) {
        if self.options.language.standard < adopted {
            self.extension(loc, what);
        }
    }

    /// The same, for one that has a switch of its own. The built-in types, which have no place, are exempt.
    #[cold]
    pub fn warn_of_extension(&mut self, warning: Warning, loc: Loc, what: &str) {
        if self.wants(warning) && !self.allows_extensions && loc != Loc::NONE {
            self.warn(warning, loc, format!("{what} are a GNU extension"));
        }
    }
}
