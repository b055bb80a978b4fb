//! Guesses why a symbol is undefined. This runs only after a link has failed, so it may be slow.

use super::symbol::{Definition, Symbol};
use super::{Input, InputStyle, Link, Name, Options, Source, load};
use crate::diag::{Sources, text};
use crate::object::Binding;

/// The parts of the system's C library that a program must ask for, and others that nearly every system has.
const COMMON_LIBRARIES: &[&str] = &["m", "pthread", "dl", "rt", "resolv", "util", "crypt", "z"];

impl Link {
    pub(super) fn advise_on_undefined(&self, name: Name) -> Option<String> {
        let defined = || self.symbols.all.iter().filter(|symbol| symbol.is_defined_here() && !symbol.name.is_empty());
        if let Some(namesake) = defined().find(|symbol| symbol.name == name && symbol.binding == Binding::Local) {
            let file = self.files[namesake.file];
            return Some(format!("{file} defines it only for itself: drop 'static' there, or declare it global"));
        }
        let is_similar = |symbol: &&Symbol| symbol.binding != Binding::Local && are_similar(symbol.name, name);
        let by_library = COMMON_LIBRARIES.iter().find(|library| self.is_in_library(name, library));
        by_library.map(|library| format!("link with -l{library}, which defines it")).or_else(|| {
            let similar = defined().find(is_similar)?;
            Some(format!("did you mean '{}', which {} defines?", text(similar.name), self.files[similar.file]))
        })
    }

    fn is_in_library(&self, name: Name, library: &'static str) -> bool {
        let Options { ignores_system_folders, ref sysroot, .. } = self.options;
        let (sysroot, undefined) = (sysroot.clone(), vec![name]);
        let mut trial =
            Self::empty(Options { ignores_system_folders, sysroot, undefined, ..Options::new(Some(self.arch.arch)) });
        let input = Input { source: Source::Library(library.as_bytes()), style: InputStyle::default() };
        load::load(&mut trial, vec![input], &mut Sources::default()).is_ok()
            && trial.symbols.find(name).is_some_and(|id| trial.symbols[id].definition != Definition::Undefined)
    }
}

/// Whether two names differ only in case, in leading underscores, or by one slip of the finger in a long name.
fn are_similar(left: &[u8], right: &[u8]) -> bool {
    const SHORTEST_MISTYPED: usize = 5;
    let [left, right] = [left, right]
        .map(|name| name.iter().skip_while(|&&byte| byte == b'_').map(u8::to_ascii_lowercase).collect::<Vec<_>>());
    let start = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
    let (a, b) = (&left[start..], &right[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&a[..a.len() - end], &b[..b.len() - end]) {
        ([], []) => true,
        _ if left.len() < SHORTEST_MISTYPED => false,
        ([] | [_], [] | [_]) => true,
        (a, b) => a.len() == 2 && a.iter().eq(b.iter().rev()),
    }
}
