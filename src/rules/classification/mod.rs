//! The rules about data classification: the level, such as `restricted`, that a node pool's label and taint declare.
//!
//! With a `classification` block in the policy, the rules check each pool against it. Without one, they compare the
//! pools of a cluster with each other.

mod mismatch;
mod missing_level;
mod required_settings;
mod subnet;
mod subnet_matching;
mod unknown_level;
mod untainted;
mod wrong_level_reference;

use super::labels::format_label_dedup_key;
use super::path_condition::PathCondition;
use super::prelude::*;
use crate::config::{ClassificationLevel, ClassificationPolicy};
use crate::model::Label;
use crate::source::Str;

/// The rules of this group, in execution order.
pub(super) const RULES: &[Rule] = &[
    missing_level::RULE,
    unknown_level::RULE,
    mismatch::RULE,
    untainted::RULE,
    subnet::RULE,
    required_settings::RULE,
    wrong_level_reference::RULE,
];

/// The text that annotates the value of a pool's classification label in a finding.
const POOL_LEVEL_LABEL: &str = "the pool's classification level";

/// The text that annotates the `key` of the `classification` block in a finding.
const POLICY_KEY_LABEL: &str = "the policy's classification key";

/// Returns the node pools of each cluster, once for each classification key that any of them uses.
fn group_pools_by_cluster_and_classification_key<'m>(cx: &RuleContext<'m>) -> Vec<(&'m Str, &'m [&'m Pool])> {
    let mut groups = Vec::new();
    for cluster_pools in cx.pools_grouped_by_cluster {
        let label_and_taint_keys = cluster_pools.iter().flat_map(|pool| {
            pool.labels.iter().map(|label| &label.key).chain(pool.taints.iter().map(|taint| &taint.key))
        });
        let mut keys: Vec<&Str> = label_and_taint_keys
            .flat_map(Symbolic::collect_branches)
            .filter_map(Symbolic::as_known)
            .filter(|key| cx.policy.is_classification_key(key))
            .collect();
        keys.sort_unstable();
        keys.dedup();
        groups.extend(keys.into_iter().map(|key| (key, cluster_pools.as_slice())));
    }
    groups
}

/// Returns the level of `pool`, which is the value of its label with `key`, and that label.
fn find_pool_level<'m>(pool: &'m Pool, key: &str) -> DecisionResult<Option<(&'m Str, &'m Label)>> {
    let Some(label) = pool.find_label(key)? else { return Ok(None) };
    Ok(Some((label.value.require_constant()?, label)))
}

/// Runs `check` on each node pool that `policy` applies to.
fn check_classified_pools<'m>(
    cx: &mut RuleContext<'m>,
    policy: &ClassificationPolicy,
    check: impl Fn(&'m Pool, &mut PathCondition) -> DecisionResult<Option<FindingBuilder>>,
) {
    let dedup_key = format_label_dedup_key(&policy.key.value);
    for pool in cx.model.iter_pools_after_apply() {
        cx.run_policy_check(pool, &policy.scope, &dedup_key, |path_condition| check(pool, path_condition));
    }
}

/// Returns the level of `policy` that the classification label of `pool` names under `path_condition`, and the label's
/// value.
fn find_classification_level<'m>(
    pool: &'m Pool,
    policy: &'m ClassificationPolicy,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<(&'m ClassificationLevel, &'m Symbolic<Str>)>> {
    let Some(label) = path_condition.find_label(pool, &policy.key.value)? else { return Ok(None) };
    let label_value = path_condition.select_branch(&label.value);
    Ok(policy.find_level(label_value.require_known()?).map(|level| (level, label_value)))
}

fn iter_level_names(policy: &ClassificationPolicy) -> impl Iterator<Item = &str> {
    policy.levels.iter().map(|level| level.name.as_str())
}

/// Formats the level names of `policy` for a message, each in backticks.
fn format_level_names(policy: &ClassificationPolicy) -> String {
    format!("`{}`", iter_level_names(policy).collect::<Vec<_>>().join("`, `"))
}
