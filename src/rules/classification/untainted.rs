//! `classification-untainted`: a node pool with a classification label but no `NoSchedule` or `NoExecute` taint with
//! that key.

use super::{
    POLICY_KEY_LABEL, check_classified_pools, format_label_dedup_key, group_pools_by_cluster_and_classification_key,
};
use crate::model::{Taint, TaintEffect};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationUntainted, check_untainted_levels);

fn check_untainted_levels(cx: &mut RuleContext) {
    let model = cx.model;
    if let Some(policy) = &cx.policy.classification {
        return check_classified_pools(cx, policy, |pool, path_condition| {
            let finding = check_pool_isolation(pool, &policy.key.value, &model.pools, path_condition)?;
            Ok(finding.map(|finding| finding.add_policy_label(policy.key.span, POLICY_KEY_LABEL)))
        });
    }
    // `key` is a label key whose values are classification levels, and `cluster_pools` are all pools of one cluster.
    for (key, cluster_pools) in group_pools_by_cluster_and_classification_key(cx) {
        // Without a policy, the taint is expected only if some pool in the cluster has one.
        let example = cluster_pools
            .iter()
            .find_map(|pool| Some((pool, pool.find_taint(|taint| is_isolating_taint(taint, key)).ok()??)));
        let Some((example_pool, example_taint)) = example else { continue };
        for pool in cluster_pools {
            cx.run_check(&pool.resource, |path_condition| {
                let Some(finding) = check_pool_isolation(pool, key, &model.pools, path_condition)? else {
                    return Ok(None);
                };
                let text = format!("{} has such a taint", example_pool.resource.display_name);
                Ok(Some(finding.add_secondary_label(example_taint.get_origin(), text)))
            });
        }
    }
}

/// Returns whether `taint` has `key` and the effect `NoSchedule` or `NoExecute`.
fn is_isolating_taint(taint: &Taint, key: &str) -> DecisionResult<bool> {
    Ok(taint.has_key(key)? && taint.blocks_scheduling()?)
}

/// Checks that `pool` has an isolating taint if it has a label with `key`. System node pools are exempt.
///
/// The fix copies the syntax of an existing taint in `example_pools`.
fn check_pool_isolation(
    pool: &Pool,
    key: &str,
    example_pools: &[Pool],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let isolating_taint = path_condition.find_taint(pool, |taint| is_isolating_taint(taint, key));
    if matches!(isolating_taint, Ok(Some(_))) || *path_condition.require_known(&pool.is_system)? {
        return Ok(None);
    }
    let Some(label) = path_condition.find_label(pool, key)? else { return Ok(None) };
    // An undecided taint matters only for a pool that has the label.
    isolating_taint?;
    let level = label.value.to_display_text();
    let mut finding = FindingBuilder::new(format!(
        "{} has the label `{key}={level}` but no matching `NoSchedule` or `NoExecute` taint",
        pool.resource.display_name
    ))
    .add_secondary_label(&label.value.origin, "pods of other levels can be scheduled on this pool")
    .add_related_node_labels_and_taints(pool)
    .with_fix(FixSuggestion::add_matching_taint(pool, label, TaintEffect::NoSchedule, example_pools))
    .with_dedup_key(format_label_dedup_key(key))
    .with_help(format!("add the taint `{key}={level}:NoSchedule`"))
    .with_fingerprint_key(level);
    if let Ok(Some(taint)) = pool.find_taint(|taint| taint.has_key(key)) {
        finding = finding.add_primary_label(&taint.effect.origin, "this effect does not prevent scheduling");
    }
    Ok(Some(finding))
}
