//! What `-march`, `-mcpu` and `.arch` choose on AArch64.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Features, Restrictions};

bitflags::bitflags! {
    /// Those that have instructions in tc's assembler, named as after `+`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Extensions: u16 {
        const FP = 1;
        const SIMD = 1 << 1;
        const CRC = 1 << 2;
        const LSE = 1 << 3;
        const FP16 = 1 << 4;
        const RCPC = 1 << 5;
        const PAUTH = 1 << 6;
        const SB = 1 << 7;
        const AES = 1 << 8;
        const SHA2 = 1 << 9;
        const SHA3 = 1 << 10;
        const SM4 = 1 << 11;
        const MEMTAG = 1 << 12;
        const RDMA = 1 << 13;
        const DOTPROD = 1 << 14;
    }
}

const V8_0: Extensions = Extensions::FP.union(Extensions::SIMD);
const V8_1: Extensions = V8_0.union(Extensions::CRC).union(Extensions::LSE).union(Extensions::RDMA);
const V8_3: Extensions = V8_1.union(Extensions::RCPC).union(Extensions::PAUTH);
const V8_4: Extensions = V8_3.union(Extensions::DOTPROD);
const V8_5: Extensions = V8_4.union(Extensions::SB);
const CRYPTO: Extensions = Extensions::AES.union(Extensions::SHA2);
/// What `+crypto` also means, from Armv8.4 on. tc allows it with any version.
const LATER_CRYPTO: Extensions = Extensions::SHA3.union(Extensions::SM4);

/// Those that build on Advanced SIMD.
const ABOVE_SIMD: Extensions = CRYPTO.union(LATER_CRYPTO).union(Extensions::RDMA).union(Extensions::DOTPROD);

/// The macros of the Arm C Language Extensions that tell of extensions, each with all that it needs. Those of the
/// extensions whose types or intrinsics tc lacks are left out, as is the bit of `__ARM_FP` for half precision.
const MACROS: [(Extensions, &str, &str); 13] = [
    (Extensions::FP, "__ARM_FP", "12"),
    (Extensions::FP, "__ARM_FEATURE_FMA", "1"),
    (Extensions::SIMD, "__ARM_NEON", "1"),
    (Extensions::SIMD, "__ARM_FEATURE_NUMERIC_MAXMIN", "1"),
    (Extensions::CRC, "__ARM_FEATURE_CRC32", "1"),
    (Extensions::LSE, "__ARM_FEATURE_ATOMICS", "1"),
    (Extensions::RDMA, "__ARM_FEATURE_QRDMX", "1"),
    (Extensions::DOTPROD, "__ARM_FEATURE_DOTPROD", "1"),
    (Extensions::AES, "__ARM_FEATURE_AES", "1"),
    (Extensions::SHA2, "__ARM_FEATURE_SHA2", "1"),
    (CRYPTO, "__ARM_FEATURE_CRYPTO", "1"),
    (Extensions::SHA3, "__ARM_FEATURE_SHA3 __ARM_FEATURE_SHA512", "1"),
    (Extensions::SM4, "__ARM_FEATURE_SM3 __ARM_FEATURE_SM4", "1"),
];

/// What every chip with such a core has, by the starts of the cores' names. The first row that fits counts.
const CORES: [(&str, Extensions); 6] = [
    ("cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", V8_0.union(Extensions::CRC)),
    ("cortex-a cortex-r82 cortex-x neoverse- ampere1 ares demeter zeus", V8_1.union(Extensions::DOTPROD)),
    ("octeontx2 thunderx2 thunderx3 tsv110 vulcan saphira", V8_1.union(CRYPTO)),
    ("falkor qdf24xx", V8_0.union(Extensions::CRC).union(Extensions::RDMA).union(CRYPTO)),
    ("emag exynos-m1 octeontx phecda thunderx", V8_0.union(Extensions::CRC).union(CRYPTO)),
    ("a64fx", V8_1),
];

