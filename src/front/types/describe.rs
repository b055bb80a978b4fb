//! Describes aggregates to the code generator, whose calling conventions know no C types.

use std::ops::Range;
use std::sync::Arc;

use super::{Class, Emulated, Length, Member, RecordKind, Type, Types};
use crate::ir::{self, Aggregate, AggregateKind, Field, Leaf};

/// A member of a homogeneous aggregate, as AAPCS64 calls one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Unit {
    ty: ir::Type,
    is_vector: bool,
}

impl Types {
    pub fn describe(&mut self, ty: Type) -> Arc<Aggregate> {
        let record = ty.is(Class::Record).then(|| self.record_id(ty));
        if let Some(known) = record.and_then(|id| self.records[id].description.clone()) {
            return known;
        }
        let size = self.size(ty);
        let mut fields = Vec::new();
        let mut records = Vec::new();
        if size <= Aggregate::LARGEST_DESCRIBED {
            self.flatten(ty, 0, &mut fields, &mut records);
            records.retain(|range| !range.is_empty());
        }
        let kind = match ty.class() {
            Class::Complex => AggregateKind::Complex,
            Class::Vector => AggregateKind::Vector,
            _ => AggregateKind::Record,
        };
        // An alignment that only a typedef asks for does not change how a value is passed.
        let align = record.map_or_else(|| self.align(ty.unqualified()), |id| self.records[id].align);
        let sole_member = self.sole_member(ty);
        let is_lone_float = sole_member.class().is_floating() || sole_member.is(Class::Complex);
        let has_aligned_member = self.has_aligned_member(ty);
        let mut leaves = Vec::new();
        if size > u8::MAX.into() || self.find_leaves(ty, 0, &mut leaves).is_none() {
            leaves.clear();
        }
        let mut member = None;
        // gcc overlooks arrays of no elements beside a complex number or a vector, but not beside anything else.
        let counted = if matches!(sole_member.class(), Class::Complex | Class::Vector) { sole_member } else { ty };
        let homogeneous = self.count_members(counted, &mut member).and(member).map(|unit| unit.ty);
        let member_align = record.map_or(align, |id| self.member_align(&self.records[id].members));
        let description = Arc::new(Aggregate {
            size,
            align,
            kind,
            fields,
            records,
            leaves,
            is_lone_float,
            lanes: self.lanes(sole_member),
            is_filled_by_vector: self.is_filled_by_vector(ty),
            has_odd_size: self.has_odd_size(ty),
            has_aligned_member,
            homogeneous,
            member_align,
        });
        if let Some(id) = record {
            self.records[id].description = Some(description.clone());
        }
        description
    }

    fn has_odd_size(&self, ty: Type) -> bool {
        let is_odd_part = |part: Type| self.size(part) > 0 && self.has_odd_size(part);
        match ty.class() {
            _ if !matches!(self.size(ty), 1 | 2 | 4 | 8) => true,
            Class::Record => {
                self.record(ty).members.iter().any(|member| member.bits.is_none() && is_odd_part(member.ty))
            }
            Class::Array => is_odd_part(self.base(ty)),
            _ => false,
        }
    }

    /// A bit-field counts as its type, even if it is packed.
    fn member_align(&self, members: &[Member]) -> u32 {
        let own = |member: &Member| member.align.max(member.bits.map_or(1, |_| self.align(member.ty)));
        members.iter().map(own).max().unwrap_or(1)
    }

