//! What a row of the table says, and the intrinsics that follow from it.
//!
//! A row has a member for each of its names, elements, lengths and ways of masking. `add~_*=vadd*` on `PS` gives
//! `_mm512_add_ps`, `_mm256_maskz_add_ps`, `_mm512_mask_add_round_ps` and nine more, which all use `vaddps`.
//!
//! | Sign | In a name | In a mnemonic |
//! |---|---|---|
//! | `*` | the element's suffix, such as `epi32` | its letters, such as `d` |
//! | `#` | the same for the source's element | the same |
//! | `%` | the bits in the element | the same |
//! | `@` | the bits in the source's element | |
//! | `~` | `_round`, in the members that take a rounding mode | |
//! | `,1` | | a last operand |
//!
//! A name that starts with `_` is whole. Any other gets the prefixes of its length and its masking.

use std::iter::repeat_n;

use smallvec::SmallVec;

use super::signature::{Member, Operand, Pattern, SPELLINGS, Spelling, XMM, YMM, ZMM, mask_size};
use super::{Form, Intrinsic, Recipe};
use crate::target::x86::Extensions;

/// A set, with a bit for each of the [`SPELLINGS`].
pub type Elements = u16;

/// The result, and then the parameters apart from those of masking and rounding.
pub type Signature = &'static [Pattern];

/// Where the lanes come from that the mask leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    Unmasked,
    /// From the first parameter, if the result is a vector.
    Merging,
    Zeroing,
    /// From the second parameter, or from the third.
    Second,
    Third,
}

impl Masking {
    fn prefix(self) -> &'static str {
        match self {
            Self::Unmasked => "",
            Self::Merging => "mask_",
            Self::Zeroing => "maskz_",
            Self::Second => "mask2_",
            Self::Third => "mask3_",
        }
    }
}

pub fn prefix(length: u8) -> &'static str {
    match length {
        XMM => "_mm_",
        YMM => "_mm256_",
        _ => "_mm512_",
    }
}

pub struct Family {
    recipe: Recipe,
    signature: Signature,
    elements: Elements,
    names: &'static str,
    /// Empty if its members have only one kind of element.
    sources: Elements,
    lengths: &'static [u8],
    maskings: &'static [Masking],
    /// The last parameter of the members that have `_round` in their names.
    rounding: Option<Operand>,
    /// Empty for F, or BW if its elements are bytes or words. VL follows from the length.
    needs: Extensions,
    /// It only moves floats, or looks at their bits.
    is_quiet: bool,
    /// Its names have `mmask_` for `mask_`, which AVX2 has taken.
    has_double_m: bool,
}

pub const fn family(recipe: Recipe, signature: Signature, elements: Elements, names: &'static str) -> Family {
    let maskings: &[Masking] = match recipe {
        Recipe::Instruction(Form::Blend) => &[Masking::Merging],
        Recipe::Instruction(Form::ToMask) | Recipe::Gather | Recipe::Scatter | Recipe::Reduce(_) => {
            &[Masking::Unmasked, Masking::Merging]
        }
        Recipe::Magnitude => &[Masking::Unmasked, Masking::Merging],
        Recipe::Instruction(_) | Recipe::Repeat => &[Masking::Unmasked, Masking::Merging, Masking::Zeroing],
        _ => &[Masking::Unmasked],
    };
    Family {
        recipe,
        signature,
        elements,
        names,
        sources: 0,
        lengths: &[XMM, YMM, ZMM],
        maskings,
        rounding: None,
        needs: Extensions::empty(),
        is_quiet: false,
        has_double_m: false,
    }
}

fn spellings(set: Elements) -> impl Iterator<Item = &'static Spelling> {
    (0..).zip(&SPELLINGS).filter(move |(bit, _)| set >> bit & 1 != 0).map(|(_, spelling)| spelling)
}

/// One name of a row, for one element and source.
#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    mnemonic: &'static str,
    immediate: Option<u8>,
    element: &'static Spelling,
    source: &'static Spelling,
}

impl Entry {
    /// Adds `text` to `out`, with what its signs stand for.
    fn expand(self, text: &str, spell: fn(&Spelling) -> &'static str, round: &str, out: &mut String) {
        let bits = |spelling: &Spelling| ["8", "16", "32", "64"][spelling.element.size.ilog2() as usize];
        for letter in text.chars() {
            match letter {
                '*' => out.push_str(spell(self.element)),
                '#' => out.push_str(spell(self.source)),
                '%' => out.push_str(bits(self.element)),
                '@' => out.push_str(bits(self.source)),
                '~' => out.push_str(round),
                _ => out.push(letter),
            }
        }
    }

    fn instruction(self) -> Box<str> {
        let spell: fn(&Spelling) -> &'static str =
            if self.mnemonic.starts_with("vcvt") { |it| it.in_conversions } else { |it| it.letters };
        let mut mnemonic = String::new();
        self.expand(self.mnemonic, spell, "", &mut mnemonic);
        mnemonic.into()
    }
}

impl Family {
    pub const fn from(self, sources: Elements) -> Self {
        Self { sources, ..self }
    }

    pub const fn lengths(self, lengths: &'static [u8]) -> Self {
        Self { lengths, ..self }
    }

    pub const fn only_512(self) -> Self {
        self.lengths(&[ZMM])
    }

    pub const fn not_128(self) -> Self {
        self.lengths(&[YMM, ZMM])
    }

