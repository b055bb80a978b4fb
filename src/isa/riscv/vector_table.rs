//! The instructions of the V extension (RISC-V Instruction Set Manual, volume I, "Vector Instruction Listing").

use super::vector::Operand::{self, *};
use super::vector::{Form, UNMASKED};

const VD: Operand = Vector(7);
const VS1: Operand = Vector(15);
const VS2: Operand = Vector(20);
const RD: Operand = Integer(7);
const RS1: Operand = Integer(15);
const RS2: Operand = Integer(20);

/// The opcode and `funct3` of the three classes of arithmetic on two vectors. With a scalar, `funct3` is 4 more.
const OPI: u32 = 0x0057;
const OPF: u32 = 0x1057;
const OPM: u32 = 0x2057;
const SCALAR: u32 = 0x4000;
const OPI_IMMEDIATE: u32 = 0x3057;
const LOAD: u32 = 0x07;
const STORE: u32 = 0x27;

/// A class, the `funct6` of a first name, it and those of the next numbers, and the suffixes that they all come with.
/// `-` skips a number. In a suffix, `u` stands for an `i` without a sign.
type Run = (u32, u32, &'static str, &'static str);

/// `vd, vs2, vs1`
const ARITHMETIC: &[Run] = &[
    (OPI, 0x00, "vadd", "vv vx vi"),
    (OPI, 0x02, "vsub - vminu vmin vmaxu vmax", "vv vx"),
    (OPI, 0x03, "vrsub", "vx vi"),
    (OPI, 0x09, "vand vor vxor", "vv vx vi"),
    (OPI, 0x0c, "vrgather", "vv vx vu"),
    (OPI, 0x0e, "vrgatherei16", "vv"),
    (OPI, 0x0e, "vslideup vslidedown", "vx vu"),
    (OPI, 0x10, "vadc vmadc", "vvm vxm vim"),
    (OPI, 0x12, "vsbc vmsbc", "vvm vxm"),
    (OPI, 0x17, "vmerge", "vvm vxm vim"),
    (OPI, 0x18, "vmseq vmsne - - vmsleu vmsle - - vsaddu vsadd", "vv vx vi"),
    (OPI, 0x1a, "vmsltu vmslt", "vv vx"),
    (OPI, 0x1e, "vmsgtu vmsgt", "vx vi"),
    (OPI, 0x22, "vssubu vssub - - - vsmul", "vv vx"),
    (OPI, 0x25, "vsll - - vsrl vsra vssrl vssra", "vv vx vu"),
    (OPI, 0x2c, "vnsrl vnsra vnclipu vnclip", "wv wx wu"),
    (OPI, 0x30, "vwredsumu vwredsum", "vs"),
    (OPM, 0x00, "vredsum vredand vredor vredxor vredminu vredmin vredmaxu vredmax", "vs"),
    (OPM, 0x08, "vaaddu vaadd vasubu vasub", "vv vx"),
    (OPM, 0x0e, "vslide1up vslide1down", "vx"),
    (OPM, 0x20, "vdivu vdiv vremu vrem vmulhu vmul vmulhsu vmulh", "vv vx"),
    (OPM, 0x30, "vwaddu vwadd vwsubu vwsub - - - - vwmulu - vwmulsu vwmul", "vv vx"),
    (OPM, 0x34, "vwaddu vwadd vwsubu vwsub", "wv wx"),
    (OPF, 0x00, "vfadd - vfsub - vfmin - vfmax - vfsgnj vfsgnjn vfsgnjx", "vv vf"),
    (OPF, 0x01, "vfredusum - vfredosum - vfredmin - vfredmax", "vs"),
    (OPF, 0x0e, "vfslide1up vfslide1down", "vf"),
    (OPF, 0x17, "vfmerge", "vfm"),
    (OPF, 0x18, "vmfeq vmfle - vmflt vmfne - - - vfdiv - - - vfmul", "vv vf"),
    (OPF, 0x1d, "vmfgt - vmfge - vfrdiv - - - - - vfrsub", "vf"),
    (OPF, 0x30, "vfwadd - vfwsub - - - - - vfwmul", "vv vf"),
    (OPF, 0x31, "vfwredusum - vfwredosum", "vs"),
    (OPF, 0x34, "vfwadd - vfwsub", "wv wf"),
];

/// The same, but with no mask.
const ON_ALL_LANES: &[Run] = &[
    (OPI, 0x11, "vmadc", "vv vx vi"),
    (OPI, 0x13, "vmsbc", "vv vx"),
    (OPM, 0x17, "vcompress", "vm"),
    (OPM, 0x18, "vmandn vmand vmor vmxor vmorn vmnand vmnor vmxnor", "mm"),
];

/// `vd, vs1, vs2`
const MULTIPLY_ADDS: &[Run] = &[
    (OPM, 0x29, "vmadd - vnmsub - vmacc - vnmsac", "vv vx"),
    (OPM, 0x3c, "vwmaccu vwmacc - vwmaccsu", "vv vx"),
    (OPM, 0x3e, "vwmaccus", "vx"),
    (OPF, 0x28, "vfmadd vfnmadd vfmsub vfnmsub vfmacc vfnmacc vfmsac vfnmsac", "vv vf"),
    (OPF, 0x3c, "vfwmacc vfwnmacc vfwmsac vfwnmsac", "vv vf"),
];

