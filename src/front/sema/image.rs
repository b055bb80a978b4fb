//! The contents of a static object while it is being initialized. Only what is written takes memory.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::front::types::BitField;
use crate::ir::constant::Bits;
use crate::ir::{Contents, Piece};

/// A run of bytes goes on across a gap this small, since a new piece would take more memory.
const LARGEST_FILLED_GAP: u64 = 64;

/// Disjoint pieces by their offsets.
#[derive(Default)]
pub struct Image(BTreeMap<u64, Contents>);

impl Image {
    pub fn into_pieces(self) -> Vec<Piece> {
        self.0.into_iter().map(|(offset, contents)| Piece { offset, contents }).collect()
    }

    pub fn write_bytes(&mut self, offset: u64, bytes: &[u8]) {
        let range = offset..offset + bytes.len() as u64;
        if let Some((&start, Contents::Bytes(run))) = self.0.range_mut(..=offset).next_back()
            && let Some(covered) = run.get_mut((offset - start) as usize..(range.end - start) as usize)
        {
            return covered.copy_from_slice(bytes);
        }
        self.clear(range);
        if bytes.iter().all(|&byte| byte == 0) {
            return;
        }
        match self.0.range_mut(..offset).next_back() {
            Some((&start, Contents::Bytes(run))) if offset - start <= run.len() as u64 + LARGEST_FILLED_GAP => {
                run.resize((offset - start) as usize, 0);
                run.extend_from_slice(bytes);
            }
            _ => _ = self.0.insert(offset, Contents::Bytes(bytes.to_vec())),
        }
    }

    pub fn write(&mut self, offset: u64, contents: Contents) {
        match contents {
            Contents::Bytes(bytes) => self.write_bytes(offset, &bytes),
            Contents::Address { .. } => {
                self.clear(offset..offset + contents.size());
                self.0.insert(offset, contents);
            }
        }
    }

    pub fn write_bit_field(&mut self, offset: u64, field: BitField, value: Bits) {
        for bit in 0..u64::from(field.width) {
            let position = bit + u64::from(field.shift);
            let at = offset + position / 8;
            let mask = 1 << (position % 8);
            let others = self.byte(at) & !mask;
            self.write_bytes(at, &[if value >> bit & 1 == 1 { others | mask } else { others }]);
        }
    }

    fn byte(&self, offset: u64) -> u8 {
        match self.0.range(..=offset).next_back() {
            Some((start, Contents::Bytes(run))) => run.get((offset - start) as usize).copied().unwrap_or(0),
            _ => 0,
        }
    }

    /// Leaves no piece in `range`.
    pub fn clear(&mut self, range: Range<u64>) {
        while let Some((&start, contents)) = self.0.range_mut(..range.end).next_back()
            && start + contents.size() > range.start
            && !range.is_empty()
        {
            let Some(Contents::Bytes(mut run)) = self.0.remove(&start) else { continue };
            if start + run.len() as u64 > range.end {
                self.0.insert(range.end, Contents::Bytes(run.split_off((range.end - start) as usize)));
            }
            if start < range.start {
                run.truncate((range.start - start) as usize);
                self.0.insert(start, Contents::Bytes(run));
            }
        }
    }
}
