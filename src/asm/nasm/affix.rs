//! What `--prefix` and its kin add to the names of an object's symbols (NASM manual 2.1.28 and 7.10).

use crate::object::elf::names::{STT_FILE, STT_SECTION};
use crate::object::{Binding, Object};

#[derive(Clone, Default)]
pub struct Affixes {
    pub global_prefix: Vec<u8>,
    pub global_suffix: Vec<u8>,
    pub local_prefix: Vec<u8>,
    pub local_suffix: Vec<u8>,
}

impl Affixes {
    /// The one that a `%pragma` names.
    pub(super) fn named(&mut self, name: &[u8]) -> Option<&mut Vec<u8>> {
        match name {
            b"prefix" | b"gprefix" => Some(&mut self.global_prefix),
            b"suffix" | b"gsuffix" | b"postfix" | b"gpostfix" => Some(&mut self.global_suffix),
            b"lprefix" => Some(&mut self.local_prefix),
            b"lsuffix" | b"lpostfix" => Some(&mut self.local_suffix),
            _ => None,
        }
    }

    pub(super) fn apply(&self, object: &mut Object) {
        for symbol in object.symbols.iter_mut().filter(|symbol| !matches!(symbol.kind, STT_FILE | STT_SECTION)) {
            let [prefix, suffix] = match symbol.binding {
                Binding::Local => [&self.local_prefix, &self.local_suffix],
                Binding::Global | Binding::Weak => [&self.global_prefix, &self.global_suffix],
            };
            symbol.name = [&prefix[..], &symbol.name, suffix].concat().into();
        }
    }
}
