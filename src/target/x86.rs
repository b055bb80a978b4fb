//! x86's processors and extensions. tc knows an extension if it has instructions or intrinsics for it.

use serde::{Deserialize, Serialize};

use self::Extensions as E;
use super::{Arch, Features, Restrictions};

bitflags::bitflags! {
    /// Each is named as in its macro, such as `__SSE4_1__`, and comes after those that it builds on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Extensions: u64 {
        const XSAVE = 1;
        const XSAVEOPT = 1 << 1;
        const XSAVEC = 1 << 2;
        const XSAVES = 1 << 3;
        const FSGSBASE = 1 << 4;
        const MOVBE = 1 << 5;
        const PRFCHW = 1 << 6;
        const CLFLUSHOPT = 1 << 7;
        const CLWB = 1 << 8;
        const CLZERO = 1 << 9;
        const CLDEMOTE = 1 << 10;
        const RDPID = 1 << 11;
        const RTM = 1 << 12;
        const TSXLDTRK = 1 << 13;
        const PKU = 1 << 14;
        const MWAITX = 1 << 15;
        const WAITPKG = 1 << 16;
        const SERIALIZE = 1 << 17;
        const MOVDIRI = 1 << 18;
        const MOVDIR64B = 1 << 19;
        const ENQCMD = 1 << 20;
        const WBNOINVD = 1 << 21;
        const PTWRITE = 1 << 22;
        const SHSTK = 1 << 23;
        const UINTR = 1 << 24;
        const SSE = 1 << 25;
        const SSE2 = 1 << 26;
        const SSE3 = 1 << 27;
        const SSSE3 = 1 << 28;
        const SSE4_1 = 1 << 29;
        const SSE4_2 = 1 << 30;
        const POPCNT = 1 << 31;
        const CRC32 = 1 << 32;
        const AES = 1 << 33;
        const PCLMUL = 1 << 34;
        const SHA = 1 << 35;
        const AVX = 1 << 36;
        const AVX2 = 1 << 37;
        const FMA = 1 << 38;
        const BMI = 1 << 39;
        const BMI2 = 1 << 40;
        const LZCNT = 1 << 41;
        const ADX = 1 << 42;
        const RDRND = 1 << 43;
        const RDSEED = 1 << 44;
        const F16C = 1 << 45;
        const GFNI = 1 << 46;
        const VAES = 1 << 47;
        const VPCLMULQDQ = 1 << 48;
        const AVX512F = 1 << 49;
        const AVX512CD = 1 << 50;
        const AVX512DQ = 1 << 51;
        const AVX512BW = 1 << 52;
        const AVX512VL = 1 << 53;
        const AVX512IFMA = 1 << 54;
        const AVX512VBMI = 1 << 55;
        const AVX512VBMI2 = 1 << 56;
        const AVX512VNNI = 1 << 57;
        const AVX512BITALG = 1 << 58;
        const AVX512VPOPCNTDQ = 1 << 59;
    }
}

/// Each extension with one that it builds on. Those that tc has no intrinsics for are here too, since a function that
/// may use one may use what is below it.
const FOUNDATIONS: [(&str, &str); 41] = [
    ("sse2", "sse"),
    ("sse3", "sse2"),
    ("ssse3", "sse3"),
    ("sse4.1", "ssse3"),
    ("sse4.2", "sse4.1"),
    ("sse4", "sse4.2"),
    ("sse4a", "sse3"),
    ("aes", "sse2"),
    ("pclmul", "sse2"),
    ("sha", "sse2"),
    ("avx", "sse4.2"),
    ("avx", "xsave"),
    ("xsaveopt", "xsave"),
    ("xsavec", "xsave"),
    ("xsaves", "xsave"),
    ("avx2", "avx"),
    ("fma", "avx"),
    ("f16c", "avx"),
    ("fma4", "avx"),
    ("xop", "avx"),
    ("avxvnni", "avx2"),
    ("avx512f", "avx2"),
    ("avx512cd", "avx512f"),
    ("avx512dq", "avx512f"),
    ("avx512bw", "avx512f"),
    ("avx512vl", "avx512f"),
    ("avx512ifma", "avx512f"),
    ("avx512vbmi", "avx512bw"),
    ("avx512vbmi2", "avx512f"),
    ("avx512vnni", "avx512f"),
    ("avx512bitalg", "avx512f"),
    ("avx512vpopcntdq", "avx512f"),
    ("avx512bf16", "avx512bw"),
    ("avx512fp16", "avx512bw"),
    ("avx512vp2intersect", "avx512dq"),
    ("avx512er", "avx512f"),
    ("avx512pf", "avx512f"),
    ("avx5124fmaps", "avx512f"),
    ("avx5124vnniw", "avx512f"),
    ("abm", "lzcnt"),
    ("abm", "popcnt"),
];

