//! `-fportcosmo`: where C needs a constant, an expression whose value is known only when the program runs.
//!
//! A `case` label becomes a test in front of the table. A static object, or a hidden one for an enumerator, is filled
//! in by a constructor that runs before any of the program's own.

use crate::diag::{Loc, Reported, Warning};
use crate::front::Definition;
use crate::front::names::Name;
use crate::front::sema::symbol::{Origin, State};
use crate::front::sema::{Parsed, Sema};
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

/// Accepts a `value` that is no constant, or fails with `message`. Its nodes are those from `first` on.
pub fn allow(sema: &mut Sema, value: ExprId, first: usize, loc: Loc, message: &str) -> Result<(), Reported> {
    if sema.options.has_late_constants {
        if !is_arithmetic_on_constants(sema, value, DEEPEST_ARITHMETIC) {
            sema.warn(
                Warning::Portcosmo,
                loc,
                "this is more than arithmetic on constants, and is computed at run time",
            );
        }
        return Ok(());
    }
    let outside = (first..sema.body.exprs.len()).map(ExprId::new).find_map(|node| {
        let entity = sema.named_entity(node)?;
        (entity.state == State::Declared && entity.ty.has(Qualifiers::CONST)).then_some((entity.name, entity.loc))
    });
    sema.error(loc, message);
    if let Some((name, declared)) = outside {
        let advice = format!("{} is 'extern const'; '-fportcosmo' allows it there", sema.quote(name));
        sema.pp.diag.note(declared, advice);
    }
    Err(Reported)
}

fn is_arithmetic_on_constants(sema: &Sema, value: ExprId, depth: u32) -> bool {
    let all =
        |operands: &[ExprId]| depth > 0 && operands.iter().all(|&it| is_arithmetic_on_constants(sema, it, depth - 1));
    match sema.kind(value) {
        ExprKind::Constant(_) => true,
        ExprKind::Global { .. } => sema.ty(value).has(Qualifiers::CONST),
        ExprKind::AddressOf(place) => matches!(sema.kind(sema.root_of(place).0), ExprKind::Global { .. }),
        ExprKind::Convert(a) | ExprKind::Unary(_, a) => all(&[a]),
        ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::And(a, b) | ExprKind::Or(a, b) => {
            all(&[a, b])
        }
        ExprKind::Conditional { condition, then, otherwise } => all(&[condition, then, otherwise]),
        _ => false,
    }
}

/// A hidden object that holds an enumerator's value.
pub fn enumerator(sema: &mut Sema, name: Name, ty: Type, value: ExprId, first_use: usize) -> Parsed<SymbolId> {
    let loc = sema.loc(value);
    let symbol = sema.new_entity(name, loc, ty, Origin::Block);
    sema.define_object(symbol, sema.types.size(ty), Vec::new());
    let object = sema.global(symbol, ty, loc);
    let value = sema.convert(value, ty);
    let store = sema.store(object, value, loc);
    run_at_start(sema, symbol, vec![store], first_use).map(|()| symbol)
}

/// Has `steps` fill in the object that was just defined. They were read since `automatic_uses` had `first_use`
/// entries.
pub fn run_at_start(sema: &mut Sema, object: SymbolId, steps: Vec<ExprId>, first_use: usize) -> Parsed<()> {
    let loc = sema.symbols[object].loc;
    if let Some(&used) = sema.function.automatic_uses.get(first_use) {
        return sema.fail(used, "this is computed before 'main', when no automatic variable exists");
    }
    if sema.symbols[object].is_thread_local {
        return sema.fail(loc, "the initializer of a thread-local object must be constant");
    }
    sema.symbols.make_latest(DataKind::Writable);
    let name = sema.pp.names.intern(b"__initialize");
    let steps = sema.sequence(steps, loc);
    let ty = sema.type_from_text("void (void)", &[], loc)?;
    let symbol = sema.new_entity(name, loc, ty, Origin::Block);
    let function = sema.entity(symbol);
    function.state = State::Defined;
    function.attributes.constructor = Some(PRIORITY);
    let root = Some(sema.add_statement(Stmt::Expr(steps)));
    let labels = sema.body.labels.iter().map(|&it| Label { symbol: None, ..it }).collect();
    let head = Head { symbol, loc, root, calls_returns_twice: sema.body.head.calls_returns_twice, ..Head::default() };
    let body = Body { head, labels, scopes: Vec::new(), forced_callees: Vec::new(), ..sema.body.clone() };
    sema.emit(Definition::Function(&body));
    Ok(())
}

/// Checks a `value` that should be an integer constant. Its nodes are those from `first_node` on.
pub fn integer(sema: &mut Sema, value: ExprId, first_node: usize, loc: Loc) -> Parsed<Integer> {
    match sema.body.constant(value) {
        _ if !sema.class(value).is_integer() => sema.fail(loc, "an integer constant is needed here"),
        Some(bits) => Ok(Integer::Known(bits, sema.class(value))),
        None => {
            allow(sema, value, first_node, loc, "an integer constant is needed here")?;
            sema.rvalue(value).map(Integer::Late)
        }
    }
}
