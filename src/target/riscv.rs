//! What `-march` and `-mabi` choose on RISC-V.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// Those beyond the base integer set that change the code. `Zicsr` and `Zifencei` are always allowed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Extensions: u8 {
        const MULTIPLY = 1;
        const ATOMIC = 1 << 1;
        const SINGLE = 1 << 2;
        const DOUBLE = 1 << 3;
        const COMPRESSED = 1 << 4;
        /// Sums for addresses.
        const ZBA = 1 << 5;
        /// Basic bit manipulation.
        const ZBB = 1 << 6;
    }
}

/// Whether floating-point arguments travel in floating-point registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatAbi {
    /// LP64
    Soft,
    /// LP64D
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Riscv {
    pub extensions: Extensions,
    pub abi: FloatAbi,
}

impl Default for Riscv {
    fn default() -> Self {
        Self { extensions: Extensions::GC, abi: FloatAbi::Double }
    }
}

impl Riscv {
    /// Without `-mabi`, the convention is the best that the extensions allow.
    pub fn new(extensions: Option<Extensions>, abi: Option<FloatAbi>) -> Result<Self> {
        let extensions = extensions.unwrap_or(Extensions::GC);
        let has_double = extensions.contains(Extensions::DOUBLE);
        let abi = abi.unwrap_or(if has_double { FloatAbi::Double } else { FloatAbi::Soft });
        ensure!(has_double || abi == FloatAbi::Soft, "'-mabi=lp64d' needs the D extension in '-march'");
        Ok(Self { extensions, abi })
    }

    /// `e_flags`: `EF_RISCV_RVC` and `EF_RISCV_FLOAT_ABI_DOUBLE`.
    pub fn elf_flags(self) -> u32 {
        u32::from(self.extensions.contains(Extensions::COMPRESSED)) | if self.abi == FloatAbi::Double { 4 } else { 0 }
    }
}

impl Extensions {
    /// The default.
    const GC: Self = Self::all().difference(Self::ZBA).difference(Self::ZBB);

    /// Reads a name such as `rv64gc` or `rv64i2p1_m2p0_zicsr`. Other extensions only permit more, and go unused.
    pub fn parse(name: &str) -> Result<Self> {
        let rest = name.strip_prefix("rv64").filter(|rest| rest.starts_with(['i', 'g']));
        let rest = rest.with_context(|| format!("'{name}' does not start with 'rv64i' or 'rv64g'"))?;
        // These two move floating-point values to the integer registers.
        ensure!(!rest.contains("zfinx") && !rest.contains("zdinx"), "tc does not support Zfinx and Zdinx");
        let letters = rest.split('_').flat_map(|part| part.split(['z', 's', 'x']).take(1)).flat_map(str::chars);
        let long_names = rest.split('_').filter_map(|part| part[part.find('z')?..].split(char::is_numeric).next());
        letters.map(Self::named).chain(long_names.map(|name| Ok(Self::with_long_name(name)))).collect()
    }

    /// Applies `+NAME` or `-NAME`, or else starts anew from a whole name.
    pub fn changed(self, change: &str) -> Result<Self> {
        let one = || Self::parse(&format!("rv64i_{}", &change[1..]));
        Ok(match change.as_bytes() {
            [b'+', ..] => self | one()?,
            b"-d" => self - Self::DOUBLE,
            b"-f" => self - Self::SINGLE - Self::DOUBLE,
            [b'-', ..] => self - one()?,
            _ => Self::parse(change)?,
        })
    }

    /// Of one extension.
    pub fn title(self) -> &'static str {
        ["M", "A", "F", "D", "C", "Zba", "Zbb"][self.bits().trailing_zeros() as usize]
    }

    /// With the version of each part, as objects record it.
    pub fn name(self) -> String {
        let mut name = "rv64i2p1".to_owned();
        for (extension, part) in [
            (Self::MULTIPLY, "_m2p0"),
            (Self::ATOMIC, "_a2p1"),
            (Self::SINGLE, "_f2p2"),
            (Self::DOUBLE, "_d2p2"),
            (Self::COMPRESSED, "_c2p0"),
            (Self::empty(), "_zicsr2p0_zifencei2p0"),
            (Self::ZBA, "_zba1p0"),
            (Self::ZBB, "_zbb1p0"),
        ] {
            if self.contains(extension) {
                name += part;
            }
        }
        name
    }

    fn with_long_name(name: &str) -> Self {
        match name {
            "zba" => Self::ZBA,
            "zbb" => Self::ZBB,
            _ => Self::empty(),
        }
    }

    fn named(letter: char) -> Result<Self> {
        Ok(match letter {
            'g' => Self::MULTIPLY | Self::ATOMIC | Self::SINGLE | Self::DOUBLE,
            'm' => Self::MULTIPLY,
            'a' => Self::ATOMIC,
            'f' => Self::SINGLE,
            'd' | 'q' => Self::SINGLE | Self::DOUBLE,
            'c' => Self::COMPRESSED,
            'b' => Self::ZBA | Self::ZBB,
            'i' | 'h' | 'v' | 'p' | '0'..='9' => Self::empty(),
            _ => bail!("unknown RISC-V extension '{letter}'"),
        })
    }
}

impl FloatAbi {
    pub fn parse(name: &str) -> Result<Self> {
        match name {
            "lp64" => Ok(Self::Soft),
            "lp64d" => Ok(Self::Double),
            _ => bail!("tc supports the ABIs 'lp64' and 'lp64d', not '{name}'"),
        }
    }
}
