//! NASM's classes of warnings, and the switches of `-w` and `[warning]` (NASM manual, appendix A).

use crate::diag::Level;

/// The classes of NASM's warnings that tc can give.
#[derive(Clone, Copy)]
pub enum Class {
    AbsoluteAddress,
    NumberOverflow,
    Other,
    RegisterSize,
    TrailingText,
    User,
    Zeroing,
}

/// In the order of [`Class`].
const NAMES: [&str; 7] = ["ea-absolute", "number-overflow", "other", "regsize", "pp-trailing", "user", "zeroing"];

/// For each class.
#[derive(Clone, Copy, Default)]
pub struct Warnings {
    is_off: [bool; NAMES.len()],
    is_error: [bool; NAMES.len()],
}

impl Warnings {
    /// Takes `+CLASS`, `-CLASS`, `no-CLASS` or `*CLASS`, which goes back to the `initial` choice. The class may be `all`,
    /// `error`, `error=CLASS`, or the first words of several names. Any other is of warnings that tc never gives.
    pub fn apply(&mut self, switch: &str, initial: Self) {
        let switch = switch.to_lowercase();
        let resets = switch.starts_with('*');
        let negated = switch.strip_prefix('-').or(switch.strip_prefix("no-"));
        let subject = negated.unwrap_or(switch.trim_start_matches(['+', '*']));
        let error_class = if subject == "error" { Some("all") } else { subject.strip_prefix("error=") };
        let class = error_class.unwrap_or(subject);
        let is_meant = |name: &str| class == "all" || name == class || name.split('-').next() == Some(class);
        for index in (0..NAMES.len()).filter(|&index| is_meant(NAMES[index])) {
            match error_class {
                Some(_) => self.is_error[index] = if resets { initial.is_error[index] } else { negated.is_none() },
                None => self.is_off[index] = if resets { initial.is_off[index] } else { negated.is_some() },
            }
        }
    }

    pub fn level(&self, class: Class) -> Level {
        match (self.is_off[class as usize], self.is_error[class as usize]) {
            (true, _) => Level::Ignored,
            (false, true) => Level::Error,
            (false, false) => Level::Warning,
        }
    }
}