impl Extensions {
    /// Those that work on general registers.
    const SCALAR: Self = Self::all().difference(Self::union_of(&[
        Self::SSE,
        Self::SSE2,
        Self::SSE3,
        Self::SSSE3,
        Self::SSE4_1,
        Self::SSE4_2,
        Self::AES,
        Self::PCLMUL,
        Self::SHA,
        Self::AVX,
        Self::AVX2,
        Self::FMA,
        Self::F16C,
        Self::GFNI,
        Self::VAES,
        Self::VPCLMULQDQ,
        COMMON_AVX512,
        LATER_AVX512,
    ]));
    /// These come with SSE4.2, unless they are turned off.
    const COUNTING: Self = Self::POPCNT.union(Self::CRC32);
    const BIT_MANIPULATION: Self = Self::BMI.union(Self::BMI2).union(Self::LZCNT);

    const fn union_of(sets: &[Self]) -> Self {
        match sets {
            [] => Self::empty(),
            [first, rest @ ..] => first.union(Self::union_of(rest)),
        }
    }

    /// As in `-msse4.1`.
    fn named(name: &str) -> Option<Self> {
        Self::from_name(&name.to_uppercase().replace('.', "_")).filter(|_| !name.contains(char::is_uppercase))
    }

    /// How flags and attributes name the latest of these.
    pub fn latest_name(self) -> Option<String> {
        let chief = if self.contains(Self::SSE4_2) { self - Self::COUNTING } else { self };
        chief.iter_names().last().map(|(name, _)| name.to_lowercase().replace('_', "."))
    }

    /// The extension with this name, and all that it builds on.
    fn brought_by(name: &str) -> Self {
        let foundations = FOUNDATIONS.iter().filter(|row| row.0 == name).map(|row| Self::brought_by(row.1));
        foundations.chain(Self::named(name)).collect()
    }

    /// The extension with this name, and all that build on it.
    fn needing(name: &str) -> Self {
        let name = if name == "sse4" { "sse4.1" } else { name };
        let dependents =
            FOUNDATIONS.iter().filter(|row| row.1 == name && row.0 != "sse4").map(|row| Self::needing(row.0));
        dependents.chain(Self::named(name)).collect()
    }

    /// These, and all that they build on.
    pub fn with_foundations(self) -> Self {
        self.iter().filter_map(Self::latest_name).map(|name| Self::brought_by(&name)).collect()
    }

    fn with_counting(self) -> Self {
        if self.contains(Self::SSE4_2) { self | Self::COUNTING } else { self }
    }
}

bitflags::bitflags! {
    /// The kinds of vector register that a processor has. The psABIs pass vectors in them, so they matter even where tc
    /// would not use them otherwise.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct VectorRegisters: u8 {
        const MMX = 1;
        const XMM = 1 << 1;
        const YMM = 1 << 2;
        const ZMM = 1 << 3;
    }
}

impl VectorRegisters {
    const UP_TO_XMM: Self = Self::MMX.union(Self::XMM);
    const UP_TO_YMM: Self = Self::UP_TO_XMM.union(Self::YMM);

    /// The kind that a vector of this size fills.
    pub fn of_size(bytes: u64) -> Self {
        match bytes {
            8 => Self::MMX,
            16 => Self::XMM,
            32 => Self::YMM,
            64 => Self::ZMM,
            _ => Self::empty(),
        }
    }

    /// Those that come with an extension.
    fn brought_by(extension: &str) -> Self {
        match extension {
            _ if extension.starts_with("avx512") => Self::all(),
            "avx" | "avx2" | "avxvnni" | "f16c" | "fma" | "fma4" | "xop" => Self::UP_TO_YMM,
            _ if extension.starts_with("sse") => Self::UP_TO_XMM,
            "ssse3" | "aes" | "pclmul" | "sha" => Self::UP_TO_XMM,
            "mmx" | "3dnow" | "3dnowa" => Self::MMX,
            _ => Self::empty(),
        }
    }

