//! The parts of the model that an AKS check receives.

use std::fmt::Display;

use super::arguments::format_argument;
use crate::model::aks::{AksCluster, AksNodePool, ClusterSettings};
use crate::model::{Model, NodeSize, Os, Pool, Symbolic};
use crate::source::Str;

/// A node pool, with the values that several of its checks use.
pub(super) struct NodePoolCheckInput<'m> {
    pub model: &'m Model,
    pub cluster: &'m AksCluster,
    /// The cloud-independent settings of the node pool.
    pub pool: &'m Pool,
    /// The AKS-specific settings of the same node pool.
    pub node_pool: &'m AksNodePool,
    pub vm_size: &'m NodeSize,
    /// The display text of `vm_size`, which is the fingerprint key of the violations that depend on it.
    pub vm_size_name: Str,
    pub is_windows: Symbolic<bool>,
}

impl<'m> NodePoolCheckInput<'m> {
    /// Returns the check input for `node_pool`, which belongs to `cluster` in `model`.
    pub(crate) fn new(model: &'m Model, cluster: &'m AksCluster, node_pool: &'m AksNodePool) -> Self {
        let pool = &model[node_pool.id];
        // An AKS node pool has exactly one VM size.
        let vm_size = &pool.vm_sizes[0];
        Self {
            model,
            cluster,
            pool,
            node_pool,
            vm_size,
            vm_size_name: vm_size.name.to_display_text(),
            is_windows: pool.os.map(|os| *os == Os::Windows),
        }
    }

    /// Returns `true` if the node pool is created through azurerm, so that the provider's own validation applies.
    pub(crate) fn uses_azurerm(&self) -> bool {
        self.node_pool.azurerm_versions.is_some()
    }

    /// Returns the labeled condition that this is a System node pool.
    pub(crate) fn get_system_pool_condition(&self) -> (&Symbolic<bool>, &'static str) {
        (&self.pool.is_system, "System mode")
    }

    /// Returns the labeled condition that this is a Windows node pool.
    pub(crate) fn get_windows_condition(&self) -> (&Symbolic<bool>, &'static str) {
        (&self.is_windows, "Windows OS type")
    }

    /// Returns "a System node pool" for a message, with the block or argument that makes it one.
    pub(crate) fn describe_system_pool(&self) -> &'static str {
        if self.node_pool.is_default {
            "a System node pool (`default_node_pool`)"
        } else {
            "a System node pool (`mode = \"System\"`)"
        }
    }

    /// Returns the `vm_size` argument with its value, for a message.
    pub(crate) fn format_vm_size(&self) -> impl Display {
        format_argument("vm_size", &self.vm_size.name)
    }
}

/// A cluster that the root module declares.
pub(super) struct AksClusterCheckInput<'m> {
    pub model: &'m Model,
    pub cluster: &'m AksCluster,
    pub settings: &'m ClusterSettings,
}

/// A node pool whose cluster and default node pool the root module declares, so that they can be compared.
pub(super) struct PoolInClusterCheckInput<'m> {
    pub model: &'m Model,
    pub cluster: &'m AksCluster,
    pub cluster_settings: &'m ClusterSettings,
    pub default_pool: &'m AksNodePool,
    /// The node pool to check, which may be `default_pool`.
    pub node_pool: &'m AksNodePool,
}