    pub const fn masking(self, maskings: &'static [Masking]) -> Self {
        Self { maskings, ..self }
    }

    pub const fn unmasked(self) -> Self {
        self.masking(&[Masking::Unmasked])
    }

    pub const fn rounds(self) -> Self {
        Self { rounding: Some(Operand::Rounding), ..self }
    }

    /// Exceptions can be suppressed.
    pub const fn sae(self) -> Self {
        Self { rounding: Some(Operand::Exceptions), ..self }
    }

    pub const fn needs(self, needs: Extensions) -> Self {
        Self { needs, ..self }
    }

    pub const fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    pub const fn double_m(self) -> Self {
        Self { has_double_m: true, ..self }
    }

    pub fn add_members(&self, all: &mut Vec<Intrinsic>) {
        for word in self.names.split(' ') {
            let (name, instruction) = word.split_once('=').unwrap_or((word, ""));
            let (mnemonic, immediate) = instruction.split_once(',').unwrap_or((instruction, ""));
            let immediate = immediate.parse().ok();
            for element in spellings(self.elements) {
                for source in spellings(self.sources).chain((self.sources == 0).then_some(element)) {
                    self.add_variants(Entry { name, mnemonic, immediate, element, source }, all);
                }
            }
        }
    }

    /// Adds the members for each length, masking and rounding.
    fn add_variants(&self, entry: Entry, all: &mut Vec<Intrinsic>) {
        let longest = Member { element: entry.element.element, source: entry.source.element, length: ZMM };
        let lengths = match self.lengths {
            _ if entry.name.starts_with('_') => &[ZMM],
            _ if longest.is_on_one_lane() => &[XMM],
            lengths => lengths,
        };
        let mnemonic = entry.instruction();
        for &length in lengths {
            let member = Member { length, ..longest };
            let rounding = self.rounding.filter(|_| length == ZMM || member.is_on_one_lane());
            for &masking in self.maskings {
                all.push(self.member(entry, &mnemonic, member, masking, None));
                all.extend(rounding.map(|_| self.member(entry, &mnemonic, member, masking, rounding)));
            }
        }
    }

    fn member(
        &self,
        entry: Entry,
        mnemonic: &str,
        member: Member,
        masking: Masking,
        rounding: Option<Operand>,
    ) -> Intrinsic {
        let result = self.signature[0].operand(member);
        let mut parameters = SmallVec::new();
        for &pattern in &self.signature[1..] {
            let count = if matches!(pattern, Pattern::EachLane) { member.lane_count() } else { 1 };
            parameters.extend(repeat_n(pattern.operand(member), count.into()));
        }
        parameters.extend(rounding);

        let has_own_fallback = matches!(self.recipe, Recipe::Instruction(Form::InPlace(_) | Form::Blend));
        let has_fallback = masking == Masking::Merging && result.vector_size().is_some() && !has_own_fallback;
        if has_fallback {
            parameters.insert(0, result);
        }
        let lanes_in_result = result.vector_size().map_or(u8::MAX, |size| size / member.element.size);
        let mask_size = mask_size(member.lane_count().min(lanes_in_result));
        let mut needs = self.extensions(member);
        if let Some(position) = self.mask_position(masking, result) {
            parameters.insert(position, Operand::WriteMask(mask_size));
            // Only BW can fill a mask register with more than 16 bits.
            needs.set(Extensions::AVX512BW, mask_size > 2 || needs.contains(Extensions::AVX512BW));
        }

        let computes = matches!(self.recipe, Recipe::Instruction(_) | Recipe::Reduce(_)) && !self.is_quiet;
        Intrinsic {
            name: self.name(entry, member.length, masking, rounding.is_some()),
            result,
            parameters,
            recipe: self.recipe,
            mnemonic: mnemonic.into(),
            immediate: entry.immediate,
            element: member.element,
            has_fallback,
            zeroes: masking == Masking::Zeroing,
            is_floating: computes && (member.element.is_float() || member.source.is_float()),
            needs,
        }
    }

    /// The index of the mask among the parameters. It follows the fallback, or the address of a store.
    fn mask_position(&self, masking: Masking, result: Operand) -> Option<usize> {
        let is_first =
            self.recipe == Recipe::Instruction(Form::Blend) || matches!(result, Operand::Mask(_) | Operand::Scalar(_));
        match masking {
            Masking::Unmasked => None,
            Masking::Zeroing => Some(0),
            Masking::Merging => Some(if is_first { 0 } else { 1 }),
            Masking::Second => Some(2),
            Masking::Third => Some(3),
        }
    }

    fn name(&self, entry: Entry, length: u8, masking: Masking, rounds: bool) -> Box<str> {
        const LONGEST: usize = 48;
        let mut name = String::with_capacity(LONGEST);
        if !entry.name.starts_with('_') {
            name.push_str(prefix(length));
            name.push_str(if self.has_double_m { "mmask_" } else { masking.prefix() });
        }
        entry.expand(entry.name, |it| it.suffix, if rounds { "_round" } else { "" }, &mut name);
        name.as_str().into()
    }

    fn extensions(&self, member: Member) -> Extensions {
        let mut needs = self.needs | Extensions::AVX512F;
        if self.needs.is_empty() && member.element.size.max(member.source.size) < 4 {
            needs |= Extensions::AVX512BW;
        }
        if member.length < ZMM && !member.is_on_one_lane() {
            needs |= Extensions::AVX512VL;
        }
        needs
    }
}
