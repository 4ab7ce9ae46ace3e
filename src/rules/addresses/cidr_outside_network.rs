//! `cidr-outside-network`: the CIDR block of a subnet is outside the address spaces of its network.

use ipnet::IpNet;

use super::{ValidCidrReader, format_ip_range, join_cidrs};
use crate::model::{CidrRange, Model};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::CidrOutsideNetwork, check_cidr_containment);

fn check_cidr_containment(cx: &mut RuleContext) {
    let reader = &ValidCidrReader::from_context(cx);
    let model = cx.model;
    for range in model.ranges.iter().filter(|range| !range.parents.is_empty()) {
        cx.run_check(&range.resource, |path_condition| check_inside_parents(model, reader, range, path_condition));
    }
}

/// Checks that the parents of `range`, which are the address spaces of its network, cover it under `path_condition`.
fn check_inside_parents(
    model: &Model,
    reader: &ValidCidrReader,
    range: &CidrRange,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    path_condition.assume_true(&range.is_present)?;
    let cidr = reader.read_cidr(range, path_condition)?;
    let mut parents = Vec::new();
    let mut parent_cidrs = Vec::new();
    let mut undecided_reason = None;
    for parent in range.parents.iter().map(|&parent_id| &model[parent_id]) {
        match reader.read_cidr_if_present(parent, path_condition) {
            Ok(Some(parent_cidr)) if parent_cidr.contains(&cidr) => return Ok(None),
            Ok(Some(parent_cidr)) => {
                parents.push(parent);
                parent_cidrs.push(parent_cidr);
            }
            Ok(None) => {}
            // A later parent may still contain `cidr`.
            Err(reason) => undecided_reason = Some(reason),
        }
    }
    if let Some(reason) = undecided_reason {
        return Err(reason);
    }
    let Some(first_parent) = parents.first() else { return Ok(None) };
    // A subnet may span adjacent address spaces.
    if IpNet::aggregate(&parent_cidrs).iter().any(|merged_cidr| merged_cidr.contains(&cidr)) {
        return Ok(None);
    }

    let network = &first_parent.resource;
    let message = format!(
        "{} is outside the address space of {} ({})",
        range.format_display_name(&cidr),
        network.display_name,
        join_cidrs(&parent_cidrs, ", ")
    );
    let help = format!(
        "change {} to a CIDR block inside {}, or add a CIDR block that contains {cidr} to {}",
        range.format_argument_name(),
        join_cidrs(&parent_cidrs, " or "),
        network.display_name
    );
    let mut finding = FindingBuilder::new(message)
        .add_primary_label(&path_condition.select_branch(&range.cidr).origin, format_ip_range(&cidr))
        .add_related_resource(network)
        .with_fingerprint_key(cidr.to_string())
        .with_help(help);
    for parent in parents {
        finding = finding
            .add_primary_label(&path_condition.select_branch(&parent.cidr).origin, "the network's address space");
    }
    Ok(Some(finding))
}
