//! What `-march` and `-mabi` choose on RISC-V.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Arch;

bitflags::bitflags! {
    /// The base integer set, and the extensions that change the code. `Zicsr` and `Zifencei` are always allowed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Extensions: u32 {
        const MULTIPLY = 1;
        const ATOMIC = 1 << 1;
        const SINGLE = 1 << 2;
        const DOUBLE = 1 << 3;
        const COMPRESSED = 1 << 4;
        /// Sums for addresses.
        const ZBA = 1 << 5;
        /// Basic bit manipulation.
        const ZBB = 1 << 6;
        /// Products without carries. From this one to `ZVE32X`, only the assembler uses the extensions.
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
        /// The least of V's subsets for small processors. tc allows every vector instruction with it.
        const ZVE32X = 1 << 15;
        /// A processor has one of these two.
        const RV32 = 1 << 16;
        const RV64 = 1 << 17;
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
    Extensions::ZVE32X, "Zve32x", "zve32x", 1, 0;
    Extensions::SVINVAL, "Svinval", "svinval", 1, 0;
};

/// Those whose instructions and registers tc takes without being asked, or that have none.
const ALWAYS_ALLOWED: &str = "i h zicsr zifencei zihintpause zicntr zihpm zvl smaia ssaia smstateen sscofpmf sstc";

/// Which floating-point arguments travel in floating-point registers. Numbered as in `e_flags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatAbi {
    /// ILP32 and LP64
    Soft,
    /// ILP32F and LP64F
    Single,
    /// ILP32D and LP64D
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Riscv {
    pub extensions: Extensions,
    pub abi: FloatAbi,
}

impl Riscv {
    pub fn usual(arch: Arch) -> Self {
        let base = if arch == Arch::Riscv32 { Extensions::RV32 } else { Extensions::RV64 };
        Self { extensions: base | Extensions::G | Extensions::COMPRESSED, abi: FloatAbi::Double }
    }

    /// Without `-mabi`, the convention is ILP32D or LP64D if the extensions allow that, and otherwise ILP32 or LP64.
    pub fn new(extensions: Extensions, abi: Option<&str>) -> Result<Self> {
        let has_double = extensions.contains(Extensions::DOUBLE);
        let Some(name) = abi else {
            return Ok(Self { extensions, abi: if has_double { FloatAbi::Double } else { FloatAbi::Soft } });
        };
        let (base, suffix) = match (name.strip_prefix("ilp32"), name.strip_prefix("lp64")) {
            (Some(suffix), _) => (Extensions::RV32, suffix),
            (_, Some(suffix)) => (Extensions::RV64, suffix),
            _ => bail!("'{name}' is no RISC-V ABI, such as 'lp64d' or 'ilp32'"),
        };
        let (abi, floats) = match suffix {
            "" => (FloatAbi::Soft, Extensions::empty()),
            "f" => (FloatAbi::Single, Extensions::SINGLE),
            "d" => (FloatAbi::Double, Extensions::DOUBLE),
            _ => bail!("tc does not support the ABI '{name}'"),
        };
        if let Some(missing) = ((base | floats) - extensions).iter().next() {
            bail!("'-mabi={name}' needs {} in '-march'", missing.title());
        }
        // Calls would preserve only half of some registers.
        ensure!(abi != FloatAbi::Single || !has_double, "tc does not support '-mabi={name}' with the D extension");
        Ok(Self { extensions, abi })
    }

    /// `e_flags`: `EF_RISCV_RVC` and `EF_RISCV_FLOAT_ABI`.
    pub fn elf_flags(self) -> u32 {
        u32::from(self.extensions.contains(Extensions::COMPRESSED)) | (self.abi as u32) << 1
    }
}

impl Extensions {
    const G: Self = Self::MULTIPLY.union(Self::ATOMIC).union(Self::SINGLE).union(Self::DOUBLE);
    const BASES: Self = Self::RV32.union(Self::RV64);

