//! The families of intrinsics. [`family`](super::family) explains the rows.

use super::Recipe::*;
use super::family::{Elements, Family, Signature, family};
use super::signature::{Holder, Pattern};
use crate::target::aarch64::Extensions as E;

const S8: Elements = 1;
const S16: Elements = 1 << 1;
const S32: Elements = 1 << 2;
const S64: Elements = 1 << 3;
const U8: Elements = 1 << 4;
const U16: Elements = 1 << 5;
const U32: Elements = 1 << 6;
const U64: Elements = 1 << 7;
const P8: Elements = 1 << 8;
const P16: Elements = 1 << 9;
const P64: Elements = 1 << 10;
const P128: Elements = 1 << 11;
const F32: Elements = 1 << 12;
const F64: Elements = 1 << 13;

const SIGNED: Elements = S8 | S16 | S32 | S64;
const UNSIGNED: Elements = U8 | U16 | U32 | U64;
const INTEGERS: Elements = SIGNED | UNSIGNED;
const POLYNOMIALS: Elements = P8 | P16 | P64;
const FLOATS: Elements = F32 | F64;
const NUMBERS: Elements = INTEGERS | FLOATS;
const ALL: Elements = NUMBERS | POLYNOMIALS;
const BYTES: Elements = S8 | U8 | P8;
const WORDS: Elements = S32 | U32;
const LONGS: Elements = S64 | U64;
/// Integers that can be widened, and that can be narrowed.
const SMALL: Elements = INTEGERS & !LONGS;
const LARGE: Elements = INTEGERS & !BYTES;
const MIDDLE: Elements = SMALL & LARGE;
/// Those of which a short vector has more than one.
const PAIRED: Elements = SMALL | P8 | P16 | F32;

const VOID: Pattern = Pattern::new(Holder::Void);
const SCALAR: Pattern = Pattern::new(Holder::Scalar);
/// A vector of the size that the name says, one of 8 bytes, and one of 16.
const V: Pattern = Pattern::new(Holder::Own);
const D: Pattern = Pattern::new(Holder::Short);
const Q: Pattern = Pattern::new(Holder::Full);
const FROM: Pattern = Pattern::new(Holder::Source);
const TO: Pattern = Pattern::new(Holder::Target);
const LANE: Pattern = Pattern::new(Holder::Lane);
const LEFT: Pattern = Pattern::new(Holder::Count { least: 0, short_by: 1 });
const RIGHT: Pattern = Pattern::new(Holder::Count { least: 1, short_by: 0 });
const ANY_COUNT: Pattern = Pattern::new(Holder::Count { least: 0, short_by: 0 });

const UNARY: Signature = &[V, V];
const BINARY: Signature = &[V, V, V];
const TERNARY: Signature = &[V, V, V, V];
const COMPARISON: Signature = &[V.unsigned(), V, V];
const LONG: Signature = &[Q.wide(), D, D];
const ACCUMULATING_LONG: Signature = &[Q.wide(), Q.wide(), D, D];
const ACROSS: Signature = &[SCALAR, V];