    /// Those that go when an extension is turned off.
    fn needing(extension: &str) -> Self {
        match extension {
            "mmx" => Self::MMX,
            "sse" => Self::XMM | Self::YMM | Self::ZMM,
            "sse2" | "sse3" | "ssse3" | "sse4" | "sse4.1" | "sse4.2" | "avx" | "xsave" => Self::YMM | Self::ZMM,
            "avx2" | "avx512f" => Self::ZMM,
            _ => Self::empty(),
        }
    }
}

/// The steps in the basic instruction set of 32-bit processors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Generation {
    I386,
    /// Adds `bswap`, `cmpxchg` and `xadd`.
    I486,
    /// Adds `cmpxchg8b`.
    Pentium,
    /// Adds `cmov` and `fcomi`.
    #[default]
    PentiumPro,
}

/// As in flags.
pub const NAMES: &str = "\
    sse sse2 sse3 ssse3 sse4 sse4.1 sse4.2 popcnt crc32 aes pclmul sha avx avx2 fma bmi bmi2 lzcnt adx rdrnd rdseed \
    f16c gfni vaes vpclmulqdq avx512f avx512cd avx512dq avx512bw avx512vl avx512ifma avx512vbmi avx512vbmi2 avx512vnni \
    avx512bitalg avx512vpopcntdq abm fxsr sahf xsave xsaveopt xsavec xsaves fsgsbase movbe prfchw clflushopt clwb clzero \
    cldemote rdpid rtm tsxldtrk pku mwaitx waitpkg serialize movdiri movdir64b enqcmd wbnoinvd ptwrite shstk uintr";

/// What flags such as `-mssse3` and `-mno-popcnt` have said. They outrank `-march`, whatever their order.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    on: Extensions,
    off: Extensions,
    registers_on: VectorRegisters,
    registers_off: VectorRegisters,
}

impl Choices {
    /// Takes `sse4.2`, `no-aes` and the like.
    pub fn apply(&mut self, flag: &str) -> Option<()> {
        let name = flag.strip_prefix("no-").unwrap_or(flag);
        if !lists(NAMES, name) {
            return None;
        }
        if name == flag {
            self.on |= Extensions::brought_by(name);
            self.off -= Extensions::brought_by(name);
        } else {
            self.on -= Extensions::needing(name);
            self.off |= Extensions::needing(name);
        }
        self.choose_registers(flag);
        Some(())
    }

    /// Takes only what a flag such as `no-avx` means for the passing of vectors.
    pub fn choose_registers(&mut self, flag: &str) {
        match flag.strip_prefix("no-") {
            Some(name) => self.registers_off |= VectorRegisters::needing(name),
            None if flag == "mmx" => {
                self.registers_on |= VectorRegisters::MMX;
                self.registers_off -= VectorRegisters::MMX;
            }
            None => {
                self.registers_on |= VectorRegisters::brought_by(flag);
                self.registers_off -= VectorRegisters::brought_by(flag) - VectorRegisters::MMX;
            }
        }
    }

    pub fn forbid_sse(self) -> bool {
        self.off.contains(Extensions::SSE2)
    }

    /// tc's vector code needs SSE2, so it claims no SSE without that.
    pub fn settle(self, processor: Processor, arch: Arch) -> Extensions {
        let chosen = ((processor.extensions | self.on) - self.off).with_counting() - self.off;
        match arch {
            Arch::X86_64 | Arch::I386 if chosen.contains(Extensions::SSE2) => chosen,
            Arch::X86_64 | Arch::I386 => chosen & Extensions::SCALAR,
            _ => Extensions::empty(),
        }
    }

    pub fn vector_registers(self, processor: Processor) -> VectorRegisters {
        (processor.registers | self.registers_on) - self.registers_off
    }
}

#[derive(Clone, Copy)]
pub struct Processor {
    pub generation: Generation,
    extensions: Extensions,
    registers: VectorRegisters,
    pub has_x87: bool,
    /// For 32-bit code, each of these words is defined as `__word` and `__word__`.
    pub macros: &'static str,
}

