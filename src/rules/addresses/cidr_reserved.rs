//! `cidr-reserved`: a CIDR block overlaps an IP range that the cloud or the policy reserves, or is outside the IP
//! ranges that the cloud allows.

use ipnet::IpNet;

use super::{ValidCidrReader, check_each_conditional_branch_of_ranges, format_ip_range, is_overlapping, join_cidrs};
use crate::model::{CidrRange, Model, RangeId};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::source::Span;

pub(super) const RULE: Rule = Rule::new(RuleId::CidrReserved, check_reserved_cidrs);

/// The maximum number of subnets that a finding about their address space lists as related locations.
const MAX_RELATED_SUBNET_COUNT: usize = 8;

fn check_reserved_cidrs(cx: &mut RuleContext) {
    check_cloud_reservations(cx);
    check_policy_reservations(cx);
}

fn check_cloud_reservations(cx: &mut RuleContext) {
    let model = cx.model;
    check_each_conditional_branch_of_ranges(cx, |range, cidr_branch, _| {
        let Some(Ok(cidr)) = cidr_branch.as_known() else { return Ok(None) };
        // A subnet of a reserved address space is reported once, at that address space.
        if has_reserved_parent(model, range, cidr) {
            return Ok(None);
        }
        let Some(finding) = check_not_reserved(range, cidr).or_else(|| check_inside_allowed_cidrs(range, cidr)) else {
            return Ok(None);
        };
        let finding = finding.add_primary_label(&cidr_branch.origin, format_ip_range(cidr));
        Ok(Some(add_related_subnets(finding, model, range, cidr)))
    });
}

/// Returns a finding if `cidr`, a value of `range`, overlaps a CIDR block that the cloud reserves.
fn check_not_reserved(range: &CidrRange, cidr: &IpNet) -> Option<FindingBuilder> {
    let reservation = range.find_reserved_conflict(cidr)?;
    let message =
        format!("{} overlaps {}, which {}", range.format_display_name(cidr), reservation.cidr, reservation.reason);
    let finding = FindingBuilder::new(message)
        .with_constraint(reservation.constraint)
        .add_related_location(&range.reservation_cause_origin)
        .with_help(format!("change {} so that it does not overlap {}", range.format_argument_name(), reservation.cidr));
    Some(finding)
}

/// Returns a finding if `cidr`, a value of `range`, is IPv4 and is outside the CIDR blocks that its role allows.
fn check_inside_allowed_cidrs(range: &CidrRange, cidr: &IpNet) -> Option<FindingBuilder> {
    let (constraint, allowed_cidrs) = range.role.allowed_cidrs?;
    if cidr.addr().is_ipv6() || allowed_cidrs.iter().any(|allowed_cidr| allowed_cidr.contains(cidr)) {
        return None;
    }
    let message = format!(
        "{} is outside the IP address ranges that {} allows for it",
        range.format_display_name(cidr),
        range.role.service_name
    );
    let help =
        format!("change {} to a CIDR block inside {}", range.format_argument_name(), join_cidrs(allowed_cidrs, " or "));
    Some(FindingBuilder::new(message).with_constraint(constraint).with_help(help))
}

/// Returns `true` if a parent of `range` contains `cidr` and itself overlaps a CIDR block that the cloud reserves.
fn has_reserved_parent(model: &Model, range: &CidrRange, cidr: &IpNet) -> bool {
    range.parents.iter().any(|&parent_id| {
        let parent = &model[parent_id];
        let Some(Ok(parent_cidr)) = parent.cidr.as_known() else { return false };
        parent_cidr.contains(cidr) && parent.find_reserved_conflict(parent_cidr).is_some()
    })
}

fn check_policy_reservations(cx: &mut RuleContext) {
    let Some(first_reservation) = cx.policy.reserved_ranges.first() else { return };
    let reader = &ValidCidrReader::from_context(cx);
    for range in cx.model.ranges.iter().filter(|range| !range.role.is_address_chosen_by_cloud) {
        let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
            check_against_policy(cx, reader, range, path_condition)
        });
        match result {
            // The cloud rejects an invalid CIDR block, so it cannot bypass the policy.
            Err(Undecided::NotApplicable) => {}
            // `range` is a subnet whose check is undecided. It must be inside an address space of its network, which is
            // checked separately, so the undecided result is not recorded.
            Err(_) if !range.parents.is_empty() => {}
            _ => cx.record_policy_result(&range.resource, first_reservation.cidr.span, result),
        }
    }
}

/// Checks that `range` overlaps no CIDR block that the policy reserves, under `path_condition`.
///
/// A subnet inside a parent (an address space of its network) is skipped, because the parent gets the finding.
fn check_against_policy(
    cx: &RuleContext,
    reader: &ValidCidrReader,
    range: &CidrRange,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    path_condition.assume_true(&range.is_present)?;
    let cidr = reader.read_cidr_for_policy(range, path_condition)?;
    let conflicts: Vec<_> =
        cx.policy.reserved_ranges.iter().filter(|reservation| is_overlapping(&reservation.cidr.value, &cidr)).collect();
    let contains_cidr = |&parent_id: &RangeId| {
        reader.read_cidr(&cx.model[parent_id], path_condition).is_ok_and(|parent_cidr| parent_cidr.contains(&cidr))
    };
    if conflicts.is_empty() || range.parents.iter().any(contains_cidr) {
        return Ok(None);
    }

    let conflict_names: Vec<_> =
        conflicts.iter().map(|reservation| format!("{} (`{}`)", reservation.cidr.value, reservation.name)).collect();
    let message = format!(
        "{} overlaps {}, which the policy reserves",
        range.format_display_name(&cidr),
        conflict_names.join(" and ")
    );
    let origin = &path_condition.select_branch(&range.cidr).origin;
    // `Span::DUMMY` means that the CIDR block is a default that no argument sets.
    let verb = if origin.span == Span::DUMMY { "set" } else { "change" };
    let mut finding = FindingBuilder::new(message)
        .add_primary_label(origin, format_ip_range(&cidr))
        .with_fingerprint_key(cidr.to_string())
        .with_help(format!("{verb} {} so that it overlaps no reserved CIDR block", range.format_argument_name()));
    for reservation in conflicts {
        finding = finding.add_policy_label(reservation.cidr.span, "reserved here");
    }
    Ok(Some(add_related_subnets(finding, cx.model, range, &cidr)))
}

/// Adds the subnets inside `cidr`, a value of `range`, to `finding` as related locations, because they must change
/// together with `cidr`.
fn add_related_subnets(mut finding: FindingBuilder, model: &Model, range: &CidrRange, cidr: &IpNet) -> FindingBuilder {
    let subnet_ranges = model.ranges.iter().filter(|child| {
        matches!(child.cidr.as_known(), Some(Ok(child_cidr)) if cidr.contains(child_cidr))
            && child.parents.iter().any(|&parent_id| std::ptr::eq(&model[parent_id], range))
    });
    for subnet_range in subnet_ranges.take(MAX_RELATED_SUBNET_COUNT) {
        finding = finding.add_related_location(&subnet_range.cidr.origin);
    }
    finding
}
