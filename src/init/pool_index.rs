//! An index of a project's node pools in all root modules and environments. Its queries omit sensitive values.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, RootInstance};
use crate::descriptors::RuleId;
use crate::model::{ClusterId, Label, Model, Pool, ResourceInfo, ResourceInfoId, Symbolic};
use crate::source::{Str, format_relative_path};

/// A node pool in one environment of one root module.
pub(super) struct IndexedPool<'a> {
    pub pool: &'a Pool,
    pub model: &'a Model,
    /// The root module's directory relative to the project, which is the value of `pool.root` in a policy.
    pub root: String,
    pub environment: &'a str,
}

/// The node pools of a project, and the rules that they violate without a policy. Node pools that are deleted right
/// after the cluster is created, as with GKE's `remove_default_node_pool`, are omitted.
pub(super) struct PoolIndex<'a> {
    pub pools: Vec<IndexedPool<'a>>,
    /// Indexes into `pools`, by root module directory, environment and resource address.
    indexes_by_address: FxHashMap<(&'a Path, &'a str, &'a str), Vec<usize>>,
    /// The resource and the rule of each existing finding.
    violated_rules: FxHashSet<(ResourceInfoId, RuleId)>,
}

impl<'a> PoolIndex<'a> {
    /// Indexes the node pools of `analysis` that belong to the project in `project_dir`.
    pub(crate) fn from_analysis(analysis: &'a Analysis, project_dir: &Path) -> Self {
        let findings = analysis
            .findings
            .iter()
            .flat_map(|merged_finding| &merged_finding.occurrences)
            .map(|occurrence| &occurrence.finding);
        let violated_rules = findings.map(|finding| (finding.resource.id, finding.rule.clone())).collect();
        let mut pool_index = Self { pools: Vec::new(), indexes_by_address: FxHashMap::default(), violated_rules };
        for evaluated in analysis.models.iter().filter(|evaluated| evaluated.project_dir == project_dir) {
            let model = &*evaluated.model;
            let target = evaluated.root_instance.to_root_instance_info();
            for pool in model.iter_pools_after_apply() {
                let key = (target.root_dir, target.environment, pool.resource.address.as_str());
                pool_index.indexes_by_address.entry(key).or_default().push(pool_index.pools.len());
                let root = format_relative_path(target.root_dir, project_dir);
                pool_index.pools.push(IndexedPool { pool, model, root, environment: target.environment });
            }
        }
        pool_index
    }

    /// Returns the indexes of the node pools that have the address of `resource` in `root_instance`.
    pub(crate) fn find_pool_indexes(&self, root_instance: &RootInstance, resource: &ResourceInfo) -> Vec<usize> {
        let target = root_instance.to_root_instance_info();
        let key = (target.root_dir, target.environment, resource.address.as_str());
        self.indexes_by_address.get(&key).cloned().unwrap_or_default()
    }

    /// Returns `true` if `indexed_pool` has a finding of `rule`. A value that is reported as a mistake must not become
    /// part of the policy.
    pub(crate) fn violates_rule(&self, indexed_pool: &IndexedPool, rule: RuleId) -> bool {
        self.violated_rules.contains(&(indexed_pool.pool.resource.id, rule))
    }

    /// Returns, for each indexed node pool, whether its cluster contains one of `selected_pools`.
    pub(crate) fn compute_same_cluster_mask<'m>(
        &self,
        selected_pools: impl Iterator<Item = &'m IndexedPool<'m>>,
    ) -> Vec<bool> {
        let clusters: FxHashSet<_> = selected_pools.map(IndexedPool::get_cluster_key).collect();
        self.pools.iter().map(|indexed_pool| clusters.contains(&indexed_pool.get_cluster_key())).collect()
    }

    /// Returns the node pools that have each label, by label key. Only constant, non-sensitive keys that are written in
    /// the user's code are included.
    pub(crate) fn group_by_label_key(&self) -> BTreeMap<&'a str, Vec<(&IndexedPool<'a>, &'a Label)>> {
        let mut pools_by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for indexed_pool in &self.pools {
            for label in indexed_pool.pool.labels.iter().filter(|label| !label.key.is_sensitive()) {
                if label.key.origin.span.is_user_code()
                    && let Ok(key) = label.require_constant_key()
                {
                    pools_by_key.entry(key).or_default().push((indexed_pool, label));
                }
            }
        }
        pools_by_key
    }
}

impl IndexedPool<'_> {
    /// Returns `true` if this is a system node pool for all values of the unknown inputs.
    pub(crate) fn is_system(&self) -> bool {
        self.pool.is_system.require_constant() == Ok(&true)
    }

    /// Returns a key for the node pool's cluster that is unique across root modules and environments.
    pub(crate) fn get_cluster_key(&self) -> (*const Model, ClusterId) {
        (self.model, self.pool.cluster)
    }

    /// Returns the Terraform address of the node pool's cluster.
    pub(crate) fn get_cluster_address(&self) -> &str {
        &self.model[self.pool.cluster].resource.address
    }
}

/// Returns each known value that `setting` may have, such as both results of a conditional, or nothing if `setting` is
/// sensitive.
pub(super) fn iter_known_values(setting: &Symbolic<Str>) -> impl Iterator<Item = &str> {
    let branches = if setting.is_sensitive() { Vec::new() } else { setting.collect_branches() };
    branches.into_iter().filter_map(Symbolic::as_known).map(Str::as_str)
}

/// Returns the number of `pools`, counting a node pool once even if several environments have it.
pub(super) fn count_distinct_pools<'m>(pools: impl IntoIterator<Item = &'m IndexedPool<'m>>) -> usize {
    pools
        .into_iter()
        .map(|indexed_pool| (&indexed_pool.root, &indexed_pool.pool.resource.address))
        .collect::<FxHashSet<_>>()
        .len()
}
