//! The attributes that change how a function is entered and left, such as `naked` and `interrupt`.

use crate::diag::Loc;
use crate::front::attributes::{Attributes, Marks};
use crate::front::sema::{Parsed, Sema};
use crate::front::types::Class;
use crate::ir::{Boundary, Requests, Role};
use crate::target::Restrictions;

/// Such a function's code makes sense only by itself.
pub fn give_role(attributes: &mut Attributes, role: Role) {
    attributes.role = Some(role);
    attributes.marks |= Marks::NEVER_INLINE | Marks::OPAQUE;
}

/// For the attribute `interrupt`, whose argument on RISC-V names a `mode`.
pub fn handler_role(sema: &mut Sema, mode: Option<&[u8]>, loc: Loc) -> Parsed<Role> {
    let dialect = sema.options.target.dialect();
    match mode {
        None if dialect.has_x86_handlers => Ok(Role::Interrupt),
        _ if !dialect.has_trap_modes => sema.fail(loc, "this target has no such interrupt handlers"),
        None | Some(b"machine") => Ok(Role::MachineTrap),
        Some(b"supervisor") => Ok(Role::SupervisorTrap),
        Some(b"user") => Ok(Role::UserTrap),
        Some(_) => sema.fail(loc, "expected 'machine', 'supervisor' or 'user'"),
    }
}

/// Settles the boundary of the function being defined, once its parameters are known.
#[inline]
pub fn settle(sema: &mut Sema) -> Parsed<()> {
    let attributes = &sema.symbols[sema.body.head.symbol].attributes;
    let usual = sema.settings.boundary;
    let role = attributes.role.unwrap_or_default();
    let asks_to_realign = usual.realigns_stack || attributes.marks.contains(Marks::REALIGNS_STACK);
    let mut boundary = Boundary {
        role,
        branch_thunk: attributes.branch_thunk.unwrap_or(usual.branch_thunk),
        return_thunk: attributes.return_thunk.unwrap_or(usual.return_thunk),
        wiping: attributes.wiping.unwrap_or(usual.wiping),
        calls_tracer: usual.calls_tracer && role == Role::Ordinary && !attributes.marks.contains(Marks::UNTRACED),
        realigns_stack: role.is_x86_handler() || asks_to_realign && sema.options.target.dialect().has_x86_handlers,
        is_only_called: false,
    };
    if role != Role::Ordinary || boundary.realigns_stack {
        sema.body.head.requests |= Requests::NO_TAIL_CALLS;
        boundary.role = checked_role(sema, role)?;
    }
    sema.body.head.boundary = boundary;
    Ok(())
}

fn checked_role(sema: &mut Sema, role: Role) -> Parsed<Role> {
    let loc = sema.body.head.loc;
    let restrictions = sema.body.head.features.restrictions;
    let has_only_general = restrictions.contains(Restrictions::NO_VECTORS | Restrictions::NO_X87);
    let parameters: Vec<_> = sema.function.parameters.iter().map(|parameter| parameter.ty).collect();
    let is_word = |ty| sema.types.size(ty) == u64::from(sema.model.word.size());
    match (role, &parameters[..]) {
        (Role::Ordinary, _) => Ok(role),
        (Role::Naked, _) => {
            sema.body.head.protection = None;
            Ok(role)
        }
        (Role::Preserving | Role::Interrupt, _) if !has_only_general => {
            sema.fail(loc, "this function saves only the general registers, so it needs '-mgeneral-regs-only'")
        }
        (Role::Preserving, _) => Ok(role),
        _ if !sema.function.result.is(Class::Void) => sema.fail(loc, "an interrupt handler must return 'void'"),
        (Role::Interrupt, &[state]) if state.is(Class::Pointer) => Ok(role),
        (Role::Interrupt, &[state, code]) if state.is(Class::Pointer) && code.class().is_integer() && is_word(code) => {
            Ok(Role::Exception)
        }
        (Role::Interrupt, _) => {
            sema.fail(loc, "an interrupt handler takes a pointer, and may take an error code of the same size")
        }
        (_, []) => Ok(role),
        _ => sema.fail(loc, "an interrupt handler can have no parameters"),
    }
}
