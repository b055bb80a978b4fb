//! The names of control and status registers (privileged specification, "CSR Listing").

use std::ops::RangeInclusive;

/// Names for the registers from a number on. A dot stands for one that has none.
const RUNS: &[(u16, &str)] = &[
    (0x001, "fflags frm fcsr"),
    (0x008, "vstart vxsat vxrm . . . . vcsr . . . . . seed"),
    (0x100, "sstatus . sedeleg sideleg sie stvec scounteren . . . senvcfg"),
    (0x140, "sscratch sepc scause stval sip"),
    (0x14d, "stimecmp . . siselect sireg"),
    (0x15c, "stopei"),
    (0x180, "satp"),
    (0x200, "vsstatus . . . vsie vstvec"),
    (0x240, "vsscratch vsepc vscause vstval vsip"),
    (0x24d, "vstimecmp . . vsiselect vsireg"),
    (0x25c, "vstopei"),
    (0x280, "vsatp"),
    (0x300, "mstatus misa medeleg mideleg mie mtvec mcounteren . mvien mvip menvcfg"),
    (0x320, "mcountinhibit"),
    (0x340, "mscratch mepc mcause mtval mip . . . . . mtinst mtval2"),
    (0x350, "miselect mireg"),
    (0x35c, "mtopei"),
    (0x5a8, "scontext"),
    (0x600, "hstatus . hedeleg hideleg hie htimedelta hcounteren hgeie hvien hvictl henvcfg"),
    (0x643, "htval hip hvip hviprio1 hviprio2 . . htinst"),
    (0x680, "hgatp"),
    (0x6a8, "hcontext"),
    (0x747, "mseccfg"),
    (0x7a0, "tselect tdata1 tdata2 tdata3 tinfo tcontrol . . mcontext . mscontext"),
    (0x7b0, "dcsr dpc dscratch0 dscratch1"),
    (0xb00, "mcycle . minstret"),
    (0xc00, "cycle time instret"),
    (0xc20, "vl vtype vlenb"),
    (0xda0, "scountovf"),
    (0xdb0, "stopi"),
    (0xe12, "hgeip"),
    (0xeb0, "vstopi"),
    (0xf11, "mvendorid marchid mimpid mhartid mconfigptr"),
    (0xfb0, "mtopi"),
    // The upper halves, on RV32.
    (0x114, "sieh"),
    (0x154, "siph . . . . . . . . stimecmph"),
    (0x214, "vsieh"),
    (0x254, "vsiph . . . . . . . . vstimecmph"),
    (0x310, "mstatush . . midelegh mieh . . . mvienh mviph menvcfgh"),
    (0x354, "miph"),
    (0x613, "hidelegh . htimedeltah . . hvienh . henvcfgh"),
    (0x655, "hviph hviprio1h hviprio2h"),
    (0x757, "mseccfgh"),
    (0xb80, "mcycleh . minstreth"),
    (0xc80, "cycleh timeh instreth"),
    // Older names, which are only read.
    (0x143, "sbadaddr"),
    (0x180, "sptbr"),
    (0x343, "mbadaddr"),
];

/// Numbered registers: where number 0 would be, what comes before and after the number, and the numbers.
const FAMILIES: &[(u16, [&str; 2], RangeInclusive<u16>)] = &[
    (0x10c, ["sstateen", ""], 0..=3),
    (0x30c, ["mstateen", ""], 0..=3),
    (0x31c, ["mstateen", "h"], 0..=3),
    (0x320, ["mhpmevent", ""], 3..=31),
    (0x3a0, ["pmpcfg", ""], 0..=15),
    (0x3b0, ["pmpaddr", ""], 0..=63),
    (0x60c, ["hstateen", ""], 0..=3),
    (0x61c, ["hstateen", "h"], 0..=3),
    (0x720, ["mhpmevent", "h"], 3..=31),
    (0xb00, ["mhpmcounter", ""], 3..=31),
    (0xb80, ["mhpmcounter", "h"], 3..=31),
    (0xc00, ["hpmcounter", ""], 3..=31),
    (0xc80, ["hpmcounter", "h"], 3..=31),
];

fn singles() -> impl Iterator<Item = (u16, &'static str)> {
    RUNS.iter().flat_map(|&(first, names)| (first..).zip(names.split(' '))).filter(|entry| entry.1 != ".")
}

pub fn find(name: &[u8]) -> Option<u16> {
    let name = str::from_utf8(name).ok()?;
    singles().find(|&(_, known)| known == name).map(|(number, _)| number).or_else(|| {
        FAMILIES.iter().find_map(|(base, [stem, end], members)| {
            Some(
                base + name
                    .strip_prefix(stem)?
                    .strip_suffix(end)?
                    .parse()
                    .ok()
                    .filter(|index| members.contains(index))?,
            )
        })
    })
}

/// The register's name, or its number if it has none.
pub fn name(number: u16) -> String {
    let family = FAMILIES.iter().find(|(base, _, members)| members.contains(&number.wrapping_sub(*base)));
    match (singles().find(|entry| entry.0 == number), family) {
        (Some((_, name)), _) => name.into(),
        (_, Some((base, [stem, end], _))) => format!("{stem}{}{end}", number - base),
        _ => format!("{number:#x}"),
    }
}