#[rustfmt::skip]
pub static FAMILIES: &[Family] = &[
    // Sums and differences
    family(Fresh, BINARY, NUMBERS, "add=add/add/fadd sub=sub/sub/fsub").scalars(LONGS),
    family(Fresh, BINARY, POLYNOMIALS | P128, "add=eor").short(POLYNOMIALS).bitwise(),
    family(Fresh, BINARY, INTEGERS, "qadd=sqadd/uqadd qsub=sqsub/uqsub").scalars(INTEGERS),
    family(InPlace, &[V, V, V.unsigned()], SIGNED, "uqadd=suqadd").scalars(SIGNED),
    family(InPlace, &[V, V, V.signed()], UNSIGNED, "sqadd=usqadd").scalars(UNSIGNED),
    family(Fresh, BINARY, SMALL, "hadd=shadd/uhadd rhadd=srhadd/urhadd hsub=shsub/uhsub"),
    family(Fresh, LONG, SMALL, "addl=saddl/uaddl subl=ssubl/usubl abdl=sabdl/uabdl").with_high(),
    family(Fresh, &[Q.wide(), Q.wide(), D], SMALL, "addw=saddw/uaddw subw=ssubw/usubw").with_high(),
    family(Fresh, &[D.narrow(), Q, Q], LARGE, "addhn=addhn raddhn=raddhn subhn=subhn rsubhn=rsubhn").with_high(),
    family(Fresh, BINARY, SMALL | FLOATS, "abd=sabd/uabd/fabd").scalars(FLOATS),
    family(InPlace, TERNARY, SMALL, "aba=saba/uaba"),
    family(InPlace, ACCUMULATING_LONG, SMALL, "abal=sabal/uabal").with_high(),
    family(Fresh, UNARY, SIGNED | FLOATS, "abs=abs/abs/fabs neg=neg/neg/fneg").scalars(S64),
    family(Fresh, UNARY, SIGNED, "qabs=sqabs qneg=sqneg").scalars(SIGNED),
    family(Fresh, BINARY, SMALL | FLOATS, "max=smax/umax/fmax min=smin/umin/fmin"),
    family(Fresh, BINARY, FLOATS, "maxnm=fmaxnm minnm=fminnm"),

    // Products and quotients
    family(Fresh, BINARY, SMALL | FLOATS, "mul=mul/mul/fmul").by_element(MIDDLE | FLOATS),
    family(Fresh, BINARY, 0, "mul=fmul").scalars(FLOATS).only_by_lane(),
    family(Fresh, BINARY, P8, "mul=pmul"),
    family(Fresh, BINARY, FLOATS, "mulx=fmulx").scalars(FLOATS).by_lane(FLOATS),
    family(InPlace, TERNARY, SMALL, "mla=mla mls=mls").by_element(MIDDLE),
    family(Unfused, TERNARY, FLOATS, "mla=fadd mls=fsub").by_element(F32),
    family(InPlace, TERNARY, FLOATS, "fma=fmla fms=fmls").by_element(FLOATS),
    family(InPlace, TERNARY, 0, "fma=fmla fms=fmls").scalars(FLOATS).only_by_lane(),
    family(Fresh, LONG, SMALL, "mull=smull/umull").with_high().by_element(MIDDLE),
    family(Fresh, LONG, P8, "mull=pmull").with_high(),
    family(InPlace, ACCUMULATING_LONG, SMALL, "mlal=smlal/umlal mlsl=smlsl/umlsl").with_high().by_element(MIDDLE),
    family(Fresh, BINARY, S16 | S32, "qdmulh=sqdmulh qrdmulh=sqrdmulh").scalars(S16 | S32).by_element(ALL),
    family(Fresh, LONG, S16 | S32, "qdmull=sqdmull").with_high().scalars(S16 | S32).by_element(ALL),
    family(InPlace, ACCUMULATING_LONG, S16 | S32, "qdmlal=sqdmlal qdmlsl=sqdmlsl").with_high().scalars(S16 | S32).by_element(ALL),
    family(InPlace, TERNARY, S16 | S32, "qrdmlah=sqrdmlah qrdmlsh=sqrdmlsh").scalars(S16 | S32).by_lane(ALL).needs(E::RDMA),
    family(InPlace, &[V, V, V.bytes(), V.bytes()], WORDS, "dot=sdot/udot").by_lane(WORDS).needs(E::DOTPROD),
    family(Fresh, BINARY, FLOATS, "div=fdiv"),

    // Roots, reciprocals and rounding
    family(Fresh, UNARY, FLOATS, "sqrt=fsqrt rnd=frintz rndm=frintm rndp=frintp rnda=frinta rndi=frinti rndx=frintx"),
    family(Fresh, UNARY, FLOATS, "rndn=frintn").scalars(F32),
    family(Fresh, UNARY, U32 | FLOATS, "recpe=urecpe/urecpe/frecpe rsqrte=ursqrte/ursqrte/frsqrte").scalars(FLOATS),
    family(Fresh, BINARY, FLOATS, "recps=frecps rsqrts=frsqrts").scalars(FLOATS),
    family(Fresh, UNARY, 0, "recpx=frecpx").scalars(FLOATS),

    // Neighbouring lanes, and all lanes
    family(Fresh, BINARY, NUMBERS, "padd=addp/addp/faddp").short(SMALL | F32),
    family(Fresh, BINARY, SMALL | FLOATS, "pmax=smaxp/umaxp/fmaxp pmin=sminp/uminp/fminp").short(SMALL | F32),
    family(Fresh, BINARY, FLOATS, "pmaxnm=fmaxnmp pminnm=fminnmp").short(F32),
    family(Fresh, &[V.wide(), V], SMALL, "paddl=saddlp/uaddlp"),
    family(InPlace, &[V.wide(), V.wide(), V], SMALL, "padal=sadalp/uadalp"),
    family(Fresh, ACROSS, SMALL, "addv=addv maxv=smaxv/umaxv minv=sminv/uminv").short(SMALL & !WORDS),
    family(Fresh, ACROSS, F32, "maxv=fmaxv minv=fminv maxnmv=fmaxnmv minnmv=fminnmv").only_q(),
    family(Fresh, &[SCALAR.wide(), V], SMALL, "addlv=saddlv/uaddlv").short(SMALL & !WORDS),
    family(Fresh, &[SCALAR.wide(), V], WORDS, "addlv=saddlp/uaddlp").without_q(),
    family(Pairwise, ACROSS, LONGS | FLOATS, "addv=addp/addp/faddp").short(WORDS | F32),
    family(Pairwise, ACROSS, F64, "maxv=smaxp/umaxp/fmaxp minv=sminp/uminp/fminp").short(WORDS | F32),
    family(Pairwise, ACROSS, F64, "maxnmv=fmaxnmp minnmv=fminnmp").short(F32),
    family(Pairwise, &[SCALAR, D], F32, "padds=faddp pmaxs=fmaxp pmins=fminp pmaxnms=fmaxnmp pminnms=fminnmp").without_q(),
    family(Pairwise, &[SCALAR, Q], F64, "pmaxqd=fmaxp pminqd=fminp pmaxnmqd=fmaxnmp pminnmqd=fminnmp").without_q(),
    family(Pairwise, &[SCALAR, Q], LONGS | F64, "paddd=addp/addp/faddp").without_q(),

    // Comparisons
    family(Fresh, COMPARISON, NUMBERS | P8 | P64, "ceq=cmeq/cmeq/fcmeq").scalars(LONGS | FLOATS),
    family(Fresh, COMPARISON, NUMBERS, "cge=cmge/cmhs/fcmge cgt=cmgt/cmhi/fcmgt").scalars(LONGS | FLOATS),
    family(Swapped, COMPARISON, NUMBERS, "cle=cmge/cmhs/fcmge clt=cmgt/cmhi/fcmgt").scalars(LONGS | FLOATS),
    family(Fresh, COMPARISON, FLOATS, "cage=facge cagt=facgt").scalars(FLOATS),
    family(Swapped, COMPARISON, FLOATS, "cale=facge calt=facgt").scalars(FLOATS),
    family(Fresh, COMPARISON, INTEGERS | POLYNOMIALS, "tst=cmtst").scalars(LONGS),
    family(AgainstZero, &[V.unsigned(), V], NUMBERS | P8 | P64, "ceqz=cmeq/cmeq/fcmeq").scalars(LONGS | FLOATS),
    family(AgainstZero, &[V.unsigned(), V], SIGNED | FLOATS,
        "cgez=cmge/cmge/fcmge cgtz=cmgt/cmgt/fcmgt clez=cmle/cmle/fcmle cltz=cmlt/cmlt/fcmlt").scalars(S64 | FLOATS),

    // Bits
    family(Fresh, BINARY, INTEGERS, "and=and orr=orr eor=eor bic=bic orn=orn").bitwise(),
    family(Fresh, UNARY, SMALL | P8, "mvn=mvn").bitwise(),
    family(InPlace, &[V, V.unsigned(), V, V], ALL, "bsl=bsl").bitwise(),
    family(Fresh, UNARY, BYTES, "cnt=cnt rbit=rbit"),
    family(Fresh, UNARY, SMALL, "clz=clz"),
    family(Fresh, &[V.signed(), V], SMALL, "cls=cls"),

    // Shifts
    family(Fresh, &[V, V, V.signed()], INTEGERS, "shl=sshl/ushl rshl=srshl/urshl").scalars(LONGS),
    family(Fresh, &[V, V, V.signed()], INTEGERS, "qshl=sqshl/uqshl qrshl=sqrshl/uqrshl").scalars(INTEGERS),
    family(Fresh, &[V, V, LEFT], INTEGERS, "shl_n=shl").scalars(LONGS),
    family(Fresh, &[V, V, LEFT], INTEGERS, "qshl_n=sqshl/uqshl").scalars(INTEGERS),
    family(Fresh, &[V.unsigned(), V, LEFT], SIGNED, "qshlu_n=sqshlu").scalars(SIGNED),
    family(Fresh, &[Q.wide(), D, ANY_COUNT], SMALL, "shll_n=sshll/ushll").with_high(),
    // gcc takes a count of 0 here.
    family(Fresh, &[V, V, ANY_COUNT], INTEGERS, "shr_n=sshr/ushr").scalars(LONGS),
    family(Fresh, &[V, V, RIGHT], INTEGERS, "rshr_n=srshr/urshr").scalars(LONGS),
    family(InPlace, &[V, V, V, RIGHT], INTEGERS, "sra_n=ssra/usra rsra_n=srsra/ursra").scalars(LONGS),
    family(InPlace, &[V, V, V, LEFT], INTEGERS | POLYNOMIALS, "sli_n=sli").scalars(LONGS),
    family(InPlace, &[V, V, V, RIGHT], INTEGERS | POLYNOMIALS, "sri_n=sri").scalars(LONGS),
    family(Fresh, &[D.narrow(), Q, RIGHT], LARGE, "shrn_n=shrn rshrn_n=rshrn").with_high(),
    family(Fresh, &[D.narrow(), Q, RIGHT], LARGE, "qshrn_n=sqshrn/uqshrn qrshrn_n=sqrshrn/uqrshrn").with_high().scalars(LARGE),
    family(Fresh, &[D.narrow().unsigned(), Q, RIGHT], LARGE & SIGNED, "qshrun_n=sqshrun qrshrun_n=sqrshrun")
        .with_high().scalars(LARGE & SIGNED),

    // Conversions
    family(Fresh, &[Q.wide(), D], SMALL, "movl=sxtl/uxtl").with_high(),
    family(Fresh, &[D.narrow(), Q], LARGE, "movn=xtn").with_high(),
    family(Fresh, &[D.narrow(), Q], LARGE, "qmovn=sqxtn/uqxtn").with_high().scalars(LARGE),
    family(Fresh, &[D.narrow().unsigned(), Q], LARGE & SIGNED, "qmovun=sqxtun").with_high().scalars(LARGE & SIGNED),
    family(Fresh, &[V.signed(), V], FLOATS, "cvt=fcvtzs cvtn=fcvtns cvtm=fcvtms cvtp=fcvtps cvta=fcvtas").scalars(FLOATS).converts(),
    family(Fresh, &[V.unsigned(), V], FLOATS, "cvt=fcvtzu cvtn=fcvtnu cvtm=fcvtmu cvtp=fcvtpu cvta=fcvtau").scalars(FLOATS).converts(),
    family(Fresh, &[V.signed(), V, RIGHT], FLOATS, "cvt_n=fcvtzs").scalars(FLOATS).converts(),
    family(Fresh, &[V.unsigned(), V, RIGHT], FLOATS, "cvt_n=fcvtzu").scalars(FLOATS).converts(),
    family(Fresh, &[V.float(), V], WORDS | LONGS, "cvt=scvtf/ucvtf").scalars(WORDS | LONGS).converts(),
    family(Fresh, &[V.float(), V, RIGHT], WORDS | LONGS, "cvt_n=scvtf/ucvtf").scalars(WORDS | LONGS).converts(),
    family(Fresh, &[Q.wide(), D], F32, "cvt=fcvtl").with_high().converts(),
    family(Fresh, &[D.narrow(), Q], F64, "cvt=fcvtn").with_high().converts(),
    family(Fresh, &[D.narrow(), Q], F64, "cvtx=fcvtxn").with_high().scalars(F64).converts(),
    family(SameBits, UNARY, ALL | P128, "reinterpret").short(ALL).converts_to_all(),

    // Vectors from scalars and halves, and back
    family(SameBits, &[D, SCALAR.unsigned().doublewords()], ALL, "create").without_q(),
    family(Repeat, &[V, SCALAR], ALL, "dup_n mov_n"),
    family(Fresh, UNARY, ALL, "dup=dup").only_by_lane(),
    family(GetLane, UNARY, 0, "dup").scalars(ALL & !P64).only_by_lane(),
    family(GetLane, &[SCALAR, V, LANE], ALL, "get_lane"),
    family(SetLane, &[V, SCALAR, V, LANE], ALL, "set_lane"),
    family(InPlace, &[V, V, LANE, V], ALL, "copy=ins").only_by_lane(),
    family(LowHalf, &[D, Q], ALL, "get_low").without_q(),
    family(HighHalf, &[D, Q], ALL, "get_high").without_q(),
    family(Combine, &[Q, D, D], ALL, "combine").without_q(),

    // Permutations
    family(Window, &[V, V, V, LANE], ALL, "ext=ext"),
    family(Fresh, UNARY, PAIRED, "rev64=rev64"),
    family(Fresh, UNARY, BYTES | S16 | U16 | P16, "rev32=rev32"),
    family(Fresh, UNARY, BYTES, "rev16=rev16"),
    family(Fresh, BINARY, ALL, "zip1=zip1 zip2=zip2 uzp1=uzp1 uzp2=uzp2 trn1=trn1 trn2=trn2").short(PAIRED),
    family(BothHalves, &[V.times(2), V, V], PAIRED, "zip=zip1 uzp=uzp1 trn=trn1"),

    // Tables
    family(Fresh, &[V, Q, V.unsigned()], BYTES, "qtbl1=tbl"),
    family(Fresh, &[V, Q.times(2), V.unsigned()], BYTES, "qtbl2=tbl"),
    family(Fresh, &[V, Q.times(3), V.unsigned()], BYTES, "qtbl3=tbl"),
    family(Fresh, &[V, Q.times(4), V.unsigned()], BYTES, "qtbl4=tbl"),
    family(InPlace, &[V, V, Q, V.unsigned()], BYTES, "qtbx1=tbx"),
    family(InPlace, &[V, V, Q.times(2), V.unsigned()], BYTES, "qtbx2=tbx"),
    family(InPlace, &[V, V, Q.times(3), V.unsigned()], BYTES, "qtbx3=tbx"),
    family(InPlace, &[V, V, Q.times(4), V.unsigned()], BYTES, "qtbx4=tbx"),
    family(ShortTable, &[D, D, D], BYTES, "tbl1=tbl").without_q(),
    family(ShortTable, &[D, D.times(2), D], BYTES, "tbl2=tbl").without_q(),
    family(ShortTable, &[D, D.times(3), D], BYTES, "tbl3=tbl").without_q(),
    family(ShortTable, &[D, D.times(4), D], BYTES, "tbl4=tbl").without_q(),
    family(ShortTable, &[D, D, D, D], BYTES, "tbx1=tbx").without_q(),
    family(ShortTable, &[D, D, D.times(2), D], BYTES, "tbx2=tbx").without_q(),
    family(ShortTable, &[D, D, D.times(3), D], BYTES, "tbx3=tbx").without_q(),
    family(ShortTable, &[D, D, D.times(4), D], BYTES, "tbx4=tbx").without_q(),

    // Loads
    family(Load, &[V, FROM], ALL, "ld1"),
    family(Load, &[V.times(2), FROM], ALL, "ld1_x2"),
    family(Load, &[V.times(3), FROM], ALL, "ld1_x3"),
    family(Load, &[V.times(4), FROM], ALL, "ld1_x4"),
    family(Load, &[V, FROM], P128, "ldr").only_q(),
    family(LoadRepeated, &[V, FROM], ALL, "ld1_dup"),
    family(LoadLane, &[V, FROM, V, LANE], ALL, "ld1_lane"),
    family(Structures, &[V.times(2), FROM], ALL, "ld2=ld2 ld2_dup=ld2r"),
    family(Structures, &[V.times(3), FROM], ALL, "ld3=ld3 ld3_dup=ld3r"),
    family(Structures, &[V.times(4), FROM], ALL, "ld4=ld4 ld4_dup=ld4r"),
    family(Structures, &[V.times(2), FROM, V.times(2), LANE], ALL, "ld2_lane=ld2"),
    family(Structures, &[V.times(3), FROM, V.times(3), LANE], ALL, "ld3_lane=ld3"),
    family(Structures, &[V.times(4), FROM, V.times(4), LANE], ALL, "ld4_lane=ld4"),

    // Stores
    family(Store, &[VOID, TO, V], ALL, "st1"),
    family(Store, &[VOID, TO, V.times(2)], ALL, "st1_x2"),
    family(Store, &[VOID, TO, V.times(3)], ALL, "st1_x3"),
    family(Store, &[VOID, TO, V.times(4)], ALL, "st1_x4"),
    family(Store, &[VOID, TO, V], P128, "str").only_q(),
    family(StoreLane, &[VOID, TO, V, LANE], ALL, "st1_lane"),
    family(Structures, &[VOID, TO, V.times(2)], ALL, "st2=st2"),
    family(Structures, &[VOID, TO, V.times(3)], ALL, "st3=st3"),
    family(Structures, &[VOID, TO, V.times(4)], ALL, "st4=st4"),
    family(Structures, &[VOID, TO, V.times(2), LANE], ALL, "st2_lane=st2"),
    family(Structures, &[VOID, TO, V.times(3), LANE], ALL, "st3_lane=st3"),
    family(Structures, &[VOID, TO, V.times(4), LANE], ALL, "st4_lane=st4"),

    // Cryptography
    family(InPlace, BINARY, U8, "aese=aese aesd=aesd").only_q().needs(E::AES),
    family(Fresh, UNARY, U8, "aesmc=aesmc aesimc=aesimc").only_q().needs(E::AES),
    family(Fresh, &[SCALAR.wide(), SCALAR, SCALAR], P64, "mull=pmull").without_q().needs(E::AES),
    family(Fresh, &[SCALAR.wide(), Q, Q], P64, "mull_high=pmull").without_q().needs(E::AES),
    family(Fresh, &[SCALAR, SCALAR], U32, "sha1h=sha1h").without_q().needs(E::SHA2),
    family(InPlace, &[V, V, SCALAR, V], U32, "sha1c=sha1c sha1p=sha1p sha1m=sha1m").only_q().needs(E::SHA2),
    family(InPlace, BINARY, U32, "sha1su1=sha1su1 sha256su0=sha256su0").only_q().needs(E::SHA2),
    family(InPlace, TERNARY, U32, "sha1su0=sha1su0 sha256h=sha256h sha256h2=sha256h2 sha256su1=sha256su1").only_q().needs(E::SHA2),
    family(InPlace, BINARY, U64, "sha512su0=sha512su0").only_q().needs(E::SHA3),
    family(InPlace, TERNARY, U64, "sha512h=sha512h sha512h2=sha512h2 sha512su1=sha512su1").only_q().needs(E::SHA3),
    family(Fresh, TERNARY, INTEGERS, "eor3=eor3 bcax=bcax").only_q().bitwise().needs(E::SHA3),
    family(Fresh, BINARY, U64, "rax1=rax1").only_q().needs(E::SHA3),
    family(Fresh, &[V, V, V, LEFT], U64, "xar=xar").only_q().needs(E::SHA3),
    family(Fresh, TERNARY, U32, "sm3ss1=sm3ss1").only_q().needs(E::SM4),
    family(InPlace, &[V, V, V, V, LANE], U32, "sm3tt1a=sm3tt1a sm3tt1b=sm3tt1b sm3tt2a=sm3tt2a sm3tt2b=sm3tt2b").only_q().needs(E::SM4),
    family(InPlace, TERNARY, U32, "sm3partw1=sm3partw1 sm3partw2=sm3partw2").only_q().needs(E::SM4),
    family(InPlace, BINARY, U32, "sm4e=sm4e").only_q().needs(E::SM4),
    family(Fresh, BINARY, U32, "sm4ekey=sm4ekey").only_q().needs(E::SM4),
];
