//! Walks over all that ties IR to its unit: symbols, source locations and debugging entries. Joining units changes them.

use super::debug::{Declarations, Scope, Storage, Type, TypeId, Variable};
use super::{Address, AsmSource, Base, Callee, Contents, Data, Function, Guard, Module, Op, SymbolId, SymbolRef};
use crate::diag::Loc;

impl Function {
    /// Visits each reference of its code to a symbol.
    pub fn visit_references(&mut self, mut visit: impl FnMut(&mut SymbolRef)) {
        let in_insts = self.insts.iter_mut().filter_map(|inst| match &mut inst.op {
            Op::Address(address) | Op::Load { from: address, .. } | Op::Store { to: address, .. } => Some(address),
            _ => None,
        });
        let operands = self.asms.iter_mut().flat_map(|asm| &mut asm.operands);
        let in_asms =
            operands.filter_map(|it| if let AsmSource::Memory(at) = &mut it.source { Some(at) } else { None });
        for address in in_insts.chain(in_asms) {
            if let Address { base: Base::Symbol(symbol), .. } = address {
                visit(symbol);
            }
        }
        for call in &mut self.calls {
            if let Callee::Direct(symbol) = &mut call.callee {
                visit(symbol);
            }
        }
        if let Some((_, Guard::Global(symbol) | Guard::InSegment(_, symbol))) = &mut self.protection {
            visit(symbol);
        }
    }

    /// Visits the symbols that it defines: its own, and those of its labels.
    pub fn visit_definitions(&mut self, mut visit: impl FnMut(&mut SymbolId)) {
        visit(&mut self.symbol);
        self.blocks.iter_mut().filter_map(|block| block.symbol.as_mut()).for_each(visit);
    }

    /// For a function that has not been optimised yet.
    pub fn visit_locs(&mut self, mut visit: impl FnMut(&mut Loc)) {
        visit(&mut self.loc);
        self.insts.iter_mut().for_each(|inst| visit(&mut inst.loc));
        self.asms.iter_mut().flat_map(|asm| &mut asm.operands).for_each(|operand| visit(&mut operand.loc));
        self.reserved_registers.iter_mut().for_each(|(_, loc)| visit(loc));
    }
}

impl Data {
    /// Visits each symbol whose address goes into its contents.
    pub fn visit_references(&mut self, mut visit: impl FnMut(&mut SymbolId)) {
        for piece in &mut self.pieces {
            if let Contents::Address { symbol, minus, .. } = &mut piece.contents {
                visit(symbol);
                minus.iter_mut().for_each(&mut visit);
            }
        }
    }
}

impl Module {
    pub fn visit_locs(&mut self, mut visit: impl FnMut(&mut Loc)) {
        self.symbols.iter_mut().for_each(|symbol| visit(&mut symbol.loc));
        for ty in &mut self.debug.types {
            if let Type::Alias { loc, .. } = ty {
                visit(loc);
            }
        }
        for function in &mut self.debug.functions {
            visit(&mut function.loc);
            visit(&mut function.end);
        }
        self.debug.visit_variables(&mut |variable| visit(&mut variable.loc));
    }
}

impl Declarations {
    /// Adds those of another unit after its own. `symbol` gives the new id of each of that unit's symbols.
    pub fn append(&mut self, mut other: Self, symbol: impl Fn(SymbolId) -> SymbolId) {
        let first_type = self.types.len() as u32;
        let shift = |id: &mut TypeId| id.0 += first_type;
        other.types.iter_mut().for_each(|ty| ty.visit_parts(shift));
        other.kept_types.iter_mut().for_each(shift);
        other.functions.iter_mut().filter_map(|function| function.signature.result.as_mut()).for_each(shift);
        other.visit_variables(&mut |variable| {
            variable.ty.iter_mut().for_each(shift);
            match &mut variable.storage {
                Storage::Static(id) => *id = symbol(*id),
                Storage::Length { array, .. } => shift(array),
                Storage::Slot(_) | Storage::Behind(_) => {}
            }
        });
        self.types.extend(other.types);
        self.kept_types.extend(other.kept_types);
        self.functions.extend(other.functions);
        self.variables.extend(other.variables);
    }

    fn visit_variables(&mut self, visit: &mut dyn FnMut(&mut Variable)) {
        self.variables.iter_mut().for_each(&mut *visit);
        for function in &mut self.functions {
            function.parameters.iter_mut().for_each(&mut *visit);
            function.body.visit_variables(visit);
        }
    }
}

impl Scope {
    fn visit_variables(&mut self, visit: &mut dyn FnMut(&mut Variable)) {
        self.variables.iter_mut().for_each(&mut *visit);
        self.inner.iter_mut().for_each(|inner| inner.visit_variables(visit));
    }
}

impl Type {
    fn visit_parts(&mut self, visit: impl FnMut(&mut TypeId)) {
        match self {
            Self::Basic { .. } => {}
            Self::Pointer(part)
            | Self::Qualified(_, part)
            | Self::Alias { of: part, .. }
            | Self::Array { element: part, .. }
            | Self::Enum { base: part, .. } => part.iter_mut().for_each(visit),
            Self::Record { members, .. } => members.iter_mut().filter_map(|member| member.ty.as_mut()).for_each(visit),
            Self::Function(signature, parameters) => {
                parameters.iter_mut().chain([&mut signature.result]).flatten().for_each(visit)
            }
        }
    }
}
