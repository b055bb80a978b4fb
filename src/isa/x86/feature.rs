//! Which processors have which instructions, for GNU's `.arch` and NASM's `cpu`.

use std::sync::LazyLock;

use super::form::Traits;
use super::{Class, Dialect, Instruction, Mode, Op, Operand, Reg, Size};

/// An extension, or what a generation added to the basic instructions.
struct Feature {
    /// As in `.arch .sse2`.
    name: &'static str,
    /// The features that it cannot be without.
    implies: &'static str,
    /// The instructions that its name and operands do not give away. [`Instruction::needs`] has the others.
    ops: &'static str,
}

const fn feature(name: &'static str, implies: &'static str, ops: &'static str) -> Feature {
    Feature { name, implies, ops }
}

/// Each comes after those that it implies. A `*` ends the start of a name.
#[rustfmt::skip]
const FEATURES: &[Feature] = &[
    feature("186", "", "pusha popa enter leave bound insb insw insd outsb outsw outsd ud0 ud1 ud2"),
    feature("286", "186", "arpl clts lar lsl lgdt lidt lldt lmsw ltr sgdt sidt sldt smsw str verr verw"),
    feature("386", "286", "movzx movsx lss lfs lgs shld shrd bt bts btr btc bsf bsr set* jecxz rsm"),
    feature("486", "386", "bswap xadd cmpxchg invd wbinvd invlpg cpuid"),
    feature("586", "486", "cmpxchg8b rdtsc rdmsr wrmsr"),
    feature("686", "586", "sysenter sysexit rdpmc"),
    feature("64", "", ""),
    feature("8087", "", ""),
    feature("287", "8087", "ffreep"),
    feature("387", "287", "fucom fucomp fucompp fprem1 fsin fcos fsincos"),
    feature("687", "387", "fcomi fcomip fucomi fucomip fcmov*"),
    feature("cmov", "", "cmov*"),
    feature("nop", "", ""),
    feature("fxsr", "", "fxsave fxrstor fxsave64 fxrstor64"),
    feature("syscall", "", "syscall sysret"),
    feature("clflush", "", "clflush"),
    feature("cx16", "", "cmpxchg16b"),
    feature("rdtscp", "", "rdtscp"),
    feature("mmx", "", "emms"),
    feature("prfchw", "", "prefetch prefetchw"),
    // AMD's processors had these of SSE's instructions first.
    feature("mmxext", "", "sfence prefetchnta prefetcht* movntq maskmovq pshufw"),
    feature("3dnow", "mmx prfchw", "femms pf* pi2fd pavgusb pmulhrw"),
    feature("3dnowa", "3dnow mmxext", "pf2iw pi2fw pfnacc pfpnacc pswapd"),
    feature("sse", "mmxext", "ldmxcsr stmxcsr cvtpi2ps cvtps2pi cvttps2pi cvtsi2ss cvtss2si cvttss2si"),
    feature("sse2", "sse", "lfence mfence movnti paddq psubq pmuludq cvt*"),
    feature("fisttp", "", "fisttp"),
    feature("sse3", "sse2 fisttp", "addsub* hadd* hsub* lddqu movddup movshdup movsldup monitor mwait"),
    feature("ssse3", "sse3", "pshufb phadd* phsub* pmaddubsw psign* pmulhrsw pabs* palignr"),
    feature("sse4.1", "ssse3", "blend* pblend* dpps dppd round* insertps extractps movntdqa mpsadbw packusdw pcmpeqq \
        pextrb pextrd pextrq pinsrb pinsrd pinsrq phminposuw pmaxsb pmaxsd pmaxuw pmaxud pminsb pminsd pminuw pminud \
        pmovsx* pmovzx* pmuldq pmulld ptest"),
    feature("popcnt", "", "popcnt"),
    feature("sse4.2", "sse4.1 popcnt", "crc32 pcmpgtq pcmpestr* pcmpistr*"),
    feature("sse4", "sse4.2", ""),
    feature("sse4a", "sse3", "extrq insertq movntss movntsd"),
    feature("lzcnt", "", "lzcnt"),
    feature("abm", "lzcnt popcnt", ""),
    feature("xsave", "", "xsave xrstor xsave64 xrstor64 xgetbv xsetbv"),
    feature("xsaveopt", "xsave", "xsaveopt*"),
    feature("xsavec", "xsave", "xsavec*"),
    feature("xsaves", "xsave", "xsaves* xrstors*"),
    feature("aes", "sse2", "aes* vaes*"),
    feature("pclmul", "sse2", "pclmulqdq vpclmulqdq"),
    feature("sha", "sse2", "sha*"),
    feature("avx", "sse4.2 xsave", "vpermil* vperm2f128 vptest"),
    feature("avx2", "avx", "vpbroadcast* vbroadcasti128 vextracti128 vinserti128 vperm* vpblendd vpsllv* vpsrlv* vpsrav* \
        vpmaskmov* vpgather* vgather*"),
    feature("fma", "avx", "vfm* vfnm*"),
    feature("f16c", "avx", "vcvtph2ps vcvtps2ph"),
    feature("fma4", "avx sse4a", "vfmaddsubps vfmaddsubpd vfmsubaddps vfmsubaddpd vfmaddps vfmaddpd vfmaddss \
        vfmaddsd vfmsubps vfmsubpd vfmsubss vfmsubsd vfnmaddps vfnmaddpd vfnmaddss vfnmaddsd vfnmsubps \
        vfnmsubpd vfnmsubss vfnmsubsd"),
    feature("xop", "fma4", "vphaddb* vphaddu* vphaddwd vphaddwq vphadddq vphsubbw vphsubwd vphsubdq vpmacs* vpmadcs* \
        vpcom* vprot* vpshl* vpsha* vpcmov vpperm vfrcz*"),
    feature("avx512", "avx2", ""),
    feature("bmi", "", "andn bextr blsi blsmsk blsr tzcnt"),
    feature("bmi2", "", "bzhi mulx pdep pext rorx sarx shlx shrx"),
    feature("adx", "", "adcx adox"),
    feature("movbe", "", "movbe"),
    feature("fsgsbase", "", "rdfsbase rdgsbase wrfsbase wrgsbase"),
    feature("rdrnd", "", "rdrand"),
    feature("rdseed", "", "rdseed"),
    feature("rdpid", "", "rdpid"),
    feature("vmx", "", "vmcall vmlaunch vmresume vmxoff vmxon vmclear vmptrld vmptrst vmread vmwrite"),
    feature("vmfunc", "", "vmfunc"),
    feature("ept", "", "invept invvpid"),
    feature("smx", "", "getsec"),
    feature("svme", "", "vmrun vmmcall vmload vmsave stgi clgi skinit invlpga"),
    feature("invpcid", "", "invpcid"),
    feature("xtest", "", "xtest"),
    feature("hle", "xtest", ""),
    feature("rtm", "xtest", "xbegin xend xabort"),
    feature("tsx", "hle rtm", ""),
    feature("smap", "", "clac stac"),
    feature("clflushopt", "", "clflushopt"),
    feature("clwb", "", "clwb"),
    feature("prefetchwt1", "", "prefetchwt1"),
    feature("clzero", "", "clzero"),
    feature("mwaitx", "", "monitorx mwaitx"),
    feature("ospke", "xsave", "rdpkru wrpkru"),
    feature("ibt", "", "endbr32 endbr64"),
    feature("shstk", "", "rdssp* incssp* wrss* wruss* setssbsy clrssbsy rstorssp saveprevssp"),
    feature("serialize", "", "serialize"),
    feature("gfni", "sse2", "gf2p8* vgf2p8*"),
    feature("waitpkg", "", "tpause umwait umonitor"),
    feature("movdiri", "", "movdiri"),
    feature("movdir64b", "", "movdir64b"),
    feature("enqcmd", "", "enqcmd enqcmds"),
    feature("ptwrite", "", "ptwrite"),
    feature("uintr", "", "senduipi uiret testui clui stui"),
    feature("cldemote", "", "cldemote"),
    feature("wbnoinvd", "", "wbnoinvd"),
    feature("pconfig", "", "pconfig"),
    feature("wrmsrns", "", "wrmsrns"),
    feature("msrlist", "", "rdmsrlist wrmsrlist"),
    feature("tsxldtrk", "", "xsusldtrk xresldtrk"),
    feature("se1", "", "encls enclu enclv"),
    feature("tdx", "", "tdcall seam*"),
    feature("rdpru", "", "rdpru"),
    feature("mcommit", "", "mcommit"),
    feature("invlpgb", "", "invlpgb tlbsync"),
    feature("sev_es", "svme", "vmgexit"),
    feature("snp", "sev_es", "rmpupdate rmpadjust pvalidate psmash"),
    feature("padlock", "", "xstore xcrypt* montmul xsha*"),
];

