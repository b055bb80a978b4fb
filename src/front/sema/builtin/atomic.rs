//! The `__atomic` and `__sync` builtins, and `_Atomic` objects that no single instruction can access.
//!
//! Integers and pointers of up to 8 bytes are primitives, and those of 16 have routines in the runtime. Other objects
//! are accessed as an integer of their size if
//! there is one, and otherwise by the runtime, under a lock.

use crate::diag::Loc;
use crate::front::builtins::atomic::{AtomicBuiltin, Change, wide_update};
use crate::front::sema::call::Arguments;
use crate::front::sema::conversion::Purpose;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind, Intrinsic, Yields};
use crate::front::types::{Class, Qualifiers, Type};
use crate::ir::{Ordering, Sign, UnaryOp};

const LARGEST_PRIMITIVE: u64 = 8;
/// `__ATOMIC_SEQ_CST`
const SEQUENTIAL_ORDER: i32 = 5;

pub fn call(sema: &mut Sema, builtin: AtomicBuiltin, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    if arguments.first().is_some_and(|&pointer| !sema.segment_behind(sema.ty(pointer)).is_empty()) {
        return sema.fail(loc, "tc has no atomic objects in a named address space");
    }
    if let Some(call) = on_pair(sema, builtin, arguments, loc)? {
        return Ok(call);
    }
    let mut setup = Vec::new();
    let result = match builtin {
        AtomicBuiltin::Load => {
            let [pointer, ordering] = sema.exactly(arguments, loc)?;
            let object = atomic_object(sema, pointer, Some(ordering), &mut setup)?;
            sema.not_lvalue(object)
        }
        AtomicBuiltin::Store => {
            let [pointer, value, ordering] = sema.exactly(arguments, loc)?;
            let object = atomic_object(sema, pointer, Some(ordering), &mut setup)?;
            let value = sema.cast(value, sema.ty(object), loc)?;
            let store = sema.store(object, value, loc);
            sema.convert(store, Type::VOID)
        }
        AtomicBuiltin::Update { change, yields, has_ordering } => {
            let ordering = if has_ordering { Some(sema.exactly::<3>(arguments, loc)?[2]) } else { None };
            let [pointer, operand] = sema.exactly(if has_ordering { &arguments[..2] } else { arguments }, loc)?;
            let object = atomic_object(sema, pointer, ordering, &mut setup)?;
            atomic_update(sema, change, object, operand, yields, loc)?
        }
        AtomicBuiltin::CompareAndSwap(ordering) => {
            let [pointer, expected, new] = sema.exactly(arguments, loc)?;
            let object = atomic_object(sema, pointer, None, &mut setup)?;
            let ty = sema.ty(object);
            let pointer = sema.rvalue(pointer)?;
            let expected = sema.cast(expected, ty, loc)?;
            let new = sema.cast(new, ty, loc)?;
            sema.intrinsic(Intrinsic::CompareExchange { pointer, expected, new, ordering }, ty, loc)
        }
        AtomicBuiltin::Fence => {
            let [ordering] = sema.exactly(arguments, loc)?;
            let ordering = memory_order(sema, ordering, &mut setup)?;
            sema.intrinsic(Intrinsic::Fence(ordering), Type::VOID, loc)
        }
        AtomicBuiltin::IsLockFree => {
            let [size, pointer] = sema.exactly(arguments, loc)?;
            let largest = sema.size_constant(sema.options.target.largest_lock_free().into(), loc);
            let text = "(size_t size, const volatile void *p, size_t largest)
                (_Bool) (size <= largest && (size == 1 || size == 2 || size == 4 || size == 8))";
            sema.template(text, &[], &[size, pointer, largest], loc)?
        }
        AtomicBuiltin::Generic(routine, text) => generic_atomic(sema, routine, text, arguments, loc)?,
    };
    Ok(sema.after(setup, result))
}

