//! What `-march` and `-mabi` choose on RISC-V.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// Those beyond the base integer set that change the code. `Zicsr` and `Zifencei` are always allowed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Extensions: u16 {
        const MULTIPLY = 1;
        const ATOMIC = 1 << 1;
        const SINGLE = 1 << 2;
        const DOUBLE = 1 << 3;
        const COMPRESSED = 1 << 4;
        /// Sums for addresses.
        const ZBA = 1 << 5;
        /// Basic bit manipulation.
        const ZBB = 1 << 6;
        /// Products without carries. The compiler uses none from here on.
        const ZBC = 1 << 7;
        /// Single bits.
        const ZBS = 1 << 8;
        /// Managing, prefetching and zeroing the blocks of caches.
        const ZICBOM = 1 << 9;
        const ZICBOP = 1 << 10;
        const ZICBOZ = 1 << 11;
        /// Waiting for a store.
        const ZAWRS = 1 << 12;
        /// Finer invalidation of translations.
        const SVINVAL = 1 << 13;
        const VECTOR = 1 << 14;
    }
}

/// An extension as the specification names it.
pub struct Description {
    /// Empty for those that are always allowed.
    pub extension: Extensions,
    pub title: &'static str,
    pub version: &'static str,
    /// The macro that tests for it, and the version as that macro gives it.
    pub test_macro: (&'static str, &'static str),
}

macro_rules! descriptions {
    ($($extension:expr, $title:literal, $name:literal, $major:literal, $minor:literal;)*) => {
        &[$(Description {
            extension: $extension,
            title: $title,
            version: concat!($major, "p", $minor),
            test_macro: (concat!("__riscv_", $name), concat!($major, "00", $minor, "000")),
        },)*]
    };
}

/// In the order that they have in a name.
const DESCRIPTIONS: &[Description] = descriptions! {
    Extensions::empty(), "I", "i", 2, 1;
    Extensions::MULTIPLY, "M", "m", 2, 0;
    Extensions::ATOMIC, "A", "a", 2, 1;
    Extensions::SINGLE, "F", "f", 2, 2;
    Extensions::DOUBLE, "D", "d", 2, 2;
    Extensions::COMPRESSED, "C", "c", 2, 0;
    Extensions::VECTOR, "V", "v", 1, 0;
    Extensions::ZICBOM, "Zicbom", "zicbom", 1, 0;
    Extensions::ZICBOP, "Zicbop", "zicbop", 1, 0;
    Extensions::ZICBOZ, "Zicboz", "zicboz", 1, 0;
    Extensions::empty(), "Zicsr", "zicsr", 2, 0;
    Extensions::empty(), "Zifencei", "zifencei", 2, 0;
    Extensions::ZAWRS, "Zawrs", "zawrs", 1, 0;
    Extensions::ZBA, "Zba", "zba", 1, 0;
    Extensions::ZBB, "Zbb", "zbb", 1, 0;
    Extensions::ZBC, "Zbc", "zbc", 1, 0;
    Extensions::ZBS, "Zbs", "zbs", 1, 0;
    Extensions::SVINVAL, "Svinval", "svinval", 1, 0;
};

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
    const GC: Self = Self::G.union(Self::COMPRESSED);
    const G: Self = Self::MULTIPLY.union(Self::ATOMIC).union(Self::SINGLE).union(Self::DOUBLE);

    /// Reads a name such as `rv64gc` or `rv64i2p1_m2p0_zicsr`. Other extensions only permit more, and go unused.
    pub fn parse(name: &str) -> Result<Self> {
        let rest = name.strip_prefix("rv64").filter(|rest| rest.starts_with(['i', 'g']));
        let rest = rest.with_context(|| format!("'{name}' does not start with 'rv64i' or 'rv64g'"))?;
        // These two move floating-point values to the integer registers.
        ensure!(!rest.contains("zfinx") && !rest.contains("zdinx"), "tc does not support Zfinx and Zdinx");
        let letters = rest.split('_').flat_map(|part| part.split(['z', 's', 'x']).take(1)).flat_map(str::chars);
        let long_names =
            rest.split('_').filter_map(|part| part[part.find(['z', 's', 'x'])?..].split(char::is_numeric).next());
        letters.map(Self::named).chain(long_names.map(|name| Ok(Self::with_long_name(name)))).collect()
    }

    /// Applies `+NAME` or `-NAME`, or else starts anew from a whole name.
    pub fn changed(self, change: &str) -> Result<Self> {
        let one = || Self::parse(&format!("rv64i_{}", &change[1..]));
        Ok(match change.as_bytes() {
            [b'+', ..] => self | one()?,
            b"-v" => self - Self::VECTOR,
            b"-d" => self - Self::DOUBLE - Self::VECTOR,
            b"-f" => self - Self::SINGLE - Self::DOUBLE - Self::VECTOR,
            [b'-', ..] => self - one()?,
            _ => Self::parse(change)?,
        })
    }

    /// Of one extension.
    pub fn title(self) -> &'static str {
        DESCRIPTIONS.iter().find(|row| row.extension == self).map_or("", |row| row.title)
    }

    pub fn descriptions(self) -> impl Iterator<Item = &'static Description> {
        DESCRIPTIONS.iter().filter(move |row| self.contains(row.extension))
    }

    /// With the version of each part, as objects record it.
    pub fn name(self) -> String {
        let parts: Vec<_> = self.descriptions().map(|row| row.title.to_lowercase() + row.version).collect();
        format!("rv64{}", parts.join("_"))
    }

    fn with_long_name(name: &str) -> Self {
        DESCRIPTIONS.iter().find(|row| row.title.eq_ignore_ascii_case(name)).map_or(Self::empty(), |row| row.extension)
    }

    fn named(letter: char) -> Result<Self> {
        Ok(match letter {
            'g' => Self::G,
            'm' => Self::MULTIPLY,
            'a' => Self::ATOMIC,
            'f' => Self::SINGLE,
            'd' | 'q' => Self::SINGLE | Self::DOUBLE,
            'c' => Self::COMPRESSED,
            'b' => Self::ZBA | Self::ZBB | Self::ZBS,
            'v' => Self::VECTOR | Self::SINGLE | Self::DOUBLE,
            'i' | 'h' | 'p' | '0'..='9' => Self::empty(),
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
