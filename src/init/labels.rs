//! Infers `label` blocks for the labels that most node pools have, and for those that come with a matching taint.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::hcl;
use super::inferred_block::InferredBlock;
use super::pool_index::{IndexedPool, PoolIndex, count_distinct_pools, iter_known_values};
use crate::descriptors::RuleId;
use crate::model::{Label, TaintEffect, is_classification_key, is_vendor_key};
use crate::rules::MIN_CONVENTION_POOL_COUNT;

// These limits keep the policy short.
const MAX_LABEL_BLOCKS: usize = 5;
const MAX_ALLOWED_VALUES: usize = 8;

type LabeledPool<'c> = (&'c IndexedPool<'c>, &'c Label);

/// Returns the `label` blocks for the most used keys, other than data classification keys and keys whose prefix belongs
/// to a cloud, a hardware vendor or an add-on.
pub(super) fn infer_blocks(pool_index: &PoolIndex) -> Vec<InferredBlock> {
    let mut candidate_keys: Vec<_> = pool_index
        .group_by_label_key()
        .into_iter()
        .filter(|(key, _)| !is_classification_key(key) && !is_vendor_key(key))
        .collect();
    candidate_keys.retain(|(_, labeled_pools)| labeled_pools.len() >= MIN_CONVENTION_POOL_COUNT);
    candidate_keys.sort_by_key(|(_, labeled_pools)| Reverse(labeled_pools.len()));
    candidate_keys
        .iter()
        .filter_map(|(key, labeled_pools)| infer_label_block(key, labeled_pools, pool_index))
        .take(MAX_LABEL_BLOCKS)
        .collect()
}

fn infer_label_block(key: &str, labeled_pools: &[LabeledPool], pool_index: &PoolIndex) -> Option<InferredBlock> {
    let matching_taint = infer_matching_taint(key, labeled_pools);
    // For each node pool, whether any node pool of its cluster has the label.
    let is_in_scope = pool_index.compute_same_cluster_mask(labeled_pools.iter().map(|(indexed_pool, _)| *indexed_pool));
    let is_required = is_label_required(key, labeled_pools, &is_in_scope, pool_index);
    let description = match (is_required, &matching_taint) {
        (true, Some(_)) => "Each node pool must have this label, and a taint with the same key and value.",
        (true, None) => "Each node pool must have this label.",
        (false, Some(_)) => "A node pool that has this label must have a taint with the same key and value.",
        (false, None) => return None,
    };
    let mut block = InferredBlock::new(format!("label {}", hcl::format_string(key)), description, pool_index);
    if is_required {
        block.is_in_scope = is_in_scope;
        block.settings.push(("required", "true".into()));
    }
    if let Some(values) = infer_allowed_values(labeled_pools, pool_index) {
        block.settings.push(("values", hcl::format_list(values)));
    }
    if let Some((effect, untainted_values)) = matching_taint {
        block.settings.push(("taint", hcl::format_string(&effect.to_string())));
        if !untainted_values.is_empty() {
            block.settings.push(("untainted_values", hcl::format_list(untainted_values)));
        }
    }
    Some(block)
}

/// Returns `true` if at least half of the clusters use the label `key`, and at least three quarters of their node pools
/// have it. A system node pool without the label is not counted.
///
/// `is_in_scope` tells for each node pool whether its cluster uses the label.
fn is_label_required(key: &str, labeled_pools: &[LabeledPool], is_in_scope: &[bool], pool_index: &PoolIndex) -> bool {
    let mut clusters_with_label = FxHashSet::default();
    let mut clusters_without_label = FxHashSet::default();
    let mut unlabeled_pool_count = 0;
    for (indexed_pool, is_in_scope) in pool_index.pools.iter().zip(is_in_scope) {
        if !is_in_scope {
            clusters_without_label.insert(indexed_pool.get_cluster_key());
            continue;
        }
        clusters_with_label.insert(indexed_pool.get_cluster_key());
        if !indexed_pool.is_system() && matches!(indexed_pool.pool.find_label(key), Ok(None)) {
            unlabeled_pool_count += 1;
        }
    }
    clusters_with_label.len() >= clusters_without_label.len() && labeled_pools.len() >= 3 * unlabeled_pool_count
}

