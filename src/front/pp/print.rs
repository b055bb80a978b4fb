//! Writes preprocessed text, for `-E` and for the assembler.

use std::io::Write;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Preprocessor;
use super::define::{Form, MacroId, indices};
use super::include::BUILT_IN_FOLDER;
use crate::front::names::Name;
use crate::front::token::{Flags, Kind, Token};
use crate::front::{Listing, Syntax, lex, literal};
use crate::id::Id;

/// Up to this many blank lines are written instead of a line marker.
const MOST_BLANK_LINES: u32 = 8;

struct Page {
    text: Vec<u8>,
    has_markers: bool,
    name: Arc<[u8]>,
    line: u32,
    /// How many of the files that were read have had a marker.
    announced: usize,
}

impl Page {
    fn end_line(&mut self) {
        if self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b'\n');
            self.line += 1;
        }
    }

    fn add_asides(&mut self, asides: &[u8]) {
        self.text.extend(asides);
        self.line += memchr::memchr_iter(b'\n', asides).count() as u32;
        let last_line = asides.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        if last_line.starts_with(b"#") || memchr::memmem::find(last_line, b"//").is_some() {
            self.end_line();
        }
    }

    fn mark(&mut self, name: &Arc<[u8]>, line: u32, flags: &str) {
        let _ = write!(self.text, "# {line} ");
        // Without a cache, a built-in header has no copy. ccache looks on disk for any name that is not in angle brackets.
        let built_in = name.strip_prefix(BUILT_IN_FOLDER).map(|rest| [b"<tc/", rest, b">"].concat());
        self.text.extend(literal::quote(built_in.as_deref().unwrap_or(name)));
        let _ = writeln!(self.text, "{flags}");
        self.name = name.clone();
        self.line = line;
    }
}

/// Whether a token is never part of a longer one. Most neighbours include such a token.
fn stands_alone(kind: Kind) -> bool {
    matches!(kind, Kind::LeftParen | Kind::RightParen | Kind::Comma | Kind::Semicolon)
}

