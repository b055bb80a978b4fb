//! Interned spellings. A name points straight at its macro and its declarations, so each token is hashed once.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::num::NonZero;
use std::ops::{Index, IndexMut};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Language;
use super::token::{Flags, Kind, Token};
use crate::diag;
use crate::id::Id;

/// Room for the names in the usual system headers, so that small files never grow the table.
const INITIAL_CAPACITY: usize = 7000;
const PREFIX_LENGTH: usize = 16;

id_type!(
    #[derive(Default)]
    pub Name
);

impl Name {
    /// The empty spelling.
    pub const NONE: Self = Self(0);
}

/// An index into another module's table. An absent link takes no extra room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link(NonZero<u32>);

impl Id for Link {
    #[inline]
    fn new(index: usize) -> Self {
        Self(NonZero::<u32>::MIN.saturating_add(index as u32))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

pub struct Entry {
    /// The first bytes, padded with zeros. For most names, comparing these is the whole comparison.
    prefix: [u64; 2],
    start: u32,
    length: u32,
    /// What the parser takes it for: the keyword that it spells, `Identifier` or `Stray`.
    pub keyword: Kind,
    pub is_being_expanded: bool,
    pub macro_definition: Option<Link>,
    /// The innermost visible declaration as a variable, function, typedef or enumerator.
    pub ordinary: Option<Link>,
    pub tag: Option<Link>,
    /// The object or function with linkage that has this name, visible or not.
    pub linked: Option<Link>,
}

/// With its hash at hand, the table can grow without reading the entries, which are mostly out of the cache.
#[derive(Clone, Copy)]
struct Slot {
    name: Name,
    hash: u32,
}

pub struct Names {
    table: HashTable<Slot>,
    entries: Vec<Entry>,
    text: Vec<u8>,
    hasher: DefaultHashBuilder,
    language: Language,
}

impl Index<Name> for Names {
    type Output = Entry;

    #[inline]
    fn index(&self, name: Name) -> &Entry {
        &self.entries[name.index()]
    }
}

impl IndexMut<Name> for Names {
    #[inline]
    fn index_mut(&mut self, name: Name) -> &mut Entry {
        &mut self.entries[name.index()]
    }
}

impl Entry {
    fn spelling<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.start as usize..][..self.length as usize]
    }
}

#[inline]
fn hash(hasher: &DefaultHashBuilder, prefix: [u64; 2], spelling: &[u8]) -> u32 {
    let prefix = u128::from(prefix[0]) | u128::from(prefix[1]) << 64;
    match spelling.last_chunk::<PREFIX_LENGTH>() {
        _ if spelling.len() > 2 * PREFIX_LENGTH => hasher.hash_one(spelling) as u32,
        Some(&suffix) => hasher.hash_one((prefix, u128::from_le_bytes(suffix))) as u32,
        None => hasher.hash_one(prefix) as u32,
    }
}

/// The table uses both the lowest and the highest bits of a hash.
#[inline]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    pub fn new(language: Language) -> Self {
        let mut names = Self {
            table: HashTable::with_capacity(INITIAL_CAPACITY),
            entries: Vec::with_capacity(INITIAL_CAPACITY),
            text: Vec::with_capacity(INITIAL_CAPACITY * PREFIX_LENGTH),
            hasher: DefaultHashBuilder::default(),
            language,
        };
        names.intern(b"");
        names
    }

    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        self.intern_start_of(spelling, spelling.len())
    }

    /// Interns the first `length` bytes of `text`. The bytes after them let the prefix be read in one load.
    #[inline]
    pub fn intern_start_of(&mut self, text: &[u8], length: usize) -> Name {
        let window = text.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; PREFIX_LENGTH];
            padded[..text.len()].copy_from_slice(text);
            padded
        });
        let prefix = u128::from_le_bytes(window) & PREFIX_MASKS[length.min(PREFIX_LENGTH)];
        let prefix = [prefix as u64, (prefix >> 64) as u64];
        let spelling = &text[..length];
        let hash = hash(&self.hasher, prefix, spelling);
        let found = self.table.find(widened(hash), |slot| {
            let entry = &self.entries[slot.name.index()];
            (slot.hash == hash && entry.prefix == prefix && entry.length as usize == length)
                && (length <= PREFIX_LENGTH || entry.spelling(&self.text) == spelling)
        });
        match found {
            Some(slot) => slot.name,
            None => self.insert(hash, prefix, spelling),
        }
    }

    #[inline(never)]
    fn insert(&mut self, hash: u32, prefix: [u64; 2], spelling: &[u8]) -> Name {
        let entry = Entry {
            prefix,
            start: self.text.len() as u32,
            length: spelling.len() as u32,
            keyword: Kind::of_word(spelling, self.language),
            is_being_expanded: false,
            macro_definition: None,
            ordinary: None,
            tag: None,
            linked: None,
        };
        self.text.extend_from_slice(spelling);
        let name = Name::push(&mut self.entries, entry);
        self.table.insert_unique(widened(hash), Slot { name, hash }, |slot| widened(slot.hash));
        name
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        self[name].spelling(&self.text)
    }

    pub fn all(&self) -> impl Iterator<Item = Name> + use<> {
        (0..self.entries.len()).map(Name::new)
    }

    /// The name for a message.
    pub fn show(&self, name: Name) -> Cow<'_, str> {
        diag::text(self.bytes(name))
    }

    pub fn spelling(&self, token: Token) -> &[u8] {
        if token.kind.is_punctuator() && !token.flags.contains(Flags::DIGRAPH) {
            token.kind.spelling()
        } else {
            self.bytes(token.name)
        }
    }
}

/// For each length, the bits of a little-endian prefix that it covers.
const PREFIX_MASKS: [u128; PREFIX_LENGTH + 1] = {
    let mut masks = [0; PREFIX_LENGTH + 1];
    let mut length = 1;
    while length <= PREFIX_LENGTH {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};
