//! Looks at a kernel's Multiboot header as a boot loader will, since a loader only says that it found none.

struct Protocol {
    name: &'static str,
    magic: u32,
    /// How many words, with the magic number and the checksum, must add up to zero.
    words: usize,
    /// The bits that the second word may have. They tell a header from code that merely mentions the number.
    known_bits: u32,
    align: usize,
    /// How far into the file a loader searches.
    reach: usize,
}

const PROTOCOLS: &[Protocol] = &[
    Protocol { name: "Multiboot", magic: 0x1bad_b002, words: 3, known_bits: 0x1_0007, align: 4, reach: 8192 },
    Protocol { name: "Multiboot 2", magic: 0xe852_50d6, words: 4, known_bits: 4, align: 8, reach: 32768 },
];

/// Returns a warning if the file has a header that no loader will accept, and no good one.
pub fn check(file: &[u8]) -> Option<String> {
    PROTOCOLS.iter().find_map(|protocol| {
        let magic = protocol.magic.to_le_bytes();
        let verdicts = memchr::memmem::find_iter(file, &magic).filter_map(|offset| protocol.judge(file, offset));
        let faults: Vec<String> = verdicts.map(Result::err).collect::<Option<_>>()?;
        faults.into_iter().next()
    })
}

impl Protocol {
    /// `None` if what lies at `offset` is not meant as a header.
    fn judge(&self, file: &[u8], offset: usize) -> Option<Result<(), String>> {
        let bytes = file[offset..].get(..4 * self.words)?;
        let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (&checksum, rest) = words.split_last()?;
        let expected = rest.iter().fold(0u32, |sum, &word| sum.wrapping_sub(word));
        let Self { name, align, reach, .. } = *self;
        let fault = if checksum != expected {
            if words[1] & !self.known_bits != 0 {
                return None;
            }
            format!("has the checksum {checksum:#x}, but needs {expected:#x}")
        } else if offset + bytes.len() > reach {
            format!("is too deep: loaders search only the first {reach} bytes; put its section first in the script")
        } else if !offset.is_multiple_of(align) {
            format!("is not aligned to {align} bytes")
        } else {
            return Some(Ok(()));
        };
        Some(Err(format!("the {name} header at file offset {offset:#x} {fault}")))
    }
}
