//! Operands that are names: conditions, barriers, system registers and the like.

use super::system::{self, at};

/// Numbered as in instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const EQ: Self = Self(0);
    pub const NE: Self = Self(1);
    pub const HS: Self = Self(2);
    pub const LO: Self = Self(3);
    pub const MI: Self = Self(4);
    pub const VS: Self = Self(6);
    pub const HI: Self = Self(8);
    pub const LS: Self = Self(9);
    pub const GE: Self = Self(10);
    pub const LT: Self = Self(11);
    pub const GT: Self = Self(12);
    pub const LE: Self = Self(13);

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Conditions,
    Shifts,
    Barriers,
    Prefetches,
    /// `C0` to `C15`
    Controls,
    SystemRegisters,
    /// What `msr` can set to a number of four bits, and of one.
    Masks,
    States,
    DataCache,
    Translations,
    /// Operations of `ic` and `tlbi` that take a register, and those that take none.
    InstructionCache,
    WholeInstructionCache,
    Tlb,
    WholeTlb,
}

/// The number of a first name, and it and those of the next numbers. `-` skips one.
pub(super) type Run = (u16, &'static str);

impl Names {
    fn runs(self) -> &'static [Run] {
        match self {
            Self::Conditions => &[(0, "eq ne cs cc mi pl vs vc hi ls ge lt gt le al nv"), (2, "hs lo")],
            Self::Shifts => &[(0, "lsl lsr asr ror uxtb uxth uxtw uxtx sxtb sxth sxtw sxtx msl")],
            Self::Barriers => &[(1, "oshld oshst osh - nshld nshst nsh - ishld ishst ish - ld st sy")],
            Self::Prefetches => &[
                (0, "pldl1keep pldl1strm pldl2keep pldl2strm pldl3keep pldl3strm"),
                (8, "plil1keep plil1strm plil2keep plil2strm plil3keep plil3strm"),
                (16, "pstl1keep pstl1strm pstl2keep pstl2strm pstl3keep pstl3strm"),
            ],
            Self::Controls => &[(0, "C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 C10 C11 C12 C13 C14 C15")],
            Self::SystemRegisters => system::REGISTERS,
            Self::Masks => const { &[(at(0, 3, 4, 0) + 6, "daifset daifclr")] },
            Self::States => const { &[(at(0, 0, 4, 0) + 3, "uao pan spsel"), (at(0, 3, 4, 0) + 1, "ssbs dit - tco")] },
            Self::DataCache => system::DATA_CACHE,
            Self::Translations => system::TRANSLATIONS,
            Self::InstructionCache => const { &[(at(1, 3, 7, 5) + 1, "ivau")] },
            Self::WholeInstructionCache => const { &[(at(1, 0, 7, 1), "ialluis"), (at(1, 0, 7, 5), "iallu")] },
            Self::Tlb => system::TLB,
            Self::WholeTlb => system::WHOLE_TLB,
        }
    }

    pub fn all(self) -> impl Iterator<Item = (i64, &'static str)> {
        self.runs().iter().flat_map(|&(first, names)| (first.into()..).zip(names.split(' '))).filter(|it| it.1 != "-")
    }

    /// The bits of an instruction that hold one.
    pub fn width(self) -> u8 {
        match self {
            Self::Conditions | Self::Shifts | Self::Barriers | Self::Controls => 4,
            Self::Prefetches => 5,
            _ => 16,
        }
    }

    /// Whether a number can be written in place of a name.
    pub fn takes_numbers(self) -> bool {
        matches!(self, Self::Barriers | Self::Prefetches)
    }

    #[inline]
    pub fn allows(self, number: i64) -> bool {
        match self {
            Self::Conditions | Self::Barriers | Self::Prefetches | Self::SystemRegisters => number >> self.width() == 0,
            _ => self.all().any(|known| known.0 == number),
        }
    }

    /// A system register can also be named by its fields, as in `s3_0_c15_c2_0`.
    pub fn find(self, name: &[u8]) -> Option<i64> {
        let by_fields = || {
            let name = str::from_utf8(name).ok().filter(|_| self == Self::SystemRegisters)?.to_ascii_lowercase();
            let mut parts = name.split('_');
            let fields = [("s", 2), ("", 3), ("c", 4), ("c", 4), ("", 3)].iter().try_fold(0, |all, (prefix, width)| {
                let field: u8 = parts.next()?.strip_prefix(prefix)?.parse().ok()?;
                (field >> width == 0).then_some(all << width | i64::from(field))
            });
            fields.filter(|_| parts.next().is_none())
        };
        let row = self.all().find(|(_, known)| known.as_bytes().eq_ignore_ascii_case(name));
        row.map(|(number, _)| number).or_else(by_fields)
    }

    pub fn spell(self, number: i64) -> String {
        match self.all().find(|known| known.0 == number) {
            Some((_, name)) => name.into(),
            None if self.takes_numbers() => format!("#{number:#04x}"),
            None => {
                let op0 = number >> 14 & 3;
                let op1 = number >> 11 & 7;
                let crn = number >> 7 & 15;
                let crm = number >> 3 & 15;
                let op2 = number & 7;
                format!("s{op0}_{op1}_c{crn}_c{crm}_{op2}")
            }
        }
    }
}
