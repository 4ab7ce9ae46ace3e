//! The settings of AKS clusters and node pools that [`Cluster`](super::Cluster) and [`Pool`](super::Pool) do not have.
//!
//! A field with the name of an azurerm argument holds the value of that argument. An empty string counts as unset.

use super::network::SubnetRef;
use super::pool::{ClusterId, PoolId};
use super::symbolic::Symbolic;
use crate::source::Str;
use crate::value::Number;
use crate::workspace::VersionRange;

/// The key of the label and of the taint that AKS adds to a Spot node pool.
pub(crate) const SPOT_PRIORITY_KEY: &str = "kubernetes.azure.com/scalesetpriority";

/// The key of the taint that `only_critical_addons_enabled` adds.
pub(crate) const CRITICAL_ADDONS_TAINT_KEY: &str = "CriticalAddonsOnly";

/// The AKS-specific settings of the clusters and node pools in a model.
#[derive(Default)]
pub struct AksModel {
    pub clusters: Vec<AksCluster>,
}

/// An AKS cluster that the root module declares, or that one of its node pools refers to.
pub struct AksCluster {
    pub id: ClusterId,
    pub network_mode: Symbolic<NetworkMode>,
    pub network_data_plane: Symbolic<Option<Str>>,
    /// The name under which the configuration sets `network_data_plane`, which azurerm 4.0 renamed.
    pub data_plane_argument_name: &'static str,
    /// `None` for a cluster that the root module does not manage.
    pub settings: Option<ClusterSettings>,
    /// The default node pool comes first, if the root module declares it.
    pub node_pools: Vec<AksNodePool>,
}

/// How a cluster assigns IP addresses to the pods of a node pool that has no `pod_subnet_id`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NetworkMode {
    /// `network_plugin = "azure"` without overlay: pods get IP addresses from the subnet of their node.
    NodeSubnet,
    /// `network_plugin = "azure"` with `network_plugin_mode = "overlay"`.
    Overlay,
    /// `network_plugin = "kubenet"`.
    Kubenet,
    /// `network_plugin` is unset. AKS then uses kubenet or overlay, which allocate IP addresses in the same way.
    Unspecified,
    /// `network_plugin = "none"`: the user installs a CNI plugin.
    BringYourOwnCni,
}

/// The settings that only a cluster declared in the root module has.
pub struct ClusterSettings {
    pub network_plugin: Symbolic<Option<Str>>,
    pub network_plugin_mode: Symbolic<Option<Str>>,
    pub network_policy: Symbolic<Option<Str>>,
    /// `None` if a module creates the cluster through the Azure API instead of azurerm. Only azurerm validates the
    /// combination of these arguments.
    pub cidr_settings: Option<CidrSettings>,
    /// Whether the cluster has an `ingress_application_gateway` block. It is checked only for a cluster with exactly
    /// one node pool, and is `None` for any other cluster.
    pub has_ingress_application_gateway: Option<Symbolic<bool>>,
    /// `network_profile.load_balancer_sku`. It is checked only for a cluster with a default node pool, and is unset for
    /// any other cluster.
    pub load_balancer_sku: Symbolic<Option<Str>>,
}

/// The arguments of `network_profile` whose combination azurerm validates.
pub struct CidrSettings {
    /// The azurerm versions that the configuration allows.
    pub azurerm_versions: VersionRange,
    /// Whether `network_profile` is in the user's own code, and not in an external module or a built-in module stub.
    pub is_user_code: bool,
    pub service_cidr: Symbolic<Option<Str>>,
    pub service_cidrs: Symbolic<Option<Vec<Str>>>,
    pub dns_service_ip: Symbolic<Option<Str>>,
    pub pod_cidr: Symbolic<Option<Str>>,
    pub pod_cidrs: Symbolic<Option<Vec<Str>>>,
    pub docker_bridge_cidr: Symbolic<Option<Str>>,
    pub ip_versions: Symbolic<Option<Vec<Str>>>,
}

/// An AKS node pool: the `default_node_pool` block of a cluster, or a node pool resource.
pub struct AksNodePool {
    pub id: PoolId,
    /// Whether this is the `default_node_pool` block.
    pub is_default: bool,
    /// The azurerm versions that the configuration allows. `None` if the node pool is not created through azurerm, so
    /// that the provider's own validation does not apply.
    pub azurerm_versions: Option<VersionRange>,
    /// Whether `vnet_subnet_id` is set. If it is not, `Pool::subnets` has the subnet of the default node pool.
    pub has_vnet_subnet_id: Symbolic<bool>,
    pub has_pod_subnet_id: Symbolic<bool>,
    /// The subnet that `pod_subnet_id` refers to.
    pub pod_subnet: Symbolic<Option<SubnetRef>>,
    pub only_critical_addons_enabled: Symbolic<bool>,
    pub os_sku: Symbolic<Option<Str>>,
    pub os_disk_type: Symbolic<Option<Str>>,
    pub os_disk_size_gb: Symbolic<Option<i64>>,
    pub scale_down_mode: Symbolic<Option<Str>>,
    pub fips_enabled: Symbolic<bool>,
    pub gpu_instance: Symbolic<Option<Str>>,
    pub has_linux_os_config: Symbolic<bool>,
    pub eviction_policy: Symbolic<Option<Str>>,
    pub spot_max_price: Symbolic<Option<Number>>,
    pub upgrade_settings: UpgradeSettings,
    pub ignored_changes: IgnoredChanges,
    pub argument_names: NodePoolArgumentNames,
}

/// The `upgrade_settings` block of a node pool. Each value is a node count or a percentage.
pub struct UpgradeSettings {
    pub max_surge: Symbolic<Option<Str>>,
    pub max_unavailable: Symbolic<Option<Str>>,
}

/// For each argument that can cause a perpetual diff, whether `lifecycle.ignore_changes` covers it.
pub struct IgnoredChanges {
    pub node_taints: bool,
    pub eviction_policy: bool,
    pub vnet_subnet_id: bool,
}

/// The names under which the configuration sets the node pool arguments that azurerm has renamed.
pub struct NodePoolArgumentNames {
    pub auto_scaling_enabled: &'static str,
    pub host_encryption_enabled: &'static str,
    pub zones: &'static str,
}

impl AksCluster {
    /// Returns the `default_node_pool` block, if the root module declares it.
    pub fn get_default_pool(&self) -> Option<&AksNodePool> {
        self.node_pools.first().filter(|pool| pool.is_default)
    }
}

impl Symbolic<NetworkMode> {
    /// Returns whether the network mode is `expected`.
    pub fn is_mode(&self, expected: NetworkMode) -> Symbolic<bool> {
        self.map(|mode| *mode == expected)
    }
}

/// Returns whether `service_cidr` is set or `service_cidrs` has an element.
pub(crate) fn has_service_cidr(
    service_cidr: &Symbolic<Option<Str>>,
    service_cidrs: &Symbolic<Option<Vec<Str>>>,
) -> Symbolic<bool> {
    service_cidr.is_set().logical_or(&service_cidrs.is_some_and(|cidrs| !cidrs.is_empty()))
}
