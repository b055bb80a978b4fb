//! The warnings that tc gives, under gcc's names, and the switches that control them.

/// When a warning is given, if no switch names it.
#[derive(Clone, Copy)]
enum Given {
    Always,
    /// Always, and as an error under `-pedantic-errors`: the standard forbids the construct.
    AsViolation,
    Never,
    /// If all of these are on.
    With(&'static [Warning]),
}

macro_rules! warnings {
    ($($(#[$meta:meta])* $variant:ident $name:literal $given:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning {
            $($(#[$meta])* $variant,)*
        }

        /// Several may share a name. A group comes before its members.
        const WARNINGS: &[(&str, Given)] = {
            use {Given::*, Warning::*};
            &[$(($name, $given),)*]
        };
    };
}

warnings! {
    All "all" Never,
    Extra "extra" Never,
    Unused "unused" With(&[All]),
    /// These two have no switch of their own.
    Unnamed "" Always,
    Violation "" AsViolation,
    Attributes "attributes" Always,
    WarnedCall "attribute-warning" Always,
    BuiltinMacroRedefined "builtin-macro-redefined" Always,
    CoverageMismatch "coverage-mismatch" Always,
    MissingProfile "missing-profile" Always,
    /// `#warning`, which also speaks in system headers.
    Cpp "cpp" Always,
    DeprecatedDeclarations "deprecated-declarations" Always,
    DiscardedQualifiers "discarded-qualifiers" AsViolation,
    DivisionByZero "div-by-zero" Always,
    EmptyBody "empty-body" With(&[Extra]),
    EndifLabels "endif-labels" AsViolation,
    FloatEqual "float-equal" Never,
    Format "format" With(&[All]),
    FormatExtraArguments "format-extra-args" With(&[Format]),
    FormatSecurity "format-security" Never,
    /// This one and `StackUsage` speak only if a flag gives them a limit.
    FrameLargerThan "frame-larger-than" Always,
    ImplicitFunctionDeclaration "implicit-function-declaration" AsViolation,
    ImplicitFunctionInC89 "implicit-function-declaration" With(&[All]),
    ImplicitInt "implicit-int" AsViolation,
    ImplicitIntInC89 "implicit-int" With(&[All]),
    IncompatiblePointerTypes "incompatible-pointer-types" AsViolation,
    IntConversion "int-conversion" AsViolation,
    IntToPointerCast "int-to-pointer-cast" Always,
    Uninitialized "uninitialized" With(&[All]),
    MaybeUninitialized "maybe-uninitialized" With(&[Uninitialized]),
    MissingReturn "return-type" With(&[All]),
    Multichar "multichar" Always,
    Overflow "overflow" Always,
    Parentheses "parentheses" With(&[All]),
    /// A GNU extension.
    Pedantic "pedantic" Never,
    PointerArithmetic "pointer-arith" With(&[Pedantic]),
    PointerSign "pointer-sign" With(&[All]),
    PointerToIntCast "pointer-to-int-cast" Always,
    Portcosmo "portcosmo" Always,
    Pragmas "pragmas" Always,
    ReturnLocalAddress "return-local-addr" Always,
    ReturnType "return-type" AsViolation,
    ShiftCountNegative "shift-count-negative" Always,
    ShiftCountOverflow "shift-count-overflow" Always,
    ShiftOverflow "shift-overflow" Always,
    SignCompare "sign-compare" With(&[Extra]),
    SizeofArrayArgument "sizeof-array-argument" Always,
    StackUsage "stack-usage" Always,
    Switch "switch" With(&[All]),
    UnusedButSetVariable "unused-but-set-variable" With(&[Unused]),
    UnusedFunction "unused-function" With(&[Unused]),
    UnusedLabel "unused-label" With(&[Unused]),
    UnusedParameter "unused-parameter" With(&[Unused, Extra]),
    UnusedResult "unused-result" Always,
    UnusedValue "unused-value" With(&[Unused]),
    UnusedVariable "unused-variable" With(&[Unused]),
    UnusedConstVariable "unused-const-variable" With(&[UnusedVariable]),
}

/// The names that gcc 12 takes after `-W`. Build systems choose their flags by trying them.
const GCC_NAMES: &str = include_str!("gcc_warnings.txt");

impl Warning {
    pub fn name(self) -> &'static str {
        WARNINGS[self as usize].0
    }

    /// Whether it speaks of what the standard forbids, and not just of what is suspicious.
    pub fn is_violation(self) -> bool {
        matches!(WARNINGS[self as usize].1, Given::AsViolation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Ignored,
    Warning,
    Error,
}

#[derive(Clone)]
pub struct WarningPolicy {
    /// `-w`
    pub silent: bool,
    /// `-pedantic-errors`
    forbids_violations: bool,
    all_are_errors: bool,
    /// What switches have said of each warning by its own name.
    chosen: [Option<bool>; WARNINGS.len()],
    is_error: [Option<bool>; WARNINGS.len()],
    /// Whether each warning is on, once its group and its default are counted too.
    is_on: [bool; WARNINGS.len()],
}

impl Default for WarningPolicy {
    fn default() -> Self {
        let chosen = [None; WARNINGS.len()];
        let is_on = [false; WARNINGS.len()];
        let mut policy =
            Self { silent: false, forbids_violations: false, all_are_errors: false, chosen, is_error: chosen, is_on };
        policy.settle();
        policy
    }
}

impl WarningPolicy {
    /// Whether gcc or tc takes this after `-W`. Anything may be turned off.
    pub fn knows(switch: &str) -> bool {
        let name = switch.strip_prefix("error=").unwrap_or(switch).split('=').next().unwrap_or_default();
        name.starts_with("no-") || name.starts_with("larger-than-") || Self::names().any(|known| known == name)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        WARNINGS.iter().map(|row| row.0).chain(GCC_NAMES.split_ascii_whitespace())
    }

    /// Applies what follows `-W`. The name of a warning that tc never gives has no effect.
    pub fn apply(&mut self, switch: &str) {
        let (switch, on) = switch.strip_prefix("no-").map_or((switch, true), |rest| (rest, false));
        match switch.strip_prefix("error=").or(switch.strip_prefix("error-")) {
            None if switch == "error" => self.all_are_errors = on,
            None => self.choose(switch, Some(on), None),
            Some(name) => self.choose(name, on.then_some(true), Some(on)),
        }
    }

    /// `-pedantic-errors`
    pub fn forbid_violations(&mut self) {
        self.forbids_violations = true;
        self.apply("pedantic");
    }

    /// As `#pragma GCC diagnostic` does.
    pub fn set(&mut self, name: &str, level: Level) {
        self.choose(name, Some(level != Level::Ignored), Some(level == Level::Error));
    }

    fn choose(&mut self, switch: &str, on: Option<bool>, is_error: Option<bool>) {
        let (name, number) = switch.split_once('=').unwrap_or((switch, "1"));
        let names: &[&str] = match (name, number) {
            ("", _) => &["extra"],
            ("implicit", _) => &["implicit-int", "implicit-function-declaration"],
            ("format", "2") => &["format", "format-security"],
            _ => &[name],
        };
        for (index, _) in WARNINGS.iter().enumerate().filter(|(_, row)| names.contains(&row.0)) {
            self.chosen[index] = on.map(|on| on && number != "0").or(self.chosen[index]);
            self.is_error[index] = is_error.or(self.is_error[index]);
        }
        self.settle();
    }

    fn settle(&mut self) {
        for (index, &(_, given)) in WARNINGS.iter().enumerate() {
            self.is_on[index] = self.chosen[index].unwrap_or(match given {
                Given::Always | Given::AsViolation => true,
                Given::Never => false,
                Given::With(groups) => groups.iter().all(|&group| self.is_on[group as usize]),
            });
        }
    }

    #[inline]
    pub fn shows(&self, warning: Warning) -> bool {
        self.is_on[warning as usize] && !self.silent
    }

    fn chosen_severity(&self, warning: Warning) -> Option<bool> {
        self.is_error[warning as usize].or_else(|| match WARNINGS[warning as usize].1 {
            Given::With(groups) => groups.iter().find_map(|&group| self.chosen_severity(group)),
            _ => None,
        })
    }

    pub(super) fn level(&self, warning: Warning) -> Level {
        let is_forbidden = warning.is_violation() || matches!(warning, Warning::Pedantic | Warning::PointerArithmetic);
        let is_usually_error = self.all_are_errors || (self.forbids_violations && is_forbidden);
        match self.chosen_severity(warning).unwrap_or(is_usually_error) {
            _ if !self.shows(warning) => Level::Ignored,
            true => Level::Error,
            false => Level::Warning,
        }
    }
}
