//! Function calls (C17 6.5.2.2).

use smallvec::SmallVec;

use super::builtin::constant_call;
use super::conversion::Purpose;
use super::gnu::{always_inline, features, nested};
use super::{Parsed, Sema};
use crate::diag::{Loc, Reported, Warning};
use crate::front::attributes::Marks;
use crate::front::lint;
use crate::front::tree::{Call, CallId, ExprId, ExprKind};
use crate::front::types::{Class, Signature, Type};
use crate::id::Id;
use crate::ir::{self, Convention};
use crate::target::x86::Extensions;

pub type Arguments = SmallVec<[ExprId; 8]>;

/// What stands for a floating type in the names of the runtime's routines.
pub fn mode_name(ty: ir::Type) -> &'static str {
    match ty {
        ir::Type::F32 => "sf",
        ir::Type::F64 => "df",
        ir::Type::F80 => "xf",
        _ => "tf",
    }
}

impl Sema<'_> {
    pub fn call_with(&mut self, function: ExprId, mut arguments: Arguments, loc: Loc) -> Parsed<ExprId> {
        let chain = nested::closure_of(self, function).map(|(_, closure)| nested::address_of_slot(self, closure, loc));
        let callee = match chain {
            None => self.rvalue(function)?,
            Some(_) => {
                let pointer = self.types.pointer_to(self.ty(function));
                self.add(ExprKind::AddressOf(function), pointer, loc)
            }
        };
        let ty = self.types.base(self.ty(callee));
        if self.class(callee) != Class::Pointer || !ty.is(Class::Function) {
            self.error(
                loc,
                format!(
                    "{} has type {}, and cannot be called",
                    self.name_of(function, "this"),
                    self.show(self.ty(function))
                ),
            );
            self.note_declaration(function);
            return Err(Reported);
        }
        let signature = self.types.signature(ty).clone();
        let result = self.types.base(ty);
        let named = signature.parameters.len();
        if signature.is_prototype && (arguments.len() < named || (arguments.len() > named && !signature.is_variadic)) {
            return Err(self.wrong_count(function, &arguments, &signature, loc));
        }
        if !result.is(Class::Void) && !self.types.is_complete(result) {
            return Err(self.incomplete(loc, "the function returns", result));
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            let parameter = self.types.parameters(&signature).get(index).copied();
            *argument = self.argument(*argument, parameter, index + 1, function)?;
        }
        if signature.is_variadic && self.wants(Warning::Format) {
            self.report(lint::check_format(self, function, &arguments));
        }
        let is_builtin = self.function.library_callees.pop_if(|callee| *callee == function).is_some();
        if let Some(constant) = constant_call::fold(self, function, &arguments, is_builtin, loc)? {
            return Ok(constant);
        }

        let start = self.body.arguments.len() as u32;
        for argument in chain.into_iter().chain(arguments) {
            let passing = self.passing(self.ty(argument));
            self.body.arguments.push((passing, argument));
        }
        let named = signature.is_variadic.then_some(named + usize::from(chain.is_some()));
        let marks = self.marks_of(function);
        self.body.head.calls_returns_twice |= marks.contains(Marks::RETURNS_TWICE);
        let mut missing_extensions = Extensions::empty();
        if marks.contains(Marks::ALWAYS_INLINE) {
            always_inline::note_forced_call(self, function);
            missing_extensions = features::missing_for(self, function);
        }
        let call = Call {
            callee,
            signature: ir::Signature {
                result: self.passing(result),
                named: named.map(|count| count as u32),
                lacks_prototype: !signature.is_prototype,
                has_chain: chain.is_some(),
                is_builtin,
                convention: signature.convention,
                vector_registers: features::vector_registers_for(self, function),
            },
            arguments: start..self.body.arguments.len() as u32,
            result: result.class().is_aggregate().then(|| self.new_slot(result)),
            never_returns: marks.contains(Marks::NO_RETURN),
            returns_twice: marks.contains(Marks::RETURNS_TWICE),
            missing_extensions,
        };
        let call = CallId::push(&mut self.body.calls, call);
        Ok(self.add(ExprKind::Call(call), result, loc))
    }

    #[cold]
    fn wrong_count(&mut self, function: ExprId, arguments: &[ExprId], signature: &Signature, loc: Loc) -> Reported {
        let named = signature.parameters.len();
        let excess = if arguments.len() < named { "few" } else { "many" };
        let name = self.name_of(function, "the function");
        let least = if signature.is_variadic { "at least " } else { "" };
        let given = arguments.len();
        self.error(loc, format!("too {excess} arguments for {name}, which takes {least}{named} and is given {given}"));
        for &extra in arguments.iter().skip(named) {
            self.underline(extra, "");
        }
        self.note_declaration(function);
        Reported
    }

    /// The attributes of the function or static object that an expression names.
    pub fn marks_of(&self, expr: ExprId) -> Marks {
        self.named_entity(expr).map_or(Marks::empty(), |entity| entity.attributes.marks)
    }

    fn argument(&mut self, expr: ExprId, parameter: Option<Type>, number: usize, function: ExprId) -> Parsed<ExprId> {
        let (value, ty) = match parameter {
            Some(ty) => (expr, ty),
            None => self.rvalue(expr).map(|value| (value, self.promoted_type(value).as_default_argument()))?,
        };
        if !self.types.is_complete(ty) {
            return self.fail(self.loc(expr), format!("argument {number} has the incomplete type {}", self.show(ty)));
        }
        self.assignable(value, ty, Purpose::ArgumentOf(number, function))
    }

    /// Calls a routine of the runtime, whose parameters have the types of the arguments.
    pub fn call_routine(&mut self, name: &str, result: Type, arguments: Arguments, loc: Loc) -> ExprId {
        let start = self.types.parameter_types.len() as u32;
        self.types.parameter_types.extend(arguments.iter().map(|&argument| self.body.exprs[argument].ty.unqualified()));
        let parameters = start..self.types.parameter_types.len() as u32;
        let signature =
            Signature { parameters, is_variadic: false, is_prototype: true, convention: Convention::default() };
        let ty = self.types.function_returning(result, signature);
        let name = self.pp.names.intern(name.as_bytes());
        let symbol = self.linked_or_assumed(name, ty, loc);
        let function = self.global(symbol, ty, loc);
        self.call_with(function, arguments, loc).expect("the arguments have the parameters' types")
    }
}