/// The `pointer` as one to an unsigned integer of this size.
pub fn to_integer_of_size(sema: &mut Sema, pointer: ExprId, size: u64) -> Parsed<ExprId> {
    let Some(class) = sema.model.integer_class(size, Sign::Unsigned) else {
        return sema.fail(sema.loc(pointer), format!("this target has no integer of {size} bytes"));
    };
    let any = sema.types.pointer_to(Type::VOID.with(Qualifiers::CONST | Qualifiers::VOLATILE));
    let pointer = sema.assignable(pointer, any, Purpose::Argument(1))?;
    let ty = sema.types.pointer_to(Type::basic(class));
    Ok(sema.convert(pointer, ty))
}

/// The call of the runtime that stands for a builtin, if its object is an `__int128`.
fn on_pair(sema: &mut Sema, builtin: AtomicBuiltin, arguments: &[ExprId], loc: Loc) -> Parsed<Option<ExprId>> {
    let Some((&pointer, rest)) = arguments.split_first() else { return Ok(None) };
    let ty = sema.types.base(sema.ty(pointer)).unqualified();
    let is_pointer = matches!(sema.class(pointer), Class::Pointer | Class::Array);
    if !is_pointer || !matches!(ty.class(), Class::Int128 | Class::UnsignedInt128) {
        return Ok(None);
    }
    let (routine, result, parameters): (String, _, &[Type]) = match builtin {
        AtomicBuiltin::Load => ("__atomic_load_16".into(), ty, &[Type::INT]),
        AtomicBuiltin::Store => ("__atomic_store_16".into(), Type::VOID, &[ty, Type::INT]),
        AtomicBuiltin::Update { change, yields, .. } => (change.routine_for_pairs(yields), ty, &[ty, Type::INT]),
        AtomicBuiltin::CompareAndSwap(_) => ("__sync_val_compare_and_swap_16".into(), ty, &[ty, ty]),
        _ => return Ok(None),
    };
    let mut given = Arguments::from_slice(rest);
    if let AtomicBuiltin::Update { has_ordering: false, .. } = builtin {
        given.push(sema.int(SEQUENTIAL_ORDER, loc));
    }
    if given.len() != parameters.len() {
        return sema.fail(loc, "this builtin has the wrong number of arguments");
    }
    let mut passed = Arguments::from_slice(&[sema.rvalue(pointer)?]);
    for (argument, &parameter) in given.into_iter().zip(parameters) {
        passed.push(sema.cast(argument, parameter, loc)?);
    }
    Ok(Some(sema.call_routine(&routine, result, passed, loc)))
}