    /// How many floats or vectors fill `ty`, if that is at most four and each is like `member`, which the first sets.
    fn count_members(&self, ty: Type, member: &mut Option<Unit>) -> Option<u64> {
        let mut one = |ty, is_vector| {
            let own = Unit { ty, is_vector };
            (*member.get_or_insert(own) == own).then_some(1)
        };
        let count = match (ty.class(), self.size(ty), self.length(ty)) {
            (Class::Vector, 8, _) => one(ir::Type::F64, true)?,
            (Class::Vector, 16, _) => one(ir::Type::V128, true)?,
            (Class::Array | Class::Complex, _, Length::Known(count @ 1..)) => {
                self.count_members(self.base(ty), member)?.checked_mul(count)?
            }
            (Class::Record, ..) => {
                let record = self.record(ty);
                let mut parts = record.members.iter().filter(|part| part.bits.is_none_or(|bits| bits.width != 0));
                parts.try_fold(0, |count: u64, part| {
                    let own = self.count_members(part.ty, member)?;
                    Some(if record.kind == RecordKind::Union { count.max(own) } else { count + own })
                })?
            }
            _ if self.emulated(ty) == Some(Emulated::Float16) => one(ir::Type::F16, false)?,
            (class, ..) if class.is_floating() => one(self.model.machine_type(class), false)?,
            _ => return None,
        };
        (count <= 4 && self.size(ty) == count * member.map_or(0, |unit| u64::from(unit.ty.size()))).then_some(count)
    }

    /// The innermost member or element that fills `ty`, with no union on the way there. Or else `ty`.
    fn sole_member(&self, ty: Type) -> Type {
        let fills = |part: &Type| self.size(*part) == self.size(ty) && self.size(ty) > 0;
        let part = match ty.class() {
            Class::Record if self.record(ty).kind == RecordKind::Struct => {
                let members = &self.record(ty).members;
                let is_flexible = members
                    .last()
                    .is_some_and(|last| last.ty.is(Class::Array) && self.length(last.ty) == Length::Unknown);
                members.iter().map(|member| member.ty).find(fills).filter(|_| !is_flexible)
            }
            Class::Array => Some(self.base(ty)).filter(fills),
            _ => None,
        };
        part.map_or(ty, |part| self.sole_member(part))
    }

    fn lanes(&self, ty: Type) -> Option<ir::Type> {
        ty.is(Class::Vector).then(|| self.model.machine_type(self.base(ty).class()))
    }

    fn is_filled_by_vector(&self, ty: Type) -> bool {
        let fills = |part: Type| self.size(part) == self.size(ty) && self.is_filled_by_vector(part);
        match ty.class() {
            Class::Record => self.record(ty).members.iter().any(|member| fills(member.ty)),
            Class::Array => fills(self.base(ty)),
            _ => self.lanes(ty).is_some_and(|lane| lane.size() <= 8),
        }
    }

    fn has_aligned_member(&self, ty: Type) -> bool {
        self.align(ty) >= 16
            && match ty.class() {
                Class::Record => self.record(ty).members.iter().any(|member| self.has_aligned_member(member.ty)),
                Class::Array => self.has_aligned_member(self.base(ty)),
                _ => true,
            }
    }

    /// Collects the scalars in `ty`. Gives `None` if there are more than two, or if `ty` holds a pointer, a union or a
    /// vector. As in gcc, so does an array that holds no scalar.
    fn find_leaves(&self, ty: Type, offset: u64, leaves: &mut Vec<Leaf>) -> Option<()> {
        let size = self.size(ty);
        let before = leaves.len();
        match (ty.class(), self.length(ty)) {
            (Class::Record, _) if self.record(ty).kind == RecordKind::Struct => {
                for member in &self.record(ty).members {
                    let offset = offset + member.offset;
                    match member.bits {
                        Some(bits) if bits.width == 0 => {}
                        Some(bits) => leaves.push(Leaf {
                            offset: offset as u8,
                            size: bits.bytes_touched() as u8,
                            is_float: false,
                        }),
                        None => self.find_leaves(member.ty, offset, leaves)?,
                    }
                }
            }
            (Class::Array | Class::Complex, Length::Known(count @ 1..=2)) => {
                for index in 0..count {
                    self.find_leaves(self.base(ty), offset + index * size / count, leaves)?;
                }
                leaves.get(before).filter(|first| first.is_float || ty.is(Class::Array))?;
            }
            _ if self.emulated(ty) == Some(Emulated::Float16) => {
                leaves.push(Leaf { offset: offset as u8, size: size as u8, is_float: true })
            }
            (class, _) if class.is_real() => {
                leaves.push(Leaf { offset: offset as u8, size: size as u8, is_float: class.is_floating() })
            }
            _ => return None,
        }
        (leaves.len() <= 2).then_some(())
    }

