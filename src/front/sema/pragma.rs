//! The pragmas that change declarations. Others are ignored, as C17 6.10.6 asks.

use super::Sema;
use super::builtin::neon;
use super::gnu::{features, optimize};
use crate::diag::{self, Level, Loc, Warning, WarningPolicy};
use crate::front::attributes::{Marks, visibility_named};
use crate::front::names::Name;
use crate::front::pp::pragma_words;
use crate::front::token::Word;
use crate::front::types::Type;
use crate::front::{Settings, literal};
use crate::ir::{SymbolId, Visibility};
use crate::target::Features;

#[derive(Default)]
pub struct Pragmas {
    /// The largest alignment of members.
    pub pack: Option<u32>,
    saved_packs: Vec<SavedPack>,
    /// What the flags and `#pragma GCC optimize` ask of the declarations that follow.
    pub settings: Settings,
    saved_options: Vec<SavedOptions>,
    saved_policies: Vec<WarningPolicy>,
    pub visibilities: Vec<Visibility>,
    /// Weak symbols, and the name that each is an alias of.
    pub aliases: Vec<(SymbolId, Name)>,
    /// Names, and what each is called in assembly.
    pub renamed: Vec<(Name, Name)>,
    /// From `target`.
    pub features: Option<Features>,
    /// From the one that ends `<arm_neon.h>`.
    pub neon: neon::Types,
    /// From the one that ends `<avx512intrin.h>`.
    pub knows_avx512: bool,
}

/// From `#pragma pack(push)`.
struct SavedPack {
    /// The identifier that it was pushed under, or `NONE`.
    name: Name,
    pack: Option<u32>,
}

/// From `#pragma GCC push_options`.
struct SavedOptions {
    settings: Settings,
    features: Option<Features>,
}

impl Pragmas {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }
}

/// `text` is the whole pragma.
pub fn carry_out(sema: &mut Sema, text: Word, follows_function: bool) {
    let bytes = sema.pp.names.bytes(text.name).to_vec();
    if pragma(sema, &bytes, text.loc, follows_function).is_none() {
        sema.warn(Warning::Pragmas, text.loc, "this pragma is malformed, and is ignored");
    }
}

/// Gives `None` if the pragma is malformed.
fn pragma(sema: &mut Sema, text: &[u8], loc: Loc, follows_function: bool) -> Option<()> {
    let pragmas = &mut sema.pragmas;
    let names = &mut sema.pp.names;
    match pragma_words(text)[1..] {
        [b"pack", b"pop"] => pragmas.pack = pragmas.saved_packs.pop()?.pack,
        [b"pack", b"pop", name] => {
            let name = names.intern(name);
            let named = pragmas.saved_packs.iter().rposition(|saved| saved.name == name);
            if let Some(index) = named {
                pragmas.saved_packs.truncate(index + 1);
            }
            pragmas.pack = pragmas.saved_packs.pop()?.pack;
        }
        [b"pack", b"push", ref rest @ ..] => push_pack(sema, rest)?,
        [b"pack"] => pragmas.pack = None,
        [b"pack", number] => sema.pragmas.pack = pack_value(sema, number)?,
        [b"weak", name] => weaken(sema, name, None, loc),
        [b"weak", name, target] => weaken(sema, name, Some(target), loc),
        [b"redefine_extname", name, new] => pragmas.renamed.push((names.intern(name), names.intern(new))),
        [b"GCC", b"visibility", b"push", name] => pragmas.visibilities.push(visibility_named(name)?),
        [b"GCC", b"visibility", b"pop"] => _ = pragmas.visibilities.pop()?,
        [b"GCC", b"diagnostic", ref rest @ ..] => diagnostic_pragma(sema, rest, loc)?,
        [b"GCC", b"push_options"] => {
            pragmas.saved_options.push(SavedOptions { settings: pragmas.settings, features: pragmas.features })
        }
        [b"GCC", b"pop_options"] => {
            let saved = pragmas.saved_options.pop()?;
            pragmas.settings = saved.settings;
            pragmas.features = saved.features;
        }
        [b"GCC", b"reset_options"] => {
            pragmas.settings = sema.options.settings;
            pragmas.features = None;
        }
        [b"GCC", b"target", ..] => features::target_pragma(sema, text, loc),
        [b"GCC", b"aarch64", b"arm_neon.h"] => neon::enable(sema)?,
        [b"GCC", b"x86", b"avx512intrin.h"] => pragmas.knows_avx512 = sema.options.target.dialect().has_processor_tests,
        [b"GCC", b"optimize", ..] => {
            let list = text.split(|byte| b" \t()\"".contains(byte)).filter(|word| !word.is_empty()).skip(3);
            let list = diag::text(&list.collect::<Vec<_>>().join(&b',')).into_owned();
            sema.pragmas.settings = optimize::apply_options(sema, sema.pragmas.settings, &list, loc);
        }
        [b"STDC", b"FENV_ACCESS", switch] => optimize::access_float_environment(sema, switch, follows_function)?,
        [b"STDC", b"FENV_ROUND", b"FE_DYNAMIC"] => {}
        [b"pack" | b"weak" | b"redefine_extname", ..] | [b"GCC", b"visibility", ..] => return None,
        [b"scalar_storage_order", b"big-endian"] | [b"STDC", b"FENV_ROUND", ..] => {
            _ = sema.error(loc, "tc does not support this pragma")
        }
        // gcc ignores the rest too, or they only permit optimisation.
        _ => {}
    }
    Some(())
}

