//! `ip-capacity`: node pools need more IP addresses than their subnets or pod CIDR blocks have.

use ipnet::IpNet;
use rustc_hash::FxHashSet;

use super::ValidCidrReader;
use super::ip_shortage::IpShortage;
use crate::model::{IpCapacity, IpUsage, Model, ScalingScenario, SubnetRef};
use crate::rules::path_condition::PathCondition;
use crate::rules::pools::{COUNT_DEDUP_KEY, MAX_PODS_DEDUP_KEY};
use crate::rules::prelude::*;
use crate::value::{UnknownKind, UnknownReason};

pub(super) const RULE: Rule = Rule::new(RuleId::IpCapacity, |cx| {
    check_ip_capacities(cx);
    record_unknown_subnets(cx);
});

fn check_ip_capacities(cx: &mut RuleContext) {
    let reader = &ValidCidrReader::from_context(cx);
    let model = cx.model;
    let mut exhausted_ranges = FxHashSet::default();
    for capacity in &model.ip_capacities {
        let Some(&first_range_id) = capacity.ranges.first() else { continue };
        let has_valid_counts = |pool: &Pool| {
            !cx.is_already_reported(&pool.resource, COUNT_DEDUP_KEY)
                && !cx.is_already_reported(&pool.resource, MAX_PODS_DEDUP_KEY)
        };
        let usages = ScalingScenario::ALL.map(|scenario| model.compute_ip_usage(capacity, scenario, has_valid_counts));
        let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
            check_ip_usage(model, reader, capacity, &usages, path_condition)
        });
        let is_exhausted = matches!(&result, Ok(Some(finding)) if !finding.is_note());
        // Two elements of `ip_capacities` may share a range. If that range is already reported as exhausted, a finding
        // for `capacity` would repeat that report.
        if !capacity.ranges.iter().any(|range_id| exhausted_ranges.contains(range_id)) {
            cx.record_result(&model[first_range_id].resource, result);
        }
        if is_exhausted {
            exhausted_ranges.extend(capacity.ranges.iter().copied());
        }
    }
}

/// Records an undecided check for each subnet of a node pool that is unknown or not managed by this root module.
fn record_unknown_subnets(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        for subnet in &pool.subnets {
            let reason = match subnet.require_constant() {
                Ok(Some(SubnetRef::External { key, display_name: name, .. })) => Undecided::Unknown(
                    UnknownReason::new(UnknownKind::NotModeled, key.format_unresolved_resource_reason("subnet", name)),
                ),
                Ok(_) => continue,
                Err(reason) => reason,
            };
            cx.record_result(&pool.resource, Err(reason));
        }
    }
}

/// Checks that the IPv4 ranges of `capacity` under `path_condition` fit `usages`, which are in the order of
/// `ScalingScenario::ALL`.
fn check_ip_usage(
    model: &Model,
    reader: &ValidCidrReader,
    capacity: &IpCapacity,
    usages: &[IpUsage],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let mut ranges = Vec::new();
    for range in capacity.ranges.iter().map(|&range_id| &model[range_id]) {
        if let Some(cidr @ IpNet::V4(_)) = reader.read_cidr_if_present(range, path_condition)? {
            ranges.push((cidr, range));
        }
    }
    // A path without an IPv4 range neither passes nor fails.
    path_condition.assume_true(&Symbolic::known_without_origin(!ranges.is_empty()))?;
    let usable_ip_count: i64 = ranges.iter().map(|(cidr, _)| capacity.count_usable_ips(cidr)).sum();
    let Some(first_excess) = usages.iter().find(|usage| usage.min_ip_count > usable_ip_count) else {
        require_upper_bounds_fit(usages, usable_ip_count)?;
        return Ok(None);
    };

    let upgrade_usage = &usages[ScalingScenario::Upgrade as usize];
    let (severity, usage) = match first_excess.scenario {
        ScalingScenario::Initial => (Severity::Error, first_excess),
        ScalingScenario::Maximum
            if path_condition.select_branch(&capacity.must_fit_max_node_counts).as_known() == Some(&true) =>
        {
            (Severity::Error, first_excess)
        }
        ScalingScenario::Maximum | ScalingScenario::Upgrade => (Severity::Warning, upgrade_usage),
        ScalingScenario::ModuleDefaults | ScalingScenario::WorstCase => (Severity::Note, first_excess),
    };
    let required_ip_count = usage.min_ip_count.max(upgrade_usage.min_ip_count);
    let shortage = IpShortage { capacity, ranges: &ranges, usable_ip_count, usage, required_ip_count };
    Ok(Some(shortage.build_finding(path_condition).with_severity(severity)))
}

/// Returns an error if unknown values could raise one of `usages` above `usable_ip_count`. Only the scenarios
/// `Initial`, `Maximum` and `Upgrade` count.
fn require_upper_bounds_fit(usages: &[IpUsage], usable_ip_count: i64) -> DecisionResult<()> {
    for usage in usages.iter().filter(|usage| usage.scenario <= ScalingScenario::Upgrade) {
        if let Some(reason) = &usage.undecided_reason
            && usage.max_ip_count.is_none_or(|max_ip_count| max_ip_count > usable_ip_count)
        {
            return Err(reason.clone());
        }
    }
    Ok(())
}
