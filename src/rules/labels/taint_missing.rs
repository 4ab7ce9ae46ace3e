//! `taint-missing`: a node label without the matching taint that the policy requires, or that the other node pools in
//! the cluster have.

use rustc_hash::FxHashMap;

use super::format_label_dedup_key;
use crate::config::{GlobPattern, LabelPolicy, Spanned};
use crate::model::{Label, Taint, TaintEffect};
use crate::rules::MIN_CONVENTION_POOL_COUNT;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::TaintMissing, check_missing_taints);

/// The node pools that have one `key=value` label, partitioned by whether an explicit taint matches it.
#[derive(Default)]
struct LabeledPools<'m> {
    with_matching_taint: Vec<(&'m Pool, &'m Taint)>,
    without_matching_taint: Vec<(&'m Pool, &'m Label)>,
}

impl<'m> LabeledPools<'m> {
    /// Adds `pool`, whose `label` has `key`.
    fn add_pool(&mut self, pool: &'m Pool, label: &'m Label, key: &str) {
        match pool.find_taint(|taint| Ok(taint.has_key(key)? && taint.value.is_provably_equal(&label.value))) {
            Ok(Some(taint)) if !taint.is_automatic => self.with_matching_taint.push((pool, taint)),
            _ => self.without_matching_taint.push((pool, label)),
        }
    }
}

fn check_missing_taints(cx: &mut RuleContext) {
    check_label_policies(cx);
    for cluster_pools in cx.pools_grouped_by_cluster.iter().filter(|pools| pools.len() > MIN_CONVENTION_POOL_COUNT) {
        check_cluster_conventions(cx, cluster_pools);
    }
}

fn check_label_policies(cx: &mut RuleContext) {
    let model = cx.model;
    for label_policy in &cx.policy.labels {
        let Some(required_effect) = label_policy.taint else { continue };
        let dedup_key = format_label_dedup_key(&label_policy.key);
        for pool in model.iter_pools_after_apply() {
            cx.run_policy_check(pool, &label_policy.scope, &dedup_key, |path_condition| {
                check_required_taint(pool, label_policy, required_effect, &model.pools, path_condition)
            });
        }
    }
}

/// Checks that `pool` has a taint with `required_effect` if it has the label of `label_policy`.
///
/// The fix copies the syntax of an existing taint in `example_pools`.
fn check_required_taint(
    pool: &Pool,
    label_policy: &LabelPolicy,
    required_effect: Spanned<TaintEffect>,
    example_pools: &[Pool],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let (key, effect) = (label_policy.key.as_str(), required_effect.value);
    let matching_taint = path_condition.find_taint(pool, |taint| {
        Ok(taint.has_key(key)? && *taint.effect.is_some_and(|actual| *actual == effect).require_constant()?)
    });
    if matches!(matching_taint, Ok(Some(_))) {
        return Ok(None);
    }
    let Some(label) = path_condition.find_label(pool, key)? else { return Ok(None) };
    let value = path_condition.select_branch(&label.value);
    if GlobPattern::find_first_match(&label_policy.untainted_values, value)?.is_some() {
        return Ok(None);
    }
    // An undecided taint matters only if the label requires one.
    matching_taint?;
    let label_text = format!("{key}={}", value.to_display_text());
    let help = if pool.is_system.as_known() == Some(&true) {
        "a system node pool cannot have this taint; set the label to one of `untainted_values`, \
         or exempt the pool with `when`"
            .into()
    } else {
        format_add_taint_help(&format!("{label_text}:{effect}"))
    };
    let mut finding = FindingBuilder::new(format!(
        "{} has the label `{label_text}` but no `{key}` taint with the effect `{effect}`",
        pool.resource.display_name
    ));
    if let Ok(Some(taint)) = pool.find_taint(|taint| taint.has_key(key)) {
        finding = finding.add_primary_label(&taint.effect.origin, format!("expected the effect `{effect}`"));
    }
    let finding = finding
        .add_secondary_label(&value.origin, "no taint matches this label")
        .add_related_node_labels_and_taints(pool)
        .add_policy_label(required_effect.span, "the policy requires this taint")
        .with_fix(FixSuggestion::add_matching_taint(pool, label, effect, example_pools))
        .with_fingerprint_key(label_text)
        .with_help(help);
    Ok(Some(finding))
}

