//! The rules about node labels and taints.

mod cluster_all_tainted;
mod gpu_untainted;
mod label_invalid;
mod label_missing;
mod label_near_miss;
mod label_reserved;
mod label_value_denied;
mod suppressed;
mod taint_duplicate;
mod taint_invalid;
mod taint_label_mismatch;
mod taint_missing;
mod taint_not_allowed;
mod taint_without_label;

use super::Rule;
use crate::model::{Model, Pool, Symbolic, Taint};
use crate::source::Str;

pub(crate) use suppressed::treat_suppressed_labels_and_taints_as_valid;

/// The rules that report a label or taint that Kubernetes or the cloud rejects.
pub(super) const VALIDITY_RULES: &[Rule] =
    &[label_invalid::RULE, label_reserved::RULE, taint_invalid::RULE, taint_not_allowed::RULE, taint_duplicate::RULE];

/// The rules that compare labels and taints with each other, with other node pools and with the policy.
pub(super) const CONSISTENCY_RULES: &[Rule] = &[
    label_missing::RULE,
    label_value_denied::RULE,
    taint_label_mismatch::RULE,
    taint_missing::RULE,
    label_near_miss::RULE,
    taint_without_label::RULE,
    gpu_untainted::RULE,
    cluster_all_tainted::RULE,
];

/// Returns the deduplication key for findings about the label or taint `key`. It ignores case and separators.
pub(super) fn format_label_dedup_key(key: &str) -> Str {
    Str::from("label ") + super::name_variants::normalize_name(key)
}

/// Formats `taint` as `key=value:Effect`, where `value` is the branch of its value on the current path.
pub(super) fn format_taint_with_value(taint: &Taint, value: &Symbolic<Str>) -> Str {
    Taint { value: value.clone(), ..taint.clone() }.to_display_text()
}

/// Returns the node pools of `model`, indexed by cluster id. Pools that may not exist are included. A default pool that
/// `remove_default_node_pool` deletes is not.
pub(super) fn index_pools_by_cluster(model: &Model) -> Vec<Vec<&Pool>> {
    let mut pools_by_cluster = vec![Vec::new(); model.clusters.len()];
    for pool in model.iter_pools_after_apply() {
        pools_by_cluster[pool.cluster.0].push(pool);
    }
    pools_by_cluster
}
