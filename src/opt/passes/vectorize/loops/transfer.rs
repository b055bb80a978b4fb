//! The loads and stores of a vector loop, and the shuffles that put elements in the order of their rounds.

use super::body::Rounds;
use super::memory::{Layout, Transfer};
use crate::ir::vector::{Half, Pattern, Picks, VectorOp};
use crate::ir::{Access, Address, Base, BinaryOp, Op, Sign, Type, Value};
use crate::opt::analysis::induction::Stream;
use crate::opt::passes::vectorize::Outcome;
use crate::opt::passes::vectorize::widen::{Parts, UNSUPPORTED, Widener};

impl Widener<Rounds<'_, '_>> {
    /// Does the transfer with this index, if it is its turn.
    pub fn transfer(&mut self, index: usize) -> Outcome<()> {
        let Transfer { stream, layout, turn } = &self.scalars.candidate.accesses.transfers[index];
        self.loc = self.scalars.evolution.graph[stream.value].loc;
        let is_in_order = matches!(layout, Layout::Forward | Layout::Fixed) || self.lowest_of_trip(stream).is_some();
        if !self.fills_vectors(stream.access.ty) && !is_in_order {
            return Err("it has too few rounds");
        }
        if !stream.is_store {
            let parts = self.load(stream, *layout)?;
            self.widened.insert((stream.value, stream.access.ty), parts);
        } else if *turn == index {
            self.store(stream, *layout, index)?;
        }
        Ok(())
    }

    fn load(&mut self, stream: &Stream, layout: Layout) -> Outcome<Parts> {
        let lane = stream.access.ty;
        let count = self.lane_count(lane);
        let size = i64::from(self.shape.vector.size());
        let mut parts = Parts::new();
        for part in 0..self.part_count(lane)? as i64 {
            parts.push(match layout {
                Layout::Fixed => {
                    let scalar = self.load_element(stream, 0);
                    self.emit(lane, VectorOp::Splat(scalar))?
                }
                Layout::Forward => self.load_vector(stream, part * size)?,
                Layout::Backward if let Some(lowest) = self.lowest_of_trip(stream) => {
                    self.load_vector(stream, lowest + part * size)?
                }
                Layout::Backward => {
                    let backward = self.load_vector(stream, stream.size - (part + 1) * size)?;
                    self.shuffle(lane, backward, backward, Pattern::reverse(count))?
                }
                Layout::Field { index, count: fields } => {
                    let first = part * i64::from(fields) * size - i64::from(index) * stream.size;
                    let records = (0..fields.into()).map(|vector: i64| self.load_vector(stream, first + vector * size));
                    let records = records.collect::<Outcome<Parts>>()?;
                    self.field_of(&records, index, lane)?
                }
                Layout::Scattered => {
                    let mut vector = self.repeated(0, lane);
                    for index in 0..count {
                        let scalar = self.load_element(stream, part * i64::from(count) + i64::from(index));
                        vector = self.emit(lane, VectorOp::Insert { vector, index, scalar })?;
                    }
                    vector
                }
            });
        }
        Ok(parts)
    }

    fn store(&mut self, stream: &Stream, layout: Layout, turn: usize) -> Outcome<()> {
        let lane = stream.access.ty;
        let count = self.lane_count(lane);
        let size = i64::from(self.shape.vector.size());
        let parts = self.stored(stream)?;
        for (part, &vector) in (0..).zip(&parts) {
            match layout {
                Layout::Forward => self.store_vector(stream, part * size, vector)?,
                Layout::Backward if let Some(lowest) = self.lowest_of_trip(stream) => {
                    self.store_vector(stream, lowest + part * size, vector)?;
                }
                Layout::Backward => {
                    let backward = self.shuffle(lane, vector, vector, Pattern::reverse(count))?;
                    self.store_vector(stream, stream.size - (part + 1) * size, backward)?;
                }
                Layout::Field { index, count: fields } => {
                    let first = part * i64::from(fields) * size - i64::from(index) * stream.size;
                    let columns = self.stored_fields(turn, fields, part as usize)?;
                    for (position, records) in (0..).zip(self.records_of(&columns, lane)?) {
                        self.store_vector(stream, first + position * size, records)?;
                    }
                }
                Layout::Scattered | Layout::Fixed => {
                    for index in 0..count {
                        let value = self.emit(lane, VectorOp::Extract { vector, index })?;
                        let to = self.address(stream, part * i64::from(count) + i64::from(index), 0);
                        self.push(Op::Store { to, value, access: element(stream) }, Type::Void, 1);
                    }
                }
            }
        }
        Ok(())
    }

    /// How far a trip's lowest element is from its first, if the lanes have the last round first.
    fn lowest_of_trip(&self, stream: &Stream) -> Option<i64> {
        self.scalars.candidate.accesses.runs_backward.then(|| (1 - i64::from(self.shape.width)) * stream.size)
    }