/// Returns the label's values if they look like an enumeration: they are all known, there are few of them, and some are
/// used by several node pools. Otherwise the label probably holds a free-form name.
fn infer_allowed_values<'c>(labeled_pools: &[LabeledPool<'c>], pool_index: &PoolIndex) -> Option<BTreeSet<&'c str>> {
    let pools_without_typo =
        labeled_pools.iter().filter(|(indexed_pool, _)| !pool_index.violates_rule(indexed_pool, RuleId::LabelNearMiss));
    let values: BTreeSet<_> = pools_without_typo.flat_map(|(_, label)| iter_known_values(&label.value)).collect();
    let are_all_known = labeled_pools
        .iter()
        .all(|(_, label)| iter_known_values(&label.value).count() == label.value.collect_branches().len());
    let has_repeated_value =
        values.len() < count_distinct_pools(labeled_pools.iter().map(|(indexed_pool, _)| *indexed_pool));
    let has_few_values = (MIN_CONVENTION_POOL_COUNT..=MAX_ALLOWED_VALUES).contains(&values.len());
    (are_all_known && has_repeated_value && has_few_values).then_some(values)
}

/// The numbers of node pools with and without a matching taint, for one label value.
#[derive(Default)]
struct TaintCounts {
    tainted: usize,
    untainted: usize,
}

/// Returns the most common effect of the taints with `key`, and the label values that usually have no such taint.
///
/// Returns `None` if too few node pools have the taint, or if more than two thirds of the values are untainted.
fn infer_matching_taint<'c>(key: &str, labeled_pools: &[LabeledPool<'c>]) -> Option<(TaintEffect, Vec<&'c str>)> {
    let count_tainted_pools = |effect| {
        let pools = labeled_pools.iter().map(|(indexed_pool, _)| *indexed_pool);
        count_distinct_pools(pools.filter(|indexed_pool| has_taint(indexed_pool, key, effect) == Some(true)))
    };
    // Unlike `max_by_key`, `min_by_key` resolves a tie in favor of the first effect.
    let effect = TaintEffect::ALL.into_iter().min_by_key(|effect| Reverse(count_tainted_pools(*effect)))?;
    if count_tainted_pools(effect) < MIN_CONVENTION_POOL_COUNT {
        return None;
    }
    let mut counts_by_value: BTreeMap<&str, TaintCounts> = BTreeMap::new();
    for (indexed_pool, label) in labeled_pools {
        let Some(is_tainted) = has_taint(indexed_pool, key, effect) else { continue };
        for value in iter_known_values(&label.value) {
            let counts = counts_by_value.entry(value).or_default();
            // A system node pool cannot have the taint, so it does not count as untainted.
            if is_tainted {
                counts.tainted += 1;
            } else if !indexed_pool.is_system() {
                counts.untainted += 1;
            }
        }
    }
    let untainted_values: Vec<_> = counts_by_value
        .iter()
        .filter(|(_, counts)| counts.tainted == 0 || counts.untainted > counts.tainted)
        .map(|(value, _)| *value)
        .collect();
    let tainted_value_count = counts_by_value.len() - untainted_values.len();
    (untainted_values.len() <= 2 * tainted_value_count).then_some((effect, untainted_values))
}

/// Returns whether `indexed_pool` has a taint with `key` and a non-sensitive `effect`, or `None` if that depends on an
/// unknown value.
fn has_taint(indexed_pool: &IndexedPool, key: &str, effect: TaintEffect) -> Option<bool> {
    let taint = indexed_pool
        .pool
        .find_taint(|taint| Ok(taint.has_key(key)? && *taint.effect.require_constant()? == Some(effect)))
        .ok()?;
    Some(taint.is_some_and(|taint| !taint.effect.is_sensitive()))
}