/// One that is not constant is taken for the strongest.
fn memory_order(sema: &mut Sema, ordering: ExprId, setup: &mut Vec<ExprId>) -> Parsed<Ordering> {
    let ordering = sema.cast(ordering, Type::INT, sema.loc(ordering))?;
    let known = sema.body.constant(ordering);
    if known.is_none() {
        setup.push(ordering);
    }
    Ok(match known {
        Some(0) => Ordering::Relaxed,
        Some(1 | 2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        Some(4) => Ordering::AcquireRelease,
        _ => Ordering::Sequential,
    })
}

fn atomic_object(
    sema: &mut Sema,
    pointer: ExprId,
    ordering: Option<ExprId>,
    setup: &mut Vec<ExprId>,
) -> Parsed<ExprId> {
    let loc = sema.loc(pointer);
    let pointer = sema.rvalue(pointer)?;
    let ty = sema.types.base(sema.ty(pointer)).unqualified();
    if sema.class(pointer) != Class::Pointer
        || !ty.class().is_integer_or_pointer()
        || sema.types.size(ty) > LARGEST_PRIMITIVE
        || sema.types.bit_width(ty).is_some()
    {
        let given = sema.show(sema.ty(pointer));
        return sema.fail(loc, format!("this builtin needs a pointer to an integer or a pointer, not {given}"));
    }
    let ordering = ordering.map_or(Ok(Ordering::FullBarrier), |ordering| memory_order(sema, ordering, setup))?;
    Ok(sema.add(ExprKind::Atomic { pointer, ordering }, ty, loc))
}

/// A pointer changes as an integer does, without scaling.
fn atomic_update(
    sema: &mut Sema,
    change: Change,
    target: ExprId,
    operand: ExprId,
    yields: Yields,
    loc: Loc,
) -> Parsed<ExprId> {
    let ty = sema.ty(target);
    let integer = if ty.is(Class::Pointer) { sema.size_t() } else { ty };
    let operand = sema.cast(operand, integer, loc)?;
    let old = sema.add(ExprKind::Old, integer, loc);
    let stand_in = sema.stand_in(operand);
    let value = match change {
        Change::Exchange => stand_in,
        Change::Operator(operator) => sema.real_operator(operator, old, stand_in, loc),
        Change::Nand => {
            let both = sema.real_operator(Kind::Ampersand, old, stand_in, loc);
            sema.unary(UnaryOp::Not, both, loc)
        }
    };
    let value = sema.convert(value, ty);
    Ok(sema.add(ExprKind::Update { target, operand, value, yields }, ty, loc))
}

fn generic_atomic(sema: &mut Sema, routine: &str, text: &str, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let [pointer] = sema.exactly(&arguments[..arguments.len().min(1)], loc)?;
    let pointer = sema.rvalue(pointer)?;
    let ty = sema.types.base(sema.ty(pointer));
    if sema.class(pointer) != Class::Pointer || !sema.types.is_complete(ty) {
        return sema.fail(loc, "this builtin needs a pointer to a complete type");
    }
    let size = sema.types.size(ty);
    if size.is_power_of_two() && size <= LARGEST_PRIMITIVE {
        return sema.template(text, &[("T", sema.unsigned_type(size))], arguments, loc);
    }
    let is_comparison = routine.ends_with("compare_exchange");
    let (pointers, count) = if is_comparison {
        (3, 6)
    } else if routine.ends_with("exchange") {
        (3, 4)
    } else {
        (2, 3)
    };
    if arguments.len() != count {
        return sema.fail(loc, format!("this builtin takes {count} arguments"));
    }
    let any = sema.types.pointer_to(Type::VOID.with(Qualifiers::CONST | Qualifiers::VOLATILE));
    let mut passed = Arguments::from_slice(&[sema.size_constant(size, loc)]);
    // The runtime's comparison is always strong, and has no parameter that asks for a weak one.
    for (index, &argument) in arguments.iter().enumerate().filter(|&(index, _)| !(is_comparison && index == pointers)) {
        passed.push(sema.assignable(
            argument,
            if index < pointers { any } else { Type::INT },
            Purpose::Argument(index + 1),
        )?);
    }
    Ok(sema.call_routine(routine, if is_comparison { Type::BOOL } else { Type::VOID }, passed, loc))
}

#[inline]
pub fn is_wide(sema: &Sema, ty: Type) -> bool {
    ty.has(Qualifiers::ATOMIC) && (!ty.class().is_scalar() || sema.types.size(ty) > LARGEST_PRIMITIVE)
}

/// Applies a template whose first parameter points to `object`, of type `T`.
fn on_wide_atomic(sema: &mut Sema, text: &str, object: ExprId, operand: Option<ExprId>, loc: Loc) -> Parsed<ExprId> {
    let arguments: Arguments = [sema.address_of(object, loc)].into_iter().chain(operand).collect();
    sema.template(text, &[("T", sema.ty(object).unqualified())], &arguments, loc)
}

pub fn wide_load(sema: &mut Sema, object: ExprId) -> Parsed<ExprId> {
    on_wide_atomic(sema, "(p) ({ T value; __atomic_load(p, &value, 5); value; })", object, None, sema.loc(object))
}

pub fn wide_store(sema: &mut Sema, object: ExprId, value: ExprId, loc: Loc) -> Parsed<ExprId> {
    on_wide_atomic(sema, "(p, v) ({ T value = v; __atomic_store(p, &value, 5); value; })", object, Some(value), loc)
}

pub fn wide_atomic_update(
    sema: &mut Sema,
    operator: Kind,
    object: ExprId,
    operand: ExprId,
    yields: Yields,
    loc: Loc,
) -> Parsed<ExprId> {
    on_wide_atomic(sema, wide_update(operator, yields), object, Some(operand), loc)
}