const _: () = assert!(FEATURES.len() <= u128::BITS as usize);

/// The other extensions that GNU as 2.40 knows. tc has none of their instructions.
const FOREIGN: &str = "\
    lwp tbm mpx avx_vnni vaes vpclmulqdq amx_int8 amx_bf16 amx_fp16 amx_tile kl widekl hreset prefetchi avx_ifma \
    avx_vnni_int8 cmpccxadd avx_ne_convert rao_int rmpquery";

/// The processors of GNU as: their names, and the features and earlier processors that each has.
#[rustfmt::skip]
const GNU_PROCESSORS: &[(&str, &str)] = &[
    ("i8086", ""),
    ("i186", "186"),
    ("i286", "286"),
    ("i386 generic32", "386"),
    ("i486", "486"),
    ("iamcu", "586"),
    ("i586 pentium", "586 387"),
    ("i686", "686 687 cmov fxsr"),
    ("pentiumpro", "i686 nop"),
    ("pentiumii", "pentiumpro mmx"),
    ("pentiumiii", "pentiumii sse"),
    ("pentium4", "pentiumiii sse2 clflush"),
    ("prescott", "pentium4 sse3"),
    ("core yonah", "prescott cx16"),
    ("generic64", "pentium4 syscall 64"),
    ("nocona", "generic64 sse3 cx16"),
    ("core2 merom", "nocona ssse3"),
    ("corei7", "core2 sse4.2 rdtscp"),
    ("k6", "pentium syscall mmx"),
    ("k6_2", "k6 3dnow"),
    ("athlon", "k6_2 pentiumpro 3dnowa"),
    ("k8 opteron sledgehammer", "athlon generic64 rdtscp"),
    ("amdfam10", "k8 sse4a abm"),
    ("btver1", "core2 rdtscp sse4a abm prfchw svme"),
    ("btver2", "btver1 avx aes pclmul bmi f16c movbe xsaveopt"),
    ("bdver1", "btver1 xop aes pclmul"),
    ("bdver2", "bdver1 fma bmi f16c"),
    ("bdver3", "bdver2 xsaveopt fsgsbase"),
    ("bdver4", "bdver3 avx2 movbe bmi2 rdrnd mwaitx"),
    ("znver1", "bdver4 adx rdseed smap sha xsavec xsaves clflushopt clzero"),
    ("znver2", "znver1 rdpid clwb rdpru mcommit wbnoinvd"),
    ("znver3 znver4", "znver2 invpcid ospke invlpgb snp"),
];

