//! The families of intrinsics. [`family`](super::family) explains the rows.
//!
//! Where an older header declares a name that follows from a row, such as `_mm_add_epi8`, the header's counts.

use super::Form;
use super::Operator::*;
use super::Order::*;
use super::Recipe::{self, *};
use super::family::Masking::*;
use super::family::{Elements, Family, Signature, family};
use super::signature::{Element, Kind, Operand, Pattern, XMM, YMM, ZMM};
use crate::target::x86::Extensions as E;

const I8: Elements = 1;
const I16: Elements = 1 << 1;
const I32: Elements = 1 << 2;
const I64: Elements = 1 << 3;
const U8: Elements = 1 << 4;
const U16: Elements = 1 << 5;
const U32: Elements = 1 << 6;
const U64: Elements = 1 << 7;
const PS: Elements = 1 << 8;
const PD: Elements = 1 << 9;
const SS: Elements = 1 << 10;
const SD: Elements = 1 << 11;
const PH: Elements = 1 << 12;
const SI: Elements = 1 << 13;

const SMALL: Elements = I8 | I16;
const LARGE: Elements = I32 | I64;
const SIGNED: Elements = SMALL | LARGE;
const UNSIGNED: Elements = U8 | U16 | U32 | U64;
const PACKED: Elements = PS | PD;
const SINGLE: Elements = SS | SD;
const FLOATS: Elements = PACKED | SINGLE;

const F: E = E::AVX512F;
const BW: E = E::AVX512BW;
const DQ: E = E::AVX512DQ;
const CD: E = E::AVX512CD;

const FRESH: Recipe = Instruction(Form::Fresh);
const INTO_FIRST: Recipe = Instruction(Form::InPlace(0));
const INTO_SECOND: Recipe = Instruction(Form::InPlace(1));
const INTO_THIRD: Recipe = Instruction(Form::InPlace(2));
const BLEND: Recipe = Instruction(Form::Blend);
const TO_MASK: Recipe = Instruction(Form::ToMask);

const V: Pattern = Pattern::Vector;
const FROM: Pattern = Pattern::Source;
const INTEGERS: Pattern = Pattern::Integers;
/// Vectors of 16 and of 32 bytes, whatever the length.
const X: Pattern = Pattern::Sized(XMM);
const Y: Pattern = Pattern::Sized(YMM);
const DOUBLE: Element = Element { kind: Kind::Packed, size: 8 };
const ZMM_DOUBLES: Pattern = Pattern::Exactly(Operand::Vector { element: DOUBLE, size: ZMM });
const SCALAR: Pattern = Pattern::Scalar;
const FROM_SCALAR: Pattern = Pattern::SourceScalar;
const MASK: Pattern = Pattern::Mask;
const VOID: Pattern = Pattern::Exactly(Operand::Void);
const IMM: Pattern = Pattern::Exactly(Operand::Immediate);
const SIGN: Pattern = Pattern::Exactly(Operand::MantissaSign);
const COUNT: Pattern = Pattern::Exactly(Operand::Count);
const EXCEPTIONS: Pattern = Pattern::Exactly(Operand::Exceptions);
const READ: Pattern = Pattern::Exactly(Operand::Pointer { to: None, is_const: true });
const WRITE: Pattern = Pattern::Exactly(Operand::Pointer { to: None, is_const: false });
const INT: Pattern = Pattern::Exactly(Operand::Scalar(Element { kind: Kind::Signed, size: 4 }));
const UINT: Pattern = Pattern::Exactly(Operand::Scalar(Element { kind: Kind::Unsigned, size: 4 }));
const BYTE: Element = Element { kind: Kind::Unsigned, size: 1 };
const FLAG: Pattern = Pattern::Exactly(Operand::Scalar(BYTE));
const FLAG_PLACE: Pattern = Pattern::Exactly(Operand::Pointer { to: Some(BYTE), is_const: false });

const UNARY: Signature = &[V, V];
const BINARY: Signature = &[V, V, V];
const TERNARY: Signature = &[V, V, V, V];
const UNARY_IMM: Signature = &[V, V, IMM];
const BINARY_IMM: Signature = &[V, V, V, IMM];
const CONVERSION: Signature = &[V, FROM];
const COMPARISON: Signature = &[MASK, V, V];
const ACROSS: Signature = &[SCALAR, V];
const ON_MASKS: Signature = &[SCALAR, SCALAR, SCALAR];
const TEST: Signature = &[FLAG, SCALAR, SCALAR];
const DOUBLE_TEST: Signature = &[FLAG, SCALAR, SCALAR, FLAG_PLACE];

const FUSED_INTO_FACTOR: &str = "fmadd~_*=vfmadd213* fmsub~_*=vfmsub213* fnmadd~_*=vfnmadd213* fnmsub~_*=vfnmsub213*";
const FUSED_INTO_ADDEND: &str = "fmadd~_*=vfmadd231* fmsub~_*=vfmsub231* fnmadd~_*=vfnmadd231* fnmsub~_*=vfnmsub231*";
const WIDENING: &str = "cvt#_*=vpmovsx#* cvtepu@_*=vpmovzx#*";
const NARROWING: &str = "cvt#_*=vpmov#* cvts#_*=vpmovs#* cvtus#_*=vpmovus#*";
const NARROWING_STORES: &str = "cvt#_storeu_*=vpmov#* cvts#_storeu_*=vpmovs#* cvtus#_storeu_*=vpmovus#*";

