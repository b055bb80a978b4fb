//! x86's processors and extensions. tc knows an extension if it has intrinsics for it.

use super::{Arch, Features, Restrictions};

bitflags::bitflags! {
    /// Each is named as in its macro, such as `__SSE4_1__`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Extensions: u16 {
        const SSE = 1;
        const SSE2 = 1 << 1;
        const SSE3 = 1 << 2;
        const SSSE3 = 1 << 3;
        const SSE4_1 = 1 << 4;
        const SSE4_2 = 1 << 5;
        const POPCNT = 1 << 6;
        const CRC32 = 1 << 7;
        const AES = 1 << 8;
        const PCLMUL = 1 << 9;
    }
}

impl Extensions {
    /// Each version of SSE needs those before it.
    const VERSIONS: Self = Self::SSE4_2.with_earlier();

    const fn with_earlier(self) -> Self {
        Self::from_bits_truncate(2 * self.bits() - 1)
    }

    /// As in `-msse4.1`.
    fn named(name: &str) -> Option<Self> {
        Self::from_name(&name.to_uppercase().replace('.', "_"))
    }
}

bitflags::bitflags! {
    /// The kinds of vector register that a processor has. The psABIs pass vectors in them, so they matter even where tc
    /// would not use them otherwise.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
pub const NAMES: &str = "sse sse2 sse3 ssse3 sse4 sse4.1 sse4.2 popcnt crc32 aes pclmul";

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
        let versions = Extensions::VERSIONS;
        if let Some(name) = flag.strip_prefix("no-") {
            let named = Extensions::named(if name == "sse4" { "sse4.1" } else { name })?;
            let off = if versions.contains(named) { (versions - named.with_earlier()) | named } else { named };
            self.on -= off;
            self.off |= off;
        } else {
            let named = Extensions::named(if flag == "sse4" { "sse4.2" } else { flag })?;
            let on = if versions.contains(named) { named.with_earlier() } else { named };
            self.on |= on;
            self.off -= on;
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

    /// On i386, tc uses no vector register.
    pub fn settle(self, processor: Processor, arch: Arch) -> Extensions {
        let mut chosen = (processor.extensions | self.on) - self.off;
        let scalar = Extensions::POPCNT | Extensions::CRC32;
        if chosen.contains(Extensions::SSE4_2) {
            chosen |= scalar - self.off;
        }
        match arch {
            Arch::X86_64 if !self.forbid_sse() => chosen,
            _ if arch.is_x86() => chosen & scalar,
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
    ("pentium3 pentium3m pentium-m c3-2 nehemiah c7 esther", PENTIUM_III),
    ("athlon-4 athlon-xp athlon-mp", Processor { macros: "athlon", ..PENTIUM_III }),
    ("pentium4 pentium4m", Processor { macros: "pentium4", ..PENTIUM_III }),
    ("prescott", Processor { macros: "nocona", ..PENTIUM_III }),
];

const X86_64: Processor = up_to(Extensions::SSE2);
const NEHALEM: Processor = up_to(Extensions::CRC32);
const WESTMERE: Processor = NEHALEM.with(Extensions::PCLMUL);
const GOLDMONT: Processor = NEHALEM.with(Extensions::all());

const WITH_64_BITS: &[(&str, Processor)] = &[
    ("x86-64 k8 opteron athlon64 athlon-fx", X86_64),
    ("nocona eden-x2 k8-sse3 opteron-sse3 athlon64-sse3", up_to(Extensions::SSE3)),
    ("amdfam10 barcelona", up_to(Extensions::SSE3).with(Extensions::POPCNT)),
    ("core2 bonnell atom nano nano-1000 nano-2000", up_to(Extensions::SSSE3)),
    ("btver1", up_to(Extensions::SSSE3).with(Extensions::POPCNT)),
    ("nano-3000 nano-x2 eden-x4 nano-x4", up_to(Extensions::SSE4_1)),
    ("nehalem corei7 x86-64-v2", NEHALEM),
    ("x86-64-v3", NEHALEM.with_avx()),
    ("x86-64-v4", NEHALEM.with_avx512()),
    ("westmere silvermont slm", WESTMERE),
    ("sandybridge corei7-avx ivybridge core-avx-i haswell core-avx2 broadwell", WESTMERE.with_avx()),
    ("knl knm", WESTMERE.with_avx512()),
    ("goldmont goldmont-plus tremont", GOLDMONT),
    ("skylake alderlake bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3 btver2", GOLDMONT.with_avx()),
    ("skylake-avx512 cannonlake icelake-client rocketlake icelake-server", GOLDMONT.with_avx512()),
    ("cascadelake tigerlake cooperlake sapphirerapids", GOLDMONT.with_avx512()),
];

const fn up_to(newest: Extensions) -> Processor {
    Processor { extensions: newest.with_earlier(), ..PENTIUM_III }
}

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

    const fn with(self, more: Extensions) -> Self {
        Self { extensions: self.extensions.union(more), ..self }
    }

    const fn with_avx(self) -> Self {
        Self { registers: VectorRegisters::UP_TO_YMM, ..self }
    }

    const fn with_avx512(self) -> Self {
        Self { registers: VectorRegisters::all(), ..self }
    }

    #[cfg(target_arch = "x86_64")]
    fn native() -> Self {
        // Where leaf 1 of `cpuid` has each in ecx.
        let bits =
            [("SSE3", 0), ("PCLMUL", 1), ("SSSE3", 9), ("SSE4_1", 19), ("SSE4_2", 20), ("POPCNT", 23), ("AES", 25)];
        let answer = std::arch::x86_64::__cpuid(1).ecx;
        let present = bits.into_iter().filter(|row| answer >> row.1 & 1 != 0);
        let mut processor = present.filter_map(|row| Extensions::from_name(row.0)).fold(X86_64, Self::with);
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

pub fn feature_bit(name: &str) -> Option<usize> {
    CPU_FEATURES.split(' ').position(|known| known == name)
}

/// The other extensions that gcc 12 lets a function ask for.
const PERMISSIONS: &str = "\
    3dnow 3dnowa abm adx amx-bf16 amx-int8 amx-tile avx512bf16 avx512bitalg avx512fp16 avx512vnni avx512vp2intersect \
    avxvnni cldemote clflushopt clwb clzero crc32 cx16 enqcmd f16c fsgsbase fxsr gfni hle hreset kl lwp lzcnt movbe \
    movdir64b movdiri mwait mwaitx pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm sahf serialize sgx \
    sha shstk sse4 tbm tsxldtrk uintr vaes vpclmulqdq waitpkg wbnoinvd widekl xsave xsavec xsaveopt xsaves";

/// Applies one part of a `target` attribute. Leave to use an extension binds nobody, and of those that can be forbidden
/// tc's code uses only SSE2 and POPCNT.
pub(super) fn change_features(features: &mut Features, part: &str, arch: Arch) -> Option<()> {
    let is_known = |name| lists(CPU_FEATURES, name) || lists(PERMISSIONS, name);
    let Features { restrictions, vector_registers } = features;
    if let Some(name) = part.strip_prefix("arch=") {
        let processor = Processor::named(name, arch)?;
        *restrictions -= Restrictions::before(Generation::I386);
        *restrictions |= Restrictions::before(processor.generation);
        restrictions.set(Restrictions::NO_POPCNT, !processor.extensions.contains(Extensions::POPCNT));
        *restrictions |= if processor.has_x87 { Restrictions::empty() } else { Restrictions::NO_X87 };
        *vector_registers = processor.registers;
    } else if let Some(name) = part.strip_prefix("tune=") {
        return (name == "generic" || Processor::named(name, arch).is_some()).then_some(());
    } else if part == "general-regs-only" {
        *restrictions |= Restrictions::NO_VECTORS | Restrictions::NO_X87;
        *vector_registers = VectorRegisters::empty();
    } else if let Some(name) = part.strip_prefix("no-").filter(|name| is_known(name)) {
        *restrictions |= match name {
            "sse" | "sse2" => Restrictions::NO_VECTORS,
            "popcnt" => Restrictions::NO_POPCNT,
            _ => Restrictions::empty(),
        };
        *vector_registers -= VectorRegisters::needing(name);
    } else if is_known(part) {
        *vector_registers |= VectorRegisters::brought_by(part);
        if VectorRegisters::brought_by(part).contains(VectorRegisters::XMM) && part != "sse" {
            *restrictions -= Restrictions::NO_VECTORS;
        }
    } else {
        return (part == "default" || part.starts_with("prefer-vector-width=")).then_some(());
    }
    Some(())
}
