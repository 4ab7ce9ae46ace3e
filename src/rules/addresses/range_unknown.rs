//! `range-unknown`: a cluster or a node pool refers to a secondary range that its subnet does not have.

use crate::model::{CidrRange, Model, SecondaryRangeRef, find_definite_match};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::rules::violations;
use crate::source::Str;
use crate::suggest::find_closest_match;

pub(super) const RULE: Rule = Rule::new(RuleId::RangeUnknown, check_secondary_range_refs);

fn check_secondary_range_refs(cx: &mut RuleContext) {
    // Report the violations of the cloud-specific constraints that belong to this rule. `dedup_key` is `None`, so one
    // resource may get several findings.
    violations::report_constraint_violations(cx, None);
    let model = cx.model;
    for reference in &model.secondary_range_refs {
        cx.check_each_conditional_branch(&reference.resource, &reference.name, |name_branch, path_condition| {
            check_range_exists(model, reference, name_branch, path_condition)
        });
    }
}

/// Checks that the subnet of `reference` has a secondary range named `name_branch` under `path_condition`.
fn check_range_exists(
    model: &Model,
    reference: &SecondaryRangeRef,
    name_branch: &Symbolic<Option<Str>>,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    if name_branch.as_known() == Some(&None) {
        return Ok(None);
    }
    let subnet = &model[reference.subnet];
    path_condition.assume_true(&subnet.resource.exists)?;
    let matching_range = find_definite_match(&subnet.secondary_ranges, |&range_id| {
        is_present_with_name(&model[range_id], name_branch, path_condition)
    })?;
    if matching_range.is_some() {
        return Ok(None);
    }
    let Some(name) = name_branch.require_known()? else { return Ok(None) };

    let iter_range_names = || subnet.secondary_ranges.iter().map(|&range_id| &model[range_id].name);
    let known_names: Vec<&str> =
        iter_range_names().filter_map(|range_name| range_name.as_known()?.as_deref()).collect();
    let message = format!(
        "{} refers to {name:?} in `{}`, but {} has no secondary range with that name",
        reference.resource.display_name, reference.argument_name, subnet.resource.display_name
    );
    let mut finding = FindingBuilder::new(message)
        .add_primary_label(&name_branch.origin, "no such secondary range")
        .add_related_resource(&subnet.resource)
        .with_fingerprint_key(name.clone())
        .with_help(format_help(name, &known_names));
    for range_name in iter_range_names() {
        finding = finding.add_related_location(&range_name.origin);
    }
    Ok(Some(finding))
}

/// Returns the help text for `missing_name`, given the `known_names` of the subnet's secondary ranges.
fn format_help(missing_name: &str, known_names: &[&str]) -> String {
    if let Some(suggestion) = find_closest_match(missing_name, known_names.iter().copied()) {
        return format!("did you mean `{suggestion}`?");
    }
    let help = format!("add a `secondary_ip_range` with `range_name = {missing_name:?}` to the subnet");
    if known_names.is_empty() { help } else { format!("{help}, or use one of `{}`", known_names.join("`, `")) }
}

/// Returns whether `range` is present under `path_condition` and is named `expected_name`.
fn is_present_with_name(
    range: &CidrRange,
    expected_name: &Symbolic<Option<Str>>,
    path_condition: &mut PathCondition,
) -> DecisionResult<bool> {
    let name = path_condition.select_branch(&range.name);
    // The known parts of a partly unknown name can rule out a match.
    if let Some(unknown_name) = name.as_unknown()
        && let Some(Some(expected_text)) = expected_name.as_known()
        && !unknown_name.may_equal_string(expected_text)
    {
        return Ok(false);
    }
    let has_name = name.is_provably_equal(expected_name) || name.require_known()? == expected_name.require_known()?;
    Ok(has_name && *path_condition.require_known(&range.is_present)?)
}
