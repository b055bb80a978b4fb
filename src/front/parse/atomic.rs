//! The `__atomic` and `__sync` builtins, and `_Atomic` objects that no single instruction can access.
//!
//! Integers and pointers of up to 8 bytes are primitives. Other objects are accessed as an integer of their size if
//! there is one, and otherwise by the runtime, under a lock.

use super::call::Arguments;
use super::catalog::Builtin;
use super::conversion::Purpose;
use super::{Parsed, Parser};
use crate::diag::{self, Loc};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind, Intrinsic, Yields};
use crate::front::types::{Class, Qualifiers, Type};
use crate::ir::{Ordering, UnaryOp};

const LARGEST_PRIMITIVE: u64 = 8;

#[derive(Clone, Copy)]
pub enum AtomicBuiltin {
    Load,
    Store,
    /// `__sync` builtins take no ordering.
    Update {
        change: Change,
        yields: Yields,
        has_ordering: bool,
    },
    CompareAndSwap(Ordering),
    Fence,
    IsLockFree,
    /// A builtin that takes its values through pointers: its name in the runtime, and a template for integers.
    Generic(&'static str, &'static str),
}

#[derive(Clone, Copy)]
pub enum Change {
    Exchange,
    Operator(Kind),
    Nand,
}

impl AtomicBuiltin {
    pub fn named(name: &[u8]) -> Option<Builtin> {
        let exchange = |has_ordering| Self::Update { change: Change::Exchange, yields: Yields::Old, has_ordering };
        Some(Builtin::Atomic(match name {
            b"__atomic_load_n" => Self::Load,
            b"__atomic_store_n" => Self::Store,
            b"__atomic_exchange_n" => exchange(true),
            b"__sync_lock_test_and_set" => exchange(false),
            b"__sync_val_compare_and_swap" => Self::CompareAndSwap(Ordering::FullBarrier),
            b"__atomic_val_compare_and_swap" => Self::CompareAndSwap(Ordering::Sequential),
            b"__atomic_thread_fence" => Self::Fence,
            b"__atomic_always_lock_free" | b"__atomic_is_lock_free" => Self::IsLockFree,
            b"__atomic_load" => {
                Self::Generic("__atomic_load", "(p, r, o) (void) (*(T *) r = __atomic_load_n((T *) p, o))")
            }
            b"__atomic_store" => Self::Generic("__atomic_store", "(p, v, o) __atomic_store_n((T *) p, *(T *) v, o)"),
            b"__atomic_exchange" => Self::Generic(
                "__atomic_exchange",
                "(p, v, r, o) (void) (*(T *) r = __atomic_exchange_n((T *) p, *(T *) v, o))",
            ),
            b"__atomic_compare_exchange" => Self::Generic(
                "__atomic_compare_exchange",
                "(p, e, v, weak, s, f) __atomic_compare_exchange_n((T *) p, (T *) e, *(T *) v, weak, s, f)",
            ),
            _ => return template(name).map(|text| Builtin::Template(text, Class::Void)).or_else(|| Self::update(name)),
        }))
    }

    /// `__atomic_fetch_add`, `__atomic_add_fetch`, `__sync_fetch_and_add`, `__sync_add_and_fetch` and their kin
    fn update(name: &[u8]) -> Option<Builtin> {
        let (word, yields, has_ordering) = match name.split(|&byte| byte == b'_').collect::<Vec<_>>()[2..] {
            [b"atomic", b"fetch", word] => (word, Yields::Old, true),
            [b"atomic", word, b"fetch"] => (word, Yields::New, true),
            [b"sync", b"fetch", b"and", word] => (word, Yields::Old, false),
            [b"sync", word, b"and", b"fetch"] => (word, Yields::New, false),
            _ => return None,
        };
        let change = match word {
            b"add" => Change::Operator(Kind::Plus),
            b"sub" => Change::Operator(Kind::Minus),
            b"and" => Change::Operator(Kind::Ampersand),
            b"or" => Change::Operator(Kind::Pipe),
            b"xor" => Change::Operator(Kind::Caret),
            b"nand" => Change::Nand,
            _ => return None,
        };
        Some(Builtin::Atomic(Self::Update { change, yields, has_ordering }))
    }
}

