//! The settings of a GKE cluster.

use super::network::NetworkAttachment;
use super::pool::{GkePool, NodeLocation};
use crate::model::{ClusterId, Symbolic};
use crate::source::Str;
use crate::workspace::VersionRange;

/// A GKE cluster and its node pools.
pub struct GkeCluster {
    pub id: ClusterId,
    /// The provider versions that the configuration allows.
    pub provider_versions: VersionRange,
    /// A region or a zone.
    pub location: Symbolic<Option<Str>>,
    pub attachment: NetworkAttachment,
    pub is_autopilot: Symbolic<bool>,
    /// The cluster is routes-based instead of VPC-native, so pod IP addresses do not come from a secondary range.
    pub uses_routes: Symbolic<bool>,
    pub has_private_nodes: Symbolic<bool>,
    /// The cluster has the arguments that `terraform import` produces: it is a Standard cluster with separate node pool
    /// resources, and sets none of `initial_node_count`, `node_pool` and `remove_default_node_pool`. It presumably
    /// exists already, so constraints that GKE enforces only at creation do not apply.
    pub is_imported: Symbolic<bool>,
    /// The provider and GKE create the cluster without a default node pool.
    pub omits_default_pool: Symbolic<bool>,
    /// `remove_default_node_pool`
    pub removes_default_pool: Symbolic<bool>,
    /// The cluster has a `node_pool` block.
    pub has_inline_pools: Symbolic<bool>,
    /// `None` for a cluster that this root module does not manage.
    pub settings: Option<GkeClusterSettings>,
    pub pools: Vec<GkePool>,
}

/// The arguments that are available only for a cluster that this root module manages.
pub struct GkeClusterSettings {
    /// `location` is a zone.
    pub is_zonal: Symbolic<bool>,
    pub node_locations: Vec<NodeLocation>,
    pub initial_node_count: Symbolic<Option<i64>>,
    /// The cluster has a top-level `node_config` block, which configures the default node pool.
    pub has_node_config: Symbolic<bool>,
    /// A `node_pool` block is named `default-pool`.
    pub has_inline_default_pool: Symbolic<bool>,
    /// Unset if it is 0.
    pub default_max_pods_per_node: Symbolic<Option<i64>>,
    pub cluster_ipv4_cidr: Symbolic<Option<Str>>,
    pub ip_allocation_policy: IpAllocationPolicy,
    /// `private_cluster_config.master_ipv4_cidr_block`
    pub master_ipv4_cidr_block: Symbolic<Option<Str>>,
    /// `private_cluster_config.private_endpoint_subnetwork`
    pub private_endpoint_subnetwork: Symbolic<Option<Str>>,
    /// `None` for a cluster that is known not to be an Autopilot cluster.
    pub standard_only_arguments: Option<StandardOnlyArguments>,
}

/// The `ip_allocation_policy` block of a cluster.
pub struct IpAllocationPolicy {
    pub is_present: Symbolic<bool>,
    pub cluster_secondary_range_name: Symbolic<Option<Str>>,
    pub services_secondary_range_name: Symbolic<Option<Str>>,
    pub cluster_ipv4_cidr_block: Symbolic<Option<Str>>,
    pub services_ipv4_cidr_block: Symbolic<Option<Str>>,
}

/// For each argument that only a Standard cluster accepts, whether it is set to any value, including `false` and 0.
pub struct StandardOnlyArguments {
    pub remove_default_node_pool: Symbolic<bool>,
    pub default_max_pods_per_node: Symbolic<bool>,
    pub network_policy: Symbolic<bool>,
    pub enable_shielded_nodes: Symbolic<bool>,
    /// `cluster_autoscaling.enabled`
    pub cluster_autoscaling_enabled: Symbolic<bool>,
}

impl GkeCluster {
    /// Returns `true` if the cluster counts as imported for all values of the unknown inputs.
    pub fn is_definitely_imported(&self) -> bool {
        self.is_imported.require_constant() == Ok(&true)
    }
}
