//! What `-march`, `-mcpu` and `.arch` choose on AArch64.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Features, Restrictions};

bitflags::bitflags! {
    /// Those that have instructions in tc's assembler, named as after `+`. The compiler uses the first two.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    }
}

const V8_0: Extensions = Extensions::FP.union(Extensions::SIMD);
const V8_1: Extensions = V8_0.union(Extensions::CRC).union(Extensions::LSE);
const V8_3: Extensions = V8_1.union(Extensions::RCPC).union(Extensions::PAUTH);
const V8_5: Extensions = V8_3.union(Extensions::SB);
const CRYPTO: Extensions = Extensions::AES.union(Extensions::SHA2);
/// What `+crypto` also means, from Armv8.4 on. tc allows it with any version.
const LATER_CRYPTO: Extensions = Extensions::SHA3.union(Extensions::SM4);

/// The cores that have Armv8.0. Any other is taken to have every extension.
const FIRST_CORES: &str = "\
    generic cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cortex-a57.cortex-a53 \
    cortex-a72.cortex-a53 cortex-a73.cortex-a35 cortex-a73.cortex-a53 emag exynos-m1 thunderx xgene1";

/// The cores that run no 64-bit code, besides those whose names start with `arm` or `cortex-m`.
const CORES_WITH_32_BITS: &str = "\
    cortex-a5 cortex-a7 cortex-a8 cortex-a9 cortex-a12 cortex-a15 cortex-a17 cortex-a32 cortex-r4 cortex-r5 cortex-r7 \
    cortex-r8 cortex-r52";

/// The extensions that imply Advanced SIMD, and that tc knows no more of.
const NEEDING_SIMD: &str = "dotprod rdma compnum i8mm bf16 f32mm f64mm";

/// The parts of a `target` attribute that ask for nothing but what tc does anyway, or for speed.
const USUAL_CHOICES: &str = "\
    branch-protection=none sign-return-address=none cmodel=small cmodel=tiny tls-dialect=desc outline-atomics \
    no-outline-atomics omit-leaf-frame-pointer no-omit-leaf-frame-pointer no-fix-cortex-a53-835769 \
    no-fix-cortex-a53-843419 default neon crypto crc aes sha2 sha3 lse dotprod i8mm bf16 fullfp16 sve sve2";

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
            Some("8") if name.ends_with('r') => Some(V8_3),
            Some("8") => Some(V8_0),
            Some("8.1" | "8.2") => Some(V8_1),
            Some("8.3" | "8.4") => Some(V8_3),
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
                "simd" | "crypto" | "aes" | "sha2" | "sm4" => V8_0,
                "sha3" => V8_0 | Self::SHA2,
                _ if name.starts_with("sve") || name.starts_with("sme") => V8_0 | Self::FP16,
                _ if lists(NEEDING_SIMD, name) => V8_0,
                _ => Self::empty(),
            }
    }

    fn needing(name: &str) -> Self {
        Self::named(name)
            | match name {
                "fp" => Self::SIMD | Self::FP16 | CRYPTO | LATER_CRYPTO,
                "simd" => CRYPTO | LATER_CRYPTO,
                "sha2" => Self::SHA3,
                _ => Self::empty(),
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
pub(super) fn change_features(Features { restrictions, .. }: &mut Features, part: &str) -> Option<()> {
    let mut current = Extensions::all();
    current.set(Extensions::FP, !restrictions.contains(Restrictions::NO_VECTORS));
    current.set(Extensions::SIMD, !restrictions.contains(Restrictions::NO_SIMD));
    let chosen = match part.split_once('=') {
        Some(("arch", name)) => Extensions::of_architecture(name).ok()?,
        Some(("cpu", name)) => Extensions::of_core(name).ok()?,
        Some(("tune", _)) => current,
        None if part == "general-regs-only" => Extensions::empty(),
        None if part == "strict-align" || part == "no-strict-align" => {
            restrictions.set(Restrictions::STRICT_ALIGN, part == "strict-align");
            current
        }
        None if let Some(changes) = part.strip_prefix('+') => current.changed(changes).ok()?,
        _ => lists(USUAL_CHOICES, part).then_some(current)?,
    };
    *restrictions -= Extensions::empty().restrictions();
    *restrictions |= chosen.restrictions();
    Some(())
}