const I686: Processor = Processor {
    generation: Generation::PentiumPro,
    extensions: Extensions::empty(),
    registers: VectorRegisters::empty(),
    has_x87: true,
    macros: "i686 pentiumpro",
};
const I586: Processor = Processor { generation: Generation::Pentium, macros: "i586 pentium", ..I686 };
const I486: Processor = Processor { generation: Generation::I486, macros: "i486", ..I686 };
const I386: Processor = Processor { generation: Generation::I386, macros: "", ..I686 };
const PENTIUM_II: Processor = Processor { registers: VectorRegisters::MMX, ..I686 };
const PENTIUM_III: Processor = Processor { registers: VectorRegisters::UP_TO_XMM, ..I686 };

const WITH_32_BITS: &[(&str, Processor)] = &[
    ("i386", I386),
    ("i486", I486),
    ("winchip-c6 winchip2 c3 samuel-2", Processor { registers: VectorRegisters::MMX, ..I486 }),
    ("i586 pentium", I586),
    ("lakemont", Processor { has_x87: false, ..I586 }),
    ("pentium-mmx", Processor { registers: VectorRegisters::MMX, ..I586 }),
    ("k6 k6-2 k6-3", Processor { registers: VectorRegisters::MMX, macros: "k6", ..I586 }),
    ("i686 pentiumpro", I686),
    ("pentium2", PENTIUM_II),
    ("geode", Processor { macros: "geode", ..PENTIUM_II }),
    ("athlon athlon-tbird", Processor { macros: "athlon", ..PENTIUM_II }),
    ("pentium3 pentium3m c3-2 nehemiah", PENTIUM_III),
    ("pentium-m", X86_64),
    ("c7 esther", NOCONA),
    ("athlon-4 athlon-xp athlon-mp", Processor { macros: "athlon", ..PENTIUM_III }),
    ("pentium4 pentium4m", Processor { macros: "pentium4", ..X86_64 }),
    ("prescott", Processor { macros: "nocona", ..NOCONA }),
];

const X86_64: Processor = Processor { extensions: Extensions::SSE.union(Extensions::SSE2), ..PENTIUM_III };
const NOCONA: Processor = X86_64.with(&[Extensions::SSE3]);
const CORE_2: Processor = NOCONA.with(&[Extensions::SSSE3]);
const NEHALEM: Processor = CORE_2.with(&[Extensions::SSE4_1, Extensions::SSE4_2, Extensions::COUNTING]);
const WESTMERE: Processor = NEHALEM.with(&[Extensions::PCLMUL]);
const SILVERMONT: Processor = WESTMERE.with(&[E::RDRND, E::MOVBE, E::PRFCHW]);
const GOLDMONT: Processor = SILVERMONT.with(&[E::AES, E::RDSEED, E::SHA, E::FSGSBASE, E::CLFLUSHOPT, EVERY_XSAVE]);
const GOLDMONT_PLUS: Processor = GOLDMONT.with(&[E::PTWRITE, E::RDPID]);
const TREMONT: Processor = GOLDMONT_PLUS.with(&[E::GFNI, E::CLWB, E::CLDEMOTE, E::WAITPKG, DIRECT_STORES]);
const SANDY_BRIDGE: Processor = WESTMERE.with_avx().with(&[E::XSAVEOPT]);
const IVY_BRIDGE: Processor = SANDY_BRIDGE.with(&[E::RDRND, E::F16C, E::FSGSBASE]);
const LEVEL_3: Processor = NEHALEM.with_avx().with(&[E::AVX2, E::FMA, E::BIT_MANIPULATION, E::F16C, E::MOVBE]);
const HASWELL: Processor = LEVEL_3.with(&[IVY_BRIDGE.extensions]);
const BROADWELL: Processor = HASWELL.with(&[E::ADX, E::RDSEED, E::PRFCHW]);
const SKYLAKE: Processor = BROADWELL.with(&[E::AES, E::CLFLUSHOPT, EVERY_XSAVE]);
const SKYLAKE_SERVER: Processor = SKYLAKE.with_avx512(COMMON_AVX512).with(&[E::CLWB, E::PKU]);
const XEON_PHI: Processor = BROADWELL.with_avx512(E::AVX512F.union(E::AVX512CD));
const CANNON_LAKE: Processor = SKYLAKE.with_avx512(COMMON_AVX512).with(&[E::SHA, E::PKU, E::AVX512IFMA, E::AVX512VBMI]);
const ICE_LAKE: Processor = CANNON_LAKE.with(&[E::GFNI, E::RDPID, WIDE_CRYPTOGRAPHY, LATER_AVX512]);
const ALDER_LAKE: Processor = SKYLAKE.with(&[TREMONT.extensions, E::PKU, E::SERIALIZE, WIDE_CRYPTOGRAPHY]);
const AMD_10: Processor = NOCONA.with(&[E::POPCNT, E::LZCNT, E::PRFCHW]);
const BULLDOZER: Processor = WESTMERE.with_avx().with(&[E::AES, E::LZCNT, E::PRFCHW]);
const PILEDRIVER: Processor = BULLDOZER.with(&[E::BMI, E::FMA, E::F16C]);
const ZEN: Processor = SKYLAKE.with(&[E::SHA, E::CLZERO, E::MWAITX]);
const ZEN_2: Processor = ZEN.with(&[E::CLWB, E::RDPID, E::WBNOINVD]);