/// NASM's levels, with the features that came with each. A level has those before it too.
#[rustfmt::skip]
const NASM_LEVELS: &[(&str, &str)] = &[
    ("8086", "8087"),
    ("186", "186"),
    ("286", "286 287"),
    ("386", "386 387"),
    ("486", "486"),
    ("586 pentium pentiummmx", "586 3dnow"),
    ("686 ppro pentiumpro p6 p2 pentiumii", "686 687 cmov nop fxsr syscall lzcnt"),
    ("p3 katmai", "sse smx"),
    ("p4 willamette", "sse2 clflush"),
    ("prescott", "sse3"),
    ("x64 x86-64", "64 cx16 rdtscp"),
    ("nehalem", "popcnt xsave movbe"),
    ("westmere", "aes pclmul"),
    ("sandybridge", "avx"),
];

/// The features whose instructions NASM allows at every level.
const NASM_UNCHECKED: &str = "ssse3 sse4.1 sse4.2 vmx vmfunc ept svme mwaitx";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

/// A set of features: a bit for each row of [`FEATURES`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cpu(u128);

impl Cpu {
    pub const ANY: Self = Self(u128::MAX);

    /// The features in a list, without what they imply.
    fn exactly(list: &str) -> u128 {
        let named = (0..).zip(FEATURES).filter(|(_, feature)| lists(list, feature.name));
        named.fold(0, |set, (bit, _)| set | 1 << bit)
    }

