//! `classification-unknown`: a classification level that the policy does not define, or that the other node pools in
//! the cluster spell differently.

use super::{
    check_classified_pools, format_label_dedup_key, format_level_names, group_pools_by_cluster_and_classification_key,
    iter_level_names,
};
use crate::config::ClassificationPolicy;
use crate::model::find_definite_match;
use crate::rules::name_variants::NameVariants;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::source::Str;
use crate::suggest::find_closest_match;

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationUnknown, check_unknown_levels);

fn check_unknown_levels(cx: &mut RuleContext) {
    if let Some(policy) = &cx.policy.classification {
        return check_classified_pools(cx, policy, |pool, path_condition| {
            check_against_policy(pool, policy, path_condition)
        });
    }
    let is_present = Symbolic::known_without_origin(true);
    // `key` is a label key whose values are classification levels, and `cluster_pools` are all pools of one cluster.
    for (key, cluster_pools) in group_pools_by_cluster_and_classification_key(cx) {
        let mut spellings = NameVariants::default();
        for pool in cluster_pools {
            for level in iter_pool_levels(pool, key) {
                match level {
                    Ok(level) => spellings.add_name(&pool.resource, level, &is_present),
                    Err(reason) => spellings.add_unknown(reason),
                }
            }
        }
        for pool in cluster_pools {
            for level in iter_pool_levels(pool, key).flatten() {
                cx.record_result(&pool.resource, check_level_spelling(pool, key, level, &spellings));
            }
        }
    }
}

fn check_against_policy(
    pool: &Pool,
    policy: &ClassificationPolicy,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let key = &policy.key.value;
    let levels = collect_levels_on_path(pool, key, path_condition);
    let is_undefined =
        |level: &DecisionResult<&Symbolic<Str>>| Ok(policy.find_level(level.clone()?.require_known()?).is_none());
    let Some(Ok(undefined_level)) = find_definite_match(&levels, is_undefined)? else { return Ok(None) };
    let level_name = undefined_level.require_known()?;
    let help = match find_closest_match(level_name, iter_level_names(policy)) {
        Some(suggestion) => format!("did you mean `{suggestion}`?"),
        None => format!("set `{key}` to one of {}", format_level_names(policy)),
    };
    let mut finding = FindingBuilder::new(format!(
        "{} has `{key}={level_name}`, which is not a classification level in the policy",
        pool.resource.display_name
    ))
    .add_policy_label(policy.scope.header_span, "the levels are defined here")
    .with_fingerprint_key(level_name.clone())
    .with_help(help);
    for level in levels.iter().flatten().filter(|level| level.is_provably_equal(undefined_level)) {
        finding = finding.add_primary_label(&level.origin, "undefined level");
    }
    Ok(Some(finding))
}

/// Returns the values under `path_condition` of the label and of every explicit taint of `pool` that have `key`.
fn collect_levels_on_path<'m>(
    pool: &'m Pool,
    key: &str,
    path_condition: &mut PathCondition,
) -> Vec<DecisionResult<&'m Symbolic<Str>>> {
    let mut levels = Vec::new();
    if let Some(label) = path_condition.find_label(pool, key).transpose() {
        levels.push(label.map(|label| &label.value));
    }
    for taint in pool.iter_explicit_taints() {
        match taint.has_key(key).and_then(|has_key| Ok(has_key && *path_condition.require_known(&taint.is_present)?)) {
            Ok(false) => {}
            Ok(true) => levels.push(Ok(&taint.value)),
            Err(reason) => levels.push(Err(reason)),
        }
    }
    for level in levels.iter_mut().flatten() {
        *level = path_condition.select_branch(level);
    }
    levels
}

/// Returns the values of the label and of the first taint of `pool` that have `key`.
fn iter_pool_levels<'m>(pool: &'m Pool, key: &str) -> impl Iterator<Item = DecisionResult<&'m Symbolic<Str>>> {
    let label_value = pool.find_label(key).map(|label| label.map(|label| &label.value));
    let taint_value = pool.find_taint(|taint| taint.has_key(key)).map(|taint| taint.map(|taint| &taint.value));
    [label_value, taint_value].into_iter().filter_map(Result::transpose)
}

/// Checks that `level` of `pool` is the most common of the cluster's `spellings` of that level.
fn check_level_spelling(
    pool: &Pool,
    key: &str,
    level: &Symbolic<Str>,
    spellings: &NameVariants,
) -> DecisionResult<Option<FindingBuilder>> {
    let level_name = level.require_constant()?;
    let Some(preferred) = spellings.find_preferred_variant(level_name, &[])? else { return Ok(None) };
    // `classification-mismatch` reports a difference between the label and the taint of a single pool.
    if preferred.pool_count == 1 && preferred.resource.id == pool.resource.id {
        return Ok(None);
    }
    let mut finding = FindingBuilder::new(format!(
        "{} has `{key}={level_name}`, but other node pools in the cluster spell that level `{}`",
        pool.resource.display_name, preferred.text
    ))
    .add_primary_label(&level.origin, "inconsistent spelling")
    .add_secondary_label(&preferred.first_occurrence.origin, "the expected spelling")
    .with_dedup_key(format_label_dedup_key(key))
    .with_fingerprint_key(level_name.clone())
    .with_fix(FixSuggestion::replace_value(pool, key, level_name, preferred.text))
    .with_help(format!("use `{key}={}` in both the label and the taint", preferred.text));
    for pool_level in iter_pool_levels(pool, key).flatten() {
        finding = finding.add_related_location(&pool_level.origin);
    }
    Ok(Some(finding))
}
