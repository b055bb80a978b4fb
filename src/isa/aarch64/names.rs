//! Operands that are names: conditions, barriers, system registers and the like.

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
type Run = (u16, &'static str);

/// `op0:op1:CRn:CRm:op2`, where `op2` is 0.
const fn at(op0: u16, op1: u16, crn: u16, crm: u16) -> u16 {
    op0 << 14 | op1 << 11 | crn << 7 | crm << 3
}

pub const THREAD_POINTER: i64 = at(3, 3, 13, 0) as i64 + 2;

const SYSTEM_REGISTERS: &[Run] = &[
    (at(2, 0, 0, 0), "- - - - dbgbvr0_el1 dbgbcr0_el1 dbgwvr0_el1 dbgwcr0_el1"),
    (at(2, 0, 0, 2), "mdccint_el1 - mdscr_el1"),
    (at(2, 0, 1, 0), "mdrar_el1 - - - oslar_el1 - - - - - - - oslsr_el1"),
    (at(2, 0, 1, 3), "- - - - osdlr_el1"),
    (at(2, 3, 0, 1), "mdccsr_el0"),
    (at(3, 0, 0, 0), "midr_el1 - - - - mpidr_el1 revidr_el1 - id_pfr0_el1 id_pfr1_el1 id_dfr0_el1 id_afr0_el1"),
    (at(3, 0, 0, 3), "mvfr0_el1 mvfr1_el1 mvfr2_el1"),
    (at(3, 0, 0, 4), "id_aa64pfr0_el1 id_aa64pfr1_el1 - - id_aa64zfr0_el1 - - - id_aa64dfr0_el1 id_aa64dfr1_el1"),
    (at(3, 0, 0, 6), "id_aa64isar0_el1 id_aa64isar1_el1 id_aa64isar2_el1"),
    (at(3, 0, 0, 7), "id_aa64mmfr0_el1 id_aa64mmfr1_el1 id_aa64mmfr2_el1"),
    (at(3, 0, 1, 0), "sctlr_el1 actlr_el1 cpacr_el1"),
    (at(3, 0, 2, 0), "ttbr0_el1 ttbr1_el1 tcr_el1"),
    (at(3, 0, 4, 0), "spsr_el1 elr_el1 - - - - - - sp_el0 - - - - - - - spsel - currentel pan uao"),
    (at(3, 0, 4, 6), "icc_pmr_el1"),
    (at(3, 0, 5, 1), "afsr0_el1 afsr1_el1 - - - - - - esr_el1"),
    (at(3, 0, 6, 0), "far_el1"),
    (at(3, 0, 7, 4), "par_el1"),
    (at(3, 0, 9, 14), "- pmintenset_el1 pmintenclr_el1"),
    (at(3, 0, 10, 2), "mair_el1 - - - - - - - amair_el1"),
    (at(3, 0, 12, 0), "vbar_el1 rvbar_el1 rmr_el1 - - - - - isr_el1"),
    (at(3, 0, 12, 8), "icc_iar0_el1 icc_eoir0_el1 icc_hppir0_el1 icc_bpr0_el1 icc_ap0r0_el1 - - - icc_ap1r0_el1"),
    (at(3, 0, 12, 11), "- icc_dir_el1 - icc_rpr_el1 - icc_sgi1r_el1 icc_asgi1r_el1 icc_sgi0r_el1"),
    (at(3, 0, 12, 12), "icc_iar1_el1 icc_eoir1_el1 icc_hppir1_el1 icc_bpr1_el1 icc_ctlr_el1 icc_sre_el1"),
    (at(3, 0, 12, 12) + 6, "icc_igrpen0_el1 icc_igrpen1_el1"),
    (at(3, 0, 13, 0), "- contextidr_el1 - - tpidr_el1"),
    (at(3, 0, 14, 1), "cntkctl_el1"),
    (at(3, 1, 0, 0), "ccsidr_el1 clidr_el1 - - - - - aidr_el1"),
    (at(3, 2, 0, 0), "csselr_el1"),
    (at(3, 3, 0, 0), "- ctr_el0 - - - - - dczid_el0"),
    (at(3, 3, 2, 4), "rndr rndrrs"),
    (at(3, 3, 4, 2), "nzcv daif - - - dit ssbs"),
    (at(3, 3, 4, 4), "fpcr fpsr - - - - - - dspsr_el0 dlr_el0"),
    (at(3, 3, 9, 12), "pmcr_el0 pmcntenset_el0 pmcntenclr_el0 pmovsclr_el0 pmswinc_el0 pmselr_el0 pmceid0_el0"),
    (at(3, 3, 9, 13), "pmccntr_el0 pmxevtyper_el0 pmxevcntr_el0 - - - - - pmuserenr_el0 - - pmovsset_el0"),
    (at(3, 3, 13, 0), "- - tpidr_el0 tpidrro_el0"),
    (at(3, 3, 14, 0), "cntfrq_el0 cntpct_el0 cntvct_el0"),
    (at(3, 3, 14, 2), "cntp_tval_el0 cntp_ctl_el0 cntp_cval_el0 - - - - - cntv_tval_el0 cntv_ctl_el0 cntv_cval_el0"),
    (at(3, 3, 14, 15) + 7, "pmccfiltr_el0"),
    (at(3, 4, 0, 0), "vpidr_el2 - - - - vmpidr_el2"),
    (at(3, 4, 1, 0), "sctlr_el2 actlr_el2 - - - - - - hcr_el2 mdcr_el2 cptr_el2 hstr_el2 - - - hacr_el2"),
    (at(3, 4, 2, 0), "ttbr0_el2 ttbr1_el2 tcr_el2 - - - - - vttbr_el2 - vtcr_el2"),
    (at(3, 4, 4, 0), "spsr_el2 elr_el2 - - - - - - sp_el1"),
    (at(3, 4, 5, 1), "afsr0_el2 afsr1_el2 - - - - - - esr_el2"),
    (at(3, 4, 6, 0), "far_el2 - - - hpfar_el2"),
    (at(3, 4, 10, 2), "mair_el2 - - - - - - - amair_el2"),
    (at(3, 4, 12, 0), "vbar_el2 rvbar_el2 rmr_el2"),
    (at(3, 4, 12, 9) + 5, "icc_sre_el2"),
    (at(3, 4, 12, 11), "ich_hcr_el2 ich_vtr_el2"),
    (at(3, 4, 13, 0), "- contextidr_el2 tpidr_el2"),
    (at(3, 4, 14, 0), "- - - cntvoff_el2 - - - - cnthctl_el2"),
    (at(3, 4, 14, 2), "cnthp_tval_el2 cnthp_ctl_el2 cnthp_cval_el2"),
    (at(3, 6, 1, 0), "sctlr_el3 actlr_el3 - - - - - - scr_el3 sder32_el3 cptr_el3"),
    (at(3, 6, 1, 3), "- mdcr_el3"),
    (at(3, 6, 2, 0), "ttbr0_el3 - tcr_el3"),
    (at(3, 6, 4, 0), "spsr_el3 elr_el3 - - - - - - sp_el2"),
    (at(3, 6, 5, 1), "afsr0_el3 afsr1_el3 - - - - - - esr_el3"),
    (at(3, 6, 6, 0), "far_el3"),
    (at(3, 6, 10, 2), "mair_el3 - - - - - - - amair_el3"),
    (at(3, 6, 12, 0), "vbar_el3 rvbar_el3 rmr_el3"),
    (at(3, 6, 12, 12) + 4, "icc_ctlr_el3 icc_sre_el3 - icc_igrpen1_el3"),
    (at(3, 6, 13, 0), "- - tpidr_el3"),
    (at(3, 7, 14, 2), "cntps_tval_el1 cntps_ctl_el1 cntps_cval_el1"),
];

const DATA_CACHE: &[Run] = &[
    (at(1, 0, 7, 6), "- ivac isw"),
    (at(1, 0, 7, 10) + 2, "csw"),
    (at(1, 0, 7, 14) + 2, "cisw"),
    (at(1, 3, 7, 4) + 1, "zva"),
    (at(1, 3, 7, 10) + 1, "cvac - - - - - - - cvau - - - - - - - cvap"),
    (at(1, 3, 7, 14) + 1, "civac"),
];

const TLB: &[Run] = &[
    (at(1, 0, 8, 3), "- vae1is aside1is vaae1is - vale1is - vaale1is"),
    (at(1, 0, 8, 7), "- vae1 aside1 vaae1 - vale1 - vaale1"),
    (at(1, 4, 8, 0), "- ipas2e1is - - - ipas2le1is"),
    (at(1, 4, 8, 3), "- vae2is - - - vale2is - - - ipas2e1 - - - ipas2le1"),
    (at(1, 4, 8, 7), "- vae2 - - - vale2"),
    (at(1, 6, 8, 3), "- vae3is - - - vale3is"),
    (at(1, 6, 8, 7), "- vae3 - - - vale3"),
];

const WHOLE_TLB: &[Run] = &[
    (at(1, 0, 8, 3), "vmalle1is"),
    (at(1, 0, 8, 7), "vmalle1"),
    (at(1, 4, 8, 3), "alle2is - - - alle1is - vmalls12e1is"),
    (at(1, 4, 8, 7), "alle2 - - - alle1 - vmalls12e1"),
    (at(1, 6, 8, 3), "alle3is"),
    (at(1, 6, 8, 7), "alle3"),
];

const TRANSLATIONS: &[Run] = &[
    (at(1, 0, 7, 8), "s1e1r s1e1w s1e0r s1e0w"),
    (at(1, 4, 7, 8), "s1e2r s1e2w - - s12e1r s12e1w s12e0r s12e0w"),
    (at(1, 6, 7, 8), "s1e3r s1e3w"),
];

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
            Self::SystemRegisters => SYSTEM_REGISTERS,
            Self::Masks => const { &[(at(0, 3, 4, 0) + 6, "daifset daifclr")] },
            Self::States => const { &[(at(0, 0, 4, 0) + 3, "uao pan spsel"), (at(0, 3, 4, 0) + 1, "ssbs dit")] },
            Self::DataCache => DATA_CACHE,
            Self::Translations => TRANSLATIONS,
            Self::InstructionCache => const { &[(at(1, 3, 7, 5) + 1, "ivau")] },
            Self::WholeInstructionCache => const { &[(at(1, 0, 7, 1), "ialluis"), (at(1, 0, 7, 5), "iallu")] },
            Self::Tlb => TLB,
            Self::WholeTlb => WHOLE_TLB,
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
            Self::Conditions | Self::Barriers | Self::Prefetches => number >> self.width() == 0,
            Self::SystemRegisters => number >> 15 == 1,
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
