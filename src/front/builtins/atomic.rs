//! The names of the `__atomic` and `__sync` builtins.

use super::Builtin;
use crate::front::token::Kind;
use crate::front::tree::Yields;
use crate::front::types::Class;
use crate::ir::Ordering;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Exchange,
    Operator(Kind),
    Nand,
}

/// The word for each in the names of builtins and of the runtime's routines.
const CHANGES: [(&str, Change); 6] = [
    ("add", Change::Operator(Kind::Plus)),
    ("sub", Change::Operator(Kind::Minus)),
    ("and", Change::Operator(Kind::Ampersand)),
    ("or", Change::Operator(Kind::Pipe)),
    ("xor", Change::Operator(Kind::Caret)),
    ("nand", Change::Nand),
];

impl Change {
    /// The runtime's routine that does this to an integer of 16 bytes.
    pub fn routine_for_pairs(self, yields: Yields) -> String {
        match (CHANGES.iter().find(|&&(_, change)| change == self), yields) {
            (None, _) => "__atomic_exchange_16".into(),
            (Some((word, _)), Yields::Old) => format!("__atomic_fetch_{word}_16"),
            (Some((word, _)), Yields::New) => format!("__atomic_{word}_fetch_16"),
        }
    }
}

/// A name such as `__atomic_load_8` states the size of its object, whatever the pointer's type.
pub fn without_size(name: &[u8]) -> (&[u8], Option<u64>) {
    let sizes = [("_1", 1), ("_2", 2), ("_4", 4), ("_8", 8), ("_16", 16)];
    let is_atomic = name.starts_with(b"__atomic_") || name.starts_with(b"__sync_");
    let sized = sizes.into_iter().find_map(|(suffix, size)| Some((name.strip_suffix(suffix.as_bytes())?, Some(size))));
    sized.filter(|_| is_atomic).unwrap_or((name, None))
}

impl AtomicBuiltin {
    pub fn named(name: &[u8]) -> Option<Builtin> {
        let exchange = |has_ordering| Self::Update { change: Change::Exchange, yields: Yields::Old, has_ordering };
        let (name, size) = without_size(name);
        Some(Builtin::Atomic(match name {
            b"__atomic_load" if size.is_some() => Self::Load,
            b"__atomic_store" if size.is_some() => Self::Store,
            b"__atomic_exchange" if size.is_some() => exchange(true),
            b"__atomic_compare_exchange" if size.is_some() => return Self::named(b"__atomic_compare_exchange_n"),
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
        let &(_, change) = CHANGES.iter().find(|(known, _)| known.as_bytes() == word)?;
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

/// How many arguments a `__sync` builtin uses. Any more name the variables that it protects, which is all of them.
pub fn sync_argument_count(name: &[u8]) -> Option<usize> {
    Some(match name.strip_prefix(b"__sync_")? {
        b"synchronize" => 0,
        b"lock_release" => 1,
        b"val_compare_and_swap" | b"bool_compare_and_swap" => 3,
        _ => 2,
    })
}

/// The template of `*p operator= v`, for a `T` that no single instruction can update.
pub fn wide_update(operator: Kind, yields: Yields) -> &'static str {
    macro_rules! update {
        ($operator:literal, $result:literal) => {
            concat!(
                "(p, v) ({ T old, new; __atomic_load(p, &old, 5); do new = old ",
                $operator,
                " v; while (!__atomic_compare_exchange(p, &old, &new, 0, 5, 5)); ",
                $result,
                "; })"
            )
        };
    }
    match (operator, yields) {
        (Kind::Plus, Yields::Old) => update!("+", "old"),
        (Kind::Minus, Yields::Old) => update!("-", "old"),
        (Kind::Plus, Yields::New) => update!("+", "new"),
        (Kind::Minus, Yields::New) => update!("-", "new"),
        (Kind::Star, Yields::New) => update!("*", "new"),
        (Kind::Slash, Yields::New) => update!("/", "new"),
        (Kind::Percent, Yields::New) => update!("%", "new"),
        (Kind::ShiftLeft, Yields::New) => update!("<<", "new"),
        (Kind::ShiftRight, Yields::New) => update!(">>", "new"),
        (Kind::Ampersand, Yields::New) => update!("&", "new"),
        (Kind::Caret, Yields::New) => update!("^", "new"),
        (Kind::Pipe, Yields::New) => update!("|", "new"),
        _ => unreachable!("C has no such update"),
    }
}