    /// The features and GNU processors in a list, with all that they imply.
    fn closure(list: &str) -> u128 {
        let implied = |name| {
            let feature = FEATURES.iter().find(|feature| feature.name == name).map(|feature| feature.implies);
            let processor = GNU_PROCESSORS.iter().find(|(names, _)| lists(names, name)).map(|&(_, features)| features);
            Self::closure(feature.or(processor).expect("the tables name only their own rows"))
        };
        list.split_whitespace().map(implied).fold(Self::exactly(list), |set, more| set | more)
    }

    pub fn of_gnu_processor(name: &str) -> Option<Self> {
        GNU_PROCESSORS.iter().find(|(names, _)| lists(names, name)).map(|&(_, features)| Self(Self::closure(features)))
    }

    pub fn of_nasm_level(name: &str) -> Option<Self> {
        if lists("any all default ia64 ia-64 itanium itanic merced ivybridge", name) {
            return Some(Self::ANY);
        }
        let level = NASM_LEVELS.iter().position(|(names, _)| lists(names, name))?;
        let sets = NASM_LEVELS[..=level].iter().map(|&(_, features)| Self::closure(features));
        Some(Self(sets.fold(Self::exactly(NASM_UNCHECKED), |set, more| set | more)))
    }

    /// Applies an extension's name, such as `sse2` or `nosse2`.
    pub fn changed(self, change: &str) -> Option<Self> {
        let removed = change.strip_prefix("no").filter(|_| change != "nop");
        let name = match removed.unwrap_or(change) {
            "87" => "8087",
            "sse4" if removed.is_some() => "sse4.1",
            name if name.starts_with("avx512") => "avx512",
            name if lists(FOREIGN, name) => return Some(self),
            name => FEATURES.iter().find(|feature| feature.name == name)?.name,
        };
        if removed.is_none() {
            return Some(Self(self.0 | Self::closure(name)));
        }
        let implies = |feature: &Feature, name| Self::closure(feature.name) & Self::exactly(name) != 0;
        // AVX brings SSE along, but stays when that goes.
        let stays = |feature: &Feature| implies(feature, "avx") && name.contains("sse") && name != "sse4a";
        let dependents = FEATURES.iter().filter(|feature| implies(feature, name) && !stays(feature));
        Some(Self(dependents.fold(self.0, |set, feature| set & !Self::exactly(feature.name))))
    }

    /// Whether it is a 386 or later, which has 32-bit operands and long conditional jumps.
    #[inline]
    pub fn has_32_bits(self) -> bool {
        self == Self::ANY || self.has("386")
    }

    fn has(self, name: &str) -> bool {
        self.0 & Self::exactly(name) != 0
    }

    /// A feature that the instruction needs, and that this processor lacks.
    #[inline]
    pub fn lacks_for(self, instruction: &Instruction) -> Option<&'static str> {
        if self == Self::ANY { None } else { instruction.needs().into_iter().flatten().find(|name| !self.has(name)) }
    }
}

/// For each `Op`, the feature that lists it. A whole name counts before the start of one.
static LISTED: LazyLock<Vec<Option<&str>>> = LazyLock::new(|| {
    let feature_of = |op: Op| {
        let name = op.name().to_lowercase();
        let matches = |pattern: &str| pattern.strip_suffix('*').is_some_and(|start| name.starts_with(start));
        let by_name = FEATURES.iter().find(|feature| lists(feature.ops, &name));
        by_name.or_else(|| FEATURES.iter().find(|feature| feature.ops.split(' ').any(matches))).map(|it| it.name)
    };
    Op::all().map(feature_of).collect()
});