const COMMON_AVX512: Extensions = E::union_of(&[E::AVX512F, E::AVX512CD, E::AVX512DQ, E::AVX512BW, E::AVX512VL]);
const LATER_AVX512: Extensions =
    E::union_of(&[E::AVX512IFMA, E::AVX512VBMI, E::AVX512VBMI2, E::AVX512VNNI, E::AVX512BITALG, E::AVX512VPOPCNTDQ]);
const EVERY_XSAVE: Extensions = E::union_of(&[E::XSAVE, E::XSAVEOPT, E::XSAVEC, E::XSAVES]);
const DIRECT_STORES: Extensions = E::MOVDIRI.union(E::MOVDIR64B);
const WIDE_CRYPTOGRAPHY: Extensions = E::VAES.union(E::VPCLMULQDQ);

const WITH_64_BITS: &[(&str, Processor)] = &[
    ("x86-64 k8 opteron athlon64 athlon-fx", X86_64),
    ("nocona eden-x2 k8-sse3 opteron-sse3 athlon64-sse3", NOCONA),
    ("core2 nano nano-1000 nano-2000", CORE_2),
    ("nano-3000 nano-x2 eden-x4 nano-x4", CORE_2.with(&[E::SSE4_1])),
    ("nehalem corei7 x86-64-v2", NEHALEM),
    ("x86-64-v3", LEVEL_3),
    ("x86-64-v4", LEVEL_3.with_avx512(COMMON_AVX512)),
    ("westmere", WESTMERE),
    ("bonnell atom", CORE_2.with(&[E::MOVBE])),
    ("silvermont slm", SILVERMONT),
    ("goldmont", GOLDMONT),
    ("goldmont-plus", GOLDMONT_PLUS),
    ("tremont", TREMONT),
    ("sandybridge corei7-avx", SANDY_BRIDGE),
    ("ivybridge core-avx-i", IVY_BRIDGE),
    ("haswell core-avx2", HASWELL),
    ("broadwell", BROADWELL),
    ("knl", XEON_PHI),
    ("knm", XEON_PHI.with(&[E::AVX512VPOPCNTDQ])),
    ("skylake", SKYLAKE),
    ("skylake-avx512", SKYLAKE_SERVER),
    ("cascadelake cooperlake", SKYLAKE_SERVER.with(&[E::AVX512VNNI])),
    ("cannonlake", CANNON_LAKE),
    ("icelake-client rocketlake", ICE_LAKE),
    ("icelake-server", ICE_LAKE.with(&[E::CLWB, E::WBNOINVD])),
    ("tigerlake", ICE_LAKE.with(&[E::CLWB, DIRECT_STORES])),
    ("alderlake", ALDER_LAKE),
    (
        "sapphirerapids",
        ALDER_LAKE.with_avx512(COMMON_AVX512).with(&[LATER_AVX512, E::ENQCMD, E::TSXLDTRK, E::UINTR, E::WBNOINVD]),
    ),
    ("amdfam10 barcelona", AMD_10),
    ("btver1", AMD_10.with(&[E::SSSE3, E::XSAVE])),
    ("btver2", BULLDOZER.with(&[E::BMI, E::F16C, E::MOVBE, E::XSAVEOPT])),
    ("bdver1", BULLDOZER),
    ("bdver2", PILEDRIVER),
    ("bdver3", PILEDRIVER.with(&[E::FSGSBASE, E::XSAVEOPT])),
    ("bdver4", HASWELL.with(&[E::AES, E::MWAITX, E::PRFCHW])),
    ("znver1", ZEN),
    ("znver2", ZEN_2),
    ("znver3", ZEN_2.with(&[E::PKU, WIDE_CRYPTOGRAPHY])),
];