/// `vd, vs2`: the bits of a first name, and it and those that have the next numbers in the place of `vs1`.
const UNARY: &[(u32, &str)] = &[
    (0x4801_2057, "vzext.vf8 vsext.vf8 vzext.vf4 vsext.vf4 vzext.vf2 vsext.vf2"),
    (0x5000_a057, "vmsbf.m vmsof.m vmsif.m"),
    (0x5008_2057, "viota.m"),
    (0x4800_1057, "vfcvt.xu.f.v vfcvt.x.f.v vfcvt.f.xu.v vfcvt.f.x.v - - vfcvt.rtz.xu.f.v vfcvt.rtz.x.f.v"),
    (0x4804_1057, "vfwcvt.xu.f.v vfwcvt.x.f.v vfwcvt.f.xu.v vfwcvt.f.x.v vfwcvt.f.f.v"),
    (0x4807_1057, "vfwcvt.rtz.xu.f.v vfwcvt.rtz.x.f.v"),
    (0x4808_1057, "vfncvt.xu.f.w vfncvt.x.f.w vfncvt.f.xu.w vfncvt.f.x.w vfncvt.f.f.w vfncvt.rod.f.f.w"),
    (0x480b_1057, "vfncvt.rtz.xu.f.w vfncvt.rtz.x.f.w"),
    (0x4c00_1057, "vfsqrt.v - - - vfrsqrt7.v vfrec7.v"),
    (0x4c08_1057, "vfclass.v"),
];

type Row = (&'static str, u32, &'static [Operand]);

const SINGLES: &[Row] = &[
    ("vsetvli", 0x0000_7057, &[RD, RS1, Type(11)]),
    ("vsetivli", 0xc000_7057, &[RD, Unsigned, Type(10)]),
    ("vsetvl", 0x8000_7057, &[RD, RS1, RS2]),
    ("vlm.v", 0x02b0_0007, &[VD, Address]),
    ("vsm.v", 0x02b0_0027, &[VD, Address]),
    ("vmv.v.v", 0x5e00_0057, &[VD, VS1]),
    ("vmv.v.x", 0x5e00_4057, &[VD, RS1]),
    ("vmv.v.i", 0x5e00_3057, &[VD, Signed]),
    ("vfmv.v.f", 0x5e00_5057, &[VD, Float(15)]),
    ("vmv.x.s", 0x4200_2057, &[RD, VS2]),
    ("vmv.s.x", 0x4200_6057, &[VD, RS1]),
    ("vfmv.f.s", 0x4200_1057, &[Float(7), VS2]),
    ("vfmv.s.f", 0x4200_5057, &[VD, Float(15)]),
    ("vmv1r.v", 0x9e00_3057, &[VD, VS2]),
    ("vmv2r.v", 0x9e00_b057, &[VD, VS2]),
    ("vmv4r.v", 0x9e01_b057, &[VD, VS2]),
    ("vmv8r.v", 0x9e03_b057, &[VD, VS2]),
    ("vcpop.m", 0x4008_2057, &[RD, VS2, Mask]),
    ("vfirst.m", 0x4008_a057, &[RD, VS2, Mask]),
    ("vid.v", 0x5008_a057, &[VD, Mask]),
];

/// The aliases that disassembly prefers.
const PREFERRED: &[Row] = &[
    ("vl1r.v", 0x0280_0007, &[VD, Address]),
    ("vl2r.v", 0x2280_0007, &[VD, Address]),
    ("vl4r.v", 0x6280_0007, &[VD, Address]),
    ("vl8r.v", 0xe280_0007, &[VD, Address]),
    ("vneg.v", 0x0c00_4057, &[VD, VS2, Mask]),
    ("vnot.v", 0x2c0f_b057, &[VD, VS2, Mask]),
    ("vwcvtu.x.x.v", 0xc000_6057, &[VD, VS2, Mask]),
    ("vwcvt.x.x.v", 0xc400_6057, &[VD, VS2, Mask]),
    ("vncvt.x.x.w", 0xb000_4057, &[VD, VS2, Mask]),
    ("vfneg.v", 0x2400_1057, &[VD, VS2, Twin(15), Mask]),
    ("vfabs.v", 0x2800_1057, &[VD, VS2, Twin(15), Mask]),
    ("vmmv.m", 0x6600_2057, &[VD, VS2, Twin(15)]),
    ("vmnot.m", 0x7600_2057, &[VD, VS2, Twin(15)]),
    ("vmclr.m", 0x6e00_2057, &[VD, Twin(20), Twin(15)]),
    ("vmset.m", 0x7e00_2057, &[VD, Twin(20), Twin(15)]),
];

