//! The rows of AVX-512: F, VL, BW, DQ, CD, ER, IFMA, VBMI, VBMI2, VNNI, BITALG, VPOPCNTDQ and BF16, and the EVEX forms
//! of AES, PCLMULQDQ and GFNI. They are made when one is first needed, since most code has none.

use std::sync::LazyLock;

use super::Op::{self, *};
use super::Size::{Byte, Dword, Qword, Word};
use super::evex_family::Arg::{Fixed, Memory};
use super::evex_family::*;
use super::form::slots::{IMM8, K, K_IN_RM, M128, M256, R32, R64, X, X_M32, X_M64, X_M128, XV, Y_M256};
use super::form::{Form, Place, Traits};

/// The instructions of AVX2 that gain a length, with no broadcast or with one of 4 or 8 bytes.
#[rustfmt::skip]
const PLAIN: &[Op] = &[
    Vpaddb, Vpaddw, Vpsubb, Vpsubw, Vpaddsb, Vpaddsw, Vpaddusb, Vpaddusw, Vpsubsb, Vpsubsw, Vpsubusb, Vpsubusw, Vpavgb,
    Vpavgw, Vpminub, Vpminuw, Vpminsb, Vpminsw, Vpmaxub, Vpmaxuw, Vpmaxsb, Vpmaxsw, Vpabsb, Vpabsw, Vpmullw, Vpmulhw,
    Vpmulhuw, Vpmulhrsw, Vpmaddwd, Vpmaddubsw, Vpacksswb, Vpackuswb, Vpunpcklbw, Vpunpcklwd, Vpunpckhbw, Vpunpckhwd,
    Vpshufb, Vpshufhw, Vpshuflw, Vpalignr, Vgf2p8mulb,
];
#[rustfmt::skip]
const OF_DWORDS: &[Op] = &[
    Vpaddd, Vpsubd, Vpmulld, Vpminsd, Vpminud, Vpmaxsd, Vpmaxud, Vpabsd, Vpackssdw, Vpackusdw, Vpunpckldq, Vpunpckhdq,
    Vpsllvd, Vpsrlvd, Vpsravd,
];
#[rustfmt::skip]
const OF_QWORDS: &[Op] = &[
    Vpaddq, Vpsubq, Vpmuldq, Vpmuludq, Vpunpcklqdq, Vpunpckhqdq, Vpsllvq, Vpsrlvq, Vgf2p8affineqb, Vgf2p8affineinvqb,
];

/// How the names of AVX's floating-point arithmetic start, and whether each takes a rounding mode or only `{sae}`.
const FLOAT_STEMS: &[(&str, Traits)] =
    &[("Vaddp Vaddss Vaddsd Vsub Vmul Vdiv Vsqrt Vfm Vfnm", Traits::ROUNDS), ("Vmin Vmax", Traits::SUPPRESSES)];

fn float_rows(op: Op) -> Option<Rows> {
    let name = op.name();
    let &(_, traits) = FLOAT_STEMS.iter().find(|(stems, _)| stems.split(' ').any(|stem| name.starts_with(stem)))?;
    let rows = match &name[name.len() - 2..] {
        "ps" => wider(op).d(),
        "pd" => wider(op).q(),
        "ss" => as_vex(op),
        _ => as_vex(op).w(),
    };
    Some(rows.at_longest(traits))
}

macro_rules! rows {
    ($($op:ident: $rows:expr,)*) => { vec![$(($op, $rows),)*] };
}

