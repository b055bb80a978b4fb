//! Program properties, from `.note.gnu.property`: what an object's code needs of the processor, and which protections
//! it is fit for. The loader turns a protection on only if the output claims it, so every object must agree.
//!
//! The rules are those of the "Linux Extensions to gABI" and of each architecture's psABI.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use super::arch::Architecture;
use super::{Name, Options, Policy};
use crate::object::elf::names::*;
use crate::object::elf::{Class, Note};

pub const SECTION: Name = b".note.gnu.property";

/// How the objects' values of one property give that of the output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// The bits that all objects have.
    And,
    /// The bits that any object has.
    Or,
    /// The bits that any object has, but only if every object has the property.
    OrIfInAll,
    /// The largest value. It is as wide as an address.
    Largest,
    /// It has no value, and holds if any object has it.
    Mark,
}

pub struct Rule {
    pub kinds: RangeInclusive<u32>,
    pub merge: Merge,
}

const COMMON_RULES: &[Rule] = &[
    Rule { kinds: GNU_PROPERTY_STACK_SIZE..=GNU_PROPERTY_STACK_SIZE, merge: Merge::Largest },
    Rule { kinds: GNU_PROPERTY_NO_COPY_ON_PROTECTED..=GNU_PROPERTY_NO_COPY_ON_PROTECTED, merge: Merge::Mark },
    Rule { kinds: 0xb000_0000..=0xb000_7fff, merge: Merge::And },
    Rule { kinds: 0xb000_8000..=0xb000_ffff, merge: Merge::Or },
];

/// One bit of a property, which a `-z` keyword sets whatever the objects say.
pub struct Feature {
    pub keyword: &'static str,
    /// For messages.
    pub name: &'static str,
    pub kind: u32,
    pub bit: u64,
    pub report: Report,
}

/// When to name the objects that lack a feature.
#[derive(Clone, Copy)]
pub enum Report {
    Never,
    /// Under `-z cet-report`.
    OnRequest,
    /// When the feature's own keyword is given.
    WhenForced,
}

impl Feature {
    pub fn is_forced(&self, options: &Options) -> bool {
        options.forced_features.contains(&self.keyword)
    }

    /// What to do about an object that lacks it.
    pub fn policy(&self, options: &Options) -> Policy {
        match self.report {
            Report::OnRequest => options.missing_features.unwrap_or(Policy::Allow),
            Report::WhenForced if self.is_forced(options) => Policy::Warn,
            Report::WhenForced | Report::Never => Policy::Allow,
        }
    }
}

#[derive(Clone, Copy)]
struct Property {
    merge: Merge,
    value: u64,
}

/// The properties of one object, or of several together, by kind.
#[derive(Default)]
pub struct Properties(BTreeMap<u32, Property>);

impl Merge {
    /// `None` for a kind that tc does not know. The output cannot vouch for such a property, and leaves it out.
    fn of(kind: u32, arch: &Architecture) -> Option<Self> {
        let mut rules = COMMON_RULES.iter().chain(arch.property_rules);
        rules.find(|rule| rule.kinds.contains(&kind)).map(|rule| rule.merge)
    }

    fn value_size(self, class: Class) -> usize {
        match self {
            Self::And | Self::Or | Self::OrIfInAll => 4,
            Self::Largest => class.word_size(),
            Self::Mark => 0,
        }
    }

    fn needs_every_object(self) -> bool {
        matches!(self, Self::And | Self::OrIfInAll)
    }
}

impl Properties {
    /// Adds what one section of an object says.
    pub fn read(&mut self, mut section: &[u8], arch: &Architecture) -> Result<()> {
        const CORRUPT: &str = "its section '.note.gnu.property' is corrupt";
        while !section.is_empty() {
            let note = Note::take(&mut section, arch.machine().class.word_size()).context(CORRUPT)?;
            if note.owner == Note::GNU && note.kind == NT_GNU_PROPERTY_TYPE_0 {
                self.read_list(note.description, arch).context(CORRUPT)?;
            }
        }
        Ok(())
    }

    /// Each property is its kind, the size of its value, and that value, padded to a word.
    fn read_list(&mut self, mut list: &[u8], arch: &Architecture) -> Option<()> {
        let class = arch.machine().class;
        while !list.is_empty() {
            let (kind, rest) = list.split_first_chunk()?;
            let (size, rest) = rest.split_first_chunk()?;
            let kind = u32::from_le_bytes(*kind);
            let size = u32::from_le_bytes(*size) as usize;
            let bytes = rest.get(..size)?;
            list = rest.get(size.next_multiple_of(class.word_size())..).unwrap_or_default();

            let Some(merge) = Merge::of(kind, arch) else { continue };
            if size != merge.value_size(class) {
                return None;
            }
            let mut value = [0; 8];
            value[..size].copy_from_slice(bytes);
            self.add(kind, Property { merge, value: u64::from_le_bytes(value) });
        }
        Some(())
    }

    fn add(&mut self, kind: u32, new: Property) {
        let old = self.0.entry(kind).or_insert(new);
        old.value = if new.merge == Merge::Largest { old.value.max(new.value) } else { old.value | new.value };
    }

    /// Takes one more object into account.
    pub fn merge(&mut self, other: Self) {
        self.0.retain(|kind, own| !own.merge.needs_every_object() || other.0.contains_key(kind));
        for (kind, new) in other.0 {
            match self.0.get_mut(&kind) {
                Some(old) if new.merge == Merge::And => old.value &= new.value,
                None if new.merge.needs_every_object() => {}
                _ => self.add(kind, new),
            }
        }
    }

    pub fn force(&mut self, feature: &Feature, arch: &Architecture) {
        let merge = Merge::of(feature.kind, arch).expect("a feature's property has a rule");
        self.add(feature.kind, Property { merge, value: feature.bit });
    }

    pub fn has(&self, feature: &Feature) -> bool {
        self.0.get(&feature.kind).is_some_and(|property| property.value & feature.bit != 0)
    }

    /// The contents of the output's section, which are empty if there is nothing to say.
    pub fn encode(&self, class: Class) -> Vec<u8> {
        let mut list = Vec::new();
        for (kind, &Property { merge, value }) in &self.0 {
            if value == 0 && matches!(merge, Merge::And | Merge::Or) {
                continue;
            }
            let size = merge.value_size(class);
            list.extend(kind.to_le_bytes());
            list.extend((size as u32).to_le_bytes());
            list.extend(&value.to_le_bytes()[..size]);
            list.resize(list.len().next_multiple_of(class.word_size()), 0);
        }
        if list.is_empty() {
            return list;
        }
        Note { owner: Note::GNU, kind: NT_GNU_PROPERTY_TYPE_0, description: &list }.encode()
    }
}
