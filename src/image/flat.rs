//! Memory images, which hold nothing but bytes at their load addresses: raw, Intel hex, Motorola S-records and
//! Verilog's hex.

use std::borrow::Cow;

use anyhow::{Result, ensure};

use super::zeroed;
use crate::diag::text;

/// Padding to a sector or a page is normal. This much means that a section strayed from the rest.
const HUGE_GAP: u64 = 1 << 20;
/// Kernels pad their parts to multiples of this, to map each with large pages.
const LARGE_PAGE: u64 = 2 << 20;
const BYTES_PER_RECORD: usize = 16;
/// The most that the header record says of the file's name.
const LONGEST_TITLE: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Binary,
    IntelHex,
    SRecords,
    /// For `$readmemh`, in little-endian words of so many bytes.
    Verilog(usize),
}

#[derive(Clone, Copy)]
pub struct SRecordStyle {
    /// The bytes of data in a record, as far as it has room for them.
    pub length: usize,
    /// All addresses take four bytes, even if fewer would do.
    pub has_long_addresses: bool,
}

impl Default for SRecordStyle {
    fn default() -> Self {
        Self { length: BYTES_PER_RECORD, has_long_addresses: false }
    }
}

pub struct Chunk<'a> {
    pub name: &'a [u8],
    pub address: u64,
    pub data: Cow<'a, [u8]>,
}

impl Chunk<'_> {
    fn end(&self) -> u64 {
        self.address.saturating_add(self.data.len() as u64)
    }
}

pub struct Image<'a> {
    /// By address, and none is empty.
    pub chunks: Vec<Chunk<'a>>,
    pub entry: u64,
    pub record_style: SRecordStyle,
}

impl<'a> Image<'a> {
    pub fn new(mut chunks: Vec<Chunk<'a>>, entry: u64) -> Self {
        chunks.retain(|chunk| !chunk.data.is_empty());
        chunks.sort_by_key(|chunk| chunk.address);
        Self { chunks, entry, record_style: SRecordStyle::default() }
    }

    /// Gives a warning for each.
    pub fn huge_gaps(&self) -> impl Iterator<Item = String> {
        self.chunks.windows(2).filter_map(|pair| {
            let end = pair[0].end();
            let start = pair[1].address;
            let gap = start.checked_sub(end).filter(|&gap| gap >= HUGE_GAP)?;
            if end.checked_next_multiple_of(LARGE_PAGE) == Some(start) {
                return None;
            }
            let before = text(pair[0].name);
            let after = text(pair[1].name);
            Some(format!(
                "the flat image holds a gap of {gap} bytes between '{before}', which ends at {end:#x}, and '{after}' \
                 at {start:#x}\n  move one of them, give it a load address with AT, or leave it out"
            ))
        })
    }

    /// Closes the gaps with `filler`, if there is one, and adds more up to the address `end`.
    pub fn pad(&mut self, filler: Option<u8>, end: Option<u64>) -> Result<()> {
        let starts = self.chunks.iter().skip(1).map(|next| filler.map(|_| next.address));
        let mut padding = Vec::new();
        for (chunk, limit) in self.chunks.iter().zip(starts.chain([end])) {
            let mut data = zeroed(limit.map_or(0, |limit| limit.saturating_sub(chunk.end())))?;
            data.fill(filler.unwrap_or(0));
            padding.push(Chunk { name: chunk.name, address: chunk.end(), data: data.into() });
        }
        padding.append(&mut self.chunks);
        self.chunks = Self::new(padding, self.entry).chunks;
        Ok(())
    }

    pub fn encode(&self, encoding: Encoding, file_name: &[u8]) -> Result<Vec<u8>> {
        let end = self.chunks.iter().map(Chunk::end).max().unwrap_or(0);
        let has_short_addresses = matches!(encoding, Encoding::IntelHex | Encoding::SRecords);
        ensure!(!has_short_addresses || end <= 1 << 32, "this format cannot hold addresses above 4 GiB");
        Ok(match encoding {
            Encoding::Binary => self.binary(end)?,
            Encoding::IntelHex => self.intel_hex(),
            Encoding::SRecords => self.s_records(end, file_name),
            Encoding::Verilog(width) => self.verilog(width)?,
        })
    }

    fn binary(&self, end: u64) -> Result<Vec<u8>> {
        let start = self.chunks.first().map_or(0, |chunk| chunk.address);
        let mut out = zeroed(end - start)?;
        for chunk in &self.chunks {
            // A chunk at the very top of the address space is cut short.
            let room = &mut out[(chunk.address - start) as usize..];
            let size = room.len().min(chunk.data.len());
            room[..size].copy_from_slice(&chunk.data[..size]);
        }
        Ok(out)
    }

