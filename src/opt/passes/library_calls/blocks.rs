//! `memcpy`, `memmove`, `memset` and `memcmp` of small blocks, as loads and stores.

use super::folder::{Folder, Need};
use crate::ir::{Access, Address, Base, BinaryOp, Condition, Op, Sign, Type, Value};

/// Above this, a call costs little beside the work.
pub const LARGEST_BLOCK: u64 = 64;
/// How many loads may stand for one operand of `memmove`, `memset` or `memcmp`.
const MOST_CHUNKS: usize = 4;

/// A part of a block of memory that one load or store covers.
#[derive(Clone, Copy)]
pub struct Chunk {
    offset: i32,
    ty: Type,
}

impl Chunk {
    pub const FIRST_BYTE: Self = Self { offset: 0, ty: Type::I8 };
}

impl Folder<'_> {
    pub fn small_size(&self, size: Value) -> Option<u64> {
        self.number(size).filter(|&size| size <= LARGEST_BLOCK)
    }

    pub fn memcpy(&mut self, to: Value, from: Value, size: Value) -> Option<Value> {
        self.copy_in_place(to, from, self.small_size(size)?, false).map(|()| to)
    }

    pub fn memmove(&mut self, to: Value, from: Value, size: Value) -> Option<Value> {
        if self.bytes_at(from).is_some() {
            // Nothing writes a constant, so the two cannot overlap.
            return self.call("memcpy", &[to, from, size], Need::Value);
        }
        self.copy_in_place(to, from, self.small_size(size)?, true).map(|()| to)
    }

    pub fn mempcpy(&mut self, to: Value, from: Value, size: Value, need: Need) -> Option<Value> {
        if need == Need::Nothing {
            return self.call("memcpy", &[to, from, size], need);
        }
        self.memcpy(to, from, size)?;
        Some(self.offset(to, size))
    }

    pub fn memset(&mut self, to: Value, byte: Value, size: Value) -> Option<Value> {
        match self.small_size(size)? {
            0 => {}
            1 => self.store(to, Chunk::FIRST_BYTE, byte),
            size => self.fill_in_place(to, self.number(byte)? as u8, size)?,
        }
        Some(to)
    }

    pub fn load(&mut self, pointer: Value, Chunk { offset, ty }: Chunk) -> Value {
        let from = Address { base: Base::Value(pointer), offset };
        self.push(Op::Load { from, access: unaligned(ty), sign: Sign::Unsigned }, ty.widened())
    }

    fn store(&mut self, pointer: Value, Chunk { offset, ty }: Chunk, value: Value) {
        self.push(
            Op::Store { to: Address { base: Base::Value(pointer), offset }, value, access: unaligned(ty) },
            Type::Void,
        );
    }

    /// Covers `size` bytes with a few integers of one type, of which the last may overlap the one before.
    fn chunks(&self, size: u64, widest: Type) -> Option<Vec<Chunk>> {
        let widest = if self.context.machine(self.graph).has_unaligned_access { widest } else { Type::I8 };
        let step = (1 << size.checked_ilog2()?).min(widest.size().into());
        let ty = if step == widest.size().into() { widest } else { Type::integer(step)? };
        let offsets =
            (0..size).step_by(step as usize).map(|offset| Chunk { offset: offset.min(size - step) as i32, ty });
        Some(offsets.collect::<Vec<_>>()).filter(|chunks| chunks.len() <= MOST_CHUNKS)
    }

    fn copy_in_place(&mut self, to: Value, from: Value, size: u64, may_overlap: bool) -> Option<()> {
        match self.chunks(size, self.context.machine(self.graph).widest) {
            Some(chunks) if may_overlap || chunks.len() == 1 => {
                let values: Vec<_> = chunks.iter().map(|&chunk| self.load(from, chunk)).collect();
                for (chunk, value) in chunks.into_iter().zip(values) {
                    self.store(to, chunk, value);
                }
            }
            _ if size == 0 => {}
            _ if may_overlap => return None,
            _ => _ = self.push(Op::Copy { to, from, size, align: 1 }, Type::Void),
        }
        Some(())
    }

    fn fill_in_place(&mut self, to: Value, byte: u8, size: u64) -> Option<()> {
        if byte == 0 && size > 0 {
            self.push(Op::Zero { to, size, align: 1 }, Type::Void);
            return Some(());
        }
        for chunk in self.chunks(size, self.graph.word)? {
            let pattern = self.graph.constant(u64::from_le_bytes([byte; 8]), chunk.ty.widened());
            self.store(to, chunk, pattern);
        }
        Some(())
    }

    pub fn compare_in_place(&mut self, left: Value, right: Value, size: u64, is_ordered: bool) -> Option<Value> {
        let chunks = self.chunks(size, self.graph.word).filter(|_| !is_ordered || size == 1)?;
        let ty = chunks[0].ty.widened();
        let mut differences = None;
        for chunk in chunks {
            let a = self.load(left, chunk);
            let b = self.load(right, chunk);
            let difference = self.push(Op::Binary(if size == 1 { BinaryOp::Sub } else { BinaryOp::Xor }, a, b), ty);
            let all = differences.map(|earlier| self.push(Op::Binary(BinaryOp::Or, earlier, difference), ty));
            differences = all.or(Some(difference));
        }
        let differences = differences?;
        let zero = self.graph.constant(0, ty);
        Some(if size == 1 {
            differences
        } else {
            self.push(Op::Compare(Condition::NotEqual, differences, zero), Type::I32)
        })
    }
}

fn unaligned(ty: Type) -> Access {
    Access { is_unaligned: ty != Type::I8, ..Access::plain(ty) }
}