/// Operations on masks, which live in general registers.
const fn on_masks(line: &'static str, signature: Signature, elements: Elements, names: &'static str) -> Family {
    family(Line(line), signature, elements, names).needs(F)
}

#[rustfmt::skip]
pub static FAMILIES: &[Family] = &[
    // Arithmetic on integers
    family(Lanewise(Add), BINARY, SIGNED, "add_*").only_512(),
    family(Lanewise(Sub), BINARY, SIGNED, "sub_*").only_512(),
    family(FRESH, BINARY, SIGNED, "add_*=vpadd* sub_*=vpsub*").masking(&[Merging, Zeroing]),
    family(FRESH, BINARY, SIGNED, "min_*=vpmins* max_*=vpmaxs*"),
    family(FRESH, BINARY, UNSIGNED, "min_*=vpminu* max_*=vpmaxu*"),
    family(FRESH, BINARY, SMALL, "adds_*=vpadds* subs_*=vpsubs*"),
    family(FRESH, BINARY, U8 | U16, "adds_*=vpaddus* subs_*=vpsubus* avg_*=vpavg*"),
    family(FRESH, UNARY, SIGNED, "abs_*=vpabs*"),
    family(FRESH, BINARY, I16 | I32, "mullo_*=vpmull*"),
    family(FRESH, BINARY, I64, "mullo_*=vpmullq").needs(DQ),
    family(Lanewise(Mul), BINARY, I64, "mullox_*").only_512().masking(&[Unmasked, Merging]),
    family(FRESH, BINARY, I16, "mulhi_*=vpmulhw mulhi_epu16=vpmulhuw mulhrs_*=vpmulhrsw maddubs_*=vpmaddubsw"),
    family(FRESH, BINARY, I32, "madd_epi16=vpmaddwd").needs(BW),
    family(FRESH, BINARY, I64, "mul_epi32=vpmuldq mul_epu32=vpmuludq"),
    family(FRESH, BINARY, U8, "sad_*=vpsadbw").only_512().unmasked(),
    family(FRESH, BINARY_IMM, I16, "dbsad_epu8=vdbpsadbw"),
    family(INTO_FIRST, TERNARY, U64, "madd52lo_*=vpmadd52luq madd52hi_*=vpmadd52huq").needs(E::AVX512IFMA),
    family(INTO_FIRST, TERNARY, I32, "dpbusd_*=vpdpbusd dpbusds_*=vpdpbusds dpwssd_*=vpdpwssd dpwssds_*=vpdpwssds")
        .needs(E::AVX512VNNI),

    // Bits
    family(Lanewise(And), BINARY, LARGE, "and_*"),
    family(Lanewise(Or), BINARY, LARGE, "or_*"),
    family(Lanewise(Xor), BINARY, LARGE, "xor_*"),
    family(Lanewise(And), BINARY, SI, "and_si512").only_512(),
    family(Lanewise(Or), BINARY, SI, "or_si512").only_512(),
    family(Lanewise(Xor), BINARY, SI, "xor_si512").only_512(),
    family(FRESH, BINARY, LARGE, "and_*=vpand* or_*=vpor* xor_*=vpxor*").masking(&[Merging, Zeroing]),
    family(FRESH, BINARY, LARGE, "andnot_*=vpandn*"),
    family(FRESH, BINARY, SI, "andnot_si512=vpandnq").only_512().unmasked(),
    family(FRESH, BINARY, PACKED, "and_*=vand* andnot_*=vandn* or_*=vor* xor_*=vxor*").needs(DQ).quiet(),
    family(INTO_FIRST, &[V, V, V, V, IMM], LARGE, "ternarylogic_*=vpternlog*"),
    family(FRESH, UNARY, LARGE, "conflict_*=vpconflict* lzcnt_*=vplzcnt*").needs(CD),
    family(FRESH, UNARY, LARGE, "popcnt_*=vpopcnt*").needs(E::AVX512VPOPCNTDQ),
    family(FRESH, UNARY, SMALL, "popcnt_*=vpopcnt*").needs(E::AVX512BITALG),
    family(TO_MASK, COMPARISON, I8, "bitshuffle_epi64_mask=vpshufbitqmb").needs(E::AVX512BITALG.union(BW)),
    family(FRESH, BINARY, I8, "multishift_epi64_*=vpmultishiftqb").needs(E::AVX512VBMI),

    // Shifts and rotations
    family(FRESH, &[V, V, X], I16 | LARGE, "sll_*=vpsll* srl_*=vpsrl* sra_*=vpsra*"),
    family(FRESH, &[V, V, COUNT], I16 | LARGE, "slli_*=vpsll* srli_*=vpsrl* srai_*=vpsra*"),
    family(FRESH, BINARY, I16 | LARGE, "sllv_*=vpsllv* srlv_*=vpsrlv* srav_*=vpsrav*"),
    family(FRESH, UNARY_IMM, I8, "bslli_epi128=vpslldq bsrli_epi128=vpsrldq").only_512().unmasked(),
    family(FRESH, UNARY_IMM, LARGE, "rol_*=vprol* ror_*=vpror*"),
    family(FRESH, BINARY, LARGE, "rolv_*=vprolv* rorv_*=vprorv*"),
    family(FRESH, BINARY_IMM, I16 | LARGE, "shldi_*=vpshld* shrdi_*=vpshrd*").needs(E::AVX512VBMI2),
    family(INTO_FIRST, TERNARY, I16 | LARGE, "shldv_*=vpshldv* shrdv_*=vpshrdv*").needs(E::AVX512VBMI2),

    // Cryptography
    family(FRESH, BINARY, SI,
        "aesenc_epi128=vaesenc aesenclast_epi128=vaesenclast aesdec_epi128=vaesdec aesdeclast_epi128=vaesdeclast")
        .only_512().unmasked().needs(E::VAES),
    family(FRESH, BINARY_IMM, SI, "clmulepi64_epi128=vpclmulqdq").only_512().unmasked().needs(E::VPCLMULQDQ),
    family(FRESH, BINARY, I8, "gf2p8mul_*=vgf2p8mulb").needs(E::GFNI),
    family(FRESH, BINARY_IMM, I8, "gf2p8affine_epi64_*=vgf2p8affineqb gf2p8affineinv_epi64_*=vgf2p8affineinvqb").needs(E::GFNI),

    // Arithmetic on floats
    family(FRESH, BINARY, FLOATS, "add~_*=vadd* sub~_*=vsub* mul~_*=vmul* div~_*=vdiv* scalef~_*=vscalef*").rounds(),
    family(FRESH, BINARY, FLOATS, "min~_*=vmin* max~_*=vmax*").sae(),
    family(FRESH, BINARY_IMM, FLOATS, "range~_*=vrange*").sae().needs(DQ),
    family(INTO_FIRST, &[V, V, V, INTEGERS, IMM], FLOATS, "fixupimm~_*=vfixupimm*").sae(),
    family(Magnitude, UNARY, PACKED, "abs_*").only_512(),
    family(FRESH, UNARY, PACKED, "floor_*=vrndscale*,1 ceil_*=vrndscale*,2").only_512().masking(&[Unmasked, Merging]),
    // On one lane, these take the other lanes from one more operand.
    family(FRESH, UNARY, PACKED, "sqrt~_*=vsqrt*").rounds(),
    family(FRESH, BINARY, SINGLE, "sqrt~_*=vsqrt*").rounds(),
    family(FRESH, UNARY, PACKED, "rcp14_*=vrcp14* rsqrt14_*=vrsqrt14*"),
    family(FRESH, BINARY, SINGLE, "rcp14_*=vrcp14* rsqrt14_*=vrsqrt14*"),
    family(FRESH, UNARY, PACKED, "getexp~_*=vgetexp*").sae(),
    family(FRESH, BINARY, SINGLE, "getexp~_*=vgetexp*").sae(),
    family(FRESH, &[V, V, IMM, SIGN], PACKED, "getmant~_*=vgetmant*").sae(),
    family(FRESH, &[V, V, V, IMM, SIGN], SINGLE, "getmant~_*=vgetmant*").sae(),
    family(FRESH, UNARY_IMM, PACKED, "roundscale~_*=vrndscale*").sae(),
    family(FRESH, BINARY_IMM, SINGLE, "roundscale~_*=vrndscale*").sae(),
    family(FRESH, UNARY_IMM, PACKED, "reduce~_*=vreduce*").sae().needs(DQ),
    family(FRESH, BINARY_IMM, SINGLE, "reduce~_*=vreduce*").sae().needs(DQ),
    // Where either would do, the addend is overwritten, since it is usually a running sum.
    family(INTO_FIRST, TERNARY, SINGLE, FUSED_INTO_FACTOR).rounds(),
    family(INTO_THIRD, TERNARY, SINGLE, FUSED_INTO_ADDEND).rounds().masking(&[Third]),
    family(INTO_FIRST, TERNARY, PACKED, FUSED_INTO_FACTOR).rounds().masking(&[Merging]),
    family(INTO_THIRD, TERNARY, PACKED, FUSED_INTO_ADDEND).rounds().masking(&[Unmasked, Zeroing, Third]),
    family(INTO_FIRST, TERNARY, PACKED, "fmaddsub~_*=vfmaddsub213* fmsubadd~_*=vfmsubadd213*").rounds(),
    family(INTO_THIRD, TERNARY, PACKED, "fmaddsub~_*=vfmaddsub231* fmsubadd~_*=vfmsubadd231*").rounds().masking(&[Third]),

    // Reductions
    family(Reduce(Add), ACROSS, LARGE | PACKED, "reduce_add_*").only_512(),
    family(Reduce(Mul), ACROSS, LARGE | PACKED, "reduce_mul_*").only_512(),
    family(Reduce(And), ACROSS, LARGE, "reduce_and_*").only_512(),
    family(Reduce(Or), ACROSS, LARGE, "reduce_or_*").only_512(),
    family(Reduce(Min), ACROSS, LARGE | U32 | U64 | PACKED, "reduce_min_*").only_512(),
    family(Reduce(Max), ACROSS, LARGE | U32 | U64 | PACKED, "reduce_max_*").only_512(),

    // Comparisons
    family(TO_MASK, &[MASK, V, V, IMM], SIGNED, "cmp_*_mask=vpcmp*"),
    family(TO_MASK, &[MASK, V, V, IMM], UNSIGNED, "cmp_*_mask=vpcmpu*"),
    family(TO_MASK, &[MASK, V, V, IMM], FLOATS, "cmp~_*_mask=vcmp*").sae(),
    family(TO_MASK, COMPARISON, SIGNED,
        "cmpeq_*_mask=vpcmpeq* cmplt_*_mask=vpcmp*,1 cmple_*_mask=vpcmp*,2 cmpneq_*_mask=vpcmp*,4 cmpge_*_mask=vpcmp*,5 \
         cmpgt_*_mask=vpcmpgt* test_*_mask=vptestm* testn_*_mask=vptestnm*"),
    family(TO_MASK, COMPARISON, UNSIGNED,
        "cmpeq_*_mask=vpcmpeq* cmplt_*_mask=vpcmpu*,1 cmple_*_mask=vpcmpu*,2 cmpneq_*_mask=vpcmpu*,4 \
         cmpge_*_mask=vpcmpu*,5 cmpgt_*_mask=vpcmpu*,6"),
    family(TO_MASK, COMPARISON, PACKED,
        "cmpeq_*_mask=vcmp*,0 cmplt_*_mask=vcmp*,1 cmple_*_mask=vcmp*,2 cmpunord_*_mask=vcmp*,3 cmpneq_*_mask=vcmp*,4 \
         cmpnlt_*_mask=vcmp*,5 cmpnle_*_mask=vcmp*,6 cmpord_*_mask=vcmp*,7").only_512(),
    family(TO_MASK, &[INT, V, V, IMM, EXCEPTIONS], SINGLE, "comi_round_*=vcmp*").unmasked(),
    family(TO_MASK, &[MASK, V, IMM], FLOATS, "fpclass_*_mask=vfpclass*").needs(DQ),

    // Between masks and vectors
    family(TO_MASK, &[MASK, V], SMALL, "mov*_mask=vpmov*2m").unmasked(),
    family(TO_MASK, &[MASK, V], LARGE, "mov*_mask=vpmov*2m").unmasked().needs(DQ),
    family(FRESH, &[V, MASK], SMALL, "movm_*=vpmovm2*").unmasked(),
    family(FRESH, &[V, MASK], LARGE, "movm_*=vpmovm2*").unmasked().needs(DQ),
    family(FRESH, &[V, MASK], I64, "broadcastmb_*=vpbroadcastmb2q").unmasked().needs(CD),
    family(FRESH, &[V, Pattern::Exactly(Operand::Mask(2))], I32, "broadcastmw_*=vpbroadcastmw2d").unmasked().needs(CD),

    // Conversions of integers
    family(FRESH, CONVERSION, I16 | LARGE, WIDENING).from(I8),
    family(FRESH, CONVERSION, LARGE, WIDENING).from(I16),
    family(FRESH, CONVERSION, I64, WIDENING).from(I32),
    family(FRESH, CONVERSION, I8, NARROWING).from(I16 | LARGE),
    family(FRESH, CONVERSION, I16, NARROWING).from(LARGE),
    family(FRESH, CONVERSION, I32, NARROWING).from(I64),
    family(FRESH, BINARY, I8, "packs_epi16=vpacksswb packus_epi16=vpackuswb"),
    family(FRESH, BINARY, I16, "packs_epi32=vpackssdw packus_epi32=vpackusdw"),

    // Conversions of floats
    family(FRESH, CONVERSION, PS, "cvt~#_*=vcvt#2*").from(I32 | U32 | PD).rounds(),
    family(FRESH, CONVERSION, PD, "cvt#_*=vcvt#2*").from(I32 | U32),
    family(FRESH, CONVERSION, PACKED, "cvt~#_*=vcvt#2*").from(I64 | U64).rounds().needs(DQ),
    family(FRESH, CONVERSION, I32 | U32, "cvt~#_*=vcvt#2*").from(PACKED).rounds(),
    family(FRESH, CONVERSION, I64 | U64, "cvt~#_*=vcvt#2*").from(PACKED).rounds().needs(DQ),
    family(FRESH, CONVERSION, I32 | U32, "cvtt~#_*=vcvtt#2*").from(PACKED).sae(),
    family(FRESH, CONVERSION, I64 | U64, "cvtt~#_*=vcvtt#2*").from(PACKED).sae().needs(DQ),
    family(FRESH, CONVERSION, PD, "cvt~#_*=vcvt#2*").from(PS).sae(),
    family(FRESH, CONVERSION, PS, "cvt~#_*=vcvt#2*").from(PH).sae(),
    family(FRESH, &[V, FROM, IMM], PH, "cvt#_*=vcvt#2* cvt_round#_*=vcvt#2*").from(PS),
    family(FRESH, &[V, V, FROM], SS, "cvt~#_*=vcvt#2*").from(SD).rounds(),
    family(FRESH, &[V, V, FROM], SD, "cvt~#_*=vcvt#2*").from(SS).sae(),
    family(FRESH, &[SCALAR, FROM], LARGE, "cvt~#_i%=vcvt#2si cvt~#_si%=vcvt#2si").from(SINGLE).unmasked().rounds(),
    family(FRESH, &[SCALAR, FROM], LARGE, "cvtt~#_i%=vcvtt#2si cvtt~#_si%=vcvtt#2si").from(SINGLE).unmasked().sae(),
    family(FRESH, &[SCALAR, FROM], U32 | U64, "cvt~#_u%=vcvt#2usi").from(SINGLE).unmasked().rounds(),
    family(FRESH, &[SCALAR, FROM], U32 | U64, "cvtt~#_u%=vcvtt#2usi").from(SINGLE).unmasked().sae(),
    family(FRESH, &[V, V, FROM_SCALAR], SINGLE, "cvt~i@_*=vcvtsi2* cvt~si@_*=vcvtsi2*").from(LARGE).unmasked().rounds(),
    family(FRESH, &[V, V, FROM_SCALAR], SINGLE, "cvt~u@_*=vcvtusi2*").from(U32 | U64).unmasked().rounds(),

    // Moves of lanes
    family(FRESH, UNARY, SIGNED, "mov_*=vmovdqu%").masking(&[Merging, Zeroing]),
    family(FRESH, UNARY, PACKED, "mov_*=vmovu* compress_*=vcompress* expand_*=vexpand*").masking(&[Merging, Zeroing]).quiet(),
    family(FRESH, BINARY, SINGLE, "move_*=vmov*").masking(&[Merging, Zeroing]).quiet(),
    family(FRESH, UNARY, LARGE, "compress_*=vpcompress* expand_*=vpexpand*").masking(&[Merging, Zeroing]),
    family(FRESH, UNARY, SMALL, "compress_*=vpcompress* expand_*=vpexpand*").masking(&[Merging, Zeroing]).needs(E::AVX512VBMI2),
    family(BLEND, BINARY, SIGNED, "blend_*=vpblendm*"),
    family(BLEND, BINARY, PACKED, "blend_*=vblendm*").quiet(),
    family(FRESH, BINARY, I8, "unpacklo_*=vpunpcklbw unpackhi_*=vpunpckhbw shuffle_*=vpshufb"),
    family(FRESH, BINARY, I16, "unpacklo_*=vpunpcklwd unpackhi_*=vpunpckhwd permutexvar_*=vpermw"),
    family(FRESH, BINARY, I32, "unpacklo_*=vpunpckldq unpackhi_*=vpunpckhdq"),
    family(FRESH, BINARY, I64, "unpacklo_*=vpunpcklqdq unpackhi_*=vpunpckhqdq"),
    family(FRESH, BINARY, PACKED, "unpacklo_*=vunpckl* unpackhi_*=vunpckh*").quiet(),
    family(FRESH, UNARY, PS, "moveldup_*=vmovsldup movehdup_*=vmovshdup").quiet(),
    family(FRESH, UNARY, PD, "movedup_*=vmovddup").quiet(),
    family(FRESH, UNARY_IMM, I16, "shufflelo_*=vpshuflw shufflehi_*=vpshufhw"),
    family(FRESH, UNARY_IMM, I32, "shuffle_*=vpshufd"),
    family(FRESH, BINARY_IMM, PACKED, "shuffle_*=vshuf*").quiet(),
    family(FRESH, BINARY_IMM, I32, "shuffle_i32x4=vshufi32x4").not_128(),
    family(FRESH, BINARY_IMM, I64, "shuffle_i64x2=vshufi64x2").not_128(),
    family(FRESH, BINARY_IMM, PS, "shuffle_f32x4=vshuff32x4").not_128().quiet(),
    family(FRESH, BINARY_IMM, PD, "shuffle_f64x2=vshuff64x2").not_128().quiet(),
    family(FRESH, BINARY_IMM, I8, "alignr_*=vpalignr"),
    family(FRESH, BINARY_IMM, LARGE, "alignr_*=valign*"),
    family(FRESH, UNARY_IMM, PACKED, "permute_*=vpermil*").quiet(),
    family(FRESH, &[V, V, INTEGERS], PACKED, "permutevar_*=vpermil*").quiet(),
    family(FRESH, UNARY_IMM, I64 | PD, "permutex_*=vperm*").not_128().quiet(),
    family(FRESH, &[V, INTEGERS, V], LARGE | PACKED, "permutexvar_*=vperm*").not_128().quiet(),
    family(FRESH, BINARY, I8, "permutexvar_*=vpermb").needs(E::AVX512VBMI),
    family(INTO_FIRST, &[V, V, INTEGERS, V], I16 | LARGE | PACKED, "permutex2var_*=vpermt2*").quiet(),
    family(INTO_SECOND, &[V, V, INTEGERS, V], I16 | LARGE | PACKED, "permutex2var_*=vpermi2*").masking(&[Second]).quiet(),
    family(INTO_FIRST, TERNARY, I8, "permutex2var_*=vpermt2b").needs(E::AVX512VBMI),
    family(INTO_SECOND, TERNARY, I8, "permutex2var_*=vpermi2b").masking(&[Second]).needs(E::AVX512VBMI),

    // Parts of vectors
    family(FRESH, &[X, V, IMM], I32, "extracti32x4_*=vextracti32x4").not_128(),
    family(FRESH, &[X, V, IMM], PS, "extractf32x4_*=vextractf32x4").not_128().quiet(),
    family(FRESH, &[X, V, IMM], I64, "extracti64x2_*=vextracti64x2").not_128().needs(DQ),
    family(FRESH, &[X, V, IMM], PD, "extractf64x2_*=vextractf64x2").not_128().needs(DQ).quiet(),
    family(FRESH, &[Y, V, IMM], I32, "extracti32x8_*=vextracti32x8").only_512().needs(DQ),
    family(FRESH, &[Y, V, IMM], PS, "extractf32x8_*=vextractf32x8").only_512().needs(DQ).quiet(),
    family(FRESH, &[Y, V, IMM], I64, "extracti64x4_*=vextracti64x4").only_512(),
    family(FRESH, &[Y, V, IMM], PD, "extractf64x4_*=vextractf64x4").only_512().quiet(),
    family(FRESH, &[V, V, X, IMM], I32, "inserti32x4=vinserti32x4").not_128(),
    family(FRESH, &[V, V, X, IMM], PS, "insertf32x4=vinsertf32x4").not_128().quiet(),
    family(FRESH, &[V, V, X, IMM], I64, "inserti64x2=vinserti64x2").not_128().needs(DQ),
    family(FRESH, &[V, V, X, IMM], PD, "insertf64x2=vinsertf64x2").not_128().needs(DQ).quiet(),
    family(FRESH, &[V, V, Y, IMM], I32, "inserti32x8=vinserti32x8").only_512().needs(DQ),
    family(FRESH, &[V, V, Y, IMM], PS, "insertf32x8=vinsertf32x8").only_512().needs(DQ).quiet(),
    family(FRESH, &[V, V, Y, IMM], I64, "inserti64x4=vinserti64x4").only_512(),
    family(FRESH, &[V, V, Y, IMM], PD, "insertf64x4=vinsertf64x4").only_512().quiet(),
    family(Cast, &[V, ZMM_DOUBLES], PS, "castpd_ps").only_512(),
    family(Cast, &[ZMM_DOUBLES, V], PS, "castps_pd").only_512(),
    family(Cast, &[INTEGERS, V], PACKED, "cast*_si512").only_512(),
    family(Cast, &[V, INTEGERS], PACKED, "castsi512_*").only_512(),
    family(Cast, &[X, V], PACKED | SI, "cast*512_*128").only_512(),
    family(Cast, &[Y, V], PACKED | SI, "cast*512_*256").only_512(),
    family(Cast, &[V, X], PACKED | SI, "cast*128_*512").only_512(),
    family(Cast, &[V, Y], PACKED | SI, "cast*256_*512").only_512(),
    family(ZeroExtend, &[V, X], PACKED | SI, "zext*128_*512").only_512(),
    family(ZeroExtend, &[V, Y], PACKED | SI, "zext*256_*512").only_512(),
    family(FirstLane, ACROSS, I32, "cvtsi512_si32").only_512(),
    family(FirstLane, ACROSS, PS, "cvtss_f32").only_512(),
    family(FirstLane, ACROSS, PD, "cvtsd_f64").only_512(),

    // Broadcasts, and vectors from scalars
    family(FRESH, &[V, X], I8, "broadcastb_*=vpbroadcastb"),
    family(FRESH, &[V, X], I16, "broadcastw_*=vpbroadcastw"),
    family(FRESH, &[V, X], I32, "broadcastd_*=vpbroadcastd"),
    family(FRESH, &[V, X], I64, "broadcastq_*=vpbroadcastq"),
    family(FRESH, &[V, X], PS, "broadcastss_*=vbroadcastss").quiet(),
    family(FRESH, &[V, X], PD, "broadcastsd_*=vbroadcastsd").not_128().quiet(),
    family(FRESH, &[V, X], I32, "broadcast_i32x2=vbroadcasti32x2").needs(DQ),
    family(FRESH, &[V, X], PS, "broadcast_f32x2=vbroadcastf32x2").not_128().needs(DQ).quiet(),
    family(Repeat, &[V, X], I32, "broadcast_i32x4").not_128(),
    family(Repeat, &[V, X], PS, "broadcast_f32x4").not_128(),
    family(Repeat, &[V, X], I64, "broadcast_i64x2").not_128().needs(DQ),
    family(Repeat, &[V, X], PD, "broadcast_f64x2").not_128().needs(DQ),
    family(Repeat, &[V, Y], I32, "broadcast_i32x8").only_512().needs(DQ),
    family(Repeat, &[V, Y], PS, "broadcast_f32x8").only_512().needs(DQ),
    family(Repeat, &[V, Y], I64, "broadcast_i64x4").only_512(),
    family(Repeat, &[V, Y], PD, "broadcast_f64x4").only_512(),
    family(Repeat, &[V, SCALAR], SIGNED | PACKED, "set1_*").only_512().unmasked().needs(F),
    family(Repeat, &[V, SCALAR], SIGNED, "set1_*").masking(&[Merging, Zeroing]),
    family(Set(LastLaneFirst), &[V, Pattern::EachLane], SIGNED | PACKED, "set_*").only_512().needs(F),
    family(Set(FirstLaneFirst), &[V, Pattern::EachLane], LARGE | PACKED, "setr_*").only_512(),
    family(Set(LastLaneFirst), &[V, SCALAR, SCALAR, SCALAR, SCALAR], LARGE | PACKED, "set4_*").only_512(),
    family(Set(FirstLaneFirst), &[V, SCALAR, SCALAR, SCALAR, SCALAR], LARGE | PACKED, "setr4_*").only_512(),
    family(Set(FirstLaneFirst), &[V], I32 | PACKED, "setzero_* undefined_*").only_512(),
    family(Set(FirstLaneFirst), &[V], SI, "setzero_si512 undefined_si512").only_512(),
    family(Set(FirstLaneFirst), &[V], PS, "setzero undefined").only_512(),

    // Memory. The instructions for unaligned addresses are as fast as the others.
    family(Load, &[V, READ], SIGNED, "loadu_*"),
    family(Load, &[V, READ], LARGE, "load_*"),
    family(Load, &[V, READ], PACKED, "load_* loadu_*").only_512(),
    family(Load, &[V, READ], SI, "load_si512 loadu_si512 stream_load_si512=vmovntdqa").only_512(),
    family(Load, &[V, READ], LARGE, "load_*=vmovdqu% loadu_*=vmovdqu% expandloadu_*=vpexpand*").masking(&[Merging, Zeroing]),
    family(Load, &[V, READ], PACKED, "load_*=vmovu* loadu_*=vmovu* expandloadu_*=vexpand*").masking(&[Merging, Zeroing]),
    family(Load, &[V, READ], SMALL, "loadu_*=vmovdqu%").masking(&[Merging, Zeroing]),
    family(Load, &[V, READ], SMALL, "expandloadu_*=vpexpand*").masking(&[Merging, Zeroing]).needs(E::AVX512VBMI2),
    family(Load, &[V, READ], SINGLE, "load_*=vmov*").masking(&[Merging, Zeroing]),
    family(Store, &[VOID, WRITE, V], SIGNED, "storeu_*"),
    family(Store, &[VOID, WRITE, V], LARGE, "store_*"),
    family(Store, &[VOID, WRITE, V], PACKED, "store_* storeu_* stream_*=vmovnt*").only_512(),
    family(Store, &[VOID, WRITE, V], SI, "store_si512 storeu_si512 stream_si512=vmovntdq").only_512(),
    family(Store, &[VOID, WRITE, V], LARGE, "store_*=vmovdqu% storeu_*=vmovdqu% compressstoreu_*=vpcompress*").masking(&[Merging]),
    family(Store, &[VOID, WRITE, V], PACKED, "store_*=vmovu* storeu_*=vmovu* compressstoreu_*=vcompress*").masking(&[Merging]),
    family(Store, &[VOID, WRITE, V], SMALL, "storeu_*=vmovdqu%").masking(&[Merging]),
    family(Store, &[VOID, WRITE, V], SMALL, "compressstoreu_*=vpcompress*").masking(&[Merging]).needs(E::AVX512VBMI2),
    family(Store, &[VOID, WRITE, V], SINGLE, "store_*=vmov*").masking(&[Merging]),
    family(Store, &[VOID, WRITE, FROM], I8, NARROWING_STORES).from(I16 | LARGE).masking(&[Merging]),
    family(Store, &[VOID, WRITE, FROM], I16, NARROWING_STORES).from(LARGE).masking(&[Merging]),
    family(Store, &[VOID, WRITE, FROM], I32, NARROWING_STORES).from(I64).masking(&[Merging]),
    family(Gather, &[V, FROM, READ, IMM], LARGE, "i@gather_*=vpgather#*").from(LARGE).only_512(),
    family(Gather, &[V, FROM, READ, IMM], PACKED, "i@gather_*=vgather#*").from(LARGE).only_512(),
    family(Gather, &[V, FROM, READ, IMM], LARGE, "i@gather_*=vpgather#*")
        .from(LARGE).lengths(&[XMM, YMM]).masking(&[Merging]).double_m(),
    family(Gather, &[V, FROM, READ, IMM], PACKED, "i@gather_*=vgather#*")
        .from(LARGE).lengths(&[XMM, YMM]).masking(&[Merging]).double_m(),
    family(Scatter, &[VOID, WRITE, FROM, V, IMM], LARGE, "i@scatter_*=vpscatter#*").from(LARGE),
    family(Scatter, &[VOID, WRITE, FROM, V, IMM], PACKED, "i@scatter_*=vscatter#*").from(LARGE),

    // Masks
    on_masks("(a, b) a & b", ON_MASKS, UNSIGNED, "_kand_mask%"),
    on_masks("(a, b) ~a & b", ON_MASKS, UNSIGNED, "_kandn_mask%"),
    on_masks("(a, b) a | b", ON_MASKS, UNSIGNED, "_kor_mask%"),
    on_masks("(a, b) a ^ b", ON_MASKS, UNSIGNED, "_kxor_mask%"),
    on_masks("(a, b) ~(a ^ b)", ON_MASKS, UNSIGNED, "_kxnor_mask%"),
    on_masks("(a, b) a + b", ON_MASKS, UNSIGNED, "_kadd_mask%"),
    on_masks("(a) ~a", &[SCALAR, SCALAR], UNSIGNED, "_knot_mask%"),
    on_masks("(a, unsigned char n) n < 8 * sizeof a ? a << n % (8 * sizeof a) : 0", &[SCALAR, SCALAR, UINT], UNSIGNED, "_kshiftli_mask%"),
    on_masks("(a, unsigned char n) n < 8 * sizeof a ? a >> n % (8 * sizeof a) : 0", &[SCALAR, SCALAR, UINT], UNSIGNED, "_kshiftri_mask%"),
    on_masks("(a, b) (a | b) == 0", TEST, UNSIGNED, "_kortestz_mask%_u8"),
    on_masks("(a, b) (a | b) == (__typeof__(a)) -1", TEST, UNSIGNED, "_kortestc_mask%_u8"),
    on_masks("(a, b, all) (*all = (a | b) == (__typeof__(a)) -1, (a | b) == 0)", DOUBLE_TEST, UNSIGNED, "_kortest_mask%_u8"),
    on_masks("(a, b) (a & b) == 0", TEST, UNSIGNED, "_ktestz_mask%_u8"),
    on_masks("(a, b) (~a & b) == 0", TEST, UNSIGNED, "_ktestc_mask%_u8"),
    on_masks("(a, b, within) (*within = (~a & b) == 0, (a & b) == 0)", DOUBLE_TEST, UNSIGNED, "_ktest_mask%_u8"),
    on_masks("(a, unsigned char b) a << 8 | b", ON_MASKS, U16, "_mm512_kunpackb _kunpackb_mask16"),
    on_masks("(a, unsigned short b) a << 16 | b", ON_MASKS, U32, "_mm512_kunpackw _kunpackw_mask32"),
    on_masks("(a, unsigned b) a << 32 | b", ON_MASKS, U64, "_mm512_kunpackd _kunpackd_mask64"),
    on_masks("(a) a", &[UINT, SCALAR], U8 | U16 | U32, "_cvtmask%_u32"),
    on_masks("(a) a", &[SCALAR, UINT], U8 | U16 | U32, "_cvtu32_mask%"),
    on_masks("(a) a", &[SCALAR, SCALAR], U64, "_cvtmask64_u64 _cvtu64_mask64"),
    on_masks("(a) a", &[SCALAR, SCALAR], U16, "_mm512_kmov"),
    on_masks("(a) a", &[SCALAR, INT], U16, "_mm512_int2mask"),
    on_masks("(a) a", &[INT, SCALAR], U16, "_mm512_mask2int"),
    on_masks("(place) *place", &[SCALAR, Pattern::Place], UNSIGNED, "_load_mask%"),
    on_masks("(place, a) *place = a", &[VOID, Pattern::Place, SCALAR], UNSIGNED, "_store_mask%"),
    on_masks("(a, b) a & b", ON_MASKS, U16, "_mm512_kand"),
    on_masks("(a, b) ~a & b", ON_MASKS, U16, "_mm512_kandn"),
    on_masks("(a, b) a | b", ON_MASKS, U16, "_mm512_kor"),
    on_masks("(a, b) a ^ b", ON_MASKS, U16, "_mm512_kxor"),
    on_masks("(a, b) ~(a ^ b)", ON_MASKS, U16, "_mm512_kxnor"),
    on_masks("(a) ~a", &[SCALAR, SCALAR], U16, "_mm512_knot"),
    on_masks("(a, b) (a | b) == 0", &[INT, SCALAR, SCALAR], U16, "_mm512_kortestz"),
    on_masks("(a, b) (a | b) == 0xffff", &[INT, SCALAR, SCALAR], U16, "_mm512_kortestc"),
];
