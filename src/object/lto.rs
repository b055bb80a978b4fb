//! The symbols of an object that holds only gcc's intermediate code. tc cannot link one, but `ar` and `nm` may be asked
//! to handle it for gcc. GNU's tools load a plugin for this.

use anyhow::{Context, Result};

use super::elf::File;
use super::elf::names::SHT_SYMTAB;
use super::{Binding, Place, SectionId, Symbol};

/// The one ELF symbol that such an object defines.
const MARKER: &[u8] = b"__gnu_lto_slim";
const TABLE_PREFIX: &[u8] = b".gnu.lto_.symtab";
/// A byte for its version, and then two for each symbol: whether it is a variable, and whether that is all zeros.
const EXTENSION_PREFIX: &[u8] = b".gnu.lto_.ext_symtab";
const VARIABLE: u8 = 2;

/// Where a definition will lie once it is compiled.
#[derive(Clone, Copy)]
pub enum Home {
    Code,
    Data,
    Zeros,
}

pub struct Entry<'a> {
    /// The section of a definition means nothing.
    pub symbol: Symbol<'a>,
    pub home: Home,
}

pub fn is_llvm_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde")
}

/// `None` for a file with machine code.
pub fn symbols<'a>(file: &File<'a>) -> Result<Option<Vec<Entry<'a>>>> {
    let sections_named = |prefix: &'static [u8]| {
        file.sections.iter().filter(move |section| file.name(section).is_ok_and(|name| name.starts_with(prefix)))
    };
    let is_marker = |symbol: Result<Symbol>| symbol.is_ok_and(|symbol| *symbol.name == *MARKER);
    if sections_named(TABLE_PREFIX).next().is_none() || !file.symbols(SHT_SYMTAB)?.iter().any(is_marker) {
        return Ok(None);
    }
    let mut entries = Vec::new();
    let mut extensions = sections_named(EXTENSION_PREFIX);
    for table in sections_named(TABLE_PREFIX) {
        let extension = extensions.next().map(|section| file.data(section)).transpose()?.unwrap_or_default();
        let mut kinds = extension.get(1..).unwrap_or_default().as_chunks().0.iter();
        let mut rest = file.data(table)?;
        while !rest.is_empty() {
            let symbol = take_symbol(&mut rest).context("the symbols of its intermediate code are corrupt")?;
            let home = match kinds.next() {
                Some([VARIABLE, 0]) => Home::Data,
                Some([VARIABLE, _]) => Home::Zeros,
                _ => Home::Code,
            };
            entries.push(Entry { symbol, home });
        }
    }
    Ok(Some(entries))
}

/// A record is a name, the name of a group, a byte each for kind and visibility, a size of 8 bytes and an index of 4.
fn take_symbol<'a>(rest: &mut &'a [u8]) -> Option<Symbol<'a>> {
    let name = take_string(rest)?;
    take_string(rest)?;
    let fields = rest.split_off(..14)?;
    let defined = Place::Section(SectionId(0));
    let (place, binding) = match fields[0] {
        0 => (defined, Binding::Global),
        1 => (defined, Binding::Weak),
        2 => (Place::Undefined, Binding::Global),
        3 => (Place::Undefined, Binding::Weak),
        4 => (Place::Common, Binding::Global),
        _ => return None,
    };
    Some(Symbol { name: name.into(), place, binding, ..Symbol::default() })
}

fn take_string<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = memchr::memchr(0, rest)?;
    rest.split_off(..=length).map(|string| &string[..length])
}