impl Preprocessor<'_> {
    pub fn print(&mut self, listing: Listing) -> Vec<u8> {
        let name = self.main_file_name.clone();
        let mut page = Page {
            text: Vec::new(),
            has_markers: listing == Listing::Marked,
            name: name.clone(),
            line: 1,
            announced: 0,
        };
        if page.has_markers {
            page.mark(&name, 1, "");
        }
        let mut previous: Option<Token> = None;
        self.asides = (listing != Listing::Macros).then(Vec::new);
        self.note_predefined();
        loop {
            let token = self.next();
            if let Some(asides) = self.asides.take_if(|asides| !asides.is_empty()) {
                page.add_asides(&asides);
                self.asides = Some(Vec::new());
            }
            match previous {
                _ if token.kind == Kind::End => break,
                _ if listing == Listing::Macros => {}
                Some(last) if last.kind != Kind::Pragma && !token.flags.contains(Flags::LINE_START) => {
                    if token.flags.contains(Flags::SPACE) || self.would_paste(last, token) {
                        page.text.push(b' ');
                    }
                }
                _ => self.start_line(&mut page, token),
            }
            if listing != Listing::Macros {
                page.text.extend_from_slice(self.names.spelling(token));
            }
            previous = Some(token);
        }
        page.end_line();
        self.announce_files(&mut page);
        if listing == Listing::Macros {
            for index in 0..self.macros.len() {
                self.print_macro(MacroId::new(index), &mut page.text);
            }
        }
        page.text
    }

    /// For `-dD`: lists the macros that there are before the first line.
    fn note_predefined(&mut self) {
        for index in 0..self.macros.len() {
            if !matches!(self.macros[index].form, Form::Builtin(_)) {
                self.note_definition(self.macros[index].name);
            }
        }
    }

    /// For `-dD`: says what `name` has just become.
    #[inline]
    pub(super) fn note_definition(&mut self, name: Name) {
        let Some(mut asides) = self.asides.take_if(|_| self.options.keeps_definitions) else { return };
        asides.push(b'\n');
        match self.names[name].macro_definition {
            Some(id) => self.print_macro(id, &mut asides),
            None => asides.extend([b"#undef ", self.names.bytes(name)].concat()),
        }
        asides.pop_if(|last| *last == b'\n');
        self.asides = Some(asides);
    }

    /// ccache learns from the markers which files were read, so even one that holds only macros needs one.
    fn announce_files(&self, page: &mut Page) {
        while page.has_markers
            && let Some(file) = self.dependencies().get(page.announced)
        {
            page.mark(&file.path[..].into(), 1, if file.is_system { " 3" } else { "" });
            page.announced += 1;
        }
    }

    fn start_line(&self, page: &mut Page, token: Token) {
        page.end_line();
        self.announce_files(page);
        let Some(at) = self.diag.sources.position(token.loc) else { return };
        match at.line.checked_sub(page.line) {
            _ if !page.has_markers => {}
            Some(gap) if gap <= MOST_BLANK_LINES && *at.name == page.name => {
                page.text.extend(std::iter::repeat_n(b'\n', gap as usize));
                page.line = at.line;
            }
            _ => page.mark(at.name, at.line, if at.is_system { " 3" } else { "" }),
        }
        // Indentation is kept, and a `#` from a macro must not pass for a directive.
        let before = &at.source.text[..at.offset];
        let indent = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if token.kind != Kind::Pragma {
            let least = usize::from(token.kind == Kind::Hash);
            page.text.extend(std::iter::repeat_n(b' ', indent.max(least)));
        }
    }

    /// Whether two tokens would be read differently with nothing between them.
    fn would_paste(&self, left: Token, right: Token) -> bool {
        if stands_alone(left.kind) || stands_alone(right.kind) || left.kind == Kind::Stray {
            return false;
        }
        let left_text = self.names.spelling(left);
        let right_text = self.names.spelling(right);
        match (left.kind, right.kind) {
            (Kind::Dot, Kind::Dot) | (Kind::Slash, Kind::Slash | Kind::SlashEqual) => self.syntax != Syntax::Assembly,
            _ => {
                let mut joined = SmallVec::<[u8; 64]>::from_slice(left_text);
                joined.extend_from_slice(right_text);
                let (_, length) = lex::scan(&joined, self.alphabet());
                length != left_text.len()
            }
        }
    }

    fn print_macro(&mut self, id: MacroId, out: &mut Vec<u8>) {
        let definition = self.macros[id.index()].clone();
        if self.names[definition.name].macro_definition != Some(id) || matches!(definition.form, Form::Builtin(_)) {
            return;
        }
        let body = indices(&self.body(id).range);
        let parameters = &self.macro_parameters[indices(&definition.parameters)];
        let parameters: Vec<_> = parameters.iter().map(|&name| self.names.bytes(name)).collect();
        out.extend([b"#define ", self.names.bytes(definition.name)].concat());
        if definition.form != Form::Object {
            let list = parameters.join(&b',');
            let dots: &[u8] = if definition.form == Form::Variadic { b"..." } else { b"" };
            out.extend([b"(", list.strip_suffix(b"__VA_ARGS__").unwrap_or(&list), dots, b")"].concat());
        }
        out.push(b' ');
        self.print_body(&self.macro_bodies[body], &parameters, out);
        out.push(b'\n');
    }

    fn print_body(&self, mut body: &[Token], parameters: &[&[u8]], out: &mut Vec<u8>) {
        while let Some(&token) = body.split_off_first() {
            if token.flags.contains(Flags::SPACE) {
                out.push(b' ');
            }
            match token.kind {
                Kind::Parameter => out.extend(parameters[token.name.index()]),
                Kind::Stringified => out.extend([b"#", parameters[token.name.index()]].concat()),
                Kind::VaOpt => {
                    if token.flags.contains(Flags::STRINGIFIED) {
                        out.push(b'#');
                    }
                    out.extend(b"__VA_OPT__(");
                    self.print_body(body.split_off(..token.name.index()).unwrap_or_default(), parameters, out);
                    out.push(b')');
                }
                _ => out.extend(self.names.spelling(token)),
            }
            if token.flags.contains(Flags::PASTE) {
                out.extend(b" ##");
            }
        }
    }
}
