//! The debugging entries of functions, scopes and variables (DWARF 5 chapters 3 and 4).

use std::collections::BTreeSet;

use gimli::constants::*;

use super::Placed;
use super::trace::VariableLocation;
use super::types::length_key;
use crate::asm::dwarf::{Datum, Entries};
use crate::asm::{Files, Modifier, Unit, Value};
use crate::codegen::emit::unit_symbol;
use crate::diag::{Loc, Sources};
use crate::id::Id;
use crate::ir::debug::{Function, FunctionId, Numbering, Scope, Storage, TypeId, Variable};
use crate::ir::{Linkage, Module, SymbolId, SymbolKind};
use crate::isa::PsAbi;
use crate::isa::{Buffer, Field};
use crate::target::Arch;

pub struct Writer<'a> {
    pub arch: Arch,
    pub module: &'a Module,
    pub unit: &'a Unit,
    pub sources: &'a Sources,
    pub files: &'a mut Files,
    pub entries: Entries,
    /// The types that entries have referred to, some perhaps written already.
    pub wanted: Vec<TypeId>,
}

/// A function's code: its own, or a copy that was inlined.
#[derive(Clone, Copy)]
struct Instance<'a> {
    placed: &'a Placed,
    numbering: Numbering,
    /// The sites that are directly in the outermost function, and then those in each site.
    calls: &'a [Vec<usize>],
}

