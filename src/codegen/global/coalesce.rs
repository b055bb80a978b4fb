//! Joins the two sides of each copy, the most frequent first, unless they hold different values at the same time.

use super::blocks::leader;
use super::liveness::{Held, Liveness, join_equal};
use super::{Hint, STEPS, Web, append};
use crate::codegen::mir::{RegSet, VReg};
use crate::id::Id;

/// A copy is better than leaving both sides fewer registers than this to choose from.
const FEWEST_CHOICES: u32 = 5;

/// Returns the webs, and for each virtual register the one that its web is known by.
pub fn run(liveness: &mut Liveness) -> (Vec<Web>, Vec<u32>) {
    let Liveness { webs, held, copies, is_copy, .. } = liveness;
    let mut leaders: Vec<u32> = (0..webs.len() as u32).collect();
    let narrow = |allowed: RegSet, more: RegSet| if more.is_empty() { allowed } else { allowed & more };
    let mut allowed: Vec<_> =
        webs.iter().map(|web| web.mentions.iter().map(|it| it.allowed).fold(web.class, narrow)).collect();
    copies.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    for copy in copies.iter() {
        let [a, b] = [copy.from, copy.to].map(|vreg| leader(&mut leaders, vreg.0) as usize);
        let (large, small) = if held[a].len() >= held[b].len() { (a, b) } else { (b, a) };
        let both = allowed[a] & allowed[b];
        if a == b || (both.len() < FEWEST_CHOICES && allowed[a] != allowed[b]) || interfere(&held[large], &held[small])
        {
            continue;
        }
        let (more, mentions) = (std::mem::take(&mut held[small]), std::mem::take(&mut webs[small].mentions));
        held[large].extend(more);
        held[large].sort_by_key(|(segment, _)| segment.start);
        join_equal(&mut held[large]);
        webs[large].mentions.extend(mentions);
        webs[large].width = webs[large].width.max(webs[small].width);
        (leaders[small], allowed[large]) = (large as u32, both);
    }
    (0..leaders.len() as u32).for_each(|vreg| leaders[vreg as usize] = leader(&mut leaders, vreg));

    for (own, (web, held)) in (0..).zip(webs.iter_mut().zip(held)) {
        held.iter().for_each(|&(segment, _)| append(&mut web.segments, segment));
        web.mentions.retain(|mention| {
            if let Hint::Near(other) = &mut mention.hint {
                *other = VReg(leaders[other.index()]);
            }
            let Hint::Like(other) = mention.hint else { return true };
            let is_joined = leaders[other.index()] == own;
            mention.hint = if is_joined { Hint::None } else { Hint::Like(VReg(leaders[other.index()])) };
            !(is_joined && is_copy[(mention.span.start / STEPS) as usize])
        });
        web.mentions.sort_by_key(|mention| mention.span.start);
    }
    (std::mem::take(webs), leaders)
}

fn interfere(large: &[Held], small: &[Held]) -> bool {
    small.iter().any(|&(segment, value)| {
        let later = &large[large.partition_point(|(other, _)| other.end <= segment.start)..];
        later.iter().take_while(|(other, _)| other.start < segment.end).any(|&(_, other)| other != value)
    })
}
