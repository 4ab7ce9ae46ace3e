//! The rules about CIDR blocks and IP addresses.

mod address_duplicate;
mod address_invalid;
mod cidr_invalid;
mod cidr_outside_network;
mod cidr_overlap;
mod cidr_reserved;
mod cidr_size;
mod ip_capacity;
mod ip_shortage;
mod range_reader;
mod range_unknown;
mod subnet_zones;

use ipnet::IpNet;

use super::path_condition::PathCondition;
use super::prelude::*;
use crate::model::{CidrRange, ValidationError};

pub(crate) use cidr_overlap::find_overlapping_ranges;
pub(super) use cidr_overlap::{MAX_ENCLOSING_RANGE_COUNT, describe_overlap};
pub(super) use range_reader::ValidCidrReader;

/// The rules in execution order. A [`ValidCidrReader`] skips the CIDR blocks that the first three report as errors.
pub(super) const RULES: &[Rule] = &[
    cidr_invalid::RULE,
    cidr_size::RULE,
    cidr_reserved::RULE,
    cidr_outside_network::RULE,
    cidr_overlap::RULE,
    address_invalid::RULE,
    address_duplicate::RULE,
    range_unknown::RULE,
    ip_capacity::RULE,
    subnet_zones::RULE,
];

/// Returns the deduplication key of the findings about the static IP address `ip_text`.
fn format_address_dedup_key(ip_text: &str) -> String {
    format!("address {ip_text}")
}

/// Runs `check` on each branch of the CIDR block of each range, on the paths where that range is present.
fn check_each_conditional_branch_of_ranges(
    cx: &mut RuleContext,
    check: impl Fn(
        &CidrRange,
        &Symbolic<Result<IpNet, ValidationError>>,
        &mut PathCondition,
    ) -> DecisionResult<Option<FindingBuilder>>,
) {
    for (index, range) in cx.model.ranges.iter().enumerate() {
        cx.check_each_conditional_branch(&range.resource, &range.cidr, |cidr_branch, path_condition| {
            path_condition.assume_true(&range.is_present)?;
            let Some(mut finding) = check(range, cidr_branch, path_condition)? else { return Ok(None) };
            if let Some(Ok(cidr)) = cidr_branch.as_known() {
                finding = finding.with_dedup_key(range_reader::format_dedup_key(index, cidr));
            }
            Ok(Some(finding.with_fingerprint_key(path_condition.select_branch(&range.text).to_display_text())))
        });
    }
}

/// Returns `true` if `first` and `second` have an IP address in common.
pub(super) fn is_overlapping(first: &IpNet, second: &IpNet) -> bool {
    first.contains(second) || second.contains(first)
}

/// Returns the first and the last IP address of `cidr`, as in "10.0.0.0 to 10.0.255.255".
pub(super) fn format_ip_range(cidr: &IpNet) -> String {
    format!("{} to {}", cidr.network(), cidr.broadcast())
}

fn join_cidrs(cidrs: &[IpNet], separator: &str) -> String {
    cidrs.iter().map(IpNet::to_string).collect::<Vec<_>>().join(separator)
}
