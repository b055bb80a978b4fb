//! x86's processors and extensions. tc knows an extension if it has intrinsics for it.

use super::Arch;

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

/// As in flags.
pub const NAMES: &str = "sse sse2 sse3 ssse3 sse4 sse4.1 sse4.2 popcnt crc32 aes pclmul";

/// What flags such as `-mssse3` and `-mno-popcnt` have said. They outrank `-march`, whatever their order.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    on: Extensions,
    off: Extensions,
}

impl Choices {
    /// Takes `sse4.2`, `no-aes` and the like.
    pub fn apply(&mut self, flag: &str) -> Option<()> {
        let versions = Extensions::VERSIONS;
        if let Some(name) = flag.strip_prefix("no-") {
            let named = Extensions::named(if name == "sse4" { "sse4.1" } else { name })?;
            let off = if versions.contains(named) { (versions - named.with_earlier()) | named } else { named };
            (self.on, self.off) = (self.on - off, self.off | off);
        } else {
            let named = Extensions::named(if flag == "sse4" { "sse4.2" } else { flag })?;
            let on = if versions.contains(named) { named.with_earlier() } else { named };
            (self.on, self.off) = (self.on | on, self.off - on);
        }
        Some(())
    }

    pub fn forbid_sse(self) -> bool {
        self.off.contains(Extensions::SSE2)
    }

    /// On i386, tc uses no vector register.
    pub fn settle(self, processor: Option<&str>, arch: Arch) -> Extensions {
        let mut chosen = (processor.and_then(|name| extensions_of(name, arch)).unwrap_or(BASE) | self.on) - self.off;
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
}

const BASE: Extensions = Extensions::SSE2.with_earlier();
const NEHALEM: Extensions = Extensions::CRC32.with_earlier();

const WITH_64_BITS: [(Extensions, &str); 8] = [
    (BASE, "x86-64 k8 opteron athlon64 athlon-fx"),
    (Extensions::SSE3.with_earlier(), "nocona eden-x2 k8-sse3 opteron-sse3 athlon64-sse3"),
    (Extensions::SSE3.with_earlier().union(Extensions::POPCNT), "amdfam10 barcelona"),
    (Extensions::SSSE3.with_earlier(), "core2 bonnell atom nano nano-1000 nano-2000"),
    (Extensions::SSSE3.with_earlier().union(Extensions::POPCNT), "btver1"),
    (Extensions::SSE4_1.with_earlier(), "nano-3000 nano-x2 eden-x4 nano-x4"),
    (NEHALEM, "nehalem corei7 x86-64-v2 x86-64-v3 x86-64-v4"),
    (
        NEHALEM.union(Extensions::PCLMUL),
        "westmere sandybridge corei7-avx ivybridge core-avx-i haswell core-avx2 broadwell silvermont slm \
        knl knm",
    ),
];

const WITH_EVERYTHING: &str = "\
    skylake skylake-avx512 cannonlake icelake-client rocketlake icelake-server cascadelake tigerlake cooperlake \
    sapphirerapids alderlake goldmont goldmont-plus tremont bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3 \
    btver2";

const WITH_32_BITS: &str = "\
    i386 i486 i586 pentium lakemont pentium-mmx winchip-c6 winchip2 c3 samuel-2 c3-2 nehemiah c7 esther i686 \
    pentiumpro pentium2 pentium3 pentium3m pentium-m pentium4 pentium4m prescott geode k6 k6-2 k6-3 athlon \
    athlon-tbird athlon-4 athlon-xp athlon-mp";

/// `None` if `-march` and `-mtune` cannot name this processor.
pub fn extensions_of(processor: &str, arch: Arch) -> Option<Extensions> {
    let old = (arch == Arch::I386).then_some((Extensions::empty(), WITH_32_BITS));
    let mut rows = WITH_64_BITS.into_iter().chain([(Extensions::all(), WITH_EVERYTHING)]).chain(old);
    if processor == "native" { Some(native()) } else { rows.find(|row| lists(row.1, processor)).map(|row| row.0) }
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

fn native() -> Extensions {
    #[cfg(target_arch = "x86_64")]
    {
        // Where leaf 1 of `cpuid` has each in ecx.
        let bits =
            [("SSE3", 0), ("PCLMUL", 1), ("SSSE3", 9), ("SSE4_1", 19), ("SSE4_2", 20), ("POPCNT", 23), ("AES", 25)];
        let answer = std::arch::x86_64::__cpuid(1).ecx;
        let present = bits.into_iter().filter(|row| answer >> row.1 & 1 != 0);
        present.filter_map(|row| Extensions::from_name(row.0)).fold(BASE, Extensions::union)
    }
    #[cfg(not(target_arch = "x86_64"))]
    BASE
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

/// Whether tc's code for a function keeps to this part of its `target` attribute. Leave to use an extension binds
/// nobody, and of those that can be forbidden the code uses only SSE2 and, under a flag, POPCNT.
pub fn honours_target(part: &str, arch: Arch) -> bool {
    match part.split_once('=') {
        Some(("arch" | "tune", name)) => name == "generic" || extensions_of(name, arch).is_some(),
        Some((key, _)) => key == "prefer-vector-width",
        None if matches!(part, "no-sse" | "no-sse2") => arch == Arch::I386,
        None => {
            let name = part.strip_prefix("no-").filter(|&name| name != "popcnt").unwrap_or(part);
            part == "default" || lists(CPU_FEATURES, name) || lists(PERMISSIONS, name)
        }
    }
}
