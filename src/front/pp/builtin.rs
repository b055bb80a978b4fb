//! Macros whose expansion is computed.

use std::time::UNIX_EPOCH;

use super::Preprocessor;
use super::define::{Body, Form, Macro, MacroId, Tokens};
use super::include::as_path;
use crate::diag::{Loc, Reported};
use crate::front::token::{Kind, Token};
use crate::front::{attributes, builtins, literal};
use crate::host::calendar;
use crate::id::Id;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Computed {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    HasAttribute,
    HasStandardAttribute,
    HasBuiltin,
}

const BUILTINS: &[(&str, Computed)] = &[
    ("__FILE__", Computed::File),
    ("__FILE_NAME__", Computed::FileName),
    ("__BASE_FILE__", Computed::BaseFile),
    ("__LINE__", Computed::Line),
    ("__COUNTER__", Computed::Counter),
    ("__INCLUDE_LEVEL__", Computed::IncludeLevel),
    ("__DATE__", Computed::Date),
    ("__TIME__", Computed::Time),
    ("__TIMESTAMP__", Computed::Timestamp),
    ("_Pragma", Computed::Pragma),
    ("__has_include", Computed::HasInclude),
    ("__has_include_next", Computed::HasIncludeNext),
    ("__has_embed", Computed::HasEmbed),
    ("__has_c_attribute", Computed::HasStandardAttribute),
    ("__has_attribute", Computed::HasAttribute),
    ("__has_builtin", Computed::HasBuiltin),
];

/// When a file was last changed, in the form of `asctime`.
fn timestamp(path: &[u8]) -> String {
    let changed = as_path(path).metadata().and_then(|file| file.modified()).ok();
    let seconds = changed.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map(|time| time.as_secs());
    seconds.map_or("??? ??? ?? ??:??:?? ????".into(), calendar::timestamp)
}

impl Preprocessor<'_> {
    pub(super) fn define_builtins(&mut self) {
        for &(name, builtin) in BUILTINS {
            let name = self.names.intern(name.as_bytes());
            let body = Body::Read(Tokens::default());
            let definition = Macro { name, loc: Loc::NONE, form: Form::Builtin(builtin), parameters: 0..0, body };
            self.names[name].macro_definition = Some(MacroId::push(&mut self.macros, definition));
        }
    }

    /// Returns false if the name stands for itself.
    pub(super) fn expand_builtin(&mut self, name: Token, builtin: Computed) -> bool {
        if builtin == Computed::Pragma {
            // In an argument it waits until the body is rescanned, so that pragmas take effect in order.
            let is_due = self.argument_depth == 0 && !self.in_directive;
            if is_due {
                let _ = self.pragma_operator(name.loc);
            }
            return is_due;
        }
        let (kind, text) = self.builtin_value(name, builtin).unwrap_or((Kind::Number, b"0".to_vec()));
        let token = Token::new(kind, self.names.intern(&text), name.loc);
        self.pending.push(token.spaced_as(name));
        true
    }

    fn builtin_value(&mut self, name: Token, builtin: Computed) -> Result<(Kind, Vec<u8>), Reported> {
        let number = |value: u32| (Kind::Number, value.to_string().into_bytes());
        let string = |text: &[u8]| (Kind::String, literal::quote(text));
        let position = || self.diag.sources.position(name.loc).ok_or(Reported);
        Ok(match builtin {
            Computed::File => string(&self.options.file_prefixes.apply(position()?.name)),
            Computed::FileName => string(position()?.name.rsplit(|&byte| byte == b'/').next().unwrap_or_default()),
            Computed::BaseFile => string(&self.options.file_prefixes.apply(&self.main_file_name)),
            Computed::Line => number(position()?.line),
            Computed::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Computed::IncludeLevel => number(self.open_files.len().saturating_sub(1) as u32),
            Computed::Date => string(calendar::date(self.seconds_since_epoch(name.loc)?).as_bytes()),
            Computed::Time => string(calendar::time(self.seconds_since_epoch(name.loc)?).as_bytes()),
            Computed::Timestamp => string(timestamp(&position()?.source.name).as_bytes()),
            Computed::HasInclude | Computed::HasIncludeNext => {
                number(self.has_include(name, builtin == Computed::HasIncludeNext)?.into())
            }
            Computed::HasEmbed => number(self.has_embed(name)?),
            Computed::HasAttribute | Computed::HasStandardAttribute => {
                let tokens = self.balanced_tokens(name.loc)?;
                let words: Vec<_> =
                    tokens.iter().filter(|it| it.kind != Kind::Colon).map(|it| self.names.bytes(it.name)).collect();
                number(attributes::attribute_version(
                    &words,
                    builtin == Computed::HasStandardAttribute,
                    self.options.target,
                ))
            }
            Computed::HasBuiltin => {
                let subject = self.operator_operand(name.loc, Kind::Identifier, "an identifier")?;
                number(builtins::has_builtin(self.names.bytes(subject.name), self.options.target).into())
            }
            Computed::Pragma => unreachable!("it has no value"),
        })
    }

    /// `( token )`
    pub(super) fn operator_operand(&mut self, loc: Loc, kind: Kind, what: &str) -> Result<Token, Reported> {
        let mut take = |kind: Kind| match self.next() {
            token if token.kind == kind => Ok(token),
            token => {
                self.pending.push(token);
                Err(self.error(loc, format!("this operator takes {what} in parentheses")))
            }
        };
        take(Kind::LeftParen)?;
        let operand = take(kind)?;
        take(Kind::RightParen)?;
        Ok(operand)
    }

    fn seconds_since_epoch(&mut self, loc: Loc) -> Result<u64, Reported> {
        calendar::build_time().map_err(|message| self.error(loc, message))
    }
}