/// The cores that have Armv8.0. The assembler takes any other to have every extension.
const FIRST_CORES: &str = "\
    generic cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cortex-a57.cortex-a53 \
    cortex-a72.cortex-a53 cortex-a73.cortex-a35 cortex-a73.cortex-a53 emag exynos-m1 thunderx xgene1";

/// The cores that run no 64-bit code, besides those whose names start with `arm` or `cortex-m`.
const CORES_WITH_32_BITS: &str = "\
    cortex-a5 cortex-a7 cortex-a8 cortex-a9 cortex-a12 cortex-a15 cortex-a17 cortex-a32 cortex-r4 cortex-r5 cortex-r7 \
    cortex-r8 cortex-r52";

/// The extensions that imply Advanced SIMD, and that tc knows no more of.
const NEEDING_SIMD: &str = "compnum i8mm bf16 f32mm f64mm";

/// The parts of a `target` attribute that ask for nothing but what tc does anyway, or for speed.
const USUAL_CHOICES: &str = "\
    branch-protection=none sign-return-address=none cmodel=small cmodel=tiny tls-dialect=desc outline-atomics \
    no-outline-atomics omit-leaf-frame-pointer no-omit-leaf-frame-pointer no-fix-cortex-a53-835769 \
    no-fix-cortex-a53-843419 default neon";

/// The extensions that clang lets the attribute name without `+`.
const BARE_NAMES: &str = "crypto crc aes sha2 sha3 lse dotprod i8mm bf16 fullfp16 sve sve2";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

impl Extensions {
    /// Reads a name such as `armv8.1-a+crypto`.
    pub fn of_architecture(text: &str) -> Result<Self> {
        let (name, changes) = text.split_once('+').unwrap_or((text, ""));
        let version = name.strip_prefix("armv").and_then(|rest| rest.strip_suffix('a').or(rest.strip_suffix('r')));
        let base = match version.map(|version| version.trim_end_matches('-')) {
            _ if name == "native" || name == "all" => Some(Self::all()),
            Some("8") if name.ends_with('r') => Some(V8_4),
            Some("8") => Some(V8_0),
            Some("8.1" | "8.2") => Some(V8_1),
            Some("8.3") => Some(V8_3),
            Some("8.4") => Some(V8_4),
            Some(version) if version.starts_with("8.") => Some(V8_5),
            Some(version) if version.starts_with('9') => Some(V8_5 | Self::FP16),
            _ => None,
        };
        base.with_context(|| format!("'{name}' is no AArch64 architecture, such as 'armv8-a'"))?.changed(changes)
    }

    /// Reads a name such as `cortex-a53+nofp`.
    pub fn of_core(text: &str) -> Result<Self> {
        let (name, changes) = text.split_once('+').unwrap_or((text, ""));
        let is_too_old = name.starts_with("arm") || name.starts_with("cortex-m") || lists(CORES_WITH_32_BITS, name);
        ensure!(!name.is_empty() && !is_too_old, "'{name}' is no AArch64 processor");
        if lists(FIRST_CORES, name) { V8_0 | Self::CRC | CRYPTO } else { Self::all() }.changed(changes)
    }

    /// What compiled code may count on under `-march` and `-mcpu`. Where a name leaves room, that is less than the
    /// assembler allows.
    pub fn promised(architecture: Option<&str>, core: Option<&str>) -> Result<Self> {
        let text = architecture.or(core).unwrap_or("generic");
        let (name, changes) = text.split_once('+').unwrap_or((text, ""));
        let base = match architecture {
            Some(_) if !matches!(name, "native" | "all") => Self::of_architecture(name)?,
            _ => {
                CORES.iter().find(|row| row.0.split(' ').any(|start| name.starts_with(start))).map_or(V8_0, |row| row.1)
            }
        };
        base.promising(changes)
    }

    fn promising(self, changes: &str) -> Result<Self> {
        let mut changes = changes.split_terminator('+');
        changes.try_fold(self, |extensions, change| {
            extensions.changed(if change == "crypto" { "aes+sha2" } else { change })
        })
    }