    /// Reads a name such as `rv64gc` or `rv32i2p1_m2p0_zicsr`. Other extensions only permit more, and go unused.
    pub fn parse(name: &str) -> Result<Self> {
        let (base, rest) = match name.split_at_checked(4) {
            Some(("rv32", rest)) if rest.starts_with(['i', 'g']) => (Self::RV32, rest),
            Some(("rv64", rest)) if rest.starts_with(['i', 'g']) => (Self::RV64, rest),
            _ => bail!("'{name}' does not start with 'rv32i', 'rv32g', 'rv64i' or 'rv64g'"),
        };
        Ok(base | Self::listed(rest)?)
    }

    fn listed(list: &str) -> Result<Self> {
        // These two move floating-point values to the integer registers.
        ensure!(!list.contains("zfinx") && !list.contains("zdinx"), "tc does not support Zfinx and Zdinx");
        let letters = list.split('_').flat_map(|part| part.split(['z', 's', 'x']).take(1)).flat_map(str::chars);
        let long_names =
            list.split('_').filter_map(|part| part[part.find(['z', 's', 'x'])?..].split(char::is_numeric).next());
        letters.map(Self::named).chain(long_names.map(|name| Ok(Self::with_long_name(name)))).collect()
    }

    /// The bits in an integer register.
    #[inline]
    pub fn width(self) -> i64 {
        if self.contains(Self::RV32) { 32 } else { 64 }
    }

    /// Whether a processor of this width could have an instruction that `needs` those.
    pub fn suits(self, needs: Self) -> bool {
        self.contains(needs & Self::BASES)
    }

    /// Applies `+NAME` or `-NAME`, or else starts anew from a whole name.
    pub fn changed(self, change: &str) -> Result<Self> {
        let one = || Self::listed(&change[1..]);
        Ok(match change.as_bytes() {
            [b'+', ..] => {
                // Builds try this to learn whether the assembler has an extension's instructions.
                let name = change[1..].split(char::is_numeric).next().unwrap_or_default();
                let is_known = !one()?.is_empty() || ALWAYS_ALLOWED.split(' ').any(|known| known == name);
                ensure!(is_known, "tc has no instructions of the extension '{}'", &change[1..]);
                self | one()?
            }
            b"-v" => self - Self::VECTOR - Self::ZVE32X,
            b"-d" => self - Self::DOUBLE - Self::VECTOR,
            b"-f" => self - Self::SINGLE - Self::DOUBLE - Self::VECTOR,
            [b'-', ..] => self - one()?,
            _ => Some(Self::parse(change)?).filter(|&whole| self.suits(whole)).with_context(|| {
                format!("'{change}' is not for an object of {} bits; give it to '-march'", self.width())
            })?,
        })
    }

    /// Of one extension or base, for a message.
    pub fn title(self) -> String {
        match DESCRIPTIONS.iter().find(|row| row.extension == self) {
            Some(row) => format!("the {} extension", row.title),
            None => format!("RV{}", self.width()),
        }
    }

    pub fn descriptions(self) -> impl Iterator<Item = &'static Description> {
        DESCRIPTIONS.iter().filter(move |row| self.contains(row.extension))
    }

    /// With the version of each part, as objects record it.
    pub fn name(self) -> String {
        let parts: Vec<_> = self.descriptions().map(|row| row.title.to_lowercase() + row.version).collect();
        format!("rv{}{}", self.width(), parts.join("_"))
    }

    fn with_long_name(name: &str) -> Self {
        // The digits in the names of V's subsets have gone with the version.
        let name = if name == "zve" { "zve32x" } else { name };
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
            'v' => Self::VECTOR | Self::ZVE32X | Self::SINGLE | Self::DOUBLE,
            'i' | 'h' | 'p' | '0'..='9' => Self::empty(),
            _ => bail!("unknown RISC-V extension '{letter}'"),
        })
    }
}