impl Processor {
    /// `None` if `-march` and `-mtune` cannot name this processor.
    pub fn named(name: &str, arch: Arch) -> Option<Self> {
        let old = if arch == Arch::I386 { WITH_32_BITS } else { &[] };
        let row = WITH_64_BITS.iter().chain(old).find(|row| lists(row.0, name));
        if name == "native" { Some(Self::native()) } else { row.map(|row| row.1) }
    }

    /// The one to build for without `-march`.
    pub fn usual(arch: Arch, generation: Generation) -> Self {
        match generation {
            _ if arch == Arch::X86_64 => X86_64,
            Generation::I386 => I386,
            Generation::I486 => I486,
            Generation::Pentium => I586,
            Generation::PentiumPro => I686,
        }
    }

    const fn with(self, more: &[Extensions]) -> Self {
        Self { extensions: self.extensions.union(Extensions::union_of(more)), ..self }
    }

    const fn with_avx(self) -> Self {
        Self { registers: VectorRegisters::UP_TO_YMM, ..self.with(&[Extensions::AVX, Extensions::XSAVE]) }
    }

    const fn with_avx512(self, parts: Extensions) -> Self {
        Self { registers: VectorRegisters::all(), ..self.with(&[parts]) }
    }

    #[cfg(target_arch = "x86_64")]
    fn native() -> Self {
        let detected = [
            (Extensions::SSE3, is_x86_feature_detected!("sse3")),
            (Extensions::SSSE3, is_x86_feature_detected!("ssse3")),
            (Extensions::SSE4_1, is_x86_feature_detected!("sse4.1")),
            (Extensions::SSE4_2, is_x86_feature_detected!("sse4.2")),
            (Extensions::POPCNT, is_x86_feature_detected!("popcnt")),
            (Extensions::AES, is_x86_feature_detected!("aes")),
            (Extensions::PCLMUL, is_x86_feature_detected!("pclmulqdq")),
            (Extensions::SHA, is_x86_feature_detected!("sha")),
            (Extensions::AVX, is_x86_feature_detected!("avx")),
            (Extensions::AVX2, is_x86_feature_detected!("avx2")),
            (Extensions::FMA, is_x86_feature_detected!("fma")),
            (Extensions::BMI, is_x86_feature_detected!("bmi1")),
            (Extensions::BMI2, is_x86_feature_detected!("bmi2")),
            (Extensions::LZCNT, is_x86_feature_detected!("lzcnt")),
            (Extensions::ADX, is_x86_feature_detected!("adx")),
            (Extensions::RDRND, is_x86_feature_detected!("rdrand")),
            (Extensions::RDSEED, is_x86_feature_detected!("rdseed")),
            (Extensions::F16C, is_x86_feature_detected!("f16c")),
            (Extensions::GFNI, is_x86_feature_detected!("gfni")),
            (Extensions::VAES, is_x86_feature_detected!("vaes")),
            (Extensions::VPCLMULQDQ, is_x86_feature_detected!("vpclmulqdq")),
            (Extensions::AVX512F, is_x86_feature_detected!("avx512f")),
            (Extensions::AVX512CD, is_x86_feature_detected!("avx512cd")),
            (Extensions::AVX512DQ, is_x86_feature_detected!("avx512dq")),
            (Extensions::AVX512BW, is_x86_feature_detected!("avx512bw")),
            (Extensions::AVX512VL, is_x86_feature_detected!("avx512vl")),
            (Extensions::AVX512IFMA, is_x86_feature_detected!("avx512ifma")),
            (Extensions::AVX512VBMI, is_x86_feature_detected!("avx512vbmi")),
            (Extensions::AVX512VBMI2, is_x86_feature_detected!("avx512vbmi2")),
            (Extensions::AVX512VNNI, is_x86_feature_detected!("avx512vnni")),
            (Extensions::AVX512BITALG, is_x86_feature_detected!("avx512bitalg")),
            (Extensions::AVX512VPOPCNTDQ, is_x86_feature_detected!("avx512vpopcntdq")),
            (Extensions::MOVBE, is_x86_feature_detected!("movbe")),
            (Extensions::RTM, is_x86_feature_detected!("rtm")),
            (Extensions::XSAVE, is_x86_feature_detected!("xsave")),
            (Extensions::XSAVEOPT, is_x86_feature_detected!("xsaveopt")),
            (Extensions::XSAVEC, is_x86_feature_detected!("xsavec")),
            (Extensions::XSAVES, is_x86_feature_detected!("xsaves")),
        ];
        let present: Extensions = detected.into_iter().filter(|row| row.1).map(|row| row.0).collect();
        let mut processor = X86_64.with(&[present]);
        processor.registers.set(VectorRegisters::YMM, is_x86_feature_detected!("avx"));
        processor.registers.set(VectorRegisters::ZMM, is_x86_feature_detected!("avx512f"));
        processor
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn native() -> Self {
        X86_64
    }
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

/// What `__builtin_cpu_supports` takes, in the order of the bits of `__cpu_model`.
const CPU_FEATURES: &str = "\
    cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul avx512vl \
    avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps avx512vpopcntdq \
    avx512vbmi2";

/// The same for `__cpu_features2`.
const LATER_CPU_FEATURES: &str = "\
    gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx abm cldemote clflushopt \
    clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp lzcnt movbe movdir64b \
    movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx sha shstk tbm \
    tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 amx-bf16 uintr hreset kl aeskle \
    widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4";

/// Counted through both lists.
pub fn feature_bit(name: &str) -> Option<usize> {
    CPU_FEATURES.split(' ').chain(LATER_CPU_FEATURES.split(' ')).position(|known| known == name)
}

/// The other extensions that gcc 12 lets a function ask for.
const PERMISSIONS: &str = "\
    3dnow 3dnowa abm adx amx-bf16 amx-int8 amx-tile avx512bf16 avx512bitalg avx512fp16 avx512vnni avx512vp2intersect \
    avxvnni cldemote clflushopt clwb clzero crc32 cx16 enqcmd f16c fsgsbase fxsr gfni hle hreset kl lwp lzcnt movbe \
    movdir64b movdiri mwait mwaitx pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm sahf serialize sgx \
    sha shstk sse4 tbm tsxldtrk uintr vaes vpclmulqdq waitpkg wbnoinvd widekl xsave xsavec xsaveopt xsaves";

/// Applies one part of a `target` attribute.
pub(super) fn change_features(features: &mut Features, part: &str, arch: Arch) -> Option<()> {
    let is_known = |name| lists(CPU_FEATURES, name) || lists(PERMISSIONS, name);
    let Features { restrictions, vector_registers, extensions, .. } = features;
    if let Some(name) = part.strip_prefix("arch=") {
        let processor = Processor::named(name, arch)?;
        *restrictions -= Restrictions::before(Generation::I386);
        *restrictions |= Restrictions::before(processor.generation);
        *restrictions |= if processor.has_x87 { Restrictions::empty() } else { Restrictions::NO_X87 };
        *vector_registers = processor.registers;
        *extensions = processor.extensions.with_counting();
    } else if let Some(name) = part.strip_prefix("tune=") {
        return (name == "generic" || Processor::named(name, arch).is_some()).then_some(());
    } else if part == "general-regs-only" {
        *restrictions |= Restrictions::NO_VECTORS | Restrictions::NO_X87;
        *vector_registers = VectorRegisters::empty();
        *extensions &= Extensions::SCALAR;
    } else if let Some(name) = part.strip_prefix("no-").filter(|name| is_known(name)) {
        if matches!(name, "sse" | "sse2") {
            *restrictions |= Restrictions::NO_VECTORS;
        }
        *vector_registers -= VectorRegisters::needing(name);
        *extensions -= Extensions::needing(name);
    } else if is_known(part) {
        *vector_registers |= VectorRegisters::brought_by(part);
        *extensions |= Extensions::brought_by(part).with_counting();
        if VectorRegisters::brought_by(part).contains(VectorRegisters::XMM) && part != "sse" {
            *restrictions -= Restrictions::NO_VECTORS;
        }
    } else {
        let is_usual =
            matches!(part, "default" | "inline-all-stringops") || part == "fpmath=sse" && arch == Arch::X86_64;
        return (is_usual || part.starts_with("prefer-vector-width=")).then_some(());
    }
    Some(())
}
