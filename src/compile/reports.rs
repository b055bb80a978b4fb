//! What can be said only of finished code: the forbidden calls that are left in it, and the stack that it takes.

use std::io::Write;

use hashbrown::HashSet;

use super::Compilation;
use crate::codegen::{CompiledFunction, Item, StackUsage};
use crate::diag::{self, Loc, Warning};
use crate::ir::{Module, Symbol};

/// The bytes above which a function draws a warning.
#[derive(Clone, Copy, Default)]
pub struct StackLimits {
    /// `-Wframe-larger-than`
    pub locals: Option<u64>,
    /// `-Wstack-usage`
    pub total: Option<u64>,
}

fn name_of(symbol: &Symbol) -> &[u8] {
    symbol.name.as_deref().unwrap_or_default()
}

impl Compilation<'_> {
    pub(super) fn report(&mut self, items: &[Item], module: &Module) {
        let has_complaints = module.symbols.iter().any(|symbol| symbol.hints.complaint.is_some());
        for item in items {
            let Item::Function(function) = item else { continue };
            if has_complaints {
                self.report_forbidden_uses(function, module);
            }
            self.warn_of_stack(function.stack, module.symbols[function.symbol].loc);
            self.list_stack(function.stack, &module.symbols[function.symbol]);
        }
    }

    /// The attributes `error` and `warning` speak of the uses that are left in the code.
    fn report_forbidden_uses(&mut self, function: &CompiledFunction, module: &Module) {
        let user = &module.symbols[function.symbol];
        let mut seen = HashSet::new();
        for mention in &function.mentions {
            let symbol = &module.symbols[mention.symbol];
            let Some((reason, is_error)) = &symbol.hints.complaint else { continue };
            let loc = if mention.loc == Loc::NONE { user.loc } else { mention.loc };
            if !seen.insert((mention.symbol, loc)) {
                continue;
            }
            let message = format!("this uses '{}': {}", diag::text(name_of(symbol)), diag::text(reason));
            if *is_error {
                self.diagnostics.error(loc, message);
            } else {
                self.diagnostics.warn(Warning::WarnedCall, loc, message);
            }
            self.diagnostics.note(user.loc, format!("it is left in the code of '{}'", diag::text(name_of(user))));
        }
    }

    fn warn_of_stack(&mut self, stack: StackUsage, loc: Loc) {
        let StackLimits { locals, total } = self.options.stack_limits;
        if let Some(limit) = locals.filter(|&limit| stack.locals > limit) {
            let message = format!("the frame size of {} bytes is larger than {limit} bytes", stack.locals);
            self.diagnostics.warn(Warning::FrameLargerThan, loc, message);
        }
        if total.is_some() && stack.is_dynamic {
            self.diagnostics.warn(Warning::StackUsage, loc, "stack usage might be unbounded");
        } else if total.is_some_and(|limit| stack.total > limit) {
            self.diagnostics.warn(Warning::StackUsage, loc, format!("stack usage is {} bytes", stack.total));
        }
    }

    /// A line in the form of gcc's `.su` files.
    fn list_stack(&mut self, stack: StackUsage, function: &Symbol) {
        let Some(report) = &mut self.stack_report else { return };
        let Some(at) = self.diagnostics.sources.position(function.loc) else { return };
        let kind = if stack.is_dynamic { "dynamic" } else { "static" };
        report.extend_from_slice(at.name);
        _ = write!(report, ":{}:{}:", at.line, at.column(at.offset));
        report.extend_from_slice(name_of(function));
        _ = writeln!(report, "\t{}\t{kind}", stack.total);
    }
}