    /// The first MiB is addressed through 8086 segments, and the rest through upper halves.
    fn intel_hex(&self) -> Vec<u8> {
        const SEGMENTED_END: u32 = 1 << 20;
        let mut out = Vec::new();
        // Records give the low 16 bits of their addresses. This holds the rest.
        let mut base = 0;
        for chunk in &self.chunks {
            let mut address = chunk.address as u32;
            let mut rest = &*chunk.data;
            while !rest.is_empty() {
                let new_base = address & !0xffff;
                if new_base != base && new_base < SEGMENTED_END {
                    put_hex_record(&mut out, HexRecord::Segment, 0, &((new_base >> 4) as u16).to_be_bytes());
                } else if new_base != base {
                    // Some readers add the segment base to the linear one, so the segment base is cleared first.
                    if (1..SEGMENTED_END).contains(&base) {
                        put_hex_record(&mut out, HexRecord::Segment, 0, &[0, 0]);
                    }
                    put_hex_record(&mut out, HexRecord::UpperHalf, 0, &((new_base >> 16) as u16).to_be_bytes());
                }
                base = new_base;
                let room = 0x1_0000 - (address - base) as usize;
                let (bytes, later) = rest.split_at(rest.len().min(BYTES_PER_RECORD).min(room));
                put_hex_record(&mut out, HexRecord::Data, address as u16, bytes);
                address = address.wrapping_add(bytes.len() as u32);
                rest = later;
            }
        }
        match self.entry as u32 {
            0 => {}
            entry @ ..SEGMENTED_END => {
                let segment_and_offset = (entry & 0xf_0000) << 12 | entry & 0xffff;
                put_hex_record(&mut out, HexRecord::SegmentedEntry, 0, &segment_and_offset.to_be_bytes());
            }
            entry => put_hex_record(&mut out, HexRecord::LinearEntry, 0, &entry.to_be_bytes()),
        }
        put_hex_record(&mut out, HexRecord::EndOfFile, 0, &[]);
        out
    }

    /// Its addresses count words.
    fn verilog(&self, width: usize) -> Result<Vec<u8>> {
        let mut out = String::new();
        for chunk in &self.chunks {
            ensure!(
                chunk.address.is_multiple_of(width as u64),
                "'{}' does not start at a whole word",
                text(chunk.name)
            );
            let address = chunk.address / width as u64;
            out += &format!("@{address:0digits$X}\r\n", digits = if address >> 32 == 0 { 8 } else { 16 });
            for row in chunk.data.chunks(BYTES_PER_RECORD) {
                let word = |bytes: &[u8]| bytes.iter().rev().map(|byte| format!("{byte:02X}")).collect::<String>();
                out += &(row.chunks(width).map(word).collect::<Vec<_>>().join(" ") + "\r\n");
            }
        }
        Ok(out.into())
    }

    fn s_records(&self, end: u64, title: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        let mut record = |kind: usize, width: usize, address: u64, bytes: &[u8]| {
            let fields = [&[(width + bytes.len() + 1) as u8][..], &address.to_be_bytes()[8 - width..], bytes].concat();
            put_record(&mut out, &format!("S{kind}"), &fields, |sum| !sum);
        };
        record(0, 2, 0, &title[..title.len().min(LONGEST_TITLE)]);
        // For addresses of 2, 3 and 4 bytes, data is in S1, S2 and S3, and the entry point in S9, S8 and S7.
        let least_width = if self.record_style.has_long_addresses { 4 } else { 2 };
        let width = (least_width..4).find(|width| end <= 1 << (8 * width)).unwrap_or(4);
        // One byte counts the address, the data and the checksum.
        let length = self.record_style.length.clamp(1, usize::from(u8::MAX) - width - 1);
        for chunk in &self.chunks {
            for (bytes, address) in chunk.data.chunks(length).zip((chunk.address..).step_by(length)) {
                record(width - 1, width, address, bytes);
            }
        }
        record(11 - width, width, self.entry, &[]);
        out
    }
}

/// The types of records in Intel hex.
#[derive(Clone, Copy)]
pub(super) enum HexRecord {
    Data = 0,
    EndOfFile = 1,
    Segment = 2,
    SegmentedEntry = 3,
    UpperHalf = 4,
    LinearEntry = 5,
}

fn put_hex_record(out: &mut Vec<u8>, kind: HexRecord, offset: u16, bytes: &[u8]) {
    let fields = [&[bytes.len() as u8][..], &offset.to_be_bytes(), &[kind as u8], bytes].concat();
    put_record(out, ":", &fields, u8::wrapping_neg);
}

/// One line: `fields` and their checksum in hexadecimal.
fn put_record(out: &mut Vec<u8>, lead: &str, fields: &[u8], checksum: fn(u8) -> u8) {
    let sum = fields.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte));
    let digits = |byte: u8| [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]);
    out.extend(lead.bytes().chain(fields.iter().copied().chain([checksum(sum)]).flat_map(digits)).chain(*b"\r\n"));
}
