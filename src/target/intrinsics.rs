//! The instructions of x86 that intrinsics need, and that C cannot say.
//!
//! A program calls one as `__builtin_x86_NAME`, and the IR names it in `Op::Intrinsic`. Its name is its mnemonic. A
//! suffix after `_` tells apart two uses of one instruction, or names the condition that is read from its flags.
//! None of them touches memory.

use std::sync::LazyLock;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use self::Effect::*;
use self::Form::*;
use self::Shape::*;
use super::x86::Extensions as E;

/// What an operand or a result is. All those of one call that have two sizes are *wide* together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A vector of 16 bytes, or of 32 if wide.
    Vector,
    Xmm,
    Ymm,
    /// An unsigned integer of 4 bytes, or of 8 if wide.
    Word,
    Int,
    /// The low byte of an `int`.
    Char,
    /// The low two.
    Short,
    LongLong,
    /// A constant, of which one byte counts.
    Immediate,
}

/// How the operands of the call become those of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The result is a new first operand.
    Fresh,
    /// The result takes the place of the first operand.
    InPlace,
    /// The same, where the third operand is in `xmm0` unless there is a VEX form.
    WithXmm0,
    /// It only sets flags.
    Test,
    /// It compares strings: any lengths are in `eax` and `edx`, and the result in `ecx` or `xmm0`.
    Strings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// It may depend on the rounding mode, or raise a floating-point exception.
    Floating,
}

/// Instructions that are alike in all but their names.
pub struct Family {
    names: &'static str,
    pub result: Shape,
    pub operands: &'static [Shape],
    pub form: Form,
    pub effect: Effect,
    needs: E,
    /// What a wide call needs.
    wide_needs: E,
    /// Its last vector is read in full, and may be in memory.
    pub reads_memory: bool,
}

const fn family(needs: E, form: Form, result: Shape, operands: &'static [Shape], names: &'static str) -> Family {
    Family { names, result, operands, form, effect: Pure, needs, wide_needs: needs, reads_memory: true }
}

impl Family {
    const fn wide(self, wide_needs: E) -> Self {
        Self { wide_needs, ..self }
    }

    const fn floating(self) -> Self {
        Self { effect: Floating, ..self }
    }

    const fn registers_only(self) -> Self {
        Self { reads_memory: false, ..self }
    }

    pub fn needs(&self, is_wide: bool) -> E {
        if is_wide { self.wide_needs } else { self.needs }
    }
}