/// Reports a pool that has a label without the matching taint, if it is the only such pool in `pools` and at least
/// `MIN_CONVENTION_POOL_COUNT` pools have both that label and the taint.
fn check_cluster_conventions(cx: &mut RuleContext, pools: &[&Pool]) {
    let mut pools_by_label: FxHashMap<(&str, &str), LabeledPools> = FxHashMap::default();
    let mut undecided_labels = Vec::new();
    for pool in pools {
        for label in &pool.labels {
            match label.require_constant_key_and_value() {
                Ok((key, value)) => pools_by_label.entry((key, value)).or_default().add_pool(pool, label, key),
                Err(reason) => undecided_labels.push((pool, label, reason)),
            }
        }
    }
    let mut conventions: Vec<_> = pools_by_label
        .iter()
        .filter(|((key, _), labeled_pools)| {
            labeled_pools.with_matching_taint.len() >= MIN_CONVENTION_POOL_COUNT
                && !cx.policy.is_classification_key(key)
        })
        .collect();
    conventions.sort_by_key(|(key_and_value, _)| **key_and_value);
    for (&(key, value), labeled_pools) in conventions {
        // A pool that may have this label and may lack the taint could be another exception to the convention.
        let possible_exception = undecided_labels.iter().find(|(pool, label, _)| {
            label.may_equal(key, value) && !matches!(pool.find_taint(|taint| taint.has_key(key)), Ok(Some(_)))
        });
        match (labeled_pools.without_matching_taint.as_slice(), possible_exception) {
            ([] | [_], Some((pool, _, reason))) => cx.record_result(&pool.resource, Err(reason.clone())),
            // A policy for this label takes precedence over the convention.
            ([(pool, label)], None) if !has_taint_policy(cx, pool, key) => {
                cx.record_result(&pool.resource, check_untainted_pool(pool, label, &labeled_pools.with_matching_taint));
            }
            _ => {}
        }
    }
}

/// Returns `true` if a `label` block for `key` that sets `taint` may apply to `pool`.
fn has_taint_policy(cx: &RuleContext, pool: &Pool, key: &str) -> bool {
    cx.policy.labels.iter().any(|label_policy| {
        label_policy.key == key
            && label_policy.taint.is_some()
            && cx.policy_evaluator.applies_to_pool(&label_policy.scope, pool).as_known() != Some(&false)
    })
}

/// Checks `pool`, whose `label` has no matching taint, against the non-empty `tainted_pools`, which have both.
fn check_untainted_pool(
    pool: &Pool,
    label: &Label,
    tainted_pools: &[(&Pool, &Taint)],
) -> DecisionResult<Option<FindingBuilder>> {
    let (key, value) = label.require_constant_key_and_value()?;
    if pool.find_taint(|taint| taint.has_key(key))?.is_some() || *pool.is_system.require_constant()? {
        return Ok(None);
    }
    let (example_pool, example_taint) = tainted_pools[0];
    let mut finding = FindingBuilder::new(format!(
        "{} has the label `{key}={value}` but no matching taint, \
         unlike the {} other node pools in the cluster with that label",
        pool.resource.display_name,
        tainted_pools.len()
    ))
    .add_secondary_label(&label.value.origin, "no taint matches this label")
    .add_secondary_label(example_taint.get_origin(), format!("{} has the taint", example_pool.resource.display_name));
    for (_, taint) in tainted_pools.iter().skip(1).take(MIN_CONVENTION_POOL_COUNT) {
        finding = finding.add_related_location(taint.get_origin());
    }
    if let Some(&Some(effect)) = example_taint.effect.as_known()
        && tainted_pools.iter().all(|(_, taint)| taint.effect.is_provably_equal(&example_taint.effect))
    {
        let example_pools = tainted_pools.iter().map(|(tainted_pool, _)| *tainted_pool);
        finding = finding.with_fix(FixSuggestion::add_matching_taint(pool, label, effect, example_pools));
    }
    let finding = finding
        .add_related_node_labels_and_taints(pool)
        .with_dedup_key(format_label_dedup_key(key))
        .with_fingerprint_key(format!("{key}={value}"))
        .with_help(format_add_taint_help(&example_taint.to_display_text()));
    Ok(Some(finding))
}

fn format_add_taint_help(taint_text: &str) -> String {
    format!("add the taint `{taint_text}`; without it, any pod can be scheduled on this pool")
}