    /// gcc classifies an array of no elements as if it had one element, unless the array starts an eightbyte. Only the
    /// fields in the same eightbyte count.
    fn flatten_empty_array(&self, element: Type, offset: u32, fields: &mut Vec<Field>) {
        if offset.is_multiple_of(8) {
            return;
        }
        if u64::from(offset % 8) + self.size(element) > 16 {
            return fields.push(Field::IN_MEMORY);
        }
        let mut own = Vec::new();
        self.flatten(element, offset, &mut own, &mut Vec::new());
        let counts = |field: &Field| field.offset < offset.next_multiple_of(8) || !field.is_aligned();
        fields.extend(own.into_iter().filter(counts));
    }

    fn flatten(&self, ty: Type, offset: u32, fields: &mut Vec<Field>, records: &mut Vec<Range<usize>>) {
        match (ty.class(), self.size(ty), self.length(ty)) {
            (Class::Array, 0, Length::Known(_)) if self.model.layout.classifies_empty_arrays => {
                self.flatten_empty_array(self.base(ty), offset, fields);
            }
            (Class::Array, 0, _) => {}
            _ if self.emulated(ty) == Some(Emulated::Float16) => fields.push(Field { offset, ty: ir::Type::F16 }),
            (Class::Emulated, size, _) => {
                let limbs = (offset..offset + size as u32).step_by(self.model.word.size() as usize);
                fields.extend(limbs.map(|offset| Field { offset, ty: self.model.word }));
            }
            (Class::Record, ..) => {
                let own = records.len();
                records.push(fields.len()..fields.len());
                for member in &self.record(ty).members {
                    let offset = offset + member.offset as u32;
                    match member.bits {
                        Some(bits) if bits.width == 0 => {}
                        Some(bits) => fields.extend(
                            (0..bits.bytes_touched()).map(|byte| Field { offset: offset + byte, ty: ir::Type::I8 }),
                        ),
                        None => self.flatten(member.ty, offset, fields, records),
                    }
                }
                records[own].end = fields.len();
            }
            (Class::Vector, _, Length::Known(1)) if self.base(ty).class().is_floating() => {
                fields.push(Field::IN_MEMORY)
            }
            (Class::Vector, size @ ..8, _) => fields.extend(ir::Type::integer(size).map(|ty| Field { offset, ty })),
            (Class::Vector, 8, _) => fields.push(Field { offset, ty: ir::Type::F64 }),
            (Class::Vector, 16, _) => fields.push(Field { offset, ty: ir::Type::V128 }),
            (Class::Vector, size @ (32 | 64), _) if self.is_filled_by_vector(ty) => {
                fields.extend(ir::Type::vector(size).map(|ty| Field { offset, ty }))
            }
            (Class::Vector, ..) if self.is_filled_by_vector(ty) => fields.push(Field { offset, ty: ir::Type::V128 }),
            (_, size, Length::Known(count)) => {
                self.flatten(self.base(ty), offset, fields, records);
                let later = fields.len();
                for index in 1..count {
                    self.flatten(self.base(ty), offset + (index * size / count) as u32, fields, records);
                }
                // gcc looks for misaligned scalars in the first element only. Later ones travel as plain bytes.
                for field in fields[later..].iter_mut().filter(|field| !field.is_aligned()) {
                    *field = Field { offset: field.offset + field.ty.size() - 1, ty: ir::Type::I8 };
                }
            }
            (class, ..) => fields.push(Field { offset, ty: self.model.machine_type(class) }),
        }
    }
}
