//! What a row of the table says, and the intrinsics that follow from it.
//!
//! A name has these parts, as in `v` `qdmlal` `_high` `_laneq` `_s16`:
//!
//! | Part | Says |
//! |---|---|
//! | `v` and a stem | the operation |
//! | `q`, or one of `b`, `h`, `s` and `d` | that the vectors are full, or that scalars of that size take their place |
//! | `_high` | that the narrow lanes are the upper half of a full vector |
//! | `_n`, `_lane` or `_laneq` | that the last operand is a scalar, or a lane of a short or full vector |
//! | `_s16` and the like | the elements, after those of the result if it converts |

use smallvec::SmallVec;

use super::signature::{FULL, Holder, Member, Pattern, SHORT};
use super::{Arrangement, Element, Intrinsic, Kind, Mnemonic, Operand, Recipe, Vector};
use crate::target::aarch64::Extensions;

/// A bit for each of [`Element::ALL`].
pub type Elements = u16;

/// The result, and then the parameters.
pub type Signature = &'static [Pattern];

/// Intrinsics that are alike in all but their names and instructions.
#[derive(Clone, Copy)]
pub struct Family {
    /// Words such as `qadd=sqadd/uqadd`: a stem, and the mnemonics for signed, unsigned and floating elements. The last
    /// serves the kinds after it too. What follows `_` in a stem goes after the `q`, and `_x2` to `_x4` at the very end.
    names: &'static str,
    recipe: Recipe,
    signature: Signature,
    /// The elements that it has without a letter for the size, with `q`, and as scalars.
    short: Elements,
    full: Elements,
    scalars: Elements,
    /// The elements that it has with the last operand as written, with `_n`, and with `_lane` and `_laneq`.
    plain: Elements,
    by_scalar: Elements,
    by_lane: Elements,
    has_upper_form: bool,
    is_bitwise: bool,
    naming: Naming,
    needs: Extensions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    Usual,
    /// The name has the elements of the result too.
    WithResult,
    /// The same, and there is a member for each other type of result.
    WithEveryResult,
}

/// What the last operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Plain,
    Scalar,
    /// Of a vector of this size.
    Lane(u8),
}

/// One way to choose among all that a row allows, but the stem.
#[derive(Clone, Copy)]
struct Variant {
    member: Member,
    is_upper: bool,
    last: Last,
}

/// With short and full vectors of these elements.
pub const fn family(recipe: Recipe, signature: Signature, elements: Elements, names: &'static str) -> Family {
    Family {
        names,
        recipe,
        signature,
        short: elements,
        full: elements,
        scalars: 0,
        plain: !0,
        by_scalar: 0,
        by_lane: 0,
        has_upper_form: false,
        is_bitwise: false,
        naming: Naming::Usual,
        needs: Extensions::SIMD,
    }
}

impl Family {
    /// Only these elements have a name without `q`.
    pub const fn short(self, short: Elements) -> Self {
        Self { short, ..self }
    }

    pub const fn only_q(self) -> Self {
        self.short(0)
    }

    pub const fn without_q(self) -> Self {
        Self { full: 0, ..self }
    }

    /// It widens or narrows, and so has `_high` in place of `q`.
    pub const fn with_high(self) -> Self {
        Self { has_upper_form: true, ..self.without_q() }
    }

    pub const fn scalars(self, scalars: Elements) -> Self {
        Self { scalars, ..self }
    }

    /// These elements have `_lane` and `_laneq` too.
    pub const fn by_lane(self, by_lane: Elements) -> Self {
        Self { by_lane, ..self }
    }

    /// These have `_n` as well as those.
    pub const fn by_element(self, elements: Elements) -> Self {
        Self { by_scalar: elements, ..self.by_lane(elements) }
    }

    pub const fn only_by_lane(self) -> Self {
        Self { plain: 0, ..self.by_lane(!0) }
    }

    /// The instruction knows only bytes, whatever the elements are.
    pub const fn bitwise(self) -> Self {
        Self { is_bitwise: true, ..self }
    }

    pub const fn converts(self) -> Self {
        Self { naming: Naming::WithResult, ..self }
    }

    pub const fn converts_to_all(self) -> Self {
        Self { naming: Naming::WithEveryResult, ..self }
    }

    pub const fn needs(self, extension: Extensions) -> Self {
        Self { needs: self.needs.union(extension), ..self }
    }

    pub(super) fn has_upper_form(&self) -> bool {
        self.has_upper_form
    }

