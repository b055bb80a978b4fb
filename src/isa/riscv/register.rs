//! Registers and their names (psABI, "Register Convention").

/// `x0` to `x31`, then `f0` to `f31`, as DWARF numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reg(pub u8);

pub const ZERO: Reg = Reg(0);
pub const RA: Reg = Reg(1);
pub const SP: Reg = Reg(2);
pub const GP: Reg = Reg(3);
pub const TP: Reg = Reg(4);
pub const T0: Reg = Reg(5);
pub const T1: Reg = Reg(6);
pub const S0: Reg = Reg(8);
pub const F0: Reg = Reg(32);

const NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "s2",
    "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6", "ft0", "ft1", "ft2", "ft3", "ft4",
    "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4",
    "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

impl Reg {
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    /// By its name in the psABI, or as `x5` or `f5`.
    pub fn find(name: &[u8]) -> Option<Self> {
        let number = match *name {
            [b'f', b'p'] => return Some(S0),
            [b'x' | b'f', units @ b'0'..=b'9'] => units - b'0',
            [b'x' | b'f', tens @ b'1'..=b'3', units @ b'0'..=b'9'] => (tens - b'0') * 10 + units - b'0',
            _ => return NAMES.iter().position(|known| known.as_bytes() == name).map(|index| Self(index as u8)),
        };
        (number < 32).then(|| Self(number + if name[0] == b'f' { F0.0 } else { 0 }))
    }
}