impl Writer<'_> {
    pub(super) fn run(mut self, functions: &[Placed]) -> Entries {
        for variable in &self.module.debug.variables {
            self.variable(DW_TAG_variable, variable, None);
        }
        functions.iter().for_each(|function| self.function(function));
        let calls = functions.iter().flat_map(|function| &function.trace.sites).filter(|call| !call.1.is_empty());
        let callees: BTreeSet<_> = calls.map(|(site, _)| (site.callee, site.numbering.is_some())).collect();
        callees.into_iter().for_each(|(callee, has_places)| self.inline_function(callee, has_places));
        self.types();
        self.entries
    }

    /// The attributes that say where something was declared.
    pub fn declared_at(&mut self, loc: Loc) -> [(DwAt, Datum<'static>); 2] {
        let (file, line) = self.files.find(loc, self.sources).unzip();
        [(DW_AT_decl_file, file.map(u64::from).into()), (DW_AT_decl_line, line.map(u64::from).into())]
    }

    fn is_external(&self, symbol: SymbolId) -> bool {
        self.module.symbols[symbol].linkage != Linkage::Internal
    }

    /// What is said of a function whether it is inlined or not.
    fn heading<'f>(&mut self, function: &'f Function) -> [(DwAt, Datum<'f>); 5] {
        let ([file, line], result) = (self.declared_at(function.loc), self.of_type(function.signature.result));
        let is_prototype = (DW_AT_prototyped, Datum::Flag(function.signature.is_prototype));
        [(DW_AT_name, Datum::Text(&function.name)), file, line, is_prototype, result]
    }

    fn function(&mut self, placed: &Placed) {
        let function = &self.module.debug.functions[placed.trace.function];
        let (start, end) = placed.addresses(&placed.trace.whole);
        let frame_base = Buffer { data: vec![DW_OP_call_frame_cfa.0], ..Buffer::default() };
        let attributes = [
            (DW_AT_external, Datum::Flag(self.is_external(placed.symbol))),
            (DW_AT_low_pc, Datum::Address(start)),
            (DW_AT_high_pc, Datum::Address(end)),
            (DW_AT_frame_base, Datum::Expression(&frame_base)),
        ];
        let heading = self.heading(function);
        self.entries.open(DW_TAG_subprogram, &[&heading[..], &attributes].concat());
        let mut calls = vec![Vec::new(); placed.trace.sites.len() + 1];
        for (index, (site, _)) in placed.trace.sites.iter().enumerate().filter(|(_, call)| !call.1.is_empty()) {
            calls[site.outer.map_or(0, |outer| outer.index() + 1)].push(index);
        }
        let instance = Instance { placed, numbering: Numbering::default(), calls: &calls };
        self.contents(function, Some(instance), &calls[0]);
        self.entries.close();
    }

    fn inlined_call(&mut self, index: usize, caller: Instance) {
        let (site, code) = &caller.placed.trace.sites[index];
        let [(_, file), (_, line)] = self.declared_at(site.call);
        let attributes = [
            (DW_AT_abstract_origin, Datum::Entry((DW_AT_abstract_origin, site.callee.0))),
            (DW_AT_ranges, self.entries.ranges(code.iter().map(|range| caller.placed.addresses(range)))),
            (DW_AT_call_file, file),
            (DW_AT_call_line, line),
        ];
        self.entries.open(DW_TAG_inlined_subroutine, &attributes);
        let calls = &caller.calls[index + 1];
        match site.numbering {
            Some(numbering) => {
                self.contents(&self.module.debug.functions[site.callee], Some(Instance { numbering, ..caller }), calls)
            }
            None => calls.iter().for_each(|&inner| self.inlined_call(inner, caller)),
        }
        self.entries.close();
    }

    /// The entry that all inlined calls of a function share. Variables that have places are listed with each call.
    fn inline_function(&mut self, id: FunctionId, has_places: bool) {
        let function = &self.module.debug.functions[id];
        let (heading, is_inlined) = (self.heading(function), (DW_AT_inline, Datum::Number(DW_INL_inlined.0.into())));
        self.entries.key((DW_AT_abstract_origin, id.0));
        self.entries.open(DW_TAG_subprogram, &[&heading[..], &[is_inlined]].concat());
        if !has_places {
            self.contents(function, None, &[]);
        }
        self.entries.close();
    }

    /// `calls` are the sites that are directly in the function, in order.
    fn contents(&mut self, function: &Function, instance: Option<Instance>, calls: &[usize]) {
        function.parameters.iter().for_each(|parameter| self.variable(DW_TAG_formal_parameter, parameter, instance));
        if function.signature.is_variadic {
            self.entries.leaf(DW_TAG_unspecified_parameters, &[]);
        }
        self.scope(&function.body, instance, calls);
    }

    fn scope(&mut self, scope: &Scope, instance: Option<Instance>, mut calls: &[usize]) {
        scope.variables.iter().for_each(|variable| self.variable(DW_TAG_variable, variable, instance));
        let Some(instance @ Instance { placed, numbering, .. }) = instance else { return };
        for inner in &scope.inner {
            let code = &placed.trace.scopes[numbering.first_scope + inner.number];
            if code.is_empty() {
                continue;
            }
            let mut calls_before = |end| {
                let count = calls.iter().take_while(|&&call| placed.trace.sites[call].1[0].start < end).count();
                calls.split_off(..count).unwrap_or_default()
            };
            calls_before(code.start).iter().for_each(|&call| self.inlined_call(call, instance));
            let calls_inside = calls_before(code.end);
            let (start, end) = placed.addresses(code);
            let attributes = [(DW_AT_low_pc, Datum::Address(start)), (DW_AT_high_pc, Datum::Address(end))];
            self.entries.open(DW_TAG_lexical_block, &attributes);
            self.scope(inner, Some(instance), calls_inside);
            self.entries.close();
        }
        calls.iter().for_each(|&call| self.inlined_call(call, instance));
    }

    fn variable(&mut self, tag: DwTag, variable: &Variable, instance: Option<Instance>) {
        let mut expression = Buffer::default();
        let location = match (variable.storage, instance) {
            (Storage::Static(symbol), _) => self.static_location(symbol, &mut expression),
            (storage, Some(instance)) => self.local_location(storage, instance, &mut expression),
            (_, None) => Datum::Absent,
        };
        let [file, line] = self.declared_at(variable.loc);
        let is_external = matches!(variable.storage, Storage::Static(symbol) if self.is_external(symbol));
        let attributes = [
            (DW_AT_name, Datum::Text(&variable.name)),
            file,
            line,
            (DW_AT_external, Datum::Flag(is_external)),
            (DW_AT_artificial, Datum::Flag(variable.name.is_empty())),
            self.of_type(variable.ty),
            (DW_AT_location, location),
        ];
        match (variable.storage, location) {
            (Storage::Length { .. }, Datum::Absent) => return,
            (Storage::Length { array, .. }, _) => self.entries.key(length_key(array)),
            _ => {}
        }
        self.entries.leaf(tag, &attributes);
    }

    fn static_location<'e>(&self, symbol: SymbolId, out: &'e mut Buffer) -> Datum<'e> {
        let address = Value::from(unit_symbol(symbol));
        match self.module.symbols[symbol].kind {
            _ if !self.unit.is_defined(unit_symbol(symbol)) => return Datum::Absent,
            SymbolKind::ThreadLocal if !PsAbi::of(self.arch).locates_thread_locals => return Datum::Absent,
            SymbolKind::ThreadLocal => {
                out.data.push(DW_OP_const4u.0);
                out.hole(Field::data(4), address.with(Modifier::DtpOff), Loc::NONE);
                out.data.push(DW_OP_form_tls_address.0);
            }
            _ => {
                out.data.push(DW_OP_addr.0);
                out.hole(Field::data(self.arch.word_size() as u8), address, Loc::NONE);
            }
        }
        Datum::Expression(out)
    }

    fn local_location<'e>(&mut self, storage: Storage, instance: Instance, out: &'e mut Buffer) -> Datum<'e> {
        let function = instance.placed;
        let (Storage::Slot(slot) | Storage::Behind(slot) | Storage::Length { size: slot, .. }) = storage else {
            return Datum::Absent;
        };
        let needs_contents = !matches!(storage, Storage::Slot(_));
        match function.trace.slots.get(instance.numbering.first_slot as usize + slot.index()) {
            None | Some(VariableLocation::Unknown) => return Datum::Absent,
            Some(&VariableLocation::Register(number)) => {
                unsigned(if needs_contents { DW_OP_bregx } else { DW_OP_regx }, number.into(), out);
                out.data.extend(needs_contents.then_some(0));
            }
            Some(&VariableLocation::Frame { offset, align }) => {
                signed(DW_OP_fbreg, offset + i64::from(align) - 1, out);
                if align > 1 {
                    signed(DW_OP_consts, -i64::from(align), out);
                    out.data.push(DW_OP_and.0);
                }
                out.data.extend(needs_contents.then_some(DW_OP_deref.0));
            }
        }
        let Storage::Length { element_size, .. } = storage else { return Datum::Expression(out) };
        unsigned(DW_OP_constu, element_size, out);
        out.data.extend([DW_OP_div.0, DW_OP_stack_value.0]);
        // Outside a list, older debuggers take a bound's value for its address.
        self.entries.location_during(function.addresses(&function.trace.whole), out)
    }
}

fn unsigned(operation: DwOp, operand: u64, out: &mut Buffer) {
    out.data.push(operation.0);
    out.unsigned_leb128(operand);
}

fn signed(operation: DwOp, operand: i64, out: &mut Buffer) {
    out.data.push(operation.0);
    out.signed_leb128(operand);
}