    /// Applies a list such as `lse+nofp`. An extension that tc has no instructions of changes nothing.
    pub fn changed(self, changes: &str) -> Result<Self> {
        changes.split_terminator('+').try_fold(self, |extensions, change| {
            let is_word = change.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            ensure!(!change.is_empty() && is_word, "'{change}' is no AArch64 extension");
            Ok(match change.strip_prefix("no") {
                Some(name) => extensions - Self::needing(name),
                None => extensions | Self::brought_by(change),
            })
        })
    }

    fn named(name: &str) -> Self {
        if name == "crypto" {
            CRYPTO | LATER_CRYPTO
        } else {
            Self::from_name(&name.to_uppercase()).unwrap_or(Self::empty())
        }
    }

    fn brought_by(name: &str) -> Self {
        Self::named(name)
            | match name {
                "fp16" => Self::FP,
                "fp16fml" => Self::FP | Self::FP16,
                "simd" | "crypto" | "aes" | "sha2" | "sm4" | "rdma" | "dotprod" => V8_0,
                "sha3" => V8_0 | Self::SHA2,
                _ if name.starts_with("sve") || name.starts_with("sme") => V8_0 | Self::FP16,
                _ if lists(NEEDING_SIMD, name) => V8_0,
                _ => Self::empty(),
            }
    }

    fn needing(name: &str) -> Self {
        Self::named(name)
            | match name {
                "fp" => Self::SIMD | Self::FP16 | ABOVE_SIMD,
                "simd" => ABOVE_SIMD,
                "sha2" => Self::SHA3,
                _ => Self::empty(),
            }
    }

    /// How flags and attributes name the latest of these.
    pub fn latest_name(self) -> Option<String> {
        self.iter_names().last().map(|(name, _)| name.to_lowercase())
    }

    /// Their names and values.
    pub fn macros(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let rows = MACROS.into_iter().filter(move |row| self.contains(row.0));
        rows.flat_map(|(_, names, value)| names.split(' ').map(move |name| (name, value)))
    }

    pub(super) fn restricted(self, restrictions: Restrictions) -> Self {
        match restrictions {
            _ if restrictions.contains(Restrictions::NO_VECTORS) => self - (V8_0 | Self::FP16 | ABOVE_SIMD),
            _ if restrictions.contains(Restrictions::NO_SIMD) => self - (Self::SIMD | ABOVE_SIMD),
            _ => self,
        }
    }

    /// What compiled code must do without.
    pub fn restrictions(self) -> Restrictions {
        let mut restrictions = Restrictions::empty();
        restrictions.set(Restrictions::NO_VECTORS, !self.contains(Self::FP));
        restrictions.set(Restrictions::NO_SIMD, !self.contains(Self::SIMD));
        restrictions
    }
}

/// Applies one part of a `target` attribute.
pub(super) fn change_features(features: &mut Features, part: &str) -> Option<()> {
    let current = features.aarch64();
    let Features { restrictions, aarch64_promised, .. } = features;
    let chosen = match part.split_once('=') {
        Some(("arch", name)) => Extensions::promised(Some(name), None).ok()?,
        Some(("cpu", name)) => Extensions::of_core(name).and(Extensions::promised(None, Some(name))).ok()?,
        Some(("tune", _)) => current,
        None if part == "general-regs-only" => current.restricted(Restrictions::NO_VECTORS),
        None if part == "strict-align" || part == "no-strict-align" => {
            restrictions.set(Restrictions::STRICT_ALIGN, part == "strict-align");
            current
        }
        None if let Some(changes) = part.strip_prefix('+') => current.promising(changes).ok()?,
        None if lists(BARE_NAMES, part) => current.promising(part).ok()?,
        _ => lists(USUAL_CHOICES, part).then_some(current)?,
    };
    *restrictions -= Extensions::empty().restrictions();
    *restrictions |= chosen.restrictions();
    *aarch64_promised = chosen;
    Some(())
}