    pub(super) fn mnemonics(&self) -> impl Iterator<Item = &'static str> {
        self.names.split(' ').filter_map(|word| word.split_once('=')).flat_map(|(_, choices)| choices.split('/'))
    }

    pub(super) fn for_each_member(&self, mut visit: impl FnMut(&str, Intrinsic)) {
        let variants = self.variants();
        let mut name = String::new();
        for word in self.names.split(' ') {
            let (stem, choices) = word.split_once('=').unwrap_or((word, ""));
            let choices: SmallVec<[_; 3]> = choices.split_terminator('/').map(Mnemonic::known).collect();
            for &variant in &variants {
                let choice = match variant.member.element.kind {
                    Kind::Signed => 0,
                    Kind::Unsigned | Kind::Polynomial => 1,
                    Kind::Float => 2,
                };
                let mnemonic = choices.get(choice).or(choices.last()).copied();
                for result in self.results(variant.member) {
                    let intrinsic = self.intrinsic(variant, result, mnemonic);
                    self.write_name(stem, variant, intrinsic.result, &mut name);
                    visit(&name, intrinsic);
                }
            }
        }
    }

    fn variants(&self) -> Vec<Variant> {
        let sizes = [(self.short, Some(SHORT)), (self.full, Some(FULL)), (self.scalars, None)];
        let lasts = [
            (self.plain, Last::Plain),
            (self.by_scalar, Last::Scalar),
            (self.by_lane, Last::Lane(SHORT)),
            (self.by_lane, Last::Lane(FULL)),
        ];
        let mut variants = Vec::new();
        for (sized, own_size) in sizes {
            for (allowed, last) in lasts.into_iter().filter(|&(_, last)| own_size.is_some() || last != Last::Scalar) {
                for element in elements_in(sized & allowed) {
                    let variant = Variant { member: Member { element, own_size }, is_upper: false, last };
                    variants.push(variant);
                    if self.has_upper_form && own_size.is_some() {
                        variants.push(Variant { is_upper: true, ..variant });
                    }
                }
            }
        }
        variants
    }

    /// The elements from which the result's pattern is read.
    fn results(&self, member: Member) -> impl Iterator<Item = Element> {
        let all = if member.own_size == Some(FULL) { self.full } else { self.short };
        let has_all = self.naming == Naming::WithEveryResult;
        let others = elements_in(if has_all { all } else { 0 }).filter(move |&other| other != member.element);
        others.chain((!has_all).then_some(member.element))
    }

    fn intrinsic(&self, variant: Variant, result: Element, mnemonic: Option<Mnemonic>) -> Intrinsic {
        let Variant { member, is_upper, last } = variant;
        let mut patterns = SmallVec::<[Pattern; 6]>::from_slice(self.signature);
        let narrows_in_place = is_upper && patterns[0].holder == Holder::Short;
        if is_upper {
            for pattern in patterns.iter_mut().filter(|pattern| pattern.holder == Holder::Short) {
                *pattern = pattern.held_in(Holder::Full);
            }
        }
        if narrows_in_place {
            patterns.insert(1, self.signature[0]);
        }
        let mut operands = SmallVec::<[Operand; 6]>::new();
        operands.push(patterns[0].operand(Member { element: result, ..member }, &[]));
        for pattern in &patterns[1..] {
            operands.push(pattern.operand(member, &operands));
        }
        let arrangement = self.arrangement(&operands, member.element);
        let last_index = operands.len() - 1;
        match (last, operands[last_index].element()) {
            (Last::Scalar, Some(element)) => operands[last_index] = Operand::Scalar(element),
            (Last::Lane(size), Some(element)) => {
                operands[last_index] = Operand::Vector(Vector { element, size });
                operands.push(Pattern::new(Holder::Lane).operand(member, &operands));
            }
            _ => {}
        }
        Intrinsic {
            result: operands[0],
            parameters: SmallVec::from_slice(&operands[1..]),
            recipe: if narrows_in_place { Recipe::InPlace } else { self.recipe },
            mnemonic,
            arrangement,
            repeats_last: last == Last::Scalar,
            needs: self.needs,
        }
    }

    /// That of the first vector with the narrowest lanes, or of the narrowest scalar if there is none. The bytes of a dot
    /// product count as the words that they fill.
    fn arrangement(&self, operands: &[Operand], named: Element) -> Arrangement {
        let vectors = operands.iter().filter_map(|operand| Some(operand.vectors()?.0));
        let vectors = vectors.filter(|vector| 2 * vector.element.size >= named.size);
        let narrowest = vectors.min_by_key(|vector| vector.element.size);
        match narrowest {
            Some(vector) if self.is_bitwise => Arrangement::new(1, vector.size),
            Some(vector) if vector.element.size < FULL => Arrangement::new(vector.element.size, vector.size),
            _ => {
                let sizes = operands.iter().filter_map(|operand| Some(operand.element()?.size));
                let size = sizes.fold(SHORT, u8::min);
                Arrangement::new(size, size)
            }
        }
    }

    fn write_name(&self, stem: &str, variant: Variant, result: Operand, name: &mut String) {
        let Member { element, own_size } = variant.member;
        let (head, tail) = stem.split_at(stem.find('_').unwrap_or(stem.len()));
        let (tail, ending) = if tail.starts_with("_x") { ("", tail) } else { (tail, "") };
        let size = match own_size {
            Some(FULL) => "q",
            Some(_) => "",
            None => Arrangement::new(element.size, element.size).name(),
        };
        let last = match variant.last {
            Last::Plain => "",
            Last::Scalar => "_n",
            Last::Lane(FULL) => "_laneq",
            Last::Lane(_) => "_lane",
        };
        name.clear();
        name.extend(["v", head, size, if variant.is_upper { "_high" } else { "" }, tail, last]);
        if let Some(result) = result.element().filter(|_| self.naming != Naming::Usual) {
            result.write_suffix(name);
        }
        element.write_suffix(name);
        name.push_str(ending);
    }
}

fn elements_in(set: Elements) -> impl Iterator<Item = Element> {
    Element::ALL.into_iter().enumerate().filter(move |(bit, _)| set >> bit & 1 != 0).map(|(_, element)| element)
}
