//! `-fportcosmo`: where C needs a constant, an expression whose value is known only when the program runs.
//!
//! A `case` label becomes a test in front of the table. A static object, or a hidden one for an enumerator, is filled
//! in by a constructor that runs before any of the program's own.

use super::symbol::{Origin, State};
use super::{Parsed, Parser};
use crate::diag::{Loc, Reported, Warning};
use crate::front::Definition;
use crate::front::names::Name;
use crate::front::tree::{Body, ExprId, ExprKind, Head, Label, Stmt};
use crate::front::types::{Class, Qualifiers, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{DataKind, SymbolId};

/// Priorities up to 100 are the implementation's.
const PRIORITY: u16 = 0;
/// An expression that is nested deeper is never taken for arithmetic on constants.
const DEEPEST_ARITHMETIC: u32 = 64;

#[derive(Clone, Copy)]
pub enum Integer {
    Known(Bits, Class),
    Late(ExprId),
}

impl Parser<'_, '_> {
    /// A `conditional-expression` that is an integer, and a constant unless `-fportcosmo` is given.
    pub(super) fn late_integer(&mut self) -> Parsed<Integer> {
        let (loc, first) = (self.token.loc, self.body.exprs.len());
        let value = self.preferring_constant(Self::conditional_expression)?;
        match self.body.constant(value) {
            _ if !self.class(value).is_integer() => self.fail(loc, "an integer constant is needed here"),
            Some(bits) => Ok(Integer::Known(bits, self.class(value))),
            None => {
                self.allow_late(value, first, loc, "an integer constant is needed here")?;
                self.rvalue(value).map(Integer::Late)
            }
        }
    }

    /// Accepts a `value` that is no constant, or fails with `message`. Its nodes are those from `first` on.
    pub(super) fn allow_late(&mut self, value: ExprId, first: usize, loc: Loc, message: &str) -> Result<(), Reported> {
        if self.options.has_late_constants {
            if !self.is_arithmetic_on_constants(value, DEEPEST_ARITHMETIC) {
                self.warn(
                    Warning::Portcosmo,
                    loc,
                    "this is more than arithmetic on constants, and is computed at run time",
                );
            }
            return Ok(());
        }
        let outside = (first..self.body.exprs.len()).map(ExprId::new).find_map(|node| {
            let entity = self.named_entity(node)?;
            (entity.state == State::Declared && entity.ty.has(Qualifiers::CONST)).then_some((entity.name, entity.loc))
        });
        self.error(loc, message);
        if let Some((name, declared)) = outside {
            let advice = format!("{} is 'extern const'; '-fportcosmo' allows it there", self.quote(name));
            self.pp.diag.note(declared, advice);
        }
        Err(Reported)
    }

    fn is_arithmetic_on_constants(&self, value: ExprId, depth: u32) -> bool {
        let all = |operands: &[ExprId]| {
            depth > 0 && operands.iter().all(|&it| self.is_arithmetic_on_constants(it, depth - 1))
        };
        match self.kind(value) {
            ExprKind::Constant(_) => true,
            ExprKind::Global { .. } => self.ty(value).has(Qualifiers::CONST),
            ExprKind::AddressOf(place) => matches!(self.kind(self.root_of(place).0), ExprKind::Global { .. }),
            ExprKind::Convert(a) | ExprKind::Unary(_, a) => all(&[a]),
            ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                all(&[a, b])
            }
            ExprKind::Conditional { condition, then, otherwise } => all(&[condition, then, otherwise]),
            _ => false,
        }
    }

    /// A hidden object that holds an enumerator's value.
    pub(super) fn late_enumerator(
        &mut self,
        name: Name,
        ty: Type,
        value: ExprId,
        first_use: usize,
    ) -> Parsed<SymbolId> {
        let loc = self.loc(value);
        let symbol = self.new_entity(name, loc, ty, Origin::Block);
        self.define_object(symbol, self.types.size(ty), Vec::new());
        let (object, value) = (self.global(symbol, ty, loc), self.convert(value, ty));
        let store = self.store(object, value, loc);
        self.run_at_start(symbol, vec![store], first_use).map(|()| symbol)
    }

    /// Has `steps` fill in the object that was just defined. They were read since `automatic_uses` had `first_use`
    /// entries.
    pub(super) fn run_at_start(&mut self, object: SymbolId, steps: Vec<ExprId>, first_use: usize) -> Parsed<()> {
        let loc = self.entity(object).loc;
        if let Some(&used) = self.function.automatic_uses.get(first_use) {
            return self.fail(used, "this is computed before 'main', when no automatic variable exists");
        }
        if self.entity(object).is_thread_local {
            return self.fail(loc, "the initializer of a thread-local object must be constant");
        }
        self.symbols.make_latest(DataKind::Writable);
        let (name, steps) = (self.pp.names.intern(b"__initialize"), self.sequence(steps, loc));
        let ty = self.reading("void (void)", &[], loc, Self::type_name)?;
        let symbol = self.new_entity(name, loc, ty, Origin::Block);
        let function = self.entity(symbol);
        (function.state, function.attributes.constructor) = (State::Defined, Some(PRIORITY));
        let root = Some(self.add_statement(Stmt::Expr(steps)));
        let labels = self.body.labels.iter().map(|&it| Label { symbol: None, ..it }).collect();
        let head =
            Head { symbol, loc, root, calls_returns_twice: self.body.head.calls_returns_twice, ..Head::default() };
        let body = Body { head, labels, scopes: Vec::new(), forced_callees: Vec::new(), ..self.body.clone() };
        self.emit(Definition::Function(&body));
        Ok(())
    }
}