impl Instruction<'_> {
    fn needs(&self) -> [Option<&'static str>; 3] {
        if self.has_register(Class::Mask) || self.choose().is_ok_and(|choice| choice.form.has(Traits::EVEX)) {
            return [Some("avx512"), None, None];
        } else if self.op.forms().is_empty() {
            return [None; 3];
        }
        let feature = LISTED[self.op as usize].or_else(|| self.family());
        // NASM has one level for each form, so that of an extension says all.
        let is_settled = self.dialect == Dialect::Nasm && feature.is_some_and(|name| lists(NASM_UNCHECKED, name));
        [feature, self.needs_of_form(), self.needs_of_size().filter(|_| !is_settled)]
    }

    fn has_register(&self, class: Class) -> bool {
        self.operands.iter().any(|operand| matches!(operand, Operand::Reg(reg) if reg.class == class))
    }

    /// The feature of an instruction that no row lists.
    fn family(&self) -> Option<&'static str> {
        let name = self.op.name();
        let is_from_sse = lists("Pavgb Pavgw Pextrw Pinsrw Pmaxsw Pmaxub Pminsw Pminub Pmovmskb Pmulhuw Psadbw", name);
        Some(match name {
            _ if self.op.forms()[0].has(Traits::VEX) => "avx",
            _ if self.has_register(Class::Xmm) && (name.ends_with("ps") || name.ends_with("ss")) => "sse",
            _ if self.has_register(Class::Xmm) => "sse2",
            _ if self.has_register(Class::Mmx) && is_from_sse => "mmxext",
            _ if self.has_register(Class::Mmx) => "mmx",
            _ if name.starts_with('F') => "8087",
            _ => return None,
        })
    }

    /// What only some forms of an instruction need.
    fn needs_of_form(&self) -> Option<&'static str> {
        use Op::*;
        let is_on_integers = self.op.name().starts_with("Vp") || matches!(self.op, Vmpsadbw | Vmovntdqa);
        Some(match (self.op, self.operands) {
            (Push, [Operand::Imm(_)]) | (Imul, [_, .., Operand::Imm(_)]) => "186",
            (Rol | Ror | Rcl | Rcr | Shl | Shr | Sar, [_, Operand::Imm(count)]) if count.constant() != Some(1) => "186",
            (Fnstsw | Fstsw, [] | [Operand::Reg(_)]) => "287",
            (Fisttp, _) => "8087",
            (Imul, [_, _]) => "386",
            _ if (Jo..=Jg).contains(&self.op) && self.size.or(self.displacement_size).is_some() => "386",
            _ if (Jo..=Jg).contains(&self.op) && self.dialect == Dialect::Nasm && self.immediate_size.is_none() => {
                "386"
            }
            (Nop, [_]) => "nop",
            _ if self.has_register(Class::Mmx) => "mmx",
            (Vbroadcastss | Vbroadcastsd, [_, Operand::Reg(_)]) => "avx2",
            _ if is_on_integers && self.has_register(Class::Ymm) && LISTED[self.op as usize].is_none() => "avx2",
            _ if self.has_register(Class::Xmm) && self.op.forms()[0].has(Traits::VEX) => "avx",
            _ => return None,
        })
    }

    /// What its mode, registers and operand size need.
    fn needs_of_size(&self) -> Option<&'static str> {
        let takes_any_segment = self.dialect == Dialect::Nasm && self.op == Op::Mov;
        let is_from_386 = |reg: Reg| {
            let is_new_segment = (reg == Reg::FS || reg == Reg::GS) && !takes_any_segment;
            matches!(reg.class, Class::Dword | Class::Control | Class::Debug) || is_new_segment
        };
        let has_new_register = self.operands.iter().any(|operand| match *operand {
            Operand::Reg(reg) => is_from_386(reg),
            Operand::Mem(mem) if self.dialect == Dialect::Gnu => {
                [mem.base, mem.index, mem.segment].into_iter().flatten().any(is_from_386)
            }
            _ => false,
        });
        let has_32_bits = self.choose().is_ok_and(|choice| choice.size == Some(Size::Dword));
        match self.mode {
            Mode::Bits64 => Some("64"),
            _ => (has_new_register || has_32_bits).then_some("386"),
        }
    }
}
