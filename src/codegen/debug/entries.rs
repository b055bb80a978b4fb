//! The debugging entries of functions, scopes and variables (DWARF 5 chapters 3 and 4).

use std::collections::BTreeSet;

use gimli::constants::*;

use super::trace::{Call, Ranges, ScopeId, append};
use super::types::length_key;
use super::{Placed, expression};
use crate::asm::dwarf::{Datum, Entries};
use crate::asm::{Files, Modifier, Unit, Value};
use crate::codegen::emit::unit_symbol;
use crate::diag::{Loc, Sources};
use crate::id::Id;
use crate::ir::bindings::VariableId;
use crate::ir::debug::{Function, FunctionId, Scope, Storage, TypeId, Variable};
use crate::ir::origins::{Numbering, SiteId};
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
    /// Set for a copy in optimised code.
    site: Option<SiteId>,
    /// Counts for a copy at `-O0`.
    numbering: Numbering,
    /// The sites that are directly in the outermost function, and then those in each site.
    calls: &'a [Vec<usize>],
}

impl Instance<'_> {
    /// With that of the scopes within it.
    fn code_of(self, scope: &Scope) -> Ranges {
        let mut all = Ranges::new();
        let mut pending = vec![scope];
        while let Some(scope) = pending.pop() {
            let id = ScopeId { site: self.site, number: (self.numbering.first_scope + scope.number) as u32 };
            all.extend_from_slice(self.placed.trace.scopes.get(&id).map_or(&[], Vec::as_slice));
            pending.extend(&scope.inner);
        }
        all.sort_by_key(|range| range.start);
        let mut joined = Ranges::new();
        all.into_iter().for_each(|range| append(&mut joined, range));
        joined
    }
}

