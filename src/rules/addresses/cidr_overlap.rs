//! `cidr-overlap`: two CIDR blocks of one root module in one environment overlap, and a [`NonOverlapConstraint`]
//! forbids it.

use std::cmp::Reverse;

use ipnet::IpNet;
use rustc_hash::FxHashSet;

use super::{ValidCidrReader, format_ip_range, is_overlapping};
use crate::model::{CidrRange, Model, NonOverlapConstraint, RangeId};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::rules::{project, violations};
use crate::source::Span;

pub(super) const RULE: Rule = Rule::new(RuleId::CidrOverlap, check_cidr_overlaps);

/// A range is compared with at most this many enclosing ranges, the innermost first, so that the work stays linear.
pub(in crate::rules) const MAX_ENCLOSING_RANGE_COUNT: usize = 8;

/// The list of a [`NonOverlapConstraint`] that a range belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RangeList {
    Ranges,
    OtherRanges,
}

fn check_cidr_overlaps(cx: &mut RuleContext) {
    let reader = &ValidCidrReader::from_context(cx);
    let model = cx.model;
    // If the policy sets `disjoint`, which forbids overlapping networks, each unknown CIDR block is an undecided check.
    project::record_unknown_ranges(cx);
    let mut checked_pairs = FxHashSet::default();
    // A pair that violates several constraints is reported under the most severe one.
    let mut non_overlap_constraints: Vec<_> = model.non_overlap_constraints.iter().collect();
    non_overlap_constraints.sort_by_key(|non_overlap| Reverse(non_overlap.constraint.severity));
    for non_overlap in non_overlap_constraints {
        record_unknown_cidrs(cx, non_overlap);
        // `is_reported` is part of the key in `checked_pairs`, so that a pair that was checked for a disabled or
        // unselected constraint is checked again for a reported one.
        let is_reported = cx.inputs.filter.is_check_reported(&RULE.id, non_overlap.constraint.id);
        let mut checked_literals = FxHashSet::default();
        for (first_id, second_id) in find_candidate_pairs(model, non_overlap) {
            if !checked_pairs.insert((first_id.min(second_id), first_id.max(second_id), is_reported)) {
                continue;
            }
            let (first, second) = (&model[first_id], &model[second_id]);
            // The instances of a resource with `count` or `for_each` may all get their CIDR block from one string
            // literal. That is one finding, however many pairs the instances form.
            if let Some(literal) = find_shared_literal(first, second)
                && !checked_literals.insert(literal)
            {
                continue;
            }
            cx.run_check(&first.resource, |path_condition| {
                check_range_pair(reader, first, second, non_overlap, path_condition)
            });
        }
    }
    // Also report the violations of the cloud-specific constraints that belong to this rule.
    violations::report_constraint_violations(cx, None);
}

/// Records an undecided check for each unknown CIDR block of `non_overlap`, if it has at least one pair to compare.
fn record_unknown_cidrs(cx: &mut RuleContext, non_overlap: &NonOverlapConstraint) {
    let has_pair = match &non_overlap.other_ranges {
        Some(other_ranges) => !non_overlap.ranges.is_empty() && !other_ranges.is_empty(),
        None => non_overlap.ranges.len() > 1,
    };
    if !has_pair {
        return;
    }
    for &range_id in non_overlap.ranges.iter().chain(non_overlap.other_ranges.iter().flatten()) {
        let range = &cx.model[range_id];
        if let Some(unknown) = range.cidr.as_unknown() {
            cx.record_result(&range.resource, Err(Undecided::Unknown(unknown.reason.clone())));
        }
    }
}

/// Returns the span and the value of the literal that `first` and `second` both definitely have, if there is one.
fn find_shared_literal(first: &CidrRange, second: &CidrRange) -> Option<(Span, IpNet)> {
    let literal = find_definite_literal(first)?;
    (find_definite_literal(second)? == literal).then_some(literal)
}

/// Returns the span and the value of the CIDR block of `range`, if it is known, definitely present and defined in the
/// user's code.
fn find_definite_literal(range: &CidrRange) -> Option<(Span, IpNet)> {
    let is_present = range.is_present.logical_and(&range.resource.exists).as_known() == Some(&true);
    let span = range.cidr.origin.span;
    match range.cidr.as_known() {
        Some(&Ok(cidr)) if is_present && span.is_user_code() => Some((span, cidr)),
        _ => None,
    }
}

/// Returns the valid CIDR block in each branch of each range of `non_overlap`. A CIDR block is sorted before the blocks
/// that it contains.
fn collect_sorted_cidrs(model: &Model, non_overlap: &NonOverlapConstraint) -> Vec<(IpNet, RangeId, RangeList)> {
    let other_ranges = non_overlap.other_ranges.as_deref().unwrap_or_default();
    let mut cidrs = Vec::new();
    for (list, range_ids) in [(RangeList::Ranges, &non_overlap.ranges[..]), (RangeList::OtherRanges, other_ranges)] {
        for &range_id in range_ids {
            for branch in model[range_id].cidr.collect_branches() {
                if let Some(&Ok(cidr)) = branch.as_known() {
                    cidrs.push((cidr, range_id, list));
                }
            }
        }
    }
    cidrs.sort_unstable();
    cidrs
}

