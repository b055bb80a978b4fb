//! Turns a `Switch` into a binary search whose leaves are jump tables and single comparisons.

use std::ops::RangeInclusive;

use super::mir::{Flow, Label, VReg};
use super::operations::Conditions;
use super::select::{Machine, Selector};
use crate::ir::{Case, Condition, Requests, Switch, Thunk, Type};

/// Fewer cases than this are found as fast by comparing. gcc agrees, and code that relocates itself relies on that.
const FEWEST_IN_TABLE: usize = 5;

/// A table may have this many entries for each case in it.
const MOST_ENTRIES_PER_CASE: u64 = 8;

/// Up to this many clusters are tried one by one.
const MOST_IN_CHAIN: usize = 3;

/// The value that a switch tests.
#[derive(Clone, Copy)]
pub struct Scrutinee {
    pub vreg: VReg,
    pub ty: Type,
}

impl<M: Machine> Selector<'_, M>
where
    Self: Conditions,
{
    pub fn switch(&mut self, value: Scrutinee, switch: &Switch) {
        let default = self.label(switch.default);
        let cases: Vec<_> = switch.cases.iter().copied().filter(|case| case.target != switch.default).collect();
        // A thunk costs more than many comparisons.
        let has_thunks = self.function.boundary.branch_thunk != Thunk::None;
        let clusters = match has_thunks || self.function.requests.contains(Requests::NO_JUMP_TABLES) {
            true => cases.chunks(1).collect(),
            false => clusters(&cases),
        };
        self.search(value, &clusters, default, i64::MIN..=i64::MAX);
    }

    /// The comparisons so far have shown that the value is among `possible`.
    fn search(&mut self, value: Scrutinee, clusters: &[&[Case]], default: Label, possible: RangeInclusive<i64>) {
        if clusters.len() <= MOST_IN_CHAIN {
            return self.try_in_turn(value, clusters, default, possible);
        }
        let (lower, upper) = clusters.split_at(clusters.len() / 2);
        let pivot = upper[0][0].low;
        let lower_label = self.code.new_label();
        self.branch_if(value, Condition::Less, pivot, lower_label);
        // A case at the pivot can use the flags of that comparison.
        match *upper[0] {
            [case] if case.low == case.high => {
                self.test_case(value, case);
                self.search(value, &upper[1..], default, pivot + 1..=*possible.end());
            }
            _ => self.search(value, upper, default, pivot..=*possible.end()),
        }
        self.code.bind(lower_label);
        self.search(value, lower, default, *possible.start()..=pivot - 1);
    }

    fn try_in_turn(&mut self, value: Scrutinee, clusters: &[&[Case]], default: Label, possible: RangeInclusive<i64>) {
        let mut least = *possible.start();
        for (index, &cluster) in clusters.iter().enumerate() {
            match *cluster {
                [case] if case.low == least && case.high == *possible.end() => {
                    let target = self.label(case.target);
                    return self.jump(target);
                }
                [case] => {
                    self.test_case(value, case);
                    if case.low == least {
                        least = case.high + 1;
                    }
                }
                _ if index + 1 == clusters.len() => return self.jump_through_table(value, cluster, default, default),
                _ => {
                    let next = self.code.new_label();
                    self.jump_through_table(value, cluster, default, next);
                    self.code.bind(next);
                }
            }
        }
        self.jump(default);
    }

    fn branch_if(&mut self, left: Scrutinee, test: Condition, right: i64, target: Label) {
        self.branch_on_constant(left, test, right, target);
        self.code.end_block(Flow::Branch, &[target]);
    }

    fn test_case(&mut self, value: Scrutinee, case: Case) {
        let target = self.label(case.target);
        if case.low == case.high {
            self.branch_if(value, Condition::Equal, case.low, target);
        } else {
            let distance = Scrutinee { vreg: self.subtract_constant(value, case.low), ..value };
            self.branch_if(distance, Condition::BelowEqual, case.high.wrapping_sub(case.low), target);
        }
    }

    fn jump_through_table(&mut self, value: Scrutinee, cases: &[Case], default: Label, outside: Label) {
        let low = cases[0].low;
        let mut table = vec![default; (cases[cases.len() - 1].high - low) as usize + 1];
        for case in cases {
            table[(case.low - low) as usize..=(case.high - low) as usize].fill(self.label(case.target));
        }
        let index = Scrutinee { vreg: self.subtract_constant(value, low), ..value };
        self.branch_if(index, Condition::AboveEqual, table.len() as i64, outside);
        self.jump_to_entry(index.vreg, table.clone());
        self.code.end_block(Flow::Indirect, &table);
    }
}

/// Splits the cases into runs that are dense enough for a table, and single ones.
fn clusters(cases: &[Case]) -> Vec<&[Case]> {
    let is_dense =
        |run: &[Case]| run[run.len() - 1].high.abs_diff(run[0].low) < run.len() as u64 * MOST_ENTRIES_PER_CASE;
    if cases.len() >= FEWEST_IN_TABLE && is_dense(cases) {
        return vec![cases];
    }
    let mut clusters = Vec::new();
    let mut rest = cases;
    while !rest.is_empty() {
        let dense = (2..=rest.len()).take_while(|&length| is_dense(&rest[..length])).last();
        let cluster;
        (cluster, rest) = rest.split_at(dense.filter(|&length| length >= FEWEST_IN_TABLE).unwrap_or(1));
        clusters.push(cluster);
    }
    clusters
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::BlockId;

    fn cluster_sizes(values: &[i64]) -> Vec<usize> {
        let cases: Vec<_> = values.iter().map(|&low| Case { low, high: low, target: BlockId(0) }).collect();
        clusters(&cases).iter().map(|cluster| cluster.len()).collect()
    }

    #[test]
    fn dense_runs_become_tables() {
        assert_eq!(cluster_sizes(&[1, 2, 3]), [1, 1, 1]);
        assert_eq!(cluster_sizes(&[0, 20, 21, 22, 23]), [5]);
        assert_eq!(cluster_sizes(&[i64::MIN, 1, 2, 4, 7, 8, 1000, i64::MAX]), [1, 5, 1, 1]);
    }
}