impl Writer<'_> {
    pub(super) fn run(mut self, functions: &[Placed]) -> Entries {
        for variable in &self.module.debug.variables {
            self.variable(DW_TAG_variable, variable, None);
        }
        functions.iter().for_each(|function| self.function(function));
        let calls = functions.iter().flat_map(|function| &function.trace.calls).filter(|call| !call.code.is_empty());
        let callees: BTreeSet<_> = calls.map(|call| call.site.callee).collect();
        callees.into_iter().for_each(|callee| self.inline_function(callee));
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
        let [file, line] = self.declared_at(function.loc);
        let result = self.of_type(function.signature.result);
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
        let mut calls = vec![Vec::new(); placed.trace.calls.len() + 1];
        for (index, Call { site, .. }) in
            placed.trace.calls.iter().enumerate().filter(|(_, call)| !call.code.is_empty())
        {
            calls[site.outer.map_or(0, |outer| outer.index() + 1)].push(index);
        }
        let instance = Instance { placed, site: None, numbering: Numbering::default(), calls: &calls };
        self.contents(function, instance, &calls[0]);
        self.entries.close();
    }

    fn inlined_call(&mut self, index: usize, caller: Instance) {
        let Call { site, code } = &caller.placed.trace.calls[index];
        let [(_, file), (_, line)] = self.declared_at(site.call);
        let attributes = [
            (DW_AT_abstract_origin, Datum::Entry((DW_AT_abstract_origin, site.callee.0))),
            (DW_AT_ranges, self.entries.ranges(code.iter().map(|range| caller.placed.addresses(range)))),
            (DW_AT_call_file, file),
            (DW_AT_call_line, line),
        ];
        self.entries.open(DW_TAG_inlined_subroutine, &attributes);
        let instance = match site.numbering {
            Some(numbering) => Instance { numbering, ..caller },
            None => Instance { site: Some(SiteId::new(index)), ..caller },
        };
        self.contents(&self.module.debug.functions[site.callee], instance, &caller.calls[index + 1]);
        self.entries.close();
    }

    /// The entry that all inlined calls of a function share. Its variables are listed with each call.
    fn inline_function(&mut self, id: FunctionId) {
        let heading = self.heading(&self.module.debug.functions[id]);
        let is_inlined = (DW_AT_inline, Datum::Number(DW_INL_inlined.0.into()));
        self.entries.key((DW_AT_abstract_origin, id.0));
        self.entries.leaf(DW_TAG_subprogram, &[&heading[..], &[is_inlined]].concat());
    }

    /// `calls` are the sites that are directly in the function.
    fn contents(&mut self, function: &Function, instance: Instance, calls: &[usize]) {
        for parameter in &function.parameters {
            self.variable(DW_TAG_formal_parameter, parameter, Some(instance));
        }
        if function.signature.is_variadic {
            self.entries.leaf(DW_TAG_unspecified_parameters, &[]);
        }
        self.scope(&function.body, instance, calls.to_vec());
    }

    fn scope(&mut self, scope: &Scope, instance: Instance, mut calls: Vec<usize>) {
        let placed = instance.placed;
        for variable in &scope.variables {
            self.variable(DW_TAG_variable, variable, Some(instance));
        }
        for inner in &scope.inner {
            let code = instance.code_of(inner);
            match &code[..] {
                [] => continue,
                [only] => {
                    let (start, end) = placed.addresses(only);
                    let attributes = [(DW_AT_low_pc, Datum::Address(start)), (DW_AT_high_pc, Datum::Address(end))];
                    self.entries.open(DW_TAG_lexical_block, &attributes);
                }
                _ => {
                    let ranges = self.entries.ranges(code.iter().map(|range| placed.addresses(range)));
                    self.entries.open(DW_TAG_lexical_block, &[(DW_AT_ranges, ranges)]);
                }
            }
            let is_inside = |call: &mut usize| {
                let start = placed.trace.calls[*call].code[0].start;
                code.get(code.partition_point(|range| range.end <= start)).is_some_and(|range| range.start <= start)
            };
            self.scope(inner, instance, calls.extract_if(.., is_inside).collect());
            self.entries.close();
        }
        calls.into_iter().for_each(|call| self.inlined_call(call, instance));
    }

    fn variable(&mut self, tag: DwTag, variable: &Variable, instance: Option<Instance>) {
        let mut expression = Buffer::default();
        let location = match (variable.storage, instance) {
            (Storage::Static(symbol), _) => self.static_location(symbol, &mut expression),
            (_, None) => Datum::Absent,
            (storage, Some(instance)) if instance.placed.trace.slots.is_empty() => {
                self.location_list(storage, instance)
            }
            (storage, Some(instance)) => self.local_location(storage, instance, &mut expression),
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

    /// Of a variable at `-O0`.
    fn local_location<'e>(&mut self, storage: Storage, instance: Instance, out: &'e mut Buffer) -> Datum<'e> {
        let function = instance.placed;
        let (Storage::Slot(slot) | Storage::Behind(slot) | Storage::Length { size: slot, .. }) = storage else {
            return Datum::Absent;
        };
        let Some(&Some(location)) = function.trace.slots.get(instance.numbering.first_slot as usize + slot.index())
        else {
            return Datum::Absent;
        };
        match storage {
            Storage::Slot(_) => expression::location(location, 0, out),
            _ => expression::contents(location, out),
        }
        let Storage::Length { element_size, .. } = storage else { return Datum::Expression(out) };
        expression::unsigned(DW_OP_constu, element_size, out);
        out.data.extend([DW_OP_div.0, DW_OP_stack_value.0]);
        // Outside a list, older debuggers take a bound's value for its address.
        self.entries.location_list([(function.addresses(&function.trace.whole), std::mem::take(out))].into_iter())
    }

    /// Of a variable in optimised code.
    fn location_list(&mut self, storage: Storage, instance: Instance) -> Datum<'static> {
        let function = instance.placed;
        let Storage::Slot(slot) = storage else { return Datum::Absent };
        let Some(list) = function.trace.location_lists.get(&VariableId { site: instance.site, slot }) else {
            return Datum::Absent;
        };
        self.entries.location_list(list.iter().map(|entry| {
            let mut out = Buffer::default();
            expression::pieces(&entry.pieces, &mut out);
            (function.addresses(&entry.range), out)
        }))
    }
}