fn listed() -> Vec<(Op, Rows)> {
    rows! {
        // Moves
        Vmovaps: moves(0x0f28, 0x0f29), Vmovapd: moves(0x660f28, 0x660f29).w(), Vmovups: moves(0x0f10, 0x0f11),
        Vmovupd: moves(0x660f10, 0x660f11).w(), Vmovdqa32: moves(0x660f6f, 0x660f7f),
        Vmovdqa64: moves(0x660f6f, 0x660f7f).w(), Vmovdqu8: moves(0xf20f6f, 0xf20f7f),
        Vmovdqu16: moves(0xf20f6f, 0xf20f7f).w(), Vmovdqu32: moves(0xf30f6f, 0xf30f7f),
        Vmovdqu64: moves(0xf30f6f, 0xf30f7f).w(),
        Vmovss: as_vex(Vmovss), Vmovsd: as_vex(Vmovsd).w(), Vmovd: as_vex(Vmovd).unmasked(),
        Vmovq: (as_vex_from(Vmovq, 2) + fixed(0xf30f7e, &[X, X_M64]).w() + fixed(0x660fd6, &[X_M64, X]).w()).unmasked(),
        Vmovlps: as_vex(Vmovlps).unmasked(), Vmovlpd: as_vex(Vmovlpd).w().unmasked(),
        Vmovhps: as_vex(Vmovhps).unmasked(), Vmovhpd: as_vex(Vmovhpd).w().unmasked(),
        Vmovhlps: as_vex(Vmovhlps).unmasked(), Vmovlhps: as_vex(Vmovlhps).unmasked(),
        Vmovntps: all(0x0f2b, &[Memory, REG]).unmasked(), Vmovntpd: all(0x660f2b, &[Memory, REG]).w().unmasked(),
        Vmovntdq: all(0x660fe7, &[Memory, REG]).unmasked(), Vmovntdqa: all(0x660f382a, &[REG, Memory]).unmasked(),
        Vmovsldup: unary(0xf30f12), Vmovshdup: unary(0xf30f16),
        Vmovddup: (fixed(0xf20f12, &[X, X_M64]) + unary(0xf20f12).from(32)).w(),
        Vpcompressb: compress(0x660f3863, Byte), Vpcompressw: compress(0x660f3863, Word),
        Vpcompressd: compress(0x660f388b, Dword), Vpcompressq: compress(0x660f388b, Qword),
        Vcompressps: compress(0x660f388a, Dword), Vcompresspd: compress(0x660f388a, Qword),
        Vpexpandb: expand(0x660f3862, Byte), Vpexpandw: expand(0x660f3862, Word), Vpexpandd: expand(0x660f3889, Dword),
        Vpexpandq: expand(0x660f3889, Qword), Vexpandps: expand(0x660f3888, Dword), Vexpandpd: expand(0x660f3888, Qword),
        Vpgatherdd: gather(0x660f3890, Dword, Dword), Vpgatherdq: gather(0x660f3890, Dword, Qword),
        Vpgatherqd: gather(0x660f3891, Qword, Dword), Vpgatherqq: gather(0x660f3891, Qword, Qword),
        Vgatherdps: gather(0x660f3892, Dword, Dword), Vgatherdpd: gather(0x660f3892, Dword, Qword),
        Vgatherqps: gather(0x660f3893, Qword, Dword), Vgatherqpd: gather(0x660f3893, Qword, Qword),
        Vpscatterdd: scatter(0x660f38a0, Dword, Dword), Vpscatterdq: scatter(0x660f38a0, Dword, Qword),
        Vpscatterqd: scatter(0x660f38a1, Qword, Dword), Vpscatterqq: scatter(0x660f38a1, Qword, Qword),
        Vscatterdps: scatter(0x660f38a2, Dword, Dword), Vscatterdpd: scatter(0x660f38a2, Dword, Qword),
        Vscatterqps: scatter(0x660f38a3, Qword, Dword), Vscatterqpd: scatter(0x660f38a3, Qword, Qword),

        // Broadcasts, and parts of vectors
        Vbroadcastss: spread(0x660f3818, X_M32), Vbroadcastsd: spread(0x660f3819, X_M64).w().from(32),
        Vbroadcastf32x2: spread(0x660f3819, X_M64).from(32), Vbroadcasti32x2: spread(0x660f3859, X_M64),
        Vbroadcastf32x4: spread(0x660f381a, M128).from(32), Vbroadcastf64x2: spread(0x660f381a, M128).w().from(32),
        Vbroadcastf32x8: spread(0x660f381b, M256).from(64), Vbroadcastf64x4: spread(0x660f381b, M256).w().from(64),
        Vbroadcasti32x4: spread(0x660f385a, M128).from(32), Vbroadcasti64x2: spread(0x660f385a, M128).w().from(32),
        Vbroadcasti32x8: spread(0x660f385b, M256).from(64), Vbroadcasti64x4: spread(0x660f385b, M256).w().from(64),
        Vpbroadcastb: spread(0x660f3878, X.or_memory(Byte)) + spread(0x660f387a, R32.at(Place::Rm)),
        Vpbroadcastw: spread(0x660f3879, X.or_memory(Word)) + spread(0x660f387b, R32.at(Place::Rm)),
        Vpbroadcastd: spread(0x660f3858, X_M32) + spread(0x660f387c, R32.at(Place::Rm)),
        Vpbroadcastq: (spread(0x660f3859, X_M64) + spread(0x660f387c, R64.at(Place::Rm)).with(Traits::ONLY_64)).w(),
        Vpbroadcastmb2q: spread(0xf30f382a, K_IN_RM).w().unmasked(), Vpbroadcastmw2d: spread(0xf30f383a, K_IN_RM).unmasked(),
        Vextractf32x4: extract(0x660f3a19, X_M128), Vextractf64x2: extract(0x660f3a19, X_M128).w(),
        Vextractf32x8: extract(0x660f3a1b, Y_M256).from(64), Vextractf64x4: extract(0x660f3a1b, Y_M256).w().from(64),
        Vextracti32x4: extract(0x660f3a39, X_M128), Vextracti64x2: extract(0x660f3a39, X_M128).w(),
        Vextracti32x8: extract(0x660f3a3b, Y_M256).from(64), Vextracti64x4: extract(0x660f3a3b, Y_M256).w().from(64),
        Vinsertf32x4: insert(0x660f3a18, X_M128), Vinsertf64x2: insert(0x660f3a18, X_M128).w(),
        Vinsertf32x8: insert(0x660f3a1a, Y_M256).from(64), Vinsertf64x4: insert(0x660f3a1a, Y_M256).w().from(64),
        Vinserti32x4: insert(0x660f3a38, X_M128), Vinserti64x2: insert(0x660f3a38, X_M128).w(),
        Vinserti32x8: insert(0x660f3a3a, Y_M256).from(64), Vinserti64x4: insert(0x660f3a3a, Y_M256).w().from(64),
        Vinsertps: as_vex(Vinsertps).unmasked(), Vextractps: as_vex(Vextractps).unmasked(),
        Vpinsrb: as_vex(Vpinsrb).unmasked(), Vpinsrw: as_vex(Vpinsrw).unmasked(), Vpinsrd: as_vex(Vpinsrd).unmasked(),
        Vpinsrq: as_vex(Vpinsrq).unmasked(), Vpextrb: as_vex(Vpextrb).unmasked(), Vpextrw: as_vex(Vpextrw).unmasked(),
        Vpextrd: as_vex(Vpextrd).unmasked(), Vpextrq: as_vex(Vpextrq).unmasked(),

        // Shuffles and blends
        Vshufps: wider(Vshufps).d(), Vshufpd: wider(Vshufpd).q(), Vunpcklps: wider(Vunpcklps).d(),
        Vunpcklpd: wider(Vunpcklpd).q(), Vunpckhps: wider(Vunpckhps).d(), Vunpckhpd: wider(Vunpckhpd).q(),
        Vpshufd: wider(Vpshufd).d(), Vpermilps: wider(Vpermilps).d(), Vpermilpd: wider(Vpermilpd).q(),
        Vpermb: binary(0x660f388d), Vpermw: binary(0x660f388d).w(), Vpermd: binary(0x660f3836).d().from(32),
        Vpermps: binary(0x660f3816).d().from(32),
        Vpermq: (unary(0x660f3a00).imm8() + binary(0x660f3836)).q().from(32),
        Vpermpd: (unary(0x660f3a01).imm8() + binary(0x660f3816)).q().from(32),
        Vpermi2b: binary(0x660f3875), Vpermi2w: binary(0x660f3875).w(), Vpermi2d: binary(0x660f3876).d(),
        Vpermi2q: binary(0x660f3876).q(), Vpermi2ps: binary(0x660f3877).d(), Vpermi2pd: binary(0x660f3877).q(),
        Vpermt2b: binary(0x660f387d), Vpermt2w: binary(0x660f387d).w(), Vpermt2d: binary(0x660f387e).d(),
        Vpermt2q: binary(0x660f387e).q(), Vpermt2ps: binary(0x660f387f).d(), Vpermt2pd: binary(0x660f387f).q(),
        Vshuff32x4: binary(0x660f3a23).imm8().d().from(32), Vshuff64x2: binary(0x660f3a23).imm8().q().from(32),
        Vshufi32x4: binary(0x660f3a43).imm8().d().from(32), Vshufi64x2: binary(0x660f3a43).imm8().q().from(32),
        Valignd: binary(0x660f3a03).imm8().d(), Valignq: binary(0x660f3a03).imm8().q(),
        Vpblendmb: binary(0x660f3866), Vpblendmw: binary(0x660f3866).w(), Vpblendmd: binary(0x660f3864).d(),
        Vpblendmq: binary(0x660f3864).q(), Vblendmps: binary(0x660f3865).d(), Vblendmpd: binary(0x660f3865).q(),
        Vpmultishiftqb: binary(0x660f3883).q(), Vpshufbitqmb: compare(0x660f388f),

        // Floating-point arithmetic. That which AVX has too is in `FLOAT_STEMS`.
        Vandps: wider(Vandps).d(), Vandpd: wider(Vandpd).q(), Vandnps: wider(Vandnps).d(), Vandnpd: wider(Vandnpd).q(),
        Vorps: wider(Vorps).d(), Vorpd: wider(Vorpd).q(), Vxorps: wider(Vxorps).d(), Vxorpd: wider(Vxorpd).q(),
        Vcmpps: compare(0x0fc2).imm8().d().sae(), Vcmppd: compare(0x660fc2).imm8().q().sae(),
        Vcmpss: fixed(0xf30fc2, &[K, XV, X_M32, IMM8]).sae(), Vcmpsd: fixed(0xf20fc2, &[K, XV, X_M64, IMM8]).w().sae(),
        Vcomiss: as_vex(Vcomiss).unmasked().sae(), Vcomisd: as_vex(Vcomisd).w().unmasked().sae(),
        Vucomiss: as_vex(Vucomiss).unmasked().sae(), Vucomisd: as_vex(Vucomisd).w().unmasked().sae(),
        Vrcp14ps: unary(0x660f384c).d(), Vrcp14pd: unary(0x660f384c).q(), Vrcp14ss: single(0x660f384d),
        Vrcp14sd: double(0x660f384d), Vrsqrt14ps: unary(0x660f384e).d(), Vrsqrt14pd: unary(0x660f384e).q(),
        Vrsqrt14ss: single(0x660f384f), Vrsqrt14sd: double(0x660f384f),
        Vscalefps: binary(0x660f382c).d().rounds(), Vscalefpd: binary(0x660f382c).q().rounds(),
        Vscalefss: single(0x660f382d).rounds(), Vscalefsd: double(0x660f382d).rounds(),
        Vgetexpps: unary(0x660f3842).d().sae(), Vgetexppd: unary(0x660f3842).q().sae(),
        Vgetexpss: single(0x660f3843).sae(), Vgetexpsd: double(0x660f3843).sae(),
        Vgetmantps: unary(0x660f3a26).imm8().d().sae(), Vgetmantpd: unary(0x660f3a26).imm8().q().sae(),
        Vgetmantss: single(0x660f3a27).imm8().sae(), Vgetmantsd: double(0x660f3a27).imm8().sae(),
        Vrndscaleps: unary(0x660f3a08).imm8().d().sae(), Vrndscalepd: unary(0x660f3a09).imm8().q().sae(),
        Vrndscaless: single(0x660f3a0a).imm8().sae(), Vrndscalesd: double(0x660f3a0b).imm8().sae(),
        Vreduceps: unary(0x660f3a56).imm8().d().sae(), Vreducepd: unary(0x660f3a56).imm8().q().sae(),
        Vreducess: single(0x660f3a57).imm8().sae(), Vreducesd: double(0x660f3a57).imm8().sae(),
        Vrangeps: binary(0x660f3a50).imm8().d().sae(), Vrangepd: binary(0x660f3a50).imm8().q().sae(),
        Vrangess: single(0x660f3a51).imm8().sae(), Vrangesd: double(0x660f3a51).imm8().sae(),
        Vfixupimmps: binary(0x660f3a54).imm8().d().sae(), Vfixupimmpd: binary(0x660f3a54).imm8().q().sae(),
        Vfixupimmss: single(0x660f3a55).imm8().sae(), Vfixupimmsd: double(0x660f3a55).imm8().sae(),
        Vfpclassps: all(0x660f3a66, &[Fixed(K), RM]).imm8().d(), Vfpclasspd: all(0x660f3a66, &[Fixed(K), RM]).imm8().q(),
        Vfpclassss: fixed(0x660f3a67, &[K, X_M32, IMM8]), Vfpclasssd: fixed(0x660f3a67, &[K, X_M64, IMM8]).w(),
        Vdpbf16ps: binary(0xf30f3852).d(),

        // Xeon Phi's exponentials and reciprocals, which glibc's libmvec uses
        Vexp2ps: unary(0x660f38c8).d().sae().from(64), Vexp2pd: unary(0x660f38c8).q().sae().from(64),
        Vrcp28ps: unary(0x660f38ca).d().sae().from(64), Vrcp28pd: unary(0x660f38ca).q().sae().from(64),
        Vrcp28ss: single(0x660f38cb).sae(), Vrcp28sd: double(0x660f38cb).sae(),
        Vrsqrt28ps: unary(0x660f38cc).d().sae().from(64), Vrsqrt28pd: unary(0x660f38cc).q().sae().from(64),
        Vrsqrt28ss: single(0x660f38cd).sae(), Vrsqrt28sd: double(0x660f38cd).sae(),

        // Conversions of floats
        Vcvtdq2ps: unary(0x0f5b).d().rounds(), Vcvtudq2ps: unary(0xf20f7a).d().rounds(),
        Vcvtqq2ps: narrowing(0x0f5b).q().rounds(), Vcvtuqq2ps: narrowing(0xf20f7a).q().rounds(),
        Vcvtdq2pd: widening(0xf30fe6, 2).d(), Vcvtudq2pd: widening(0xf30f7a, 2).d(),
        Vcvtqq2pd: unary(0xf30fe6).q().rounds(), Vcvtuqq2pd: unary(0xf30f7a).q().rounds(),
        Vcvtps2dq: unary(0x660f5b).d().rounds(), Vcvttps2dq: unary(0xf30f5b).d().sae(),
        Vcvtps2udq: unary(0x0f79).d().rounds(), Vcvttps2udq: unary(0x0f78).d().sae(),
        Vcvtps2qq: widening(0x660f7b, 2).d().rounds(), Vcvttps2qq: widening(0x660f7a, 2).d().sae(),
        Vcvtps2uqq: widening(0x660f79, 2).d().rounds(), Vcvttps2uqq: widening(0x660f78, 2).d().sae(),
        Vcvtpd2dq: narrowing(0xf20fe6).q().rounds(), Vcvttpd2dq: narrowing(0x660fe6).q().sae(),
        Vcvtpd2udq: narrowing(0x0f79).q().rounds(), Vcvttpd2udq: narrowing(0x0f78).q().sae(),
        Vcvtpd2qq: unary(0x660f7b).q().rounds(), Vcvttpd2qq: unary(0x660f7a).q().sae(),
        Vcvtpd2uqq: unary(0x660f79).q().rounds(), Vcvttpd2uqq: unary(0x660f78).q().sae(),
        Vcvtps2pd: widening(0x0f5a, 2).d().sae(), Vcvtpd2ps: narrowing(0x660f5a).q().rounds(),
        Vcvtph2ps: widening(0x660f3813, 2).sae(), Vcvtps2ph: truncating(0x660f3a1d, 2).imm8().sae(),
        Vcvtneps2bf16: narrowing(0xf30f3872).d(), Vcvtne2ps2bf16: binary(0xf20f3872).d(),
        Vcvtss2sd: single(0xf30f5a).sae(), Vcvtsd2ss: double(0xf20f5a).rounds(),
        Vcvtsi2ss: from_integer(0xf30f2a), Vcvtsi2sd: from_integer(0xf20f2a), Vcvtusi2ss: from_integer(0xf30f7b),
        Vcvtusi2sd: from_integer(0xf20f7b),
        Vcvtss2si: to_integer(0xf30f2d, X_M32).rounds(), Vcvttss2si: to_integer(0xf30f2c, X_M32).sae(),
        Vcvtsd2si: to_integer(0xf20f2d, X_M64).rounds(), Vcvttsd2si: to_integer(0xf20f2c, X_M64).sae(),
        Vcvtss2usi: to_integer(0xf30f79, X_M32).rounds(), Vcvttss2usi: to_integer(0xf30f78, X_M32).sae(),
        Vcvtsd2usi: to_integer(0xf20f79, X_M64).rounds(), Vcvttsd2usi: to_integer(0xf20f78, X_M64).sae(),

        // Conversions of integers and masks
        Vpmovsxbw: widening(0x660f3820, 2), Vpmovsxbd: widening(0x660f3821, 4), Vpmovsxbq: widening(0x660f3822, 8),
        Vpmovsxwd: widening(0x660f3823, 2), Vpmovsxwq: widening(0x660f3824, 4), Vpmovsxdq: widening(0x660f3825, 2),
        Vpmovzxbw: widening(0x660f3830, 2), Vpmovzxbd: widening(0x660f3831, 4), Vpmovzxbq: widening(0x660f3832, 8),
        Vpmovzxwd: widening(0x660f3833, 2), Vpmovzxwq: widening(0x660f3834, 4), Vpmovzxdq: widening(0x660f3835, 2),
        Vpmovwb: truncating(0xf30f3830, 2), Vpmovdb: truncating(0xf30f3831, 4), Vpmovqb: truncating(0xf30f3832, 8),
        Vpmovdw: truncating(0xf30f3833, 2), Vpmovqw: truncating(0xf30f3834, 4), Vpmovqd: truncating(0xf30f3835, 2),
        Vpmovswb: truncating(0xf30f3820, 2), Vpmovsdb: truncating(0xf30f3821, 4), Vpmovsqb: truncating(0xf30f3822, 8),
        Vpmovsdw: truncating(0xf30f3823, 2), Vpmovsqw: truncating(0xf30f3824, 4), Vpmovsqd: truncating(0xf30f3825, 2),
        Vpmovuswb: truncating(0xf30f3810, 2), Vpmovusdb: truncating(0xf30f3811, 4), Vpmovusqb: truncating(0xf30f3812, 8),
        Vpmovusdw: truncating(0xf30f3813, 2), Vpmovusqw: truncating(0xf30f3814, 4), Vpmovusqd: truncating(0xf30f3815, 2),
        Vpmovm2b: spread(0xf30f3828, K_IN_RM).unmasked(), Vpmovb2m: to_mask(0xf30f3829),
        Vpmovm2w: spread(0xf30f3828, K_IN_RM).w().unmasked(), Vpmovw2m: to_mask(0xf30f3829).w(),
        Vpmovm2d: spread(0xf30f3838, K_IN_RM).unmasked(), Vpmovd2m: to_mask(0xf30f3839),
        Vpmovm2q: spread(0xf30f3838, K_IN_RM).w().unmasked(), Vpmovq2m: to_mask(0xf30f3839).w(),

        // Integer arithmetic. That which AVX has too is in `PLAIN`, `OF_DWORDS` and `OF_QWORDS`.
        Vpandd: binary(0x660fdb).d(), Vpandq: binary(0x660fdb).q(), Vpandnd: binary(0x660fdf).d(),
        Vpandnq: binary(0x660fdf).q(), Vpord: binary(0x660feb).d(), Vporq: binary(0x660feb).q(),
        Vpxord: binary(0x660fef).d(), Vpxorq: binary(0x660fef).q(), Vpternlogd: binary(0x660f3a25).imm8().d(),
        Vpternlogq: binary(0x660f3a25).imm8().q(), Vpabsq: unary(0x660f381f).q(), Vpmullq: binary(0x660f3840).q(),
        Vpminsq: binary(0x660f3839).q(), Vpminuq: binary(0x660f383b).q(), Vpmaxsq: binary(0x660f383d).q(),
        Vpmaxuq: binary(0x660f383f).q(), Vpmadd52luq: binary(0x660f38b4).q(), Vpmadd52huq: binary(0x660f38b5).q(),
        Vpdpbusd: binary(0x660f3850).d(), Vpdpbusds: binary(0x660f3851).d(), Vpdpwssd: binary(0x660f3852).d(),
        Vpdpwssds: binary(0x660f3853).d(), Vdbpsadbw: binary(0x660f3a42).imm8(), Vpsadbw: wider(Vpsadbw).unmasked(),
        Vpconflictd: unary(0x660f38c4).d(), Vpconflictq: unary(0x660f38c4).q(), Vplzcntd: unary(0x660f3844).d(),
        Vplzcntq: unary(0x660f3844).q(), Vpopcntb: unary(0x660f3854), Vpopcntw: unary(0x660f3854).w(),
        Vpopcntd: unary(0x660f3855).d(), Vpopcntq: unary(0x660f3855).q(),
        Vaesenc: wider(Vaesenc).unmasked(), Vaesenclast: wider(Vaesenclast).unmasked(), Vaesdec: wider(Vaesdec).unmasked(),
        Vaesdeclast: wider(Vaesdeclast).unmasked(), Vpclmulqdq: wider(Vpclmulqdq).unmasked(),

        // Comparisons of integers
        Vpcmpeqb: compare(0x660f74), Vpcmpeqw: compare(0x660f75), Vpcmpeqd: compare(0x660f76).d(),
        Vpcmpeqq: compare(0x660f3829).q(), Vpcmpgtb: compare(0x660f64), Vpcmpgtw: compare(0x660f65),
        Vpcmpgtd: compare(0x660f66).d(), Vpcmpgtq: compare(0x660f3837).q(),
        Vpcmpb: compare(0x660f3a3f).imm8(), Vpcmpw: compare(0x660f3a3f).imm8().w(), Vpcmpd: compare(0x660f3a1f).imm8().d(),
        Vpcmpq: compare(0x660f3a1f).imm8().q(), Vpcmpub: compare(0x660f3a3e).imm8(), Vpcmpuw: compare(0x660f3a3e).imm8().w(),
        Vpcmpud: compare(0x660f3a1e).imm8().d(), Vpcmpuq: compare(0x660f3a1e).imm8().q(),
        Vptestmb: compare(0x660f3826), Vptestmw: compare(0x660f3826).w(), Vptestmd: compare(0x660f3827).d(),
        Vptestmq: compare(0x660f3827).q(), Vptestnmb: compare(0xf30f3826), Vptestnmw: compare(0xf30f3826).w(),
        Vptestnmd: compare(0xf30f3827).d(), Vptestnmq: compare(0xf30f3827).q(),

        // Shifts and rotations
        Vpsrlw: by_count(0x660fd1) + by_immediate(0x660f71, 2), Vpsraw: by_count(0x660fe1) + by_immediate(0x660f71, 4),
        Vpsllw: by_count(0x660ff1) + by_immediate(0x660f71, 6), Vpsrld: by_count(0x660fd2) + by_immediate(0x660f72, 2).d(),
        Vpsrad: by_count(0x660fe2) + by_immediate(0x660f72, 4).d(),
        Vpslld: by_count(0x660ff2) + by_immediate(0x660f72, 6).d(),
        Vpsrlq: by_count(0x660fd3).w() + by_immediate(0x660f73, 2).q(),
        Vpsraq: by_count(0x660fe2).w() + by_immediate(0x660f72, 4).q(),
        Vpsllq: by_count(0x660ff3).w() + by_immediate(0x660f73, 6).q(),
        Vpsrldq: by_immediate(0x660f73, 3).unmasked(), Vpslldq: by_immediate(0x660f73, 7).unmasked(),
        Vpsrlvw: binary(0x660f3810).w(), Vpsravw: binary(0x660f3811).w(), Vpsllvw: binary(0x660f3812).w(),
        Vpsravq: binary(0x660f3846).q(), Vprord: by_immediate(0x660f72, 0).d(), Vprorq: by_immediate(0x660f72, 0).q(),
        Vprold: by_immediate(0x660f72, 1).d(), Vprolq: by_immediate(0x660f72, 1).q(), Vprorvd: binary(0x660f3814).d(),
        Vprorvq: binary(0x660f3814).q(), Vprolvd: binary(0x660f3815).d(), Vprolvq: binary(0x660f3815).q(),
        Vpshldw: binary(0x660f3a70).imm8().w(), Vpshldd: binary(0x660f3a71).imm8().d(),
        Vpshldq: binary(0x660f3a71).imm8().q(), Vpshrdw: binary(0x660f3a72).imm8().w(),
        Vpshrdd: binary(0x660f3a73).imm8().d(), Vpshrdq: binary(0x660f3a73).imm8().q(), Vpshldvw: binary(0x660f3870).w(),
        Vpshldvd: binary(0x660f3871).d(), Vpshldvq: binary(0x660f3871).q(), Vpshrdvw: binary(0x660f3872).w(),
        Vpshrdvd: binary(0x660f3873).d(), Vpshrdvq: binary(0x660f3873).q(),
    }
}

/// By `Op`.
static FORMS: LazyLock<Vec<Vec<Form>>> = LazyLock::new(|| {
    let widened = |ops: &'static [Op], finish: fn(Rows) -> Rows| ops.iter().map(move |&op| (op, finish(wider(op))));
    let integers = widened(PLAIN, |rows| rows).chain(widened(OF_DWORDS, Rows::d)).chain(widened(OF_QWORDS, Rows::q));
    let floats = Op::all().filter_map(|op| Some((op, float_rows(op)?)));
    let mut forms = vec![Vec::new(); Op::all().count()];
    for (op, rows) in integers.chain(floats).chain(listed()) {
        forms[op as usize] = rows.0;
    }
    forms
});

impl Op {
    pub(super) fn evex_forms(self) -> &'static [Form] {
        if self.name().starts_with('V') { &FORMS[self as usize] } else { &[] }
    }
}
