//! Describes aggregates to the code generator, whose calling conventions know no C types.

use std::sync::Arc;

use super::{Class, Length, Type, Types};
use crate::ir::{self, Aggregate, AggregateKind, Field};

impl Types {
    pub fn describe(&mut self, ty: Type) -> Arc<Aggregate> {
        let record = ty.is(Class::Record).then(|| self.record_id(ty));
        if let Some(known) = record.and_then(|id| self.records[id].description.clone()) {
            return known;
        }
        let (size, mut fields) = (self.size(ty), Vec::new());
        if size <= Aggregate::LARGEST_DESCRIBED {
            self.flatten(ty, 0, &mut fields);
        }
        let kind = if ty.is(Class::Complex) { AggregateKind::Complex } else { AggregateKind::Record };
        // An alignment that only a typedef asks for does not change how a value is passed.
        let align = record.map_or_else(|| self.align(ty.unqualified()), |id| self.records[id].align);
        let description = Arc::new(Aggregate { size, align, kind, fields });
        if let Some(id) = record {
            self.records[id].description = Some(description.clone());
        }
        description
    }

    fn flatten(&self, ty: Type, offset: u32, fields: &mut Vec<Field>) {
        match (ty.class(), self.size(ty), self.length(ty)) {
            (_, 0, _) => {}
            (Class::Record, ..) => {
                for member in &self.record(ty).members {
                    let offset = offset + member.offset as u32;
                    match member.bits {
                        Some(bits) if bits.width == 0 => {}
                        Some(bits) => fields.extend(
                            (0..bits.bytes_touched()).map(|byte| Field { offset: offset + byte, ty: ir::Type::I8 }),
                        ),
                        None => self.flatten(member.ty, offset, fields),
                    }
                }
            }
            (Class::Vector, 8, _) => fields.push(Field { offset, ty: ir::Type::F64 }),
            (Class::Vector, 16, _) => fields.push(Field { offset, ty: ir::Type::V128 }),
            (_, size, Length::Known(count)) => {
                (0..count)
                    .for_each(|index| self.flatten(self.base(ty), offset + (index * size / count) as u32, fields));
            }
            (class, ..) => fields.push(Field { offset, ty: self.model.machine_type(class) }),
        }
    }
}
