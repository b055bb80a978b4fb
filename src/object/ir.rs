//! The IR that an object from `-flto` carries beside its machine code, and what the linker asks of the compiler for it.
//!
//! The section holds a seal, the length of the settings, the settings and the unit. The seal is a hash of the rest, of
//! the build of tc, and of the object's symbols and sections. So IR counts for nothing once it is damaged or from
//! another build, or once a tool such as `objcopy` or `ld -r` has made the object into something else.

use anyhow::Result;
use hashbrown::HashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::elf::names::{SHF_ALLOC, SHF_EXCLUDE, SHT_PROGBITS};
use super::{Binding, Object, Place, Section};

pub const SECTION: &[u8] = b".tc.ir";

/// Only the compiler knows what these bytes mean.
pub struct Ir {
    /// The flags that hold for a whole unit. Units can be joined if these are equal.
    pub settings: Vec<u8>,
    pub unit: Vec<u8>,
}

/// Asks for one object that can stand in for several, whose settings are equal.
pub struct Request<'a> {
    /// In the order of the link.
    pub members: Vec<Member<'a>>,
    /// The symbols that they define, and that something other than they themselves may refer to.
    pub needed: HashSet<&'a [u8]>,
    /// The output is a shared library.
    pub is_library: bool,
}

pub struct Member<'a> {
    pub ir: &'a Ir,
    /// The weak definitions that have lost to others.
    pub overridden: HashSet<&'a [u8]>,
}

pub type Optimizer = fn(&Request) -> Result<Object<'static>>;

impl Object<'_> {
    pub fn add_ir(&mut self, ir: &Ir) {
        let contents = [&(ir.settings.len() as u32).to_le_bytes()[..], &ir.settings, &ir.unit].concat();
        let data = [&self.seal(&contents).to_le_bytes()[..], &contents].concat();
        let size = data.len() as u64;
        let section = Section { name: SECTION.into(), kind: SHT_PROGBITS, flags: SHF_EXCLUDE, ..Section::default() };
        self.sections.push(Section { align: 1, size, data: data.into(), ..section });
    }

    /// `None` unless it has some, with its seal unbroken.
    pub fn ir(&self) -> Option<Ir> {
        let section = self.sections.iter().find(|section| section.name == SECTION)?;
        let (seal, contents) = section.data.split_first_chunk()?;
        let (length, rest) = contents.split_first_chunk()?;
        let (settings, unit) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        (u64::from_le_bytes(*seal) == self.seal(contents)).then(|| Ir { settings: settings.into(), unit: unit.into() })
    }

    /// It is a sum, since writing and stripping an object may change the order of its parts.
    fn seal(&self, contents: &[u8]) -> u64 {
        let mut seal = xxh3_64_with_seed(contents, xxh3_64(env!("TC_BUILD").as_bytes()));
        for symbol in self.symbols.iter().filter(|symbol| symbol.binding != Binding::Local) {
            let facts = [symbol.binding as u8, symbol.visibility as u8, u8::from(symbol.place == Place::Undefined)];
            seal = seal.wrapping_add(xxh3_64_with_seed(&symbol.name, xxh3_64(&facts)));
        }
        for section in self.sections.iter().filter(|section| section.flags & SHF_ALLOC != 0 && section.size != 0) {
            let facts = [section.size, section.flags, section.align.max(1)].map(u64::to_le_bytes);
            seal = seal.wrapping_add(xxh3_64_with_seed(&section.name, xxh3_64(facts.as_flattened())));
        }
        seal
    }
}
