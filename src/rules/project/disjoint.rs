//! The policy's `disjoint` setting: no two networks of a project overlap, in any root module or environment.
//!
//! A violation is reported as `cidr-overlap`. A root instance is a root module in one environment.

use std::sync::Arc;

use ipnet::IpNet;
use rustc_hash::FxHashSet;

use super::{ProjectFinding, ProjectRule};
use crate::config::Policy;
use crate::link::{ProjectModel, Qualified};
use crate::model::{CidrRange, Model, Network, NetworkId, RangeId};
use crate::rules::addresses::{
    MAX_ENCLOSING_RANGE_COUNT, ValidCidrReader, describe_overlap, format_ip_range, is_overlapping,
};
use crate::rules::path_condition::PathCondition;
use crate::rules::policy::{UndecidedPolicyCheck, build_undecided_finding};
use crate::rules::prelude::*;
use crate::source::Span;

pub(super) const RULE: ProjectRule =
    ProjectRule { is_enabled: |policy| policy.disjoint_networks_span.is_some(), check: check_disjoint_networks };

/// One value that a CIDR block of a network may have. A conditional range has several.
#[derive(Clone, Copy)]
struct NetworkCidr {
    network: Qualified<NetworkId>,
    range: Qualified<RangeId>,
    cidr: IpNet,
}

/// Two overlapping CIDR blocks. The finding is reported at the first.
type CidrPair = [NetworkCidr; 2];

/// Returns the address spaces of `network`, or the ranges of its subnets if the cloud has no address spaces.
///
/// The subnets of a network that another root module manages are left out.
fn iter_network_ranges<'m>(model: &'m Model, network: &'m Network) -> impl Iterator<Item = RangeId> {
    let subnets = if network.is_declared && network.address_spaces.is_empty() { &network.subnets[..] } else { &[] };
    let subnet_ranges = subnets.iter().flat_map(|&id| model[id].ranges.iter().chain(&model[id].secondary_ranges));
    network.address_spaces.iter().chain(subnet_ranges).copied()
}

/// Records each unknown CIDR block of one root instance as an undecided policy check, if the policy sets `disjoint`.
pub(in crate::rules) fn record_unknown_ranges(cx: &mut RuleContext) {
    let Some(policy_span) = cx.policy.disjoint_networks_span else { return };
    let model = cx.model;
    let reader = ValidCidrReader::from_context(cx);
    for range_id in model.networks.iter().flat_map(|network| iter_network_ranges(model, network)) {
        let range = &model[range_id];
        let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
            path_condition.assume_true(&range.is_present)?;
            reader.read_cidr_for_policy(range, path_condition)?;
            Ok(None)
        });
        if !matches!(result, Err(Undecided::NotApplicable)) {
            cx.record_policy_result(&range.resource, policy_span, result);
        }
    }
}

/// Returns every valid value of every network range in `project`.
fn collect_network_cidrs(project: &ProjectModel) -> Vec<NetworkCidr> {
    let mut network_cidrs = Vec::new();
    for (network_id, network) in project.iter_networks() {
        let model = project.get_instance(network_id.instance).model;
        for range_id in iter_network_ranges(model, network) {
            if model[range_id].is_present.as_known() == Some(&false) {
                continue;
            }
            for branch in model[range_id].cidr.collect_branches() {
                if let Some(&Ok(cidr)) = branch.as_known() {
                    let range = network_id.instance.qualify_id(range_id);
                    network_cidrs.push(NetworkCidr { network: network_id, range, cidr });
                }
            }
        }
    }
    network_cidrs
}

/// Returns the pairs of overlapping CIDR blocks from different networks.
///
/// The run reports findings only in the root instances with `is_selected`, so the first block of each pair is in such
/// an instance.
fn find_candidate_pairs(project: &ProjectModel) -> Vec<CidrPair> {
    let is_selected = |network_cidr: &NetworkCidr| project.get_instance(network_cidr.range.instance).is_selected;
    let mut network_cidrs = collect_network_cidrs(project);
    network_cidrs.sort_by_key(|network_cidr| network_cidr.cidr);
    let mut enclosing_cidrs = Vec::<NetworkCidr>::new();
    let mut pairs = Vec::new();
    for inner in network_cidrs {
        while enclosing_cidrs.pop_if(|outer| !outer.cidr.contains(&inner.cidr)).is_some() {}
        let outer_cidrs = enclosing_cidrs.iter().rev().filter(|outer| outer.network != inner.network);
        // The narrower or later block gets the finding, unless its root instance is not selected.
        let ordered_pairs = outer_cidrs.map(|&outer| if is_selected(&inner) { [inner, outer] } else { [outer, inner] });
        pairs.extend(ordered_pairs.filter(|[first, _]| is_selected(first)).take(MAX_ENCLOSING_RANGE_COUNT));
        enclosing_cidrs.push(inner);
    }
    pairs
}

/// Returns the pairs of ranges from different networks of `project` that definitely overlap.
pub(crate) fn find_overlapping_networks(project: &ProjectModel) -> Vec<[Qualified<RangeId>; 2]> {
    let pairs = find_candidate_pairs(project).into_iter();
    let definite_pairs = pairs.filter(|&pair| is_definite_overlap(project, pair) == Ok(true));
    definite_pairs.map(|pair| pair.map(|network_cidr| network_cidr.range)).collect()
}

