//! What a pass notes for `-l` and `-E`.

use std::io::Write;
use std::ops::Range;

const BYTES_PER_ROW: usize = 9;
/// Longer runs, which are mostly padding, are shown by their size.
const MOST_ROWS: usize = 8;

/// A line of a file, and what it and its macros assembled to.
struct Entry {
    number: u32,
    text: Vec<u8>,
    section: usize,
    bytes: Range<usize>,
}

#[derive(Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    pub preprocessed: Vec<u8>,
}

impl Transcript {
    pub fn line(&mut self, number: u32, text: &[u8]) {
        self.entries.push(Entry { number, text: text.trim_ascii_end().to_vec(), section: 0, bytes: 0..0 });
    }

    /// Adds bytes of a section to the last line.
    pub fn bytes(&mut self, section: usize, bytes: Range<usize>) {
        match self.entries.last_mut() {
            Some(last) if last.bytes.is_empty() => {
                last.section = section;
                last.bytes = bytes;
            }
            Some(last) if last.section == section && last.bytes.end == bytes.start => last.bytes.end = bytes.end,
            Some(&mut Entry { number, .. }) => self.entries.push(Entry { number, text: Vec::new(), section, bytes }),
            None => {}
        }
    }

    /// Rows of line number, offset, bytes and text, given the finished contents of each section.
    pub fn listing<'a>(&self, contents: impl Fn(usize) -> &'a [u8]) -> Vec<u8> {
        let mut page = Vec::new();
        for Entry { number, text, section, bytes } in &self.entries {
            let hex = |row: &[u8]| row.iter().map(|byte| format!("{byte:02X}")).collect();
            let rows: Vec<String> = match contents(*section).get(bytes.clone()) {
                _ if bytes.is_empty() => vec![String::new()],
                Some(data) if data.len() <= MOST_ROWS * BYTES_PER_ROW => data.chunks(BYTES_PER_ROW).map(hex).collect(),
                _ => vec![format!("<{:X}h bytes>", bytes.len())],
            };
            for (index, row) in rows.iter().enumerate() {
                let offset =
                    if row.is_empty() { String::new() } else { format!("{:08X}", bytes.start + index * BYTES_PER_ROW) };
                let row = format!("{row}{}", if index + 1 < rows.len() { "-" } else { "" });
                let _ = write!(page, "{number:6} {offset:8} {row:24}");
                page.extend(text.iter().filter(|_| index == 0).chain(b"\n"));
            }
        }
        page
    }
}
