//! One block of an inferred policy, and the node pools that it applies to.

use std::collections::BTreeMap;

use super::pool_index::{IndexedPool, PoolIndex};
use super::{hcl, when_condition};
use crate::report::format_truncated_list;
use crate::workspace::Environment;

/// A policy block under construction. Node pools are identified by their index in [`PoolIndex::pools`].
pub(super) struct InferredBlock {
    /// The block type and label, such as `label "team"`.
    pub header: String,
    /// The comment above the block.
    description: String,
    /// Attribute names, with their values formatted as HCL.
    pub settings: Vec<(&'static str, String)>,
    /// The nested blocks, formatted as HCL.
    pub nested_blocks: String,
    /// For each node pool, whether its cluster follows the convention that the block describes. For a required label,
    /// that means that at least one node pool of the cluster has the label.
    pub is_in_scope: Vec<bool>,
    /// The node pools that would violate the block, each with the reason.
    excluded_pools: BTreeMap<usize, String>,
}

impl InferredBlock {
    /// Creates an empty block that applies to every node pool of `pool_index`.
    pub(crate) fn new(header: String, description: &str, pool_index: &PoolIndex) -> Self {
        Self {
            header,
            description: description.into(),
            settings: Vec::new(),
            nested_blocks: String::new(),
            is_in_scope: vec![true; pool_index.pools.len()],
            excluded_pools: BTreeMap::new(),
        }
    }

    /// Excludes the node pool at `index` for `reason`. Returns `false` if it was already excluded.
    pub(crate) fn exclude_pool(&mut self, index: usize, reason: &str) -> bool {
        let was_included = !self.excluded_pools.contains_key(&index);
        self.excluded_pools.entry(index).or_insert_with(|| reason.into());
        was_included
    }

    /// Returns `true` if at least one node pool is in scope and not excluded.
    pub(crate) fn applies_to_any_pool(&self) -> bool {
        self.is_in_scope
            .iter()
            .enumerate()
            .any(|(index, is_in_scope)| *is_in_scope && !self.excluded_pools.contains_key(&index))
    }

    /// Returns `true` if there are system node pools in scope and all of them are excluded.
    fn excludes_system_pools(&self, pool_index: &PoolIndex) -> bool {
        let mut system_pool_indexes = (0..pool_index.pools.len())
            .filter(|&index| self.is_in_scope[index] && pool_index.pools[index].is_system())
            .peekable();
        system_pool_indexes.peek().is_some()
            && system_pool_indexes.all(|index| self.excluded_pools.contains_key(&index))
    }

    /// Returns one line for each reason why the block does not apply to some node pools.
    pub(crate) fn describe_exclusions(&self, pool_index: &PoolIndex) -> Vec<String> {
        let pools = &pool_index.pools;
        let has_several_roots = pools.iter().any(|indexed_pool| indexed_pool.root != pools[0].root);
        let mut root_instances_by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut add_exclusion = |reason: String, indexed_pool: &IndexedPool| {
            root_instances_by_reason
                .entry(reason)
                .or_default()
                .push(format_root_instance(indexed_pool, has_several_roots));
        };
        for (indexed_pool, is_in_scope) in pools.iter().zip(&self.is_in_scope) {
            if !is_in_scope {
                let cluster_name = &indexed_pool.model[indexed_pool.pool.cluster].resource.display_name;
                add_exclusion(format!("{cluster_name} does not use this label"), indexed_pool);
            }
        }
        let mut lines = Vec::new();
        let excludes_system_pools = self.excludes_system_pools(pool_index);
        for (&index, reason) in &self.excluded_pools {
            if !excludes_system_pools || !pools[index].is_system() {
                add_exclusion(reason.clone(), &pools[index]);
            } else if lines.is_empty() {
                // One line covers all system node pools, with the first reason as an example.
                lines.push(format!("system node pools ({reason})"));
            }
        }
        for (reason, mut root_instances) in root_instances_by_reason {
            root_instances.dedup();
            if root_instances.iter().all(String::is_empty) {
                lines.push(reason);
            } else {
                lines.push(format!("{reason} (in {})", format_truncated_list(&root_instances)));
            }
        }
        lines
    }

    /// Returns the `when` expression, or `None` if the block applies to every node pool.
    fn format_when_condition(&self, pool_index: &PoolIndex) -> Option<String> {
        let excludes_system_pools = self.excludes_system_pools(pool_index);
        let mut operands = when_condition::format_cluster_conditions(&pool_index.pools, &self.is_in_scope);
        if excludes_system_pools {
            operands.push("!pool.system".into());
        }
        let mut remaining_pools = Vec::new();
        for (index, indexed_pool) in pool_index.pools.iter().enumerate() {
            if self.is_in_scope[index] && !(excludes_system_pools && indexed_pool.is_system()) {
                remaining_pools.push((indexed_pool, self.excluded_pools.contains_key(&index)));
            }
        }
        operands.extend(when_condition::format_pool_exclusions(&remaining_pools));
        if operands.is_empty() { None } else { Some(hcl::join_operands(&operands, "&&")) }
    }

    /// Returns the block as HCL, preceded by a comment with its description and its exclusions.
    pub(crate) fn to_hcl(&self, pool_index: &PoolIndex) -> String {
        let exclusions = self.describe_exclusions(pool_index);
        let mut text = hcl::format_comment("", &self.description);
        if !exclusions.is_empty() {
            text.extend(["# Excluded by `when`:\n", &hcl::format_comment_list(&exclusions)]);
        }
        let mut settings = self.settings.clone();
        if let Some(condition) = self.format_when_condition(pool_index) {
            settings.push(("when", condition));
        }
        text + &hcl::format_block(&self.header, &(hcl::format_attributes(&settings) + &self.nested_blocks))
    }
}

/// Returns the root module and environment of `indexed_pool`. Omits the default environment, and omits the root module
/// unless `has_several_roots`, so the result may be empty.
fn format_root_instance(indexed_pool: &IndexedPool, has_several_roots: bool) -> String {
    match (has_several_roots, indexed_pool.environment) {
        (false, Environment::DEFAULT_NAME) => String::new(),
        (false, environment) => environment.into(),
        (true, Environment::DEFAULT_NAME) => indexed_pool.root.clone(),
        (true, environment) => format!("{} [{environment}]", indexed_pool.root),
    }
}
