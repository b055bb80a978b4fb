//! The warnings that tc gives, under gcc's names, and the switches that control them.

macro_rules! warnings {
    ($($(#[$meta:meta])* $variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning {
            $($(#[$meta])* $variant,)*
        }

        const NAMES: &[&str] = &[$($name,)*];
    };
}

warnings! {
    /// Has no switch of its own.
    Unnamed "",
    Attributes "attributes",
    /// `#warning`, which also speaks in system headers.
    Cpp "cpp",
    DiscardedQualifiers "discarded-qualifiers",
    ImplicitFunctionDeclaration "implicit-function-declaration",
    ImplicitInt "implicit-int",
    IncompatiblePointerTypes "incompatible-pointer-types",
    IntConversion "int-conversion",
    Multichar "multichar",
    Portcosmo "portcosmo",
    Pragmas "pragmas",
    ReturnType "return-type",
}

/// The names that gcc 12 takes after `-W`. Build systems choose their flags by trying them.
const GCC_NAMES: &str = include_str!("gcc_warnings.txt");

impl Warning {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

#[derive(Clone, Default)]
pub struct WarningPolicy {
    /// `-w`
    pub silent: bool,
    all_are_errors: bool,
    disabled: [bool; NAMES.len()],
    is_error: [Option<bool>; NAMES.len()],
}

impl WarningPolicy {
    /// Whether gcc or tc takes this after `-W`. Anything may be turned off.
    pub fn knows(switch: &str) -> bool {
        let name = switch.strip_prefix("error=").unwrap_or(switch).split('=').next().unwrap_or_default();
        name.starts_with("no-") || name.starts_with("larger-than-") || Self::names().any(|known| known == name)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().copied().chain(GCC_NAMES.split_ascii_whitespace())
    }

    /// Applies what follows `-W`. The name of a warning that tc never gives has no effect.
    pub fn apply(&mut self, switch: &str) {
        let (switch, on) = switch.strip_prefix("no-").map_or((switch, true), |rest| (rest, false));
        let find = |name: &str| NAMES.iter().position(|&known| known == name && !name.is_empty());
        if switch == "error" {
            self.all_are_errors = on;
        } else if let Some(index) = switch.strip_prefix("error=").or(switch.strip_prefix("error-")).and_then(find) {
            self.is_error[index] = Some(on);
            self.disabled[index] &= !on;
        } else if let Some(index) = find(switch) {
            self.disabled[index] = !on;
        }
    }

    pub(super) fn shows(&self, warning: Warning) -> bool {
        !self.silent && !self.disabled[warning as usize]
    }

    pub(super) fn is_error(&self, warning: Warning) -> bool {
        self.is_error[warning as usize].unwrap_or(self.all_are_errors)
    }
}
