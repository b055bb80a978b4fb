//! The pragmas that change declarations. Others are ignored, as C17 6.10.6 asks.

use super::Parser;
use super::attribute::{Marks, visibility_named};
use crate::diag::{self, Level, Loc, Warning, WarningPolicy};
use crate::front::names::Name;
use crate::front::pp::pragma_words;
use crate::front::token::{Kind, Token};
use crate::front::types::Type;
use crate::front::{Settings, literal};
use crate::ir::{SymbolId, Visibility};
use crate::target::Features;

#[derive(Default)]
pub struct Pragmas {
    /// The largest alignment of members.
    pub pack: Option<u32>,
    /// Each with the identifier that it was pushed under, or `NONE`.
    saved_packs: Vec<(Name, Option<u32>)>,
    /// What the flags and `#pragma GCC optimize` ask of the declarations that follow.
    pub settings: Settings,
    saved_options: Vec<(Settings, Option<Features>)>,
    saved_policies: Vec<WarningPolicy>,
    pub visibilities: Vec<Visibility>,
    /// Weak symbols, and the name that each is an alias of.
    pub aliases: Vec<(SymbolId, Name)>,
    /// Names, and what each is called in assembly.
    pub renamed: Vec<(Name, Name)>,
    /// From `target`.
    pub features: Option<Features>,
}

impl Pragmas {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }
}

impl Parser<'_, '_> {
    /// Carries out pragmas, starting with `token`, and returns the first other token.
    #[cold]
    pub(super) fn after_pragmas(&mut self, mut token: Token) -> Token {
        while token.kind == Kind::Pragma {
            let text = self.pp.names.bytes(token.name).to_vec();
            if self.pragma(&text, token.loc).is_none() {
                self.warn(Warning::Pragmas, token.loc, "this pragma is malformed, and is ignored");
            }
            token = self.pp.next_for_parser();
        }
        token
    }

    fn pragma(&mut self, text: &[u8], loc: Loc) -> Option<()> {
        let (pragmas, names) = (&mut self.pragmas, &mut self.pp.names);
        match pragma_words(text)[1..] {
            [b"pack", b"pop"] => pragmas.pack = pragmas.saved_packs.pop()?.1,
            [b"pack", b"pop", name] => {
                let name = names.intern(name);
                let named = pragmas.saved_packs.iter().rposition(|saved| saved.0 == name);
                pragmas.saved_packs.truncate(named.map_or(usize::MAX, |index| index + 1));
                pragmas.pack = pragmas.saved_packs.pop()?.1;
            }
            [b"pack", b"push", ref rest @ ..] => self.push_pack(rest)?,
            [b"pack"] => pragmas.pack = None,
            [b"pack", number] => self.pragmas.pack = self.pack_value(number)?,
            [b"weak", name] => self.weaken(name, None, loc),
            [b"weak", name, target] => self.weaken(name, Some(target), loc),
            [b"redefine_extname", name, new] => pragmas.renamed.push((names.intern(name), names.intern(new))),
            [b"GCC", b"visibility", b"push", name] => pragmas.visibilities.push(visibility_named(name)?),
            [b"GCC", b"visibility", b"pop"] => _ = pragmas.visibilities.pop()?,
            [b"GCC", b"diagnostic", ref rest @ ..] => self.diagnostic_pragma(rest, loc)?,
            [b"GCC", b"push_options"] => pragmas.saved_options.push((pragmas.settings, pragmas.features)),
            [b"GCC", b"pop_options"] => (pragmas.settings, pragmas.features) = pragmas.saved_options.pop()?,
            [b"GCC", b"reset_options"] => (pragmas.settings, pragmas.features) = (self.options.settings, None),
            [b"GCC", b"target", ..] => self.target_pragma(text, loc),
            [b"GCC", b"optimize", ..] => {
                let list = text.split(|byte| b" \t()\"".contains(byte)).filter(|word| !word.is_empty()).skip(3);
                let list = diag::text(&list.collect::<Vec<_>>().join(&b',')).into_owned();
                self.pragmas.settings = self.apply_options(self.pragmas.settings, &list, loc);
            }
            [b"STDC", b"FENV_ACCESS", switch] => self.access_float_environment(switch)?,
            [b"STDC", b"FENV_ROUND", b"FE_DYNAMIC"] => {}
            [b"pack" | b"weak" | b"redefine_extname", ..] | [b"GCC", b"visibility", ..] => return None,
            [b"scalar_storage_order", b"big-endian"] | [b"STDC", b"FENV_ROUND", ..] => {
                _ = self.error(loc, "tc does not support this pragma")
            }
            // gcc ignores the rest too, or they only permit optimisation.
            _ => {}
        }
        Some(())
    }

    /// `push`, `pop`, or `ignored`, `warning` or `error` and a switch
    fn diagnostic_pragma(&mut self, words: &[&[u8]], loc: Loc) -> Option<()> {
        let mut policy = self.pp.diag.policy().clone();
        let level = match *words.first()? {
            b"push" => {
                self.pragmas.saved_policies.push(policy);
                return Some(());
            }
            b"pop" => {
                self.pragmas.saved_policies.pop().into_iter().for_each(|saved| self.pp.diag.change_policy(loc, saved));
                return Some(());
            }
            b"ignored" => Level::Ignored,
            b"warning" => Level::Warning,
            b"error" => Level::Error,
            _ => return Some(()),
        };
        policy.set(&diag::text(words.get(1)?.strip_prefix(b"-W")?), level);
        self.pp.diag.change_policy(loc, policy);
        Some(())
    }

    /// Code that is read from here on must not count on the symbol's presence or its contents.
    fn weaken(&mut self, name: &[u8], target: Option<&[u8]>, loc: Loc) {
        let (name, target) = (self.pp.names.intern(name), target.map(|target| self.pp.names.intern(target)));
        let symbol = self.linked_or_assumed(name, Type::INT, loc);
        self.entity(symbol).attributes.marks |= Marks::WEAK;
        self.pragmas.aliases.extend(target.map(|target| (symbol, target)));
    }

    /// An identifier and an alignment, in either order. Each may be left out.
    fn push_pack(&mut self, words: &[&[u8]]) -> Option<()> {
        let find = |is_number: bool| words.iter().find(|word| word[0].is_ascii_digit() == is_number);
        let pack = find(true).map_or(Some(self.pragmas.pack), |number| self.pack_value(number))?;
        let name = find(false).map_or(Name::NONE, |name| self.pp.names.intern(name));
        self.pragmas.saved_packs.push((name, std::mem::replace(&mut self.pragmas.pack, pack)));
        Some(())
    }

    fn pack_value(&self, number: &[u8]) -> Option<Option<u32>> {
        match literal::number(number, self.model).ok()?.bits {
            0 => Some(None),
            align @ (1 | 2 | 4 | 8 | 16) => Some(Some(align as u32)),
            _ => None,
        }
    }
}