/// Returns the pairs of ranges of `non_overlap` that overlap in some branch.
///
/// Two CIDR blocks are either nested or disjoint, so one pass in sorted order finds every pair. The finding is reported
/// on the first range of a pair. That is the range from `non_overlap.ranges` or, if `non_overlap.other_ranges` is
/// `None`, the range that is declared later.
fn find_candidate_pairs(model: &Model, non_overlap: &NonOverlapConstraint) -> Vec<(RangeId, RangeId)> {
    // For each `RangeList`, the CIDR blocks that contain the current one, the outermost first.
    let mut enclosing_stacks: [Vec<(IpNet, RangeId)>; 2] = Default::default();
    let mut pairs = Vec::new();
    for (cidr, range_id, list) in collect_sorted_cidrs(model, non_overlap) {
        for stack in &mut enclosing_stacks {
            while stack.pop_if(|(outer_cidr, _)| !outer_cidr.contains(&cidr)).is_some() {}
        }
        let compared_list = match list {
            RangeList::Ranges if non_overlap.other_ranges.is_some() => RangeList::OtherRanges,
            _ => RangeList::Ranges,
        };
        for &(_, outer_id) in enclosing_stacks[compared_list as usize].iter().rev().take(MAX_ENCLOSING_RANGE_COUNT) {
            if outer_id == range_id {
                continue;
            }
            let is_inner_first = if list == compared_list { range_id > outer_id } else { list == RangeList::Ranges };
            pairs.push(if is_inner_first { (range_id, outer_id) } else { (outer_id, range_id) });
        }
        enclosing_stacks[list as usize].push((cidr, range_id));
    }
    pairs
}

/// Returns the CIDR blocks of `first` and `second` if both are present under `path_condition` and they overlap.
fn find_overlap(
    reader: &ValidCidrReader,
    first: &CidrRange,
    second: &CidrRange,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<(IpNet, IpNet)>> {
    let first_cidr = reader.read_cidr(first, path_condition)?;
    let second_cidr = reader.read_cidr(second, path_condition)?;
    path_condition.assume_true(&first.is_present.logical_or(&second.is_present))?;
    let are_both_present =
        *path_condition.require_known(&first.is_present)? && *path_condition.require_known(&second.is_present)?;
    Ok((are_both_present && is_overlapping(&first_cidr, &second_cidr)).then_some((first_cidr, second_cidr)))
}

/// Returns the pairs of ranges in `model` whose overlap is an error or a warning, which `poolint networks` marks.
pub(crate) fn find_overlapping_ranges(model: &Model) -> Vec<(RangeId, RangeId)> {
    let mut checked_pairs = FxHashSet::default();
    let mut overlapping_pairs = Vec::new();
    for non_overlap in &model.non_overlap_constraints {
        if non_overlap.constraint.severity <= Severity::Note {
            continue;
        }
        for (first_id, second_id) in find_candidate_pairs(model, non_overlap) {
            if checked_pairs.insert((first_id.min(second_id), first_id.max(second_id)))
                && is_definite_overlap(&model[first_id], &model[second_id])
            {
                overlapping_pairs.push((first_id, second_id));
            }
        }
    }
    overlapping_pairs
}

/// Returns `true` if `first` and `second` overlap on every path on which the resource of `first` exists.
fn is_definite_overlap(first: &CidrRange, second: &CidrRange) -> bool {
    let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
        path_condition.assume_true(&first.resource.exists)?;
        // The empty finding only marks a path on which the two ranges overlap.
        Ok(find_overlap(&ValidCidrReader::default(), first, second, path_condition)?.map(|_| FindingBuilder::default()))
    });
    matches!(result, Ok(Some(_)))
}

fn check_range_pair(
    reader: &ValidCidrReader,
    first: &CidrRange,
    second: &CidrRange,
    non_overlap: &NonOverlapConstraint,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let Some((first_cidr, second_cidr)) = find_overlap(reader, first, second, path_condition)? else { return Ok(None) };
    let message = format!(
        "{} {} {}",
        first.format_display_name(&first_cidr),
        describe_overlap(&first_cidr, &second_cidr),
        second.format_display_name(&second_cidr)
    );
    let finding = FindingBuilder::new(message)
        .add_primary_label(&path_condition.select_branch(&first.cidr).origin, format_ip_range(&first_cidr))
        .add_primary_label(&path_condition.select_branch(&second.cidr).origin, format_ip_range(&second_cidr))
        .with_constraint(non_overlap.constraint)
        .with_conflicting_resource(&second.resource)
        .with_fingerprint_key(format!("{} {}", first_cidr.min(second_cidr), first_cidr.max(second_cidr)))
        .with_help(non_overlap.help);
    Ok(Some(finding))
}

/// Returns the verb phrase that relates `first` to `second` in a message. The two CIDR blocks must overlap.
pub(in crate::rules) fn describe_overlap(first: &IpNet, second: &IpNet) -> &'static str {
    if first == second {
        "is the same CIDR block as"
    } else if first.contains(second) {
        "contains"
    } else {
        "is contained in"
    }
}
