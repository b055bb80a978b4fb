//! Joins the two sides of each copy, the most frequent first, unless they hold different values at the same time.

use super::liveness::{Held, Liveness, join_equal};
use super::{Budget, Hint, STEPS, Web, Webs, append, leader};
use crate::codegen::mir::{Code, Kind, RegSet, VReg};
use crate::id::Id;

/// A copy is better than leaving both sides fewer registers than this to choose from.
const FEWEST_CHOICES: u32 = 5;

/// Merging this many segments costs as much as one visit of a block.
const SEGMENTS_PER_VISIT: usize = 16;

pub fn run<T>(code: &Code<T>, liveness: &mut Liveness) -> Webs {
    let mut leaders = join_webs(liveness, Budget::new(code.insts.len()));
    for vreg in 0..leaders.len() {
        leaders[vreg] = leader(&mut leaders, vreg as u32);
    }
    let mut all = std::mem::take(&mut liveness.webs);
    for (id, (web, holdings)) in (0..).zip(all.iter_mut().zip(&liveness.held)) {
        for held in holdings {
            append(&mut web.segments, held.segment);
        }
        update_mentions(code, web, id, &leaders);
    }
    Webs { all, leaders }
}

/// Returns, for each virtual register, another of its web or else itself.
fn join_webs(Liveness { webs, held, affinities, .. }: &mut Liveness, mut budget: Budget) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..webs.len() as u32).collect();
    let mut allowed: Vec<_> = webs.iter().map(allowed_everywhere).collect();
    affinities.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    for affinity in affinities.iter() {
        let a = leader(&mut parents, affinity.from.0) as usize;
        let b = leader(&mut parents, affinity.to.0) as usize;
        let (large, small) = if held[a].len() >= held[b].len() { (a, b) } else { (b, a) };
        let common = allowed[a] & allowed[b];
        let is_too_narrow = common.len() < FEWEST_CHOICES && allowed[a] != allowed[b];
        let cost = held[large].len() / SEGMENTS_PER_VISIT;
        let is_too_costly = webs[a].is_unbounded || webs[b].is_unbounded || cost > budget.allowance();
        if a == b || is_too_narrow || is_too_costly || interfere(&held[large], &held[small]) {
            continue;
        }
        budget.spend(cost);
        let segments = std::mem::take(&mut held[small]);
        held[large].extend(segments);
        held[large].sort_by_key(|held| held.segment.start);
        join_equal(&mut held[large]);
        let mentions = std::mem::take(&mut webs[small].mentions);
        webs[large].mentions.extend(mentions);
        webs[large].width = webs[large].width.max(webs[small].width);
        webs[large].arrives_in_frame |= webs[small].arrives_in_frame;
        parents[small] = large as u32;
        allowed[large] = common;
    }
    parents
}

/// The registers that all of a web's mentions allow.
fn allowed_everywhere(web: &Web) -> RegSet {
    let demands = web.mentions.iter().map(|mention| mention.allowed).filter(|allowed| !allowed.is_empty());
    demands.fold(web.class, |common, allowed| common & allowed)
}

fn interfere(large: &[Held], small: &[Held]) -> bool {
    small.iter().any(|&Held { segment, value }| {
        let later = &large[large.partition_point(|other| other.segment.end <= segment.start)..];
        later.iter().take_while(|other| other.segment.start < segment.end).any(|other| other.value != value)
    })
}

/// Lets the hints name webs, and drops the mentions of the copies that coalescing has removed.
fn update_mentions<T>(code: &Code<T>, web: &mut Web, id: u32, leaders: &[u32]) {
    web.mentions.retain(|mention| match &mut mention.hint {
        Hint::Like(other) if leaders[other.index()] == id => {
            mention.hint = Hint::None;
            !matches!(code.insts[(mention.span.start / STEPS) as usize].kind, Kind::Copy)
        }
        Hint::Like(other) | Hint::Near(other) => {
            *other = VReg(leaders[other.index()]);
            true
        }
        Hint::None | Hint::Register(_) => true,
    });
    web.mentions.sort_by_key(|mention| mention.span.start);
}
