//! `classification-missing`: a node pool that has neither a classification label nor a classification taint.

use super::{
    check_classified_pools, format_label_dedup_key, format_level_names, group_pools_by_cluster_and_classification_key,
};
use crate::config::ClassificationPolicy;
use crate::model::{Label, Model, Taint};
use crate::rules::MIN_CONVENTION_POOL_COUNT;
use crate::rules::prelude::*;
use crate::value::UnknownKind;

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationMissing, check_missing_levels);

fn check_missing_levels(cx: &mut RuleContext) {
    if let Some(policy) = &cx.policy.classification {
        return check_against_policy(cx, policy);
    }
    // `key` is a label key whose values are classification levels, and `cluster_pools` are all pools of one cluster.
    for (key, cluster_pools) in group_pools_by_cluster_and_classification_key(cx) {
        check_cluster_convention(cx, key, cluster_pools);
    }
}

/// Returns whether `label` or `taint` was found. If either is `Ok(Some(_))`, the result is `true` even if the other
/// lookup is undecided.
fn has_label_or_taint(
    label: DecisionResult<Option<&Label>>,
    taint: DecisionResult<Option<&Taint>>,
) -> DecisionResult<bool> {
    match (label, taint) {
        (Ok(Some(_)), _) | (_, Ok(Some(_))) => Ok(true),
        (Err(reason), _) | (_, Err(reason)) => Err(reason),
        (Ok(None), Ok(None)) => Ok(false),
    }
}

fn check_against_policy(cx: &mut RuleContext, policy: &ClassificationPolicy) {
    let key = &policy.key.value;
    check_classified_pools(cx, policy, |pool, path_condition| {
        if has_label_or_taint(
            path_condition.find_label(pool, key),
            path_condition.find_taint(pool, |taint| taint.has_key(key)),
        )? {
            return Ok(None);
        }
        let help = if pool.is_system.as_known() == Some(&true) {
            format!("add the label `{key}`, or exempt system node pools with `when = !pool.system`")
        } else {
            format!(
                "add the label `{key}` and a matching `NoSchedule` taint, with one of {}",
                format_level_names(policy)
            )
        };
        let finding = FindingBuilder::new(format!("{} has no `{key}` label or taint", pool.resource.display_name))
            .add_related_node_labels_and_taints(pool)
            .add_policy_label(policy.key.span, "the policy requires a classification level")
            .with_fingerprint_key(key.clone())
            .with_help(help);
        Ok(Some(finding))
    });
}

/// Reports a pool without a classification level for `key`, if it is the only such pool in `pools` and at least
/// `MIN_CONVENTION_POOL_COUNT` pools have a level. System pools are exempt.
fn check_cluster_convention(cx: &mut RuleContext, key: &str, pools: &[&Pool]) {
    let mut classified_pools = Vec::new();
    let mut unclassified_pools = Vec::new();
    let mut undecided_pools = Vec::new();
    for &pool in pools {
        let has_level = has_label_or_taint(pool.find_label(key), pool.find_taint(|taint| taint.has_key(key)));
        match (has_level, pool.is_system.require_constant()) {
            (Ok(true), _) => classified_pools.push(pool),
            (_, Ok(true)) => {}
            (Ok(false), Ok(false)) => unclassified_pools.push(pool),
            (Err(reason), _) | (_, Err(reason)) => undecided_pools.push((pool, reason)),
        }
    }
    if classified_pools.len() < MIN_CONVENTION_POOL_COUNT || unclassified_pools.len() > 1 {
        return;
    }
    if let [pool] = unclassified_pools[..]
        && undecided_pools.is_empty()
    {
        cx.record_result(&pool.resource, check_unclassified_pool(cx.model, pool, key, &classified_pools));
    }
    for (pool, reason) in undecided_pools {
        cx.record_result(&pool.resource, Err(reason));
    }
}

fn check_unclassified_pool(
    model: &Model,
    pool: &Pool,
    key: &str,
    classified_pools: &[&Pool],
) -> DecisionResult<Option<FindingBuilder>> {
    // `pool` is reported only as the single pool without a level. Code that does not parse may declare a second such
    // pool, so the result is then undecided.
    if let Some(reason) = &model.unmodeled_pools_reason
        && reason.kind == UnknownKind::CodeError
    {
        return Err(Undecided::Unknown(reason.clone()));
    }
    // On a cloud without system node pools, the only untainted pool runs the system pods, so it is exempt as well.
    if !pool.cloud.has_system_pools && pool.find_taint(Taint::blocks_scheduling)?.is_none() {
        let is_untainted = |pool: &&Pool| matches!(pool.find_taint(Taint::blocks_scheduling), Ok(None));
        if !classified_pools.iter().any(is_untainted) {
            return Ok(None);
        }
    }
    let mut finding = FindingBuilder::new(format!(
        "{} has no `{key}` label or taint, unlike {} other node pools in the cluster",
        pool.resource.display_name,
        classified_pools.len()
    ));
    let example = classified_pools.iter().find_map(|pool| Some((pool, pool.find_label(key).ok()??)));
    if let Some((example_pool, label)) = example {
        let text = format!("the classification level of {}", example_pool.resource.display_name);
        finding = finding.add_secondary_label(&label.value.origin, text);
    }
    let finding = finding
        .add_related_node_labels_and_taints(pool)
        .with_dedup_key(format_label_dedup_key(key))
        .with_fingerprint_key(key)
        .with_help(format!("add the label `{key}` and a matching `NoSchedule` taint"));
    Ok(Some(finding))
}
