//! The syntax of constraints, and the letters that mean the same on all targets.

use super::{Dialect, EVERY_REGISTER, Named};
use crate::codegen::mir::{RegSet, RegisterFile};
use crate::ir::{AsmOperand, Function, InlineAsm};

/// A constraint, such as `=&r,m`, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint<'a> {
    pub is_output: bool,
    /// The operand has a value beforehand: it is an input, or a `+` output.
    pub is_read: bool,
    text: &'a [u8],
}

/// One of the comma-separated ways to satisfy all of a statement's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alternative<'a>(&'a [u8]);

/// The output whose place an input must share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match<'a> {
    Number(usize),
    Name(&'a [u8]),
}

impl<'a> Constraint<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let is_updated = text.contains(&b'+');
        let is_output = is_updated || text.contains(&b'=');
        Self { is_output, is_read: is_updated || !is_output, text }
    }

    pub fn alternative_count(self) -> usize {
        self.text.split(|&byte| byte == b',').count()
    }

    /// A constraint with too few alternatives repeats its last.
    pub fn alternative(self, index: usize) -> Alternative<'a> {
        Alternative(self.text.split(|&byte| byte == b',').take(index + 1).last().unwrap_or_default())
    }
}

impl<'a> Alternative<'a> {
    pub fn is_early_clobber(self) -> bool {
        self.0.contains(&b'&')
    }

    /// The name after `@`, as in the flag output `=@ccz`.
    pub fn special(self) -> Option<&'a [u8]> {
        self.0.iter().position(|&byte| byte == b'@').map(|at| &self.0[at + 1..])
    }

    pub fn matched(self) -> Option<Match<'a>> {
        if let Some(open) = self.0.iter().position(|&byte| byte == b'[') {
            return self.0[open + 1..].split(|&byte| byte == b']').next().map(Match::Name);
        }
        let digits = self.0.iter().skip_while(|byte| !byte.is_ascii_digit()).take_while(|byte| byte.is_ascii_digit());
        let number = digits
            .map(|digit| usize::from(digit - b'0'))
            .reduce(|tens, units| tens.saturating_mul(10).saturating_add(units));
        number.map(Match::Number)
    }

    /// The letters that name kinds of places, without modifiers and hints.
    pub fn letters(self) -> impl Iterator<Item = u8> + 'a {
        let letters = self.0.iter().copied().take_while(|byte| !b"#[@".contains(byte));
        letters.filter(|byte| !b"=+&%?!*^$ \t".contains(byte) && !byte.is_ascii_digit())
    }
}

/// The places that one alternative of a constraint allows.
#[derive(Clone, Copy)]
pub struct Allowed<S> {
    pub registers: RegSet,
    pub memory: bool,
    /// The constant that was asked about.
    pub number: bool,
    /// The address of a symbol.
    pub symbol: bool,
    /// A symbol's address that an instruction could have as its memory operand.
    pub address: bool,
    pub special: Option<S>,
}

impl<S> Allowed<S> {
    /// `number` is the operand's value, if that is a constant. The error is a letter that has no meaning.
    pub fn by<M: Dialect<Special = S>>(
        alternative: Alternative<'_>,
        number: Option<i64>,
        file: &RegisterFile,
    ) -> Result<Self, u8> {
        let mut allowed = Self {
            registers: RegSet::EMPTY,
            memory: false,
            number: false,
            symbol: false,
            address: false,
            special: None,
        };
        let mut letters = alternative.letters();
        while let Some(letter) = letters.next() {
            match letter {
                b'r' => allowed.registers |= file.general,
                b'p' => {
                    allowed.registers |= file.general;
                    allowed.address = !M::NEEDS_PLAIN_ADDRESSES;
                    allowed.number |= allowed.address && number.is_some();
                }
                b'm' | b'o' | b'V' | b'<' | b'>' => allowed.memory = true,
                b'n' => allowed.number = number.is_some(),
                b's' => allowed.symbol = true,
                b'i' => {
                    allowed.number = number.is_some();
                    allowed.symbol = true;
                }
                b'g' | b'X' => {
                    allowed.number = number.is_some();
                    allowed.symbol = true;
                    allowed.memory = true;
                    allowed.registers |= file.general;
                }
                // Floating-point constants, which are taken in a register or in memory instead.
                b'E' | b'F' | b'G' => {}
                _ if M::NUMBERS.iter().any(|&(own, _)| own == letter) => {
                    let holds =
                        |number| M::NUMBERS.iter().any(|(own, range)| *own == letter && range.contains(&number));
                    allowed.number |= number.is_some_and(holds);
                }
                _ if let Some(suits) = M::takes_number(letter, number.unwrap_or_default()) => {
                    allowed.number |= suits && number.is_some()
                }
                _ => M::allow(letter, &mut letters, file, &mut allowed).ok_or(letter)?,
            }
        }
        Ok(allowed)
    }
}

/// The registers in which variables can stay across `asm`: callee-saved ones that it neither names nor needs.
pub fn spared_registers<M: Dialect>(asm: &InlineAsm, file: &RegisterFile) -> RegSet {
    let mut spared = file.callee_saved;
    let names = asm.clobbers.iter().chain(asm.operands.iter().filter_map(|operand| operand.register.as_ref()));
    let mut needed = 0;
    for name in names {
        if let Some(Named::Register(reg)) = M::named(name) {
            spared -= reg;
            needed += u32::from(file.general.contains(reg));
        }
    }
    for operand in &asm.operands {
        needed += operand.ty.size().div_ceil(file.word_size).max(1);
        let constraint = Constraint::new(&operand.constraint);
        for alternative in (0..constraint.alternative_count()).map(|index| constraint.alternative(index)) {
            let registers = Allowed::by::<M>(alternative, None, file).map_or(RegSet::EMPTY, |it| it.registers);
            if registers != file.general {
                spared -= registers;
            }
        }
    }
    while let Some(reg) = spared.first().filter(|_| (file.general - spared).len() < needed) {
        spared -= reg;
    }
    spared
}

/// The registers that a function's statements overwrite by name, whether or not an allocator manages them.
pub fn overwritten_registers<M: Dialect>(function: &Function) -> RegSet {
    let names = function.asms.iter().flat_map(|asm| {
        let is_written = |operand: &&AsmOperand| {
            let named = operand.register.as_ref().and_then(|name| M::named(name));
            let fills_link = operand.is_assigned && named == M::LINK_REGISTER.map(Named::Dedicated);
            fills_link || Constraint::new(&operand.constraint).is_output
        };
        asm.operands.iter().filter(is_written).flat_map(|operand| &operand.register).chain(&asm.clobbers)
    });
    names.fold(RegSet::EMPTY, |all, name| match M::named(name) {
        Some(Named::Register(reg) | Named::Dedicated(reg)) => all | reg,
        None if **name == *EVERY_REGISTER => RegSet(u64::MAX),
        _ => all,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_are_taken_apart() {
        let constraint = Constraint::new(b"+&rm,12,[sum]");
        assert!(constraint.is_output && constraint.is_read);
        assert_eq!(constraint.alternative_count(), 3);
        assert!(constraint.alternative(0).is_early_clobber() && !constraint.alternative(1).is_early_clobber());
        assert_eq!(constraint.alternative(0).letters().collect::<Vec<_>>(), b"rm");
        assert_eq!(constraint.alternative(1).matched(), Some(Match::Number(12)));
        assert_eq!(constraint.alternative(2).matched(), Some(Match::Name(b"sum")));
        assert_eq!(Constraint::new(b"=@ccnz").alternative(0).special(), Some(&b"ccnz"[..]));
    }
}