fn template(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"__atomic_compare_exchange_n" => {
            "(p, e, v, _Bool weak, int success, int failure) ({
                typedef __typeof__((void) 0, *p) V;
                V expected = *(V *) e, old = __atomic_val_compare_and_swap(p, expected, v);
                if (old != expected) *(V *) e = old;
                (_Bool) (old == expected); })"
        }
        b"__sync_bool_compare_and_swap" => {
            "(p, old, new) (_Bool) (__sync_val_compare_and_swap(p, old, new) == (__typeof__(*p)) old)"
        }
        b"__atomic_test_and_set" => "(volatile void *p, int o) (_Bool) __atomic_exchange_n((char *) p, 1, o)",
        b"__atomic_clear" => "(volatile void *p, int o) __atomic_store_n((char *) p, 0, o)",
        b"__sync_lock_release" => "(p) __atomic_store_n(p, 0, 3)",
        b"__sync_synchronize" => "() __atomic_thread_fence(5)",
        b"__atomic_signal_fence" => r#"(int o) ({ __asm__("" : : : "memory"); })"#,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn atomic_builtin(&mut self, builtin: AtomicBuiltin, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let mut setup = Vec::new();
        let result = match builtin {
            AtomicBuiltin::Load => {
                let [pointer, ordering] = self.exactly(arguments, loc)?;
                let object = self.atomic_object(pointer, Some(ordering), &mut setup)?;
                self.not_lvalue(object)
            }
            AtomicBuiltin::Store => {
                let [pointer, value, ordering] = self.exactly(arguments, loc)?;
                let object = self.atomic_object(pointer, Some(ordering), &mut setup)?;
                let value = self.cast(value, self.ty(object), loc)?;
                let store = self.store(object, value, loc);
                self.convert(store, Type::VOID)
            }
            AtomicBuiltin::Update { change, yields, has_ordering } => {
                let (pointer, operand, ordering) = match has_ordering {
                    true => self
                        .exactly(arguments, loc)
                        .map(|[pointer, operand, ordering]| (pointer, operand, Some(ordering)))?,
                    false => self.exactly(arguments, loc).map(|[pointer, operand]| (pointer, operand, None))?,
                };
                let object = self.atomic_object(pointer, ordering, &mut setup)?;
                self.atomic_update(change, object, operand, yields, loc)?
            }
            AtomicBuiltin::CompareAndSwap(ordering) => {
                let [pointer, expected, new] = self.exactly(arguments, loc)?;
                let object = self.atomic_object(pointer, None, &mut setup)?;
                let (ty, pointer) = (self.ty(object), self.rvalue(pointer)?);
                let (expected, new) = (self.cast(expected, ty, loc)?, self.cast(new, ty, loc)?);
                self.intrinsic(Intrinsic::CompareExchange { pointer, expected, new, ordering }, ty, loc)
            }
            AtomicBuiltin::Fence => {
                let [ordering] = self.exactly(arguments, loc)?;
                let ordering = self.ordering(ordering, &mut setup)?;
                self.intrinsic(Intrinsic::Fence(ordering), Type::VOID, loc)
            }
            AtomicBuiltin::IsLockFree => {
                let [size, pointer] = self.exactly(arguments, loc)?;
                let largest = self.size_constant(self.options.target.largest_lock_free().into(), loc);
                let text = "(size_t size, const volatile void *p, size_t largest)
                    (_Bool) (size <= largest && (size == 1 || size == 2 || size == 4 || size == 8))";
                self.template(text, &[], &[size, pointer, largest], loc)?
            }
            AtomicBuiltin::Generic(routine, text) => self.generic_atomic(routine, text, arguments, loc)?,
        };
        Ok(self.after(setup, result))
    }

    /// One that is not constant is taken for the strongest.
    fn ordering(&mut self, ordering: ExprId, setup: &mut Vec<ExprId>) -> Parsed<Ordering> {
        let ordering = self.cast(ordering, Type::INT, self.loc(ordering))?;
        let known = self.body.constant(ordering);
        setup.extend(known.is_none().then_some(ordering));
        Ok(match known {
            Some(0) => Ordering::Relaxed,
            Some(1 | 2) => Ordering::Acquire,
            Some(3) => Ordering::Release,
            Some(4) => Ordering::AcquireRelease,
            _ => Ordering::Sequential,
        })
    }

    fn atomic_object(&mut self, pointer: ExprId, ordering: Option<ExprId>, setup: &mut Vec<ExprId>) -> Parsed<ExprId> {
        let (pointer, loc) = (self.rvalue(pointer)?, self.loc(pointer));
        let ty = self.types.base(self.ty(pointer)).unqualified();
        if self.class(pointer) != Class::Pointer
            || !ty.class().is_integer_or_pointer()
            || self.types.size(ty) > LARGEST_PRIMITIVE
            || self.types.bit_width(ty).is_some()
        {
            let given = self.show(self.ty(pointer));
            return self.fail(
                loc,
                format!("this builtin needs a pointer to an integer or pointer of at most 8 bytes, not {given}"),
            );
        }
        let ordering = ordering.map_or(Ok(Ordering::FullBarrier), |ordering| self.ordering(ordering, setup))?;
        Ok(self.add(ExprKind::Atomic { pointer, ordering }, ty, loc))
    }

    /// A pointer changes as an integer does, without scaling.
    fn atomic_update(
        &mut self,
        change: Change,
        target: ExprId,
        operand: ExprId,
        yields: Yields,
        loc: Loc,
    ) -> Parsed<ExprId> {
        let ty = self.ty(target);
        let integer = if ty.is(Class::Pointer) { self.size_t() } else { ty };
        let (operand, old) = (self.cast(operand, integer, loc)?, self.add(ExprKind::Old, integer, loc));
        let stand_in = self.stand_in(operand);
        let value = match change {
            Change::Exchange => stand_in,
            Change::Operator(operator) => self.real_operator(operator, old, stand_in, loc),
            Change::Nand => {
                let both = self.real_operator(Kind::Ampersand, old, stand_in, loc);
                self.unary(UnaryOp::Not, both, loc)
            }
        };
        let value = self.convert(value, ty);
        Ok(self.add(ExprKind::Update { target, operand, value, yields }, ty, loc))
    }

    fn generic_atomic(&mut self, routine: &str, text: &str, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [pointer] = self.exactly(&arguments[..arguments.len().min(1)], loc)?;
        let pointer = self.rvalue(pointer)?;
        let ty = self.types.base(self.ty(pointer));
        if self.class(pointer) != Class::Pointer || !self.types.is_complete(ty) {
            return self.fail(loc, "this builtin needs a pointer to a complete type");
        }
        let size = self.types.size(ty);
        if size.is_power_of_two() && size <= LARGEST_PRIMITIVE {
            return self.template(text, &[("T", self.unsigned_type(size))], arguments, loc);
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
            return self.fail(loc, format!("this builtin takes {count} arguments"));
        }
        let any = self.types.pointer_to(Type::VOID.with(Qualifiers::CONST | Qualifiers::VOLATILE));
        let mut passed = Arguments::from_slice(&[self.size_constant(size, loc)]);
        // The runtime's comparison is always strong, and has no parameter that asks for a weak one.
        for (index, &argument) in
            arguments.iter().enumerate().filter(|&(index, _)| !(is_comparison && index == pointers))
        {
            passed.push(self.assignable(
                argument,
                if index < pointers { any } else { Type::INT },
                Purpose::Argument(index + 1),
            )?);
        }
        Ok(self.call_routine(routine, if is_comparison { Type::BOOL } else { Type::VOID }, passed, loc))
    }

    #[inline]
    pub(super) fn is_wide_atomic(&self, ty: Type) -> bool {
        ty.has(Qualifiers::ATOMIC) && (!ty.class().is_scalar() || self.types.size(ty) > LARGEST_PRIMITIVE)
    }

    /// Applies a template whose first parameter points to `object`, of type `T`.
    fn on_wide_atomic(&mut self, text: &str, object: ExprId, operand: Option<ExprId>, loc: Loc) -> Parsed<ExprId> {
        let arguments: Arguments = [self.address_of(object, loc)].into_iter().chain(operand).collect();
        self.template(text, &[("T", self.ty(object).unqualified())], &arguments, loc)
    }

    pub(super) fn wide_atomic_load(&mut self, object: ExprId) -> Parsed<ExprId> {
        self.on_wide_atomic("(p) ({ T value; __atomic_load(p, &value, 5); value; })", object, None, self.loc(object))
    }

    pub(super) fn wide_atomic_store(&mut self, object: ExprId, value: ExprId, loc: Loc) -> Parsed<ExprId> {
        self.on_wide_atomic("(p, v) ({ T value = v; __atomic_store(p, &value, 5); value; })", object, Some(value), loc)
    }

    pub(super) fn wide_atomic_update(
        &mut self,
        operator: Kind,
        object: ExprId,
        operand: ExprId,
        yields: Yields,
        loc: Loc,
    ) -> Parsed<ExprId> {
        let (operator, result) = (diag::text(operator.spelling()), if yields == Yields::Old { "old" } else { "new" });
        let text = format!(
            "(p, v) ({{
                T old, new; __atomic_load(p, &old, 5);
                do new = old {operator} v; while (!__atomic_compare_exchange(p, &old, &new, 0, 5, 5));
                {result}; }})"
        );
        self.on_wide_atomic(&text, object, Some(operand), loc)
    }
}
