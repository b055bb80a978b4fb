//! The `-f` flags that a source can also set for some of its functions, by the attribute or the pragma `optimize`.

use crate::ir::{Boundary, Coverage, Requests, Wiping};

/// The names that only permit gcc to do something, or forbid it a pass whose work no correct program can see.
/// Each float is rounded to its type, and types never tell accesses apart.
const OPTIMIZATIONS: &str = include_str!("optimizations.txt");

/// What would change the meaning or the protection of a single function in a way that tc cannot give.
const UNSUPPORTED: &str = "pack-struct short-wchar signaling-nans single-precision-constant pcc-struct-return \
    reg-struct-return stack-check stack-clash-protection \
    instrument-functions patchable-function-entry exceptions non-call-exceptions harden-compares \
    harden-conditional-branches";

/// What `-ftrivial-auto-var-init=pattern` fills with, as in gcc. A pointer made of it leads nowhere.
const PATTERN: u8 = 0xfe;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// That of a function without attributes.
    pub boundary: Boundary,
    /// The byte that variables without an initializer are filled with.
    pub filler: Option<u8>,
    /// `-fstack-protector` and its kin.
    pub stack_coverage: Option<Coverage>,
    /// Signed integers wrap even under `-fsanitize`.
    pub wraps: bool,
    /// `-ftrapv`
    pub traps_overflow: bool,
    pub has_short_enums: bool,
    /// `optimize("O0")`, in a file that is optimised.
    pub is_unoptimized: bool,
    pub requests: Requests,
    pub complex_rules: ComplexRules,
}

/// How much care complex products and quotients take.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ComplexRules {
    #[default]
    Standard,
    /// A product need not recover infinities from NaNs.
    Fortran,
    /// Nor need a quotient, which may also overflow on the way.
    LimitedRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Unknown,
    Unsupported,
}

impl Settings {
    /// The names, without `-f` or `no-`, that have no effect.
    pub fn harmless_names() -> impl Iterator<Item = &'static str> + Clone {
        OPTIMIZATIONS.split_ascii_whitespace()
    }

    /// Carries out a flag, given without its `-f`.
    pub fn apply(&mut self, flag: &str) -> Result<(), Refusal> {
        let name = flag.strip_prefix("no-").unwrap_or(flag);
        let is_on = name.len() == flag.len();
        let (name, value) = name.split_once('=').unwrap_or((name, ""));
        match name {
            "zero-call-used-regs" => self.boundary.wiping = Wiping::named(value.as_bytes()).ok_or(Refusal::Unknown)?,
            "trivial-auto-var-init" if value == "uninitialized" => self.filler = None,
            "trivial-auto-var-init" if value == "zero" => self.filler = Some(0),
            "trivial-auto-var-init" if value == "pattern" => self.filler = Some(PATTERN),
            "stack-protector" => self.stack_coverage = is_on.then_some(Coverage::Buffers),
            "stack-protector-strong" if is_on => self.stack_coverage = Some(Coverage::Strong),
            "stack-protector-all" if is_on => self.stack_coverage = Some(Coverage::All),
            "stack-protector-explicit" if is_on => self.stack_coverage = Some(Coverage::Explicit),
            "wrapv" => self.wraps = is_on,
            "trapv" => {
                self.traps_overflow = is_on;
                self.wraps &= !is_on;
            }
            "strict-overflow" => self.wraps = !is_on,
            "rounding-math" => self.requests.set(Requests::FLOAT_ENVIRONMENT, is_on),
            "fast-math" => {
                self.requests.set(Requests::PERMISSIONS, is_on);
                self.complex_rules = if is_on { ComplexRules::LimitedRange } else { ComplexRules::Standard };
            }
            "unsafe-math-optimizations" => self.requests.set(Requests::UNSAFE_MATH, is_on),
            "associative-math" => self.requests.set(Requests::REASSOCIATION, is_on),
            "reciprocal-math" => self.requests.set(Requests::RECIPROCALS, is_on),
            "finite-math-only" => self.requests.set(Requests::FINITE_MATH, is_on),
            "signed-zeros" => self.requests.set(Requests::NO_SIGNED_ZEROS, !is_on),
            "cx-limited-range" | "cx-fortran-rules" if !is_on => self.complex_rules = ComplexRules::Standard,
            "cx-limited-range" => self.complex_rules = ComplexRules::LimitedRange,
            "cx-fortran-rules" => self.complex_rules = ComplexRules::Fortran,
            "tree-switch-conversion" => self.requests.set(Requests::NO_SWITCH_CONVERSION, !is_on),
            "tree-loop-distribute-patterns" => self.requests.set(Requests::NO_LOOP_IDIOMS, !is_on),
            "math-errno" => self.requests.set(Requests::NO_MATH_ERRNO, !is_on),
            "unroll-loops" | "unroll-all-loops" => self.requests.set(Requests::UNROLLING, is_on),
            "tree-vectorize" => {
                self.requests.set(Requests::NO_LOOP_VECTORIZING | Requests::NO_BLOCK_VECTORIZING, !is_on)
            }
            "tree-loop-vectorize" => self.requests.set(Requests::NO_LOOP_VECTORIZING, !is_on),
            "tree-slp-vectorize" => self.requests.set(Requests::NO_BLOCK_VECTORIZING, !is_on),
            "short-enums" => self.has_short_enums = is_on,
            "omit-frame-pointer" => self.requests.set(Requests::FRAME_POINTER, !is_on),
            "optimize-sibling-calls" => self.requests.set(Requests::NO_TAIL_CALLS, !is_on),
            "jump-tables" => self.requests.set(Requests::NO_JUMP_TABLES, !is_on),
            "inline" => self.requests.set(Requests::NO_INLINING, !is_on),
            "delete-null-pointer-checks" => self.requests.set(Requests::NULL_CHECKS, !is_on),
            name if Self::harmless_names().any(|harmless| harmless == name) => {}
            name if is_on && UNSUPPORTED.split_ascii_whitespace().any(|it| it == name) => {
                return Err(Refusal::Unsupported);
            }
            _ => return Err(Refusal::Unknown),
        }
        Ok(())
    }

    /// Carries out an option of `optimize`: a level, or a flag with or without its `-f`.
    pub fn apply_option(&mut self, option: &str) -> Result<(), Refusal> {
        let level = option.strip_prefix("-O").or(option.strip_prefix('O')).unwrap_or(option);
        if level.bytes().all(|byte| byte.is_ascii_digit()) || matches!(level, "s" | "z" | "g" | "fast") {
            self.is_unoptimized = level == "0";
            return Ok(());
        }
        let flag = option.strip_prefix("-f").unwrap_or(option);
        // Only the command line can have the checks carried out. A function may still do without them.
        if flag == "trapv" {
            return Err(Refusal::Unsupported);
        }
        let is_default =
            flag.strip_prefix("no-").is_some_and(|name| UNSUPPORTED.split_ascii_whitespace().any(|it| it == name));
        if is_default { Ok(()) } else { self.apply(flag) }
    }
}