    fn stored(&mut self, stream: &Stream) -> Outcome<Parts> {
        let Op::Store { value, .. } = self.scalars.evolution.graph[stream.value].op else {
            unreachable!("it is a store")
        };
        self.lanes(value, stream.access.ty)
    }

    /// One part of each field of the record that is stored at `turn`.
    fn stored_fields(&mut self, turn: usize, count: u8, part: usize) -> Outcome<Parts> {
        let transfers = &self.scalars.candidate.accesses.transfers;
        let field =
            |index: u8| transfers.iter().find(|it| it.turn == turn && it.layout == Layout::Field { index, count });
        (0..count).map(|index| Ok(self.stored(&field(index).expect("all are stored").stream)?[part])).collect()
    }

    /// The address of a stream in some round of the trip, and so many bytes on.
    fn address(&mut self, stream: &Stream, round: i64, bytes: i64) -> Address {
        let word = self.scalars.evolution.graph.word;
        let start = stream.address.start.plus(&stream.address.step.times(round)).plus_number(bytes);
        let offset = start.constant.clamp(-1 << 20, 1 << 20);
        let first = self.scalars.evolution.pointer(stream.object, &start.plus_number(-offset));
        let step = self.scalars.evolution.draft.sum(self.scalars.evolution.graph, &stream.address.step);
        let travel = self.push(Op::Binary(BinaryOp::Mul, self.scalars.first, step), word, 0);
        let op =
            if stream.object.is_some() { Op::Offset(first, travel) } else { Op::Binary(BinaryOp::Add, first, travel) };
        let cost = u32::from(stream.address.step.as_number().is_none());
        Address { base: Base::Value(self.push(op, word, cost)), offset: offset as i32 }
    }

    fn load_element(&mut self, stream: &Stream, round: i64) -> Value {
        let from = self.address(stream, round, 0);
        self.push(Op::Load { from, access: element(stream), sign: Sign::Unsigned }, stream.access.ty.widened(), 1)
    }

    fn load_vector(&mut self, stream: &Stream, bytes: i64) -> Outcome<Value> {
        let from = self.address(stream, 0, bytes);
        let loaded = self.load_part(from, stream.access.ty)?;
        self.as_vector(loaded)
    }

    fn store_vector(&mut self, stream: &Stream, bytes: i64, value: Value) -> Outcome<()> {
        let to = self.address(stream, 0, bytes);
        self.store_part(to, stream.access.ty, value).map(drop)
    }

    fn shuffle(&mut self, lane: Type, left: Value, right: Value, pattern: Pattern) -> Outcome<Value> {
        self.emit(lane, VectorOp::Shuffle { left, right, picks: Picks::new(pattern).ok_or(UNSUPPORTED)? })
    }

    /// One field of the records in these vectors, which are as many as a record has fields.
    fn field_of(&mut self, records: &[Value], field: u8, lane: Type) -> Outcome<Value> {
        let count = self.lane_count(lane);
        match *records {
            [low, high] => self.shuffle(lane, low, high, Pattern::every_other(count, field)),
            [a, b, c, d] => {
                let halves = [self.field_of(&[a, b], field % 2, lane)?, self.field_of(&[c, d], field % 2, lane)?];
                self.field_of(&halves, field / 2, lane)
            }
            _ => self.gather(records, |index| index * records.len() + usize::from(field), lane),
        }
    }

    /// The vectors of whole records that have these fields.
    fn records_of(&mut self, fields: &[Value], lane: Type) -> Outcome<Parts> {
        let count = self.lane_count(lane);
        match *fields {
            [a, b] => {
                Half::BOTH.into_iter().map(|half| self.shuffle(lane, a, b, Pattern::interleave(count, half))).collect()
            }
            [a, b, c, d] => {
                let even = self.records_of(&[a, c], lane)?;
                let odd = self.records_of(&[b, d], lane)?;
                let mut records = self.records_of(&[even[0], odd[0]], lane)?;
                records.extend(self.records_of(&[even[1], odd[1]], lane)?);
                Ok(records)
            }
            _ => {
                let count = usize::from(count);
                let source = |element: usize| element % fields.len() * count + element / fields.len();
                (0..fields.len())
                    .map(|vector| self.gather(fields, |index| source(vector * count + index), lane))
                    .collect()
            }
        }
    }

    /// The vector whose lanes are those that `source` names, counted through all of `vectors`.
    fn gather(&mut self, vectors: &[Value], source: impl Fn(usize) -> usize, lane: Type) -> Outcome<Value> {
        let count = usize::from(self.lane_count(lane));
        let mut gathered = vectors[0];
        for (position, &vector) in vectors.iter().enumerate().skip(1) {
            let pick = |index: usize| match source(index) {
                from if from / count == position => count + from % count,
                from if from < count && position == 1 => from,
                _ => index,
            };
            gathered = self.shuffle(lane, gathered, vector, (0..count).map(|index| pick(index) as u8).collect())?;
        }
        Ok(gathered)
    }
}

fn element(stream: &Stream) -> Access {
    Access { restrict: None, ..stream.access }
}
