//! `classification-mismatch`: a classification taint whose level differs from the pool's label, or that has no label.

use super::subnet_matching::find_disallowed_subnet;
use super::{
    POLICY_KEY_LABEL, check_classified_pools, find_classification_level, format_label_dedup_key,
    group_pools_by_cluster_and_classification_key,
};
use crate::config::ClassificationPolicy;
use crate::model::{Model, Taint};
use crate::rules::labels::format_taint_with_value;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationMismatch, check_level_mismatches);

/// The side of a mismatch that is more likely to be wrong, and that the finding therefore points to.
#[derive(Clone, Copy, PartialEq)]
enum PrimaryLocation {
    Label,
    Taint,
}

fn check_level_mismatches(cx: &mut RuleContext) {
    if let Some(policy) = &cx.policy.classification {
        check_against_policy(cx, policy);
    }
    // This loop also covers the pools that no policy applies to. `key` is a label key whose values are classification
    // levels, and `cluster_pools` are all pools of one cluster.
    for (key, cluster_pools) in group_pools_by_cluster_and_classification_key(cx) {
        for pool in cluster_pools {
            for taint in pool.iter_explicit_taints() {
                cx.run_check(&pool.resource, |path_condition| {
                    taint.require_valid()?;
                    path_condition.assume_true(&taint.is_present)?;
                    check_taint_level(pool, key, taint, PrimaryLocation::Taint, path_condition)
                });
            }
        }
    }
}

fn check_against_policy(cx: &mut RuleContext, policy: &ClassificationPolicy) {
    let (key, model) = (&policy.key.value, cx.model);
    check_classified_pools(cx, policy, |pool, path_condition| {
        let mut undecided_reason = None;
        for taint in pool.iter_explicit_taints() {
            if taint.has_key(key) == Ok(false) || !*path_condition.require_known(&taint.is_present)? {
                continue;
            }
            let location = select_primary_location(model, pool, policy, path_condition);
            match taint.require_valid().and_then(|()| check_taint_level(pool, key, taint, location, path_condition)) {
                Ok(None) => {}
                Ok(Some(finding)) => return Ok(Some(finding.add_policy_label(policy.key.span, POLICY_KEY_LABEL))),
                Err(reason) => undecided_reason = undecided_reason.or(Some(reason)),
            }
        }
        undecided_reason.map_or(Ok(None), Err)
    });
}

/// Returns `Label` if the level in the label of `pool` also disallows the pool's subnet, which suggests that the label
/// is wrong. Otherwise returns `Taint`.
fn select_primary_location(
    model: &Model,
    pool: &Pool,
    policy: &ClassificationPolicy,
    path_condition: &mut PathCondition,
) -> PrimaryLocation {
    if let Ok(Some((level, _))) = find_classification_level(pool, policy, path_condition)
        && let Ok(Some(_)) = find_disallowed_subnet(model, pool, policy, level, path_condition)
    {
        PrimaryLocation::Label
    } else {
        PrimaryLocation::Taint
    }
}

/// Checks that `pool` has a label with the same value as `taint`, if the key of `taint` is `key`.
fn check_taint_level(
    pool: &Pool,
    key: &str,
    taint: &Taint,
    primary_location: PrimaryLocation,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    if path_condition.require_known(&taint.key)? != key {
        return Ok(None);
    }
    let pool_name = &pool.resource.display_name;
    let taint_value = path_condition.select_branch(&taint.value);
    let finding = match path_condition.find_label(pool, key)?.map(|label| path_condition.select_branch(&label.value)) {
        None => FindingBuilder::new(format!(
            "{pool_name} has the taint `{}` but no `{key}` label",
            format_taint_with_value(taint, taint_value)
        ))
        .add_primary_label(&taint_value.origin, "no label matches this taint")
        .add_related_node_labels_and_taints(pool)
        .with_help(format!(
            "add the label `{key}={}`, so that workloads of that level can select the pool",
            taint_value.to_display_text()
        )),
        Some(label_value) if label_value.is_provably_equal(taint_value) => return Ok(None),
        Some(label_value) => {
            let (label_level, taint_level) = (label_value.require_known()?, taint_value.require_known()?);
            let mut finding = FindingBuilder::new(format!(
                "{pool_name} has the label `{key}={label_level}`, which does not match its taint `{}`",
                format_taint_with_value(taint, taint_value)
            ))
            .with_help(format!("set the `{key}` label and taint to the same classification level"));
            let mut labeled_origins = [
                (&taint_value.origin, format!("tolerations must match `{taint_level}`")),
                (&label_value.origin, format!("node selectors must match `{label_level}`")),
            ];
            // The first of `labeled_origins` is the preferred primary location.
            if primary_location == PrimaryLocation::Label {
                labeled_origins.reverse();
            }
            for (origin, text) in labeled_origins {
                finding = finding.add_primary_label(origin, text);
            }
            finding
        }
    };
    let finding = finding
        .add_related_location(taint.get_origin())
        .with_dedup_key(format_label_dedup_key(key))
        .with_fingerprint_key(taint.to_display_text());
    Ok(Some(finding))
}
