//! Stores to neighbouring places, of constants or of the bytes of one integer.

use super::bytes::{Byte, Run, bytes_of};
use super::{Builder, Edits};
use crate::ir::constant::Bits;
use crate::ir::{Access, Address, BlockId, Op, Type, Value};
use crate::opt::graph::Graph;

/// Longer runs are taken in pieces.
const MOST_STORES: usize = 64;

#[derive(Clone, Copy)]
struct Store {
    inst: Value,
    to: Address,
    value: Value,
    size: i32,
}

/// Returns whether it has merged any.
pub fn merge(graph: &mut Graph, block: BlockId) -> bool {
    let mut edits = Edits::default();
    for mut run in runs(graph, block) {
        let last = run[run.len() - 1].inst;
        run.sort_by_key(|store| store.to.offset);
        let mut rest = &run[..];
        while !rest.is_empty() {
            let mut builder = Builder { graph, like: rest[0].inst, added: Vec::new() };
            let Some(count) = merge_first(&mut builder, rest) else {
                rest = &rest[1..];
                continue;
            };
            edits.add_before(last, builder.added);
            edits.removed.extend(rest[..count].iter().map(|store| store.inst));
            rest = &rest[count..];
        }
    }
    edits.apply(graph, block)
}

/// The sets of stores from one base that overlap nowhere, and have nothing between them that touches memory.
fn runs(graph: &Graph, block: BlockId) -> Vec<Vec<Store>> {
    let mut runs = Vec::new();
    let mut run: Vec<Store> = Vec::new();
    for &inst in graph[block].insts.iter().filter(|&&value| !graph[value].op.is_pure()) {
        let store = match graph[inst].op {
            Op::Store { to, value, access }
                if access.is_ordinary() && access.ty.size() < graph.word.size() && graph.is_in_memory(to) =>
            {
                Some(Store { inst, to, value, size: access.ty.size() as i32 })
            }
            _ => None,
        };
        let is_apart = |a: &Store, b: &Store| {
            let distance = i64::from(b.to.offset) - i64::from(a.to.offset);
            a.to.base == b.to.base && (distance >= a.size.into() || -distance >= b.size.into())
        };
        if !store.is_some_and(|store| run.len() < MOST_STORES && run.iter().all(|earlier| is_apart(earlier, &store))) {
            if run.len() > 1 {
                runs.push(run.clone());
            }
            run.clear();
        }
        run.extend(store);
    }
    runs
}

/// Makes one store of as many of the first as it can, and gives their number.
fn merge_first(builder: &mut Builder, stores: &[Store]) -> Option<usize> {
    let word = builder.graph.word;
    let start = stores[0].to;
    for ty in [Type::I64, Type::I32, Type::I16].into_iter().filter(|ty| ty.size() <= word.size()) {
        let size = ty.size() as i32;
        let count = stores.iter().take_while(|store| store.to.offset - start.offset + store.size <= size).count();
        let fills = count > 1 && stores[..count].iter().map(|store| store.size).sum::<i32>() == size;
        if fills
            && let Some(value) =
                constant(builder, &stores[..count], ty).or_else(|| slice(builder, &stores[..count], ty))
        {
            let access = Access { is_unaligned: true, ..Access::plain(ty) };
            builder.push(Op::Store { to: start, value, access }, Type::Void);
            return Some(count);
        }
    }
    None
}

fn constant(builder: &mut Builder, stores: &[Store], ty: Type) -> Option<Value> {
    let mut bits: Bits = 0;
    for store in stores.iter().rev() {
        let width = 8 * store.size;
        bits = bits << width | builder.graph.bits(store.value)? & ((1 << width) - 1);
    }
    Some(builder.graph.constant(bits, ty.widened()))
}

/// The stored bytes, if they are neighbours in one integer.
fn slice(builder: &mut Builder, stores: &[Store], ty: Type) -> Option<Value> {
    let mut source = None;
    let mut indices = Vec::new();
    for store in stores {
        if !builder.graph[store.value].ty.is_integer() {
            return None;
        }
        for &byte in &bytes_of(builder.graph, store.value)[..store.size as usize] {
            let Byte::Of(value, index) = byte else { return None };
            if *source.get_or_insert(value) != value {
                return None;
            }
            indices.push(index.into());
        }
    }
    let run = Run::of(&indices)?;
    let low = builder.shift_right(source?, run.first as u32);
    Some(if run.is_reversed { builder.swapped(low, ty) } else { builder.resized(low, ty.widened()) })
}