/// `push`, `pop`, or `ignored`, `warning` or `error` and a switch
fn diagnostic_pragma(sema: &mut Sema, words: &[&[u8]], loc: Loc) -> Option<()> {
    let mut policy = sema.pp.diag.policy().clone();
    let level = match *words.first()? {
        b"push" => {
            sema.pragmas.saved_policies.push(policy);
            return Some(());
        }
        b"pop" => {
            if let Some(saved) = sema.pragmas.saved_policies.pop() {
                sema.pp.diag.change_policy(loc, saved);
            }
            return Some(());
        }
        b"ignored" => Level::Ignored,
        b"warning" => Level::Warning,
        b"error" => Level::Error,
        _ => return Some(()),
    };
    policy.set(&diag::text(words.get(1)?.strip_prefix(b"-W")?), level);
    sema.pp.diag.change_policy(loc, policy);
    Some(())
}

/// Code that is read from here on must not count on the symbol's presence or its contents.
fn weaken(sema: &mut Sema, name: &[u8], target: Option<&[u8]>, loc: Loc) {
    let name = sema.pp.names.intern(name);
    let target = target.map(|target| sema.pp.names.intern(target));
    let symbol = sema.linked_or_assumed(name, Type::INT, loc);
    sema.symbols[symbol].attributes.marks |= Marks::WEAK;
    if let Some(target) = target {
        sema.pragmas.aliases.push((symbol, target));
    }
}

/// An identifier and an alignment, in either order. Each may be left out.
fn push_pack(sema: &mut Sema, words: &[&[u8]]) -> Option<()> {
    let find = |is_number: bool| words.iter().find(|word| word[0].is_ascii_digit() == is_number);
    let pack = find(true).map_or(Some(sema.pragmas.pack), |number| pack_value(sema, number))?;
    let name = find(false).map_or(Name::NONE, |name| sema.pp.names.intern(name));
    sema.pragmas.saved_packs.push(SavedPack { name, pack: sema.pragmas.pack });
    sema.pragmas.pack = pack;
    Some(())
}

fn pack_value(sema: &Sema, number: &[u8]) -> Option<Option<u32>> {
    match literal::number(number, sema.model).ok()?.bits {
        0 => Some(None),
        align @ (1 | 2 | 4 | 8 | 16) => Some(Some(align as u32)),
        _ => None,
    }
}