fn check_disjoint_networks(project: &ProjectModel, policy: &Policy) -> Vec<ProjectFinding> {
    let Some(policy_span) = policy.disjoint_networks_span else { return Vec::new() };
    let pairs = find_candidate_pairs(project);
    // The same two literals are one finding, however many environments read them.
    let get_literal = |network_cidr: NetworkCidr| (project[network_cidr.range].cidr.origin.span, network_cidr.cidr);
    let get_keys = |[first, second]: CidrPair| [[first, second], [second, first]].map(|pair| pair.map(get_literal));
    // `cidr-overlap` has already reported the overlaps between peered networks within each root instance.
    let peered_pairs = pairs.iter().copied().filter(|&pair| is_peered(project, pair));
    let mut reported_keys: FxHashSet<_> = peered_pairs.flat_map(get_keys).collect();
    let mut undecided_resources = FxHashSet::default();
    let mut findings = Vec::new();
    for pair @ [first, _] in pairs {
        if reported_keys.contains(&pair.map(get_literal)) {
            continue;
        }
        let resource = &project[first.range].resource;
        match is_definite_overlap(project, pair) {
            Ok(true) => {
                reported_keys.extend(get_keys(pair));
                let finding = build_overlap_finding(project, pair, policy_span);
                findings.push((first.range.instance, finding.into_finding(&RuleId::CidrOverlap, resource)));
            }
            Err(reason) if undecided_resources.insert(resource.id) => {
                let resource = Arc::clone(resource);
                let check = UndecidedPolicyCheck { resource, rule: RuleId::CidrOverlap, policy_span, reason };
                findings.push((first.range.instance, build_undecided_finding(&[&check])));
            }
            Ok(false) | Err(_) => {}
        }
    }
    findings
}

fn is_peered(project: &ProjectModel, [first, second]: CidrPair) -> bool {
    project[first.network].peers.iter().any(|&peer| first.network.instance.qualify_id(peer) == second.network)
}

/// Returns whether the two ranges of `pair` overlap for every value of their unknown conditions.
fn is_definite_overlap(project: &ProjectModel, [first, second]: CidrPair) -> DecisionResult<bool> {
    let (first_range, second_range) = (&project[first.range], &project[second.range]);
    // Within one root instance, both ranges may depend on the same unknown condition, so they are compared on each
    // path. Across root instances the conditions are independent, so every branch must overlap.
    if first.range.instance == second.range.instance {
        return is_overlapping_on_every_path(first_range, second_range);
    }
    first_range.is_present.require_constant()?;
    second_range.is_present.require_constant()?;
    for (range, other_cidr) in [(first_range, second.cidr), (second_range, first.cidr)] {
        let mut branches = range.cidr.collect_branches().into_iter();
        if !branches.all(|branch| matches!(branch.as_known(), Some(Ok(cidr)) if is_overlapping(cidr, &other_cidr))) {
            // Some branch does not overlap, so `range.cidr` is conditional and this returns the undecided reason.
            range.cidr.require_known()?;
        }
    }
    Ok(true)
}

fn is_overlapping_on_every_path(first: &CidrRange, second: &CidrRange) -> DecisionResult<bool> {
    let finding = PathCondition::explore_paths(Vec::new(), &|path_condition| {
        path_condition.assume_true(&first.is_present.logical_or(&second.is_present))?;
        let are_both_present =
            *path_condition.require_known(&first.is_present)? && *path_condition.require_known(&second.is_present)?;
        match (path_condition.require_known(&first.cidr)?, path_condition.require_known(&second.cidr)?) {
            (Ok(first_cidr), Ok(second_cidr)) if are_both_present && is_overlapping(first_cidr, second_cidr) => {
                // The empty finding only marks a path on which the two ranges overlap.
                Ok(Some(FindingBuilder::default()))
            }
            _ => Ok(None),
        }
    })?;
    Ok(finding.is_some())
}

fn build_overlap_finding(
    project: &ProjectModel,
    pair @ [first, second]: CidrPair,
    policy_span: Span,
) -> FindingBuilder {
    let [first_name, second_name] = pair.map(|NetworkCidr { range, cidr, .. }| {
        let range_name = project[range].format_display_name(&cidr);
        if first.range.instance == second.range.instance {
            range_name.to_string()
        } else {
            format!("{range_name} in {}", project.get_instance(range.instance).display_name)
        }
    });
    FindingBuilder::new(format!("{first_name} {} {second_name}", describe_overlap(&first.cidr, &second.cidr)))
        .add_primary_label(&project[first.range].cidr.origin, format_ip_range(&first.cidr))
        .add_primary_label(&project[second.range].cidr.origin, format_ip_range(&second.cidr))
        .add_policy_label(policy_span, "the policy requires that networks do not overlap")
        .with_conflicting_resource(&project[second.range].resource)
        .with_fingerprint_key(format!("{} {}", first.cidr.min(second.cidr), first.cidr.max(second.cidr)))
        .with_help("give each network a different CIDR block in each environment")
}