#[rustfmt::skip]
static FAMILIES: &[Family] = &[
    family(E::SSE2, InPlace, Vector, &[Vector, Vector],
        "paddsb paddsw paddusb paddusw psubsb psubsw psubusb psubusw pmaddwd pmulhw pmulhuw pmuludq pavgb pavgw psadbw \
         packsswb packssdw packuswb").wide(E::AVX2),
    // C can say these, but gcc has builtins for them that programs call.
    family(E::SSE2, InPlace, Xmm, &[Xmm, Xmm],
        "paddb paddw paddd psubb psubw psubd pmullw pand pandn por pxor pcmpeqb pcmpeqw pcmpeqd pcmpgtb pcmpgtw pcmpgtd \
         pminub pmaxub pminsw pmaxsw"),
    family(E::SSE2, InPlace, Vector, &[Vector, Xmm], "psllw pslld psllq psrlw psrld psrlq psraw psrad").wide(E::AVX2),
    family(E::SSE2, InPlace, Vector, &[Vector, Immediate], "pslldq psrldq").wide(E::AVX2),
    family(E::SSE2, Fresh, Vector, &[Vector, Immediate], "pshufd pshuflw pshufhw").wide(E::AVX2),
    family(E::SSE2, Fresh, Int, &[Vector], "pmovmskb").wide(E::AVX2).registers_only(),
    family(E::SSE2, Fresh, Int, &[Vector], "movmskps movmskpd").wide(E::AVX).registers_only(),
    family(E::SSE2, InPlace, Vector, &[Vector, Vector, Immediate], "shufps shufpd").wide(E::AVX),
    family(E::SSE2, InPlace, Xmm, &[Xmm, Xmm, Immediate], "cmpps cmppd").floating(),
    family(E::SSE2, InPlace, Xmm, &[Xmm, Xmm, Immediate], "cmpss cmpsd").floating().registers_only(),
    family(E::SSE2, InPlace, Xmm, &[Xmm, Xmm],
        "addss addsd subss subsd mulss mulsd divss divsd minss minsd maxss maxsd sqrtss sqrtsd rcpss rsqrtss \
         cvtss2sd cvtsd2ss").floating().registers_only(),
    family(E::SSE2, Test, Int, &[Xmm, Xmm],
        "comiss_a comiss_ae comisd_a comisd_ae ucomiss_a ucomiss_ae ucomisd_a ucomisd_ae").floating().registers_only(),
    family(E::SSE2, Fresh, Vector, &[Vector], "rcpps rsqrtps cvtps2dq cvttps2dq cvtdq2ps").wide(E::AVX).floating(),
    family(E::SSE2, Fresh, Xmm, &[Vector], "cvtpd2ps cvtpd2dq cvttpd2dq").wide(E::AVX).floating(),
    family(E::SSE2, Fresh, Xmm, &[Xmm], "cvtps2pd cvtdq2pd").floating().registers_only(),
    family(E::SSE2, Fresh, Int, &[Xmm], "cvtss2si cvttss2si cvtsd2si cvttsd2si").floating().registers_only(),
    family(E::SSE2, Fresh, LongLong, &[Xmm], "cvtss2si_64 cvttss2si_64 cvtsd2si_64 cvttsd2si_64").floating().registers_only(),
    family(E::SSE2, InPlace, Xmm, &[Xmm, Int], "cvtsi2ss cvtsi2sd").floating(),
    family(E::SSE2, InPlace, Xmm, &[Xmm, LongLong], "cvtsi2ss_64 cvtsi2sd_64").floating(),

    family(E::SSE3, InPlace, Vector, &[Vector, Vector], "addsubps addsubpd haddps haddpd hsubps hsubpd").wide(E::AVX).floating(),

    family(E::SSSE3, InPlace, Vector, &[Vector, Vector],
        "phaddw phaddd phaddsw phsubw phsubd phsubsw pmaddubsw pmulhrsw pshufb psignb psignw psignd").wide(E::AVX2),
    family(E::SSSE3, InPlace, Vector, &[Vector, Vector, Immediate], "palignr").wide(E::AVX2),

    family(E::SSE4_1, InPlace, Vector, &[Vector, Vector], "pmuldq packusdw").wide(E::AVX2),
    family(E::SSE4_1, Fresh, Xmm, &[Xmm], "phminposuw"),
    family(E::SSE4_1, Fresh, Xmm, &[Xmm],
        "pmovsxbw pmovsxbd pmovsxbq pmovsxwd pmovsxwq pmovsxdq pmovzxbw pmovzxbd pmovzxbq pmovzxwd pmovzxwq pmovzxdq").registers_only(),
    family(E::SSE4_1, InPlace, Vector, &[Vector, Vector, Immediate], "pblendw mpsadbw").wide(E::AVX2),
    family(E::SSE4_1, InPlace, Vector, &[Vector, Vector, Immediate], "blendps blendpd").wide(E::AVX),
    family(E::SSE4_1, InPlace, Vector, &[Vector, Vector, Immediate], "dpps").wide(E::AVX).floating(),
    family(E::SSE4_1, InPlace, Xmm, &[Xmm, Xmm, Immediate], "dppd roundss roundsd").floating().registers_only(),
    family(E::SSE4_1, InPlace, Xmm, &[Xmm, Xmm, Immediate], "insertps").registers_only(),
    family(E::SSE4_1, InPlace, Xmm, &[Xmm, Int, Immediate], "pinsrb"),
    family(E::SSE4_1, Fresh, Vector, &[Vector, Immediate], "roundps roundpd").wide(E::AVX).floating(),
    family(E::SSE4_1, WithXmm0, Vector, &[Vector, Vector, Vector], "pblendvb").wide(E::AVX2),
    family(E::SSE4_1, WithXmm0, Vector, &[Vector, Vector, Vector], "blendvps blendvpd").wide(E::AVX),
    family(E::SSE4_1, Test, Int, &[Vector, Vector], "ptest_z ptest_c ptest_a").wide(E::AVX),

    family(E::SSE4_2, Strings, Xmm, &[Xmm, Xmm, Immediate], "pcmpistrm"),
    family(E::SSE4_2, Strings, Int, &[Xmm, Xmm, Immediate], "pcmpistri pcmpistri_a pcmpistri_c pcmpistri_o pcmpistri_s pcmpistri_z"),
    family(E::SSE4_2, Strings, Xmm, &[Xmm, Xmm, Immediate, Int, Int], "pcmpestrm"),
    family(E::SSE4_2, Strings, Int, &[Xmm, Xmm, Immediate, Int, Int],
        "pcmpestri pcmpestri_a pcmpestri_c pcmpestri_o pcmpestri_s pcmpestri_z"),

    family(E::AES, InPlace, Vector, &[Vector, Vector], "aesenc aesenclast aesdec aesdeclast").wide(E::AVX.union(E::VAES)),
    family(E::AES, Fresh, Xmm, &[Xmm], "aesimc"),
    family(E::AES, Fresh, Xmm, &[Xmm, Immediate], "aeskeygenassist"),
    family(E::PCLMUL, InPlace, Vector, &[Vector, Vector, Immediate], "pclmulqdq").wide(E::AVX.union(E::VPCLMULQDQ)),
    family(E::GFNI, InPlace, Vector, &[Vector, Vector], "gf2p8mulb").wide(E::AVX.union(E::GFNI)),
    family(E::GFNI, InPlace, Vector, &[Vector, Vector, Immediate], "gf2p8affineqb gf2p8affineinvqb").wide(E::AVX.union(E::GFNI)),
    // These have no VEX form, so their memory would have to be aligned.
    family(E::SHA, InPlace, Xmm, &[Xmm, Xmm], "sha1msg1 sha1msg2 sha1nexte sha256msg1 sha256msg2").registers_only(),
    family(E::SHA, InPlace, Xmm, &[Xmm, Xmm, Immediate], "sha1rnds4").registers_only(),
    family(E::SHA, WithXmm0, Xmm, &[Xmm, Xmm, Xmm], "sha256rnds2").registers_only(),

    family(E::AVX, Fresh, Vector, &[Vector, Vector, Immediate], "vcmpps vcmppd").floating(),
    family(E::AVX, Fresh, Xmm, &[Xmm, Xmm, Immediate], "vcmpss vcmpsd").floating().registers_only(),
    family(E::AVX, Fresh, Vector, &[Vector, Immediate], "vpermilps vpermilpd"),
    family(E::AVX, Fresh, Vector, &[Vector, Vector], "vpermilps_by_lanes vpermilpd_by_lanes"),
    family(E::AVX, Fresh, Ymm, &[Ymm, Ymm, Immediate], "vperm2f128"),
    family(E::AVX, Test, Int, &[Vector, Vector], "vtestps_z vtestps_c vtestps_a vtestpd_z vtestpd_c vtestpd_a"),

    family(E::AVX2, Fresh, Vector, &[Vector, Vector], "vpsllvd vpsllvq vpsrlvd vpsrlvq vpsravd"),
    family(E::AVX2, Fresh, Vector, &[Vector, Vector, Immediate], "vpblendd"),
    family(E::AVX2, Fresh, Ymm, &[Ymm, Ymm], "vpermd vpermps"),
    family(E::AVX2, Fresh, Ymm, &[Ymm, Immediate], "vpermq vpermpd"),
    family(E::AVX2, Fresh, Ymm, &[Ymm, Ymm, Immediate], "vperm2i128"),
    family(E::AVX2, Fresh, Ymm, &[Xmm], "vpmovsxbd vpmovsxbq vpmovsxwq vpmovzxbd vpmovzxbq vpmovzxwq").registers_only(),
    family(E::AVX2, Fresh, Xmm, &[Xmm], "vpbroadcastb vpbroadcastw vpbroadcastd vpbroadcastq").registers_only(),
    family(E::AVX2, Fresh, Ymm, &[Xmm], "vpbroadcastb_256 vpbroadcastw_256 vpbroadcastd_256 vpbroadcastq_256").registers_only(),

    family(E::FMA, InPlace, Vector, &[Vector, Vector, Vector],
        "vfmaddsub213ps vfmaddsub213pd vfmsubadd213ps vfmsubadd213pd \
         vfmsub231ps vfmsub231pd vfnmadd231ps vfnmadd231pd vfnmsub231ps vfnmsub231pd").floating(),
    family(E::FMA, InPlace, Xmm, &[Xmm, Xmm, Xmm],
        "vfmadd213ss vfmadd213sd vfmsub213ss vfmsub213sd vfnmadd213ss vfnmadd213sd vfnmsub213ss vfnmsub213sd").floating().registers_only(),

    family(E::F16C, Fresh, Xmm, &[Xmm], "vcvtph2ps").floating().registers_only(),
    family(E::F16C, Fresh, Ymm, &[Xmm], "vcvtph2ps_256").floating().registers_only(),
    family(E::F16C, Fresh, Xmm, &[Vector, Immediate], "vcvtps2ph").floating().registers_only(),

    family(E::CRC32, InPlace, Int, &[Int, Char], "crc32_8"),
    family(E::CRC32, InPlace, Int, &[Int, Short], "crc32_16"),
    family(E::CRC32, InPlace, Word, &[Word, Word], "crc32"),
    family(E::BMI, Fresh, Word, &[Word], "tzcnt"),
    family(E::BMI, Fresh, Word, &[Word, Word], "bextr"),
    family(E::BMI2, Fresh, Word, &[Word, Word], "bzhi pdep pext"),
    family(E::LZCNT, Fresh, Word, &[Word], "lzcnt"),
];

/// One instruction of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntrinsicId {
    family: u8,
    member: u8,
}

static BY_NAME: LazyLock<HashMap<&[u8], IntrinsicId>> = LazyLock::new(|| {
    let members = |(family, row): (u8, &Family)| {
        (0..).zip(row.names.split(' ')).map(move |(member, name)| (name.as_bytes(), IntrinsicId { family, member }))
    };
    (0..).zip(FAMILIES).flat_map(members).collect()
});

impl IntrinsicId {
    /// No family has more.
    pub const MOST_OPERANDS: usize = 5;

    pub fn named(name: &[u8]) -> Option<Self> {
        BY_NAME.get(name).copied()
    }

    pub fn family(self) -> &'static Family {
        &FAMILIES[usize::from(self.family)]
    }

    pub fn name(self) -> &'static str {
        self.family().names.split(' ').nth(self.member.into()).expect("it was found there")
    }
}

impl Shape {
    /// In bytes.
    pub fn size(self, is_wide: bool) -> u32 {
        match self {
            Vector | Word if is_wide => 2 * self.size(false),
            Vector | Xmm => 16,
            Ymm => 32,
            Word | Int | Char | Short | Immediate => 4,
            LongLong => 8,
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Vector | Xmm | Ymm)
    }
}