/// The aliases that only the assembler knows.
const ACCEPTED: &[Row] = &[
    ("vmsgtu.vv", 0x6800_0057, &[VD, VS1, VS2, Mask]),
    ("vmsgt.vv", 0x6c00_0057, &[VD, VS1, VS2, Mask]),
    ("vmsgeu.vv", 0x7000_0057, &[VD, VS1, VS2, Mask]),
    ("vmsge.vv", 0x7400_0057, &[VD, VS1, VS2, Mask]),
    ("vmfgt.vv", 0x6c00_1057, &[VD, VS1, VS2, Mask]),
    ("vmfge.vv", 0x6400_1057, &[VD, VS1, VS2, Mask]),
    ("vmslt.vi", 0x7400_3057, &[VD, VS2, Successor, Mask]),
    ("vmsge.vi", 0x7c00_3057, &[VD, VS2, Successor, Mask]),
];

/// The bits in a lane, and the `funct3` of an access to it.
const WIDTHS: [(u8, u32); 4] = [(8, 0x0000), (16, 0x5000), (32, 0x6000), (64, 0x7000)];

#[derive(Default)]
struct Table(Vec<Form>);

pub fn forms() -> Vec<Form> {
    let mut table = Table::default();
    table.add_rows(PREFERRED, true);
    table.add_rows(SINGLES, false);
    table.add_runs(ARITHMETIC, 0, |source| vec![VD, VS2, source, Mask]);
    table.add_runs(ON_ALL_LANES, UNMASKED, |source| vec![VD, VS2, source]);
    table.add_runs(MULTIPLY_ADDS, 0, |source| vec![VD, source, VS2, Mask]);
    for &(first, names) in UNARY {
        for (number, name) in numbered(0, names) {
            table.add(name.into(), first + (number << 15), &[VD, VS2, Mask]);
        }
    }
    table.add_accesses("vl", LOAD);
    table.add_accesses("vs", STORE);
    table.add_whole_registers();
    table.add_rows(ACCEPTED, true);
    table.0
}

fn numbered(first: u32, names: &str) -> impl Iterator<Item = (u32, &str)> {
    (first..).zip(names.split(' ')).filter(|&(_, name)| name != "-")
}

impl Table {
    fn add(&mut self, name: String, bits: u32, operands: &[Operand]) {
        self.0.push(Form { name, bits, operands: operands.into(), is_alias: false });
    }

    fn add_rows(&mut self, rows: &[Row], is_alias: bool) {
        let form =
            |&(name, bits, operands): &Row| Form { name: name.into(), bits, operands: operands.into(), is_alias };
        self.0.extend(rows.iter().map(form));
    }

    fn add_runs(&mut self, runs: &[Run], bits: u32, operands: fn(Operand) -> Vec<Operand>) {
        for &(class, first, names, suffixes) in runs {
            for suffix in suffixes.split(' ') {
                let (kind, source) = match suffix.as_bytes()[1] {
                    b'x' => (class | SCALAR, RS1),
                    b'f' => (class | SCALAR, Float(15)),
                    b'i' => (OPI_IMMEDIATE, Signed),
                    b'u' => (OPI_IMMEDIATE, Unsigned),
                    _ => (class, VS1),
                };
                let takes_carry = suffix.len() == 3;
                let operands = if takes_carry { vec![VD, VS2, source, Carry] } else { operands(source) };
                let suffix = suffix.replace('u', "i");
                for (funct6, name) in numbered(first, names) {
                    self.add(format!("{name}.{suffix}"), funct6 << 26 | kind | bits, &operands);
                }
            }
        }
    }

    /// With each way of addressing, of single lanes and of segments of up to eight fields.
    fn add_accesses(&mut self, start: &str, opcode: u32) {
        for (lane, funct3) in WIDTHS {
            for fields in 1..=8 {
                let segment = if fields == 1 { String::new() } else { format!("seg{fields}") };
                let bits = (fields - 1) << 29 | funct3 | opcode;
                self.add(format!("{start}{segment}e{lane}.v"), bits, &[VD, Address, Mask]);
                self.add(format!("{start}ux{segment}ei{lane}.v"), bits | 1 << 26, &[VD, Address, VS2, Mask]);
                self.add(format!("{start}s{segment}e{lane}.v"), bits | 2 << 26, &[VD, Address, RS2, Mask]);
                self.add(format!("{start}ox{segment}ei{lane}.v"), bits | 3 << 26, &[VD, Address, VS2, Mask]);
                if opcode == LOAD {
                    self.add(format!("{start}{segment}e{lane}ff.v"), bits | 0x10 << 20, &[VD, Address, Mask]);
                }
            }
        }
    }

    fn add_whole_registers(&mut self) {
        for count in [1, 2, 4, 8] {
            let bits = (count - 1) << 29 | UNMASKED | 8 << 20;
            self.add(format!("vs{count}r.v"), bits | STORE, &[VD, Address]);
            for (lane, funct3) in WIDTHS {
                self.add(format!("vl{count}re{lane}.v"), bits | funct3 | LOAD, &[VD, Address]);
            }
        }
    }
}
